"""The one model client. Only a reply that its reader accepts is returned or cached."""

import base64
import copy
import io
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self, TypeVar, overload

from PIL import Image
from pydantic import BaseModel

from scidiagedit.core.files import cache_folder, digest
from scidiagedit.llm.budget import Budget
from scidiagedit.llm.cache import ReplyCache, StoredReply
from scidiagedit.llm.calls import Caller, Count
from scidiagedit.llm.failures import BadReply
from scidiagedit.llm.messages import Entry, Message, Part, Reply, Turn
from scidiagedit.llm.schemas import strict_schema
from scidiagedit.llm.settings import ModelSettings
from scidiagedit.llm.structured import Shape, read_json
from scidiagedit.llm.usage import Meter, Usage, total_tokens

T = TypeVar("T")
Send = Callable[[Sequence[Message], Count], Reply]
"""Sends a request, followed by any messages that correct the last reply."""

ASKS = 3
ASK_AGAIN = "That reply cannot be used: {problem}. Answer again, in full, in exactly the form that was asked for."
ASK_BRIEFLY = "That reply was too long, and was cut off. Answer again, in full, but as briefly as you can."


class Model:
    """One role's model. Threads may share it.

    With `cache=False`, every question is asked afresh. A name gives it a cache apart from the shared one.
    """

    def __init__(self, settings: ModelSettings, budget: Budget | None = None, *, cache: bool | str = True) -> None:
        self.settings = settings
        self.budget = budget
        self._caller = Caller(settings, budget)
        self._cache = ReplyCache(cache_folder("replies" if cache is True else f"replies-{cache}")) if cache else None
        self._meters: tuple[Meter, ...] = (Meter(),)

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def usage(self) -> Usage:
        return self._meters[-1].total

    def metered(self) -> Self:
        """The same model, with a `usage` of its own that also adds to this one's."""
        view = copy.copy(self)
        view._meters = (*self._meters, Meter())
        return view

    def caching_in(self, folder: Path) -> Self:
        """The same model, with `folder` in place of its cache."""
        view = copy.copy(self)
        view._cache = self._cache and ReplyCache(folder)
        return view

    @overload
    def ask(self, parts: Sequence[Part], *, system: str | None = ..., history: Sequence[Message] = ...) -> str: ...

    @overload
    def ask(
        self,
        parts: Sequence[Part],
        *,
        read: Callable[[str], T],
        schema: type[BaseModel] | None = ...,
        system: str | None = ...,
        history: Sequence[Message] = ...,
    ) -> T: ...

    def ask(
        self,
        parts: Sequence[Part],
        *,
        read: Callable[[str], object] = str.strip,
        schema: type[BaseModel] | None = None,
        system: str | None = None,
        history: Sequence[Message] = (),
    ) -> object:
        """What `read` makes of the reply to `parts`. If it raises `ValueError`, the model is told why and asked again.

        `schema` is only requested. Servers may ignore or refuse it, so the prompt must describe the reply too.
        """
        messages = [*([Message("system", [system])] if system else []), *history, Message("user", parts)]
        response_format = strict_schema(schema) if schema else None
        content = [piece for m in messages for part in m.parts for piece in (m.role, isinstance(part, str), part)]

        def send(correction: Sequence[Message], count: Count) -> Reply:
            return self._caller.chat([*messages, *correction], response_format, count)

        return self._answer(digest(self.settings.fingerprint, response_format, *content), send, read)

    def ask_json(self, parts: Sequence[Part], shape: type[Shape], *, history: Sequence[Message] = ()) -> Shape:
        return self.ask(parts, read=partial(read_json, shape=shape), schema=shape, history=history)

    def converse(self, entries: Sequence[Entry], tools: Sequence[object], *, seconds: float = math.inf) -> Turn:
        """The model's next turn. Each of `tools` comes from `llm.tools.offer`.

        Raises `OutOfTime` once the model has taken `seconds`. Waits for a busy server or the budget do not count.
        """
        view = self.metered()

        def send(correction: Sequence[Message], count: Count) -> Reply:
            return self._caller.turn([*entries, *correction], tools, seconds - view.usage.seconds, count)

        key = digest(self.settings.fingerprint, tools, [entry.wire() for entry in entries])
        # A server that is not set up for tools drops them silently. What it says must not outlive its repair.
        has_called = any(isinstance(entry, Turn) and entry.calls for entry in entries)
        return view._answer(key, send, Turn.model_validate_json, keep=lambda turn: has_called or bool(turn.calls))

    def generate_image(self, prompt: str, *, size: tuple[int, int]) -> bytes:
        """The bytes of the picture that `images.generate` makes."""
        key = digest(self.settings.fingerprint, "images.generate", prompt, size)
        return self._answer(key, lambda _, count: self._caller.image((), prompt, size, count), _read_picture)

    def edit_image(self, png: bytes, prompt: str, *, size: tuple[int, int], references: Sequence[bytes] = ()) -> bytes:
        """What `images.edit` makes of `png`, given more PNGs to draw on. `size` must be one that the model offers."""
        pngs = (png, *references)
        key = digest(self.settings.fingerprint, "images.edit", *pngs, prompt, size)
        return self._answer(key, lambda _, count: self._caller.image(pngs, prompt, size, count), _read_picture)

    def _answer(self, key: str, send: Send, read: Callable[[str], T], keep: Callable[[T], bool] = lambda _: True) -> T:
        if self._cache is None:
            return self._ask_until_usable(send, read)[0]
        with self._cache.only_asker(key):
            if stored := self._cache.get(key):
                with suppress(ValueError):
                    answer = read(stored.content)
                    self._count(stored, cached=True)
                    return answer
            answer, stored = self._ask_until_usable(send, read)
            if keep(answer):
                self._cache.put(key, stored)
            return answer

    def _ask_until_usable(self, send: Send, read: Callable[[str], T]) -> tuple[T, StoredReply]:
        replies: list[Reply] = []

        def count(reply: Reply) -> None:
            replies.append(reply)
            self._count(reply, cached=False)

        asked = 0
        correction: list[Message] = []
        while True:
            reply = send(correction, count)
            try:
                answer = read(_whole_content(reply))
            except ValueError as problem:
                asked += 1
                if asked == ASKS:
                    message = f"{self.name} gave no usable reply in {len(replies)} tries: {problem}"
                    message += " (--model-option max_tokens=N sets it)" if reply.cut_off and self.settings.cap else ""
                    raise BadReply(message, refused=reply.refused, cut_off=reply.cut_off) from None
                if reply.cut_off:
                    correction = [Message("assistant", ["[cut off]"]), Message("user", [ASK_BRIEFLY])]
                elif reply.content.strip() and not reply.refused:
                    again = ASK_AGAIN.format(problem=problem)
                    correction = [Message("assistant", [reply.content]), Message("user", [again])]
            else:
                seconds = sum(each.seconds for each in replies)
                return answer, StoredReply(content=reply.content, seconds=seconds, **total_tokens(*replies))

    def _count(self, reply: Reply | StoredReply, *, cached: bool) -> None:
        price = self.settings.price
        usage = Usage(
            calls=int(not cached),
            cached=int(cached),
            **total_tokens(reply),
            seconds=reply.seconds,
            cost=price.charged(reply) if price else None,
        )
        for meter in self._meters:
            meter.add(usage)


def _whole_content(reply: Reply) -> str:
    if reply.refused:
        raise ValueError("it was a refusal")
    if reply.cut_off:
        raise ValueError("it was cut off at the limit on output tokens")
    if not reply.content.strip():
        raise ValueError("it was empty")
    return reply.content


def _read_picture(content: str) -> bytes:
    try:
        data = base64.b64decode(content)
        Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")).load()
    except (ValueError, OSError, SyntaxError, Image.DecompressionBombError):
        raise ValueError("it was not a picture") from None
    return data
