"""Checks go by what is visible, and accept any fair way of doing what the instruction says."""

from dataclasses import replace
from functools import cache

import pytest

from scidiagedit.annotation.draft import draft
from scidiagedit.benchmark.score import score_output
from scidiagedit.core.pictures import png_bytes
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import prepare, rasterize
from tests.support.diagrams import arrow, diagram, label, node, parts, svg
from tests.support.lookalikes import as_png, retypeset
from tests.support.tasks import sample_pair, sample_task, task_of

EMPTY = node("", 100, 120)
PATCH = '<rect x="268" y="110" width="64" height="20" fill="#a8dba8"/>'
EDITS = {
    "relabel": {"encoder": node("Backbone", 100, 120)},
    "add": {"new": label("cross-entropy", 500, 280, 12)},
    "add box": {"new": node("Cache", 300, 190)},
    "remove": {"note": None},
    "move": {"note": label("frozen weights", 300, 170, 11)},
    "fill": {"attention": node("Attention", 300, 120, fill="#a8dba8")},
    "outline": {"attention": node("Attention", 300, 120, stroke="#dd0000")},
    "widen": {"loss": node("Loss", 500, 240, fill="#fde9c9", width=170)},
    "connect": {"new": arrow((155, 240), (444, 240))},
    "disconnect": {"down": None},
}


@cache
def task(edit):
    return task_of(diagram(), diagram(**EDITS[edit]))


def scored(edit, **output):
    return score_output(task(edit), diagram(**output))


@pytest.mark.parametrize("edit", EDITS)
def test_the_authors_figure_passes_and_the_unedited_one_fails(edit):
    untouched = scored(edit)
    assert (untouched.verified, untouched.preserved) == (0, 1)
    assert score_output(task(edit), retypeset(task(edit).target)).structural == 1


@pytest.mark.parametrize("edit", EDITS)
def test_a_blank_canvas_scores_nothing(edit):
    blank = score_output(task(edit), Figure.from_svg(svg([])))
    assert blank.verified == 0 and blank.preserved < 0.02


@pytest.mark.parametrize(
    "encoder",
    [
        EMPTY + label("Backbone", 100, 125, extra='opacity="0"'),
        EMPTY + label("Backbone", 100, 125, extra='fill="#cfe2f7"'),
        EMPTY + label("Backbone", -300, 125),
        label("Backbone", 100, 125) + EMPTY,
        EMPTY + label("Backbone", 100, 125, size=2.5),
        EMPTY + label("Backbone", 40, 295),
        EMPTY + label("Encoder", 100, 115) + label("Backbone", 100, 134),
        node("Encoder", 100, 120) + label("Backbone", 100, 125),
        node("Encoder Backbone", 100, 120),
        node("Backbnoe", 100, 120),
        node("backbone", 100, 120),
    ],
    ids=[
        "hidden", "as its ground", "off the canvas", "covered", "microscopic", "in a corner", "beside the old",
        "over the old", "after the old", "misspelt", "in another case",
    ],
)  # fmt: skip
def test_a_new_wording_counts_only_if_it_visibly_replaces_the_old(encoder):
    assert scored("relabel", encoder=encoder).verified == 0


@pytest.mark.parametrize(
    ("edit", "output"),
    [
        ("relabel", {"encoder": node("Backbone", 100, 120, extra='font-family="Verdana"')}),
        ("relabel", {"encoder": EMPTY + label("Backbone", 106, 129, size=11)}),
        ("relabel", {"encoder": node("Backbone", 96, 120, width=122)}),
        ("relabel", {"encoder": node("Encoder", 100, 120) + node("Backbone", 100, 120)}),
        ("add", {"new": label("cross-entropy", 488, 274, 14, 'font-style="italic"')}),
        ("add box", {"new": node("Cache", 310, 180, width=80)}),
        ("move", {"note": label("frozen weights", 308, 158, 11)}),
        ("fill", {"attention": node("Attention", 300, 120, fill="lightgreen")}),
        ("outline", {"attention": node("Attention", 300, 120, stroke="red")}),
        ("widen", {"loss": node("Loss", 500, 240, fill="#fde9c9", width=155)}),
        ("connect", {"new": arrow((100, 260), (100, 285), (500, 285), (500, 261))}),
    ],
)
def test_a_fair_alternative_passes(edit, output):
    result = scored(edit, **output)
    assert [each.statement for each in result.results if not each.passed] == []


