"""The objects that a phrase such as `the left “Dense”` stands for."""

import re
from functools import cached_property

from scidiagedit.edits.names import Names
from scidiagedit.scene.objects import Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import key

QUOTED = r"[“\"]([^”\"]+)[”\"]"
EVERY = re.compile(rf"(?:every|both|all|the labels?|the text) {QUOTED}( \w+)?")
# Between the members of a list, and not within a quotation.
AND = re.compile(r"(?:,| and) (?=(?:[^“”]*“[^”]*”)*[^“”]*$)")
# A phrase that is longer is no name.
LONGEST = 600


class References:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def resolve(self, phrase: str) -> list[Thing]:
        """Empty unless all of the phrase is understood."""
        if len(phrase) > LONGEST:
            return []
        phrase = re.sub(r'"([^"]*)"', r"“\1”", phrase)
        phrase = re.sub("^the text (?=“[^”]*”(,| and) )", "", phrase)
        if whole := self._one(phrase):
            return whole
        noun = re.fullmatch(r"the (“.*”) (\w+?)e?s", phrase)
        parts = [
            self._one(f"the {part} {noun[2]}" if noun else part) for part in AND.split(noun[1] if noun else phrase)
        ]
        return [thing for part in parts for thing in part] if all(parts) else []

    def _one(self, phrase: str) -> list[Thing]:
        if phrase in self._named:
            return [self._named[phrase]]
        match = EVERY.fullmatch(phrase)
        labels = [label for label in self._scene.labels if match and key(label.text) == key(match[1])]
        return [self._scene.whole(x) if match and match[2] and "label" not in match[2] else x for x in labels]

    @cached_property
    def _named(self) -> dict[str, Thing]:
        names = Names(self._scene)
        return {name: thing for thing in self._scene.things if (name := names.of(thing))}
