"""An edit: one sentence of an instruction, with what it demands and the question that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.reference import Fact
from scidiagedit.edits.types import EditType
from scidiagedit.scene.objects import Picture


@dataclass(frozen=True)
class Asked:
    """A question that the edited figure alone can answer."""

    text: str
    answer: str = "yes"
    wrong: tuple[str, ...] = ("no",)


def denied(text: str) -> Asked:
    return Asked(text, "no", ("yes",))


@dataclass(frozen=True, eq=False)
class Edit:
    kind: str
    type: EditType
    sentence: str
    conditions: Sequence[Condition]
    """All that the sentence states, and nothing that it leaves open."""
    question: Asked
    old_text: str | None = None
    new_text: str | None = None
    supplied: tuple[tuple[str, Picture], ...] = ()
    """The pictures that it needs, by the names that the sentence gives them."""

    @property
    def effect(self) -> set[Fact]:
        return {fact for condition in self.conditions for fact in condition.effect()}

    @property
    def roles(self) -> list[int]:
        return list(dict.fromkeys(role for condition in self.conditions for role in condition.roles))
