"""Forks, merges and courses: an arrow is what it joins, however its pieces were drawn."""

import pytest

from scidiagedit.benchmark.score import score_output
from scidiagedit.scene.idioms import as_meant
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, diagram, label, node
from tests.support.lookalikes import as_png
from tests.support.sentences import figure, held_back, said
from tests.support.tasks import task_of

TWO, THREE = {"Cache": 200, "Store": 400}, {"Cache": 130, "Index": 300, "Store": 470}
STYLES = ("elbows", "bar", "stem")


def line(*points):
    return arrow(*points).replace('marker-end="url(#head)"', "")


def wires(style, xs, *, merge):
    prong, stem = (line, arrow) if merge else (arrow, line)
    trunk = stem((300, 140), (300, 71))
    if style == "bar":
        return [trunk, line((min(xs), 140), (max(xs), 140)), *(prong((x, 140), (x, 199)) for x in xs)]
    if style == "stem":
        return [trunk, *(prong((300, 140), (x, 140), (x, 199)) for x in xs)]
    return [arrow(*[(300, 71), (300, 140), (x, 140), (x, 199)][:: -1 if merge else 1]) for x in xs]


def tree(style, leaves, *, merge=False, wired=True):
    boxes = [node("Router", 300, 50), label("Serving", 60, 30), *(node(name, x, 220) for name, x in leaves.items())]
    return figure(*boxes, *(wires(style, leaves.values(), merge=merge) if wired else ()))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("merge", "ends"), [(False, "“Router” to “Index”"), (True, "“Index” to “Router”")])
def test_a_branch_comes_and_goes_alone(style, merge, ends):
    two, three = (tree(style, leaves, merge=merge) for leaves in (TWO, THREE))
    assert said(two, three)[1:] == [f"Add an arrow from {ends}."]
    assert said(three, two) == ["Remove the “Index” box, with its arrow."]


@pytest.mark.parametrize("export", [lambda x: x, as_png], ids=["vectors", "pixels"])
def test_the_stem_of_a_new_fork_is_no_line_of_its_own(export):
    before, after = tree("bar", TWO, wired=False), tree("bar", TWO)
    assert said(export(before), export(after)) == ["Add arrows from “Router” to “Cache” and “Store”."]


def test_a_fork_may_be_drawn_in_another_way_than_the_authors():
    task = task_of(tree("bar", TWO, wired=False), tree("bar", TWO))
    assert [score_output(task, tree(style, TWO)).solved for style in STYLES] == [1, 1, 1]
    assert not score_output(task, tree("bar", TWO, merge=True)).solved


def test_the_ticks_of_an_axis_are_no_branches():
    ticks = [line((x, 280), (x, 272)) + label(str(x), x, 268, 9) for x in (220, 280, 340)]
    scene = read_scene(diagram(new=arrow((180, 280), (420, 280)) + "".join(ticks)))
    assert as_meant(scene) is scene


def test_an_arrow_that_its_label_cuts_in_two_is_one_arrow():
    cut = line((155, 120), (183, 120)) + label("raw", 197, 124, 12) + arrow((211, 120), (244, 120))
    assert said(diagram(), diagram(first=cut)) == ["Add the label “raw” on the arrow from “Encoder” to “Attention”."]


def test_an_arrow_that_is_led_round_the_other_side_is_said_to_be():
    def skip(y, by):
        return diagram(note=None, new=arrow((130, y), (130, y + by), (470, y + by), (470, y)))

    task = task_of(skip(140, 30), skip(100, -30))
    assert task.annotation.instruction == (
        "Redraw the arrow from “Encoder” to “Decoder” so that it leaves “Encoder” at the top "
        "and enters “Decoder” at the top."
    )
    assert [score_output(task, x).solved for x in (skip(100, -45), skip(140, 45))] == [1, 0]