@pytest.mark.parametrize(
    ("edit", "output"),
    [
        ("add", {"new": label("cross-entropy", 45, 12, 12)}),
        ("add", {"new": label("cross-entropy", 500, 205, 12)}),
        ("add box", {"new": label("Cache", 300, 195)}),
        ("add box", {"new": node("Cache", 300, 190, fill="#f4cccc")}),
        ("move", {"note": label("frozen weights", 300, 170, 3)}),
        ("fill", {"attention": node("", 300, 120) + PATCH + label("Attention", 300, 125)}),
        ("remove", {"note": label("frozen weights", 60, 290, 11)}),
        ("remove", {"note": label("frozen weight", 300, 84, 11)}),
        ("move", {"note": label("frozen weights", 120, 84, 11)}),
        ("move", {"new": label("frozen weights", 300, 170, 11)}),
        ("move", {"note": None}),
        ("fill", {"attention": node("Attention", 300, 120, fill="#f4cccc")}),
        ("fill", {"decoder": node("Decoder", 500, 120, fill="#a8dba8")}),
        ("outline", {"attention": node("Attention", 300, 120, stroke="green")}),
        ("widen", {"loss": node("Loss", 500, 240, fill="#fde9c9", width=80)}),
        ("connect", {"new": arrow((445, 240), (156, 240))}),
        ("connect", {"new": arrow((155, 240), (290, 240))}),
        ("connect", {"new": '<path d="M155 240H444" stroke="#333"/>'}),
        ("disconnect", {"up": None}),
    ],
)
def test_the_wrong_edit_fails(edit, output):
    assert scored(edit, **output).verified == 0


@pytest.mark.parametrize(
    "damage",
    [
        {"title": None},
        {"second": None},
        {"second": '<path d="M355 120H444" stroke="#333333" stroke-width="1.4"/>'},
        {"second": arrow((445, 120), (356, 120))},
        {"second": arrow((355, 120), (400, 120))},
        {"second": arrow((355, 120), (444, 120), extra='stroke-dasharray="4 3"')},
        {"loss": None, "down": None},
        {"attention": node("Attention", 300, 132)},
        {"note": label("frozen weights", 300, 84, 11, 'text-decoration="line-through"')},
        {"new": '<path d="M255 81H345" stroke="black"/>'},
        {"decoder": node("Decodor", 500, 120)},
        {"decoder": label("Decoder", 500, 125)},
        {"tokens": node("Tokens", 100, 240, fill="#ff9999")},
        {"title": label("Training pipeline", 300, 280, 18)},
        {"new": label("Edited by our model", 300, 200)},
        {"new": '<circle cx="300" cy="220" r="30" fill="orange"/>'},
    ],
)
def test_damage_to_what_the_author_left_alone_lowers_preserved(damage):
    result = scored("relabel", **EDITS["relabel"], **damage)
    assert (result.verified, result.preserved, result.structural, result.solved) == (1, 0.5, 0.5, 0)


@pytest.mark.parametrize(
    ("edit", "output"),
    [
        ("relabel", {"encoder": label("Backbone", 100, 125)}),
        ("relabel", {"encoder": node("Backbone", 100, 120, extra='font-family="Times"')}),
        ("relabel", {"encoder": EMPTY + label("Backbone", 100, 127, size=22)}),
        ("relabel", {"encoder": node("Backbone", 100, 120, fill="#ff9999")}),
        ("relabel", {"encoder": node("Backbone", 100, 120, stroke="red")}),
        ("relabel", {"encoder": node("Backbone", 100, 120, extra='fill="red"')}),
        ("relabel", {"encoder": node("Backbone", 100, 120, extra='transform="rotate(180 100 120)"')}),
        ("fill", {"attention": node("Attention", 300, 120, fill="#a8dba8", stroke="none")}),
        ("widen", {"loss": node("Loss", 500, 240, fill="#9999ff", width=170)}),
        ("move", {"note": label("frozen weights", 300, 170, 11, 'font-weight="bold"')}),
    ],
)
def test_an_edited_label_must_stay_as_it_was_in_other_ways(edit, output):
    result = scored(edit, **output)
    assert result.verified == 1 and result.preserved < 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<svg ", '<svg font-weight="bold" '),
        ('font-size="14"', 'font-size="22"'),
        ('font-size="14"', 'font-size="8"'),
        ("#333333", "#8b0000"),
        ("<marker", '<rect width="600" height="300" fill="#e8e8e8"/><marker'),
        ('viewBox="0 0 600 300"', 'viewBox="0 0 1200 300"'),
        ('viewBox="0 0 600 300"', 'viewBox="0 0 600 900"'),
    ],
    ids=["bold", "large text", "small text", "line colour", "paper", "wide canvas", "tall canvas"],
)
def test_an_unasked_change_to_the_whole_figure_lowers_preserved(old, new):
    result = score_output(task("relabel"), Figure.from_svg(diagram(**EDITS["relabel"]).svg.replace(old, new)))
    assert result.verified == 1 and result.preserved < 0.95


