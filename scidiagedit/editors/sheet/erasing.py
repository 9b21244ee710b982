"""Covering words that are pixels in a raster, and nothing else."""

import cv2
import numpy as np
import shapely

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.sheet.markup import fresh, path_data
from scidiagedit.editors.sheet.sheet import Sheet
from scidiagedit.edits.doubts import ARROWS
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import to_hex
from scidiagedit.geometry.masks import Mask, blots_in
from scidiagedit.geometry.paths import Points, transformed
from scidiagedit.scene.ink import VISIBLE, Pixels, contrast, paint_over
from scidiagedit.scene.objects import Label, Line

# Ems by which a letter may reach out of the box that OCR gave its line.
BEYOND = 0.7
# The share of the ink in that box that may be no letter's: a line through it, or an icon that was read with it.
FOREIGN = 0.12
# A blot that is this many times as tall as the tall letters, and as wide as they are tall, is an icon.
ICON = 1.3


def erase(sheet: Sheet, label: Label) -> None:
    if not sheet.survey.is_pixels(label):
        sheet.remove(sheet.parts(label))
        return
    for line in label.lines:
        if not (outlines := _patch_for(line, sheet.scene.picture)):
            raise ItemError(
                f"{sheet.survey.names[label]} is pixels that run into other ink, or were read together with it. "
                "Cover the words and set them anew with edit-elements."
            )
        patch = sheet.add("path", {"fill": to_hex(line.background)}, fresh("patch", sheet.taken))
        patch.set("d", "".join(f"{path_data(transformed(x, sheet.survey.to_units))}Z" for x in outlines))


def _patch_for(line: Line, picture: Pixels) -> list[Points]:
    """The outlines of one that hides all of its letters and no other ink. There are none if no patch does."""
    reach = line.box.grown(BEYOND * line.size)
    window = reach.grown(2).pixels()
    pixels, corner = picture[window], (window[1].start, window[0].start)
    strength, own = contrast(pixels, line.background), np.zeros(pixels.shape[:2], np.uint8)
    paint_over(own, shapely.transform(line.polygon, lambda points: points - corner), 0)
    numbers, blots = blots_in(strength > max(VISIBLE, 0.3 * strength[own > 0].max(initial=0)))
    around = {number: box.shifted(*corner) for number, box, _ in blots}
    boxes = {number: x for number, x in around.items() if reach.contains(x) and line.box.holds(x.centre)}
    if line.glyphs != line.glyphs.strip(ARROWS) or any(
        _goes_on(line, x) for at, x in around.items() if at not in boxes
    ):
        return []
    tall = np.quantile([x.height for x in boxes.values()] or [0], 0.85)
    letters = np.isin(numbers, [at for at, x in boxes.items() if x.height < ICON * tall or x.width < tall])
    others = (numbers > 0) & ~letters
    if np.count_nonzero(others & (own > 0)) + _count_off_hue(pixels[letters], line) >= FOREIGN * letters.sum():
        return []
    covered = (_spread(letters, 3) | (own > 0)) & ~_spread(others, 1) | letters
    rings, _ = cv2.findContours(covered.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [cv2.approxPolyDP(ring, 0.7, closed=True)[:, 0].astype(float) + np.add(corner, 0.5) for ring in rings]


def _goes_on(line: Line, blot: Box) -> bool:
    """Whether that may be one more letter of it, which OCR left out of its box."""
    is_level = line.box.y0 < blot.centre[1] < line.box.y1 and not line.angle
    return is_level and 0.3 < blot.height / line.size < 1.2 and blot.gap(line.box) < 0.15 * line.size


def _count_off_hue(pixels: Pixels, line: Line) -> int:
    """Those of a letter are all mixtures of its colour and its ground."""
    way = np.subtract(line.colour, line.background)
    aside = np.cross(pixels - np.array(line.background), way / max(1.0, float(np.linalg.norm(way))))
    return int(np.count_nonzero(np.linalg.norm(aside, axis=1) > 2 * VISIBLE))


def _spread(mask: Mask, pixels: int) -> Mask:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0)
