"""Invented photos and icons, and blurred shadows."""

import numpy as np
import shapely
import shapely.affinity
from PIL import Image, ImageDraw, ImageFilter

from scidiagedit.core.pictures import png_bytes

BLUR_ROOM = 8


def photo(seed):
    """Clouds of noise in two colours, like a micrograph."""
    random = np.random.default_rng(seed)
    layers = [Image.fromarray(random.random((n, n), "f")).resize((128, 104), Image.BICUBIC) for n in (4, 9, 40)]
    level = np.tensordot([1.1, 0.6, 0.25], np.array(layers), 1)[..., None] - 0.5
    pixels = random.integers(0, 90, 3) * (1 - level) + random.integers(140, 256, 3) * level
    return png_bytes(Image.fromarray(pixels.clip(0, 255).astype("uint8")))


def icon(seed, box):
    """(area, colour) pairs that fill the box: a gear, a person, a flask or a chart."""

    def disc(x, y, radius):
        return shapely.Point(x, y).buffer(radius, quad_segs=8)

    teeth = [shapely.affinity.rotate(shapely.box(-10, -2, 10, 2), angle) for angle in range(0, 180, 45)]
    flask = shapely.Polygon([(-3, -10), (3, -10), (3, -3), (10, 10), (-10, 10), (-3, -3)])
    bars = [shapely.box(x, top, x + 4, 7) for x, top in ((-6, 0), (-0.5, -9), (5, -4))]
    dark, light = [
        (shapely.union_all([disc(0, 0, 7.5), *teeth]) - disc(0, 0, 4.5), disc(0, 0, 2.5)),
        (disc(0, 10, 10) & shapely.box(-10, 0, 10, 10), disc(0, -5.5, 4.5)),
        (flask - flask.buffer(-1.3), flask.buffer(-2.2) & shapely.box(-10, 2, 10, 10)),
        (shapely.box(-10, -10, 10, 10) - shapely.box(-8.5, -10, 10, 8.5), shapely.union_all(bars)),
    ][seed % 4]
    unit = (box[2] - box[0]) / 20
    matrix = [unit, 0, 0, unit, box[0] + 10 * unit, box[1] + 10 * unit]
    colours = "#37474f", ["#f29d38", "#3fa7d6", "#59b36b"][seed % 3]
    return [(shapely.affinity.affine_transform(a, matrix), c) for a, c in zip((dark, light), colours, strict=True)]


def shadow(shape):
    """A soft shadow as a picture with an alpha channel, and its box."""
    left, top, right, bottom = np.add(shape.bounds, [-BLUR_ROOM, -BLUR_ROOM, BLUR_ROOM, BLUR_ROOM])
    picture = Image.new("RGBA", (round(right - left), round(bottom - top)))
    ImageDraw.Draw(picture).polygon([(x - left, y - top) for x, y in shape.exterior.coords], (0, 0, 0, 110))
    return png_bytes(picture.filter(ImageFilter.GaussianBlur(2.2))), (left, top + 2, right, bottom + 2)
