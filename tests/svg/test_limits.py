"""Each limit refuses its input before the renderer sees it, and lets a large real figure through."""

import struct
import zlib
from urllib.parse import quote

import pytest
import resvg_py

from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.document import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import MAX_SIZE, prepare, render, render_warnings
from tests.support.drawing import BLACK, BLUE, FULL, centre, document, figure, swatch


def nested(tag, depth, inner=""):
    return f"<{tag}>" * depth + inner + f"</{tag}>" * depth


def tenfold(step, levels=8):
    """Each level refers ten times to the one before it."""
    return '<g id="a0"/>' + "".join(step.format(id=f"a{n + 1}", last=f"a{n}") for n in range(levels))


def claiming(width, height):
    """A PNG whose header states a size."""
    data = swatch(BLUE)
    header = data[12:16] + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def within_svgs(depth):
    body = f'<rect {FULL} fill="blue"/>'
    for _ in range(depth):
        body = f'<image {FULL} href="data:image/svg+xml,{quote(document(body))}"/>'
    return body


PANELS = {"huge": claiming(10_000, 9_000), "large": claiming(8_000, 8_000), "heavy": swatch(BLUE) + bytes(10**6)}
STYLED_MASKS = "<style>" + "".join(f".a{n} {{ mask: url(#a{n}) }}" for n in range(8)) + "</style>"
TOO_MUCH = {
    "elements": (lambda: "<g/>" * MAX_ELEMENTS, "more than 500,000 elements"),
    "depth": (lambda: nested("g", MAX_DEPTH), "nests more than 200 levels"),
    "great depth": (lambda: nested("g", 50_000), "nests more than 200 levels"),
    "uses": (lambda: tenfold('<g id="{id}">' + '<use href="#{last}"/>' * 10 + "</g>"), "1,000,000 elements"),
    "patterns": (
        lambda: tenfold('<pattern id="{id}">' + '<rect fill="url(#{last})"/>' * 10 + "</pattern>"),
        "1,000,000 elements",
    ),
    "masks by style": (
        lambda: STYLED_MASKS + tenfold('<mask id="{id}">' + '<rect class="{last}"/>' * 10 + "</mask>"),
        "1,000,000 elements",
    ),
    "markers": (
        lambda: f'<marker id="m">{"<g/>" * 999}</marker><g marker-mid="url(#m)"><path d="M{"1 2 " * 2000}"/></g>',
        "1,000,000 elements",
    ),
    "chain": (lambda: tenfold('<g id="{id}">' + nested("g", 90, '<use href="#{last}"/>') + "</g>"), "references nest"),
    "characters": (lambda: f'<text id="t">{"x" * 3000}</text>' + '<use href="#t"/>' * 99, "200,000 characters"),
    "one picture": (lambda: '<image id="scan" href="huge"/>', "#scan: .* more than 80 million pixels"),
    "all pictures": (lambda: '<image id="i" href="large"/>' + '<use href="#i"/>' * 6, "400,000,000 pixels"),
    "bytes of pictures": (lambda: '<image href="heavy"/>' * 101, "pictures come to more than 100 MB"),
    "svgs in svgs": (lambda: within_svgs(4), "more than 3 deep"),
    "tile": (
        lambda: f'<pattern id="p" width="40" height="40"><g/></pattern><rect {FULL} fill="url(#p)"/>',
        "#p has a tile .*patternUnits",
    ),
    "css": (lambda: f"<style>g {{ fill: {'(' * 5000} }}</style><g/>", "CSS nests too deeply"),
}


@pytest.mark.parametrize(("body", "reason"), TOO_MUCH.values(), ids=TOO_MUCH)
def test_too_much_is_refused_before_anything_is_drawn(body, reason, monkeypatch):
    monkeypatch.delattr(resvg_py, "svg_to_bytes")
    with pytest.raises(ItemError, match=reason):
        render(figure(body(), **PANELS))


def test_a_file_that_is_too_large_is_not_parsed():
    with pytest.raises(ItemError, match="larger than 100 MB"):
        Figure.from_svg(bytes(MAX_BYTES + 1))


def test_entities_that_multiply_are_refused():
    entities = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
    with pytest.raises(ItemError, match="entities expand"):
        Figure.from_svg(f'<!DOCTYPE svg [<!ENTITY a0 "ha">{entities}]>' + document("<text>&a9;</text>"))


def test_css_variables_that_multiply_have_no_value():
    variables = ";".join(f"--v{n + 1}: var(--v{n}) var(--v{n})" for n in range(40))
    assert centre(f'<rect {FULL} style="--v0: blue; {variables}; fill: var(--v40)"/>') == BLACK


@pytest.mark.parametrize("view", ["0 0 1e300 1", "0 0 1e-320 1e-320", "1e30 0 9 9"])
def test_a_canvas_that_the_renderer_would_leave_blank_is_refused(view):
    with pytest.raises(ItemError, match="canvas is out of range"):
        prepare(Figure.from_svg(document("", f'viewBox="{view}"')))


@pytest.mark.parametrize("size", [0, -1, MAX_SIZE + 1])
def test_a_size_out_of_range_is_refused(size):
    with pytest.raises(UserError, match="from 1 to 8000"):
        render(figure(""), size)


def test_noise_is_given_no_more_octaves_than_can_be_seen():
    root = prepare(figure('<filter><feTurbulence numOctaves="1000000"/></filter>'))
    assert root.xpath("//@numOctaves") == ["10"]


def test_a_use_of_itself_is_reported_and_the_rest_is_read():
    looped = figure('<g id="a"><text x="9" y="50">Kept</text><use id="again" href="#a"/></g>')
    assert render_warnings(looped) == ["<use> #again is not drawn: it refers to itself."]
    assert [label.text for label in read_scene(looped, ocr=False).labels] == ["Kept"]


@pytest.mark.parametrize(
    "body",
    [
        nested("g", MAX_DEPTH - 2, f'<rect {FULL} fill="blue"/>'),
        within_svgs(3),
        '<defs><rect id="dot" width="9" height="9" fill="blue"/></defs>' + '<use href="#dot" x="96" y="46"/>' * 5000,
        f'<pattern id="p" width="2" height="2"><rect {FULL} fill="blue"/></pattern><rect {FULL} fill="url(#p)"/>',
    ],
    ids=["deep", "svgs in svgs", "scatter plot", "large tile"],
)
def test_a_figure_within_the_limits_is_drawn(body):
    assert centre(body) == BLUE
