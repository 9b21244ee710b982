"""Put together what an editor moves together: a box and its labels, a line and its arrowheads.

Things are reordered for this only where they pass nothing that they overlap, so the picture stays the same.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scidiagedit.convert.drawing import Drawing, Effect, Glyph, Mark, Picture, Shape
from scidiagedit.convert.labels import Label
from scidiagedit.geometry.box import Box

# A shape with more labels than this is a frame around a part of the figure.
MAX_LABELS_IN_BOX = 4
# An arrowhead is drawn this soon before or after its line. Its size is a share of the canvas's long side.
HEAD_ORDER = 2
MAX_HEAD = 0.05

Leaf = Shape | Picture | Label


@dataclass(eq=False)
class Group:
    kind: Literal["node", "arrow"]
    members: list[Leaf]

    @property
    def effects(self) -> tuple[Effect, ...]:
        return self.members[0].effects


def arrange(drawing: Drawing, labels: Sequence[Label]) -> list[Leaf | Group]:
    """Everything to draw, in paint order."""
    ends = {label.lines[-1].glyphs[-1]: label for label in labels}
    leaves = [ends[mark] if isinstance(mark, Glyph) else mark for mark in drawing.marks if _stands(mark, ends)]
    order = _Order(leaves)
    _group_arrows(order, MAX_HEAD * max(drawing.canvas.width, drawing.canvas.height))
    held: dict[Leaf, list[Leaf]] = defaultdict(list)
    for label in labels:
        if isinstance(label.holder, Shape | Picture):
            held[label.holder].append(label)
    for holder, inside in held.items():
        if len(inside) <= MAX_LABELS_IN_BOX:
            order.gather("node", [holder, *_other_coats(holder, order), *inside])
    return order.arranged()


def _stands(mark: Mark, ends: dict[Glyph, Label]) -> bool:
    return not isinstance(mark, Glyph) or mark in ends


class _Order:
    def __init__(self, leaves: list[Leaf]) -> None:
        self.leaves = leaves
        self.index = {leaf: index for index, leaf in enumerate(leaves)}
        self._place = np.arange(len(leaves))
        self._boxes = np.array([leaf.box for leaf in leaves]).reshape(-1, 4).T
        self._groups: dict[Leaf, Group] = {}

    def gather(self, kind: Literal["node", "arrow"], members: list[Leaf]) -> None:
        """Group the members at the place of the last or the first of them, if either leaves the picture the same."""
        members = sorted(members, key=self.index.__getitem__)
        if any(member in self._groups or member.effects != members[0].effects for member in members):
            return
        own = [self.index[member] for member in members]
        for place in (own[-1], own[0]):
            if not any(self._is_blocked(index, place, own) for index in own):
                self._place[own] = place
                self._groups |= dict.fromkeys(members, Group(kind, members))
                return

    def _is_blocked(self, index: int, place: int, own: list[int]) -> bool:
        leaf, (x0, y0, x1, y1) = self.leaves[index], self._boxes
        passed = (self._place >= min(index, place)) & (self._place <= max(index, place))
        passed &= (x0 < leaf.box.x1) & (x1 > leaf.box.x0) & (y0 < leaf.box.y1) & (y1 > leaf.box.y0)
        others = (self.leaves[other] for other in np.flatnonzero(passed) if other not in own)
        return any(_reaches(leaf, other.box) and _reaches(other, leaf.box) for other in others)

    def arranged(self) -> list[Leaf | Group]:
        in_order = (self.leaves[index] for index in np.argsort(self._place, kind="stable"))
        return list(dict.fromkeys(self._groups.get(leaf, leaf) for leaf in in_order))


def _reaches(leaf: Leaf, box: Box) -> bool:
    if not isinstance(leaf, Shape):
        return True
    near = box.grown(leaf.path.box.x0 - leaf.box.x0)
    filled = leaf.fill is not None
    return leaf.path.crosses(near, filled=filled) or (filled and leaf.path.fills(complex(*box.centre), leaf.even_odd))


def _other_coats(holder: Leaf, order: _Order) -> list[Leaf]:
    """A box's fill and border, where they are drawn as two shapes."""
    index, slack = order.index[holder], 0.08 * min(holder.box.width, holder.box.height)
    return [
        other
        for other in order.leaves[max(0, index - 2) : index + 3]
        if other is not holder
        and not isinstance(other, Label)
        and other.effects == holder.effects
        and all(abs(a - b) < slack for a, b in zip(other.box, holder.box, strict=True))
    ]


def _group_arrows(order: _Order, max_head: float) -> None:
    for index, line in enumerate(order.leaves):
        if not isinstance(line, Shape) or line.fill or line.path.closed or line.path.steps.count("M") > 1:
            continue
        near = order.leaves[max(0, index - HEAD_ORDER) : index + HEAD_ORDER + 1]
        heads = [head for head in near if isinstance(head, Shape) and _is_head_of(head, line, max_head)]
        if heads:
            order.gather("arrow", [line, *heads])


def _is_head_of(head: Shape, line: Shape, max_head: float) -> bool:
    size = max(head.path.box.width, head.path.box.height)
    if head is line or line.stroke is None or not line.stroke.width < size < max_head:
        return False
    if line.stroke.colour not in (head.fill, head.stroke and head.stroke.colour):
        return False
    points = line.path.points
    reach = head.path.box.grown(0.25 * size + line.stroke.width)
    tips = [tip for tip in (points[0], points[-1]) if reach.holds((tip.real, tip.imag))]
    if not tips or not 3 <= len(head.path.points) <= 24 or head.path.as_rectangle:
        return False
    if not head.fill and size > max(line.path.box.width, line.path.box.height):
        return False
    # A head is pointed: it fills about half of its box, where a round or square marker fills most of it.
    outline = head.path.contours[0]
    area = abs(np.vdot(outline, np.roll(outline, -1)).imag) / 2
    return bool(0.02 * size**2 < area < 0.66 * head.path.box.area)
