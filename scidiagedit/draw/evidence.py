"""What is measured in a drawing, for the judge: sizes, places, counts and what touches what. Never what it means."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely
from scipy import ndimage

from scidiagedit.core.phrases import counted
from scidiagedit.draw.marks import HIDDEN, POINTS_PER_CM, SAME, Mark, TooMany, read_marks, to_centimetres, written
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import Points, bounds, transformed_box
from scidiagedit.scene.ink import as_colour
from scidiagedit.scene.read import Reading
from scidiagedit.scene.walk import paint
from scidiagedit.scene.words import Word
from scidiagedit.svg.figure import Figure

# Marks of one kind whose places are given, kinds, and words. These keep the list to a few thousand tokens.
MOST_PLACES, MOST_KINDS, MOST_WORDS = 40, 80, 200
# An outline with more points than this is a curve.
MOST_CORNERS = 24
# Degrees. A curve turns by less than this from one of its points to the next.
SHARP = 20
# Centimetres: the width of a thick line.
TOUCH = 0.02
# A mark of which a larger share shows has at most a dot on it.
WHOLE = 0.9
# Centimetres. A narrower area of one colour may be a line or an arrow's tip.
NARROWEST = 0.2
# Pixels of white around the picture, through which all that is outside the drawing is one area.
MARGIN = 4
# The share of a word's box that another must cover. Kerned letters and scripts cover less.
OVERLAP = 0.25


def measure(figure: Figure) -> str:
    """`figure` is a PDF's page, whose units are points. Raises `ItemError`."""
    reading = Reading(figure, ocr=False)
    cm = _Lengths()
    page = transformed_box(reading.canvas, to_centimetres(reading))
    try:
        marks = read_marks(reading)
    except TooMany:
        return "It has too many lines and shapes to be measured."
    listing = _Listing(marks, cm)
    sections = {
        "Shapes and lines": listing.lines(),
        f"Closed-in areas of one colour, at least {NARROWEST} across": _areas(reading),
        "Words, with their middles": _cut(list(_words(reading, listing, cm)), MOST_WORDS),
    }
    if shaded := [cm.extent(transformed_box(x.box, to_centimetres(reading))) for x in reading.vectors.panels]:
        sections["Shaded or patterned places, whose shapes are not measured or counted above"] = _cut(
            shaded, MOST_PLACES
        )
    parts = (
        "\n".join([f"{title}:", *(f"- {line}" for line in lines or ["none"])]) for title, lines in sections.items()
    )
    return "\n\n".join([f"The page is {cm(page.width)} wide and {cm(page.height)} high.", *parts])


class _Lengths:
    """Writes equal lengths alike, also where rounding would take one up and the other down."""

    def __init__(self) -> None:
        self._written: dict[int, str] = {}

    def __call__(self, length: float) -> str:
        step = round(2 * length / SAME)
        known = (self._written[near] for near in (step, step - 1, step + 1) if near in self._written)
        return next(known, None) or self._written.setdefault(step, f"{round(length, 2) + 0.0:.2f}")

    def places(self, points: Iterable[Sequence[float]] | Points, joint: str = " ") -> str:
        return joint.join(f"({self(x)}, {self(y)})" for x, y in points)

    def extent(self, box: Box) -> str:
        return f"x {self(box.x0)} to {self(box.x1)}, y {self(box.y0)} to {self(box.y1)}"