def test_a_course_that_follows_a_moved_box_goes_unsaid():
    moved = diagram(loss=node("Loss", 300, 240, "#fde9c9"), down=arrow((500, 140), (500, 240), (356, 240)))
    [sentence] = said(diagram(), moved)
    assert "arrow" not in sentence


def chart(*messages):
    heads = [node(name, x, 30) + line((x, 50), (x, 280)) for name, x in (("Client", 150), ("Server", 450))]
    rows = [
        arrow((150, y), (450, y)) + label(x, 300, y - 6) for x, y in zip(messages, range(100, 280, 50), strict=False)
    ]
    return figure(*heads, *rows)


def test_a_message_has_its_turn():
    [sentence] = said(chart("hello", "request"), chart("hello", "token", "request"))
    assert sentence.endswith("labelled “token”, as the next message after “hello”.")
    assert held_back(chart("hello", "request", "bye"), chart("request", "hello", "close"))


def test_a_new_branch_may_be_a_whole_arrow_that_covers_the_stem():
    more = TWO | {"Index": 530}
    task = task_of(tree("bar", TWO), tree("bar", more))
    old = tree("bar", TWO).svg.removesuffix("</svg>")
    whole = node("Index", 530, 220) + arrow((300, 71), (300, 140), (530, 140), (530, 199))
    assert score_output(task, Figure.from_svg(f"{old}{whole}</svg>")).solved


def test_two_dashed_arrows_that_set_out_near_each_other_are_two():
    dashed = 'stroke-dasharray="4 2"'
    pair = arrow((290, 260), (160, 260), extra=dashed) + arrow((300, 250), (300, 141), extra=dashed)
    assert [x.heads for x in read_scene(diagram(new=pair)).edges if x.dashed] == [1, 1]


def test_a_divider_stays_itself_when_a_new_box_comes_near_its_end():
    def divided(*more):
        return figure(
            label("user", 60, 30), node("Shell", 200, 60), node("Kernel", 200, 200), line((40, 130), (330, 130)), *more
        )

    task = task_of(divided(), divided(node("Editor", 400, 60)))
    assert score_output(task, divided(node("Editor", 395, 104))).preserved == 1


def test_a_label_goes_from_an_arrow_that_is_removed_to_the_one_that_replaces_it():
    def taught(y, words_at):
        boxes = [
            node(name, x, row) for name, x, row in (("A", 100, 60), ("B", 450, 60), ("C", 100, 220), ("D", 450, 220))
        ]
        return figure(*boxes, arrow((155, y), (395, y)), label("distil", 275, words_at - 7))

    task = task_of(taught(60, 60), taught(220, 220))
    assert "move the label “distil” to it" in task.annotation.instruction
    assert task.annotation.checklist[0].text == "Does the figure have an arrow from “A” to “B”?"
    assert [score_output(task, taught(220, at)).solved for at in (218, 60)] == [1, 0]


@pytest.mark.parametrize(("y", "solved"), [(144, 1), (100, 0)])
def test_a_label_may_slide_along_its_arrow_up_to_one_that_crosses_it(y, solved):
    def drawn(x, y, *more):
        ends = [node("Client", 70, 150), node("Server", 530, 150), node("Log", 380, 40), node("Disk", 380, 260)]
        return figure(*ends, arrow((125, 150), (474, 150)), label("request", x, y), *more)

    link = arrow((380, 60), (380, 239))
    task = task_of(drawn(200, 144), drawn(200, 144, link))
    assert score_output(task, drawn(353, y, link)).solved == solved


def test_labels_that_swap_ends_on_one_arrow_are_damage():
    def drawn(title, first, last):
        ends = [node("Client", 70, 150), node("Server", 530, 150), label(title, 300, 40)]
        return figure(*ends, arrow((125, 150), (474, 150)), label(first, 160, 142), label(last, 440, 142))

    task = task_of(drawn("Opening", "SYN", "ACK"), drawn("Handshake", "SYN", "ACK"))
    assert not score_output(task, drawn("Handshake", "ACK", "SYN")).solved
