"""Things that are drawn in several parts, or that mean something by their form, their span or their order."""

import numpy as np
import pytest
from PIL import Image

from scidiagedit.benchmark.score import score_output
from scidiagedit.core.pictures import png_bytes
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import BLUE, arrow, diagram, label, node, parts, svg
from tests.support.lookalikes import as_png
from tests.support.sentences import figure, held_back, said
from tests.support.tasks import task_of

RENAMED = {"tokens": node("Words", 100, 240, "#f1f1f1")}
RING = '<circle cx="300" cy="220" r="12" fill="white" stroke="#333"/>'
PLUS = RING + '<path d="M288 220h24M300 208v24" stroke="#333"/>'
TIMES = RING + '<path d="M291.5 211.5l17 17M291.5 228.5l17 -17" stroke="#333"/>'


def shape(points, fill=BLUE):
    return f'<polygon points="{points}" fill="{fill}" stroke="#333333"/>'


def test_a_drawn_operator_is_its_sign():
    task = task_of(diagram(new=PLUS), diagram(new=TIMES))
    assert task.annotation.instruction == "Change “+” to “×”."
    typed = [diagram(new=RING + label(sign, 300, 227, 20)) for sign in "×+"]
    assert [score_output(task, x).solved for x in typed] == [1, 0]


def stack(count, fill=BLUE):
    cards = [node("", 300 + 5 * at, 230 - 5 * at, fill) for at in range(count - 1, 0, -1)]
    return diagram(new="".join(cards) + node("Workers", 300, 230))


def test_a_stack_of_cards_is_one_thing_with_a_number_of_them():
    task = task_of(stack(1), stack(3))
    assert task.annotation.instruction == "Draw the “Workers” box as a stack of three boxes."
    assert [score_output(task, stack(count)).solved for count in (2, 3, 4)] == [0, 1, 0]
    assert said(stack(3), diagram()) == ["Remove the “Workers” stack."]


def test_a_card_at_the_back_of_a_stack_can_be_spoilt():
    def renamed(cards):
        return Figure.from_svg(cards.svg.replace("Tokens", "Words"))

    task = task_of(stack(3), renamed(stack(3)))
    assert score_output(task, renamed(stack(3, "red"))).preserved < 1


def cuboid(x, front=BLUE, top="#e6f0fb"):
    faces = [
        (f"{x},200 {x + 30},200 {x + 30},270 {x},270", front),
        (f"{x},200 {x + 15},185 {x + 45},185 {x + 30},200", top),
        (f"{x + 30},200 {x + 45},185 {x + 45},255 {x + 30},270", "#9fbfe3"),
    ]
    return "".join(shape(*face) for face in faces)


def test_a_cuboid_is_one_thing_and_each_face_counts():
    task = task_of(diagram(new=cuboid(220)), diagram(new=cuboid(220) + cuboid(300)))
    assert task.annotation.instruction == "Add a cuboid to the right of the cuboid, styled like the cuboid."
    assert score_output(task, diagram(new=cuboid(220, top="red") + cuboid(300))).preserved < 1


def test_a_trapezoid_narrows_one_way():
    right, left = (
        diagram(encoder=shape(points) + label("Encoder", 100, 125))
        for points in ("45,100 155,110 155,130 45,140", "45,110 155,100 155,140 45,130")
    )
    task = task_of(diagram(), right)
    assert task.annotation.instruction.endswith("the shape of a trapezoid that narrows to the right.")
    assert not score_output(task, left).solved


def test_a_brace_is_said_to_span_other_boxes():
    def braced(right):
        mid = (45 + right) / 2
        path = f"M45 95q0 -8 8 -8H{mid - 8}q8 0 8 -8q0 8 8 8H{right - 8}q8 0 8 8"
        return diagram(note=None, new=f'<path d="{path}" fill="none" stroke="#333"/>' + label("trained", mid, 72))

    task = task_of(braced(355), braced(555))
    assert task.annotation.instruction == "Extend the brace so that it spans “Encoder” to “Decoder”."


def test_a_tall_box_is_said_to_reach_along_its_neighbours():
    layers = [node(name, 200, y) for name, y in (("Apps", 60), ("Runtime", 110), ("Kernel", 160), ("Devices", 210))]

    def beside(height):
        bar = f'<rect x="265" y="40" width="80" height="{height}" rx="4" fill="{BLUE}" stroke="#333333"/>'
        return figure(*layers, bar, label("Audit", 305, 45 + height / 2))

    task = task_of(figure(*layers), beside(140))
    assert "to the right of “Apps”, and reaching from there to “Kernel”" in task.annotation.instruction
    assert [score_output(task, beside(height)).solved for height in (90, 140, 190)] == [0, 1, 0]


def test_the_numbers_of_later_steps_follow_a_new_one():
    def steps(*names):
        badge = '<circle cx="{0}" cy="100" r="10" fill="#ffd966"/>'
        row = [(name, 70 + 140 * at, str(at + 1)) for at, name in enumerate(names)]
        return figure(*(node(x, at, 120) + badge.format(at - 55) + label(n, at - 55, 105) for x, at, n in row))

    sentences = said(steps("Load", "Train", "Report"), steps("Load", "Split", "Train", "Report"))
    assert {"Change “2” to “3”.", "Change “3” to “4”."} <= set(sentences)
    assert any("“2” on the top left corner of “Split”" in x for x in sentences)


