"""The stored form of the tests that need no model."""

from typing import Literal

from pydantic import JsonValue

from scidiagedit.core.files import Record


class Check(Record):
    """It fails on the input and passes on the target."""

    id: str
    role: Literal["change", "preserve"]
    """Only format 1 has checks of the second kind."""
    claim: str | None = None
    statement: str
    """What must be true of the output, in plain English."""
    test: dict[str, JsonValue]
    """A condition on the objects of the task's `landmarks`."""
    terms: tuple[tuple[str, ...], ...] = ()
    """What a rewritten instruction must still say for this check to be fair: one word or phrase from each group."""
