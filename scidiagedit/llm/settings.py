"""Which model a role uses, and where. Settings hold no secret, so they can be stored and pickled."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import JsonValue

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest

Role = Literal["editor", "judge", "annotator", "coach"]
ROLES: tuple[Role, ...] = get_args(Role)

SHARED_URL = "OPENAI_BASE_URL"
SHARED_KEY = "OPENAI_API_KEY"
# Fields that the client fills in, or that would change the shape of the reply.
RESERVED_PARAMETERS = frozenset({"model", "messages", "prompt", "image", "response_format", "stream", "n", "tools"})


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float

    def __post_init__(self) -> None:
        if not all(math.isfinite(rate) and rate >= 0 for rate in (self.input, self.output)):
            raise UserError("a price must be zero or more dollars per million tokens.")

    @classmethod
    def read(cls, text: str, option: str) -> Self:
        """From `IN/OUT`, as it was given to `option`."""
        try:
            for_input, for_output = (float(rate.strip().removeprefix("$")) for rate in text.split("/"))
        except ValueError:
            raise UserError(f"{option}: write dollars per million input and output tokens, like 2.5/10.") from None
        return cls(for_input, for_output)

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@dataclass(frozen=True)
class ModelSettings:
    name: str
    base_url: str
    key_variable: str | None = None
    """The environment variable that holds the key for `base_url`."""
    parameters: Mapping[str, JsonValue] = field(default_factory=dict)
    """Further fields of each request, such as `temperature`. None is sent unasked, as servers refuse different ones."""
    price: Price | None = None
    timeout: float = 600.0

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise UserError("the model's name is empty. Give a name that the server knows.")
        if reserved := sorted(RESERVED_PARAMETERS & set(self.parameters)):
            raise UserError(f"the model option {reserved[0]} cannot be set. Leave it out.")

    @classmethod
    def for_role(
        cls,
        role: Role | Literal["icon"],
        name: str,
        *,
        parameters: Mapping[str, JsonValue] | None = None,
        price: Price | None = None,
    ) -> Self:
        """Take the role's endpoint from the environment. A key only ever goes to the address set beside it."""
        own_url, own_key = (f"SCIDIAGEDIT_{role.upper()}_{part}" for part in ("BASE_URL", "API_KEY"))
        if url := _address(own_url):
            shares_key = not os.environ.get(own_key) and url == _address(SHARED_URL)
            return cls(name, url, SHARED_KEY if shares_key else own_key, parameters or {}, price)
        if os.environ.get(own_key):
            raise UserError(f"{own_key} is set but {own_url} is not. Set it to the address that the key is for.")
        if url := _address(SHARED_URL):
            return cls(name, url, SHARED_KEY, parameters or {}, price)
        raise UserError(
            f"no server is set for the {role} {name}. Set {SHARED_URL} (for OpenAI, https://api.openai.com/v1) "
            f"and {SHARED_KEY}, or {own_url} and {own_key}."
        )

    @property
    def fingerprint(self) -> str:
        """Changes with every setting that can change an answer."""
        return digest(self.name, self.base_url, dict(self.parameters))


def _address(variable: str) -> str | None:
    url = os.environ.get(variable, "").strip().rstrip("/")
    if not url:
        return None
    # No message repeats the value, which may be a key put in the wrong place.
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise UserError(f"{variable} is not a web address. Write it like http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query:
        key = variable.replace("BASE_URL", "API_KEY")
        raise UserError(f"{variable} holds a password or a query. Give the plain address, and put the key in {key}.")
    return url
