from dataclasses import replace

import pytest
from PIL import Image

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.decisions import OTHER_CHANGES, Decision, curated
from scidiagedit.annotation.draft import draft as drafted
from scidiagedit.benchmark.score import score_output
from scidiagedit.benchmark.task import Pair, Provenance
from scidiagedit.benchmark.work import Completion, Sentence, Wording
from scidiagedit.core.pictures import png_bytes
from scidiagedit.edits.proof import MAX_SENTENCES, TOO_MANY, UNEXPLAINED, UNPROVED
from scidiagedit.svg.figure import Figure
from tests.support.curation import ADD_CROSS, ARROW, BEFORE, CROSS, ONLY_THE_FIRST, WITH_CROSS, diagram, held_draft
from tests.support.diagrams import label, svg
from tests.support.supplied import PICTURE
from tests.support.tasks import task_of

RENAME = Sentence(text="The second block is really a “Tokenizer”.", changes=("c1",))
ADD = Sentence(text=ADD_CROSS, changes=("x1", "x2"))
NEITHER = {"x1": "no change", "x2": "consequence"}


def kept(*sentences, draft=None, **more):
    return curated(draft or held_draft(), Decision(**{"decision": "keep", "sentences": sentences} | more))


def renamed(extra):
    return diagram("Input", "Tokenizer", "Pooling", "Decoder", "Output", extra=extra)


def solved(annotation, *figures):
    task = replace(task_of(BEFORE, WITH_CROSS), annotation=annotation)
    return [score_output(task, figure).solved for figure in figures]


def test_a_completed_task_is_solved_only_with_all_that_it_asks_for():
    result = kept(RENAME, ADD)
    assert (result.left_out, result.annotation.instruction) == (None, f"{RENAME.text} {ADD_CROSS}")
    another = '<path d="M370 140h20v16h22v20h-22v16h-20v-16h-22v-20h22z" fill="#f0b000" stroke="#333"/>'
    figures = WITH_CROSS, renamed(another + ARROW), BEFORE, renamed(""), renamed(CROSS)
    assert solved(result.annotation, *figures) == [1, 1, 0, 0, 0]


def test_what_is_set_aside_is_free():
    annotation = kept(RENAME, set_aside=NEITHER).annotation
    assert (annotation.tier, solved(annotation, WITH_CROSS, renamed(""), BEFORE)) == ("labels", [1, 1, 0])


@pytest.mark.parametrize(
    ("sentences", "more", "left_out"),
    [
        ([RENAME], {"set_aside": {"x1": "no change"}}, UNEXPLAINED),
        ([RENAME, Sentence(changes=("x1", "x2"))], {}, UNEXPLAINED),
        ([RENAME, ADD], {"decision": None}, UNEXPLAINED),
        ([RENAME] + [ADD] * MAX_SENTENCES, {}, TOO_MANY),
        ([], {"set_aside": NEITHER | {"c1": "struck"}}, "the instruction asks for no change"),
    ],
)
def test_a_completed_task_passes_the_same_proof(sentences, more, left_out):
    assert kept(*sentences, **more).left_out == left_out


def test_no_sentence_mends_an_authors_figure_that_counts_as_damaged():
    draft = held_draft().model_copy(update={"completion": Completion(barred=UNPROVED)})
    assert kept(RENAME, set_aside=NEITHER, draft=draft).left_out == UNPROVED


@pytest.mark.parametrize(
    ("sentence", "set_aside"),
    [(Sentence(text="Add two arrows."), NEITHER), (Sentence(text="Add an arrow.", changes=("x2",)), {"x1": "struck"})],
)
def test_a_task_that_asks_for_something_with_no_fair_check_has_none(sentence, set_aside):
    annotation = kept(RENAME, sentence, set_aside=set_aside).annotation
    assert (annotation.checks, annotation.tier, solved(annotation, renamed(""))) == ((), None, [None])