def test_the_lines_of_a_list_have_an_order():
    def listing(*items):
        box = f'<rect x="230" y="180" width="140" height="90" fill="{BLUE}" stroke="#333"/>'
        lines = (f'<text x="240" y="{202 + 18 * at}" font-size="13">• {x}</text>' for at, x in enumerate(items))
        return diagram(new=box + "".join(lines))

    before = listing("Crop", "Flip", "Blur")
    assert said(before, listing("Flip", "Crop", "Blur")) == ["Swap the labels “• Crop” and “• Flip”."]
    assert said(before, listing("Crop", "Flip", "Blur", "Jitter")) == ["Add the label “• Jitter” below “• Blur”."]


def test_a_bar_that_is_put_into_a_coloured_row_recolours_no_other():
    def row(*fills):
        bars = (f'<rect x="{190 + 30 * at}" y="190" width="20" height="80" fill="{x}"/>' for at, x in enumerate(fills))
        return diagram(new="".join(bars))

    [sentence] = said(row("red", "blue", "green", "gold"), row("red", "purple", "blue", "green", "gold"))
    assert sentence.startswith("Add a box between the red box and the")


def test_a_box_that_is_split_in_two_goes():
    ends = [node("Apps", 300, 60, width=220), node("Kernel", 300, 140, width=220)]
    whole = figure(*ends, node("Runtime", 300, 100, width=220).replace('rx="4"', ""))
    halves = figure(*ends, (node("MPI", 245, 100) + node("Threads", 355, 100)).replace('rx="4"', ""))
    assert "Remove the “Runtime” box." in said(whole, halves)


def test_a_box_on_a_photograph_is_seen_and_placed_on_it():
    photo = png_bytes(Image.fromarray(np.random.default_rng(0).integers(0, 200, (20, 20, 3), np.uint8)))

    def marked(mark):
        body = parts(new=f'<image href="photo.png" x="250" y="180" width="100" height="100"/>{mark}')
        return Figure.from_svg(svg(body), {"photo.png": photo})

    [sentence] = said(marked(""), marked('<rect x="256" y="186" width="30" height="30" fill="none" stroke="yellow"/>'))
    assert sentence.startswith("Add a box on the picture, at its top left")


def test_text_that_is_one_size_larger_is_said_to_be():
    larger = Figure.from_svg(diagram().svg.replace('font-size="14"', 'font-size="16"'))
    assert said(diagram(), larger) == ["Make all the text in the boxes larger."]


UNSPOKEN = {
    "an underline": {"title": label("Training pipeline", 300, 36, 18, 'text-decoration="underline"')},
    "a shadow": {"loss": node("", 504, 244, "#999999", "none") + node("Loss", 500, 240, "#fde9c9")},
    "a chevron": {"attention": shape("245,100 340,100 355,120 340,140 245,140 260,120") + label("Attention", 300, 125)},
}


@pytest.mark.parametrize("change", UNSPOKEN.values(), ids=UNSPOKEN)
def test_a_change_that_has_no_words_holds_its_pair_back(change):
    assert held_back(diagram(), diagram(**RENAMED, **change))


def test_paler_outlines_in_a_raster_are_not_passed_over():
    paler = Figure.from_svg(diagram(**RENAMED).svg.replace('stroke="#333333"/>', 'stroke="#aaaaaa"/>'))
    assert held_back(as_png(diagram()), as_png(paler))


def test_a_line_that_others_cross_is_not_taken_for_dashed_in_a_raster():
    mesh = "".join(arrow((200, y), (400, 460 - y)) for y in range(190, 280, 16))
    task = task_of(diagram(new=mesh), diagram(new=mesh, **RENAMED))
    assert score_output(task, as_png(task.target)).solved


def test_an_arc_is_called_curved_and_a_wave_or_a_bar_over_a_letter_is_not_called_a_line():
    def path(data, end='marker-end="url(#head)"'):
        return diagram(note=None, new=f'<path d="{data}" fill="none" stroke="#333333" stroke-width="1.4" {end}/>')

    before = diagram(note=None)
    assert said(before, path("M100 100Q300 20 500 99")) == ["Add a curved arrow from “Encoder” to “Decoder”."]
    assert held_back(before, path("M155 240" + "q5 -8 10 0t10 0" * 5 + "H444"))
    assert held_back(before, path("M486 232h10", ""))


def test_a_second_ring_is_not_a_lost_outline():
    ring = '<circle cx="300" cy="230" r="22" fill="none" stroke="{}" stroke-width="{}"/>'
    single = ring.format("black", 1) + label("q", 300, 235)
    double = ring.format("black", 4) + ring.format("white", 2) + label("q", 300, 235)
    assert held_back(diagram(new=single), diagram(new=double))


def test_a_box_may_not_lie_across_a_frame_that_held_it():
    def framed(right, words):
        frame = f'<rect x="30" y="92" width="{right - 30}" height="60" fill="none" stroke="red"/>'
        return diagram(note=None, new=frame, tokens=node(words, 100, 240, "#f1f1f1"))

    task = task_of(framed(370, "Tokens"), framed(370, "Words"))
    assert [score_output(task, framed(right, "Words")).solved for right in (365, 330)] == [1, 0]


def test_a_cylinder_of_two_ellipses_and_a_box_is_one():
    lid = f'<ellipse cx="300" cy="{{}}" rx="40" ry="9" fill="{BLUE}" stroke="#333"/>'
    body = f'<rect x="260" y="200" width="80" height="50" fill="{BLUE}"/>'
    sides = '<path d="M260 200v50M340 200v50" stroke="#333"/>'
    [sentence] = said(diagram(), diagram(new=lid.format(250) + body + sides + lid.format(200) + label("DB", 300, 236)))
    assert sentence.startswith("Add a cylinder labelled “DB”")
