"""Content that an output has and neither of the task's figures does."""

import math
from collections import Counter
from collections.abc import Iterator

from scidiagedit.edits.diff.look import same_text_pixels, within
from scidiagedit.geometry.box import Box
from scidiagedit.judge.checks.inspection import Inspection
from scidiagedit.judge.checks.locate import AFTER, BEFORE
from scidiagedit.scene.elements import Line

# Pixels. Graphics are counted in squares of this side, both those that are kept and those that are foreign.
TILE = 120
# Sampled points: a line of about 25 pixels.
MIN_POINTS = 14
# Ems around a new or reworded label in which its box may be drawn.
LABEL_ZONE = 2.5
# Of the long side: the empty margin that an output may add on each side. More would shrink the figure on the page.
FREE_MARGIN = 0.1


def foreign_content(seen: Inspection) -> list[str]:
    """One statement for each stray line of text, tile of stray graphics, and strip of added empty canvas."""
    text = [f"The figure has no stray text “{line.text}”." for line in seen.unclaimed if _is_stray(line, seen)]
    before, after = seen.layouts
    points = before.output.frame.inverse.points(seen.new_points)
    points = points[~within(points, _zones(seen))]
    if len(points) >= MIN_POINTS:
        points = points[after.novel(after.output.frame.points(points))]
    tiles = Counter(map(tuple, (before.to_output.inverse.points(points) // TILE).tolist()))
    stray = sorted(tile for tile, count in tiles.items() if count >= MIN_POINTS)
    drawing = [
        f"The figure has no stray drawing near ({x * TILE + TILE // 2}, {y * TILE + TILE // 2})." for x, y in stray
    ]
    return [*text, *drawing, *_empty_strips(seen)]


def _empty_strips(seen: Inspection) -> Iterator[str]:
    before, after = seen.layouts
    to_input = before.to_output.inverse
    ink = to_input.box(before.output.frame.inverse.box(before.output.ink))
    old, new = (layout.reference.frame.inverse.box(layout.reference.canvas) for layout in (before, after))
    used = Box.union((ink, old, seen.landmarks.to_target.inverse.box(new)))
    used = used.grown(FREE_MARGIN * max(used.width, used.height))
    canvas = to_input.box(seen.scene.canvas)
    spare = used.x0 - canvas.x0, used.y0 - canvas.y0, canvas.x1 - used.x1, canvas.y1 - used.y1
    for side, width in zip(("left", "top", "right", "bottom"), spare, strict=True):
        strips = math.ceil(width / TILE)
        for strip in range(1, strips + 1):
            yield f"The canvas has no needless empty space at the {side} (strip {strip} of {strips})."


def _zones(seen: Inspection) -> list[Box]:
    zones = [place for zone in seen.landmarks.zones for place in seen.places(zone)]
    for index in range(len(seen.landmarks.marks)):
        if (label := seen.found(index, AFTER)) and not seen.found(index, BEFORE):
            zones.append(label.box.grown(LABEL_ZONE * label.size))
    return zones


def _is_stray(line: Line, seen: Inspection) -> bool:
    """OCR also reads text into icons, dashes and small print that it passed over in the task's own figures."""
    if line.live:
        return True
    if sum(map(str.isalnum, line.glyphs)) < 3:
        return False
    if not line.sure and any(zone.holds(line.box.centre) for zone in _zones(seen)):
        return False
    for layout in seen.layouts:
        box = layout.output.frame.box(line.box)
        if same_text_pixels(layout.output.picture, box, layout.reference.picture, box, 3):
            return False
    return True
