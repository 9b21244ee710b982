import pytest

from scidiagedit.annotation.curate.review import Entry, Review
from scidiagedit.annotation.curate.views import rows, view
from scidiagedit.annotation.decisions import Decision
from scidiagedit.annotation.decisions_file import save_decision
from scidiagedit.annotation.export import exportable
from scidiagedit.core.errors import UserError
from tests.support.curation import IDS, ONLY_THE_FIRST, add_pair, annotated_work, annotation, diagram, redraft

WORDING = {"sentences": [{"text": ONLY_THE_FIRST, "changes": ["c1"]}], "set_aside": {"c2": "struck"}, "by": "curator"}


@pytest.fixture
def review(tmp_path):
    return Review(annotated_work(tmp_path).folder)


def save(review, item, **values):
    entries = [Entry(name=name, value=x, was=item.fields()[name], seen=item.seen) for name, x in values.items()]
    return review.save(item.task_id, entries)


def texts(item):
    return " ".join(each["text"] for each in item.fields()["wording"]["sentences"])


def test_a_field_is_saved_only_over_the_value_that_was_seen(review):
    item = review.item(IDS[0])
    save_decision(review.path, IDS[0], Decision(note="by hand", instruction=ONLY_THE_FIRST))
    assert save(review, item, note="mine", wording=None, decision="keep").conflicts == ["note", "wording"]
    decision = review.decisions()[IDS[0]]
    assert (decision.note, decision.instruction, decision.decision) == ("by hand", ONLY_THE_FIRST, "keep")


def test_what_was_reviewed_is_shown_again_after_a_new_annotate(review):
    save(review, review.item(IDS[0]), decision="keep", accurate=True)
    redraft(review.work, IDS[0], instruction="Something new.")
    item = review.item(IDS[0])
    assert (texts(item), view(review, item)["newer"]) == (annotation().instruction, True)
    save(review, item, wording=None)
    assert (review.decisions()[IDS[0]].draft, review.decisions()[IDS[0]].accurate) == ("Something new.", None)


def test_only_a_new_verdict_carries_a_decision_over_to_new_figures(review):
    before_the_change = review.item(IDS[0])
    add_pair(review.work, 1, after=diagram("Other"))
    save(review, before_the_change, decision="keep", wording=WORDING, faithful=True)
    item = review.item(IDS[0])
    assert (texts(item), item.fields()["faithful"], item.fields()["decision"]) == (ONLY_THE_FIRST, None, None)
    save(review, item, note="half done")
    assert list(exportable(review.work.folder, IDS)) == IDS[1:]
    save(review, item, decision="keep")
    assert list(exportable(review.work.folder, IDS)) == IDS


def test_a_rewording_that_says_more_or_less_than_its_checks_is_pointed_out(review):
    sentences = [{"text": "Rename the second block, and add two arrows.", "changes": ["c1"]}]
    save(review, review.item(IDS[0]), wording=WORDING | {"sentences": sentences})
    shown = view(review, review.item(IDS[0]))
    assert (shown["beyond"], shown["unsaid"]) == ([sentences[0]["text"]], {"c1": ["Tokenizer"]})


def test_a_damaged_or_missing_draft_costs_only_its_own_row(review):
    review.work.draft_path(IDS[0]).write_text("{")
    review.work.remove_draft(IDS[1])
    assert [row["left_out"] for row in rows(review)] == ["its files are unreadable", "not annotated", None]
    assert view(review, review.item(IDS[1]))["changes"] == []


def test_a_folder_with_no_drafts_asks_for_annotate(tmp_path):
    add_pair(annotated_work(tmp_path, pairs=0), 1, annotated=False)
    with pytest.raises(UserError, match="scidiagedit annotate"):
        Review(tmp_path)
