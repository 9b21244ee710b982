"""The cap on a reply's tokens: one that the server takes, and whose limit it was that cut a reply off.

A reply stays cut off only at the model's own limit or the user's. A budget's cap, or a gateway's, is raised.
"""

import re
from collections.abc import Callable, Iterator
from itertools import permutations
from typing import NamedTuple

from scidiagedit.core.errors import StopRun
from scidiagedit.llm.failures import CONTEXT, CappedByServer, Rejected
from scidiagedit.llm.messages import Reply
from scidiagedit.llm.settings import CAP_FIELDS, ModelSettings

# Under a budget, output must be capped for its cost to have a bound.
FIRST_CAP = 8192
GROWTH = 4
SMALLEST_CAP = 256
# About the most that any model writes. One that fills it is repeating itself.
LARGEST_CAP = 2**17
# A server's count can be a little under the cap that stopped the reply.
REACHED = 0.9
# A reply that is cut off this early costs little, and may be a passing fault, so it gets more tries than two.
SHORT_REPLY_TOKENS = 1000
TRIES_WHEN_SHORT = 6
# Refusals cost nothing, but a message can be full of numbers.
MOST_REFUSALS = 16

_ABOUT_CAP = re.compile(r"max[_ ]?(completion|output|new)?[_ ]?tokens|(completion|output) tokens", re.I)
_TOO_HIGH = re.compile(r"too (large|big|high)|range|exceed|(less|greater) than|at most|maximum|[<>]=? ?\d", re.I)
_NUMBER = re.compile(r"\b(?:\d{1,3}(?:,\d{3})+|\d{1,7})\b")


class Cap(NamedTuple):
    field: str
    tokens: int


Send = Callable[[Cap | None, int], tuple[Reply, int]]
"""Given a cap and the fewest tokens that will do, a reply and the cap that the budget allowed it."""


class Caps:
    """What one model's calls have shown of its limits. Threads may share it."""

    def __init__(self, settings: ModelSettings, *, budgeted: bool) -> None:
        self._settings = settings
        self._budgeted = budgeted
        self._fields = sorted(CAP_FIELDS, key=lambda name: name not in settings.parameters)
        self._first = settings.cap or (FIRST_CAP if budgeted else None)
        self._limit = settings.cap or LARGEST_CAP

    def reply(self, send: Send) -> Reply:
        """Raises `CappedByServer` if the server cuts the reply short whatever the cap."""
        wanted, least = self._first, self._settings.cap or SMALLEST_CAP
        field, limit, cut_at, short = self._fields[0], self._limit, 0, 0
        while True:
            reply, cap, limit = self._accepted(send, field, wanted, least, limit)
            if cap and 0 < cut_at < reply.output_tokens * REACHED:
                self._fields = sorted(self._fields, key=lambda name: name != cap.field)
                self._first = self._first if self._budgeted else cap.tokens
            if not reply.cut_off or reply.output_tokens >= limit * REACHED:
                return reply
            cut_at = reply.output_tokens
            if cap is None or cut_at >= cap.tokens * REACHED:
                wanted, least = max(FIRST_CAP, cut_at) * GROWTH, cut_at * 2
                continue
            short += 1
            if short >= (TRIES_WHEN_SHORT if cut_at < SHORT_REPLY_TOKENS else len(CAP_FIELDS)):
                raise self._capped(reply, f"though {cap.tokens} were allowed")
            # A server may ignore one of the cap's names.
            field = next((name for name in self._fields if name != cap.field), cap.field)

    def _accepted(
        self, send: Send, field: str, wanted: int | None, least: int, limit: int
    ) -> tuple[Reply, Cap | None, int]:
        """A reply under the highest cap, up to `wanted`, that the server takes; that cap; and the model's limit."""
        if wanted is None:
            return send(None, least)[0], None, limit
        cap = Cap(field, min(wanted, limit))
        named: list[int] = []
        lower: Iterator[int] | None = None
        is_context = False
        for _ in range(MOST_REFUSALS):
            try:
                reply, allowed = send(cap, min(least, cap.tokens))
            except Rejected as error:
                refusal, is_context = error, bool(CONTEXT.search(error.said))
                if not (is_context or _ABOUT_CAP.search(error.said)):
                    raise
            else:
                if cap.tokens in named:
                    limit = cap.tokens
                    self._limit = self._limit if is_context else limit
                elif lower and reply.cut_off:
                    raise self._capped(reply, "and refused a higher cap without naming its limit")
                return reply, cap._replace(tokens=allowed), limit
            if is_context or _TOO_HIGH.search(refusal.said):
                if lower is None:
                    named = _limits_in(refusal.said, cap.tokens, is_context)
                    lower = _then_halves(named, cap.tokens)
                cap = cap._replace(tokens=next(lower, 0))
            elif others := [name for name in self._fields if name != cap.field]:
                self._fields, cap = others, cap._replace(field=others[0])
            else:
                break
            if not cap.tokens:
                break
        if is_context:
            raise refusal
        raise StopRun(f"replies need a cap on their tokens, but {refusal}. Give one with --model-option max_tokens=N.")

    def _capped(self, reply: Reply, why: str) -> CappedByServer:
        return CappedByServer(
            f"{self._settings.base_url} cut the reply of {self._settings.name} off at {reply.output_tokens} tokens, "
            f"{why}. Raise the server's limit or its context. If the limit is the model's own, give "
            f"--model-option max_tokens={reply.output_tokens}"
        )


def _limits_in(message: str, refused: int, is_context: bool) -> list[int]:
    """Servers word their limit in many ways. It is one of these, and any higher one is refused."""
    numbers = {int(number.replace(",", "")) for number in _NUMBER.findall(message)}
    limits = {number - ("exclusive" in message) for number in numbers - {refused}}
    if is_context:
        limits = {context - sent for context, sent in permutations(numbers, 2)}
    return sorted((limit for limit in limits if SMALLEST_CAP <= limit < refused), reverse=True)


def _then_halves(limits: list[int], refused: int) -> Iterator[int]:
    yield from limits
    tokens = min(limits, default=refused)
    while (tokens := tokens // 2) >= SMALLEST_CAP:
        yield tokens
