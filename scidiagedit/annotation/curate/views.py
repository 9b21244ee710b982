"""What the page is told of a pair, as JSON."""

from typing import Any

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.curate.review import Item, Review
from scidiagedit.annotation.decisions import Curated, Decision, curated, drafted_wording, revised, wording_of
from scidiagedit.annotation.question_text import to_text
from scidiagedit.annotation.stated import has_other_verb
from scidiagedit.core.errors import UserError
from scidiagedit.core.pages import data_uri
from scidiagedit.core.pictures import kind_of

Json = dict[str, Any]
SIDES = ("before", "after")


def rows(review: Review) -> list[Json]:
    decided, found = review.decisions(), []
    for task_id in review.task_ids:
        try:
            found.append(row(review.item(task_id, decided)))
        except UserError:
            found.append({"id": task_id, "left_out": "its files are unreadable"})
    return found


def row(item: Item) -> Json:
    result = _curated(item, item.saved)
    return {
        "id": item.task_id,
        "decision": item.decision.decision,
        "tier": result.annotation and result.annotation.tier,
        "held_back": item.draft.held_back,
        "left_out": result.left_out,
        "checks": len(result.annotation.checks) if result.annotation else 0,
        "questions": len(result.annotation.checklist) if result.annotation else 0,
    }


def view(review: Review, item: Item) -> Json:
    draft, decision, source = item.draft, item.decision, item.source
    changes, worded = Changes.of(draft), revised(draft, decision)
    wording = wording_of(draft, decision) or drafted_wording(draft)
    if_kept = _curated(item, decision.model_copy(update={"decision": "keep"}))
    folder = review.work.pair_folder(item.task_id)
    return {
        "row": row(item),
        "seen": item.seen.model_dump(),
        "fields": item.fields(),
        "drafted": {"wording": drafted_wording(draft).model_dump(), "checklist": to_text(worded.annotation.checklist)},
        "changes": [
            claim.model_dump(include={"id", "sentence", *SIDES})
            | {"checks": [check.statement for check in changes.checks_of(name)], "left": claim in changes.leftovers}
            for name, claim in changes.claims.items()
        ],
        "left_out_if_kept": if_kept.left_out,
        "barred": draft.completion.barred,
        "unchecked": if_kept.doubts or worded.unchecked,
        "unsaid": changes.unsaid(wording),
        "looks": [check.statement for check in changes.unstated_looks(wording) if check in worded.annotation.checks],
        "beyond": [
            each.text
            for each in wording.sentences
            if each.changes and has_other_verb(each.text, [changes.claims[name] for name in each.changes])
        ],
        "newer": decision.draft is not None and decision.draft.split() != item.seen.draft.split(),
        "paper": [source.title, *["invented"] * source.invented, source.subject, source.year],
        "captions": dict(zip(SIDES, (source.old_caption, source.new_caption), strict=True)),
        "sources": [side for side in SIDES if (folder / f"{side}.source.png").exists()],
        "supplied": {name: data_uri(data, f"image/{kind_of(data)}") for name, data in draft.supplied.items()},
    }


def _curated(item: Item, decision: Decision) -> Curated:
    return curated(item.draft if item.draft.settings or item.draft.annotation else None, decision)
