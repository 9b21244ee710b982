"""What is said of small invented revisions that are pixels."""

import random

import pytest

from scidiagedit.convert.convert import vectorize_bytes
from scidiagedit.edits.readings import Readings
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png
from tests.support.diagrams import arrow, label, node, parts, svg
from tests.support.planted.trial import chosen, drafted_task, mismatch


def revision(before, after):
    pictures = (render_png(Figure.from_svg(svg(parts(**changes))), 1400) for changes in (before, after))
    return Readings(*(vectorize_bytes(picture).figure for picture in pictures)).revision


def test_an_arrow_that_becomes_finely_dashed_is_said_to():
    found = revision({}, {"second": arrow((355, 120), (444, 120), extra='stroke-dasharray="6 2"')})
    assert [edit.sentence for edit in found.edits] == ["Make the arrow from “Attention” to “Decoder” dashed."]


def test_a_digit_between_two_boxes_is_no_arrow():
    stack = {"upper": node("Reader", 300, 190), "lower": node("Writer", 300, 252)}
    found = revision(stack, stack | {"step": label("1", 270, 225, 11)})
    assert found.open or found.edits
    assert not any(edit.kind == "connect" for edit in found.edits)


def test_a_small_digit_that_changes_is_seen():
    before, after = ({"note": label(f"{number}. frozen weights", 300, 84, 7)} for number in (3, 2))
    assert [edit.new_text for edit in revision(before, after).edits] == ["2. frozen weights"]


def small_arrow(start, end, size):
    way = 1 if end > start else -1
    shaft = f'<path d="M{start} 120H{end - 3 * way}" stroke="#333" stroke-width="1.3"/>'
    return f'{shaft}<path d="M{end} 120l{-size * way} {-size / 2}v{size}z" fill="#333"/>'


def turned(size):
    return revision({"second": small_arrow(355, 445, size)}, {"second": small_arrow(445, 355, size)})


def test_an_arrow_with_a_small_head_is_seen_to_turn():
    assert [edit.sentence for edit in turned(5).edits] == ["Reverse the arrow from “Attention” to “Decoder”."]


def test_a_head_that_is_too_small_to_read_is_not_said_to_be_gone():
    found = turned(4.2)
    assert found.open or [edit.kind for edit in found.edits] == ["reverse"]
    assert not any(edit.sentence.startswith("Take the head off") for edit in found.edits)


def test_a_new_badge_is_never_said_to_be_empty():
    def badge(x, inside):
        return f'<circle cx="{x}" cy="200" r="14" fill="#222"/>{inside}'

    first = {"first badge": badge(200, label("2", 200, 205, extra='fill="white"'))}
    found = revision(
        first,
        first | {"badge": badge(300, '<path d="M302 205v-10l-6 7h8" fill="none" stroke="white" stroke-width="1.8"/>')},
    )
    assert found.open or any(edit.supplied or edit.new_text for edit in found.edits)


def subscripted(before, script, after=""):
    words = f'{before}<tspan dy="4" font-size="10">{script}</tspan><tspan dy="-4">{after}</tspan>'
    return f'<text x="250" y="200" font-size="15" font-family="serif" font-style="italic">{words}</text>'


@pytest.mark.parametrize(("parts", "text"), [(("H", "in", " &gt; K"), "H_{in} > K"), (("cost: R", "2"), "cost: R_2")])
def test_a_subscript_is_never_flattened(parts, text):
    found = revision({}, {"formula": subscripted(*parts)})
    assert [edit.new_text for edit in found.edits] == ([] if found.open else [text])


def test_underscores_are_not_left_off_a_new_word():
    found = revision({}, {"note": label("__init__", 300, 84, 16)})
    assert [edit.new_text for edit in found.edits if edit.kind == "relabel"] in ([], ["__init__"])
    assert found.open or len(found.edits) == 1


