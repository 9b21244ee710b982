"""What a run folder holds, and how it is read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import JsonValue

from scidiagedit.benchmark.info import ORIGINS, Origin
from scidiagedit.benchmark.task import Provenance
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, Record, digest
from scidiagedit.editors.protocol import Failure, FailureCategory
from scidiagedit.edits.tiers import Tier
from scidiagedit.edits.types import EditType
from scidiagedit.eval.statistics import Estimate, Sample

CheckScore = Literal["verified", "preserved", "structural", "solved", "editable"]
JudgeScore = Literal["semantic", "open_ended", "instruction_win", "aesthetic_win", "composite"]
CHECK_SCORES: tuple[str, ...] = get_args(CheckScore)
JUDGE_SCORES: tuple[str, ...] = get_args(JudgeScore)
SCORES = CHECK_SCORES + JUDGE_SCORES
RANKING_SCORES = ("composite", "solved")
"""With a judge, and without."""


class EditorUsed(Record):
    name: str
    """What tables call it."""
    spec: str
    """As it was named to `eval`. It may hold a local path or a command, so it is not for publication."""
    options: dict[str, JsonValue]
    """Values that look like secrets are masked."""
    model: str | None = None
    fingerprint: str
    """A digest of its settings and its round."""
    control: bool = False
    """True for the built-in `identity` and `oracle`, which are shown but never ranked."""


class DatasetUsed(Record):
    name: str
    hash: str
    origin: Origin
    split: str
    tasks: int
    """How many tasks the split has, whether or not the run asked for all of them."""

    @property
    def origin_phrase(self) -> str:
        return ORIGINS[self.origin]


class JudgeUsed(Record):
    model: str
    evidence: str
    id: str
    """A digest of the model, its settings and the prompts."""


class Manifest(Document):
    """`run.json`: what was run on what."""

    FORMAT_VERSION = 2

    editor: EditorUsed
    dataset: DatasetUsed
    task_ids: tuple[str, ...]
    """The tasks that the run asked for, sorted."""
    judge: JudgeUsed | None
    renderer: str
    checks_version: str
    release: str
    """The version of scidiagedit."""
    dataset_folder: str | None = None
    """Where the dataset was, so that `submit` can find it. It is not for publication."""
    repeats: int = 1
    """How many times each task is edited. The run itself is the first."""

    def conditions(self) -> dict[str, str]:
        """What two runs must share for their scores to be comparable, by a name fit for a message."""
        return {
            "dataset": self.dataset.hash,
            "tasks": digest(self.task_ids),
            "judge or prompts": self.judge.id if self.judge else "none",
            "renderer": self.renderer,
            "checks": self.checks_version,
        }

    @property
    def key(self) -> str:
        """Marks the results that belong to this run, and not to an earlier one in the same folder."""
        return digest(self.conditions(), self.editor.fingerprint)


class TaskResult(Document):
    """`tasks/<task_id>/result.json`."""

    FORMAT_VERSION = 2

    run: str
    """`Manifest.key`."""
    task_id: str
    provenance: Provenance
    instruction: str
    edit_types: tuple[EditType, ...]
    """The distinct types of the task's claims."""
    tier: Tier | None = None
    supplied: tuple[str, ...] = ()
    """The names of the task's supplied pictures."""
    scores: dict[str, float]
    """A score that does not apply to this task, or that is still to be judged, is absent."""
    verified_by_type: dict[EditType, float] = {}  # noqa: RUF012 (pydantic copies defaults)
    """`verified` over the checks of one type's claims."""
    ties: dict[str, float] = {}  # noqa: RUF012
    """For each win rate, the share of its comparisons that were ties."""
    extra: dict[str, float] = {}  # noqa: RUF012
    """From a scorer plugin, outside the ranking."""
    output: str | None = None
    """The file that was scored."""
    edit: str | None = None
    verdicts: str | None = None
    """These three are paths within the task's folder."""
    failure: Failure | None = None
    """The editor failed, and every score that applies is 0."""
    unjudged: str | None = None
    """Why the judge gave no verdict. The scores that need no model stand."""
    unscored: str | None = None
    """Why there are no scores, through no fault of the editor."""
    seconds: float | None = None
    """The time that the editor took, if it ran here."""
    edit_cost: float | None = None
    judge_cost: float | None = None
    """In US dollars, or None if unknown. A stored answer counts with what it took when it was first made."""


