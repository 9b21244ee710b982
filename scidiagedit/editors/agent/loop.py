"""The agent at work on one figure: the model calls tools until it is done or meets a limit."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.editors.agent.arguments import TOOLS
from scidiagedit.editors.agent.options import Options
from scidiagedit.editors.agent.tools import PROMPTS, Tools
from scidiagedit.editors.agent.trace import Trace
from scidiagedit.editors.agent.workspace import OUTPUT
from scidiagedit.editors.base import failed
from scidiagedit.editors.prompted import failure_of
from scidiagedit.editors.protocol import Failure
from scidiagedit.llm.failures import BadReply, OutOfTime, Rejected, Unavailable
from scidiagedit.llm.messages import Entry, Message, Part, ToolResult, Turn, likely_tokens
from scidiagedit.llm.model import Model
from scidiagedit.llm.tools import offer
from scidiagedit.llm.usage import Usage

# How often a model that says it is done, with no usable edit, is told so.
REMINDERS = 2
# Enough notice to mend what is half done.
WARN_AT_STEPS_LEFT = 3
# A model that repeats itself can ask for hundreds in one reply.
MOST_CALLS_IN_A_STEP = 20
# A server has gone silent if a call gets no reply in this share of the task's time, and in this many times as long as
# any earlier reply took. With less than that left, it is the agent that has used up its time.
SILENT_SHARE, SILENT_FACTOR = 0.1, 3


@dataclass
class Loop:
    model: Model
    """Metered for this figure alone, like `tools.icons`."""
    tools: Tools
    options: Options
    timeout: float
    entries: list[Entry]
    closed: threading.Event
    trace: Trace = field(default_factory=Trace)
    cut_short: Failure | None = None
    """Why it ended before the model said that it was done."""
    last_words: str = ""
    slowest_reply: float = 0.0

    @property
    def usage(self) -> Usage:
        return self.model.usage + (self.tools.icons.usage if self.tools.icons else Usage())

    @property
    def seconds(self) -> float:
        """The models' and the tools' own time. A reply from the cache counts with what it took at first."""
        return self.usage.seconds + self.tools.seconds

    def run(self) -> bytes | Failure:
        """At a limit, the figure as it stands is the output."""
        told = (part for part in self.entries[-1].parts if isinstance(part, str))
        self.trace.note("\n\n".join([f"Tools: {', '.join(self.tools.names)}.", *told]))
        try:
            self.cut_short = self._converse()
        except OutOfTime:
            self.cut_short = self._out_of_time()
        except (BadReply, Rejected) as error:
            self.cut_short = failure_of(error)
        outcome = self._outcome()
        if self.cut_short:
            self.trace.note(f"Stopped: {self.cut_short.detail}.")
        if isinstance(outcome, Failure):
            self.trace.note(f"No output: {outcome.detail}")
            return self.cut_short or outcome
        return outcome

    def _converse(self) -> Failure | None:
        offered = [offer(name, TOOLS[name]) for name in self.tools.names]
        reminders = 0
        for step in range(1, self.options.steps + 1):
            if limit := self._limit() or self._too_costly():
                return limit
            turn = self._next_turn(offered)
            self.entries.append(turn)
            self.trace.step(step, turn.text)
            if turn.calls:
                self._answer(turn, self.options.steps - step)
            elif isinstance(outcome := self._outcome(), Failure) and reminders < REMINDERS:
                reminders += 1
                self.entries.append(Message("user", [self._told("reminder", problem=outcome.detail)]))
            else:
                self.last_words = turn.text
                return None
        return failed("cut_off", f"it reached the limit of {self.options.steps} steps")

    def _next_turn(self, offered: Sequence[object]) -> Turn:
        left, before = self.timeout - self.seconds, self.model.usage.seconds
        try:
            turn = self.model.converse(self.entries, offered, seconds=left)
        except OutOfTime:
            if left > max(SILENT_SHARE * self.timeout, SILENT_FACTOR * self.slowest_reply):
                advice = "check its server, or raise --timeout"
                raise Unavailable(f"{self.model.name} gave no reply in {left:.3g} s: {advice}") from None
            raise
        self.slowest_reply = max(self.slowest_reply, self.model.usage.seconds - before)
        return turn

    def _limit(self) -> Failure | None:
        if self.closed.is_set():
            raise StopRun("the run was stopped")
        return self._out_of_time() if self.seconds >= self.timeout else None

    def _too_costly(self) -> Failure | None:
        limit, price = self.options.task_cost, self.model.settings.price
        if limit and price:
            to_send = likely_tokens(part for entry in self.entries for part in entry.parts)
            if (self.usage.cost or 0) + price.of(to_send, 0) > limit:
                return failed("cut_off", f"another step would pass the limit of ${limit:g} for a task")
        return None

    def _out_of_time(self) -> Failure:
        return failed("timed_out", f"it was not finished after {self.timeout:g} s")

    def _answer(self, turn: Turn, steps_left: int) -> None:
        afterwards: list[Part] = []
        for number, call in enumerate(turn.calls):
            picture = None
            if number >= MOST_CALLS_IN_A_STEP:
                text = f"Error: only {MOST_CALLS_IN_A_STEP} calls are made in one step."
            elif limit := self._limit() or (call.name.endswith("icon") and self._too_costly()):
                text = f"Error: not done, as {limit.detail}."
            else:
                result = self.tools.call(call, self.timeout - self.seconds)
                text, picture = result.text, result.picture if self.options.pictures else None
            self.entries.append(ToolResult(call, text))
            self.trace.call(call, text, picture)
            afterwards += [f"From {call.name} ({call.id}):", picture] if picture else []
        if steps_left == WARN_AT_STEPS_LEFT:
            afterwards.append(self._told("last_steps", steps=str(steps_left)))
        if afterwards:
            self.entries.append(Message("user", afterwards))

    def _told(self, prompt: str, **values: str) -> str:
        self.trace.note(f"Told: {(text := PROMPTS.fill(prompt, **values))}")
        return text

    def _outcome(self) -> bytes | Failure:
        workspace = self.tools.workspace
        try:
            if workspace.figure() == workspace.unedited:
                return failed("no_output", f"{OUTPUT} is still the same as the input.")
            return workspace.packed()
        except ItemError as error:
            return failed("unreadable", str(error))
