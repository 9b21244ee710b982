"""Labels that spill out of the shapes that they name."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scidiagedit.geometry.box import Box
from scidiagedit.scene.elements import Label, Line, Shape
from scidiagedit.scene.ink import commonest, contrast
from scidiagedit.scene.lines import clusters
from scidiagedit.scene.lint.lettering import furthest_beyond
from scidiagedit.scene.lint.page import Finding, Page, named
from scidiagedit.scene.lint.texts import Text

# Ems by which ink must pass the outline. Less is a letter that touches it.
SPILL = 0.15
# Ems. A smaller shape behind a label is a marker, a rule or a part of an icon.
MIN_BOX = 1.0
# A label belongs to a shape that holds this share of it, or that it is centred on to within this share of the shape.
MOSTLY_INSIDE, CENTRED = 0.7, 0.12
# Ems. It also belongs to a rectangle whose left edge it starts this near to.
INDENT = 1.5
# Out of 255: the edge of a pale box on white.
FAINTEST_EDGE = 8


def overflowing_labels(page: Page) -> Iterator[Finding]:
    shapes = sorted(page.scene.shapes, key=lambda shape: shape.box.area)
    edges = np.array([shape.box for shape in shapes]).reshape(-1, 4)
    texts = {text.id: text for text in page.texts if not text.clipped}
    for label in _whole_labels([_in_full(label, texts) for label in page.scene.labels]):
        if label.main.angle % 90 or not any(map(str.isalnum, label.glyphs)):
            continue
        behind = np.flatnonzero(((edges[:, :2] < label.box[2:]) & (edges[:, 2:] > label.box[:2])).all(axis=1))
        owners = [shapes[index] for index in behind if _belongs(label, shapes[index])]
        for shape in owners:
            side, beyond = _spill(label, shape)
            if beyond <= SPILL * label.size:
                break
            if not _is_part_of_another(shape, owners) and _crosses_an_edge(page, label.box):
                wording = texts[label.ids[0]].wording if label.ids[0] in texts else label.text
                message = (
                    f"{named(wording, label.ids[0])} runs {page.units(beyond)} past the {side} edge of its box "
                    f"({shape.id}). Enlarge the box, or wrap, move or shrink the text."
                )
                yield page.finding("overflow", (*label.ids, shape.id), message, label.box)
                break


def _in_full(label: Label, texts: Mapping[str, Text]) -> Label:
    """The scene holds what can be seen, and white letters that leave a dark box cannot."""

    def grown(line: Line) -> Line:
        box = line.box
        letters = [Box.around(each.corners) for name in line.ids if name in texts for each in texts[name].letters]
        row = [letter for letter in letters if box.y0 < letter.centre[1] < box.y1 and not line.angle]
        for letter in sorted(row, key=line.box.gap):
            box = (
                box._replace(x0=min(box.x0, letter.x0), x1=max(box.x1, letter.x1))
                if box.gap(letter) < line.size
                else box
            )
        return replace(line, box=box)

    return Label(tuple(map(grown, label.lines)))


def _whole_labels(labels: Sequence[Label]) -> list[Label]:
    """The scene parts lines that the edge of a box runs between. Those of one element are put together again."""
    links = [
        (i, j)
        for i, j in pairwise(sorted(range(len(labels)), key=lambda index: labels[index].ids))
        if labels[i].ids == labels[j].ids and labels[i].box.gap(labels[j].box) < labels[i].size
    ]
    return [Label(tuple(line for i in group for line in labels[i].lines)) for group in clusters(len(labels), links)]


def _belongs(label: Label, shape: Shape) -> bool:
    box, ink = shape.box, label.box
    if min(box.width, box.height) < MIN_BOX * label.size:
        return False
    dx, dy = (abs(own - its) for own, its in zip(ink.centre, box.centre, strict=True))
    if dx < CENTRED * box.width and dy < CENTRED * box.height + label.size / 4:
        return True
    flush_left = 0 < ink.x0 - box.x0 < min(INDENT * label.size, box.width / 4) and box.y0 < ink.y0 < ink.y1 < box.y1
    return shape.kind == "rectangle" and (flush_left or box.overlap(ink) >= MOSTLY_INSIDE * ink.area)


def _is_part_of_another(shape: Shape, others: Sequence[Shape]) -> bool:
    """A header with two round corners is often drawn as two rectangles of one colour."""
    return shape.stroke is None and any(
        other.fill == shape.fill and shape.box.area < other.box.area < 4 * shape.box.area for other in others
    )


def _spill(label: Label, shape: Shape) -> tuple[str, float]:
    spills = [furthest_beyond(label.box, shape.box)]
    if shape.kind == "ellipse" and not label.main.angle:
        x, y = shape.box.centre
        for line in label.lines:
            rise = min(1, abs(line.box.centre[1] - y) / (shape.box.height / 2))
            half = shape.box.width / 2 * math.sqrt(1 - rise**2)
            spills.append(furthest_beyond(line.box, shape.box._replace(x0=x - half, x1=x + half)))
    return max(spills, key=lambda spill: spill[1])


def _crosses_an_edge(page: Page, box: Box) -> bool:
    """A shape that is white on white, or is covered there, is no box to the reader."""
    ground = page.without_text[box.pixels()]
    return bool(ground.size and contrast(ground, commonest(ground)).max() >= FAINTEST_EDGE)
