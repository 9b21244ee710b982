"""How faithful, editable and cheap `vectorize` is on the corpus, and how often OCR recovers a wrong label.

    python benchmarks/vectorize.py [--only score,cost,edits,recovery] [--figures DIR] [--pictures DIR]

--figures names another folder of single-figure PDFs. --pictures keeps each edited figure, to be looked at.
Times are CPU seconds.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pymupdf
from clock import cpu_seconds
from PIL import ImageChops

from scidiagedit.convert import selfcheck
from scidiagedit.convert.convert import vectorize
from scidiagedit.convert.drafts import check, draft, with_recovered_text
from scidiagedit.convert.drawing import Drawing, Glyph, Picture
from scidiagedit.convert.from_pdf import visible_drawing
from scidiagedit.convert.labels import Label
from scidiagedit.convert.paths import Affine
from scidiagedit.convert.typeset import label_text
from scidiagedit.convert.visibility import drawn_once
from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.svg.document import SVG, by_id, parse, serialize
from scidiagedit.svg.render import render

SHARED = Path(__file__).parents[2] / "shared"
# The baseline is PyMuPDF's text mode, as the corpus's README records it.
SCORES = {
    "faithful": (0.96, ">= 0.96"),
    "ink_median": (0.983, ">= 0.99"),
    "words": (0.82, ">= 0.88"),
    "lines": (0.74, ">= 0.90"),
    "per_glyph": (0.98, "0"),
    "kb_median": (54, "<= 25"),
    "kb_p90": (202, "<= 120"),
}
EDITED_FIGURES = 5
RASTER_SIZE = 1500


def score(pdfs):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, SHARED / "score" / "svg.py", pdfs[0].parent]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | {"PATH": path})
    measured = json.loads(done.stdout)
    yield from ((name, measured[name], *wanted) for name, wanted in SCORES.items())
    fallen = done.stderr.count(".svg: outlines") + done.stderr.count("kept as pixels")
    yield "fall back to outlines or pixels", f"{fallen} of {len(pdfs)}", "", "<= 2 of 27"


def cost(pdfs):
    """The steps of `from_pdf.convert_page`, timed apart. Fonts and the OCR models are loaded along the way."""
    spent = Counter()

    @contextmanager
    def timing(name):
        started = cpu_seconds()
        yield
        spent[name] += cpu_seconds() - started

    for pdf in pdfs:
        with pymupdf.open(pdf) as document, timing("baseline"):
            document[0].get_svg_image(text_as_path=False)
        pymupdf.TOOLS.store_shrink(100)
        with pymupdf.open(pdf) as document, suppress(ItemError):
            page, region = document[0], Box(*document[0].rect)
            with timing("picture"):
                wanted = selfcheck.page_picture(page, region)
            pymupdf.TOOLS.store_shrink(100)  # or the picture would have paid for decoding the panels
            with timing("conversion"):
                drawing = visible_drawing(page, region, wanted)
                made = draft(replace(drawing, marks=drawn_once(drawing.marks)))
            with timing("check"):
                check(made, drawing, wanted)
                selfcheck.words_kept(page, region, drawing, [label_text(label) for label in made.live])
            with timing("ocr"):
                with_recovered_text(drawing, wanted)

    def row(title, *names, target=""):
        seconds = sum(spent[name] for name in names)
        return title, f"{seconds:.1f} s, {seconds / spent['baseline']:.1f} times", f"{spent['baseline']:.2f} s", target

    yield row("CPU, conversion", "conversion", target="<= 10 times get_svg_image")
    yield row("CPU, the original's picture, for finding hidden text and for the self-check", "picture")
    yield row("CPU, the rest of the self-check", "check")
    yield row("CPU, OCR", "ocr")


def edits(pdfs, pictures):
    """In the first figures that have one, the longest one-line label that is centred in a box grows by a fifth."""
    shifts = []
    for pdf in pdfs:
        figure = vectorize(pdf, ocr=False).figure
        boxed = parse(figure.svg).iterfind(f".//{SVG}g/{SVG}text[@text-anchor='middle']")
        label = max((text for text in boxed if not len(text)), key=lambda text: len(text.text), default=None)
        if label is None or len(label.text) < 10:
            continue
        longer = label.text + label.text[-round(len(label.text) / 5) :]
        without, before, after = (
            render(_with_text(figure, label.get("id"), text)) for text in ("", label.text, longer)
        )
        old, new = (Box(*ImageChops.difference(without, picture).getbbox()) for picture in (before, after))
        shifts.append(abs(complex(*new.centre) - complex(*old.centre)) / max(old.width, old.height))
        if pictures:
            pictures.mkdir(parents=True, exist_ok=True)
            after.save(pictures / f"{pdf.stem}.png")
            print(f"{pdf.stem}: {longer}", file=sys.stderr)
        if len(shifts) == EDITED_FIGURES:
            break
    title = f"a label 20% longer in {len(shifts)} figures: largest shift of its centre, over its length"
    yield title, f"{max(shifts):.1%}", "10% if anchored at its start", "stays centred"


def _with_text(figure, name, text):
    root = parse(figure.svg)
    by_id(root)[name].text = text
    return replace(figure, svg=serialize(root))


def recovery(pdfs):
    """Each figure's text is turned into outlines, and the figure into pixels. Its own text is the truth."""
    counts = Counter()
    for pdf in pdfs:
        with pymupdf.open(pdf) as document, suppress(ItemError):
            page, region = document[0], Box(*document[0].rect)
            wanted = selfcheck.page_picture(page, region)
            drawing = visible_drawing(page, region, wanted)
            truth = [(line.box, _plain(line)) for label in draft(drawing).live for line in label.lines]
            pixels = png_bytes(selfcheck.page_picture(page, region, RASTER_SIZE), 1)
            for glyph in (mark for mark in drawing.marks if isinstance(mark, Glyph)):
                glyph.live = False
            raster = Drawing(drawing.canvas, [Picture(pixels, Affine(region.width, region.height * 1j))])
            for kind, flat in (("outlines", drawing), ("pixels", raster)) if truth else ():
                checked = with_recovered_text(flat, wanted)
                counts[kind, "lines"] += len(truth)
                for line in (line for label in (checked.draft.live if checked else ()) for line in label.lines):
                    # Text that the PDF itself holds as pixels or outlines has no truth.
                    there = [text for box, text in truth if box.overlap(line.box) > 0.3 * min(box.area, line.box.area)]
                    if there:
                        right = any(_plain(line) in (text, "".join(there)) for text in there)
                        counts[kind, "right" if right else "wrong"] += 1
                        if not right:
                            print(f"{pdf.stem}, {kind}: {_plain(line)!r} for {there}", file=sys.stderr)
    for kind in ("outlines", "pixels"):
        right, wrong, lines = (counts[kind, name] for name in ("right", "wrong", "lines"))
        yield f"lines recovered from {kind}", f"{right} of {lines} ({right / lines:.0%})", "", ""
        yield f"recovered from {kind}, but not the PDF's own whole line (spaces aside)", wrong, "", ""


def _plain(line):
    text = unicodedata.normalize("NFKC", label_text(Label([line])))
    return text.translate(str.maketrans("−–’∗∆", "--'*Δ", " "))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="cost,score,edits,recovery")
    parser.add_argument("--figures", type=Path, default=SHARED / "corpus" / "figures" / "pdf")
    parser.add_argument("--pictures", type=Path)
    options = parser.parse_args()
    pdfs = sorted(options.figures.glob("*.pdf"))
    if not pdfs:
        sys.exit(f"there are no PDFs in {options.figures}.")
    parts = {"cost": cost, "score": score, "edits": lambda pdfs: edits(pdfs, options.pictures), "recovery": recovery}
    print("| Figure | Measured | Baseline | Target |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for name in options.only.split(","):
            for row in parts[name](pdfs):
                print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