def test_what_touches_the_edge_of_a_tight_crop_is_read_whole():
    ring = '<circle cx="200" cy="30.5" r="30" fill="none" stroke="black" stroke-width="1.4"/>'
    body = [ring, label("Root", 200, 35), node("Leaf", 340, 120), '<text x="-1.2" y="100" font-size="16">Pages</text>']
    picture = render_png(Figure.from_svg(svg(body, "0 0 400 150")), 1200)
    scene = read_scene(vectorize_bytes(picture).figure)
    assert {x.text for x in scene.labels} == {"Root", "Leaf", "Pages"}
    assert (sorted(x.form for x in scene.nodes), scene.edges, scene.pictures) == (["ellipse", "rounded"], (), ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("keep 0.3 of the weights", "keep 0.5 of the weights"),
        ("normalised weights", "normalized weights"),
        ("evaulate the weights", "evaluate the weights"),
        ("done", "next"),
    ],
)
def test_small_words_that_keep_their_length_are_seen_to_change(old, new):
    before, after = ({"note": label(words, 300, 84, 7)} for words in (old, new))
    assert [(edit.old_text, edit.new_text) for edit in revision(before, after).edits] == [(old, new)]


def test_a_bar_that_is_put_between_others_is_not_taken_for_its_neighbour():
    def bars(*names):
        rows = {name: node(name, 300, 70 + 48 * at, width=500) for at, name in enumerate(names)}
        return (
            dict.fromkeys(
                ["encoder", "attention", "decoder", "tokens", "loss", "note", "up", "first", "second", "down"]
            )
            | rows
        )

    found = revision(bars("Queries", "Planner", "Storage"), bars("Queries", "Planner", "Access control", "Storage"))
    assert not found.open
    assert [edit.kind for edit in found.edits] == ["add_node"]


def test_a_step_is_inserted_though_one_half_of_its_arrow_lies_where_the_whole_did():
    def chain(*names):
        steps = {name: node(name, 70 + 150 * at, 120, width=100) for at, name in enumerate(names)}
        links = {f"link {at}": arrow((120 + 150 * at, 120), (169 + 150 * at, 120)) for at in range(len(names) - 1)}
        return (
            dict.fromkeys(["encoder", "attention", "decoder", "tokens", "loss", "up", "first", "second", "down"])
            | steps
            | links
        )

    short, long = chain("Load", "Clean", "Store"), chain("Load", "Clean", "Merge", "Store")
    assert [edit.kind for edit in revision(short, long).edits] == ["insert"]
    assert [edit.kind for edit in revision(long, short).edits] == ["remove", "connect"]


def test_a_thin_arrow_that_is_drawn_heavier_is_said_to_be():
    def link(width):
        head = '<path d="M444 120l-11 -5v10z" fill="#333"/>'
        return {"second": f'<path d="M355 120H436" stroke="#333" stroke-width="{width}"/>{head}'}

    found = revision(link(0.6), link(1.7))
    assert [edit.sentence for edit in found.edits] == ["Make the arrow from “Attention” to “Decoder” thicker."]


@pytest.mark.parametrize("size", [8, 13])
def test_words_are_seen_to_become_italic(size):
    before, after = ({"note": label("held in training", 300, 84, size, extra)} for extra in ("", 'font-style="italic"'))
    assert [edit.sentence for edit in revision(before, after).edits] == ["Make the text “held in training” italic."]


@pytest.mark.parametrize(("ink", "words"), [("#333333", "a dashed outline"), ("#e00000", "a dashed red outline")])
def test_a_box_whose_outline_becomes_dashed_is_said_to(ink, words):
    found = revision({}, {"decoder": node("Decoder", 500, 120, stroke=f'{ink}" stroke-dasharray="5 3')})
    assert [edit.sentence for edit in found.edits] == [f"Give the “Decoder” box {words}."]


def test_a_line_that_has_lost_a_leg_is_not_passed_over_beside_another_edit():
    def fed(route):
        return {"feed": f'<path d="M300 140{route}" fill="none" stroke="#333" stroke-width="1.4"/>'}

    found = revision(fed("V250H400"), fed("V250") | {"title": label("Inference pipeline", 300, 36, 18)})
    assert found.open or len(found.edits) > 1


@pytest.mark.parametrize("seed", [5024, 5026, 5035, 5041, 5043, 5046, 5061])
def test_a_fork_a_torn_frame_or_a_hairline_that_is_mistraced_makes_no_wrong_task(seed):
    planted, style = chosen(seed, random.Random(seed))
    _, made = drafted_task(planted, style, "png")
    assert made.held_back or not mismatch(planted, made)
