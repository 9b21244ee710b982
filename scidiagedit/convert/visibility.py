"""Drop what a reader cannot see, and the clips that cut nothing. Draw once what the PDF draws twice."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from scidiagedit.convert.drawing import Clip, Drawing, Glyph, Mark, Pattern, Picture, Shape
from scidiagedit.convert.paths import Path, meet
from scidiagedit.geometry.box import Box

# A clip that shaves a letter's tail is an accident. One that halves it is part of the picture, so it stays an outline.
WHOLE_LETTER = 0.7
GONE_LETTER = 0.12
# Covers are few and large. Testing every marker of a scatter plot against every other would take quadratic time.
MAX_COVERS = 400
# Of 255. Less contrast than this in a letter's box, and there is no letter to see.
FLAT = 6
# Printing a letter again within this many ems makes it bold, or gives it a shadow.
OVERPRINT = 0.08
# A stroke or a second printing that adds fewer ems than this leaves a letter's weight as it was.
THICKENED = 0.015
# Ems by which the bounds of a letter and of its stroke may differ.
TRACED = 0.02
# Pixels to the em. Smaller text is only a texture.
LEGIBLE = 2.5
OPAQUE, CLEAR = 0.99, 0.004
WHITE = "#ffffff"


def drop_invisible(drawing: Drawing, picture: Image.Image) -> None:
    """`picture` shows the same canvas, and settles what geometry cannot: white on white, or masked away."""
    marks = [mark for mark in _joined(drawing.marks) if _trim(mark, drawing.canvas, drawing.pixel / 2)]
    covered = _covered(marks, drawing.canvas)
    pixels, zoom = np.asarray(picture), picture.width / drawing.canvas.width
    marks = [
        mark
        for index, mark in enumerate(marks)
        if index not in covered and not (isinstance(mark, Glyph) and _leaves_no_trace(mark, pixels, zoom))
    ]
    for mark in marks:
        if isinstance(mark, Glyph) and mark.size < LEGIBLE * drawing.pixel:
            mark.live = False
    while marks and _is_paper(marks[0], drawing.canvas):
        del marks[0]
    drawing.marks = marks


def drawn_once(marks: list[Mark]) -> list[Mark]:
    """Without the lines that are drawn again later. Plotting programs draw their axes once more for each curve."""
    keys = {
        mark: (mark.path, mark.fill, mark.stroke, mark.even_odd, mark.pen, mark.clips)
        for mark in marks
        if isinstance(mark, Shape) and mark.stroke and not mark.effects and not isinstance(mark.fill, Pattern)
        if min(mark.opacity, mark.stroke.opacity) >= OPAQUE
    }
    last = {key: mark for mark, key in keys.items()}
    return [mark for mark in marks if not (isinstance(mark, Shape) and mark in keys) or last[keys[mark]] is mark]


def _joined(marks: list[Mark]) -> Iterator[Mark]:
    """A fill and its stroke are one shape; a letter that is stroked or overprinted is one letter."""
    printed: dict[tuple[object, int, int], Glyph] = {}
    dropped: set[Mark] = set()
    # A line of text is filled whole, and then stroked whole.
    unstroked: list[Glyph] = []
    for before, mark in zip([None, *marks], marks, strict=False):
        if isinstance(mark, Glyph) and not mark.blank:
            cell = mark.matrix.origin / round(mark.size, 3) if mark.size > 1e-3 else 0j
            key = mark.letter, round(cell.real), round(cell.imag)
            twin = printed.get(key)
            if twin and max(map(abs, np.subtract(twin.matrix, mark.matrix))) < OVERPRINT * mark.size:
                dropped.add(twin)
                shifted = abs(twin.matrix.origin - mark.matrix.origin) > THICKENED * mark.size
                mark.heavy = twin.heavy or (twin.fill == mark.fill and shifted)
            printed[key] = mark
            unstroked = unstroked if isinstance(before, Glyph) else []
            unstroked.append(mark)
        elif isinstance(mark, Shape) and mark.stroke and mark.fill is None:
            if isinstance(before, Shape) and _is_stroke_of(mark, before):
                before.stroke, before.pen = mark.stroke, mark.pen
            elif glyph := next((glyph for glyph in unstroked if _traces(mark, glyph)), None):
                glyph.heavy = mark.stroke.width > THICKENED * glyph.size
            else:
                unstroked = []
                continue
            dropped.add(mark)
    return (mark for mark in marks if mark not in dropped)


def _is_stroke_of(stroked: Shape, filled: Shape) -> bool:
    if filled.stroke or filled.effects != stroked.effects or filled.clips != stroked.clips:
        return False
    ours, theirs = stroked.path, filled.path
    same_box = ours.as_rectangle and theirs.as_rectangle
    if not same_box and (len(ours.points) != len(theirs.points) or ours.steps.rstrip("Z") != theirs.steps.rstrip("Z")):
        return False
    pairs = zip(ours.box, theirs.box, strict=True) if same_box else zip(ours.points, theirs.points, strict=True)
    if all(abs(a - b) < 0.02 for a, b in pairs):
        filled.path = ours  # dashes start where the stroke's path does
        return True
    return False


def _traces(stroked: Shape, glyph: Glyph) -> bool:
    """The stroke may start at another corner of the letter, or close its contours with lines of their own."""
    if stroked.stroke is None or stroked.stroke.colour != glyph.fill or not stroked.box.overlap(glyph.box):
        return False
    gaps = np.subtract(stroked.path.box, glyph.letter.outline.mapped(glyph.matrix).box)
    return bool(np.abs(gaps).max() < TRACED * glyph.size)


def _trim(mark: Mark, canvas: Box, slack: float) -> bool:
    """Cut a mark to what its clips let through, and say whether anything is left."""
    window: Box | None = canvas
    for clip in mark.clips:
        window = meet(window, clip.path.box) if window and clip.path.points else None
    if window is None or not window.area or not _has_paint(mark) or not meet(window, mark.box):
        return False
    if any(float(effect.attributes.get("opacity", 1)) < CLEAR for effect in mark.effects):
        return False
    shaped = [clip for clip in mark.clips if not clip.path.as_rectangle]
    if isinstance(mark, Shape) and not _cut(mark, window, shaped):
        return False
    seen = meet(mark.box, canvas)
    if seen is None:
        return False
    shaped = [clip for clip in shaped if not clip.path.surrounds(_inner(seen, slack), clip.even_odd)]
    if any(
        not clip.path.crosses(seen) and not clip.path.fills(complex(*seen.centre), clip.even_odd) for clip in shaped
    ):
        return False
    boxed = not all(clip.path.box.grown(slack).contains(seen) for clip in mark.clips if clip.path.as_rectangle)
    mark.clips = (*([Clip(Path.rectangle(window))] if boxed else []), *dict.fromkeys(shaped))
    if isinstance(mark, Glyph) and not mark.blank and (mark.clips or seen != mark.box):
        shown = _share_shown(mark.box, window, shaped)
        mark.live = shown >= WHOLE_LETTER
        return shown > GONE_LETTER
    return True


def _has_paint(mark: Mark) -> bool:
    if not isinstance(mark, Shape):
        return mark.opacity >= CLEAR
    if mark.opacity < CLEAR or len(mark.path.points) < 3:
        mark.fill, mark.opacity = None, 1
    if mark.stroke and mark.stroke.opacity < CLEAR:
        mark.stroke = None
    return bool(mark.fill or mark.stroke)


def _cut(shape: Shape, window: Box, shaped: list[Clip]) -> bool:
    """Leave out the parts that lie outside `window`. Paint poured through one clip takes that clip's shape."""
    path = shape.path
    if path.as_rectangle and not shape.stroke:
        inside = meet(path.box, window) or path.box
        path = path if inside == path.box else Path.rectangle(inside)
        if len(shaped) == 1 and inside.grown(0.01).contains(shaped[0].path.box):
            clip = shaped.pop()
            path, shape.even_odd = clip.path, clip.even_odd
    elif not window.contains(shape.box):
        reach = window.grown(path.box.x0 - shape.box.x0)
        path = Path.joined(part for part in path.parts() if meet(part.box, reach))
        if not path.points or not (path.crosses(reach) or (shape.fill and path.fills(complex(*window.centre)))):
            return False
    if path is not shape.path:
        shape.path = path
        del shape.box
    return True


