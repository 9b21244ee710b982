"""The paper's transfer table: each backbone on the test split with no skill, its own, and the other backbones'."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest, locked, write_atomic
from scidiagedit.core.parallel import Workers
from scidiagedit.editors.agent.options import NO_SKILL
from scidiagedit.editors.agent.skill import ORIGIN, STARTING_SKILL, Skill
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval.dry_run import Forecast, forecast
from scidiagedit.eval.records import Run, Summary, samples
from scidiagedit.eval.run import evaluate
from scidiagedit.eval.statistics import MIN_PAPERS, Estimate, paired_difference
from scidiagedit.evolve.plan import Running
from scidiagedit.evolve.transfer_table import Kind, Row, Table, markdown
from scidiagedit.llm.model import Model

JUDGED_SCORES = ("composite", "semantic", "instruction_win", "aesthetic_win")
CHECKED_SCORES = ("structural", "verified", "preserved")
TABLE = "transfer"


@dataclass(frozen=True)
class Arm:
    """One run of the table."""

    model: Model
    kind: Kind
    label: str
    editor: EditorSettings
    folder: Path


def backbones_of(skills: Sequence[Path]) -> list[str]:
    """The model that each skill was evolved for."""
    origins = [Skill.load(path).origin for path in skills]
    if None in origins:
        path = skills[origins.index(None)]
        raise UserError(f"{path} has no {ORIGIN}, so it was not evolved. Score it with `scidiagedit eval`.")
    return [origin.model for origin in origins if origin]


def transfer(
    dataset: Path,
    skills: Sequence[Path],
    models: Sequence[Model],
    out: Path,
    running: Running,
    *,
    starting: bool = True,
) -> Table:
    """Run every model with every skill, and write the table to `out`. Running it again resumes it."""
    foresee(dataset, skills, models, out, running, starting=starting)  # whatever is refused is refused before any cost
    arms = _arms(skills, models, out, running, starting)
    with locked(out), Workers(running.jobs) as workers:
        for suffix in (".json", ".md"):
            (out / TABLE).with_suffix(suffix).unlink(missing_ok=True)
        summaries = [
            evaluate(dataset, arm.editor, arm.folder, split="test", workers=workers, **running.arguments(arm.model))
            for arm in arms
        ]
        names = JUDGED_SCORES if running.judge else CHECKED_SCORES
        rows = [_row(arm, summary, arms, names, out) for arm, summary in zip(arms, summaries, strict=True)]
        table = Table(dataset=summaries[0].dataset, judge=summaries[0].judge, scores=names, rows=tuple(rows))
        write_atomic(out / f"{TABLE}.md", markdown(table))
        table.save(out / f"{TABLE}.json")
    return table


def foresee(
    dataset: Path,
    skills: Sequence[Path],
    models: Sequence[Model],
    out: Path,
    running: Running,
    *,
    starting: bool = True,
) -> list[Forecast]:
    """What each run of `transfer` would still ask of the models."""
    return [
        forecast(dataset, arm.editor, arm.folder, split="test", **running.arguments(arm.model))
        for arm in _arms(skills, models, out, running, starting)
    ]


def _arms(skills: Sequence[Path], models: Sequence[Model], out: Path, running: Running, starting: bool) -> list[Arm]:
    skills = list({path.resolve(): path for path in skills}.values())
    owners, arms = backbones_of(skills), []
    for model in models:
        wanted: list[tuple[Kind, str, Path | str]] = [("none", "no skill", NO_SKILL)]
        wanted += [("starting", "starting skill", STARTING_SKILL)] if starting else []
        for owner, path in sorted(zip(owners, skills, strict=True), key=lambda pair: pair[0] != model.name):
            which = f" ({path})" if owners.count(owner) > 1 else ""
            own = owner == model.name
            label = f"own skill{which}" if own else f"transferred from {owner}{which}"
            wanted.append(("own" if own else "transferred", label, path.resolve()))
        for kind, label, skill in wanted:
            name = f"{model.name}, {label}"
            folder = f"{re.sub(r'[^A-Za-z0-9.]+', '-', name)[:80].strip('-.')}-{digest(name)[:6]}"
            arms.append(Arm(model, kind, label, running.editor(skill, f"agent ({name})"), out / "runs" / folder))
    return arms


def _row(arm: Arm, summary: Summary, arms: Sequence[Arm], names: Sequence[str], out: Path) -> Row:
    baselines = {each.kind: each for each in arms if each.model is arm.model}

    def gain(over: Kind) -> dict[str, Estimate]:
        if over not in baselines or arm.kind in ("none", over):
            return {}
        ours, theirs = (Run.open(each.folder).results() for each in (arm, baselines[over]))
        gains = {}
        for name in names:
            first, second = samples(ours, name), samples(theirs, name)
            if both := {each.task_id for each in first} & {each.task_id for each in second}:
                found = paired_difference(*([s for s in side if s.task_id in both] for side in (first, second)))
                # A bootstrap only repeats the papers that it has. If they are few, or all agree, it bounds nothing.
                is_bounded = found.papers >= MIN_PAPERS and found.low < found.high
                gains[name] = found if is_bounded else found.model_copy(update={"low": -1.0, "high": 1.0})
        return gains

    return Row(
        backbone=arm.model.name,
        kind=arm.kind,
        skill=arm.label,
        run=arm.folder.relative_to(out).as_posix(),
        failed=summary.failed,
        partial=summary.partial,
        scores={name: summary.scores[name] for name in names if name in summary.scores},
        over_none=gain("none"),
        over_starting=gain("starting"),
    )
