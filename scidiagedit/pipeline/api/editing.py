"""`edit_figure`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import validate_call

from scidiagedit.pipeline import edit as editing
from scidiagedit.pipeline.api.arguments import AnyModel, AnyPath, budget_of, model_in_role


@validate_call
def edit_figure(
    figure: AnyPath,
    instruction: str,
    out: AnyPath,
    *,
    model: AnyModel,
    options: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    max_cost: float | None = None,
    overwrite: bool = False,
) -> editing.EditedFigure:
    """Have the agent edit one figure. A before/after picture and a report are written beside `out`."""
    agent = model_in_role(model, "editor", budget_of(max_cost))
    return editing.edit_figure(
        Path(figure), instruction, Path(out), agent, options=options, timeout=timeout, overwrite=overwrite
    )
