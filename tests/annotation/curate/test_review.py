import pytest

from scidiagedit.annotation.curate.review import Review
from scidiagedit.annotation.decisions import Decision
from scidiagedit.annotation.decisions_file import save_decision
from scidiagedit.annotation.export import exportable
from scidiagedit.core.errors import UserError
from tests.support.curation import IDS, ONLY_THE_FIRST, add_pair, annotated_work, annotation, diagram, redraft


@pytest.fixture
def review(tmp_path):
    return Review(annotated_work(tmp_path).folder)


def save(review, shown, verdict=None, **fields):
    review.save(shown, shown.form.model_copy(update=fields), verdict)


def test_looking_at_a_pair_changes_nothing(review):
    shown = review.show(IDS[0])
    save_decision(review.path, IDS[0], Decision(note="from another tab"))
    save(review, shown)
    assert review.decisions() == {IDS[0]: Decision(note="from another tab")}


def test_an_edit_that_is_undone_leaves_the_draft_and_the_verdict(review):
    shown = review.show(IDS[0])
    save(review, shown, "keep", instruction=ONLY_THE_FIRST, checklist="Own?\n= yes")
    save(review, shown)
    decision = review.decisions()[IDS[0]]
    assert (decision.decision, decision.instruction, decision.checklist) == ("keep", None, None)
    assert review.next_undecided() == IDS[1]


def test_what_was_reviewed_is_shown_again_after_a_new_annotate(review):
    save(review, review.show(IDS[0]), "keep", accurate=True)
    redraft(review.work, IDS[0], instruction="Something new.")
    form = review.show(IDS[0]).form
    assert (form.instruction, form.accurate) == (annotation().instruction, True)
    fresh = review.show(IDS[0], from_draft=True)
    assert (fresh.form.instruction, fresh.form.accurate) == ("Something new.", None)
    save(review, fresh)
    assert review.decisions()[IDS[0]].draft == "Something new."


def test_only_a_new_verdict_carries_a_decision_over_to_new_figures(review):
    before_the_change = review.show(IDS[0])
    add_pair(review.work, 1, after=diagram("Other"))
    save(review, before_the_change, "keep", instruction=ONLY_THE_FIRST, faithful=True)
    shown = review.show(IDS[0])
    assert (shown.form.instruction, shown.form.faithful, review.verdicts()[IDS[0]]) == (ONLY_THE_FIRST, None, None)
    save(review, shown, note="half done")
    assert list(exportable(review.work.folder, IDS)) == IDS[1:]
    save(review, shown, "keep")
    assert list(exportable(review.work.folder, IDS)) == IDS


@pytest.mark.parametrize(("fields", "message"), [({"instruction": " "}, "empty"), ({"checklist": "Q?"}, "question 1")])
def test_a_form_with_a_mistake_is_not_saved(review, fields, message):
    with pytest.raises(UserError, match=message):
        save(review, review.show(IDS[0]), "keep", **fields)
    assert review.decisions() == {}


def test_a_folder_with_no_drafts_asks_for_annotate(tmp_path):
    add_pair(annotated_work(tmp_path, pairs=0), 1, annotated=False)
    with pytest.raises(UserError, match="scidiagedit annotate"):
        Review(tmp_path)
