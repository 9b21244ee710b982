"""One call to a server, within the budget, and without the fields that the server turns out to refuse."""

import math
from collections.abc import Callable, Mapping, Sequence

from scidiagedit.core.errors import UserError
from scidiagedit.llm.budget import Budget
from scidiagedit.llm.caps import Cap, Caps
from scidiagedit.llm.failures import Lost, OutOfTime, Rejected
from scidiagedit.llm.messages import Entry, Message, Part, Reply, likely_tokens, most_tokens
from scidiagedit.llm.settings import ModelSettings

# The output tokens of a picture cannot be capped. These are for a server that does not count them, and for a budget:
# per million pixels, about what the highest quality takes, and twice that.
LIKELY_TOKENS_PER_MEGAPIXEL = 4000
MOST_TOKENS_PER_MEGAPIXEL = 8000

Count = Callable[[Reply], None]


class Caller:
    """Every reply, usable or not, is charged to the budget and passed to `count`."""

    def __init__(self, settings: ModelSettings, budget: Budget | None) -> None:
        if budget and not settings.price:
            raise UserError(
                f"--max-cost needs the price of {settings.name}. "
                "Give it with --price INPUT/OUTPUT, in dollars per million tokens."
            )
        # The SDK takes a second to import, which a run with no model should not pay.
        from scidiagedit.llm.server import Server

        self._settings = settings
        self._budget = budget
        self._server = Server(settings)
        self._takes_schema = True
        self._caps = Caps(settings, budgeted=budget is not None)

    def chat(self, messages: Sequence[Message], response_format: object, count: Count) -> Reply:
        if response_format and self._takes_schema:
            try:
                return self._chat(messages, {"response_format": response_format}, count)
            except Rejected:
                # Refusals of a schema are worded in too many ways to recognise. Succeeding without it is the proof.
                reply = self._chat(messages, {}, count)
                self._takes_schema = False
                return reply
        return self._chat(messages, {}, count)

    def turn(self, entries: Sequence[Entry], tools: Sequence[object], seconds: float, count: Count) -> Reply:
        return self._chat(entries, {"tools": tools}, count, seconds)

    def image(self, pngs: Sequence[bytes], prompt: str, size: tuple[int, int], count: Count) -> Reply:
        """An edit of the first of `pngs`, or with none, a new picture."""
        sides, parts = f"{size[0]}x{size[1]}", list[Part]([*pngs, prompt])
        megapixels = size[0] * size[1] / 1e6
        most = math.ceil(megapixels * MOST_TOKENS_PER_MEGAPIXEL)

        def send(_: int) -> Reply:
            reply = self._server.edit_image(pngs, prompt, sides) if pngs else self._server.generate_image(prompt, sides)
            return _or_estimated(reply, parts, round(megapixels * LIKELY_TOKENS_PER_MEGAPIXEL))

        return self._server.persist(lambda: self._paid(send, parts, most, most, count)[0])

    def _chat(
        self, messages: Sequence[Entry], fields: Mapping[str, object], count: Count, seconds: float = math.inf
    ) -> Reply:
        wire = [message.wire() for message in messages]
        parts = [*(part for message in messages for part in message.parts), *map(str, fields.values())]

        def send(cap: Cap | None, least: int) -> tuple[Reply, int]:
            if seconds <= 0:
                raise OutOfTime(f"{self._settings.name} did not reply in the time that was left")

            def once(allowed: int) -> Reply:
                nonlocal seconds
                reply = self._server.chat(wire, {**fields, cap.field: allowed} if cap else fields, seconds)
                seconds -= reply.seconds
                likely = likely_tokens([reply.content])
                # An estimate can be out by half.
                filled_cap = cap and reply.cut_off and likely >= allowed / 2
                return _or_estimated(reply, parts, allowed if filled_cap else likely)

            return self._server.persist(lambda: self._paid(once, parts, cap.tokens if cap else 0, least, count))

        return self._caps.reply(send)

    def _paid(
        self, send: Callable[[int], Reply], parts: Sequence[Part], wanted: int, least: int, count: Count
    ) -> tuple[Reply, int]:
        """One try, and the cap that it had: `wanted` output tokens, or as few as `least` if money is short."""
        if self._budget is None or self._settings.price is None:
            count(reply := send(wanted))
            return reply, wanted
        price, most_input = self._settings.price.undiscounted(), most_tokens(parts)
        full = price.of(most_input, wanted)
        with self._budget.hold(full, price.of(most_input, least)) as hold:
            cap = wanted - math.ceil((full - hold.amount) / price.of(0, 1)) if hold.amount < full else wanted
            try:
                count(reply := send(cap))
            except (Lost, OutOfTime):
                hold.cost = hold.amount
                raise
            hold.cost = price.charged(reply)
        return reply, cap


def _or_estimated(reply: Reply, parts: Sequence[Part], output_tokens: int) -> Reply:
    counts = {
        "input_tokens": reply.input_tokens or likely_tokens(parts),
        "output_tokens": reply.output_tokens or output_tokens,
    }
    return reply.model_copy(update=counts)
