"""How much of a figure is still text and vectors."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from scidiagedit.core.pictures import open_picture, png_bytes
from scidiagedit.scene.ink import VISIBLE, Pixels, steepness
from scidiagedit.scene.read import Reading
from scidiagedit.svg.document import SVG, href_of
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import data_uri, embedded_picture
from scidiagedit.svg.render import prepare, rasterize

# A figure with a smaller share of vectors is a raster.
MIN_VECTORS = 0.05
BLANK = (204, 230, 179)


@dataclass(frozen=True)
class Liveness:
    characters: int
    vectors: float
    """The share of its graphics that no raster draws."""


def liveness(figure: Figure, reading: Reading) -> Liveness:
    lines = reading.live_lines
    vectors = float(bool(reading.elements) and np.ptp(reading.picture) > 0)
    if reading.vectors.panels:
        inked, drawn = (steepness(pixels) > VISIBLE for pixels in (reading.picture, _with_blank_panels(figure)))
        lines = [line for line in lines if drawn[line.box.pixels()].mean() > 0.2]
        for panel in reading.vectors.panels:
            rim = np.zeros_like(drawn)
            rim[panel.box.grown(2).pixels()], rim[panel.box.grown(-2).pixels()] = True, False
            drawn &= ~rim
        for line in reading.live_lines:
            inked[line.box.grown(2).pixels()] = False
        vectors = round(float(drawn[inked].mean()), 3) if inked.any() else 0.0
    return Liveness(sum(len(line.glyphs.replace(" ", "")) for line in lines), vectors)


def editable(output: Liveness, wanted: Liveness) -> float | None:
    """Text and vectors count alike. None if the task's figures have neither."""
    shares = [output.characters / wanted.characters] if wanted.characters else []
    shares += [output.vectors / wanted.vectors] if wanted.vectors >= MIN_VECTORS else []
    return sum(min(1.0, share) for share in shares) / len(shares) if shares else None


def _with_blank_panels(figure: Figure) -> Pixels:
    """The panels still cover what is under them: a drawing beneath a picture of itself cannot be edited."""
    root = prepare(figure)
    for image in (each for each in root.iter(f"{SVG}image") if href_of(each).startswith("data:")):
        is_stretched = image.get("preserveAspectRatio") == "none" and image.get("width") and image.get("height")
        blank = Image.new("P", (1, 1) if is_stretched else open_picture(embedded_picture(image)).size)
        blank.putpalette(BLANK)
        image.attrib.update({"href": data_uri(png_bytes(blank)), "image-rendering": "optimizeSpeed"})
    return np.asarray(rasterize(root, ground="white"))
