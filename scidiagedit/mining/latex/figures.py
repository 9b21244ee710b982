"""The figures of a LaTeX source."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from textwrap import shorten

from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest
from scidiagedit.mining.archive import Archive
from scidiagedit.mining.latex import main_file, overlays
from scidiagedit.mining.latex.graphics import EXTENSIONS
from scidiagedit.mining.latex.outline import Outline, Picture
from scidiagedit.mining.latex.prose import plain, sentences_by_label
from scidiagedit.mining.latex.tikz import Drawing
from scidiagedit.mining.latex.tokens import Allowance, spelled
from scidiagedit.mining.paper_figure import PaperFigure, Reading, Typeset, named_apart
from scidiagedit.mining.sentences import MAX_CITING

# Characters of a caption that name its figure in the ledger.
QUOTED = 60


def read_source(archive: Archive) -> Reading:
    outlines = _outlines(archive)
    problems = tuple(dict.fromkeys((*archive.problems, *(text for each in outlines for text in each.problems))))
    figures: dict[tuple[str, str], PaperFigure] = {}
    for outline in outlines:
        for figure in _figures(outline, archive):
            figures.setdefault((figure.name, figure.identity), figure)
    if problems and not figures:
        raise ItemError("; ".join(problems[:3]))
    if not figures and any(outline.embeds_pdf for outline in outlines):
        raise ItemError("the source only wraps a PDF")
    unused = {path: data for path, data in archive.files.items() if path.lower().endswith(EXTENSIONS)}
    for name, _ in figures:
        unused.pop(name, None)
    passed_over = (text for outline in outlines for text in _passed_over(outline))
    return Reading(named_apart(figures.values()), (*problems, *passed_over), unused)


def _passed_over(outline: Outline) -> Iterator[str]:
    for caption in outline.without_graphics:
        yield f"the figure “{shorten(plain(caption.latex), QUOTED, placeholder='…')}” has no graphic or drawing"
    # Outside a float, TeX mostly draws displayed formulas.
    if loose := sum(not picture.scope and not picture.path for picture in outline.pictures):
        yield f"drawings with no caption, outside any float: {loose}"


def _outlines(archive: Archive) -> list[Outline]:
    declared, allowance = main_file.declared(archive), Allowance()
    try:
        outlines = [Outline(archive, path, allowance) for path in declared or main_file.candidates(archive)]
    except RecursionError:
        raise ItemError("the source nests its commands too deeply") from None
    if declared:
        return outlines
    if not outlines:
        raise ItemError("; ".join((*archive.problems, "the source holds no TeX document")))

    def rank(outline: Outline) -> tuple[bool, bool, int, int]:
        path = outline.main
        backed = main_file.has_bibliography(archive, path)
        return (
            not main_file.is_supplement(path),
            backed,
            sum(bool(x.scope or x.path) for x in outline.pictures),
            len(outline.prose),
        )

    main = max(outlines, key=rank)
    return [main, *(other for other in outlines if other is not main and main_file.is_supplement(other.main))]


def _figures(outline: Outline, archive: Archive) -> Iterator[PaperFigure]:
    citing = sentences_by_label(spelled(outline.prose))

    def described(picture: Picture, whole: bool) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        captions = picture.captions()[-1:] if whole else picture.captions()
        labels = tuple(label for caption in captions for label in caption.labels)
        cited = list(dict.fromkeys(sentence for label in labels for sentence in citing.get(label, ())))
        text = " ".join(filter(None, (plain(caption.latex) for caption in captions)))
        return text, labels, tuple(map(plain, cited[:MAX_CITING]))

    paths = {picture.path for picture in outline.pictures if picture.path}
    hashes = {path: hashlib.sha256(archive.files[path]).hexdigest() for path in paths}
    for picture in outline.pictures:
        if picture.path:
            caption, labels, cited = described(picture, whole=False)
            shown = PaperFigure.of_file(
                picture.path, archive.files[picture.path], hashes[picture.path], picture.placement
            )
            yield replace(_as_seen(shown, picture), caption=caption, labels=labels, citing=cited)

    drawn = [picture for picture in outline.pictures if picture.drawing and picture.scope and not picture.path]
    for number, (_, group) in enumerate(groupby(drawn, _float_of), start=1):
        pictures = list(group)
        drawing = _side_by_side([picture.drawing for picture in pictures if picture.drawing])
        caption, labels, cited = described(pictures[0], whole=True)
        name = f"tikz:{labels[0] if labels else number}"
        sha256 = hashlib.sha256(drawing.code.encode()).hexdigest()
        by_tex: Typeset = "exactly" if drawing.is_exact else "roughly"
        yield PaperFigure(
            name, sha256, drawing.identity, drawing.open, caption, labels, cited, drawing.code, by_tex=by_tex
        )


def _as_seen(file: PaperFigure, picture: Picture) -> PaperFigure:
    """A graphics file, with whatever LaTeX lays over it."""
    if drawing := picture.drawing:
        files = sorted(drawing.files.values())
        uncropped = digest(overlays.without_sizes("".join((*drawing.preamble, drawing.code)).replace(" ", "")), *files)
        for width in (scope.width for scope in (picture.scope.lineage() if picture.scope else ()) if scope.width):
            drawing = replace(drawing, code=rf"\begin{{minipage}}{{{width}}}{drawing.code}\end{{minipage}}")
        by_tex: Typeset = "exactly" if drawing.is_exact else "roughly"
        sha256 = digest(picture.drawing.code, *files)
        file = PaperFigure(file.name, sha256, drawing.identity, drawing.open, uncropped=uncropped, by_tex=by_tex)
    if (host := picture.host) and host.drawing and (host.scope or host.path):
        return replace(file, unfit="it is only a part of what LaTeX draws")
    if overprint := picture.overprint:
        identity, uncropped = (digest(each, overprint) for each in (file.identity, file.uncropped))
        return replace(file, identity=identity, uncropped=uncropped, by_tex="roughly", unfit="LaTeX lays more over it")
    return file


def _float_of(picture: Picture) -> int:
    """Pictures under one main caption are one figure."""
    captions = picture.captions()
    return captions[-1].position if captions else picture.position


def _side_by_side(drawings: list[Drawing]) -> Drawing:
    files = {name: data for drawing in drawings for name, data in drawing.files.items()}
    preamble = tuple(dict.fromkeys(line for drawing in drawings for line in drawing.preamble))
    code = "\\qquad\n".join(drawing.code for drawing in drawings)
    return Drawing(code, preamble, files, any(drawing.needs_page for drawing in drawings))
