from dataclasses import replace

import pytest

from scidiagedit.annotation.draft import TOO_MANY, UNEXPLAINED, draft
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, diagram, label, node, svg
from tests.support.tasks import sample_pair, sample_task


def drafted(before, after):
    return draft(replace(sample_pair(), before=before, after=after))


def test_the_instruction_says_each_change_and_each_claim_has_its_checks_and_places():
    annotation = sample_task().annotation
    assert annotation.instruction == (
        "Remove “frozen weights”. Fill the box around “Loss” with light green (#a8dba8). "
        "Change “Encoder” to “Backbone”."
    )
    assert [claim.type for claim in annotation.claims] == ["remove_element", "restyle", "relabel"]
    assert [check.claim for check in annotation.checks if check.role == "change"] == ["c1", "c2", "c3"]
    assert annotation.claims[2].before[0].holds((1 / 6, 0.4)) and annotation.claims[2].after[0].holds((1 / 6, 0.4))
    assert (annotation.explained, annotation.instruction_by) == (1, "diff")


def test_the_checklist_asks_about_the_changes_and_about_what_stays():
    checklist = sample_task().annotation.checklist
    assert [question.about for question in checklist] == ["change"] * 3 + ["logic"] * 2
    assert [question.answer for question in checklist[:3]] == ["no", "green", "yes"]
    assert {question.answer for question in checklist[3:]} == {"yes", "no"}
    assert {question.made_by for question in checklist} == {"diff"}


@pytest.mark.parametrize(
    ("edit", "instruction"),
    [
        ({"new": label("cross-entropy", 500, 280, 12)}, "Add the label “cross-entropy” below “Loss”."),
        ({"new": arrow((155, 240), (444, 240))}, "Add an arrow from “Tokens” to “Loss”."),
        ({"new": arrow((100, 260), (100, 285), (500, 285), (500, 261))}, "Add an arrow from “Tokens” to “Loss”."),
        ({"down": None}, "Remove the arrow from “Decoder” to “Loss”."),
        (
            {"note": label("frozen weights", 300, 174, 11)},
            "Move “frozen weights” down by about 30% of the figure's height.",
        ),
        (
            {"first": arrow((155, 120), (244, 120), colour="#dd0000")},
            "Make the arrow from “Encoder” to “Attention” red (#dd0000).",
        ),
        (
            {"new": '<path d="M250 150q0 8 8 8h34q8 0 8 8q0-8 8-8h34q8 0 8-8" fill="none" stroke="black"/>'},
            "Add a curly brace from the point at 41% from the left, 53% from the top to the point at 59% from the "
            "left, 53% from the top.",
        ),
    ],
)
def test_a_sentence_can_be_carried_out_without_the_target(edit, instruction):
    assert drafted(diagram(), diagram(**edit)).annotation.instruction == instruction


@pytest.mark.parametrize(
    ("changed", "subject"),
    [
        ({0}, "the leftmost “Dense”"),
        ({1}, "“Dense” (the second from the left)"),
        ({0, 1, 2, 3}, "every “Dense”"),
        ({0, 1, 2}, "every “Dense” (except the rightmost “Dense”)"),
    ],
)
def test_repeated_labels_are_told_apart(changed, subject):
    def row(changed):
        return Figure.from_svg(svg([node("FC" if at in changed else "Dense", 80 + 145 * at, 150) for at in range(4)]))

    assert drafted(row(()), row(changed)).annotation.instruction == f"Change {subject} to “FC”."


def test_a_part_that_is_taken_away_is_one_sentence_with_a_claim_for_each_label():
    part = node("Cache", 250, 200, width=70) + node("Index", 350, 265, width=70) + node("", 350, 200, width=70)
    part += arrow((250, 220), (314, 265)) + arrow((285, 200), (314, 200))
    annotation = drafted(diagram(new=part), diagram()).annotation
    assert annotation.instruction.startswith("Remove everything that lies between 3")
    assert annotation.instruction.count("Remove") == 1
    assert {claim.old_text for claim in annotation.claims} == {None, "Cache", "Index"}


def test_an_arrow_that_follows_its_box_is_part_of_the_move():
    after = diagram(loss=node("Loss", 400, 240, fill="#fde9c9"), down=arrow((500, 140), (400, 219)))
    made = drafted(diagram(), after)
    assert [claim.type for claim in made.annotation.claims] == ["move"] and made.held_back is None
    assert made.annotation.instruction.endswith("and keep the lines attached.")


def test_a_new_colour_and_a_new_weight_are_each_checked():
    box = '<rect x="245" y="100" width="110" height="40" fill="#cfe2f7" stroke="#dd0000" stroke-width="3"/>'
    checks = drafted(diagram(), diagram(attention=box + label("Attention", 300, 125))).annotation.checks
    assert [check.statement.split(" is ")[1] for check in checks if check.role == "change"] == [
        "red (#dd0000).",
        "thicker.",
    ]


def test_a_pair_that_is_mostly_unexplained_is_held_back():
    stars = (f'<path transform="translate({x} 215)" d="M0-30L9 20L-25-8H25L-9 20Z"/>' for x in range(210, 400, 30))
    made = drafted(diagram(), diagram(new="".join(stars), note=None))
    assert made.held_back == UNEXPLAINED and made.annotation.instruction == "Remove “frozen weights”."


def test_a_pair_with_too_many_changes_is_held_back():
    def grid(word):
        return Figure.from_svg(svg([node(f"{word} {at}", 80 + at % 4 * 145, 40 + at // 4 * 70) for at in range(16)]))

    assert drafted(grid("Stage"), grid("Phase")).held_back == TOO_MANY
