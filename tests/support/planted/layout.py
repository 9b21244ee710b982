"""From cells to coordinates. Each row and column is as large as its contents, so neighbours make room by themselves."""

from dataclasses import replace

import numpy as np

from tests.support.planted.model import LID, SIDES, around, bounds
from tests.support.planted.routing import routed

BESIDE, PADDING, BRACE, BETWEEN_PANELS = 7, 13, 11, 60
# What a form needs to hold a text: factors on its width and height, then additions to them.
ROOM = {"ellipse": (1.25, 1.3, 20, 14), "diamond": (1.6, 2.6, 22, 16), "hexagon": (1, 1, 44, 16)}
ROOM |= {"cylinder": (1, 1, 24, 8 + 4 * LID), "rectangle": (1, 1, 24, 16), "rounded": (1, 1, 24, 16)}


def arrange(diagram):
    panels = [_panel(diagram, index) for index in sorted({node.panel for node in diagram.all("node")})]
    parts, corner = [], np.zeros(2)
    for panel in panels:
        box = np.array(bounds(panel))
        parts += [part.shifted(*(corner - box[:2]).tolist()) for part in panel]
        across = 1 - diagram.flow
        corner[across] += box[across + 2] - box[across] + BETWEEN_PANELS
    for caption in diagram.all("caption"):
        own = bounds(part for part in parts if part.panel == caption.panel and part.kind != "caption")
        lowest = bounds(part for part in parts if part.kind != "caption")[3] if diagram.flow else own[3]
        parts.append(_beside(caption, (*own[:3], lowest), caption.text_size, 10))
    parts += [_beside(title, bounds(parts), title.text_size, 16) for title in diagram.all("title")]
    left, top, right, bottom = bounds(parts)
    margin = diagram.margin
    parts = [part.shifted(round(margin - left), round(margin - top)) for part in parts]
    return replace(diagram.put(*parts), canvas=(round(right - left + 2 * margin), round(bottom - top + 2 * margin)))


def _panel(diagram, index):
    parts = [part for part in diagram.parts if part.panel == index]
    edges = [part for part in parts if part.kind == "edge"]
    gridded = [part for part in parts if part.kind != "edge" and part.cell]
    xs, ys = (_tracks(diagram, gridded, edges, axis) for axis in (0, 1))
    items = [_put(item, (xs[item.cell[0]], ys[item.cell[1]]), _size(diagram, item)) for item in gridded]
    for item in (part for kind in ("label", "picture", "frame", "brace") for part in parts if part.kind == kind):
        if not item.of:
            continue
        box = bounds(other for other in items if set(other.of or [other.id]) <= set(item.of))
        if item.kind == "frame":
            width, height = item.text_size
            left, top = box[0] - PADDING, box[1] - PADDING - height
            box = left, top, max(box[2], left + width) + PADDING, box[3] + PADDING
            items.append(replace(item, box=box, at=(left + 8 + width / 2, top + 5 + height / 2)))
        elif item.kind == "brace":
            brace = _beside(item, box, np.where(SIDES[item.side], BRACE, np.subtract(box[2:], box[:2])), BESIDE)
            items.append(replace(brace, at=_beside(item, brace.box, item.text_size, 4).at))
        else:
            items.append(_beside(item, box, _size(diagram, item), BESIDE))
    done = []
    for edge in edges:
        done.append(routed(edge, items, done, diagram.flow))
    return items + done


def _tracks(diagram, items, edges, axis):
    """The centre of each column or row."""
    centres, end, last = {}, 0, None
    for track in sorted({item.cell[axis] for item in items}):
        own = [item for item in items if item.cell[axis] == track]
        before, after = (max(_reach(diagram, item, axis, sign) for item in own) for sign in (-1, 1))
        spanning = [edge for edge in edges if {diagram[id].cell[axis] for id in edge.of} == {last, track}]
        gap = max([diagram.gap * (1, 0.8)[axis], *(edge.text_size[axis] + 28 for edge in spanning)])
        centres[track] = round(end + gap + before)
        end, last = centres[track] + after, track
    return centres


def _reach(diagram, node, axis, sign):
    """How far a node, and what hangs on it, extends from its centre."""
    reach = _size(diagram, node)[axis] / 2
    for item in diagram.all("label", "picture", "frame", "brace"):
        if node.id not in item.of or any(sign * (diagram[id].cell[axis] - node.cell[axis]) > 0 for id in item.of):
            continue
        if item.kind == "frame":
            reach += PADDING * 0.7 + item.text_size[1] * ((axis, sign) == (1, -1))
        elif SIDES[item.side][axis] == sign:
            reach += _size(diagram, item)[axis] + BRACE * (item.kind == "brace")
    return reach


def _size(diagram, item):
    if item.kind == "picture":
        return (64, 52) if item.form == "photo" else (40, 40)
    if item.kind != "node":
        return item.text_size
    room = ROOM[item.form]
    return np.maximum(np.ceil(np.multiply(item.text_size, room[:2]) + room[2:]), diagram.least) * item.stretch


def _beside(item, box, size, gap):
    low, high = np.array(box[:2]), np.array(box[2:])
    return _put(item, (low + high) / 2 + SIDES[item.side] * ((high - low + size) / 2 + gap), size)


def _put(item, centre, size):
    at = tuple(np.add(centre, item.nudge).tolist())
    return replace(item, at=at, box=around(at, tuple(map(float, size))))
