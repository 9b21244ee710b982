"""One task's way through a run: edit, check, judge. Each stage keeps its result, so none is done twice."""

import threading
from collections.abc import Callable
from typing import Any

from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.editors.base import Attempt, Editor
from scidiagedit.editors.controls import request_for
from scidiagedit.editors.protocol import EditRequest
from scidiagedit.eval.edits import Edited
from scidiagedit.eval.plan import Plan
from scidiagedit.eval.records import TaskResult
from scidiagedit.eval.requests import Requests
from scidiagedit.eval.stored_checks import CHECK_SECONDS, check, stored_checks
from scidiagedit.eval.streak import OUTAGE, Failed, Streak, crash
from scidiagedit.eval.verdicts import StoredVerdicts, verdicts_name, views_of
from scidiagedit.judge.verdict import judge_views, judged_scores
from scidiagedit.llm.budget import Budget, BudgetSpent
from scidiagedit.llm.model import Model
from scidiagedit.llm.usage import Usage

OUT_OF_BUDGET = "the run reached --max-cost"


class Stages:
    def __init__(self, plan: Plan, requests: Requests) -> None:
        self._plan = plan
        self._workers = plan.workers
        self._requests = requests
        self._dearest: float | None = None
        self._first_edit = threading.Lock()
        self.streak = Streak()

    def result(self, task: Task, position: int) -> TaskResult:
        """A fault that is not the editor's leaves the task unscored or unjudged. It never becomes a 0."""
        fields: dict[str, Any] = {"scores": {}}
        try:
            with self._requests.turn(position):
                answer = self._edit(task, position)
            edited = answer()
            fields |= self._edit_fields(task, edited)
            fields |= self._score(task, edited)
        except ItemError as error:
            fields["unscored"] = self._plan.secrets.masked(str(error))
        except BudgetSpent:
            fields["unscored"] = OUT_OF_BUDGET
        except StopRun as stop:
            raise StopRun(self._plan.secrets.masked(str(stop))) from None
        return TaskResult(
            run=self._plan.run.manifest.key,
            task_id=task.task_id,
            provenance=task.provenance,
            instruction=task.annotation.instruction,
            edit_types=tuple(sorted({claim.type for claim in task.annotation.claims})),
            tier=task.annotation.tier,
            supplied=task.annotation.supplied,
            **fields,
        )

    def _edit(self, task: Task, position: int) -> Callable[[], Edited]:
        """Returns at once, with a function that waits for the edit."""
        if stored := self._plan.stored_edit(task):
            return lambda: stored
        editor = self._plan.editor
        if editor is None:
            raise ItemError("the run has no output for it. Name the editor with --editor to make one")

        def ask() -> Edited:
            if self.streak.members():
                raise ItemError("the run was stopped before this task")
            try:
                attempt = self._within_budget(editor, request_for(task, editor))
                if attempt.excuse and not self._plan.settings.keep_going:
                    raise ItemError(f"{attempt.excuse}. If the fault is the editor's own, --keep-going scores it")
            except ItemError as error:
                self._note(position, Failed(task.task_id, OUTAGE, self._plan.secrets.masked(str(error))))
                raise
            edited = self._plan.edits.put(task, attempt, self._plan.secrets)
            if editor.opaque:
                name = self._plan.edits.name(task)
                self._note(position, crash(task.task_id, edited.record.failure, name, is_online=attempt.is_online))
            return edited

        return ask if editor.repeatable else self._requests.start(ask).result

    def _note(self, position: int, failed: Failed | None) -> None:
        """A streak's failures are set aside at once, so that none scores 0 if the run is then killed."""
        if failed and not self._plan.settings.keep_going:
            for member in self.streak.note(position, failed):
                if member.edit:
                    self._plan.edits.set_aside(member.task_id, member.edit)

    def _within_budget(self, editor: Editor, request: EditRequest) -> Attempt:
        """A model keeps to the budget by itself. A plugin's next edit is taken to cost as much as its dearest yet."""
        judge = self._plan.settings.judge
        if editor.repeatable or self._plan.editor_model or not (judge and judge.budget):
            return editor.edit(request)
        with self._first_edit:  # it goes alone, as nothing says yet what one costs
            if self._dearest is None:
                return self._paid_for(judge.budget, editor, request)
        return self._paid_for(judge.budget, editor, request)

    def _paid_for(self, budget: Budget, editor: Editor, request: EditRequest) -> Attempt:
        expected = self._dearest or 0.0
        with budget.hold(expected, expected) as hold:
            attempt = editor.edit(request)
            hold.cost = attempt.cost or 0.0
            self._dearest = max(self._dearest or 0.0, hold.cost)
        return attempt

    def _edit_fields(self, task: Task, edited: Edited) -> dict[str, Any]:
        record = edited.record
        cost = record.cost
        if record.usage:
            asked = _cost(record.usage, self._plan.editor_model)
            cost = None if asked is None or record.icon_cost is None else asked + record.icon_cost
        return {"edit": self._plan.edits.name(task), "seconds": record.seconds, "edit_cost": cost}

    def _score(self, task: Task, edited: Edited) -> dict[str, Any]:
        run, judge = self._plan.run, self._plan.settings.judge
        try:
            checks = stored_checks(run, task, edited.data) or check(run, task, edited.data, self._workers)
        except ItemError as error:
            raise ItemError(f"scidiagedit could not check the output ({error})") from None
        fields: dict[str, Any] = {"scores": checks.scores, "verified_by_type": checks.verified_by_type}
        failure = edited.record.failure or checks.failure
        if failure or edited.data is None:
            zeros = judged_scores(task, None) if judge else {}
            return fields | {"failure": failure, "scores": checks.scores | zeros}
        fields["output"] = edited.record.output
        if judge is None:
            return fields
        name, metered = verdicts_name(run, task, edited.data), judge.metered()
        path = run.task(task.task_id).path / name
        try:
            if not path.is_file():
                self._judge(task, edited.data, metered).save(path)
        except (ItemError, BudgetSpent) as error:
            why = OUT_OF_BUDGET if isinstance(error, BudgetSpent) else self._plan.secrets.masked(str(error))
            return fields | {"unjudged": why, "judge_cost": _cost(metered.usage, judge)}
        stored = StoredVerdicts.load(path)
        return fields | {
            "scores": checks.scores | judged_scores(task, stored.judgement),
            "ties": stored.judgement.ties(),
            "verdicts": name,
            "judge_cost": _cost(stored.usage, judge),
        }

    def _judge(self, task: Task, data: bytes, judge: Model) -> StoredVerdicts:
        views = self._workers.call(views_of, task, data, self._plan.settings.evidence, timeout=CHECK_SECONDS)
        return StoredVerdicts(judgement=judge_views(judge, task, views, self._requests.start), usage=judge.usage)


def _cost(usage: Usage, model: Model | None) -> float | None:
    """At today's price if one is given, so that a price can be added or corrected afterwards."""
    price = model.settings.price if model else None
    return price.charged(usage) if price else usage.cost
