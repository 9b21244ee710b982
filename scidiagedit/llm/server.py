"""One endpoint, through the `openai` SDK: requests, back-off, and replies that are not what the protocol promises."""

import copy
import json
import math
import os
import random
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, TypeVar

import httpx2
import openai

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.llm import responses, streams
from scidiagedit.llm.failures import (
    CONTEXT,
    MODERATED,
    Lost,
    NoStreaming,
    OutOfTime,
    Rejected,
    TimedOut,
    Transient,
    Unavailable,
    WantsResponses,
    classify,
)
from scidiagedit.llm.messages import Reply
from scidiagedit.llm.replies import OUTPUT_ITEMS, find, read_chat, read_image, read_turn
from scidiagedit.llm.settings import SHARED_KEY, TIMEOUT, ModelSettings

T = TypeVar("T")

# If one reply in five fails, eight tries lose one call in 400,000.
TRIES = 8
# An address that has never answered is most likely mistyped, and the user should hear so soon.
TRIES_AT_FIRST_CONTACT = 4
# A call that is too slow twice will be so again, and each try may be billed.
TRIES_WHEN_TOO_SLOW = 2
# Pauses double from these, to half a minute in all; or two minutes when throttled, as most limits are per minute.
FIRST_PAUSE = 0.25
FIRST_PAUSE_WHEN_THROTTLED = 1.0
LONGEST_PAUSE = 120.0
# When this many calls in a row run out of tries, the fault is not with the items.
LOST_CALLS_BEFORE_STOPPING = 10
# Shorter keys are placeholders for local servers, such as "none", and blanking those would damage replies.
SHORTEST_SECRET = 8
CONNECT_SECONDS = 10
# Several times the longest reply of any model, streamed a token at a time.
LARGEST_REPLY = 2**28
STREAM = {"stream": True, "stream_options": {"include_usage": True}}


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
            default_headers={} if settings.key_variable == SHARED_KEY else _own_headers(self._key or "none"),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._stopped = threading.Event()
        self._why_stopped = StopRun()
        self._has_answered = False
        self._wants_responses = False
        self._streams: bool | None = None
        """Whether to ask for a stream. None until the server has taken or refused such a request."""
        self._lost_in_a_row = 0

    def chat(self, messages: list[Any], fields: Mapping[str, object], seconds: float = math.inf) -> Reply:
        """One try at a chat completion. With `tools` among the fields, the reply is a `Turn`."""
        if self._streams is False:
            return self._chat(messages, fields, seconds, stream=False)
        try:
            reply = self._chat(messages, fields, seconds, stream=True)
        except (NoStreaming, Rejected) as refusal:
            if isinstance(refusal, Rejected) and (self._streams or _is_explained(refusal, fields)):
                raise
            # As with a schema, succeeding without it is the proof.
            reply = self._chat(messages, fields, seconds, stream=False)
            self._streams = False
        else:
            self._streams = self._streams in (None, True)
        return reply

    def _chat(self, messages: list[Any], fields: Mapping[str, object], seconds: float, *, stream: bool) -> Reply:
        extra = {**self._settings.uncapped, **fields}
        exchange = partial(self._exchange, seconds=seconds, streamed=stream)
        create = self._client.chat.completions.with_streaming_response.create
        complete = partial(create, messages=messages, extra_body=extra | STREAM if stream else extra)
        if "tools" not in fields:
            return exchange(complete, read_chat)
        read = partial(read_turn, position=len(messages))
        if not (self._wants_responses or any(OUTPUT_ITEMS in message for message in messages)):
            try:
                return exchange(complete, read)
            except WantsResponses:
                self._wants_responses = True
        request = responses.request(messages, extra | {"stream": True} if stream else extra)
        return exchange(
            partial(self._client.responses.with_streaming_response.create, extra_body=request),
            lambda body, took: read(responses.as_completion(body), took),
        )

    def generate_image(self, prompt: str, size: str) -> Reply:
        """One try at making a picture."""
        generate = self._client.images.with_streaming_response.generate
        extra = {"size": size, **self._settings.uncapped}
        return self._exchange(partial(generate, prompt=prompt, extra_body=extra), read_image)

    def edit_image(self, pngs: Sequence[bytes], prompt: str, size: str) -> Reply:
        """One try at an image edit."""
        edit = self._client.images.with_streaming_response.edit
        extra = {"size": size, **self._settings.uncapped}
        files = [(f"image-{number}.png", png, "image/png") for number, png in enumerate(pngs, start=1)]
        # A list goes as `image[]`, which a server for one picture does not know.
        image = files if len(files) > 1 else files[0]
        return self._exchange(partial(edit, image=image, prompt=prompt, extra_body=extra), read_image)

    def persist(self, attempt: Callable[[], T]) -> T:
        """Call `attempt` until it gets through. Once one thread meets a reason to stop, all do."""
        try:
            return self._retry(attempt)
        except StopRun as stop:
            self._why_stopped = stop
            self._stopped.set()
            raise

    def _retry(self, attempt: Callable[[], T]) -> T:
        tries, too_slow, pause = 0, 0, 0.0
        while not self._stopped.wait(pause):
            tries += 1
            try:
                result = attempt()
            except Transient as failure:
                unheard = failure.no_server and not self._has_answered
                too_slow += isinstance(failure, TimedOut)
                if tries >= (TRIES_AT_FIRST_CONTACT if unheard else TRIES) or too_slow == TRIES_WHEN_TOO_SLOW:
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
        self,
        send: Callable[..., Any],
        read: Callable[[Any, float], Reply],
        *,
        seconds: float = math.inf,
        streamed: bool = False,
    ) -> Reply:
        started, timeout = time.monotonic(), self._settings.timeout
        try:
            status, headers, text = _within(min(seconds, timeout), partial(send, model=self._settings.name))
        except TimeoutError:
            if seconds <= timeout:
                raise OutOfTime(f"{self._settings.name} did not reply in the time that was left") from None
            raise TimedOut(f"no whole reply in {timeout:g} s; {TIMEOUT} sets that") from None
        try:
            reply = read(self._body(status, text, streamed), time.monotonic() - started)
        except Transient as failure:
            self._has_answered |= not failure.no_server
            failure.retry_after = _asked_wait(headers)
            raise
        self._has_answered = True
        return reply

    def _body(self, status: int, text: str, streamed: bool) -> Any:
        if is_stream := streams.is_stream(text) and status < 300:
            text = json.dumps(self._assembled(text))
        # Only now, as a stream may split the key.
        text = text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text
        failure = partial(classify, settings=self._settings, streamed=streamed)
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            if status >= 300:
                raise failure(status, "" if text.lstrip().startswith("<") else text) from None
            if text.lstrip()[:1] in ("{", ""):
                raise Lost("the reply was incomplete") from None
            raise Transient("the reply was a web page, not JSON", no_server=True) from None
        error = find(body, "error") or find(body, 0, "error") or find(body, "choices", 0, "error")
        if status < 300 and not error:
            return body
        if status < 300:
            code = find(error, "code")
            status = code if isinstance(code, int) and code >= 400 else 500
        words = [word for name in ("message", "code", "param", "type") if isinstance(word := find(error, name), str)]
        problem = failure(status, " ".join(dict.fromkeys(words)) or text)
        # What a stream gave before it failed may be billed.
        raise Lost(str(problem)) if is_stream and isinstance(problem, Transient) and not problem.throttled else problem

    def _assembled(self, text: str) -> Any:
        body = streams.assemble(text)
        if choice := find(body, "choices", 0):
            # A server whose streams do not say what they cost or how they ended may say so in whole replies.
            if not (body["usage"] and choice["finish_reason"]):
                self._streams = False
            if not choice["finish_reason"]:
                raise Lost("the reply did not say whether it was whole")
        return body


