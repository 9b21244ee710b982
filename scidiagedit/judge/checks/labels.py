"""The tests of labels."""

import math

import cv2
import numpy as np

from scidiagedit.benchmark import checks
from scidiagedit.edits.diff import spelling
from scidiagedit.edits.diff.cells import holder
from scidiagedit.edits.diff.matches import displacement
from scidiagedit.geometry import colours
from scidiagedit.geometry.colours import Colour
from scidiagedit.judge.checks.inspection import Inspection
from scidiagedit.judge.checks.layout import Layout
from scidiagedit.judge.checks.locate import AFTER, BEFORE
from scidiagedit.judge.checks.rims import rims
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import VISIBLE, strongest

# A label is in its place within this many ems, or this many pixels if that is more.
PLACE_EMS, PLACE = 2.0, 30
# Of the author's size. A longer label may be shrunk to fit; one smaller than this is not meant to be read.
MIN_SIZE, MAX_SIZE = 0.5, 2.5
# A move may miss by this share of its length: instructions give round numbers.
MOVE_SLACK = 0.6
# Two pictures of a label that correlate this well are in the same type.
PLAINLY = 0.85
# In CIE76. Any colour this close will do, and one with the same name may be further.
CLOSE_COLOUR, SAME_NAME_COLOUR = 12, 45


def reworded(test: checks.Reworded, seen: Inspection) -> bool:
    new = seen.found(test.mark, AFTER)
    if new is None or _lingers(test.mark, seen):
        return False
    return is_legible(new, test.mark, seen) and is_in_place(new, test.mark, seen)


def added(test: checks.Added, seen: Inspection) -> bool:
    new = seen.found(test.mark, AFTER)
    if new is None or not is_legible(new, test.mark, seen) or not seen.is_at(new.box, test.where):
        return False
    if test.fill and not _is_named_alike(new.main.background, test.fill):
        return False
    return not test.enclosed or all(rims(new, seen.layouts[BEFORE].output))


def removed(test: checks.Removed, seen: Inspection) -> bool:
    return seen.is_the_figure and not _lingers(test.mark, seen)


def moved(test: checks.Moved, seen: Inspection) -> bool:
    def offset(mark: int) -> tuple[float, float] | None:
        label, own = seen.found(mark), seen.landmarks.marks[mark].before
        return displacement(own.box, seen.layouts[BEFORE].to_output.inverse.box(label.box)) if label and own else None

    label, got = seen.found(test.mark), offset(test.mark)
    if label is None or got is None or not is_legible(label, test.mark, seen):
        return False
    # The output may have been aligned by the part that moved, so that the rest seems to have.
    drift = np.median([found for mark in test.still if (found := offset(mark))] or [(0, 0)], axis=0)
    return math.dist(got - drift, test.offset) <= MOVE_SLACK * math.hypot(*test.offset)


def resized(test: checks.Resized, seen: Inspection) -> bool:
    label, layout = seen.found(test.mark), seen.layouts[BEFORE]
    shared = layout.output.frame.label(label) if label else None
    cell = holder(shared, layout.sides[1].cells, [shared]) if shared else None
    if cell is None:
        return False
    own = layout.reference.frame.box(test.cell)
    got = cell.box.width / own.width, cell.box.height / own.height
    return all(_is_about(ratio, wanted) for ratio, wanted in zip(got, test.ratios, strict=True) if wanted != 1)


def typeset(test: checks.Typeset, seen: Inspection) -> bool:
    label = seen.found(test.mark)
    if label is None:
        return False
    (old, old_layout), (new, new_layout) = seen.versions(test.mark)
    if test.aspect == "text_colour":
        line = label.main
        shown = line.colour if label.live else strongest(seen.scene.picture[line.box.pixels()], line.background)
        return is_new_colour(shown, old.main.colour, new.main.colour)
    if not label.live:
        # OCR measures size and weight roughly. Pixels that are plainly one figure's settle it.
        like_old, like_new = (_likeness(label, own, layout) for own, layout in seen.versions(test.mark))
        if max(like_old, like_new) > PLAINLY and abs(like_new - like_old) > 0.02:
            return like_new > like_old
    if test.aspect == "bold":
        return label.main.bold == new.main.bold
    was, wanted = old.size * old_layout.to_output.scale, new.size * new_layout.to_output.scale
    return _is_about(label.size / was, wanted / was)


def is_new_colour(got: Colour, old: Colour, new: Colour) -> bool:
    miss = colours.distance(got, new)
    allowed = SAME_NAME_COLOUR if colours.family(got) == colours.family(new) else CLOSE_COLOUR
    return miss <= allowed and (
        miss < colours.distance(got, old) or colours.name(old) != colours.name(got) == colours.name(new)
    )


def _is_named_alike(got: Colour, wanted: Colour) -> bool:
    """For a colour that the instruction gives by name alone."""
    return colours.family(got) == colours.family(wanted) or colours.distance(got, wanted) <= CLOSE_COLOUR


def _likeness(label: Label, own: Label, layout: Layout) -> float:
    """The correlation of a label in the output with the task's own picture of it."""
    wanted = layout.reference.picture[layout.reference.frame.box(own.box).grown(2).pixels()]
    box = layout.output.frame.box(label.box)
    area = layout.output.picture[box.grown(max(box.width, box.height) / 2 + 4).pixels()]
    if not wanted.size or area.shape[0] < wanted.shape[0] or area.shape[1] < wanted.shape[1]:
        return 0.0
    return float(cv2.matchTemplate(area, wanted, cv2.TM_CCOEFF_NORMED).max())


def _lingers(mark: int, seen: Inspection) -> bool:
    """Whether the old wording is anywhere in the output, or a part of it is still in its place."""
    old = seen.landmarks.marks[mark].before
    if old is None or seen.found(mark, BEFORE) is not None:
        return old is not None
    places = [place.grown(old.size) for place in seen.layouts[BEFORE].places(old.box)]
    nearby = (line for line in seen.unclaimed if any(place.holds(line.box.centre) for place in places))
    return any(spelling.is_remnant(line.glyphs, old.glyphs) for line in nearby)


def _is_about(ratio: float, wanted: float) -> bool:
    """Whether a change of size goes the right way, by between 40% and 250% of what was asked."""
    return 0.4 <= math.log(ratio) / math.log(wanted) <= 2.5


def is_in_place(label: Label, mark: int, seen: Inspection, slack: float = 0.0) -> bool:
    em = max(own.size for own, _ in seen.versions(mark))
    return seen.drift(mark, label.box) <= max(PLACE, PLACE_EMS * em, slack)


def is_legible(label: Label, mark: int, seen: Inspection) -> bool:
    versions = seen.versions(mark)
    sizes = [own.size * layout.to_output.scale for own, layout in versions]
    needed = min(2 * VISIBLE, *(_contrast(own) / 2 for own, _ in versions))
    return MIN_SIZE * min(sizes) <= label.size <= MAX_SIZE * max(sizes) and _contrast(label) >= needed


def _contrast(label: Label) -> int:
    return max(abs(a - b) for a, b in zip(label.main.colour, label.main.background, strict=True))
