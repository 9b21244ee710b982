"""An output's mistakes and edits, in canvas units. It runs native code: call it in a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from scidiagedit.annotation.claims import claims_of, leftovers_of
from scidiagedit.benchmark.task import Task
from scidiagedit.core.pictures import png_bytes
from scidiagedit.editors.agent.faults import new_findings
from scidiagedit.editors.agent.listing import canvas_of, line_of, written
from scidiagedit.editors.output import read_output
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.edits.describe import describe
from scidiagedit.eval.findings import Finding
from scidiagedit.eval.marks import marked
from scidiagedit.geometry.box import Box
from scidiagedit.svg.figure import Figure

MARK = "#d81b60"
# Objects that are listed under one edit.
MOST_OBJECTS = 6


@dataclass(frozen=True)
class Edits:
    heading: str
    points: list[str]


@dataclass(frozen=True)
class Mistakes:
    points: list[str]
    """Numbered as in the picture."""
    picture: bytes
    edits: Edits


def mistakes_in(task: Task, output: bytes, failed: Sequence[Finding], picture: Path) -> Mistakes:
    """What the checks found, and then any other fault of layout that the edit brought."""
    before, after = (survey_of(each, ocr=True) for each in (task.input, read_output(output, task.input)))
    canvas = canvas_of(after.root)
    found: list[tuple[str, Box | None]] = []
    for each in failed:
        box = each.first.box and each.first.box.scaled(canvas.width, canvas.height).shifted(canvas.x0, canvas.y0)
        instead = f" Found: {each.first.found}" * bool(each.first.found)
        found.append((f"({each.kind}) Expected: {each.first.statement}{instead}", box))
    # A fault in the place of a failed check comes of the same mistake.
    places = [box for _, box in found if box and box.area < canvas.area / 2]
    others = (x for x in new_findings(before, after)[0] if not any(box.overlap(x.box) for box in places))
    found += [(f"(Not scored) {each.message}", each.box) for each in others]
    points = [f"{at}. {text}{f' At {written(box)}.' if box else ''}" for at, (text, box) in enumerate(found, start=1)]
    shares = {
        at: box.shifted(-canvas.x0, -canvas.y0).scaled(1 / canvas.width, 1 / canvas.height)
        for at, (_, box) in enumerate(found, start=1)
        if box
    }
    return Mistakes(points, _marked(picture, shares), _edits(before, after))


def authors_edits(original: Figure, revised: Figure) -> Edits:
    return _edits(survey_of(original, ocr=True), survey_of(revised, ocr=True))


def _edits(before: Survey, after: Survey) -> Edits:
    """Each edit as `diff` words it, with the objects that it leaves, as `list-objects` gives them."""
    revision = describe(before.scene, after.scene)
    claims, points = claims_of(revision.edits, revision), []
    for claim, edit in zip(claims, revision.edits, strict=True):
        things = (revision.reference.roles[number].after for number in edit.roles)
        lines = [line_of(thing, after) for thing in things if thing and thing in after.names]
        points.append("\n    ".join([claim.sentence, *lines[:MOST_OBJECTS]]))
    points += [claim.sentence for claim in leftovers_of(revision)]
    em = after.scene.em / after.reading.scale
    return Edits(f"on the canvas {written(canvas_of(after.root))}, where an em is {em:.3g} units", points)


def _marked(picture: Path, boxes: Mapping[int, Box]) -> bytes:
    if not boxes:
        return picture.read_bytes()
    placed = marked(picture, {number: Box(*(min(1, max(0, x)) for x in box)) for number, box in boxes.items()})
    whole = Box(*map(round, placed.whole))
    sheet = Image.new("RGB", (round(whole.width), round(whole.height)), "white")
    with Image.open(picture) as opened:
        sheet.paste(opened, (round(-whole.x0), round(-whole.y0)))
    pen = ImageDraw.Draw(sheet)
    for number, mark in placed.marks.items():
        outline, tag = (box.shifted(-whole.x0, -whole.y0) for box in (mark.outline, mark.tag))
        pen.line([tag.centre, (mark.nearest[0] - whole.x0, mark.nearest[1] - whole.y0)], MARK, 2)
        pen.rectangle(outline, outline=MARK, width=3)
        pen.circle(tag.centre, tag.width / 3, MARK)
        pen.text(tag.centre, str(number), "white", ImageFont.load_default(tag.width / 2.2), anchor="mm")
    return png_bytes(sheet)
