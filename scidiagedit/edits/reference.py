"""A task's two scenes, and which object of the one is which of the other."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from scidiagedit.edits.comparison import Comparison
from scidiagedit.edits.traits import Trait
from scidiagedit.scene.objects import Thing
from scidiagedit.scene.scene import Scene

Aspect = Trait | Literal["gone", "new", "place"]
Fact = tuple[int, Aspect]
"""One way in which the object with that role differs between the two figures."""


@dataclass(frozen=True)
class Role:
    """One object through the revision. One that comes or goes has only one of the two."""

    before: Thing | None
    after: Thing | None
    steady: bool = False
    """Whether its ink is in both figures, though only one reading has it as an object."""

    @property
    def thing(self) -> Thing:
        thing = self.after or self.before
        assert thing
        return thing

    @property
    def stays(self) -> bool:
        return self.steady or bool(self.before and self.after)


@dataclass(frozen=True)
class Reference:
    """Conditions name an object by the number of its role."""

    before: Scene
    after: Scene
    roles: tuple[Role, ...]
    scale: float
    """How much larger the author drew the shapes afterwards."""

    @classmethod
    def of(cls, found: Comparison) -> Self:
        old = (Role(x, found.pairs.get(x), x in found.misread) for x in found.a.things)
        new = (Role(None, y, y in found.misread) for y in found.b.things if y not in found.back)
        return cls(found.a, found.b, (*old, *new), round(found.scale, 4))

    @cached_property
    def numbers(self) -> dict[Thing, int]:
        return {thing: at for at, role in enumerate(self.roles) for thing in (role.before, role.after) if thing}

    def scene_of(self, number: int) -> Scene:
        return self.after if self.roles[number].after else self.before
