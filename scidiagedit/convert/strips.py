"""One line that OCR found, turned level and enlarged so that its letters can be examined."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scidiagedit.convert.cells import INKED
from scidiagedit.convert.letterforms import Ink
from scidiagedit.convert.paths import Affine
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.fidelity import strongest_channel
from scidiagedit.geometry.masks import Mask, blots_in, spread
from scidiagedit.ocr.read import OcrLine

HEIGHT = 64
MARGIN = 26
# OCR's angle is an estimate, and most text is level or upright.
SQUARE_DEGREES = 4
# Letters in fewer pixels than this cannot be told apart.
MIN_PIXELS = 8
MIN_CONTRAST = 70
# Of 255. JPEG's ripples around a letter stay under this; a photograph or a gradient behind it does not.
FLAT = 14
OTHER_COLOUR = 40
# Pixels around a letter that hold its anti-aliasing and ripples.
HALO = 2
# Pixels to the em. Under the first, no stroke fills a pixel, so black looks grey and regular bold. Under the second,
# strokes may lose this share of their contrast.
SHARP_EM, FULL_COLOUR_EM, FADED = 14, 20, 0.17


@dataclass(frozen=True)
class Print:
    """Text on a ground of one colour."""

    ink: Ink
    pixels: np.ndarray
    """In the same frame as `ink`, unblended."""
    background: np.ndarray
    scale: float
    """The picture's pixels for each of these."""
    strength: np.ndarray
    """How far each of the letters' pixels is from the ground; 0 elsewhere."""
    window: tuple[slice, slice]
    covered: Mask
    """The picture's pixels that the text touches, within `window`."""

    def colours(self, words: Sequence[Sequence[Box]], em: float) -> list[Colour] | None:
        """Of each word, given its letters' boxes. None if the colour changes within a word, or cannot be known.

        `em` is in the picture's pixels.
        """
        line = self._colour(Box.union(box for word in words for box in word))
        found = []
        for word in words:
            own = self._colour(Box.union(word))
            # Dots and thin strokes never reach their full colour, but they keep its hue.
            for box in word:
                difference = self._colour(box) - own
                broad = min(box.width, box.height) > HEIGHT / 3
                if np.ptp(difference) > OTHER_COLOUR or (broad and np.abs(difference).max() > 1.5 * OTHER_COLOUR):
                    return None
            colour = self._unfaded(own if np.abs(own - line).max() > OTHER_COLOUR else line, em)
            if colour is None:
                return None
            found.append(colour)
        return found

    def _colour(self, box: Box) -> np.ndarray:
        strength = self.strength[box.pixels()]
        return np.median(self.pixels[box.pixels()][strength >= 0.95 * np.percentile(strength, 99)], axis=0)

    def _unfaded(self, seen: np.ndarray, em: float) -> Colour | None:
        """Thin strokes fade into their ground. Only what is still nearly black or white can have been nothing else."""
        if em < FULL_COLOUR_EM:
            for end in (0, 255):
                if np.abs(seen - end).max() < FADED * np.abs(self.background - end).max():
                    return end, end, end
        red, green, blue = map(round, seen)
        return (red, green, blue) if em >= SHARP_EM else None


@dataclass(frozen=True)
class Strip:
    shape: tuple[int, int]
    to_canvas: Affine

    @classmethod
    def of(cls, line: OcrLine, unit: float) -> "Strip":
        """`unit` is the length on the canvas of a pixel that OCR saw."""
        square = 90 * round(line.angle / 90)
        turn = cmath.rect(1, math.radians(square if abs(line.angle - square) < SQUARE_DEGREES else line.angle))
        along, across = sorted((abs(turn.real), abs(turn.imag)), reverse=True)
        extent = line.box.width if abs(turn.real) == along else line.box.height
        length = max(line.height / 4, (extent - line.height * across) / along)
        step = turn * line.height * unit / HEIGHT
        rows, columns = HEIGHT + 2 * MARGIN, round(length / line.height * HEIGHT) + 2 * MARGIN
        corner = complex(*line.box.centre) * unit - step * complex(columns, rows) / 2
        return cls((rows, columns), Affine(step, step * 1j, corner))

    @property
    def box(self) -> Box:
        return Box(0, 0, self.shape[1], self.shape[0])

    def holds(self, box: Box) -> bool:
        """Whether something belongs to this line, rather than to a neighbour or to the box around it."""
        core = self.box.grown(-MARGIN)
        return self.box.grown(-2).contains(box) and core.grown(4).holds(box.centre) and not box.contains(core.grown(4))

    def printed(self, pixels: np.ndarray, canvas_to_pixels: Affine) -> Print | None:
        """None unless the line could be painted out without a trace."""
        to_pixels = canvas_to_pixels.after(self.to_canvas)
        if HEIGHT * to_pixels.scale < MIN_PIXELS:
            return None
        patch = sampled(pixels, to_pixels, self.shape).astype(np.float32)
        inner = patch[MARGIN - 6 : 6 - MARGIN, MARGIN - 6 : 6 - MARGIN]
        background = np.median(np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]]), axis=0)
        distance = strongest_channel(np.abs(patch - background))
        contrast = np.percentile(distance[MARGIN:-MARGIN, MARGIN:-MARGIN], 98)
        if contrast < MIN_CONTRAST:
            return None
        owner, blots = blots_in(distance > INKED * contrast)
        ours = [blot.number for blot in blots if self.holds(blot.box)]
        if not ours:
            return None
        letters = np.isin(owner, ours)
        halo = math.ceil(HALO / to_pixels.scale)
        near, others = spread(letters, halo), spread((owner > 0) & ~letters, math.ceil(halo / 2))
        behind = spread(near, halo) & ~near & ~spread(others, halo)
        if not behind.any() or np.percentile(distance[behind], 90) > FLAT or (letters & others).any():
            return None
        rows, columns = to_pixels.box(self.box).grown(1).pixels()
        back = to_pixels.inverse().after(Affine(origin=complex(columns.start, rows.start)))
        covered = sampled((near & ~others).astype(np.float32), back, pixels[rows, columns].shape[:2], edge=False) > 0.5
        if covered.all() or not covered.any():
            return None
        ink = ((distance / contrast).clip(0, 1) * spread(letters, 2)).astype(np.float32)
        plain = sampled(pixels, to_pixels, self.shape, cv2.INTER_NEAREST).astype(np.float32)
        strength = strongest_channel(np.abs(plain - background)) * letters
        return Print(ink, plain, background, to_pixels.scale, strength, (rows, columns), covered)


def sampled(
    source: np.ndarray, to_source: Affine, shape: tuple[int, ...], blend: int = cv2.INTER_CUBIC, *, edge: bool = True
) -> np.ndarray:
    shift = to_source(0.5 + 0.5j) - (0.5 + 0.5j)  # OpenCV counts from the middle of a pixel
    matrix = np.array(
        [[part.real for part in (*to_source[:2], shift)], [part.imag for part in (*to_source[:2], shift)]]
    )
    flags, border = blend | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE if edge else cv2.BORDER_CONSTANT
    return cv2.warpAffine(source, matrix, (shape[1], shape[0]), flags=flags, borderMode=border)
