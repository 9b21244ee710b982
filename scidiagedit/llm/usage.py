"""What calls took, in tokens, dollars and time."""

import threading

from scidiagedit.core.files import Record


class Tokens(Record):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    """Of the input tokens, those that the provider read from its prompt cache, and wrote to it."""


def total_tokens(*counted: Tokens) -> dict[str, int]:
    return {name: sum(getattr(each, name) for each in counted) for name in Tokens.model_fields}


class Usage(Tokens):
    """A reply from the cache counts with what it took at first, so a resumed run reports the same totals."""

    calls: int = 0
    """Replies from the server, usable or not."""
    cached: int = 0
    """Replies from the cache."""
    seconds: float = 0.0
    cost: float | None = 0.0
    """US dollars. None if a price is not known."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            cached=self.cached + other.cached,
            **total_tokens(self, other),
            seconds=self.seconds + other.seconds,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
        )

    def times(self, factor: float) -> "Usage":
        """An estimate for that many times the work."""
        return Usage(
            calls=round(self.calls * factor),
            input_tokens=round(self.input_tokens * factor),
            output_tokens=round(self.output_tokens * factor),
            cost=None if self.cost is None else self.cost * factor,
        )


class Meter:
    """A running total that any thread may add to."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.total = Usage()

    def add(self, usage: Usage) -> None:
        with self._lock:
            self.total += usage
