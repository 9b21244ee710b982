"""`evolve_skill`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import PositiveInt, validate_call

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.evolve import run as evolution
from scidiagedit.evolve.plan import Running
from scidiagedit.evolve.records import Evolution
from scidiagedit.evolve.search import Search
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY
from scidiagedit.pipeline.api.arguments import AnyModel, AnyPath, budget_of, folder_of, model_in_role, path_of


@validate_call
def evolve_skill(
    dataset: AnyPath | Dataset,
    out: AnyPath,
    *,
    model: AnyModel,
    coach: AnyModel | None = None,
    judge: AnyModel | None = None,
    skill: AnyPath | None = None,
    options: Mapping[str, Any] | None = None,
    max_cost: float | None = None,
    concurrency: PositiveInt = DEFAULT_CONCURRENCY,
    jobs: PositiveInt | None = None,
    **search: int,
) -> Evolution:
    """Evolve the agent's skill into the folder `out`. `search` has settings such as `epochs` and `batch_size`."""
    budget = budget_of(max_cost)
    running = Running(
        judge=None if judge is None else model_in_role(judge, "judge", budget),
        options=options or {},
        concurrency=concurrency,
        jobs=jobs,
    )
    models = model_in_role(model, "editor", budget), model_in_role(coach or model, "coach", budget)
    return evolution.evolve(
        folder_of(dataset),
        Path(out),
        *models,
        start=path_of(skill),
        search=Search.model_validate(search),
        running=running,
    )
