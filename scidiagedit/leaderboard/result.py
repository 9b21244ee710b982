"""The publishable form of a run: its scores task by task, with no figure, path, option or error text."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Annotated, Self, TypeVar

from pydantic import Field, ValidationError, model_validator

from scidiagedit.benchmark.local_paths import without_folders
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Document, Record, digest, first_problem, write_atomic
from scidiagedit.editors.protocol import FailureCategory
from scidiagedit.edits.tiers import Tier
from scidiagedit.edits.types import EditType
from scidiagedit.eval.records import SCORES, DatasetUsed, JudgeUsed, Run, TaskResult
from scidiagedit.eval.statistics import Estimate, Sample
from scidiagedit.eval.summary import by_tier

# A task takes about 500 bytes, so this is room for 60,000 of them.
MAX_RESULT_BYTES = 32 * 2**20
# Far below the three decimals that tables show, and far above the rounding that differs between machines.
TOLERANCE = 1e-6
# A name, a link or a sentence.
LONGEST_LINE = 500
RESULTS_FOLDER = "results"

Key = TypeVar("Key", bound=str)
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, le=1e9)]
Line = Annotated[str, Field(min_length=1, max_length=LONGEST_LINE)]


class Entrant(Record):
    """What the submitter says about the editor."""

    name: Line
    model: Line | None = None
    control: bool = False
    by: Line | None = None
    url: Annotated[str, Field(pattern=r"^https?://\S+$", max_length=LONGEST_LINE)] | None = None
    note: Line | None = None


class TaskScores(Record):
    task_id: str
    paper: str
    subject: str | None = None
    edit_types: tuple[EditType, ...] = ()
    tier: Tier | None = None
    scores: dict[str, Share]
    verified_by_type: dict[EditType, Share] = {}  # noqa: RUF012 (pydantic copies defaults)
    ties: dict[str, Share] = {}  # noqa: RUF012
    extra: dict[str, Annotated[float, Field(ge=0, le=100)]] = {}  # noqa: RUF012
    raster: bool = False
    failure: FailureCategory | None = None
    seconds: Amount | None = None
    edit_cost: Amount | None = None
    judge_cost: Amount | None = None
    evidence: str | None = None
    """In a submission, a digest of the task's output and verdicts."""

    @model_validator(mode="after")
    def _a_failure_scores_0(self) -> Self:
        if self.failure and any(self.scores.values()):
            raise ValueError(f"{self.task_id} failed, but has a score")
        return self

    @classmethod
    def of(cls, result: TaskResult) -> Self:
        return cls(
            paper=result.provenance.paper,
            subject=result.provenance.subject,
            raster=result.output is not None and result.failure is None and not result.output.endswith(".svg"),
            failure=result.failure.category if result.failure else None,
            **result.model_dump(include=cls.model_fields.keys() - {"failure"}),
        )


