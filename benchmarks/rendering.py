"""Rendering beside Chromium, its cost, labels read from rasters, lint's alarms and finds, and PDF export.

    python benchmarks/rendering.py [--only browser,speed,labels,lint,pdf] [--pictures DIR] [--labels FILE]

--pictures keeps each render beside Chromium's, to be looked at. The corpus does not list the labels of its rasters, so
they are taken from the vector figures that four of them were made from; --labels names a JSON file of
{file name: [label, ...]} to use instead.
"""

import argparse
import base64
import copy
import io
import json
import os
import re
import shutil
import sys
import tempfile
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pymupdf
import resvg_py
from clock import timed
from lxml import etree
from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1]))

from scidiagedit.convert.convert import vectorize
from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import on_white
from scidiagedit.geometry.fidelity import compare
from scidiagedit.scene.lint import lint
from scidiagedit.scene.read import read_scene
from scidiagedit.svg import fonts
from scidiagedit.svg.document import by_id, parse, remove, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import DEFAULT_SIZE, pixel_size, prepare, render
from scidiagedit.svg.to_pdf import export_pdf
from tests.support.browser import QUIET

FIGURES = Path(__file__).parents[2] / "shared" / "corpus" / "figures"
MADE_FROM = {"r01": "pdf/p01*", "r02": "svg/s04*", "r05": "pdf/p33*", "r08": "pdf/p38*"}
FONTS = [str(path) for path in fonts.font_files()[1:]]
# Ems around a label in which two typesetters may differ.
TEXT_MARGIN = 1.0


@cache
def svgs():
    found = {}
    for path in sorted(FIGURES.glob("svg/*.svg")):
        with suppress(ItemError):
            found[path] = Figure.from_svg(path.read_bytes())
    return found


@cache
def editable_figures():
    """The SVGs and the PDFs, as an editor is given them: with an id on every element."""
    return {path: vectorize(path, ocr=False).figure for path in [*svgs(), *sorted(FIGURES.glob("pdf/*.pdf"))]}


def bare_resvg(path):
    """The library alone, with the same fonts at the same size."""
    picture_size = render_size(path)
    png = resvg_py.svg_to_bytes(
        path.read_text(), width=picture_size[0], height=picture_size[1], dpi=96, skip_system_fonts=True,
        font_files=FONTS, sans_serif_family=fonts.SANS, serif_family=fonts.SERIF, monospace_family=fonts.MONO,
    )  # fmt: skip
    return on_white(Image.open(io.BytesIO(png)))


@cache
def render_size(path):
    return pixel_size(prepare(svgs()[path]), DEFAULT_SIZE)


def in_chromium(paths):
    """Chromium is given the pinned fonts, so that the machine's own do not decide the result."""
    from playwright.sync_api import sync_playwright

    aliases = {"sans-serif": fonts.SANS, "Sans": fonts.SANS, "Arial": fonts.SANS, "Helvetica": fonts.SANS}
    aliases |= {"system-ui": fonts.SANS, "Verdana": "DejaVu Sans", "serif": fonts.SERIF, "monospace": fonts.MONO}
    rule = '<alias binding="same"><family>{}</family><prefer><family>{}</family></prefer></alias>'
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        for file in FONTS:
            shutil.copy(file, folder)
        rules = "".join(rule.format(*alias) for alias in aliases.items())
        settings = Path(folder, "fonts.conf")
        settings.write_text(f"<fontconfig><dir>{folder}</dir><cachedir>{folder}</cachedir>{rules}</fontconfig>")
        environment = os.environ | {"FONTCONFIG_FILE": str(settings)}
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET, env=environment
        ).new_page()
        page.set_default_timeout(120_000)
        for path in paths:
            width, height = render_size(path)
            page.set_viewport_size({"width": width, "height": height})
            # As a picture, an SVG loads and runs nothing.
            source = f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}"
            page.set_content(f'<body style="margin: 0"><img width={width} height={height} src="{source}">')
            yield path, Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def looks_wrong(wanted, got, scene):
    """The drawing differs away from the text, or a line of text has under half or over twice the browser's ink."""
    text = np.zeros((scene.height, scene.width), bool)
    got = got.resize(wanted.size)
    for line in scene.lines:
        window = line.box.grown(TEXT_MARGIN * line.size).pixels()
        text[window] = True
        ink = [np.abs(np.asarray(picture, int)[window] - line.background).sum() for picture in (wanted, got)]
        if max(ink) > 2 * min(ink):
            return True
    return not compare(wanted, got, text).ok


def browser(options):
    ours, bare = [], []
    for path, wanted in in_chromium(svgs()):
        scene, got = read_scene(svgs()[path], ocr=False), render(svgs()[path])
        ours += [path.stem[:3]] * looks_wrong(wanted, got, scene)
        bare += [path.stem[:3]] * looks_wrong(wanted, bare_resvg(path), scene)
        if options.pictures:
            options.pictures.mkdir(parents=True, exist_ok=True)
            Image.fromarray(np.hstack([wanted, got])).save(options.pictures / f"{path.stem}.png")
    flagged = f"{len(ours)}" + (f" ({', '.join(ours)})" if ours else "")
    yield f"SVGs that differ from Chromium, of {len(svgs())}", flagged, f"{len(bare)} (resvg alone)", "at most 1"


def speed(_):
    ours = bare = 0.0
    render(Figure.from_svg("<svg><text>fonts are loaded once</text></svg>"))
    for path in svgs():
        render_size(path)
        ours += timed(lambda data: render(Figure.from_svg(data)), path.read_bytes())[1]
        bare += timed(bare_resvg, path)[1]
    each = 1000 / len(svgs())
    yield "CPU to read, check and draw an SVG", f"{ours * each:.0f} ms", f"{bare * each:.0f} ms (resvg alone)", ""


