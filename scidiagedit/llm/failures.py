"""The ways that a call fails, and which of them a server's error means."""

import re
from collections.abc import Iterable

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.llm.settings import ModelSettings


class ModelFailure(ItemError):
    """One call gave nothing usable."""


class BadReply(ModelFailure):
    """The model answered each time, but refused, was cut off or did not give what was asked for."""

    def __init__(self, message: str, *, refused: bool = False, cut_off: bool = False) -> None:
        super().__init__(message)
        self.refused, self.cut_off = refused, cut_off


class Rejected(ModelFailure):
    """The server will not take this request: it is too long, say, or was moderated."""

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message)
        self.said = said
        """The server's own words, in full."""


class Unavailable(ModelFailure):
    """The server kept failing. This says nothing about the model, so it must not become a score."""


class CappedByServer(Unavailable):
    """The server cuts replies short of the model's limit, whatever cap is sent."""


class OutOfTime(ModelFailure):
    """The reply did not come in the time that the caller had left. It may be billed all the same."""


class WantsResponses(StopRun):
    """The model takes this request only on the Responses API."""


class Transient(Exception):
    """A failure that may pass."""

    def __init__(self, reason: str, *, throttled: bool = False, no_server: bool = False) -> None:
        super().__init__(reason)
        self.throttled = throttled
        self.no_server = no_server
        """Nothing that speaks the protocol answered."""
        self.retry_after: float | None = None


class Lost(Transient):
    """The request may have been served and billed, but its reply did not arrive whole."""


class TimedOut(Lost):
    """The reply was not whole by the deadline."""


class NoStreaming(Exception):
    """The server refused a request for a stream, and may take it as a plain one."""


# Servers agree on neither statuses nor codes for these, so the words are read too.
BAD_KEY = re.compile(r"invalid.api.key|api.key.(not valid|invalid|expired)|(incorrect|valid) api key", re.I)
NO_CREDIT = re.compile(
    r"insufficient.(quota|credit|balance|funds)|credit.balance|billing.(hard.limit|not.active|error)"
    r"|spend(ing)?.(limit|cap)|usage.limit.exceeded|api usage limit|budget has been exceeded|budget_exceeded",
    re.I,
)
NO_MODEL = re.compile(
    r"model.not.found|(unknown|invalid|not a valid|no such) model|model\b.{0,100}(does not exist|not found)|pinned to",
    re.I,
)
NO_VISION = re.compile(
    r"(not|n't) support (image|vision|multimodal)|image.(input|url)s? (is|are) (not|only) supported|not a multimodal",
    re.I,
)
NO_TOOLS = re.compile(
    r"(not|n't) support (tool|function)|tools? (use |calling )?(is|are) not supported|support tool use"
    r"|enable-auto-tool-choice|tools param requires",
    re.I,
)
# One request that is larger than the account's allowance for a minute may come back as 413, "too large".
RATE_LIMITED = re.compile(r"rate.limit|tokens per (min|day)", re.I)
ABOUT_STREAMS = re.compile(r"\bstream", re.I)
REFUSES = re.compile(r"cannot|unsupported|(not|n't) (support|implement|allow)", re.I)
MODERATED = re.compile(r"moderat|flagged|content.(policy|filter)|safety", re.I)
CONTEXT = re.compile(r"context.(length|window|size|limit)|too long|max_model_len", re.I)
# Enough of a server's message to act on, on one line.
MESSAGE_LENGTH = 300


def classify(status: int, message: str, settings: ModelSettings, *, streamed: bool = False) -> Exception:
    """The exception for an error that a server sent. `message` must not hold the key."""
    where = f"{settings.name} at {settings.base_url}"
    said = f"HTTP {status}: {' '.join(message.split())[:MESSAGE_LENGTH]}".rstrip(": ")
    if status == 401 or (status < 500 and BAD_KEY.search(message)):
        # Servers quote part of the key here, so their words are left out.
        return StopRun(f"{settings.base_url} refused the key (HTTP {status}). Check {settings.key_variable or 'it'}.")
    if status == 402 or NO_CREDIT.search(message):
        return StopRun(f"the account for {where} has no credit ({said}). Add some or raise its limit, and run again.")
    if streamed and ABOUT_STREAMS.search(message) and (status in (400, 403, 422) or REFUSES.search(message)):
        return NoStreaming()
    if status < 500 and NO_VISION.search(message):
        return StopRun(f"{where} does not take pictures ({said}). Name a vision model.")
    if status < 500 and "v1/responses" in message:
        return WantsResponses(f"{where} does not take this as a chat completion ({said}). Name another model.")
    if status < 500 and NO_TOOLS.search(message):
        return StopRun(
            f"{where} does not call tools ({said}). Turn tool calls on in the server, or name another model."
        )
    if status in (404, 405, 410) or 300 <= status < 400 or NO_MODEL.search(message):
        return StopRun(f"{where} was not found ({said}). Check the model's name, and the address (most end in /v1).")
    if status == 429 or RATE_LIMITED.search(message):
        return Transient(said, throttled=True)
    if status in (408, 409) or status >= 500:
        return Transient(said)
    if status == 403 and not MODERATED.search(message):
        return StopRun(f"access to {where} is forbidden ({said}). Check what the key may use.")
    if option := _refused_option(message, settings.uncapped):
        return StopRun(f"{where} refused the option {option} ({said}). Change it or leave it out.")
    return Rejected(f"{settings.name} rejected the request ({said})", message)


def _refused_option(message: str, options: Iterable[str]) -> str | None:
    # A request that is too long is one item's problem, whatever else the message names.
    if CONTEXT.search(message):
        return None
    return next((name for name in options if re.search(rf"\b{re.escape(name)}\b", message)), None)
