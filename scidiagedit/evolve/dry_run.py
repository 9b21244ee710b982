"""What an evolution would still ask of its models, found without asking or writing anything."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from scidiagedit.editors.agent.arguments import TOOLS
from scidiagedit.eval.dry_run import forecast
from scidiagedit.evolve.coach import briefing
from scidiagedit.evolve.feedback import TRACE_CHARACTERS
from scidiagedit.evolve.plan import Plan, Running, planned
from scidiagedit.evolve.records import Setup
from scidiagedit.evolve.search import Search
from scidiagedit.llm.messages import CHARACTERS_PER_TOKEN, likely_tokens
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import likely_usage
from scidiagedit.llm.usage import Usage

# A patch of a few edits, before any hidden reasoning.
PATCH_TOKENS = 1500
# Enough tasks for the size of a typical one.
SAMPLE = 50


@dataclass(frozen=True)
class Outlook:
    setup: Setup
    steps: int
    tasks: int
    """That the agent is to do."""
    usage: dict[str, Usage]
    """By role."""


def outlook(
    dataset: Path, out: Path, model: Model, coach: Model, *, start: Path | None, search: Search, running: Running
) -> Outlook:
    """Steps that have a verdict are left out. Each of the rest is counted whole, with one round of the Coach."""
    plan = planned(dataset, out, model, coach, start, search, running)
    done = len(plan.folder.candidates())
    batches = plan.batches[max(0, done - 1) :]
    to_do = {"train": sum(map(len, batches)), "validation": (plan.setup.steps + 1 - done) * len(plan.validation)}
    usage = {"editor": Usage(), **({"judge": Usage()} if running.judge else {}), "Coach": _coach(plan, batches)}
    with plan.editor(plan.start, 0) as editor:
        for split, tasks in to_do.items():
            once = forecast(dataset, editor, plan.folder.work / "dry-run", split=split, **running.arguments(model))
            for role, part in (("editor", once.editor), ("judge", once.judge)):
                if part:
                    usage[role] += part.times(tasks / len(once.manifest.task_ids))
    return Outlook(plan.setup, len(batches), sum(to_do.values()), usage)


def _coach(plan: Plan, batches: list[tuple[str, ...]]) -> Usage:
    shown = plan.setup.search.demonstrations
    sizes = [
        likely_tokens([task.input_image] * 2 + [task.target_image] * shown)
        for task in islice(plan.dataset.tasks("train"), SAMPLE)
    ]
    a_task = sum(sizes) // len(sizes) + TRACE_CHARACTERS // CHARACTERS_PER_TOKEN
    a_step = likely_tokens([briefing(plan.setup, list(TOOLS)), *plan.start.files.values()])
    sent, written = sum(a_step + a_task * len(batch) for batch in batches), PATCH_TOKENS * len(batches)
    return likely_usage(plan.coach.settings.price, sent, written, len(batches))
