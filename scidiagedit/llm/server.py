"""One endpoint, through the `openai` SDK: requests, back-off, and replies that are not what the protocol promises."""

import copy
import json
import math
import os
import random
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, TypeVar

import openai

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.llm import responses
from scidiagedit.llm.failures import Lost, OutOfTime, Transient, Unavailable, WantsResponses, classify
from scidiagedit.llm.messages import Reply
from scidiagedit.llm.replies import OUTPUT_ITEMS, find, read_chat, read_image, read_turn
from scidiagedit.llm.settings import SHARED_KEY, ModelSettings

T = TypeVar("T")

# If one reply in five fails, eight tries lose one call in 400,000.
TRIES = 8
# An address that has never answered is most likely mistyped, and the user should hear so soon.
TRIES_AT_FIRST_CONTACT = 4
# Pauses double from these, to half a minute in all; or two minutes when throttled, as most limits are per minute.
FIRST_PAUSE = 0.25
FIRST_PAUSE_WHEN_THROTTLED = 1.0
LONGEST_PAUSE = 120.0
# When this many calls in a row run out of tries, the fault is not with the items.
LOST_CALLS_BEFORE_STOPPING = 10
# Shorter keys are placeholders for local servers, such as "none", and blanking those would damage replies.
SHORTEST_SECRET = 8
CONNECT_SECONDS = 10


class Server:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._key = os.environ.get(settings.key_variable or "", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{settings.key_variable} holds characters that no key has. Copy the key again.")
        self._client = openai.OpenAI(
            base_url=settings.base_url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=openai.Timeout(settings.timeout, connect=CONNECT_SECONDS),
            default_headers={} if settings.key_variable == SHARED_KEY else _own_headers(self._key or "none"),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._stopped = threading.Event()
        self._why_stopped = StopRun()
        self._has_answered = False
        self._wants_responses = False
        self._lost_in_a_row = 0

    def chat(self, messages: list[Any], fields: Mapping[str, object], seconds: float = math.inf) -> Reply:
        """One try at a chat completion. With `tools` among the fields, the reply is a `Turn`."""
        extra = {**self._settings.parameters, **fields}
        timeout = openai.Timeout(min(seconds, self._settings.timeout), connect=CONNECT_SECONDS)
        common: dict[str, Any] = {"model": self._settings.name, "timeout": timeout}
        exchange = partial(self._exchange, last_chance=seconds <= self._settings.timeout)
        complete = partial(
            self._client.chat.completions.with_raw_response.create, messages=messages, extra_body=extra, **common
        )
        if "tools" not in fields:
            return exchange(complete, read_chat)
        read = partial(read_turn, position=len(messages))
        if not (self._wants_responses or any(OUTPUT_ITEMS in message for message in messages)):
            try:
                return exchange(complete, read)
            except WantsResponses:
                self._wants_responses = True
        respond = self._client.responses.with_raw_response.create
        return exchange(
            partial(respond, extra_body=responses.request(messages, extra), **common),
            lambda body, took: read(responses.as_completion(body), took),
        )

    def generate_image(self, prompt: str, size: str) -> Reply:
        """One try at making a picture."""
        generate = self._client.images.with_raw_response.generate
        extra = {"size": size, **self._settings.parameters}
        return self._exchange(lambda: generate(model=self._settings.name, prompt=prompt, extra_body=extra), read_image)

    def edit_image(self, pngs: Sequence[bytes], prompt: str, size: str) -> Reply:
        """One try at an image edit."""
        edit = self._client.images.with_raw_response.edit
        extra = {"size": size, **self._settings.parameters}
        files = [(f"image-{number}.png", png, "image/png") for number, png in enumerate(pngs, start=1)]
        # A list goes as `image[]`, which a server for one picture does not know.
        image = files if len(files) > 1 else files[0]
        return self._exchange(
            lambda: edit(model=self._settings.name, image=image, prompt=prompt, extra_body=extra), read_image
        )

    def persist(self, attempt: Callable[[], T]) -> T:
        """Call `attempt` until it gets through. Once one thread meets a reason to stop, all do."""
        try:
            return self._retry(attempt)
        except StopRun as stop:
            self._why_stopped = stop
            self._stopped.set()
            raise

    def _retry(self, attempt: Callable[[], T]) -> T:
        tries, pause = 0, 0.0
        while not self._stopped.wait(pause):
            tries += 1
            try:
                result = attempt()
            except Transient as failure:
                unheard = failure.no_server and not self._has_answered
                if tries >= (TRIES_AT_FIRST_CONTACT if unheard else TRIES):
                    raise self._give_up(failure, tries) from None
                pause = _pause(failure, tries)
            else:
                self._lost_in_a_row = 0
                return result
        raise copy.copy(self._why_stopped)

    def _give_up(self, failure: Transient, tries: int) -> Exception:
        self._lost_in_a_row += 1
        what = f"{self._settings.name} at {self._settings.base_url} failed {tries} times ({failure})"
        if (failure.no_server and not self._has_answered) or self._lost_in_a_row >= LOST_CALLS_BEFORE_STOPPING:
            return StopRun(f"{what}. Check the address and the server, then run the command again.")
        return Unavailable(what)

    def _exchange(
        self, send: Callable[[], Any], read: Callable[[Any, float], Reply], *, last_chance: bool = False
    ) -> Reply:
        started = time.monotonic()
        try:
            response = send().http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__.startswith("Connect"):
                raise Transient("no connection", no_server=True) from None
            timed_out = isinstance(error, openai.APITimeoutError)
            if timed_out and last_chance:
                raise OutOfTime(f"{self._settings.name} did not reply in the time that was left") from None
            raise Lost(f"no reply in {self._settings.timeout:g} s" if timed_out else "the connection broke") from None
        text = response.text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else response.text
        try:
            reply = read(self._body(response.status_code, text), time.monotonic() - started)
        except Transient as failure:
            self._has_answered |= not failure.no_server
            failure.retry_after = _asked_wait(response.headers)
            raise
        self._has_answered = True
        return reply

    def _body(self, status: int, text: str) -> Any:
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            if status >= 300:
                raise classify(status, "" if text.lstrip().startswith("<") else text, self._settings) from None
            if text.lstrip().startswith("{"):
                raise Lost("the reply was incomplete") from None
            raise Transient("the reply was a web page, not JSON", no_server=True) from None
        error = find(body, "error") or find(body, 0, "error") or find(body, "choices", 0, "error")
        if status < 300 and not error:
            return body
        if status < 300:
            code = find(error, "code")
            status = code if isinstance(code, int) and code >= 400 else 500
        words = [find(error, name) for name in ("message", "code", "param")]
        raise classify(status, " ".join(w for w in words if isinstance(w, str)) or text, self._settings)


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    """Seconds, from the headers that the SDK obeys."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None


def _pause(failure: Transient, tries: int) -> float:
    # A wait that was rounded down to 0 would use up every try at once.
    if failure.retry_after is not None and failure.retry_after > 0:
        return min(failure.retry_after, LONGEST_PAUSE)
    first = FIRST_PAUSE_WHEN_THROTTLED if failure.throttled else FIRST_PAUSE
    return first * 2.0 ** (tries - 1) * random.uniform(0.75, 1.25)


def _own_headers(key: str) -> dict[str, Any]:
    """Leave out the headers that the SDK takes from the environment, which belong to the shared endpoint."""
    custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    shared = [name for name in custom if name and name.lower() != "authorization"]
    omitted = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *shared], openai.omit)
    return {**omitted, "Authorization": f"Bearer {key}"}
