"""Giving each object elements of its own, without changing the picture."""

import copy
import math
from functools import lru_cache
from itertools import combinations

from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.svgPathPen import SVGPathPen

from scidiagedit.editors.sheet.markup import emptied, give_ids, number, part_name, unlink, with_ids
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.geometry.box import Box
from scidiagedit.scene.rims import SLACK
from scidiagedit.scene.walk import paint
from scidiagedit.svg.document import SVG, Element, by_id, href_of, name_of, parse, remove, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.paths import recorded
from scidiagedit.svg.render import prepare
from scidiagedit.svg.typeset import size_at
from scidiagedit.svg.units import length


def survey_of(figure: Figure, *, ocr: bool) -> Survey:
    """Its `figure` is the untangled one."""
    return _survey(figure.svg, tuple(figure.panels.items()), ocr)


# What one edit leaves is what the next one starts from, and lint also reads the input.
@lru_cache(maxsize=3)
def _survey(svg: str, panels: tuple[tuple[str, bytes], ...], ocr: bool, *, parts_text: bool = True) -> Survey:
    root = parse(with_ids(svg))
    _own_text(root, dict(panels))
    survey = Survey(Figure(serialize(root), dict(panels)), ocr=ocr)
    source = by_id(root)
    taken, has_parted_text = set(source), False
    for name, owners in list(survey.owners.items()):
        if len(owners) > 1 or not owners[0].box.grown(getattr(owners[0], "spread", 0) + SLACK).contains(
            survey.boxes[name]
        ):
            is_text = parts_text and len(owners) > 1 and name_of(source[name]) == "text"
            pieces = _lines(source[name], survey) if is_text else []
            has_parted_text |= len(pieces) > 1
            pieces = pieces or _subpaths(source[name], survey)
            for piece in pieces if len(pieces) > 1 else ():
                piece.set("id", name if piece is pieces[0] else part_name(name, "part", taken))
                source[name].addprevious(piece)
            if len(pieces) > 1:
                remove(source[name])
    # Pieces may be read in another way, and the next edit must find the names that this one reports.
    parted = survey if len(taken) == len(source) else _survey(serialize(root), panels, ocr)
    # Words that read otherwise would count as damage.
    if has_parted_text and _wording(parted) != _wording(survey):
        return _survey(svg, panels, ocr, parts_text=False)
    return parted


def _wording(survey: Survey) -> list[str]:
    return sorted(label.text for label in survey.scene.labels)


def _own_text(root: Element, panels: dict[str, bytes]) -> None:
    """HTML becomes the SVG text that it is drawn as, and text that a `<use>` draws is copied into place."""
    named = by_id(root)
    for use in list(root.iter(f"{SVG}use")):
        if (target := named.get(href_of(use)[1:])) is not None and next(target.iter(f"{SVG}text"), None) is not None:
            unlink(use, by_id(root))
    if foreign := list(root.iter(f"{SVG}foreignObject")):
        drawn = by_id(prepare(Figure(serialize(root), panels)))
        for html in foreign:
            whole = next(html.iterancestors(f"{SVG}switch"), html)
            if (twin := drawn.get(whole.get("id", ""))) is not None and html.get("id") in drawn:
                for text in twin.iter(f"{SVG}text"):
                    # Rules for the figure's own <text> did not reach the HTML.
                    text.set("style", f"fill:{text.get('fill')};font-size:{text.get('font-size')}px")
                whole.addprevious(twin)
                remove(whole)
    give_ids(root)


def _subpaths(path: Element, survey: Survey) -> list[Element]:
    drawn = survey.leaves[path.get("id", "")][0]
    if name_of(path) != "path" or any(drawn.style.get(end, "none") != "none" for end in ("marker-start", "marker-end")):
        return []
    runs: list[RecordingPen] = []
    for verb, points in recorded(path.get("d", "")).value:
        runs += [RecordingPen()] if verb == "moveTo" or not runs else []
        runs[-1].value.append((verb, points))
    boxes = (Box.around(point for _, points in run.value for point in points) for run in runs)
    # One filled outline may be a hole in another.
    if paint(drawn.style, "fill") and any(one.overlap(other) for one, other in combinations(boxes, 2)):
        return []
    pieces = [copy.deepcopy(path) for _ in runs]
    for piece, run in zip(pieces, runs, strict=True):
        run.replay(pen := SVGPathPen(None, ntos=number))
        piece.set("d", pen.getCommands())
    return pieces


def _lines(text: Element, survey: Survey) -> list[Element]:
    """Only where each line is a span that says where it starts."""
    spans, size = list(text), size_at(survey.prepared[text.get("id", "")])
    if any(each.get("x") is None or (each.tail or "").strip() for each in spans) or (text.text or "").strip():
        return []
    pieces, y = [], (length(text.get("y")) or 0) + (length(text.get("dy"), em=size) or 0)
    for span in spans:
        stated, step = (length(span.get(name, "0"), em=size) for name in ("y", "dy"))
        # A script within the line moves the lines after it too. An em of its own is not this text's.
        within = [length(x.get("dy", "0"), em=math.nan) if x.get("y") is None else None for x in span.iterdescendants()]
        if stated is None or step is None or (None in within and span is not spans[-1]):
            return []
        y = (stated if span.get("y") else y) + step
        piece, line = emptied(text), copy.deepcopy(span)
        piece.attrib.update({"x": span.get("x", ""), "y": number(y), "dy": "0"})
        line.attrib.update({"y": number(y), "dy": "0"})
        line.tail = None
        # The space at the end of a line counts in centring it, but that at the end of a text does not.
        words = "".join(map(str, span.itertext()))
        if span is not spans[-1] and words == " ".join(words.split()) + " ":
            piece.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        piece.append(line)
        pieces.append(piece)
        y += sum(filter(None, within))
    return pieces
