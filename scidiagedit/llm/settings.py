"""Which model a role uses, and where. Settings hold no secret, so they can be stored and pickled."""

import math
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from typing import Literal, Self, TypeGuard, get_args
from urllib.parse import urlsplit

from pydantic import JsonValue

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest
from scidiagedit.llm.usage import Tokens, Usage

Role = Literal["editor", "judge", "annotator", "coach"]
ROLES: tuple[Role, ...] = get_args(Role)

SHARED_URL = "OPENAI_BASE_URL"
SHARED_KEY = "OPENAI_API_KEY"
TIMEOUT = "SCIDIAGEDIT_MODEL_TIMEOUT"
DEFAULT_TIMEOUT = 600.0
LONGEST_TIMEOUT = 86400
# Servers know one name or the other for the cap on output. Reasoning models refuse the second.
CAP_FIELDS = ("max_completion_tokens", "max_tokens")
# As shares of the input price, what most providers ask for reading from their prompt cache and for writing to it.
CACHE_READ_SHARE = 0.1
CACHE_WRITE_SHARE = 1.25
# Fields that the client fills in, or that would change the shape of the reply.
RESERVED_PARAMETERS = frozenset(
    {"model", "messages", "prompt", "image", "response_format", "stream", "stream_options", "n", "tools"}
)


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    """For input that the provider reads from its prompt cache, and writes to it. By default, the usual shares."""

    def __post_init__(self) -> None:
        if not all(math.isfinite(rate) and rate >= 0 for rate in astuple(self) if rate is not None):
            raise UserError("a price must be zero or more dollars per million tokens.")

    @classmethod
    def read(cls, text: str, option: str) -> Self:
        """From `IN/OUT[/CACHED[/WRITTEN]]`, as it was given to `option`."""
        try:
            return cls(*(float(rate.strip().removeprefix("$")) for rate in text.split("/")))
        except (ValueError, TypeError):
            raise UserError(
                f"{option}: write dollars per million input and output tokens, like 2.5/10, "
                "or with those for cached input too, like 2.5/10/0.25."
            ) from None

    def of(self, input_tokens: int, output_tokens: int, cache_read: int = 0, cache_write: int = 0) -> float:
        """The last two are among the `input_tokens`."""
        read = self.input * CACHE_READ_SHARE if self.cache_read is None else self.cache_read
        write = self.input * CACHE_WRITE_SHARE if self.cache_write is None else self.cache_write
        plain = max(0, input_tokens - cache_read - cache_write)
        return (plain * self.input + output_tokens * self.output + cache_read * read + cache_write * write) / 1e6

    def charged(self, tokens: Tokens) -> float:
        return self.of(tokens.input_tokens, tokens.output_tokens, tokens.cache_read_tokens, tokens.cache_write_tokens)

    def undiscounted(self) -> Self:
        """For a limit on spending, which must not count on a discount that nobody stated."""
        return self if self.cache_read is not None else replace(self, cache_read=self.input)


def likely_usage(price: Price | None, sent: int, received: int, calls: int = 1) -> Usage:
    """For a dry run. `sent` and `received` are the tokens of all the calls together."""
    cost = price.of(sent, received) if price else None
    return Usage(calls=calls, input_tokens=sent, output_tokens=received, cost=cost)


@dataclass(frozen=True)
class ModelSettings:
    name: str
    base_url: str
    key_variable: str | None = None
    """The environment variable that holds the key for `base_url`."""
    parameters: Mapping[str, JsonValue] = field(default_factory=dict)
    """Further fields of each request, such as `temperature`. None is sent unasked, as servers refuse different ones."""
    price: Price | None = None
    timeout: float = field(default_factory=lambda: _timeout())
    """Seconds for one whole request, to the last byte of its reply."""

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
    def cap(self) -> int | None:
        """The user's cap on the tokens of a reply."""
        return max((value for name, value in self.parameters.items() if _is_cap(value, name)), default=None)

    @property
    def uncapped(self) -> dict[str, JsonValue]:
        """The parameters but for the cap, which is fitted to the server."""
        return {name: value for name, value in self.parameters.items() if not _is_cap(value, name)}

    @property
    def fingerprint(self) -> str:
        """Changes with every setting that can change an answer."""
        return digest(self.name, self.base_url, dict(self.parameters))


def _is_cap(value: object, name: str) -> TypeGuard[int]:
    return name in CAP_FIELDS and isinstance(value, int) and value > 0


def _timeout() -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(TIMEOUT, "").strip() or DEFAULT_TIMEOUT)) <= LONGEST_TIMEOUT:
            return seconds
    raise UserError(f"{TIMEOUT} must be a number of seconds up to {LONGEST_TIMEOUT}, such as 1800.")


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
