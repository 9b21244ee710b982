"""What a run would still ask of its editor and its judge, found without asking or writing anything."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scidiagedit.editors.controls import request_for
from scidiagedit.editors.protocol import Failure
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval.plan import RunSettings, planned
from scidiagedit.eval.records import Manifest
from scidiagedit.eval.verdicts import verdicts_name
from scidiagedit.judge.verdict import estimate
from scidiagedit.llm.usage import Usage


@dataclass
class Forecast:
    manifest: Manifest
    to_edit: int = 0
    to_judge: int = 0
    editor: Usage | None = None
    """None unless the editor asks the run's own model: what a plugin or a command spends cannot be known."""
    judge: Usage | None = None


def forecast(dataset: Path, editor: str | EditorSettings | None, out: Path, **settings: Any) -> Forecast:
    """Takes the arguments of `evaluate`. Replies that a cache holds are counted, though they will be free."""
    with planned(dataset, editor, out, RunSettings(**settings)) as whole:
        manifest, judge = whole.run.manifest, whole.settings.judge
        total = Forecast(manifest, editor=Usage() if whole.editor_model else None, judge=Usage() if judge else None)
        for plan, task in ((plan, task) for task in whole.tasks() for plan in whole.repeats()):
            outcome: bytes | Failure | None = None
            if edited := plan.stored_edit(task):
                outcome = edited.record.failure or edited.data
            elif plan.editor is None:
                continue
            elif plan.editor.repeatable:
                outcome = plan.editor.edit(request_for(task, plan.editor)).outcome
            else:
                total.to_edit += 1
                if total.editor and (usage := plan.editor.estimate(request_for(task))):
                    total.editor += usage
            if isinstance(outcome, Failure) or not (judge and total.judge):
                continue
            if outcome:
                verdicts = plan.run.task(task.task_id).path / verdicts_name(plan.run, task, outcome)
                if verdicts.is_file() or plan.unreadable(task, outcome):
                    continue
            total.to_judge += 1
            total.judge += estimate(task, plan.settings.evidence, judge.settings.price)
        return total
