"""What all conditions have."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scidiagedit.core.files import Record
from scidiagedit.core.phrases import counted
from scidiagedit.edits.output import Output
from scidiagedit.edits.reference import Fact, Reference
from scidiagedit.edits.words import capital, mention
from scidiagedit.geometry.box import Box


@dataclass(frozen=True)
class Finding:
    """What an output has in place of what was expected, and where, in its pixels."""

    found: str
    box: Box


class Condition(Record):
    roles: tuple[int, ...]
    """The objects that it is about."""

    @abstractmethod
    def effect(self) -> Iterable[Fact]:
        """The differences between the two figures that follow from it."""

    @abstractmethod
    def expected(self, reference: Reference) -> str:
        """What must be true of an output."""

    @abstractmethod
    def failures(self, output: Output) -> Iterator[Finding]: ...

    def check(self, output: Output) -> Finding | None:
        return next(self.failures(output), None)

    def subject(self, reference: Reference) -> str:
        others = len(self.roles) - 1
        return capital(named(self.roles[0], reference)) + (f", like {counted(others, 'other')}," if others else "")


def named(number: int, reference: Reference) -> str:
    return mention(reference.roles[number].thing, reference.scene_of(number))


def missing(number: int, output: Output) -> Finding:
    name = capital(named(number, output.reference))
    if astray := output.astray(number):
        return Finding(f"{name} is far from its place.", astray.box)
    return Finding(f"{name} is not there.", output.expected_box(number))
