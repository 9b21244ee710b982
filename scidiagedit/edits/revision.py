"""A revision while it is put into words: what is still to be said, and what each thing is called."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from scidiagedit.edits.arrangement import Shift
from scidiagedit.edits.comparison import Comparison
from scidiagedit.edits.doubts import doubts
from scidiagedit.edits.edit import Edit
from scidiagedit.edits.names import Names
from scidiagedit.edits.reference import Aspect, Fact, Reference
from scidiagedit.edits.single_names import ORDINALS
from scidiagedit.edits.words import mention, noun, opening, quoted, title_of
from scidiagedit.scene.objects import Label, Thing
from scidiagedit.scene.plots import line_numbers, plotted, shows_data, ticks
from scidiagedit.scene.spelling import key

T = TypeVar("T", bound=Thing)


class Revision:
    def __init__(self, found: Comparison, panels: Iterable[str] = ()) -> None:
        """`panels` are the names that the input's own pictures have."""
        self.found, self.before, self.after = found, found.a, found.b
        self.as_read = found.a, found.b
        """The scenes as the two figures give them, which is how an output is read. Their sketches are in pieces."""
        self.reference = Reference.of(found)
        self.names, self._names_after = Names(found.a), Names(found.b)
        self.panels, self.doubtful = set(panels), doubts(found)
        self.edits: list[Edit] = []
        self.roughly_placed: set[Thing] = set()
        self._introduced: dict[Thing, str] = {}
        self._groups = Counter[str]()
        self.open: set[Fact] = {(self.role(x), trait) for x, traits in found.changed.items() for trait in traits}
        """The differences that no edit accounts for yet."""
        self.open |= {(self.role(x), "gone") for x in found.lost}
        self.open |= {(self.role(y), aspect) for y in found.new for aspect in ("new", "place")}
        self.open |= {(self.role(x), "place") for shift in found.shifts if not shift.slight for x in shift.things}
        were, are = line_numbers(self.before), line_numbers(self.after)
        self.line_numbers = were | are
        if _first(were) == _first(are):  # the rest follow from the lines
            self.open -= {fact for fact in self.open if self.reference.roles[fact[0]].thing in self.line_numbers}
        self._total = len(self.open)

    @property
    def explained(self) -> float:
        """The share of the differences that the edits account for."""
        return 1 - len(self.open) / max(self._total, len(self.open), 1)

    @cached_property
    def shows_data(self) -> bool:
        """Whether its lines and pictures are data, which no instruction can ask for."""
        return shows_data(self.before) and shows_data(self.after)

    @cached_property
    def ticks(self) -> set[Label]:
        return ticks(self.before) | ticks(self.after) if self.shows_data else set()

    @cached_property
    def _plotted(self) -> set[Thing]:
        """What the small plots in a diagram show."""
        return set() if self.shows_data else plotted(self.before) | plotted(self.after)

    def role(self, thing: Thing) -> int:
        return self.reference.numbers[thing]

    def roles(self, things: Iterable[Thing]) -> tuple[int, ...]:
        return tuple(map(self.role, things))

    def is_open(self, thing: Thing, aspect: Aspect) -> bool:
        """Whether it is still to be said, and can be."""
        return (self.role(thing), aspect) in self.open and not (thing in self.doubtful or thing in self._plotted)

    def words_of(self, thing: Thing | None) -> str | None:
        """A label's text, if it is known for sure."""
        return thing.text if isinstance(thing, Label) and thing.sure and thing not in self.doubtful else None

    def lost(self, kind: type[T]) -> list[T]:
        return [x for x in self.found.lost if isinstance(x, kind) and self.is_open(x, "gone")]

    def new(self, kind: type[T]) -> list[T]:
        return [y for y in self.found.new if isinstance(y, kind) and self.is_open(y, "new")]

    def shifts(self) -> list[Shift]:
        return [shift for shift in self.found.shifts if any(self.is_open(x, "place") for x in shift.things)]

    def accept(self, edit: Edit) -> None:
        self.edits.append(edit)
        self.open -= edit.effect

    def landmark(self, thing: Thing | None) -> str | None:
        """What the instruction calls a thing of the figure after: its old name, or the one that it was added under."""
        old = self.found.back.get(thing) if thing else None
        if thing and old is None:
            return None if (self.role(thing), "new") in self.open else self._introduced.get(thing)
        name = self.names.short(old) if old else None
        label = old if isinstance(old, Label) else old and title_of(old, self.before)
        words = self.found.pairs.get(label) if label and label is not old else None
        if thing and words and not words.box.overlap(thing.box.grown(self.after.em / 4)):
            return name and f"the {noun(thing, self.after)} that {name} was in"
        has_new_twin = label and any(isinstance(y, Label) and key(y.text) == key(label.text) for y in self.found.new)
        return f"the existing {name}" if name and name.startswith("“") and has_new_twin else name

    def introduce(self, thing: Thing) -> str | None:
        """Give a new thing the name by which later sentences may refer to it."""
        label = thing if isinstance(thing, Label) else title_of(thing, self.after)
        if label and label in self.found.new:
            words = quoted(opening(label.text))
            twins = [x for x in self._names_after.twins(label) if x in self.found.new]
            is_taken = (
                any(key(x.text) == key(label.text) for x in self.before.labels) or self._names_after.twins(label)[1:]
            )
            name = None if twins[1:] else f"the new {words}" if is_taken else words
        else:
            name = self._names_after.among(thing, self.found.new, "new")
        if name:
            self._introduced |= dict.fromkeys(filter(None, (thing, label)), name)
        return name

    def introduce_together(self, things: Sequence[Thing], word: str) -> None:
        """As a landmark, each of the new things stands for all of them."""
        self._groups[word] += 1
        if (count := self._groups[word]) <= len(ORDINALS):
            name = f"the new {word}" if count == 1 else f"the {word} that was added {ORDINALS[count - 1]}"
            self._introduced |= dict.fromkeys(things, name)

    def shown(self, thing: Thing) -> str:
        """What a question calls a thing of the figure after."""
        return self._names_after.short(thing) or mention(thing, self.after)


def _first(numbers: Iterable[Label]) -> str | None:
    return next((label.text for label in sorted(numbers, key=lambda label: label.box.y0)), None)
