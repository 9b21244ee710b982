"""The plain values that several functions take."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from scidiagedit.llm.budget import Budget
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import Role
from scidiagedit.pipeline.models import ModelSpec, spec_of

if TYPE_CHECKING:
    from scidiagedit.benchmark.dataset import Dataset

AnyPath: TypeAlias = str | Path
AnyModel: TypeAlias = str | ModelSpec


def model_in_role(model: AnyModel, role: Role, budget: Budget | None, cache: bool | str = True) -> Model:
    return Model(spec_of(model).settings(role), budget, cache=cache)


def budget_of(max_cost: float | None) -> Budget | None:
    return None if max_cost is None else Budget(max_cost)


def folder_of(dataset: "AnyPath | Dataset") -> Path:
    return Path(dataset) if isinstance(dataset, str | Path) else dataset.folder


def path_of(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def several(paths: AnyPath | Iterable[AnyPath]) -> list[AnyPath]:
    return [paths] if isinstance(paths, str | Path) else list(paths)