def test_a_stretched_figure_is_not_intact():
    stretched = svg(['<g transform="scale(1 1.6)">', *parts(**EDITS["relabel"]), "</g>"], "0 0 600 480")
    assert score_output(task("relabel"), Figure.from_svg(stretched)).preserved <= 0.5


def test_a_new_arrow_may_cross_a_label_but_must_point_the_right_way():
    note = {"note": label("weights", 300, 244, 11)}
    above = arrow((155, 224), (444, 224))
    crossed = task_of(diagram(**note), diagram(**note, new=above))
    ends = (155, 240), (444, 240)
    right, reversed_ = (score_output(crossed, diagram(**note, new=arrow(*way))) for way in (ends, ends[::-1]))
    assert (right.verified, reversed_.verified) == (1, 0)


def test_a_removed_line_is_not_mistaken_for_its_twin_where_a_label_moved():
    up, down = (f'<path d="M{x} 140V219" stroke="#333333" stroke-width="1.4"/>' for x in (100, 500))
    twins = {"up": up, "down": down, "note": label("step one", 135, 185, 11)}
    after = twins | {"up": None, "note": label("step one", 535, 195, 11)}
    output = diagram(**after | {"note": label("step one", 535, 185, 11)})
    assert score_output(task_of(diagram(**twins), diagram(**after)), output).verified == 1


@pytest.mark.parametrize(("width", "verified"), [(2.2, 1), (6, 1), (1, 0), (0.5, 0)])
def test_any_plainly_thicker_line_is_thicker(width, verified):
    def outlined(width):
        return diagram(attention=node("Attention", 300, 120).replace("<rect", f'<rect stroke-width="{width}"'))

    assert score_output(task_of(diagram(), outlined(4)), outlined(width)).verified == verified


CIRCLE = '<circle cx="300" cy="230" r="22" fill="#fde9c9" stroke="#333333"/>' + label("9", 300, 235)
BRACE = '<path d="M245 150q0 8 8 8h39q8 0 8 8q0-8 8-8h39q8 0 8-8" fill="none" stroke="black"/>'
DASHED = arrow((155, 240), (444, 240), colour="#999999", extra='stroke-dasharray="5 4"')
BLUE_LINE = arrow((155, 120), (244, 120), colour="blue")
BLACK_HEAD = '<path d="M155 120H237" stroke="blue" stroke-width="1.4"/><path d="M236 116l8 4l-8 4z"/>'


@pytest.mark.parametrize(
    ("part", "asked", "made", "found"),
    [
        ("new", CIRCLE, node("9", 300, 230, "#fde9c9", width=44), "is a box"),
        ("new", BRACE, '<rect x="245" y="150" width="110" height="14" fill="none" stroke="black"/>', "is a box"),
        ("new", DASHED, DASHED.replace('stroke-dasharray="5 4"', ""), "is solid"),
        ("new", DASHED, DASHED.replace("#999999", "red"), "is red"),
        ("first", BLUE_LINE, BLACK_HEAD, "with a black head"),
    ],
)
def test_a_check_tests_all_that_its_sentence_states_and_says_what_it_found(part, asked, made, found):
    result = score_output(task_of(diagram(), diagram(**{part: asked})), diagram(**{part: made}))
    failed = [each for each in result.results if not each.passed]
    assert result.verified == 0 and any(found in each.found for each in failed)
    assert all(each.box.holds((0.5, 0.65)) or each.box.gap(failed[0].box) == 0 for each in failed)


def test_an_arrow_that_is_left_behind_by_its_box_fails_the_removal():
    removal = task_of(diagram(), diagram(loss=None, down=None))
    assert score_output(removal, diagram(loss=None)).solved == 0


def test_each_piece_of_damage_halves_preserved():
    spoilt = {"title": None, "decoder": node("Decodor", 500, 120), "tokens": node("Tokens", 100, 240, fill="#ff9999")}
    assert scored("relabel", **EDITS["relabel"], **spoilt).preserved == 0.125


