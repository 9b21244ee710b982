"""Each kind of file, told by its content."""

import io

import numpy as np
import pytest
from PIL import Image

from scidiagedit.convert import convert
from scidiagedit.convert.convert import vectorize, vectorize_bytes
from scidiagedit.core.errors import ItemError
from scidiagedit.svg.render import render
from tests.support.pdfs import box, found, labels, picture_of
from tests.support.programs import needs_gs, needs_tex

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 50">{}</svg>'


def test_an_svg_keeps_its_structure_and_gains_ids():
    source = SVG.format('<g id="mine"><rect id="kept" width="9" height="9"/><circle r="3"/><text>Café 2</text></g>')
    conversion = vectorize_bytes(source.encode())
    assert [element.get("id") for element in found(conversion, "*")[1:]] == ["mine", "kept", "circle-1", "label-cafe-2"]
    assert conversion.form == "live"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_an_svg_may_be_saved_in_any_declared_encoding(encoding):
    source = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n' + SVG.format("<text>Café</text>")
    assert labels(vectorize_bytes(source.encode(encoding))) == ["Café"]


def test_an_svg_takes_in_the_pictures_beside_it_and_no_others(tmp_path):
    (folder := tmp_path / "paper").mkdir()
    Image.new("RGB", (4, 4), "blue").save(folder / "my cell.png")
    Image.new("RGB", (4, 4), "red").save(tmp_path / "private.png")
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    names = ("my%20cell.png", "../private.png", "link.png", tmp_path / "private.png")
    (folder / "a.svg").write_text(
        SVG.format("".join(f'<image href="{name}" width="50" height="50"/>' for name in names))
    )
    conversion = vectorize(folder / "a.svg", ocr=False)
    assert list(conversion.figure.panels.values()) == [(folder / "my cell.png").read_bytes()]
    assert render(conversion.figure, 100).getpixel((25, 25)) == (0, 0, 255)
    assert "private.png" in " ".join(conversion.notes)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_raster_figure_is_its_own_file_as_one_panel(kind):
    Image.open(io.BytesIO(picture_of(box("Encoder", 20, 40), 1))).save(saved := io.BytesIO(), kind)
    conversion = vectorize_bytes(saved.getvalue(), ocr=False)
    assert (conversion.form, list(conversion.figure.panels.values())) == ("pixels", [saved.getvalue()])
    assert np.abs(np.asarray(render(conversion.figure, 300), int) - np.asarray(Image.open(saved))).mean() < 1


@needs_gs
def test_an_eps_gives_live_labels():
    eps = (
        b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 120 50\n/Helvetica 12 selectfont 20 20 moveto (Beam axis) show\n"
    )
    assert labels(vectorize_bytes(eps)) == ["Beam axis"]


@needs_tex
def test_a_tikz_file_gives_grouped_boxes_and_arrows_and_may_use_files_beside_it(tmp_path):
    (tmp_path / "words.tex").write_text(r"\def\first{Encoder}")
    (tmp_path / "net.tex").write_text(
        "\\documentclass{standalone}\r\n\\usepackage{tikz}\\input{words}\r\n\\begin{document}\\begin{tikzpicture}\r\n"
        r"\node[draw] (a) {\first}; \node[draw] (b) at (4,0) {State $h_t$}; \draw[-stealth] (a) -- (b);"
        r"\end{tikzpicture}\end{document}",
        "utf-8-sig",
    )
    conversion = vectorize(tmp_path / "net.tex")
    assert labels(conversion) == ["Encoder", "State ht"]
    assert [group.get("id") for group in found(conversion, "g")] == ["node-encoder", "node-state-ht", "arrow-1"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"x,y\n1,2\n", "not a PDF, EPS, SVG"),
        (b"\x89PNG\r\n\x1a\n", "not a readable"),
        (b"<svg", "SVG"),
    ],
)
def test_what_is_no_figure_is_refused_with_the_cause(content, cause):
    with pytest.raises(ItemError, match=cause):
        vectorize_bytes(content)


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(convert, "MAX_BYTES", 10)
    (tmp_path / "big.svg").write_text(SVG)
    for name, cause in (("gone.pdf", "no such file"), (".", "folder"), ("big.svg", "larger than")):
        with pytest.raises(ItemError, match=cause):
            vectorize(tmp_path / name)


@needs_tex
def test_tikz_may_have_any_line_ending_and_another_encoding_is_named():
    code = "% sizes\r\\usepackage{tikz}\r\\begin{tikzpicture}\\node {Größe};\\end{tikzpicture}\r"
    assert labels(vectorize_bytes(code.encode())) == ["Größe"]
    for encoding in ("cp1252", "utf-16"):
        with pytest.raises(ItemError, match="ave it as UTF-8"):
            vectorize_bytes(code.encode(encoding))
