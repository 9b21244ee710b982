import os

import numpy as np
import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.core.pictures import decode
from scidiagedit.pipeline import edit
from scidiagedit.pipeline.edit import edit_figure
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png
from tests.support.agents import edits, in_turn, renames
from tests.support.diagrams import diagram
from tests.support.in_process import InProcess
from tests.support.model_server import ModelServer, calls
from tests.support.plain_tasks import png, svg


@pytest.fixture
def figure(tmp_path, monkeypatch):
    monkeypatch.setattr(edit, "Workers", InProcess)
    (tmp_path / "figure é.svg").write_text(diagram().svg)
    return tmp_path / "figure é.svg"


def edited(figure, out, *replies, instruction="Rename Encoder.", **settings):
    with ModelServer(in_turn(*replies)) as server:
        return edit_figure(figure, instruction, out, server.model(), **settings)


def test_the_changes_are_found_from_the_figures_and_marked_in_the_picture(figure, tmp_path):
    done = edited(figure, tmp_path / "new" / "out.SVG", *renames(new="A far too long backbone"), "I redrew\x1b all.")
    assert [(c.type, c.old_text, c.new_text) for c in done.changes] == [
        ("relabel", "Encoder", "A far too long backbone")
    ]
    assert "A far too long backbone" in Figure.from_svg(done.out.read_bytes()).svg
    assert any("past the" in warning for warning in done.warnings)
    text = done.report.read_text()
    assert all(part in text for part in ("1. Change “Encoder”", "The agent says: I redrew all.", "> edit-elements"))
    before, after = np.array_split(np.asarray(decode(done.picture.read_bytes())), 2)
    assert (before == (0xC6, 0x28, 0x28)).all(axis=2).any()
    assert (after == (0x17, 0x69, 0x3F)).all(axis=2).any()
    assert figure.read_text() == diagram().svg


def test_a_new_box_is_listed_with_its_arrow_and_a_solid_line_is_not_called_dashed(figure, tmp_path):
    adding = calls(
        ("duplicate", {"objects": ["rect-2"], "by": [0, 120], "text": "Cache", "name": "cache"}),
        ("connect", {"source": "rect-2", "target": "cache"}),
    )
    sentences = [claim.sentence for claim in edited(figure, tmp_path / "out.svg", adding, "Done.").changes]
    assert sentences[0].startswith("Add a box labelled “Cache”")
    assert sentences[1:] == ["Add an arrow from “Attention” to “Cache”."]


def test_a_png_comes_back_at_its_own_size_and_a_limit_is_told(figure, tmp_path):
    (picture := tmp_path / "in.png").write_bytes(render_png(Figure.from_svg(svg("")), 300))
    draw = edits({"id": "svg", "append": '<rect width="90" height="90" fill="#ff0000"/>'})
    done = edited(picture, tmp_path / "out.png", draw, options={"steps": 1})
    out = decode(done.out.read_bytes())
    assert (out.size, out.getpixel((40, 40))[:3]) == ((300, 100), (255, 0, 0))
    assert "may be unfinished" in done.warnings[0]


def test_the_input_is_never_overwritten_under_any_name(figure, tmp_path):
    (tmp_path / "soft.svg").symlink_to(figure)
    os.link(figure, tmp_path / "hard.svg")
    for out in (figure, tmp_path / "soft.svg", tmp_path / "hard.svg", tmp_path / "new" / ".." / figure.name):
        with pytest.raises(UserError, match="never overwritten"):
            edited(figure, out, *renames(), "Done.", overwrite=True)
    assert figure.read_text() == diagram().svg


def test_a_picture_that_the_input_links_to_is_part_of_it(figure, tmp_path):
    figure.write_text(svg("A", "cat.png"))
    (tmp_path / "cat.png").write_bytes(png("red"))
    with pytest.raises(UserError, match="is a picture within"):
        edited(figure, tmp_path / "cat.png", "Done.", overwrite=True)


def test_mistakes_are_named_and_write_no_figure(figure, tmp_path):
    (tmp_path / "mine.svg").write_text("mine")
    for source, out, instruction, problem in (
        (figure, "mine.svg", "Go.", "add --overwrite"),
        (figure, "out.jpg", "Go.", "ends in .svg"),
        (figure, "out.svg", " ", "instruction is empty"),
        (tmp_path / "none.pdf", "out.svg", "Go.", "none.pdf: there is no such file"),
        (figure, "out.svg", "Go.", "made no edit.*Its trace is in"),
    ):
        with pytest.raises(UserError, match=problem):
            edited(source, tmp_path / out, "Done.", instruction=instruction)
    assert ((tmp_path / "mine.svg").read_text(), (tmp_path / "out.svg").exists()) == ("mine", False)
