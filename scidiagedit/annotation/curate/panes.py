"""The parts of the curator's page that only show things, as HTML in which every text is escaped."""

from scidiagedit.annotation.curate.chat import Chats
from scidiagedit.annotation.curate.review import Review
from scidiagedit.annotation.decisions import curated, same_words
from scidiagedit.annotation.question_text import to_text
from scidiagedit.benchmark.pictures import SECONDS_PER_TASK, pictures_of
from scidiagedit.core.errors import ItemError
from scidiagedit.core.pages import render_page
from scidiagedit.core.parallel import Workers
from scidiagedit.core.pictures import kind_of

SIDES = ("before", "after")


def figure_panes(review: Review, workers: Workers, task_id: str) -> tuple[str, str]:
    """Before beside after with the changes marked, and each SVG beside its source."""
    work = review.work
    try:
        pictures = workers.call(pictures_of, work, task_id, timeout=SECONDS_PER_TASK)
    except ItemError as error:
        return (problem(f"The figures cannot be drawn: {error}"),) * 2
    draft = work.draft(task_id)
    sources = {side: work.pair_folder(task_id) / f"{side}.source.png" for side in SIDES}
    values = {
        "pictures": dict(zip(SIDES, pictures, strict=True)),
        "sources": {side: path.read_bytes() for side, path in sources.items() if path.exists()},
        "claims": draft.annotation.claims if draft and draft.annotation else (),
        "supplied": {name: (data, kind_of(data)) for name, data in draft.supplied.items()} if draft else {},
        "leftovers": draft.leftovers if draft else (),
        "source": work.pair_file(task_id).provenance,
    }
    return _pane("figures.html", **values), _pane("sources.html", **values)


def status_pane(review: Review, task_id: str) -> str:
    """Progress, and what `export` would do with this pair as it is saved."""
    draft, decision = review.work.draft(task_id), review.decisions().get(task_id)
    drafted = draft.annotation if draft else None
    result = curated(draft, decision)
    reviewed = decision.draft if decision else None
    stated = {claim.id for claim in result.annotation.claims} if result.annotation else set()
    return _pane(
        "status.html",
        counts=review.counts(),
        verdict=review.verdicts()[task_id],
        path=review.path,
        result=result,
        held_back=draft is not None and result.left_out is not None and result.left_out == draft.held_back,
        unstated=[n for n, claim in enumerate(drafted.claims if drafted else (), start=1) if claim.id not in stated],
        newer=drafted.instruction if drafted and reviewed and not same_words(reviewed, drafted.instruction) else None,
    )


def chat_pane(chats: Chats | None, task_id: str) -> str:
    turns = chats.turns[task_id] if chats else []
    return _pane("chat.html", model=chats.model.settings.name if chats else None, turns=turns, to_text=to_text)


def problem(text: str) -> str:
    return _pane("problem.html", trouble=text)


def _pane(template: str, **values: object) -> str:
    return render_page("scidiagedit.annotation.curate", template, **values)
