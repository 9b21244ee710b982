"""Blank bands across a figure: a canvas that is too large, or the gap where something was removed."""

from collections.abc import Iterator

import numpy as np

from scidiagedit.geometry.box import Box
from scidiagedit.scene.ink import commonest, contrast
from scidiagedit.scene.lint.page import Page, Suspect

# The share of the figure's width or height. Margins and the gaps between panels are narrower.
MIN_BAND = 0.25
# And of its long side, as one row of boxes may well have that much room above and below.
MIN_OF_LONG_SIDE = 0.08
# Out of 255: a pale box on white.
FAINTEST = 6
# Pixels at the canvas's edge, where a frame or a rounded corner may be.
RIM = 8


def blank_bands(page: Page) -> Iterator[Suspect]:
    scene = page.scene
    rim = RIM if min(scene.width, scene.height) > 8 * RIM else 0
    pixels = scene.picture[rim : scene.height - rim, rim : scene.width - rim]
    ink = np.pad(contrast(pixels, commonest(np.concatenate([pixels[0], pixels[-1]]))) >= FAINTEST, rim)
    if not ink.any():
        message = "Nothing is drawn on the canvas. Check the viewBox against the coordinates of the elements."
        yield Suspect(page.finding("blank_band", (), message, scene.canvas), ())
        return
    for axis, measure, sides in ((1, "height", ("top", "bottom")), (0, "width", ("left", "right"))):
        whole = ink.shape[1 - axis]
        marks = np.concatenate([[-1], np.flatnonzero(ink.any(axis=axis)), [whole]])
        least = max(MIN_BAND * whole, MIN_OF_LONG_SIDE * max(ink.shape))
        for index in np.flatnonzero(np.diff(marks) > least):
            start, end = int(marks[index]) + 1, int(marks[index + 1])
            band = Box(0, start, scene.width, end) if axis else Box(start, 0, end, scene.height)
            ids = _beside(page, band, axis)
            margin = sides[0] if start == 0 else sides[1] if end == whole else None
            where = f"at the {margin}" if margin else f"around {page.place(band.centre)}"
            beside = f", next to {' and '.join(ids)}" if ids else ""
            message = (
                f"{(end - start) / whole:.0%} of the {measure} ({page.units(end - start)}) is blank {where}{beside}. "
                + ("Crop the viewBox to the drawing." if margin else "Move the parts together, and crop the viewBox.")
            )
            yield Suspect(page.finding("blank_band", ids, message, band), (margin or measure,), (end - start) / least)


def _beside(page: Page, band: Box, axis: int) -> list[str]:
    """The nearest element on each side."""
    boxes = [(thing.ids[0], thing.box) for thing in page.scene.things if thing.ids]
    before = [(band[axis] - box[axis + 2], name) for name, box in boxes if box[axis + 2] < band.centre[axis]]
    after = [(box[axis] - band[axis + 2], name) for name, box in boxes if box[axis] > band.centre[axis]]
    return [min(side)[1] for side in (before, after) if side]