@pytest.mark.parametrize(
    ("edit", "output", "kind"),
    [
        ("relabel", {"encoder": node("Backbone", 100, 120, width=44)}, "overflow"),
        ("add box", {"new": node("Cache", 300, 153)}, "collision"),
        (
            "connect",
            {"new": arrow((100, 260), (100, 280), (300, 280), (300, 60), (420, 60), (420, 240), (444, 240))},
            "obscured",
        ),
    ],
)
def test_untidiness_that_the_author_does_not_have_is_damage(edit, output, kind):
    assert kind in {each.kind for each in scored(edit, **output).results if each.role == "preserve"}


def test_untidiness_that_the_author_has_too_is_free():
    after = diagram(encoder=node("Bidirectional encoder stack", 100, 120))
    assert score_output(task_of(diagram(), after), retypeset(after)).solved == 1


def test_verified_is_the_share_of_the_changes_that_were_made():
    assert score_output(sample_task(), diagram(note=None)).verified == pytest.approx(1 / 3)


def test_showing_both_figures_at_once_is_no_edit():
    both = diagram(new=f'<g transform="translate(0 300)">{node("Backbone", 100, 120)}</g>', view="0 0 600 600")
    assert score_output(task("relabel"), both).verified == 0


def test_a_raster_is_scored_by_its_pixels_and_is_not_editable():
    right, untouched = (score_output(sample_task(), as_png(x)) for x in (sample_task().target, sample_task().input))
    assert (right.structural, right.editable, untouched.verified) == (1, 0, 0)


def test_a_raster_with_a_transparent_ground_is_not_editable_either():
    picture = Figure.from_image(png_bytes(rasterize(prepare(sample_task().target))))
    assert score_output(sample_task(), picture).editable == 0


def test_editable_is_the_share_that_is_still_live():
    assert scored("relabel", **EDITS["relabel"]).editable == 1
    picture = as_png(task("relabel").target)
    hidden_under_a_picture = '<image width="600" height="300" href="picture.png"/>'
    covered = Figure.from_svg(diagram().svg.replace("</svg>", f"{hidden_under_a_picture}</svg>"), picture.panels)
    assert score_output(task("relabel"), covered).editable < 0.1


def test_an_arrow_that_is_asked_to_lead_to_nothing_is_not_loose():
    asked = task_of(diagram("0 0 700 300"), diagram("0 0 700 300", new=arrow((555, 240), (600, 240))))
    assert score_output(asked, diagram("0 0 700 300", new=arrow((555, 240), (690, 240)))).solved == 1


def test_a_large_label_that_is_printed_twice_is_damage():
    title = label("Overview", 300, 50, 36)
    asked = task_of(diagram(new=title), diagram(new=title, note=None))
    assert score_output(asked, diagram(new=title + label("Overview", 303, 53, 36), note=None)).preserved == 0.5


def test_a_slight_change_of_size_is_not_made_by_turning_the_figure_into_pixels():
    before, after = (diagram(new=label("Overview of the model", 300, 50, size)) for size in (20, 16.5))
    asked = task_of(before, after)
    assert [score_output(asked, as_png(figure)).verified for figure in (before, after)] == [0, 1]


def test_a_new_label_in_a_colour_that_the_figure_lacks_is_damage():
    score = scored("add", new=label("cross-entropy", 500, 280, 12, 'fill="#d0d"'))
    assert (score.verified, [each.kind for each in score.results if not each.passed]) == (1, ["odd_ink"])


def test_two_lines_of_a_label_that_trade_places_are_damage():
    def note(upper, lower):
        return label(upper, 300, 200, 14) + label(lower, 302, 216, 14)

    task = task_of(diagram(new=note("Shared", "Memory")), diagram(new=note("Shared", "Memory"), down=None))
    assert score_output(task, diagram(new=note("Memory", "Shared"), down=None)).preserved == 0.5


def test_a_larger_canvas_may_show_more_of_a_picture_that_was_cut_off():
    cloud = "".join(
        f'<path d="M{290 + 9 * n} -14q22 {28 + 3 * n} -6 {52 - 2 * n}q-18 -24 6 -{52 - 2 * n}" fill="#{n}9c"/>'
        for n in range(8)
    )
    before, after = (diagram(title=cloud, **change) for change in ({}, EDITS["relabel"]))
    wider = diagram("-20 -20 640 340", title=cloud, **EDITS["relabel"])
    assert score_output(task_of(before, after), wider).solved == 1


