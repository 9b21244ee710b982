"""What an evolution is to do, settled before anything is spent or written. It reads no test task."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import JsonValue

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest
from scidiagedit.core.output_folder import require_free
from scidiagedit.editors.agent.editor import open_agent
from scidiagedit.editors.agent.options import NO_SKILL, Options
from scidiagedit.editors.agent.skill import STARTING_SKILL, Origin, Skill
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval.records import DatasetUsed
from scidiagedit.eval.scoring import checks_id
from scidiagedit.evolve.feedback import PROMPTS
from scidiagedit.evolve.records import Folder, Reward, Setup
from scidiagedit.evolve.search import Search
from scidiagedit.judge.judgement import Evidence
from scidiagedit.judge.verdict import judge_id, score_names
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY
from scidiagedit.llm.model import Model
from scidiagedit.svg.render import renderer_id

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Running:
    """How the agent is run and scored, whatever its model and its skill."""

    judge: Model | None = None
    evidence: Evidence = "image"
    options: Mapping[str, JsonValue] = field(default_factory=dict)
    """The agent's, other than `skill`."""
    timeout: float | None = None
    concurrency: int = DEFAULT_CONCURRENCY
    jobs: int | None = None

    def __post_init__(self) -> None:
        if Options.of(self.options).skill:
            raise UserError("this command chooses the agent's skill itself. Leave out --option skill.")
        self.editor(STARTING_SKILL)

    @property
    def reward(self) -> Reward:
        return "composite" if self.judge else "structural"

    def editor(self, skill: Path | str, name: str | None = None) -> EditorSettings:
        return EditorSettings.of(
            "agent", options={**self.options, "skill": str(skill)}, timeout=self.timeout, name=name
        )

    def arguments(self, model: Model) -> dict[str, Any]:
        """For `evaluate` and `forecast`."""
        shared = {name: getattr(self, name) for name in ("judge", "evidence", "concurrency", "jobs")}
        return {"editor_model": model, **shared}


@dataclass(frozen=True)
class Plan:
    dataset: Dataset
    folder: Folder
    setup: Setup
    start: Skill
    batches: list[tuple[str, ...]]
    validation: tuple[str, ...]
    model: Model
    coach: Model
    running: Running

    @contextmanager
    def editor(self, skill: Skill, number: int) -> Iterator[EditorSettings]:
        """The agent with a candidate. Its copy has no record of papers, or it would be refused on them."""
        with TemporaryDirectory(prefix="scidiagedit-") as name:
            Skill(skill.files).save(Path(name))
            yield self.running.editor(name, f"candidate {number}, on papers that it is evolved on")


def planned(
    dataset: Path, out: Path, model: Model, coach: Model, start: Path | None, search: Search, running: Running
) -> Plan:
    data, skill, folder = Dataset.open(dataset), Skill.load(start or STARTING_SKILL), Folder(out)
    data.require_scorable()
    train, validation = (_papers_by_task(data, split, running.reward) for split in ("train", "validation"))
    if shared := sorted(set(train.values()) & set(validation.values())):
        raise UserError(f"the paper {shared[0]} is in both train and validation. Export the dataset again.")
    if skill.papers & set(validation.values()):
        log.warning("the starting skill has met these validation papers before, so the curve flatters it.")
    info, judge, batches = data.info, running.judge, search.batches(train)
    with open_agent(running.editor(NO_SKILL), model) as agent:
        conditions = {
            "dataset": info.content_hash,
            "starting skill": skill.digest,
            "agent (its model, tools or limits)": digest(agent.identity),
            "Coach": digest(coach.settings.fingerprint, PROMPTS.fingerprint),
            "judge": judge_id(judge.settings, running.evidence) if judge else "none",
            "renderer or checks": digest(renderer_id(), checks_id()),
            **{name.replace("_", " "): str(value) for name, value in search if name != "epochs"},
        }
    papers = sorted({*skill.papers, *train.values(), *validation.values()})
    setup = Setup(
        dataset=DatasetUsed(
            name=info.name, hash=info.content_hash, origin=info.origin, split="validation", tasks=len(validation)
        ),
        editor=model.name,
        coach=coach.name,
        judge=judge.name if judge else None,
        reward=running.reward,
        search=search,
        steps=len(batches),
        origin=Origin(papers=tuple(papers), model=model.name, dataset=info.name),
        conditions=conditions,
    )
    _require_ours(folder, setup)
    return Plan(data, folder, setup, skill, batches, tuple(validation), model, coach, running)


def _papers_by_task(data: Dataset, split: str, reward: Reward) -> dict[str, str]:
    """Of the tasks to which the reward applies."""
    papers = {task.task_id: task.provenance.paper for task in data.tasks(split) if _rewards(task, reward)}
    needs = "checklist questions" if reward == "composite" else "change checks"
    if not data.count(split):
        raise UserError(f"the {split} split of {data.folder} has no tasks. Evolving needs train and validation tasks.")
    if not papers:
        advice = "Leave out --judge" if reward == "composite" else "Add --judge"
        raise UserError(f"no {split} task of {data.folder} has {needs}, which {reward} needs. {advice}.")
    if left_out := data.count(split) - len(papers):
        log.warning("%d %s tasks have no %s, and are left out.", left_out, split, needs)
    return papers


def _rewards(task: Task, reward: Reward) -> bool:
    if reward == "composite":
        return reward in score_names(task)
    return task.annotation.landmarks is not None and any(check.role == "change" for check in task.annotation.checks)


def _require_ours(folder: Folder, setup: Setup) -> None:
    if not folder.setup.is_file():
        # A kill before the first write leaves an empty work folder, or one with a hidden file.
        require_free(folder.out, "an evolved skill", but=folder.work)
        return
    earlier = Setup.load(folder.setup)
    changed = [name for name, value in setup.conditions.items() if earlier.conditions.get(name) != value]
    # What has had no effect yet can be corrected, such as a mistyped name of a model.
    if folder.verdict(0).is_file() and changed and (changed != ["Coach"] or folder.proposal(1).is_file()):
        raise UserError(
            f"{folder.out} was begun with another {changed[0]}, so its scores would not be comparable. "
            "Use the same settings to go on, or choose a new folder for --out."
        )
    if folder.verdict(setup.steps + 1).is_file():
        raise UserError(f"{folder.out} has gone further than that. Give --epochs {earlier.search.epochs} or more.")
