"""A model as a user names it, and the client that it becomes in a role."""

from collections.abc import Mapping
from dataclasses import field, replace
from typing import TYPE_CHECKING, Any

from pydantic.dataclasses import dataclass

from scidiagedit.llm.budget import Budget
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import ModelSettings, Price, Role

if TYPE_CHECKING:
    from scidiagedit.editors.settings import EditorSettings


@dataclass(frozen=True)
class ModelSpec:
    """A model's name, with what `--price` and `--model-option` would say of it."""

    name: str
    price: tuple[float, float] | tuple[float, float, float] | tuple[float, float, float, float] | None = None
    """US dollars per million input and output tokens, then perhaps for cached input that is read and written."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Fields to send with each request, such as `temperature`."""

    def settings(self, role: Role) -> ModelSettings:
        price = Price(*self.price) if self.price else None
        return ModelSettings.for_role(role, self.name, parameters=self.options, price=price)


def spec_of(model: str | ModelSpec) -> ModelSpec:
    return ModelSpec(model) if isinstance(model, str) else model


def editor_model(editor: "EditorSettings", settings: ModelSettings, budget: Budget | None) -> Model:
    """The options in `settings` override those of the editor's settings file."""
    return Model(replace(settings, parameters={**editor.model_options, **settings.parameters}), budget)