@pytest.mark.parametrize(
    ("intact", "spoilt"),
    [
        (node("0.1", 240, 200, width=60) + node("0.7", 300, 200, width=60),
         node("0.7", 240, 200, width=60) + node("0.1", 300, 200, width=60)),
        (label("Q", 300, 200), label("Q", 300, 200, extra='stroke="black" stroke-width="3"')),
        tuple(
            f'<rect x="195" y="175" width="210" height="54" fill="{fill}" stroke="#333"/>'
            + node("Keys", 250, 202, "#e4e4f4", width=96) + node("Values", 350, 202, "#e4e4f4", width=96)
            for fill in ("#ececf8", "#f8d8a8")
        ),
    ],
    ids=["the words of like cells trade places", "a letter is blotted", "a crowded frame is recoloured"],
)  # fmt: skip
def test_damage_that_leaves_most_of_the_ink_alone_is_noticed(intact, spoilt):
    asked = task_of(diagram(new=intact), diagram(new=intact, down=None))
    assert score_output(asked, diagram(new=spoilt, down=None)).preserved < 1


def test_new_words_may_take_the_font_that_has_replaced_that_of_their_kind():
    def steps(*names):
        code = (label(x, 90 + 140 * at, 100, extra='font-family="Courier New"') for at, x in enumerate(names))
        prose = (
            label("Some prose", 90 + 140 * at, y, extra='font-family="Times"') for at in range(4) for y in (60, 150)
        )
        return Figure.from_svg(svg([*code, *prose]))

    after = steps("load()", "parse()", "check()", "store()")
    assert score_output(task_of(steps("load()", "parse()", "check()"), after), retypeset(after)).solved == 1


def test_a_script_that_closes_up_to_its_letter_is_not_lost():
    def gain(gap):
        script = f'<text x="{420 + gap}" y="64" font-size="10">p</text>'
        return '<text x="420" y="60" font-size="14" text-anchor="end">Gain K</text>' + script

    wanted = task_of(diagram(gain=gain(9)), diagram(gain=gain(9), note=None))
    assert score_output(wanted, diagram(gain=gain(1), note=None)).solved == 1


def formula(words):
    return f'<text x="280" y="200" font-size="15">{words}</text>'


SUBSCRIPT = 'state z<tspan dy="4" font-size="10">t</tspan>'


@pytest.mark.parametrize(("authors", "other"), [(SUBSCRIPT, "state z_t"), ("state z_t", SUBSCRIPT)])
def test_a_typed_underscore_is_not_a_subscript(authors, other):
    task = task_of(diagram(new=formula("noise")), diagram(new=formula(authors)))
    assert score_output(task, retypeset(task.target)).solved == 1
    (failed,) = (x for x in score_output(task, diagram(new=formula(other))).results if not x.passed)
    assert (failed.statement + failed.found).count("with a visible _") == 1


TYPED_THEN_REAL = 'val_loss at z<tspan dy="4" font-size="10">t</tspan>'
REAL_THEN_TYPED = 'val<tspan dy="4" font-size="10">loss</tspan><tspan dy="-4"> at z_t</tspan>'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("state z_t", SUBSCRIPT),
        (SUBSCRIPT, "state z_t"),
        ("val_loss at z_t", TYPED_THEN_REAL),
        ("noise", 'val_loss<tspan dy="4" font-size="10">t</tspan>'),
    ],
)
def test_a_change_that_quotes_cannot_show_is_held_back(before, after):
    pair = replace(sample_pair(), before=diagram(new=formula(before)), after=diagram(new=formula(after), note=None))
    drafted = draft(pair)
    assert (drafted.annotation.instruction, bool(drafted.leftovers)) == ("Remove the label “frozen weights”.", True)


def test_a_label_may_have_a_typed_underscore_and_a_subscript():
    task = task_of(diagram(new=formula("noise")), diagram(new=formula(TYPED_THEN_REAL)))
    assert task.annotation.instruction.endswith("_ starts a subscript, except in “val_loss”.")
    assert score_output(task, retypeset(task.target)).solved == 1
    assert score_output(task, diagram(new=formula(REAL_THEN_TYPED))).solved == 0


def test_a_subscript_elsewhere_does_not_make_a_new_typed_underscore_one():
    task = task_of(diagram(new=formula(SUBSCRIPT)), diagram(new=formula(SUBSCRIPT), loss=node("z_t", 500, 240)))
    assert "“z_t”" in task.annotation.instruction and "subscript" not in task.annotation.instruction


