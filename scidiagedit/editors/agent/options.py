"""The agent's options, as `--option NAME=VALUE` or a settings file gives them."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import ConfigDict, Field, JsonValue, ValidationError

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Record, first_problem
from scidiagedit.core.phrases import did_you_mean

NO_SKILL = "none"


class Options(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    skill: str | None = None
    """A skill's folder, or `none`. The starting skill by default."""
    steps: Annotated[int, Field(ge=1, le=1000)] = 40
    """Replies of the model, for one task. An edit of several parts, with a look after each, takes about ten."""
    task_cost: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """Dollars for one task."""
    pictures: bool = True
    """False for a model that cannot see."""
    python: bool = True
    icon_model: str | None = None
    icon_price: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, JsonValue]) -> Self:
        fields = {name.strip().lower().replace("-", "_"): value for name, value in given.items()}
        for name in sorted(fields.keys() - cls.model_fields.keys()):
            raise UserError(f"the agent has no option {name}. {did_you_mean(name, cls.model_fields)}")
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise UserError(f"the agent's option {first_problem(error)}. Correct it.") from None
