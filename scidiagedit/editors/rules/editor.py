"""The `rules` editor. It reads the instruction and the SVG, and nothing else."""

import math
import re
from collections.abc import Callable

from scidiagedit.editors.protocol import EditRequest
from scidiagedit.editors.rules.references import POSITION, QUOTED, resolve
from scidiagedit.editors.rules.sheet import Sheet, restyle
from scidiagedit.scene.elements import Label
from scidiagedit.svg.document import remove

SENTENCE = re.compile(r"(?:“[^”]*”|\"[^\"]*\"|[^.])+")
ADD = rf"Add (the label|.+ labelled) {QUOTED}"
COLOUR = r"[\w ]+ \((#[0-9a-f]{6})\)"


def edit(request: EditRequest) -> str:
    rules = Rules(Sheet(request.figure), scripts="subscript" in request.instruction)
    for sentence in SENTENCE.findall(request.instruction):
        rules.apply(sentence.strip())
    return rules.sheet.svg()


class Rules:
    def __init__(self, sheet: Sheet, *, scripts: bool) -> None:
        self.sheet, self._scripts = sheet, scripts

    def apply(self, sentence: str) -> None:
        rules: dict[str, Callable[..., None]] = {
            rf"(?:Change|Rename|Replace) (.+) (?:to|with) {QUOTED}": self._reword,
            r"(?:Remove|Delete) ((?!the (?:dashed )?(?:line|arrow)|everything).+)": self._remove,
            rf"{ADD} ((?:above|below|to the)[a-z ]*?) ((?:the \w+ |the )?“.+)": self._add,
            rf"{ADD} {POSITION}.*": self._add_at,
            rf"Fill (.+) with {COLOUR}": self._fill,
            rf"Colour the text of (.+?) {COLOUR}": lambda who, colour: self._typeset(who, f"fill:{colour}"),
            r"Set (.+) in bold": lambda who: self._typeset(who, "font-weight:bold"),
            r"Set (.+) in regular weight.*": lambda who: self._typeset(who, "font-weight:normal"),
            r"Move (.+?) ((?:left|right|up|down) by about .+)": self._move,
        }
        for pattern, rule in rules.items():
            if match := re.fullmatch(pattern, sentence):
                rule(*match.groups())
                return

    def _labels(self, phrase: str) -> list[Label]:
        found = resolve(phrase, self.sheet.scene.labels, self.sheet.scene.canvas)
        return [label for label in found if self.sheet.texts(label)]

    def _reword(self, who: str, text: str) -> None:
        for label in self._labels(who):
            self.sheet.reword(label, text, scripts=self._scripts)

    def _remove(self, who: str) -> None:
        for label in self._labels(who):
            shape = self.sheet.holder(label) if ", with its " in who else None
            for element in (*self.sheet.texts(label), *([self.sheet.element(shape)] if shape else [])):
                remove(element)

    def _add(self, what: str, text: str, side: str, anchor: str) -> None:
        for like in self._labels(anchor)[:1]:
            across = (like.box.width + like.size * (0.6 * len(text) + 2)) / 2
            x = like.box.centre[0] + across * (("right" in side) - ("left" in side))
            y = like.box.centre[1] + (like.box.height / 2 + 1.4 * like.size) * (("below" in side) - ("above" in side))
            self.sheet.add_label(text, (x, y), like, boxed=what != "the label", scripts=self._scripts)

    def _add_at(self, what: str, text: str, across: str, down: str) -> None:
        scene = self.sheet.scene
        centre = int(across) * scene.width / 100, int(down) * scene.height / 100
        if like := min(scene.labels, key=lambda label: math.dist(label.box.centre, centre), default=None):
            self.sheet.add_label(text, centre, like, boxed=what != "the label", scripts=self._scripts)

    def _fill(self, who: str, colour: str) -> None:
        for shape in filter(None, map(self.sheet.holder, self._labels(who))):
            restyle(self.sheet.element(shape), f"fill:{colour}")

    def _typeset(self, who: str, declaration: str) -> None:
        for label in self._labels(who):
            for element in self.sheet.texts(label):
                restyle(element, declaration)

    def _move(self, who: str, way: str) -> None:
        steps = {word: int(share) / 100 for word, share in re.findall(r"(left|right|up|down) by about (\d+)%", way)}
        offset = (
            (steps.get("right", 0) - steps.get("left", 0)) * self.sheet.scene.width,
            (steps.get("down", 0) - steps.get("up", 0)) * self.sheet.scene.height,
        )
        for label in self._labels(who):
            shape = self.sheet.holder(label) if "together with" in way else None
            for element in (*self.sheet.texts(label), *([self.sheet.element(shape)] if shape else [])):
                self.sheet.move(element, offset)
