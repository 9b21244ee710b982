"""Nothing outside an SVG is ever loaded. Each file and server here is the test's own."""

import socket
from urllib.parse import quote

import pymupdf
import pytest
import resvg_py

from scidiagedit.core.errors import ItemError
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render, render_warnings
from scidiagedit.svg.to_pdf import export_pdf
from tests.support.drawing import BLUE, FULL, RED, WHITE, centre, document, embedded, figure, swatch

SVG_PREFIX = 'xmlns:s="http://www.w3.org/2000/svg"'
HTML = 'xmlns="http://www.w3.org/1999/xhtml"'
LOADERS = {
    "image": f'<image {FULL} href="ADDRESS"/>',
    "xlink": f'<image {FULL} xlink:href=" ADDRESS"/>',
    "second link": f'<image {FULL} href="#nothing" xlink:href="ADDRESS"/>',
    "prefixed link": f'<image {FULL} {SVG_PREFIX} s:href="ADDRESS" xml:href="ADDRESS"/>',
    "base": f'<image {FULL} xml:base="ADDRESS" href=""/>',
    "filter image": f'<filter id="f"><feImage href="ADDRESS"/></filter><rect {FULL} filter="url(#f)"/>',
    "filter's second link": '<g id="a"/><filter id="f"><feImage href="#a" xlink:href="ADDRESS"/></filter>',
    "use": '<use href="ADDRESS#a"/>',
    "paint": f'<rect {FULL} fill="url(ADDRESS#a)"/>',
    "import": '<style>@import "ADDRESS"; @IMPORT url(ADDRESS);</style>',
    "escaped url": r"<style>rect { fill: \75rl(ADDRESS) }</style>",
    "split url": "<style>rect { fill: ur<!-- -->l(ADDRESS) }</style>",
    "font": "<style>@font-face { font-family: x; src: url('ADDRESS') }</style>",
    "style": """<g style='background: image-set("ADDRESS" 1x)'/>""",
    "html": f'<foreignObject {FULL}><img {HTML} src="ADDRESS"/><iframe {HTML} src="ADDRESS"/></foreignObject>',
    "link": '<a href="ADDRESS"><text>x</text></a>',
    "animation": f'<image {FULL}><set attributeName="href" to="ADDRESS"/></image>',
    "instruction": '<?xml-stylesheet href="ADDRESS"?>',
}


@pytest.fixture
def private(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.png").write_bytes(swatch(RED))
    return tmp_path / "private.png"


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def colours(picture):
    return {colour for _, colour in picture.getcolors()}


def test_the_renderer_alone_would_draw_a_local_file(private):
    def bare(address):
        return resvg_py.svg_to_bytes(document(LOADERS["image"].replace("ADDRESS", address)))

    assert bare(str(private)) != bare("absent.png")


@pytest.mark.parametrize("loader", LOADERS.values(), ids=LOADERS)
def test_a_local_file_is_neither_drawn_nor_left_for_a_viewer_to_load(loader, private):
    for address in (str(private), private.name, private.as_uri()):
        body = loader.replace("ADDRESS", address)
        assert RED not in colours(render(Figure(document(body)), 50))
        tree = figure(body).tree()
        live = tree.xpath("//@*[name() != 'data-not-loaded'] | //text() | //processing-instruction()")
        assert "private" not in " ".join(map(str, live))


def test_an_svg_inside_an_svg_loads_nothing_either(private):
    inner = quote(document(LOADERS["image"].replace("ADDRESS", str(private))))
    assert centre(f'<image {FULL} href="data:image/svg+xml,{inner}"/>') == WHITE
    with pytest.raises(ItemError, match="not a readable PNG"):
        figure(f'<image {FULL} href="data:image/png,{inner}"/>')


def test_a_missing_id_is_not_taken_for_a_file(private):
    private.rename("#a")
    assert centre(LOADERS["filter image"].replace("ADDRESS", "#a")) == WHITE


def test_no_server_is_contacted_and_no_file_reaches_a_pdf(listener, private):
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/a"
    body = "".join(loader.replace("ADDRESS", at) for loader in LOADERS.values() for at in (url, private.as_uri()))
    source = f'<!DOCTYPE svg SYSTEM "{url}">' + document(body, 'viewBox="0 0 200 20"')
    page = pymupdf.open(stream=export_pdf(Figure.from_svg(source)).pdf)[0]
    assert bytes(RED) not in page.get_pixmap().color_count(colors=True)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_what_was_not_loaded_is_reported_by_id():
    [warning] = render_warnings(figure(f'<image id="photo" {FULL} href="cat.png"/>'))
    assert "#photo" in warning and "cat.png" in warning and "Embed it" in warning


@pytest.mark.parametrize("declaration", ['<!ENTITY e SYSTEM "ADDRESS">', '<!ENTITY % p SYSTEM "ADDRESS"> %p;'])
def test_an_external_entity_is_refused(declaration, tmp_path):
    (tmp_path / "words").write_text('<!ENTITY e "hidden words">' if "%" in declaration else "hidden words")
    doctype = f"<!DOCTYPE svg [{declaration.replace('ADDRESS', (tmp_path / 'words').as_uri())}]>"
    with pytest.raises(ItemError, match="not well-formed") as refusal:
        Figure.from_svg(doctype + document("<text>&e;</text>"))
    assert "hidden words" not in str(refusal.value)


def test_entities_that_the_file_spells_out_are_expanded_as_illustrator_expects():
    source = '<!DOCTYPE svg [<!ENTITY st0 "fill:blue">]>' + document(f'<rect {FULL} style="&st0;"/>')
    assert colours(render(Figure.from_svg(source), 20)) == {BLUE}


def test_scripts_and_handlers_are_removed_and_the_drawing_is_kept():
    body = (
        f'<script>alert(1)</script><a xlink:href="javascript:alert(2)"><rect {FULL} fill="blue" onLoad="alert(3)"/></a>'
        f"<foreignObject><SCRIPT {HTML}>alert(4)</SCRIPT></foreignObject>"
    )
    assert "alert" not in figure(body).svg
    assert "alert" not in Figure(document(body)).self_contained()
    assert centre(body) == BLUE


def test_references_within_the_svg_still_work():
    pattern = f'<pattern id="p" width="1" height="1"><image {FULL} href="{embedded(BLUE)}"/></pattern>'
    assert centre(f'{pattern}<defs><rect id="r" {FULL} style="fill: url(\'#p\')"/></defs><use href="#r"/>') == BLUE


@pytest.mark.parametrize("name", ["tex:source", "aria-label", "alt", "style", "font-family"])
def test_latex_in_an_attribute_is_no_fault(name):
    latex = r"\begin{bmatrix} 1 \end{bmatrix}) \d800"
    made = figure(f'<rect xmlns:tex="urn:invented" {name}="{latex}" {FULL} fill="blue"/>')
    assert render(made).getpixel((600, 300)) == BLUE
    assert (latex in made.svg) == (name in ("tex:source", "aria-label"))
