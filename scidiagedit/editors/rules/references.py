"""The labels that a phrase such as `the left “Dense”` points at."""

import math
import re
from collections.abc import Sequence

from scidiagedit.edits.diff.spelling import key
from scidiagedit.geometry.box import Box
from scidiagedit.scene.elements import Label

QUOTED = r"[“\"]([^”\"]+)[”\"]"
POSITION = r"at (-?\d+)% from the left, (-?\d+)% from the top"
EXCEPTION = re.compile(r" \(except ((?:“[^”]*”|\([^()]*\)|[^()])*)\)| except (.*)")
REFERENCE = re.compile(rf"(?:(\w+) )?{QUOTED}(?: \(the (\w+) from the (left|top)\)| nearest to {QUOTED}| {POSITION})?")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
# The axis to sort by, and the place in that order.
ENDS = {
    "left": (0, 0), "leftmost": (0, 0), "right": (0, -1), "rightmost": (0, -1),
    "upper": (1, 0), "topmost": (1, 0), "lower": (1, -1), "lowest": (1, -1),
}  # fmt: skip


def resolve(phrase: str, labels: Sequence[Label], canvas: Box) -> list[Label]:
    def named(text: str) -> list[Label]:
        return [label for match in REFERENCE.finditer(text) for label in _meant(match, labels, canvas)]

    spared = [label for match in EXCEPTION.finditer(phrase) for label in named(match[1] or match[2])]
    chosen = labels if phrase.startswith("every label") else named(EXCEPTION.sub("", phrase))
    return [label for label in chosen if label not in spared]


def _meant(match: re.Match[str], labels: Sequence[Label], canvas: Box) -> list[Label]:
    word, text, ordinal, counted_from, neighbour, x, y = match.groups()
    twins = [label for label in labels if key(label.text) == key(text)]
    if len(twins) < 2:
        return twins
    if word in ENDS or ordinal in ORDINALS:
        axis, at = ENDS.get(word) or (int(counted_from == "top"), min(ORDINALS.index(ordinal), len(twins) - 1))
        return [sorted(twins, key=lambda label: label.box.centre[axis])[at]]
    if anchor := next((label for label in labels if neighbour and key(label.text) == key(neighbour)), None):
        return [min(twins, key=lambda label: label.box.gap(anchor.box))]
    if x and y:
        point = int(x) * canvas.width / 100, int(y) * canvas.height / 100
        return [min(twins, key=lambda label: math.dist(label.box.centre, point))]
    return twins