def _inner(box: Box, margin: float) -> Box:
    return box.grown(-min(margin, box.width / 2, box.height / 2))


def _share_shown(box: Box, window: Box, shaped: list[Clip]) -> float:
    share = box.overlap(window) / box.area if box.area else 1.0
    if not shaped:
        return share
    steps = (0.1, 0.5, 0.9)
    points = [complex(box.x0 + x * box.width, box.y0 + y * box.height) for x in steps for y in steps]
    return share * sum(all(clip.path.fills(point, clip.even_odd) for clip in shaped) for point in points) / len(points)


def _covered(marks: list[Mark], canvas: Box) -> set[int]:
    """The marks that lie wholly under one opaque mark."""
    boxes = [_exposed_box(mark, canvas) for mark in marks]
    x0, y0, x1, y1 = np.array(boxes).reshape(-1, 4).T
    covers = [(index, outline) for index, mark in enumerate(marks) if (outline := _opaque_outline(mark))]
    found: set[int] = set()
    for index, cover in sorted(covers, key=lambda found: -found[1].path.box.area)[:MAX_COVERS]:
        box = cover.path.box
        within = np.flatnonzero(((x0 >= box.x0) & (y0 >= box.y0) & (x1 <= box.x1) & (y1 <= box.y1))[:index])
        limits = (cover, *marks[index].clips)
        for under in set(within.tolist()) - found:
            if all(limit.path.surrounds(boxes[under], limit.even_odd) for limit in limits):
                found.add(under)
    return found


def _exposed_box(mark: Mark, canvas: Box) -> Box:
    box = mark.box
    for limit in (canvas, *(clip.path.box for clip in mark.clips)):
        box = meet(box, limit) or box
    return _inner(box, 0.08 * mark.size) if isinstance(mark, Glyph) else box


def _opaque_outline(mark: Mark) -> Clip | None:
    if mark.effects or mark.opacity < OPAQUE:
        return None
    if isinstance(mark, Shape) and mark.fill and not isinstance(mark.fill, Pattern):
        return Clip(mark.path, mark.even_odd)
    if isinstance(mark, Picture) and mark.opaque:
        return Clip(Path.rectangle(Box(0, 0, 1, 1)).mapped(mark.matrix))
    return None


def _leaves_no_trace(glyph: Glyph, pixels: np.ndarray, zoom: float) -> bool:
    if glyph.blank:
        return False
    patch = pixels[glyph.box.scaled(zoom, zoom).grown(1).pixels()].reshape(-1, 3)
    return not patch.size or int(np.ptp(patch, axis=0).max()) < FLAT


def _is_paper(mark: Mark, canvas: Box) -> bool:
    """A white sheet under everything else."""
    white = isinstance(mark, Shape) and mark.fill == WHITE and not mark.stroke and bool(mark.path.as_rectangle)
    return white and mark.box.overlap(canvas) > 0.9 * canvas.area