def test_ids_that_were_written_for_another_draft_are_not_trusted():
    wrong = Sentence(text=ONLY_THE_FIRST, changes=("x1", "x2"))
    result = kept(wrong, changes="0123", set_aside={"c1": "struck"})
    assert [claim.id for claim in result.annotation.claims] == ["c1"] and result.doubts
    assert curated(held_draft(), Decision(decision="keep", set_aside={"x7": "struck"})).left_out == OTHER_CHANGES


def test_a_supplied_picture_goes_with_its_sentence():
    found = held_draft().annotation
    claim = found.claims[0].model_copy(update={"sentence": "Put `picture-1.png` there.", "new_text": None})
    changes = Changes(found.model_copy(update={"claims": (claim,), "supplied": ("picture-1.png",)}))
    named, unnamed = (
        Wording(sentences=(Sentence(text=text, changes=("c1",)),), by="curator")
        for text in ("Put the robot (`picture-1.png`) there.", "Put a robot there.")
    )
    assert (changes.worded(named).annotation.supplied, changes.unsaid(named)) == (("picture-1.png",), {})
    assert (changes.worded(unnamed).annotation.supplied, changes.unsaid(unnamed)) == ((), {"c1": ["picture-1.png"]})


def test_a_leftover_picture_comes_with_the_task_only_if_it_is_named():
    """It is far from all that has a name, so the diff cannot say where it goes."""
    image = '<image href="photo.png" x="280" y="130" width="40" height="40"/>'
    corners = [label(word, x, y, 6) for word, x, y in (("North", 20, 10), ("South", 580, 295))]
    before, after = (Figure.from_svg(svg(body), {"photo.png": PICTURE}) for body in (corners, [*corners, image]))
    made = drafted(Pair("photo", Figure.from_svg(before.svg), after, Provenance(paper="invented", invented=True)))
    changes = Changes(made.annotation, made.leftovers, made.completion)
    assert made.leftovers[0].sentence.endswith("is new. It can be supplied as `picture-1.png`.")
    named, unnamed = (
        changes.worded(Wording(sentences=(Sentence(text=f"Put {what} in the middle.", changes=("x1",)),), by="curator"))
        for what in ("`picture-1.png`", "a green swatch")
    )
    assert (named.annotation.supplied, list(made.supplied)) == (("picture-1.png",), ["picture-1.png"])
    task = replace(task_of(before, after), annotation=named.annotation)
    assert [score_output(task, figure).solved for figure in (after, before)] == [1, 0]
    assert (unnamed.annotation.checks, unnamed.annotation.supplied) == ((), ())


def test_a_writer_is_told_which_changes_an_arrow_needs():
    changes = Changes.of(held_draft())
    assert (changes.needs("x2"), changes.needs("x1")) == (["x1"], [])
    alone = Wording(sentences=(Sentence(text="Add an arrow.", changes=("x2",)),), by="curator")
    assert changes.worded(alone).unchecked[0].endswith("It ends at x1, which is not asked for.")


def test_a_picture_that_was_touched_up_is_offered_beside_another_edit_and_then_checked():
    def chart(words, last):
        bars = Image.new("RGB", (200, 120), "#eef")
        for at, height in enumerate((90, 60, 75, 100, 40, 85, 55, 95, 70, last)):
            bars.paste("#2060a0", (20 * at + 3, 120 - height, 20 * at + 17, 120))
        body = [label(words, 100, 100), label("Results", 500, 280)]
        body.append('<image href="chart.png" x="300" y="60" width="150" height="90"/>')
        return Figure.from_svg(svg(body), {"chart.png": png_bytes(bars)})

    before, after = chart("Encoder", 30), chart("Backbone", 60)
    made = drafted(Pair("chart", before, after, Provenance(paper="invented", invented=True)))
    changes = Changes(made.annotation, made.leftovers, made.completion)
    text = "Rename it “Backbone”, and replace the chart with `picture-1.png`."
    worded = changes.worded(Wording(sentences=(Sentence(text=text, changes=("c1", "x1")),), by="curator"))
    task = replace(task_of(before, after), annotation=worded.annotation)
    assert [score_output(task, figure).verified for figure in (after, chart("Backbone", 30), before)] == [1, 0.5, 0]
