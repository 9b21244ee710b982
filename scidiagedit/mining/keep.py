"""Store a paper's results, applying the limits that depend on what else is kept."""

import numpy as np
from numpy.typing import NDArray

from scidiagedit.mining.job import Outcome
from scidiagedit.mining.paper import Selection
from scidiagedit.mining.steps import Progress, Step
from scidiagedit.mining.store import Comparison, Kept, Store

# The correlation of two ink maps. A figure and its light revision lie above this; plots in one style lie below.
NEAR_DUPLICATE = 0.97


class Keeper:
    """Pairs that are already kept hold their place, so a later run never displaces one."""

    def __init__(self, store: Store, selection: Selection) -> None:
        self._store = store
        self._inks: dict[str, NDArray[np.float32]] = {}
        if selection.distinct:
            for record in store.records():
                for comparison in record.comparisons:
                    self._inks |= {task_id: _unit(kept.ink_maps) for task_id, kept in comparison.kept.items()}

    def commit(self, progress: Progress) -> None:
        """The record is written last, so a run that is killed here only repeats this paper."""
        earlier = self._store.record(progress.record.paper)
        comparisons = {_span(comparison): comparison for comparison in earlier.comparisons}
        current = {_span(step.comparison) for step in progress.steps}
        redone = {_span(step.comparison) for step in progress.steps if step.outcome}
        for span, comparison in list(comparisons.items()):
            if span in redone or (comparison.stopgap and span not in current and _bridged(span, progress)):
                del comparisons[span]
                for task_id in comparison.kept:
                    self._inks.pop(task_id, None)
        for step in progress.steps:
            if step.outcome:
                held = sum(len(comparison.kept) for comparison in comparisons.values())
                comparisons[_span(step.comparison)] = self._select(step, step.outcome, held)
            else:
                comparisons[_span(step.comparison)] = step.comparison
                for task_id in step.comparison.kept:
                    self._store.refresh_pair(task_id, step.details())
        ordered = tuple(comparison for _, comparison in sorted(comparisons.items()))
        record = progress.record.model_copy(
            update={"comparisons": ordered, "origin": progress.record.origin or earlier.origin}
        )
        if record != earlier:
            self._store.save(record)

    def _select(self, step: Step, outcome: Outcome, held: int) -> Comparison:
        selection = step.comparison.selection or Selection()
        wanted = {task.task_id for task in step.comparison.wanted}
        rows = list(outcome.rows)
        kept: dict[str, Kept] = {}
        # Under a cap, diagrams go first: they are what the benchmark is about.
        for index, row in sorted(enumerate(rows), key=lambda item: item[1].kind != "diagram"):
            if not row.kept or not row.task_id:
                continue
            ink = _unit(tuple(part.hex() for part in outcome.candidates[row.task_id].ink_maps))
            if row.task_id not in wanted and (reason := self._objection(ink, selection, held + len(kept))):
                rows[index] = row.dropped(reason)
            else:
                kept[row.task_id] = self._store.save_pair(row.task_id, outcome, step.details())
                self._inks |= {row.task_id: ink} if selection.distinct else {}
        self._store.save_thumbnails(outcome)
        return step.comparison.model_copy(update={"rows": tuple(rows), "kept": kept})

    def _objection(self, ink: NDArray[np.float32], selection: Selection, held: int) -> str | None:
        if selection.per_paper is not None and held >= selection.per_paper:
            return f"over the cap per paper: {selection.per_paper}"
        twins = (task_id for task_id, other in self._inks.items() if (ink @ other.T).max() >= NEAR_DUPLICATE)
        twin = min(twins, default=None) if selection.distinct else None
        return twin and f"near-duplicate: of {twin}"


def _span(comparison: Comparison) -> tuple[int, int]:
    return comparison.old_version or 0, comparison.new_version or 0


def _bridged(span: tuple[int, int], progress: Progress) -> bool:
    """Whether this run compared a version that lies inside `span`."""
    return any(
        span[0] < end < span[1]
        for step in progress.steps
        if step.comparison.selection
        for end in _span(step.comparison)
    )


def _unit(ink_maps: tuple[str, ...]) -> NDArray[np.float32]:
    maps = np.array([np.frombuffer(bytes.fromhex(each), np.uint8) for each in ink_maps], np.float32)
    maps -= maps.mean(axis=1, keepdims=True)
    return np.asarray(maps / np.maximum(np.linalg.norm(maps, axis=1, keepdims=True), 1), np.float32)