@pytest.mark.parametrize(("script", "characters"), [("t", "ₜ"), ("12", "₁₂")])
def test_a_subscript_may_be_written_in_unicodes_own_characters(script, characters):
    task = task_of(diagram(new=formula("noise")), diagram(new=formula(SUBSCRIPT.replace(">t<", f">{script}<"))))
    assert score_output(task, diagram(new=formula(f"state z{characters}"))).verified == 1


def test_the_note_on_subscripts_excepts_typed_underscores():
    task = task_of(diagram(new=formula("noise")), diagram(new=formula(SUBSCRIPT), loss=node("val_loss", 500, 240)))
    assert task.annotation.instruction.endswith("_ starts a subscript, except in “val_loss”.")


def test_the_blank_that_a_lost_title_leaves_is_not_a_second_fault():
    high = {"title": label("Training pipeline", 300, -170, 18), "view": "0 -200 600 480"}
    task = task_of(diagram(**high), diagram(**high, **EDITS["relabel"]))
    found = score_output(task, diagram(**high | {"title": None}, **EDITS["relabel"]))
    assert [x.kind for x in found.results if not x.passed] == ["lost"]


def steps(*names):
    boxes = [node(name, 70 + 160 * at, 120, width=100) for at, name in enumerate(names)]
    arrows = [arrow((120 + 160 * at, 120), (179 + 160 * at, 120)) for at in range(len(names) - 1)]
    return Figure.from_svg(svg([label("Workflow", 400, 30, 18), *boxes, *arrows], "0 0 800 260"))


@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_step_at_the_wrong_place_is_not_said_to_be_missing(place):
    names = ["Reads", "Alignment", "Counting", "DE test"]
    task = task_of(steps(*names), steps(names[0], "Trimming", *names[1:]))
    found = score_output(task, steps(*names[:place], "Trimming", *names[place:]))
    failed = next(x for x in found.results if not x.passed)
    assert found.verified == 0 and "is far" in failed.found
    assert failed.box.centre[0] == pytest.approx((70 + 160 * place) / 800, abs=0.01)


def test_renamed_steps_keep_their_order():
    task = task_of(
        steps("Reads", "Alignment", "Counting", "DE test"), steps("Alignment", "Counting", "Trimming", "DE test")
    )
    found = score_output(task, steps("Alignment", "Counting", "DE test", "Trimming"))
    assert (found.solved, score_output(task, retypeset(task.target)).solved) == (0, 1)


def test_labels_that_close_up_keep_their_order():
    def row(*names):
        words = [label(name, 70 + 160 * at, 120) for at, name in enumerate(names)]
        return Figure.from_svg(svg([label("Workflow", 400, 30, 18), node("Model", 400, 200), *words], "0 0 800 260"))

    task = task_of(row("Reads", "Alignment", "Counting", "DE test"), row("Reads", "Counting", "DE test"))
    failed = [x.found for x in score_output(task, row("Reads", "DE test", "Counting")).results if not x.passed]
    assert failed == ["They have changed places."]


ORANGE = 'fill="#f8d7a8" stroke="#b06000"'
TAIL = f'<path d="M150 142Q190 200 260 200L275 200Q200 200 153 142Z" {ORANGE}/>'
TIP = f'<path d="M255 200Q310 198 330 160L320 156L345 140L352 168L341 164Q320 200 270 200Z" {ORANGE}/>'


@pytest.mark.parametrize(("size", "x", "y"), [(600, 116, 174), (900, 124, 182)])
def test_a_piece_that_tracing_broke_off_an_arrow_is_lost_only_if_its_ink_is(size, x, y):
    def figure(name, *curved):
        notes = label("Sampled trajectories", x, y, 13), label("Reward model", 480, 260, 13)
        return Figure.from_svg(svg([node(name, 110, 120), node("Planner", 370, 120), *notes, *curved]))

    renamed = task_of(as_png(figure("Encoder", TAIL, TIP), size), figure("Backbone", TAIL, TIP))
    assert score_output(renamed, retypeset(renamed.target)).solved == 1
    notch = '<rect x="160" y="156" width="24" height="26" fill="white"/>'
    for rest in ([], [TIP], [TAIL], [TAIL, TIP, notch]):
        assert score_output(renamed, retypeset(figure("Backbone", *rest))).preserved < 1
