"""A judge's verdicts in a run folder, kept by the judge, the task and the output."""

from scidiagedit.benchmark.rows import task_digest
from scidiagedit.benchmark.task import Task
from scidiagedit.core.files import Document, digest
from scidiagedit.editors.output import read_output
from scidiagedit.eval.edits import KEY_LENGTH
from scidiagedit.eval.records import Run, TaskFolder, TaskResult
from scidiagedit.judge.evidence import Views, prepare
from scidiagedit.judge.judgement import Evidence, Judgement
from scidiagedit.llm.usage import Usage


class StoredVerdicts(Document):
    """`tasks/<task_id>/verdicts/<key>.json`."""

    judgement: Judgement
    usage: Usage


def verdicts_name(run: Run, task: Task, output: bytes) -> str:
    judge = run.manifest.judge
    key = digest(judge and judge.id, run.manifest.renderer, task_digest(task), output)
    return f"verdicts/{key[:KEY_LENGTH]}.json"


def stored_judgement(folder: TaskFolder) -> Judgement | None:
    """The verdicts behind the task's current result."""
    name = TaskResult.load(folder.result).verdicts
    return StoredVerdicts.load(folder.path / name).judgement if name else None


def views_of(task: Task, output: bytes, evidence: Evidence) -> Views:
    """What the judge is shown. It runs native code: call it in a worker."""
    return prepare(task, read_output(output, task.input), evidence)
