"""From a work folder's pairs to its drafts."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from scidiagedit.annotation.draft import Drafted, draft, proved_with
from scidiagedit.benchmark.pictures import cache_of, picture_path, pictures_of
from scidiagedit.benchmark.task import Pair
from scidiagedit.benchmark.work import Draft, Work
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import digest, locked
from scidiagedit.core.parallel import Workers, thread_map
from scidiagedit.core.progress import track
from scidiagedit.edits.readings import Readings
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png

if TYPE_CHECKING:
    from scidiagedit.llm.model import Model

log = logging.getLogger(__name__)

# Seconds for one pair. OCR of two dense pictures takes about a minute on a busy machine.
TIME_LIMIT = 600
# Pairs that a model works on at once.
CONCURRENCY = 8


@dataclass
class Annotated:
    pairs: int = 0
    held_back: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    """Checks and questions, by reason."""
    failed: int = 0
    """Pairs that the next run tries again."""

    def lines(self) -> list[str]:
        ready = self.pairs - self.held_back.total() - self.failed
        return [
            f"{ready} of {self.pairs} pairs are ready to export.",
            *(f"  held back, {reason}: {count}" for reason, count in self.held_back.most_common()),
            *(f"  dropped, {reason}: {count}" for reason, count in self.dropped.most_common()),
            *([f"  not annotated: {self.failed}. Run the command again to retry."] if self.failed else []),
        ]


def annotate(
    work: Path, *, model: "Model | None" = None, jobs: int | None = None, only: Collection[str] | None = None
) -> Annotated:
    """Give each pair, or each in `only`, an instruction, claims, checks and questions. Finished pairs are skipped."""
    folder = Work(work)
    task_ids = [task_id for task_id in folder.task_ids() if only is None or task_id in only]
    settings = _settings(model)
    annotated = Annotated(pairs=len(task_ids))
    with locked(work), Workers(jobs) as workers:

        def annotate_one(task_id: str) -> Draft:
            stored = folder.draft(task_id)
            if stored and stored.settings == settings:
                return stored
            # If this fails, a draft that other settings made must not be exported in its place.
            folder.remove_draft(task_id)
            made = workers.call(_from_diff, folder, task_id, settings, timeout=TIME_LIMIT)
            if model:
                from scidiagedit.annotation.model import rewritten

                made = rewritten(model, folder, task_id, made, workers)
            folder.save_draft(task_id, made)
            return made

        results = thread_map(annotate_one, task_ids, max(workers.jobs, CONCURRENCY) if model else workers.jobs)
        for task_id, result in track(results, "annotating", len(task_ids)):
            if isinstance(result, ItemError):
                log.warning("%s was not annotated: %s", task_id, result)
                annotated.failed += 1
            else:
                annotated.held_back.update(filter(None, [result.held_back]))
                annotated.dropped.update(result.dropped)
    return annotated


def draft_files(pair: Pair, read: Readings) -> dict[Path, bytes]:
    """What `annotate` with no model would store for a pair that is being mined, by its path in the work folder."""
    work, made = Work(Path()), draft(pair, read)
    svgs = pair.before.self_contained(), pair.after.self_contained()
    files = {work.draft_path(pair.task_id): _stored(made, digest(*svgs), _settings(None)).to_bytes()}
    figures = () if made.held_back else map(Figure.from_svg, svgs)
    return files | {picture_path(figure, cache_of(work)): render_png(figure) for figure in figures}


def _settings(model: "Model | None") -> str:
    if model is None:
        return digest(proved_with(), None)
    from scidiagedit.annotation.model import annotator_id

    return digest(proved_with(), annotator_id(model.settings))


def _from_diff(work: Work, task_id: str, settings: str) -> Draft:
    made = draft(work.pair(task_id))
    if not made.held_back:
        pictures_of(work, task_id)  # they have just been drawn, which spares the export
    return _stored(made, work.pair_file(task_id).figures, settings)


def _stored(made: Drafted, figures: str, settings: str) -> Draft:
    return Draft(
        figures=figures,
        settings=settings,
        proved_with=proved_with(),
        annotation=made.annotation,
        held_back=made.held_back,
        dropped=made.dropped,
        supplied=dict(made.supplied),
        leftovers=made.leftovers,
        completion=made.completion,
    )
