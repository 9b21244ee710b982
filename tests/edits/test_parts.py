"""Figures in several parts, which repeat each other's words and shapes."""

from scidiagedit.edits.parts import parts_of
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, label, node, svg
from tests.support.tasks import task_of


def network(x, caption="", last="#cfe2f7"):
    names = ("Input", "Conv", "Conv", "Output")
    boxes = [node(name, x, 30 + 66 * at, "#cfe2f7" if at < 3 else last) for at, name in enumerate(names)]
    return "".join([*boxes, *(arrow((x, 50 + 66 * at), (x, 75 + 66 * at)) for at in range(3)), label(caption, x, 280)])


def tree(x, leaves, caption):
    tips = [x + 22 * (at - 3) for at in leaves]
    lines = (f'<path d="M{x} 70L{tip} 190" stroke="#777"/>' for tip in tips)
    dots = (f'<circle cx="{cx}" cy="{cy}" r="8" fill="#9bd"/>' for cx, cy in [(x, 70), *((tip, 190) for tip in tips)])
    return "".join([*lines, *dots, label(caption, x, 240)])


def figure(*body):
    return Figure.from_svg(svg(body))


def instruction(before, after):
    return task_of(figure(*before), figure(*after)).annotation.instruction


def test_blank_space_divides_a_figure_and_an_arrow_joins_it():
    apart = [network(100), network(300)]
    assert list(parts_of(read_scene(figure(*apart)))) == [
        "the left-hand part of the figure",
        "the right-hand part of the figure",
    ]
    assert not parts_of(read_scene(figure(*apart, arrow((155, 96), (244, 96)))))


def test_a_middle_part_with_no_words_of_its_own_goes_in_one_sentence():
    before = [network(100, last="gold"), network(300, last="plum"), network(500, last="tan")]
    after = [network(100, last="gold"), network(500, last="tan")]
    assert instruction(before, after) == "Remove the whole middle part of the figure."


def test_a_shape_is_named_by_its_panel():
    other = tree(450, range(7), "(b) Wide")
    said = instruction([tree(150, range(7), "(a) Pruned"), other], [tree(150, range(6), "(a) Pruned"), other])
    assert said == "Remove the rightmost circle in panel (a), with its line."


def test_a_frame_is_drawn_around_a_panel():
    trees = [tree(150, range(7), "(a) Pruned"), tree(450, range(7), "(b) Wide")]
    frame = '<rect x="350" y="40" width="200" height="220" fill="none" stroke="black" stroke-dasharray="5 3"/>'
    assert instruction(trees, [*trees, frame]) == "Draw a dashed frame around panel (b)."


def test_two_panels_trade_places():
    before = [tree(150, range(7), "(a) Pruned"), network(450, "(b) Dense")]
    after = [network(150, "(b) Dense"), tree(450, range(7), "(a) Pruned")]
    assert instruction(before, after) == "Swap panel (a) and panel (b), each as a whole."


def test_names_by_place_are_said_to_be_those_before_a_swap():
    before = [tree(150, range(7), "(a) Pruned"), network(450, "(b) Dense")]
    after = [network(150, "(b) Dense").replace("Conv", "Pool", 1), tree(450, range(7), "(a) Pruned")]
    assert instruction(before, after).endswith("Things are named by where they stood before any of these changes.")
