"""The `rules` editor. It reads the instruction and the SVG, and nothing else."""

import re
import textwrap
from collections.abc import Callable, Collection
from contextlib import suppress

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.protocol import EditRequest
from scidiagedit.editors.rules.references import AND, QUOTED, References
from scidiagedit.editors.sheet.labels import add_label, braced, relabel
from scidiagedit.editors.sheet.layout import remove
from scidiagedit.editors.sheet.restyle import Look, restyle
from scidiagedit.editors.sheet.sheet import Sheet
from scidiagedit.edits.words import SIDES, quotations
from scidiagedit.scene.objects import Label, Node

SENTENCE = re.compile(r"(?:“[^”]*”|\"[^\"]*\"|`[^`]*`|[^.])+")
COLOUR = r"(?:[a-z ]+ \((#[0-9a-f]{6})\)|(black|white))"
SIDE = "|".join(sorted(SIDES.values(), key=len, reverse=True))
TYPE = {"bold": Look(bold=True), "regular weight": Look(bold=False), "italic": Look(italic=True)}


def edit(request: EditRequest) -> str:
    note = re.search("starts a su(?:b|per)script(.*)", request.instruction)
    rules = Rules(Sheet(request.figure, ocr=False), scripts=bool(note), typed=quotations(note[1]) if note else ())
    for sentence in SENTENCE.findall(request.instruction):
        with suppress(ItemError):
            rules.apply(sentence.strip())
    return rules.sheet.finished().svg


class Rules:
    """A rule does nothing unless every name in its sentence is understood."""

    def __init__(self, sheet: Sheet, *, scripts: bool, typed: Collection[str]) -> None:
        """With `scripts`, `_` and `^` start subscripts and superscripts in new words other than the `typed`."""
        self.sheet, self._scene, self._scripts, self._typed = sheet, sheet.scene, scripts, typed
        self._resolve = References(sheet.scene).resolve

    def apply(self, sentence: str) -> None:
        rules: dict[str, Callable[..., None]] = {
            rf"Replace {QUOTED} with {QUOTED} throughout": lambda old, new: self._substitute(None, old, new),
            rf"In (.+), change {QUOTED} to {QUOTED}": self._substitute,
            r"(?:Change|Rename|Replace) (.+)": self._reword,
            r"Swap the labels (.+)": self._swap,
            r"(?:Remove|Delete) (.+?)(, with (?:its|their|everything) [\w ]+)?": self._remove,
            rf"Add (?:the|another) label {QUOTED} ({SIDE}) (.+?)(?:, at its \w+ end)?": self._add,
            rf"Fill (.+) with {COLOUR}": lambda who, code, name: self._restyle(who, Node, Look(fill=code or name)),
            rf"Give (.+) an? {COLOUR} outline": lambda who, code, name: self._restyle(
                who, Node, Look(stroke=code or name)
            ),
            rf"Make (.+?) {COLOUR}": lambda who, code, name: self._restyle(who, Label, Look(text_colour=code or name)),
            rf"Make (.+) ({'|'.join(TYPE)})": lambda who, word: self._restyle(who, Label, TYPE[word]),
        }
        for pattern, rule in rules.items():
            if match := re.fullmatch(pattern, sentence):
                rule(*match.groups())
                return

    def _labels(self, phrase: str) -> list[Label]:
        things = self._resolve(phrase)
        labels = [thing for thing in things if isinstance(thing, Label)]
        return labels if len(labels) == len(things) else []

    def _reword(self, changes: str) -> None:
        """One change, or a list of them."""
        *pieces, rest = re.split(rf" (?:to|with) {QUOTED}(?:,? and |, |$)", changes)
        wanted = [(self._labels(who), text) for who, text in zip(pieces[::2], pieces[1::2], strict=True)]
        for labels, text in wanted if not rest and all(labels for labels, _ in wanted) else ():
            for label in labels:
                self._relabel(label, text)

    def _substitute(self, who: str | None, old: str, new: str) -> None:
        for label in self._labels(who) if who else self._scene.labels:
            if old in label.text:
                self._relabel(label, label.text.replace(old, new))

    def _swap(self, both: str) -> None:
        labels = [label for part in AND.split(both) for label in self._labels(part)]
        for label, other in zip(labels, labels[::-1], strict=True) if len(labels) == 2 else ():
            self._relabel(label, other.text)

    def _relabel(self, label: Label, text: str) -> None:
        width = max(len(line.text) for line in label.lines) if label.lines[1:] else len(text)
        lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        relabel(self.sheet, label, self._written("\n".join(lines)))

    def _written(self, text: str) -> str:
        return re.sub(r"\S+", lambda x: x[0] if x[0] in self._typed else braced(x[0]), text) if self._scripts else text

    def _remove(self, who: str, with_more: str | None) -> None:
        things = self._resolve(who)
        remove(self.sheet, things, lines_at=things if with_more else ())

    def _add(self, text: str, side: str, anchor: str) -> None:
        across, down = next(signs for signs, words in SIDES.items() if words == side)
        for like in self._labels(anchor)[:1]:
            box = self._scene.whole(like).box
            x = box.centre[0] + across * (box.width + like.size * (0.6 * len(text) + 1)) / 2
            y = box.centre[1] + down * (box.height / 2 + like.size) + 0.3 * like.size
            add_label(self.sheet, self._written(text), (x, y), like)

    def _restyle(self, who: str, kind: type, look: Look) -> None:
        restyle(self.sheet, [thing for thing in self._resolve(who) if isinstance(thing, kind)], look)