def _within(seconds: float, send: Callable[..., Any]) -> tuple[int, Mapping[str, str], str]:
    """The status, headers and text of a response. Raises `TimeoutError` unless all of it arrives in time.

    The SDK's timeout is for each read, so it never ends a trickle. The request has a thread, which can be left behind.
    """
    deadline = time.monotonic() + seconds
    result: Future[tuple[int, Mapping[str, str], str]] = Future()

    def fetch() -> None:
        try:
            with send(timeout=openai.Timeout(seconds, connect=CONNECT_SECONDS)) as response:
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline or len(body) > LARGEST_REPLY:
                        raise Lost("the reply did not end")
                    if streams.has_ended(body):
                        break
            result.set_result((response.status_code, response.headers, body.decode("utf-8-sig", errors="replace")))
        except openai.APIStatusError as error:
            result.set_result((error.response.status_code, error.response.headers, error.response.text))
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            unreached = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
            result.set_exception(
                Transient("no connection", no_server=True) if unreached else Lost("the connection broke")
            )
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    if result.exception(seconds) and time.monotonic() >= deadline:
        raise TimeoutError
    return result.result()


def _is_explained(refusal: Rejected, fields: Mapping[str, object]) -> bool:
    """Whether the server's words give a cause other than streaming."""
    return bool(CONTEXT.search(refusal.said) or MODERATED.search(refusal.said)) or any(
        name in refusal.said for name in fields
    )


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
