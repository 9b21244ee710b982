"""Invented drawings as pixels, and what is traced in them."""

import numpy as np
import pytest

from scidiagedit.edits.words import mention
from scidiagedit.geometry.box import turned
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png
from tests.support.diagrams import diagram, svg
from tests.support.lookalikes import as_png

BOXES = [
    f'<rect x="{x}" y="120" width="110" height="60" fill="{fill}" stroke="#333" stroke-width="1.5"/>'
    for x, fill in ((60, "#cfe2f7"), (400, "#f7e0c0"))
]
HEADS = {
    "solid": '<path d="M400 150l-12 -5v10z"/>',
    "notched": '<path d="M400 150l-13 -6l4 6l-4 6z"/>',
    "open": '<path d="M389 144l10 6l-10 6" fill="none" stroke="black" stroke-width="1.3"/>',
    "small": '<path d="M400 150l-6 -2.6v5.2z"/>',
}


def line(path, more=""):
    return f'<path d="{path}" fill="none" stroke="black" stroke-width="1.3" {more}/>'


def traced(*body, size=1200):
    return read_scene(as_png(Figure.from_svg(svg(body)), size), ocr=False)


def heads_and_tips(scene):
    return [(edge.heads, round(edge.route[-1][0] / 20) * 10) for edge in scene.edges]


@pytest.mark.parametrize("head", HEADS)
def test_each_kind_of_head_is_read_where_it_touches_a_box(head):
    assert heads_and_tips(traced(*BOXES, line("M170 150H396"), HEADS[head])) == [(1, 400)]


def test_a_head_is_read_in_a_coarse_picture():
    assert heads_and_tips(traced(*BOXES, line("M170 150H396"), HEADS["solid"], size=600)) == [(1, 400)]


def test_a_junction_and_a_crossing_are_no_heads():
    scene = traced(*BOXES, line("M170 150H400"), line("M250 150V40"), line("M320 60V260"))
    assert [edge.heads for edge in scene.edges] == [0, 0, 0]


def test_an_arrow_into_a_frame_is_one_line_and_leaves_the_frame_whole():
    frame = '<rect x="340" y="70" width="220" height="160" fill="#eef4ea" stroke="#555"/>'
    scene = traced(frame, *BOXES, line("M170 150H396"), HEADS["solid"])
    assert heads_and_tips(scene) == [(1, 400)]
    assert [node.form for node in scene.nodes] == ["rectangle"] * 3
    assert not scene.pictures


def test_the_shadow_of_a_box_is_no_part_of_its_arrow():
    shadow = '<rect x="64" y="124" width="110" height="60" fill="#ccc"/>'
    scene = traced(shadow, *BOXES, line("M170 150H396"), HEADS["solid"])
    assert (heads_and_tips(scene), scene.pictures) == ([(1, 400)], ())


def test_a_brace_is_no_arrow():
    scene = traced(*BOXES, line("M60 100q0 -10 10 -10H275q10 0 10 -10q0 10 10 10H500q10 0 10 10"))
    assert ([node.form for node in scene.nodes], scene.edges) == (["brace", "rectangle", "rectangle"], ())


def test_lines_that_cross_at_a_slant_go_straight_on():
    scene = traced(line("M100 100L500 220"), line("M100 220L500 100"))
    assert sorted(round(edge.box.width / 100) for edge in scene.edges) == [8, 8]


def test_a_head_that_is_joined_to_its_last_dash_is_no_shape():
    dashes = '<path d="M170 150H392" stroke="black" stroke-width="2" stroke-dasharray="8 4"/>'
    scene = traced(*BOXES, dashes, '<path d="M399 150l-8 -3.5v7z"/>')
    assert (heads_and_tips(scene), len(scene.nodes)) == ([(1, 400)], 2)


def test_the_page_between_lines_and_a_panel_is_no_shape():
    panel = '<rect x="100" y="20" width="400" height="80" fill="#f0f0f0" stroke="#555"/>'
    box = '<rect x="200" y="190" width="120" height="60" fill="#f7e0c0" stroke="#333"/>'
    scene = traced(panel, box, line("M260 190V100"), line("M320 220H380V100"))
    assert [node.form for node in scene.nodes] == ["rectangle"] * 2


def test_slanted_dashes_are_no_ellipsis():
    dashes = '<path d="M200 100l21 21" stroke="black" stroke-width="1.5" stroke-dasharray="7 4"/>'
    assert traced(*BOXES, dashes).labels == ()


def test_arrows_that_close_a_loop_in_a_panel_are_found():
    panel = '<rect x="120" y="20" width="360" height="260" fill="#eee" stroke="#333"/>'
    boxes = [
        f'<rect x="{x}" y="{y}" width="90" height="60" fill="#9c9" stroke="#333"/>'
        for x in (180, 330)
        for y in (60, 180)
    ]
    across = [line(f"M270 {y}H322") + f'<path d="M330 {y}l-10 -4v8z"/>' for y in (90, 210)]
    down = [line(f"M{x} 120V172") + f'<path d="M{x} 180l-4 -10h8z"/>' for x in (225, 375)]
    scene = traced(panel, *boxes, *across, *down)
    assert ([edge.heads for edge in scene.edges], len(scene.nodes)) == ([1] * 4, 5)


def test_a_head_that_is_drawn_on_a_line_of_pixels_is_its_head_and_no_shape():
    pixels = Figure.from_image(
        render_png(diagram(second='<path d="M355 120H436" stroke="#333" stroke-width="1.4"/>'), 1200)
    )
    head = '<path d="M890 240l-20 -8v16z" fill="#333"/></svg>'
    scene = read_scene(Figure.from_svg(pixels.svg.replace("</svg>", head), pixels.panels))
    ends = [[mention(end.target, scene) for end in ends if end.target] for ends in scene.ends.values()]
    assert ["the “Attention” box", "the “Decoder” box"] in ends
    assert "triangle" not in {x.form for x in scene.nodes}


@pytest.mark.parametrize("paint", ['fill="#ffc000"', 'fill="#666"', 'fill="white" stroke="#2f528f"'])
@pytest.mark.parametrize("turn", [0, 90, 210])
@pytest.mark.parametrize(("shaft", "head"), [(6, 9), (30, 16)])
def test_a_block_arrow_is_one_arrow_that_points_its_own_way(paint, turn, shaft, head):
    outline = f"M{-shaft} -4H0V-9L{head} 0L0 9V4H{-shaft}z"
    scene = traced(f'<path d="{outline}" transform="translate(300 150) rotate({turn})" {paint}/>')
    (arrow,) = scene.things
    assert arrow.heads == 1
    assert arrow.route[-1] == pytest.approx(np.add((600, 300), turned((2 * head, 0), turn)), abs=5)


def test_a_dashed_frame_is_whole_though_an_arrow_runs_into_it():
    frame = '<rect x="40" y="90" width="150" height="120" rx="14" fill="none" stroke="black" stroke-dasharray="5 4"/>'
    scene = traced(*BOXES, frame, line("M170 150H392"), line("M115 20V90"), HEADS["solid"])
    assert [node.dashed for node in scene.nodes] == [True, False, False]
    assert sorted(edge.heads for edge in scene.edges) == [0, 1]


def test_two_arrows_from_one_corner_are_two():
    below = '<rect x="250" y="256" width="110" height="36" fill="#ddd" stroke="#333"/>'
    second = line("M170 150L270 250") + '<path d="M276 256l-12 -5l7 -7z"/>' + below
    scene = traced(*BOXES, line("M170 150H392"), HEADS["solid"], second)
    assert [edge.heads for edge in scene.edges] == [1, 1]
