from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from scidiagedit.annotation.draft import draft
from scidiagedit.core.pictures import decode, png_bytes
from scidiagedit.edits.proof import TOO_MANY, UNEXPLAINED
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, diagram, label, node, svg
from tests.support.tasks import sample_pair, sample_task


def drafted(before, after):
    return draft(replace(sample_pair(), before=before, after=after))


def test_the_instruction_says_each_change_and_each_claim_has_its_checks_and_places():
    annotation = sample_task().annotation
    assert annotation.instruction == (
        "Change “Encoder” to “Backbone”. Remove the label “frozen weights”. "
        "Fill the “Loss” box with light green (#a8dba8)."
    )
    assert [claim.type for claim in annotation.claims] == ["relabel", "remove_element", "restyle"]
    assert [check.claim for check in annotation.checks] == ["c1", "c2", "c3"]
    assert annotation.claims[0].before[0].holds((1 / 6, 0.4)) and annotation.claims[0].after[0].holds((1 / 6, 0.4))
    assert (annotation.explained, annotation.instruction_by, annotation.tier) == (1, "diff", "local")


def test_the_checklist_asks_about_the_changes_and_about_what_stays():
    checklist = sample_task().annotation.checklist
    assert [question.about for question in checklist] == ["change"] * 3 + ["logic"] * 2
    assert [question.answer for question in checklist[:3]] == ["“Backbone”", "no", "yes"]
    assert {question.answer for question in checklist[3:]} == {"yes", "no"}
    assert {question.made_by for question in checklist} == {"diff"}


@pytest.mark.parametrize(
    ("edit", "instruction"),
    [
        ({"new": label("cross-entropy", 500, 280, 12)}, "Add the label “cross-entropy” below “Loss”."),
        ({"new": arrow((155, 240), (444, 240))}, "Add an arrow from “Tokens” to “Loss”."),
        ({"new": arrow((100, 260), (100, 285), (500, 285), (500, 261))}, "Add an arrow from “Tokens” to “Loss”."),
        ({"down": None}, "Remove the arrow from “Decoder” to “Loss”."),
        ({"note": label("frozen weights", 300, 174, 11)}, "Move “frozen weights” so that it is below “Attention”."),
        ({"loss": None, "down": None}, "Remove the “Loss” box, with its arrow."),
        ({"down": arrow((500, 220), (500, 141))}, "Reverse the arrow from “Decoder” to “Loss”."),
        (
            {"up": arrow((155, 230), (290, 141))},
            "Make the arrow from “Tokens” to “Encoder” end at “Attention” instead.",
        ),
        (
            {"encoder": node("Decoder", 100, 120), "decoder": node("Encoder", 500, 120)},
            "Swap the labels “Encoder” and “Decoder”.",
        ),
        (
            {"new": node("Cache", 300, 190, fill="#f4cccc")},
            "Add a box labelled “Cache” below “Attention”, styled like “Attention” but filled light pink (#f4cccc).",
        ),
        (
            {"new": '<rect x="430" y="88" width="140" height="185" fill="none" stroke="black" stroke-dasharray="4"/>'},
            "Draw a dashed frame around “Decoder” and “Loss”.",
        ),
        (
            {"first": arrow((155, 120), (244, 120), colour="#dd0000")},
            "Make the arrow from “Encoder” to “Attention” red (#dd0000).",
        ),
        (
            {"new": '<path d="M250 150q0 8 8 8h34q8 0 8 8q0-8 8-8h34q8 0 8-8" fill="none" stroke="black"/>'},
            "Add a curly brace below “Attention”.",
        ),
    ],
)
def test_a_sentence_can_be_carried_out_without_the_target(edit, instruction):
    assert drafted(diagram(), diagram(**edit)).annotation.instruction == instruction


@pytest.mark.parametrize(
    ("changed", "subject"),
    [
        ({0}, "the leftmost “Dense”"),
        ({1}, "the second “Dense” from the left"),
        ({0, 1, 2, 3}, "every “Dense”"),
        ({0, 3}, "the leftmost “Dense” and the rightmost “Dense”"),
    ],
)
def test_repeated_labels_are_told_apart(changed, subject):
    def row(changed):
        return Figure.from_svg(svg([node("FC" if at in changed else "Dense", 80 + 145 * at, 150) for at in range(4)]))

    assert drafted(row(()), row(changed)).annotation.instruction == f"Change {subject} to “FC”."


def test_a_panel_that_is_taken_away_is_one_sentence():
    part = node("Cache", 100, 360) + node("Index", 300, 360) + node("", 500, 360) + arrow((155, 360), (244, 360))
    annotation = drafted(diagram("0 0 600 400", new=part), diagram()).annotation
    assert annotation.instruction == "Remove the whole bottom part of the figure (the part with “Cache” and “Index”)."


def test_a_step_is_inserted_and_what_makes_room_for_it_goes_unsaid():
    def chain(*names):
        boxes = [node(name, 70 + 150 * at, 100) for at, name in enumerate(names)]
        arrows = [arrow((125 + 150 * at, 100), (164 + 150 * at, 100)) for at in range(len(names) - 1)]
        return Figure.from_svg(svg(boxes + arrows, f"0 60 {150 * len(names)} 80"))

    annotation = drafted(chain("Read", "Parse", "Write"), chain("Read", "Clean", "Parse", "Write")).annotation
    assert annotation.instruction == (
        "Insert a box labelled “Clean” into the arrow between “Read” and “Parse”, styled like “Read”."
    )
    assert annotation.tier == "structural"


