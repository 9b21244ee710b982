"""`draw_diagrams`."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import PositiveInt, validate_call

from scidiagedit.draw import batch
from scidiagedit.draw.summary import Summary
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY
from scidiagedit.pipeline.api.arguments import AnyModel, AnyPath, budget_of, model_in_role


@validate_call
def draw_diagrams(
    descriptions: str | Sequence[str],
    out: AnyPath,
    *,
    model: AnyModel,
    judge: AnyModel | None = None,
    rounds: PositiveInt = batch.DEFAULT_ROUNDS,
    max_cost: float | None = None,
    concurrency: PositiveInt = DEFAULT_CONCURRENCY,
    jobs: PositiveInt | None = None,
) -> Summary:
    """Draw each description in TikZ, and redraw it until it answers its questions."""
    budget = budget_of(max_cost)
    models = model_in_role(model, "editor", budget), model_in_role(judge or model, "judge", budget)
    return batch.draw(descriptions, Path(out), *models, rounds=rounds, concurrency=concurrency, jobs=jobs)
