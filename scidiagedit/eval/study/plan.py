"""Which tasks a study shows, in which order and on which side, and the votes that it keeps."""

import re
import secrets
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, get_args

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, Record, digest, write_atomic
from scidiagedit.core.output_folder import require_free
from scidiagedit.eval.records import DatasetUsed, Run, TaskResult

# As in the paper.
DEFAULT_TASKS = 30
PLAN_FILE = "study.json"
PARTICIPANT = re.compile("[0-9a-f]{32}")

Criterion = Literal["polish", "faithfulness"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
Which = Literal[0, 1]
"""One of the two runs, in the order of `Plan.editors`."""


class Trial(Record):
    task_id: str
    paper: str
    instruction: str
    outputs: tuple[str, str]
    """Digests of the two pictures that people see."""


class Plan(Document):
    editors: tuple[str, str]
    dataset: DatasetUsed
    trials: tuple[Trial, ...]
    failed: tuple[int, int]
    """For each run, how many tasks could not be drawn because its editor failed on them."""
    secret: str
    """Decides the sides. It never reaches a browser."""


class Vote(Document):
    participant: str
    task_id: str
    left: Which
    preferred: dict[Criterion, Which]


@dataclass(frozen=True)
class Study:
    folder: Path
    plan: Plan
    runs: tuple[Run, Run]

    @classmethod
    def of(cls, first: Run, second: Run, folder: Path, tasks: int | None = None) -> Self:
        """The study in `folder`, or a new one that `save` will put there. Votes only ever meet their own pictures."""
        one, other = sorted((first, second), key=_identity)
        stored = Plan.load(folder / PLAN_FILE) if (folder / PLAN_FILE).exists() else None
        if stored is None:
            require_free(folder, "a study")
        if stored is None or not any(folder.glob("votes/*/*.json")):
            wanted = tasks or (len(stored.trials) if stored else DEFAULT_TASKS)
            return cls(
                folder, _plan(one, other, wanted, stored.secret if stored else secrets.token_hex()), (one, other)
            )
        if tasks is not None and len(_plan(one, other, tasks, stored.secret).trials) != len(stored.trials):
            raise UserError(f"{folder} has votes on {len(stored.trials)} tasks. Drop --tasks, or choose another --out.")
        for runs in ((one, other), (other, one)):
            if all(_digests(runs, trial.task_id) == trial.outputs for trial in stored.trials):
                return cls(folder, stored, runs)
        raise UserError(f"the votes in {folder} are about other outputs than these runs'. Choose another --out.")

    def save(self) -> None:
        """Copy the pictures, so that a run that changes meanwhile does not change what people see."""
        self.plan.save(self.folder / PLAN_FILE)
        for trial in self.plan.trials:
            first, second = (run.task(trial.task_id) for run in self.runs)
            write_atomic(self.picture(trial, "input"), first.picture("input").read_bytes())
            write_atomic(self.picture(trial, 0), first.picture("output").read_bytes())
            write_atomic(self.picture(trial, 1), second.picture("output").read_bytes())

    def picture(self, trial: Trial, which: Which | Literal["input"]) -> Path:
        return self.folder / "pictures" / f"{self.plan.trials.index(trial) + 1}-{which}.png"

    def enrol(self, name: str) -> str:
        """A participant's id. The same name gives the same id, and the name itself is not kept."""
        participant = digest(self.plan.secret, " ".join(unicodedata.normalize("NFKC", name).casefold().split()))[:32]
        (self.folder / "votes" / participant).mkdir(parents=True, exist_ok=True)
        return participant

    def is_enrolled(self, participant: str) -> bool:
        return bool(PARTICIPANT.fullmatch(participant)) and (self.folder / "votes" / participant).is_dir()

    def schedule(self, participant: str) -> list[tuple[Trial, Which]]:
        """The trials in this person's own order, each with the run on the left. Each run has the left for half."""

        def chance(*about: str) -> int:
            return int(digest(self.plan.secret, participant, *about), 16)

        dealt = sorted(self.plan.trials, key=lambda trial: chance("side", trial.task_id))
        sides: list[tuple[Trial, Which]] = [
            (trial, 1 if place % 2 else 0) for place, trial in enumerate(dealt, start=chance("first") % 2)
        ]
        return sorted(sides, key=lambda side: chance("order", side[0].task_id))

    def answered(self, participant: str) -> list[int]:
        """The places in this person's schedule, from 1, that have a vote."""
        places = enumerate(self.schedule(participant), start=1)
        return [place for place, (trial, _) in places if self.vote_file(participant, trial).exists()]

    def vote_file(self, participant: str, trial: Trial) -> Path:
        """One for each person and trial, so a correction replaces the vote before it."""
        return self.folder / "votes" / participant / f"{self.plan.trials.index(trial) + 1}.json"

    def votes(self) -> list[Vote]:
        return [Vote.load(path) for path in sorted(self.folder.glob("votes/*/[!.]*.json"))]


def _identity(run: Run) -> tuple[str, str]:
    return run.manifest.editor.name, str(run.folder.resolve())


def _plan(first: Run, second: Run, tasks: int, secret: str) -> Plan:
    if first.folder.samefile(second.folder):
        raise UserError(f"both runs are {first.folder}. Name two different runs.")
    ours, theirs = first.manifest.conditions(), second.manifest.conditions()
    for condition in ("dataset", "renderer"):
        if ours[condition] != theirs[condition]:
            raise UserError(
                f"{first.folder} and {second.folder} differ in their {condition}. Run both on the same one."
            )
    results, others = _scored(first), _scored(second)
    shared = results.keys() & others.keys()
    # By a hash of the id, so that the sample owes nothing to the scores.
    chosen = sorted((t for t in shared if not results[t].failure and not others[t].failure), key=digest)[:tasks]
    if not chosen:
        raise UserError(f"there is no task for which both {first.folder} and {second.folder} have an output.")
    trials = []
    for task_id in chosen:
        if (outputs := _digests((first, second), task_id)) is None:
            raise UserError(f"a picture of {task_id} is missing from a run. Run its `eval` command again.")
        result = results[task_id]
        trials.append(
            Trial(task_id=task_id, paper=result.provenance.paper, instruction=result.instruction, outputs=outputs)
        )
    names = first.manifest.editor.name, second.manifest.editor.name
    if names[0] == names[1]:
        names = f"{names[0]} ({first.folder})", f"{names[1]} ({second.folder})"
    failed = sum(bool(results[t].failure) for t in shared), sum(bool(others[t].failure) for t in shared)
    return Plan(editors=names, dataset=first.manifest.dataset, trials=tuple(trials), failed=failed, secret=secret)


def _scored(run: Run) -> dict[str, TaskResult]:
    return {result.task_id: result for result in run.results() if result.unscored is None}


def _digests(runs: tuple[Run, Run], task_id: str) -> tuple[str, str] | None:
    first, second = (run.task(task_id).picture("output") for run in runs)
    return (digest(first.read_bytes()), digest(second.read_bytes())) if first.is_file() and second.is_file() else None