class Spread(Record):
    """One score over a run's repeats."""

    means: tuple[float, ...]
    """Each repeat's mean over the tasks."""
    sd: float
    """Their sample standard deviation."""
    overall: Estimate
    """The mean over tasks of each task's mean over the repeats."""


class Repeats(Record):
    count: int
    partial: str | None
    """Why tasks are left out, if so. A task counts only if every repeat has its score."""
    scores: dict[str, Spread]
    pass_at: dict[int, Estimate]
    """For each k, the chance that at least one of k tries solves a task."""
    edit_cost: float | None
    judge_cost: float | None


class Summary(Document):
    """`summary.json`. Its scores and counts are those of the first repeat."""

    FORMAT_VERSION = 2

    editor: str
    dataset: DatasetUsed
    judge: str | None
    tasks: int
    """How many the run asked for."""
    failed: int
    unjudged: int
    unscored: int
    """Tasks that were not reached, or that met a fault of the harness or of a provider."""
    partial: str | None
    """Why the run cannot be ranked, if so."""
    failures: dict[FailureCategory, int]
    scores: dict[str, Estimate]
    by_tier: dict[Tier, dict[str, Estimate]] = {}  # noqa: RUF012
    """`scores`, over the tasks of each tier."""
    ties: dict[str, float]
    extra: dict[str, Estimate]
    seconds_per_task: float | None
    edit_cost: float | None
    judge_cost: float | None
    repeats: Repeats | None = None


@dataclass(frozen=True)
class TaskFolder:
    """One task's files in a run."""

    path: Path

    @property
    def result(self) -> Path:
        return self.path / "result.json"

    @property
    def checks(self) -> Path:
        return self.path / "checks.json"

    @property
    def svg(self) -> Path:
        """An SVG output with its panels embedded, for people to open."""
        return self.path / "output.svg"

    def picture(self, which: Literal["input", "output", "target"]) -> Path:
        """The scoring renderer's PNG. A failed task has none of its output."""
        return self.path / "pictures" / f"{which}.png"

    def supplied(self, name: str) -> Path:
        return self.path / "supplied" / name


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not (folder / "run.json").is_file():
            raise UserError(f"{folder} is not a run. Make one with `scidiagedit eval DATASET --editor NAME --out RUN`.")
        return cls(folder, Manifest.load(folder / "run.json"))

    def repeats(self) -> list[Self]:
        """This run, then each further repeat, which is a run of its own within it."""
        runs, editor = [self], self.manifest.editor
        for number in range(2, self.manifest.repeats + 1):
            again = editor.model_copy(update={"fingerprint": digest(editor.fingerprint, number)})
            manifest = self.manifest.model_copy(update={"editor": again, "repeats": 1})
            runs.append(type(self)(self.folder / "repeats" / str(number), manifest))
        return runs

    def task(self, task_id: str) -> TaskFolder:
        return TaskFolder(self.folder / "tasks" / task_id)

    def results(self) -> list[TaskResult]:
        """The results that there are so far, by task id."""
        return list(self.results_of(self.manifest.task_ids))

    def results_of(self, task_ids: Iterable[str]) -> Iterator[TaskResult]:
        key, paths = self.manifest.key, (self.task(task_id).result for task_id in task_ids)
        results = (TaskResult.load(path) for path in paths if path.is_file())
        return (result for result in results if result.run == key)

    def output(self, result: TaskResult) -> Path | None:
        """The SVG or raster file that the editor returned. An SVG may name the input's panels."""
        return self.task(result.task_id).path / result.output if result.output else None


def samples(results: Iterable[TaskResult], score: str) -> list[Sample]:
    """The values of `score`, for the tasks that it applies to."""
    return [Sample(r.task_id, r.provenance.paper, r.scores[score]) for r in results if score in r.scores]