class Result(Document):
    """One run, as a leaderboard and a submission hold it."""

    FORMAT_VERSION = 2

    editor: Entrant
    dataset: DatasetUsed
    judge: JudgeUsed | None
    renderer: str
    checks_version: str
    release: str
    run: str
    """A digest of the run's settings, by which a submission is matched with its run."""
    unjudged: int = Field(default=0, ge=0)
    scores: dict[str, Share]
    """The means of the tasks' scores, for whoever reads the file."""
    by_tier: dict[Tier, dict[str, Estimate]] = {}  # noqa: RUF012
    """The same for each tier, with intervals."""
    tasks: tuple[TaskScores, ...]

    @classmethod
    def of(cls, run: Run) -> Self:
        try:
            return cls._of(run)
        except ValidationError as error:
            raise ItemError(f"{run.folder} cannot be listed ({first_problem(error)}). Run `eval` again.") from None

    @classmethod
    def _of(cls, run: Run) -> Self:
        manifest, editor, judge = run.manifest, run.manifest.editor, run.manifest.judge
        scored = [(TaskScores.of(each), each.unjudged is not None) for each in scored_results(run, manifest.task_ids)]
        tasks = tuple(task for task, _ in scored)
        result = cls(
            editor=Entrant(
                name=without_folders(editor.name)[:LONGEST_LINE],
                model=without_folders(editor.model) if editor.model else None,
                control=editor.control,
            ),
            dataset=manifest.dataset,
            judge=judge.model_copy(update={"model": without_folders(judge.model)}) if judge else None,
            renderer=manifest.renderer,
            checks_version=manifest.checks_version,
            release=manifest.release,
            run=manifest.key[:16],
            unjudged=sum(unjudged for _, unjudged in scored),
            scores=means(tasks),
            tasks=tasks,
        )
        return result.model_copy(update={"by_tier": result.tiers_from_tasks()})

    @classmethod
    def load(cls, path: Path) -> Self:
        if path.stat().st_size > MAX_RESULT_BYTES:
            raise ItemError(f"{path} is not a result file: it is larger than {MAX_RESULT_BYTES >> 20} MiB.")
        try:
            return super().load(path)
        except (RecursionError, OverflowError):
            raise ItemError(f"{path} is not a result file. Make one with `scidiagedit submit`.") from None

    def save(self, path: Path) -> None:
        """One line a task, so that a pull request can be read."""
        head = {"format_version": self.FORMAT_VERSION, **self.model_dump(mode="json", exclude={"tasks"})}
        opening = json.dumps(head, indent=1, ensure_ascii=False).removesuffix("\n}")
        lines = ",\n".join(f"  {task.model_dump_json(exclude_defaults=True)}" for task in self.tasks)
        write_atomic(path, f'{opening},\n "tasks": [\n{lines}\n ]\n}}\n')

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if len({task.task_id for task in self.tasks}) != len(self.tasks):
            raise ValueError("a task is listed twice")
        if len(self.tasks) > self.dataset.tasks:
            raise ValueError("it lists more tasks than its split has")
        if difference := first_difference(self.scores, means(self.tasks)):
            raise ValueError(f"the means do not follow from the tasks: {difference}")
        return self

    @property
    def checksum(self) -> str:
        return digest(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def ranked_by(self) -> str:
        if self.judge:
            return "composite"
        # Release 0.1 had no `solved`.
        return "structural" if "structural" in self.scores and "solved" not in self.scores else "solved"

    @property
    def partial(self) -> str | None:
        """What the run lacks, if it is not finished."""
        if len(self.tasks) < self.dataset.tasks:
            return f"scored on {len(self.tasks)} of {self.dataset.tasks} tasks"
        return f"{self.unjudged} of {len(self.tasks)} tasks not judged" if self.unjudged else None

    def conditions(self) -> dict[str, str]:
        """What must be equal for scores to be compared, by a name fit for a message."""
        tasks = sorted((task.task_id, task.paper) for task in self.tasks)
        lacking = sorted(task.task_id for task in self.tasks if self.ranked_by not in task.scores)
        return {
            "dataset": self.dataset.hash,
            "tasks": self.dataset.split if self.partial else digest(tasks),
            # Whatever a file says of its checks, a board has one ranking score.
            "ranking score": digest(self.ranked_by, lacking),
            "judge or prompts": self.judge.model_dump_json() if self.judge else "none",
            "renderer": self.renderer,
            "checks": self.checks_version,
        }

    def tiers_from_tasks(self) -> dict[Tier, dict[str, Estimate]]:
        """What `by_tier` must be."""
        return by_tier({task.task_id: task.tier for task in self.tasks}, SCORES, self.samples)

    def samples(self, score: str) -> list[Sample]:
        return [Sample(task.task_id, task.paper, task.scores[score]) for task in self.tasks if score in task.scores]


def result_files(folder: Path) -> list[Path]:
    """Those in a folder of submissions, or in the `results` folder of a leaderboard."""
    inner = folder / RESULTS_FOLDER
    return sorted(path for path in (inner if inner.is_dir() else folder).glob("[!.]*.json") if path.is_file())


def scored_results(run: Run, task_ids: Iterable[str]) -> Iterator[TaskResult]:
    """One at a time, as each holds its paper's captions."""
    return (result for result in run.results_of(task_ids) if result.unscored is None)


def means(tasks: tuple[TaskScores, ...]) -> dict[str, float]:
    columns = {name: [task.scores[name] for task in tasks if name in task.scores] for name in SCORES}
    return {name: fmean(values) for name, values in columns.items() if values}


def first_difference(stated: Mapping[Key, float], found: Mapping[Key, float]) -> str | None:
    """The first score that is stated otherwise than it was found, in words."""
    for name in {**found, **stated}:
        if name not in stated or name not in found or not math.isclose(stated[name], found[name], abs_tol=TOLERANCE):
            said, real = (f"{scores[name]:.6g}" if name in scores else "absent" for scores in (stated, found))
            return f"{name} is stated as {said}, but is {real}"
    return None