def plain(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def count_read(wanted, read):
    """Each label must be whole within one line, but for case, spaces and punctuation, and is used up once found."""
    lines, count = [plain(text) for text in read], 0
    for label in sorted(map(plain, wanted), key=len, reverse=True):
        if holding := [line for line in lines if label in line]:
            shortest = min(holding, key=len)
            lines[lines.index(shortest)] = shortest.replace(label, "|", 1)
            count += 1
    return count


def labels_of_source(path):
    if path.suffix == ".svg":
        lines = ["".join(text.itertext()) for text in parse(path.read_bytes()).iter("{*}text")]
    else:
        lines = pymupdf.open(path)[0].get_text().splitlines()
    return [line for line in lines if re.search("[A-Za-z]{2}", line)]


def labels(options):
    wanted = {
        next(FIGURES.glob(f"raster/{raster}*")).name: labels_of_source(next(FIGURES.glob(source)))
        for raster, source in MADE_FROM.items()
    }
    wanted = json.loads(options.labels.read_bytes()) if options.labels else wanted
    read = 0
    for name, listed in wanted.items():
        scene = read_scene(Figure.from_image((FIGURES / "raster" / name).read_bytes()))
        read += count_read(listed, [line.text for line in scene.lines])
    total = sum(map(len, wanted.values()))
    yield f"Labels of {len(wanted)} rasters read into the scene", f"{read} of {total} ({read / total:.0%})", "", "90%"


def planted(figure):
    """The figure with one fault of each kind that it has room for: the kind, the id at fault, and the figure."""
    scene = read_scene(figure, ocr=False)
    boxes = [
        shape
        for shape in scene.nodes
        if shape.form in ("rectangle", "rounded") and shape.stroke and shape.box.width < 400
    ]
    elements = by_id(parse(figure.svg))
    texts = [
        label for label in scene.labels if len(label.ids) == 1 and len(label.text) > 5 and label.ids[0] in elements
    ]
    texts = [label for label in texts if elements[label.ids[0]].tag.endswith("}text") and not label.main.angle]

    def changed(kind, name, change):
        root = parse(figure.svg)
        change(by_id(root))
        return kind, name, Figure(serialize(root), figure.panels)

    def lengthen(name, characters):
        def change(named):
            span = next(span for span in named[name].iter(etree.Element) if (span.text or "").strip())
            span.text += " and more" * max(1, round(characters / 9))

        return change

    def repeat(named):
        named[texts[0].ids[0]].addnext(twin := copy.deepcopy(named[texts[0].ids[0]]))
        twin.set("id", "planted")
        for span in twin.iter(etree.Element):
            span.text = span.text and span.text.swapcase()

    if texts:
        yield changed("overlap", "planted", repeat)
        yield changed("off_canvas", texts[0].ids[0], lengthen(texts[0].ids[0], 5 * DEFAULT_SIZE / texts[0].size))
    for label, box in [(label, shape.box) for label in texts for shape in boxes if shape.box.contains(label.box)][:1]:
        yield changed("overflow", label.ids[0], lengthen(label.ids[0], 2.6 * box.width / label.size))
    for arrow, box in [
        (arrow, shape.box.grown(8))
        for arrow in scene.edges
        for shape in boxes
        if arrow.heads
        and arrow.ids
        and shape.box.grown(20).holds(arrow.route[-1])
        and not shape.box.grown(20).holds(arrow.route[0])
    ][:1]:
        names = {name for each in (*scene.nodes, *scene.pictures) if box.contains(each.box) for name in each.ids}
        names |= {name for label in scene.labels if box.holds(label.box.centre) for name in label.ids}
        yield changed(
            "loose_arrow", arrow.ids[0], lambda named, names=names: [remove(named[n]) for n in names & set(named)]
        )


def linting(_):
    alarms, tried, found = Counter(), Counter(), Counter()
    for path, figure in editable_figures().items():
        alarms.update({finding.kind for finding in lint(figure)} or {"none"})
        for kind, name, faulty in planted(figure):
            tried[kind] += 1
            if any(finding.kind == kind and name in finding.ids for finding in lint(faulty)):
                found[kind] += 1
            else:
                print(f"missed: {kind} of {name} in {path.name}", file=sys.stderr)
    clean = alarms.pop("none")
    others = ", ".join(f"{kind} in {count}" for kind, count in alarms.most_common())
    yield f"Authors' figures with no lint finding, of {len(editable_figures())}", f"{clean} ({others})", "", ""
    for kind in tried:
        yield f"Planted `{kind}` found", f"{found[kind]} of {tried[kind]}", "", ""


def pdf(_):
    import cairosvg

    patched, wrong = [export_pdf(figure).patched for figure in svgs().values()], 0
    for figure in svgs().values():
        wanted, scene = render(figure), read_scene(figure, ocr=False)
        try:
            page = pymupdf.open(stream=cairosvg.svg2pdf(figure.self_contained().encode()))[0]
        except Exception:
            wrong += 1
            continue
        zoom = 2 * wanted.width / page.rect.width
        wrong += looks_wrong(wanted, page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).pil_image(), scene)
    measured = f"{patched.count(0)} (the rest: at most {max(patched):.0%} of the page)"
    yield f"PDFs that need no patch, of {len(patched)}", measured, f"{len(patched) - wrong} (CairoSVG alone)", ""


PARTS = {"browser": browser, "speed": speed, "labels": labels, "lint": linting, "pdf": pdf}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default=",".join(PARTS))
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("--labels", type=Path)
    options = parser.parse_args()
    print("| Figure | Measured | Baseline | Target |\n|---|---|---|---|")
    for name in options.only.split(","):
        for row in PARTS[name](options):
            print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()
