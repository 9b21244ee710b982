"""The options that every command with a model shares."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from scidiagedit.core.errors import UserError

if TYPE_CHECKING:
    from scidiagedit.llm.model import Model
    from scidiagedit.llm.settings import ModelSettings, Price, Role

PANEL = "Models, at $OPENAI_BASE_URL with $OPENAI_API_KEY"

Prices = Annotated[
    list[str] | None,
    typer.Option(
        "--price",
        metavar="IN/OUT",
        help="Dollars per million input and output tokens, such as 5/25. Add the price of cached input, and of "
        "writing it, if not a tenth and 1.25 times the first: 5/25/2.5/5. For one role: judge=5/25.",
        rich_help_panel=PANEL,
    ),
]
Parameters = Annotated[
    list[str] | None,
    typer.Option(
        "--model-option",
        metavar="NAME=VALUE",
        help="A field to send with each request, such as temperature=0. For one role: judge.temperature=0.",
        rich_help_panel=PANEL,
    ),
]
MaxCost = Annotated[
    float | None,
    typer.Option(
        "--max-cost",
        metavar="DOLLARS",
        help="Stop before spending more than this. Needs --price.",
        rich_help_panel=PANEL,
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Estimate calls, tokens and cost, and stop.", rich_help_panel=PANEL)
]
Evidence = Annotated[
    Literal["image", "code", "both"],
    typer.Option(help="What the judge answers the checklist from.", rich_help_panel=PANEL),
]


def model_name(help: str, default: str | bool = False) -> Any:
    return typer.Option(metavar="NAME", help=help, show_default=default, rich_help_panel=PANEL)


Judge = Annotated[str | None, model_name("A vision model that judges the outputs.")]
Annotator = Annotated[str | None, model_name("A vision model that rewrites instructions and questions.")]


class Models:
    """Makes each role's model from the shared options. All of them draw on one budget.

    A command with several models in one role gives their `names`, so that each can have a price and options of its own.
    """

    def __init__(
        self,
        prices: Sequence[str] | None = None,
        parameters: Sequence[str] | None = None,
        max_cost: float | None = None,
        names: Collection[str] = (),
    ) -> None:
        from scidiagedit.llm.budget import Budget
        from scidiagedit.llm.settings import ROLES

        self.budget = None if max_cost is None else Budget(max_cost)
        owners = (*ROLES, *(name.lower() for name in names))
        self._prices = dict(_price(text, owners) for text in prices or ())
        self._parameters = [_parameter(text, owners) for text in parameters or ()]

    def settings(self, role: "Role", name: str) -> "ModelSettings":
        from scidiagedit.llm.settings import ModelSettings

        owners = ("", role, name.lower())
        parameters = {key: value for owner in owners for to, key, value in self._parameters if to == owner}
        price = next((self._prices[owner] for owner in reversed(owners) if owner in self._prices), None)
        return ModelSettings.for_role(role, name, parameters=parameters, price=price)

    def model(self, role: "Role", name: str, *, cache: bool | str = True) -> "Model":
        settings = self.settings(role, name)
        from scidiagedit.llm.model import Model

        return Model(settings, self.budget, cache=cache)


def editor_options(written: Sequence[str] | None) -> dict[str, Any]:
    """From each `--option NAME=VALUE`."""
    options = {}
    for name, equals, value in (text.partition("=") for text in written or ()):
        if not (name.strip() and equals):
            raise UserError("write each --option as NAME=VALUE, like --option steps=60.")
        options[name.strip().replace("-", "_")] = _value(value)
    return options


def _value(written: str) -> Any:
    with suppress(ValueError):
        return json.loads(written.lower() if written.lower() in ("true", "false") else written)
    return written


def _price(text: str, roles: Collection[str]) -> tuple[str, "Price"]:
    from scidiagedit.llm.settings import Price

    role, _, rates = text.rpartition("=")
    return _role(role, roles, f"--price {text}"), Price.read(rates, f"--price {text}")


def _parameter(text: str, roles: Collection[str]) -> tuple[str, str, Any]:
    name, _, written = text.partition("=")
    role, _, key = name.strip().rpartition(".")
    if not (key and written):
        raise UserError(f"--model-option {text}: write a name and a value, like temperature=0.")
    return _role(role, roles, f"--model-option {name}"), key, _value(written)


def _role(written: str, roles: Collection[str], option: str) -> str:
    role = written.strip().lower()
    if role and role not in roles:
        raise UserError(f"{option}: {written} is not a role. The roles are {', '.join(roles)}.")
    return role
