"""One call to a server, within the budget, and without the fields that the server turns out to refuse."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.llm.budget import Budget
from scidiagedit.llm.failures import Lost, OutOfTime, Rejected
from scidiagedit.llm.messages import Entry, Message, Part, Reply, likely_tokens, most_tokens
from scidiagedit.llm.settings import ModelSettings

# Servers know one name or the other for the cap on output. Reasoning models refuse the second.
CAP_FIELDS = ("max_completion_tokens", "max_tokens")
# Under a budget, output must be capped for its cost to have a bound. A reply that reaches the cap is asked for again
# with a higher one, so that the budget never decides an answer.
FIRST_CAP = 8192
CAP_GROWTH = 4
SMALLEST_CAP = 256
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
        self._cap_field = CAP_FIELDS[0]
        caps = [cap for name in CAP_FIELDS if isinstance(cap := settings.parameters.get(name), int)]
        self.users_cap = max(caps, default=None)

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
            return replace(reply, output_tokens=reply.output_tokens or round(megapixels * LIKELY_TOKENS_PER_MEGAPIXEL))

        return self._server.persist(lambda: self._paid(send, parts, most, most, count)[0])

    def _chat(
        self, messages: Sequence[Entry], fields: Mapping[str, object], count: Count, seconds: float = math.inf
    ) -> Reply:
        chat = partial(self._server.chat, [message.wire() for message in messages], seconds=seconds)
        parts = [*(part for message in messages for part in message.parts), *map(str, fields.values())]
        we_cap = self._budget is not None and self.users_cap is None

        def send(cap: int) -> Reply:
            reply = self._send_capped(chat, fields, cap) if we_cap else chat(fields)
            return replace(reply, output_tokens=reply.output_tokens or likely_tokens([reply.content]))

        wanted, least = (self.users_cap, self.users_cap) if self.users_cap else (FIRST_CAP, SMALLEST_CAP)
        while True:
            reply, cap = self._server.persist(partial(self._paid, send, parts, wanted, least, count))
            # Without a count from the server, the tokens are an estimate, hence the margin.
            if not (we_cap and reply.cut_off and reply.output_tokens >= cap / 2):
                return reply
            wanted, least = cap * CAP_GROWTH, cap * 2

    def _send_capped(
        self, chat: Callable[[Mapping[str, object]], Reply], fields: Mapping[str, object], cap: int
    ) -> Reply:
        refusals = []
        for name in dict.fromkeys((self._cap_field, *CAP_FIELDS)):
            try:
                reply = chat({**fields, name: cap})
            except Rejected as refusal:
                if not any(field in str(refusal) for field in CAP_FIELDS):
                    raise
                refusals.append(refusal)
            else:
                self._cap_field = name
                return reply
        raise StopRun(
            f"--max-cost has to cap each reply, but {refusals[0]}. "
            "Give a cap that it takes, such as --model-option max_tokens=4096."
        )

    def _paid(
        self, send: Callable[[int], Reply], parts: Sequence[Part], wanted: int, least: int, count: Count
    ) -> tuple[Reply, int]:
        """One try, and the cap that it had: `wanted` output tokens, or as few as `least` if money is short."""

        def counted(cap: int) -> Reply:
            reply = send(cap)
            reply = replace(reply, input_tokens=reply.input_tokens or likely_tokens(parts))
            count(reply)
            return reply

        price = self._settings.price
        if self._budget is None or price is None:
            return counted(wanted), wanted
        most_input = most_tokens(parts)
        full = price.of(most_input, wanted)
        with self._budget.hold(full, price.of(most_input, least)) as hold:
            cap = wanted - math.ceil((full - hold.amount) / price.of(0, 1)) if hold.amount < full else wanted
            try:
                reply = counted(cap)
            except (Lost, OutOfTime):
                hold.cost = hold.amount
                raise
            hold.cost = price.of(reply.input_tokens, reply.output_tokens)
        return reply, cap
