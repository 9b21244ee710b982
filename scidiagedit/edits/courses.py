"""The course of a line, as a reader would tell it."""

from typing import Literal

import numpy as np
import shapely

from scidiagedit.edits.words import Side
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import grouped
from scidiagedit.scene.ends import End
from scidiagedit.scene.objects import Edge, Node
from scidiagedit.scene.scene import Scene

Manner = Literal["straight", "elbowed", "curved"]

# Ems by which a straight line may stray from its chord, and an end from the side that it is on.
STRAIGHT, AT_A_SIDE = 0.35, 1.0
# The share of an elbowed line that is level or upright. The rest is its round corners.
SQUARE = 0.8
# Ems between the cells of a row.
IN_A_ROW = 0.6


def manner_of(edge: Edge, em: float) -> Manner:
    if shapely.hausdorff_distance(edge.geometry, shapely.LineString(edge.points[[0, -1]])) < STRAIGHT * em:
        return "straight"
    steps = np.abs(np.diff(shapely.get_coordinates(edge.geometry.simplify(1 + edge.traced)), axis=0))
    square = steps.max(axis=1)[steps.min(axis=1) < 0.05 * steps.max(axis=1)].sum()
    return "elbowed" if square > SQUARE * edge.geometry.length else "curved"


def is_message(edge: Edge, scene: Scene) -> bool:
    """Whether it is a level arrow from one lifeline to another."""
    hosts = [end.host for end in scene.ends[edge] if end.host and not end.host.heads]
    return bool(edge.heads and len(hosts) == 2 and edge.box.height < scene.em < min(x.box.height for x in hosts))


def side_met(end: End, em: float) -> Side | None:
    """The side of its box that it is on. None if it is on another line, or near a corner."""
    if not isinstance(end.target, Node) or end.host:
        return None
    box = end.target.box
    offsets = np.subtract(end.point, box.centre) / (box.width / 2, box.height / 2)
    axis = int(np.abs(offsets).argmax())
    if abs(offsets[1 - axis]) > 0.8 * abs(offsets[axis]) or not box.grown(AT_A_SIDE * em).holds(end.point):
        return None
    sign = 1 if offsets[axis] > 0 else -1
    return (0, sign) if axis else (sign, 0)


def row_met(end: End, scene: Scene) -> list[Node]:
    """The row or column of like cells whose middle it is at. It leads to them all, whichever cell is there."""
    cell, near = end.target, IN_A_ROW * scene.em
    for axis in (0, 1) if isinstance(cell, Node) else ():
        across = slice(1 - axis, None, 2)
        in_line = [x for x in scene.nodes if cell and np.allclose(x.box[across], cell.box[across], rtol=0, atol=2)]
        row = next((x for x in grouped(in_line, lambda a, b: a.box.gap(b.box) < near) if cell in x), [])
        if row[1:] and abs(Box.union(x.box for x in row).centre[axis] - end.point[axis]) < near:
            return row
    return []
