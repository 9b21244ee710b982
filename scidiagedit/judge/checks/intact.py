"""The tests of what the author left alone. A label that is edited in one way must stay as it is in the others."""

import math

import numpy as np

from scidiagedit.benchmark import checks
from scidiagedit.edits.diff.look import EDGE, Look, Points, within
from scidiagedit.edits.diff.matches import displacement
from scidiagedit.geometry import colours
from scidiagedit.geometry.colours import Colour
from scidiagedit.judge.checks.inspection import Inspection
from scidiagedit.judge.checks.labels import CLOSE_COLOUR, MOVE_SLACK, is_in_place, is_legible, is_new_colour
from scidiagedit.judge.checks.layout import Layout
from scidiagedit.judge.checks.locate import says_the_same
from scidiagedit.judge.checks.rims import rims
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import strongest

# A piece of the drawing is intact with this many of its points missing. They are about 6 pixels apart.
MAX_MISSING = 3
# In CIE76. Thin strokes are paler in pixels than their colour, so text that OCR read gets more.
TEXT_COLOUR, READ_TEXT_COLOUR = 25, 55
# The paper is flat, so a smaller change of it shows than of a fill or a photograph.
PAPER_COLOUR = 5
# An outline's darkness depends on how it falls on the pixels, so lightness counts this much beside hue.
OUTLINE_COLOUR, OUTLINE_LIGHTNESS = 22, 0.4
# Live text may be this much larger or smaller, as another font may need. Sizes this near are the same.
SIZE_SLACK, SAME_SIZE = 1.3, 1.05
MAX_TURN = 10
# Out of 255, and as a share of its own strength: how far a line's tint may stray. Compression greys thin lines.
TINT, TINT_SHARE = 18, 0.6
# Shapes that are stretched this much more one way than the other are other shapes.
MAX_STRETCH = 1.15


def label_kept(test: checks.LabelKept, seen: Inspection) -> bool:
    label = seen.found(test.mark)
    if label is None or not is_legible(label, test.mark, seen):
        return False
    (old, old_layout), (new, _) = seen.versions(test.mark)
    move = math.hypot(*displacement(old.box, seen.landmarks.to_target.inverse.box(new.box)))
    # OCR measures size, weight and direction too roughly.
    is_exact = label.live and old.live and new.live
    shown = [label.main.colour] if label.live else _shades(label, seen)
    ink_slack = TEXT_COLOUR if label.live and old.live else READ_TEXT_COLOUR
    ground_slack = PAPER_COLOUR if old.main.background == old_layout.reference.look.paper else CLOSE_COLOUR
    return (
        is_in_place(label, test.mark, seen, MOVE_SLACK * move)
        and any(_is_either(colour, old.main.colour, new.main.colour, ink_slack) for colour in shown)
        and _is_either(label.main.background, old.main.background, new.main.background, ground_slack)
        and (not is_exact or _is_set_alike(label, test.mark, seen))
    )


def shape_kept(test: checks.ShapeKept, seen: Inspection) -> bool:
    """Two sides are enough, as a longer label may run over the others."""
    label = seen.found(test.mark)
    if label is None:
        return False
    own = (rims(version, layout.reference) for version, layout in seen.versions(test.mark))
    sides = zip(rims(label, seen.layouts[0].output), *own, strict=True)
    return sum(bool(got and old and new and _is_same_outline(got, old, new)) for got, old, new in sides) >= 2


def ink_kept(test: checks.InkKept, seen: Inspection) -> bool:
    if min(layout.to_output.stretch for layout in seen.layouts) > MAX_STRETCH:
        return False
    for layout, points in seen.traces(test.trace):
        allowed = min(MAX_MISSING, len(points) // 3)
        missing = points[~layout.shows(points, (0, 0))]
        if len(missing) > allowed:
            missing = missing[~within(missing, seen.text_boxes(layout))]
        if len(missing) <= allowed:
            if not _is_tinted(points, layout):
                return True
        elif any((~layout.shows(missing, offset)).sum() <= allowed for offset in layout.offsets(missing)):
            return True
    return False


def _is_either(got: Colour, old: Colour, new: Colour, slack: float) -> bool:
    is_recoloured = colours.distance(old, new) > PAPER_COLOUR and is_new_colour(got, old, new)
    return is_recoloured or min(colours.distance(got, old), colours.distance(got, new)) <= slack


def _shades(label: Label, seen: Inspection) -> list[Colour]:
    """The colour of the ink in each stretch of the label's main line: a line of OCR's can have several."""
    pixels = seen.scene.picture[label.main.box.pixels()]
    return [strongest(part, label.main.background) for part in np.array_split(pixels, 6, axis=1)]


def _is_set_alike(label: Label, mark: int, seen: Inspection) -> bool:
    """A new wording may be shrunk to fit, and a size that the author changed has a change check of its own."""
    versions = seen.versions(mark)
    small, large = sorted(own.size * layout.to_output.scale for own, layout in versions)
    least = small / SIZE_SLACK if says_the_same(seen.landmarks.marks[mark]) else 0
    lines = [line for own, _ in versions for line in own.lines]
    return (
        (large > SAME_SIZE * small or least <= label.size <= SIZE_SLACK * large)
        and any(line.bold == label.main.bold for line in lines)
        and any(abs(math.remainder(line.angle - label.main.angle, 360)) <= MAX_TURN for line in lines)
    )


def _is_same_outline(got: Colour, old: Colour, new: Colour) -> bool:
    """An outline that the author changed has a change check of its own."""

    def differ(a: Colour, b: Colour) -> bool:
        gap = np.subtract(colours.lab(a), colours.lab(b)) * (OUTLINE_LIGHTNESS, 1, 1)
        return math.hypot(*gap) > OUTLINE_COLOUR

    return differ(old, new) or not (differ(got, old) and differ(got, new))


def _is_tinted(points: Points, layout: Layout) -> bool:
    """Whether most of the lines here have another hue. The tolerance for a hairline's darkness would hide that."""
    (own, contrast), (got, _) = (_darkest(view.look, points) for view in (layout.reference, layout.output))
    own, got = (ink - ink.mean(axis=1, keepdims=True) for ink in (own, got))
    strays = np.abs(got - own).max(axis=1) > TINT + TINT_SHARE * np.abs(own).max(axis=1)
    on_lines = strays[contrast > EDGE]
    return len(on_lines) > MAX_MISSING and bool(on_lines.mean() > 0.5)


def _darkest(look: Look, points: Points) -> tuple[np.ndarray, np.ndarray]:
    """The darkest colour near each point, and how far it is from the lightest."""
    low, high = (bound.reshape(-1, 3)[look.index(points)].astype(float) for bound in (look.low, look.high))
    return low, (high - low).max(axis=1)