class _Listing:
    """Marks of one form and paint stand together, and are counted."""

    def __init__(self, marks: Sequence[Mark], cm: _Lengths) -> None:
        self._kinds: dict[str, list[tuple[Mark, str]]] = defaultdict(list)
        for mark in marks:
            form, place = _shape(mark, cm) if mark.closed else _line(mark.points, cm)
            paints = f"filled {mark.fill or 'with nothing'}, outline {mark.stroke or 'none'}"
            hidden = f"; {'its fill is ' * bool(mark.fill)}wholly painted over or clipped away" * (mark.shown <= HIDDEN)
            self._kinds[f"{form}; {paints if mark.closed else mark.stroke}{hidden}"].append((mark, place))
        # The outline of a clipped mark is not the one that is seen, so it touches nothing.
        self._marks = [mark for mark in marks if mark.shown > HIDDEN and mark.window is None]
        in_order = (mark for members in self._kinds.values() for mark, _ in members)
        self._numbers = {mark: number for number, mark in enumerate(in_order, start=1)}
        self._tree = shapely.STRtree([mark.geometry for mark in self._marks])

    def lines(self) -> list[str]:
        kinds = []
        for kind, members in self._kinds.items():
            places = [", ".join([f"#{self._numbers[mark]} {place}", *self._relations(mark)]) for mark, place in members]
            kinds.append("\n    ".join([f"{len(members)} × {kind}", *_cut(places, MOST_PLACES)]))
        return _cut(kinds, MOST_KINDS)

    def around(self, box: Box) -> str | None:
        """The innermost shapes that have all of `box` in them. In a Venn diagram they are several."""
        holders = [x for at in self._tree.query(shapely.box(*box), "within") if (x := self._marks[at]).closed]
        holders.sort(key=lambda mark: mark.geometry.area)
        return self._named(
            x
            for at, x in enumerate(holders)
            if not any(x.geometry.buffer(TOUCH).covers(y.geometry) for y in holders[:at])
        )

    def _relations(self, mark: Mark) -> Iterator[str]:
        if HIDDEN < mark.shown < WHOLE or (mark.window and mark.shown > HIDDEN):
            yield f"{1 - mark.shown:.0%} of it {'clipped away or ' * bool(mark.window)}painted over"
        if mark not in self._marks:
            return
        near = [self._marks[at] for at in self._tree.query(mark.geometry, "dwithin", TOUCH)]
        near.remove(mark)
        if not mark.closed:
            for name, end in (("starts", mark.points[0]), ("ends", mark.points[-1])):
                if met := self._named(x for x in near if x.outline.distance(shapely.Point(end)) < TOUCH):
                    yield f"{name} on {met}"
            return
        shapes, room = [other for other in near if other.closed], mark.geometry.buffer(TOUCH)
        if held := [other for other in shapes if room.covers(other.geometry)]:
            yield f"holds {counted(len(held), 'shape')}"
        beside = (x for x in shapes if x not in held and not x.geometry.buffer(TOUCH).covers(mark.geometry))
        if met := self._named(x for x in beside if x.outline.distance(mark.outline) < TOUCH):
            yield f"touches or overlaps {met}"
        if met := self._named(x for x in near if x.stroke and x.outline.distance(mark.geometry.centroid) < TOUCH):
            yield f"its middle is on the line of {met}"

    def _named(self, marks: Iterable[Mark]) -> str:
        return " ".join(_cut([f"#{number}" for number in sorted(self._numbers[mark] for mark in marks)], MOST_CORNERS))


def _shape(mark: Mark, cm: _Lengths) -> tuple[str, str]:
    """Its form and size, and its place."""
    box, area = bounds(mark.points), f"area {mark.geometry.area:.3g}"
    if len(mark.points) > MOST_CORNERS:
        radii = np.hypot(*(mark.points - box.centre).T)
        if np.ptp(radii) < SAME + 0.002 * radii.max() and mark.geometry.area > 0.98 * math.pi * radii.min() ** 2:
            return f"circle of radius {cm(radii.mean())}", f"centre {cm.places([box.centre])}"
        corners = mark.points[np.abs(_turns(mark.points)) > SHARP]
        pointed = f", corners {cm.places(corners)}" * (0 < len(corners) <= MOST_CORNERS)
        return "closed outline with curves or many corners", f"{cm.extent(box)}, {area}{pointed}"
    corners = mark.points[np.abs(_turns(mark.points)) > 0.5]
    if len(corners) == 4 and box.area - mark.geometry.area < SAME * (box.width + box.height):
        return f"rectangle {cm(box.width)} wide and {cm(box.height)} high", cm.extent(box)
    sides = " ".join(map(cm, np.hypot(*(np.roll(corners, -1, axis=0) - corners).T)))
    turns = _turns(corners)
    angles = " ".join(f"{180 - turn:.0f}°" for turn in turns * np.sign(turns.sum()))
    return f"polygon with {len(corners)} sides", f"corners {cm.places(corners)}, sides {sides}, angles {angles}, {area}"


