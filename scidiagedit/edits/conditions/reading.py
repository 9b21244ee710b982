"""That words are there which the scene could not read for sure, and a writer could."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Literal

from scidiagedit.edits.conditions.base import Condition, Finding
from scidiagedit.edits.output import WRITTEN_FOR, Output
from scidiagedit.edits.reference import Fact, Reference
from scidiagedit.edits.words import all_quoted
from scidiagedit.scene.objects import Label
from scidiagedit.scene.spelling import key, loose_key


class Reads(Condition):
    """The first role is a label or a mark. Any others are the labels that the mark belongs to."""

    kind: Literal["reads"] = "reads"
    text: str
    """The scene's own reading, until a sentence gives the words."""

    def effect(self) -> Iterable[Fact]:
        return [(self.roles[0], "new"), (self.roles[0], "place"), *((role, "text") for role in self.roles)]

    def expected(self, reference: Reference) -> str:
        return "Its words are those that its sentence gives in quotes."

    def failures(self, output: Output) -> Iterator[Finding]:
        number = self.roles[0]
        wanted, found = output.reference.roles[number].thing, output.with_after
        is_the_authors = output.is_inked(number) or (wanted in found.pairs and wanted not in found.changed)
        place = output.place(number)
        near = [x for x in output.scene.labels if x.box.gap(place) < WRITTEN_FOR * output.scene.em]
        written = [x for x in near if x not in output.with_before.misread and not _is_as_before(x, output)]
        if not (is_the_authors or (written and self._are_in(written, output.reference))):
            yield Finding(f"It reads {all_quoted(written)}." if written else "There are no new words there.", place)

    def _are_in(self, labels: list[Label], reference: Reference) -> bool:
        spelt = key if all(x.live for x in labels) else loose_key
        words, parts = spelt(re.sub("[_^{}]", "", self.text)), [spelt(x.glyphs.replace("_", "")) for x in labels]
        own, *hosts = (reference.roles[number].thing for number in self.roles)
        if isinstance(own, Label):
            return any("".join(parts[start:end]) == words for start, end in combinations(range(len(parts) + 1), 2))
        return all(x in "".join(parts) for x in (words, *(spelt(x.glyphs) for x in hosts if isinstance(x, Label))))


def _is_as_before(label: Label, output: Output) -> bool:
    old = output.with_before.back.get(label)
    return old is not None and "text" not in output.with_before.changed.get(old, ())