def test_a_series_that_is_renumbered_is_not_taken_to_have_moved():
    def bits(first):
        rows = (
            label(f"bit {first - at}", 400, 55 + 60 * at) + arrow((360, 50 + 60 * at), (156, 50 + 60 * at))
            for at in range(4)
        )
        return Figure.from_svg(
            svg([*rows, *(node(name, 100, 50 + 60 * at) for at, name in enumerate(["Root", "Left", "Leaf", "End"]))])
        )

    annotation = drafted(bits(32), bits(31)).annotation
    assert (
        annotation.instruction
        == "Renumber “bit 29” through “bit 32” down by 1, so that they run from “bit 28” to “bit 31”."
    )
    assert annotation.tier == "labels"


def test_a_picture_that_the_author_added_is_supplied_alone():
    noise = np.random.default_rng(0).integers(0, 255, (4, 6, 3), np.uint8)
    photo = Image.fromarray(noise).resize((90, 60), Image.Resampling.BICUBIC)
    placed = '<image x="255" y="160" width="90" height="60" href="photo.png"/></svg>'
    made = drafted(diagram(), Figure.from_svg(diagram().svg.replace("</svg>", placed), {"photo.png": png_bytes(photo)}))
    assert made.annotation.instruction == "Put the supplied picture `picture-1.png` below “Attention”."
    supplied = decode(made.supplied["picture-1.png"]).convert("RGB").resize(photo.size)
    assert made.held_back is None and np.abs(np.asarray(supplied, int) - np.asarray(photo)).mean() < 6


def test_an_arrow_that_follows_its_box_is_part_of_the_move():
    after = diagram(loss=node("Loss", 500, 30, fill="#fde9c9"), down=arrow((500, 100), (500, 51)))
    made = drafted(diagram(), after)
    assert [claim.type for claim in made.annotation.claims] == ["move"] and made.held_back is None
    assert made.annotation.instruction == "Move “Loss” so that it is above “Decoder”."


def test_a_new_colour_and_a_new_weight_are_each_checked():
    box = '<rect x="245" y="100" width="110" height="40" rx="4" fill="#cfe2f7" stroke="#dd0000" stroke-width="3"/>'
    checks = drafted(diagram(), diagram(attention=box + label("Attention", 300, 125))).annotation.checks
    assert [check.test["trait"] for check in checks] == ["width", "stroke"]


def test_a_pair_with_a_change_that_has_no_words_is_held_back_with_what_is_left_over():
    squiggle = '<path d="M285 240l3 -3l3 5l3 -4l3 3l3 -5l3 5l3 -3l3 2" fill="none" stroke="black"/>'
    made = drafted(diagram(), diagram(new=squiggle, note=None))
    assert made.held_back == UNEXPLAINED and made.annotation.instruction == "Remove the label “frozen weights”."
    (left,) = made.leftovers
    assert left.sentence.endswith("is new.") and left.after[0].holds((0.49, 0.8))


def test_a_pair_with_too_many_changes_is_held_back():
    def grid(count):
        return Figure.from_svg(svg([node(f"Stage {at}", 80 + at % 4 * 145, 30 + at // 4 * 55) for at in range(count)]))

    assert drafted(grid(4), grid(20)).held_back == TOO_MANY


def test_numbers_that_all_go_down_by_one_are_renumbered_and_not_shifted():
    def rows(top):
        lines = (
            label(f"bit {top - at}", 500, 55 + 60 * at) + arrow((470, 50 + 60 * at), (300, 50 + 60 * at))
            for at in range(4)
        )
        return Figure.from_svg(svg([*lines, node("Trie", 100, 60), node("Root", 100, 160), node("Leaf", 100, 260)]))

    assert drafted(rows(32), rows(31)).annotation.instruction.startswith("Renumber “bit 29” through “bit 32” down by 1")


def listing(lines, first=1):
    rows = (
        f'<text x="20" y="{40 + 24 * at}" font-size="14">{first + at}</text>'
        f'<text x="70" y="{40 + 24 * at}" font-size="14">{line}</text>'
        for at, line in enumerate(lines)
    )
    return Figure.from_svg(svg(rows, font="monospace"))


def test_line_numbers_follow_from_the_lines_and_are_no_landmarks():
    code = ["import soil", "plot = soil.load()", "plot.water()", "plot.harvest()"]
    longer = drafted(listing(code), listing([*code, "print(plot.crop)"])).annotation.instruction
    assert longer == "Add the label “print(plot.crop)” below “plot.harvest()”."
    assert "Renumber" in drafted(listing(code), listing(code, first=35)).annotation.instruction


def test_a_box_is_not_named_by_words_that_leave_it():
    after = diagram(loss=node("Reward model", 500, 240, fill="#fde9c9") + label("Loss", 500, 285))
    assert "inside “Loss”" not in drafted(diagram(), after).annotation.instruction
