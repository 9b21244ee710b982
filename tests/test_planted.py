"""The generator of planted edits, on which other tests rely for the truth."""

import io
from dataclasses import replace
from itertools import chain

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageFilter

from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.support import planted
from tests.support.planted import export, faults, plant, random_diagram, spoil, vary

STYLES = list(planted.STYLES)


def pixels(diagram, style="plain"):
    return export(diagram, style, "png")[0]


def meaning(part):
    """The part without what the layout decides."""
    return {k: v for k, v in vars(replace(part)).items() if k not in ("at", "box", "points", "course")}


@pytest.fixture(scope="module")
def pair():
    return plant(3, ["add_node", "add_label", "move"])


def test_a_seed_gives_the_same_files_again():
    def files():
        random_diagram.cache_clear()
        after = plant(5, ["insert", "place_picture"]).after
        return [export(after, "keynote", route) for route in planted.ROUTES]

    assert files() == files()


def test_no_kinds_give_an_unchanged_pair():
    assert plant(1, []) == planted.Planted(random_diagram(1), random_diagram(1), [])


@pytest.mark.parametrize("seed", range(8))
def test_a_diagram_is_tidy(seed):
    diagram = random_diagram(seed)
    nodes = diagram.all("node")
    assert 4 <= len(nodes) <= 14
    for node in nodes:
        assert node.shape.contains(node.text_area)
        assert [other for other in nodes if other.shape.intersects(node.shape)] == [node]
        assert not any(edge.shape.intersects(node.shape.buffer(-1)) for edge in diagram.all("edge"))
    assert not any(edge.shape.intersects(part.text_area) for edge in diagram.all("edge") for part in diagram.parts)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(planted.KINDS)))
def test_a_kind_changes_the_picture_and_only_the_parts_that_it_names(seed, kind):
    pair, style = plant(seed, [kind]), STYLES[seed % len(STYLES)]
    assert pixels(pair.before, style) != pixels(pair.after, style)
    assert faults(pair.after) == []
    [edit] = pair.edits
    before, after = (
        {part.id: meaning(part) | {"of": None} for part in diagram.parts if part.id not in edit.ids}
        for diagram in (pair.before, pair.after)
    )
    assert before == after


def test_several_edits_touch_different_parts(pair):
    assert [edit.kind for edit in pair.edits] == ["add_node", "add_label", "move"]
    ids = [id for edit in pair.edits for id in edit.ids]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("style", STYLES)
def test_every_route_shows_the_same_picture(style, pair):
    files = {route: export(pair.after, style, route)[0] for route in planted.ROUTES}
    png, page = Image.open(io.BytesIO(files["png"])), pymupdf.open(stream=files["pdf"])[0]
    others = [render(Figure.from_svg(files[route]), max(png.size)) for route in ("svg", "outlined")]
    others.append(page.get_pixmap(dpi=192).pil_image())
    wanted, *found = (
        np.array(picture.convert("L").resize(png.size).filter(ImageFilter.GaussianBlur(3)), int)
        for picture in (png, *others)
    )
    assert max(np.abs(picture - wanted).max() for picture in found) < 60
    assert b"<text" not in files["outlined"]
    assert {word for part in pair.after.parts for word in part.text.split()} == set(page.get_text().split())


@pytest.mark.parametrize("defect", planted.DEFECTS)
def test_a_defect_shows(defect, pair):
    pairs = chain([pair], (plant(seed, ["add_label", "move"]) for seed in range(10)))
    pair, spoiled = next((pair, spoiled) for pair in pairs if (spoiled := spoil(pair, 0, defect)))
    assert pixels(spoiled) != pixels(pair.after)
    if defect in ("arrow_left_behind", "overflow", "line_through_label", "covered_label", "collision"):
        assert faults(spoiled)


@pytest.mark.parametrize("variation", planted.VARIATIONS)
def test_a_variation_shows_and_keeps_words_and_connections(variation, pair):
    pairs = chain([pair], (plant(seed, ["add_node"]) for seed in range(10)))
    pair, varied = next((pair, varied) for pair in pairs if (varied := vary(pair, 0, variation)))
    assert pixels(varied) != pixels(pair.after)
    assert [(part.text, part.of) for part in varied.parts] == [(part.text, part.of) for part in pair.after.parts]