def _line(points: Points, cm: _Lengths) -> tuple[str, str]:
    if len(points) > MOST_CORNERS:
        ends = cm.places(points[[0, -1]], " to ")
        return "line with curves or many corners", f"from {ends}, within {cm.extent(bounds(points))}"
    steps = np.diff(points, axis=0)
    lengths = " ".join(map(cm, np.hypot(*steps.T)))
    headings = " ".join(f"{round(math.degrees(math.atan2(y, x))) % 360}°" for x, y in steps)
    form = "straight line" if len(steps) == 1 else f"line of {len(steps)} straight pieces"
    return f"{form}, {lengths} long", f"{cm.places(points, ' to ')}, heading {headings}"


def _turns(ring: Points) -> Points:
    """Degrees to the left, at each point."""
    leaving = (np.roll(ring, -1, axis=0) - ring) @ (1, 1j)
    return np.asarray(np.angle(leaving * np.roll(leaving, 1).conjugate(), deg=True))


def _areas(reading: Reading) -> list[str]:
    """From the pixels, so that the cells of a grid count however they were drawn, and only if they can be seen."""
    picture = np.pad(reading.picture, ((MARGIN,) * 2, (MARGIN,) * 2, (0, 0)), constant_values=255)
    square = np.ones((3, 3), np.uint8)
    is_flat = (cv2.dilate(picture, square) == cv2.erode(picture, square)).all(axis=2)
    areas, _ = ndimage.label(is_flat)
    narrowest = NARROWEST * POINTS_PER_CM * reading.scale
    inks = {paint(drawn.style, "stroke") for drawn in reading.elements}
    found: Counter[str] = Counter()
    for number, (rows, columns) in enumerate(ndimage.find_objects(areas), start=1):
        box = Box(columns.start, rows.start, columns.stop, rows.stop).shifted(-MARGIN, -MARGIN)
        if number == areas[0, 0] or min(box.width, box.height) + 2 < narrowest:
            continue
        own = areas[rows, columns] == number
        colour = as_colour(picture[rows, columns][own][0])
        # A cell is as broad as itself with all that is in it, but the line around it is not.
        whole = np.pad(own if colour in inks else ndimage.binary_fill_holes(own), 1).astype(np.uint8)
        is_broad = 2 * cv2.distanceTransform(whole, cv2.DIST_L2, 5).max() + 2 >= narrowest
        is_letter = any(word.box.grown(1).contains(box) for word in reading.words)
        if is_broad and not is_letter:
            found[written(colour)] += 1
    return [f"{count} {colour}" for colour, count in found.most_common()]


def _words(reading: Reading, listing: _Listing, cm: _Lengths) -> Iterator[str]:
    words = _unspaced(reading.words)[: MOST_WORDS + 1]
    for word in words:
        box = transformed_box(word.box, to_centimetres(reading))
        said = [f'"{word.text}" {cm.places([box.centre])}, {word.size / reading.scale:.0f} pt']
        if holder := listing.around(box):
            said.append(f"in {holder}")
        said += [f'overlaps "{other.text}"' for other in words if _overlap(word, other)]
        if word.obscured >= 1:
            said.append("other ink lies across it or among its letters")
        yield ", ".join(said)


def _unspaced(pieces: Sequence[Word]) -> list[Word]:
    """A change of font, as at a decimal point, starts a new piece. A change of size is a script, and stays apart."""
    words: list[Word] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        follows = before and (before.id, before.order + 1, before.size) == (piece.id, piece.order, piece.size)
        if follows and not piece.spaced and piece.box.gap(words[-1].box) < piece.size / 2:
            last = words.pop()
            box, obscured = Box.union((last.box, piece.box)), max(last.obscured, piece.obscured)
            piece = replace(piece, text=last.text + piece.text, box=box, obscured=obscured)
        words.append(piece)
    return words


def _overlap(word: Word, other: Word) -> bool:
    """A slanted word fills little of its box."""
    is_level = not (word.angle % 90 or other.angle % 90)
    return is_level and word.id != other.id and word.box.overlap(other.box) > OVERLAP * word.box.area


def _cut(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], "and more, not listed"]
