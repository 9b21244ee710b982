"""MuPDF draws a shading as a picture inside a clip. Where it is a plain fade, make it a filled shape again."""

import numpy as np
from PIL import Image

from scidiagedit.convert.drawing import Drawing, Gradient, Picture, Shape
from scidiagedit.convert.paths import Path
from scidiagedit.core.pictures import open_picture
from scidiagedit.geometry.colours import to_hex

SAMPLES = 32
# Of 255: the most by which the gradient may differ from the picture.
TOLERANCE = 4


def restore_gradients(drawing: Drawing) -> None:
    for index, mark in enumerate(drawing.marks):
        if isinstance(mark, Picture) and mark.shading and not mark.alpha and (paint := _paint(mark)):
            shape = Shape(Path.rectangle(mark.box), paint, clips=mark.clips, effects=mark.effects, opacity=mark.opacity)
            drawing.marks[index] = shape


def _paint(picture: Picture) -> str | Gradient | None:
    image = open_picture(picture.content).convert("RGBA")
    if min(image.size) < 6:
        return None
    # The outermost pixels may lie beyond the shading's ends.
    inner = (1, 1, image.width - 1, image.height - 1)
    pixels = np.asarray(image.resize((SAMPLES, SAMPLES), Image.Resampling.NEAREST, inner)).astype(float)
    if pixels[..., 3].min() < 255:
        return None
    colours = pixels[..., :3]
    if np.ptp(colours, axis=(0, 1)).max() <= 1:
        return _hex(colours[0, 0])
    for across, end in ((0, 1), (1, 1j)):
        ramp = colours.mean(axis=across)
        if np.abs(colours - np.expand_dims(ramp, across)).max() <= TOLERANCE:
            if np.abs(np.diff(ramp, axis=0)).max() > 8 * TOLERANCE:  # a sharp step needs more than these samples
                return None
            stops = [((at + 0.5) / SAMPLES, _hex(ramp[at])) for at in (0, *_bends(ramp, 0, SAMPLES - 1))]
            return Gradient(0, end, tuple(stops))
    return None


def _bends(ramp: np.ndarray, start: int, end: int) -> list[int]:
    """The samples after `start` between which the colour changes evenly."""
    error = np.abs(ramp[start : end + 1] - np.linspace(ramp[start], ramp[end], end - start + 1)).max(axis=1)
    worst = start + int(error.argmax())
    return [end] if error.max() <= TOLERANCE / 2 else [*_bends(ramp, start, worst), *_bends(ramp, worst, end)]


def _hex(colour: np.ndarray) -> str:
    red, green, blue = (round(float(channel)) for channel in colour)
    return to_hex((red, green, blue))
