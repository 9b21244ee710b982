from dataclasses import replace

import pytest

from scidiagedit.annotation.decisions import Decision, curated
from scidiagedit.annotation.recheck import recheck
from scidiagedit.annotation.stated import sentences_in
from tests.support.curation import ADD_CROSS, BEFORE, ONLY_THE_FIRST, diagram, draft_of, held_draft
from tests.support.tasks import sample_pair, sample_task, task_of

RENAME, REMOVE, FILL = "relabel", "remove_element", "restyle"


def rewritten(text):
    return curated(draft_of("abc", sample_task().annotation), Decision(instruction=text))


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("Call the Encoder Backbone, drop the frozen weights note, and make Loss green.", {RENAME, REMOVE, FILL}),
        ('Rename "Encoder" to "Backbone".\nColour the Loss box green. Keep everything else as it is.', {RENAME, FILL}),
        ("The note “frozen weights” is to be omitted: it needs to be deleted.", {REMOVE}),
        ("Write Backbone instead of Encoder", {RENAME}),
        ("Replace Encoder with Backbone. Thanks!", {RENAME}),
    ],
)
def test_a_claim_that_is_reworded_keeps_its_checks_and_one_that_is_left_out_loses_them(text, types):
    result, original = rewritten(text), sample_task().annotation
    annotation, kept = result.annotation, {claim.id for claim in original.claims if claim.type in types}
    assert (annotation.instruction, annotation.instruction_by, result.doubts) == (text, "curator", ())
    assert annotation.checks == tuple(check for check in original.checks if check.claim in kept)
    assert {claim.id for claim in annotation.claims} == kept
    assert {question.claim for question in annotation.checklist} == {*kept, None}
    assert (annotation.tier == "labels") == (types == {RENAME})


def test_a_new_label_keeps_its_checks_but_for_a_style_that_goes_unsaid():
    note = (
        '<text x="380" y="125" font-family="Arial" font-size="17" font-style="italic" text-anchor="middle">mean</text>'
    )
    after = diagram("Input", "Encoder", "Pooling", "Decoder", "Output", extra=note)
    original = task_of(BEFORE, after).annotation
    upright = tuple(check for check in original.checks if check.test.get("trait") != "italic")
    assert upright != original.checks
    for style, checks in ((" in italics", original.checks), ("", upright)):
        text = f'Write "mean"{style} underneath the Pooling box.'
        assert curated(draft_of("abc", original), Decision(instruction=text)).annotation.checks == checks
        earlier = original.claims[0].model_copy(update={"sentence": text, "kind": None})
        pair = replace(sample_pair(), before=BEFORE, after=after)
        upgraded = recheck(pair, original.model_copy(update={"instruction": text, "claims": (earlier,), "checks": ()}))
        assert (upgraded.checks, recheck(pair, upgraded)) == (checks, upgraded)


def test_a_sentence_that_is_deleted_is_not_scored():
    original = sample_task().annotation
    for claim in original.claims:
        annotation = rewritten(original.instruction.replace(claim.sentence, "")).annotation
        assert annotation.checks == tuple(check for check in original.checks if check.claim != claim.id)


@pytest.mark.parametrize(
    "text",
    [
        "Rename Encoder to backbone.",
        "Rename Backbone to Encoder.",
        "Do not rename Encoder to Backbone.",
        "Give Loss another colour, and drop “frozen weights”.",
        "Remove Loss. Leave frozen weights green.",
        "Rename Encoder to Backbone. Add two arrows.",
        "Rename Encoder to Backbone, and add two arrows.",
        "Make Loss green and add two arrows.",
        "Rename Encoder to Backbone and remove the legend.",
        "Rename “Encoder” to “Backbone” and “Decoder” to “Head”.",
        "Rename Encoder to Backbone. Keep everything else, but make the title red.",
    ],
)
def test_what_the_words_leave_in_doubt_is_never_scored(text):
    result = rewritten(text)
    assert result.doubts and (result.left_out, result.annotation.checks) == (None, ())


def test_a_held_back_pair_that_is_rewritten_whole_is_not_scored_without_its_leftovers():
    result = curated(held_draft(), Decision(decision="keep", instruction=f"{ONLY_THE_FIRST} {ADD_CROSS}"))
    assert result.doubts and (result.left_out, result.annotation.checks) == (None, ())


def test_a_full_stop_in_a_label_ends_no_sentence():
    pieces = ["Change “Fig. 1. A” to “b. KGs”.", 'Add "x. y", e.g. at 1.5 em!', "Thanks"]
    assert sentences_in(" ".join(pieces)) == pieces
