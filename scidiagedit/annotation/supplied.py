"""The file for a picture that the author added: that picture alone, cut from the author's figure."""

import numpy as np
import shapely
from PIL import Image

from scidiagedit.core.pictures import png_bytes
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.ink import paint_over
from scidiagedit.scene.objects import Picture
from scidiagedit.scene.read import Reading
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.walk import walk
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import DEFAULT_SIZE, prepare, rasterize

# It is cut at this many times the size at which figures are read, so that it stays sharp.
SHARPNESS = 3


def cut_out(picture: Picture, scene: Scene, figure: Figure, reading: Reading) -> bytes:
    root = prepare(figure)
    others = {name for thing in scene.things if thing is not picture for name in thing.ids}
    # The shadow of the box that it is on is no object's, and lies behind it.
    panels = (x for x in reading.vectors.panels if x not in reading.drawings)
    others |= {x.id for x in panels if not picture.box.grown(3).contains(x.box)}
    others |= {x.ids[0] for x in reading.vectors.patches if x.fill and x.geometry.contains(picture.geometry)}
    for drawn in walk(root, reading.to_pixels):
        if drawn.id not in picture.ids if picture.ids else (drawn.id in others or drawn.tag == "text"):
            drawn.element.set("visibility", "hidden")
    box = transformed_box(picture.box, reading.to_pixels.inverse())
    # An inner <svg> keeps the old canvas, on which percentages depend.
    left, top, width, height = root.get("viewBox", "").split()
    inner = root.makeelement(root.tag, viewBox=root.get("viewBox", ""), x=left, y=top, width=width, height=height)
    inner.extend(list(root))
    root.append(inner)
    root.set("viewBox", f"{box.x0} {box.y0} {box.width} {box.height}")
    side = max(picture.box.width, picture.box.height)
    pixels = np.array(rasterize(root, round(min(DEFAULT_SIZE, SHARPNESS * side))))
    if not picture.ids:
        scale, own = max(pixels.shape[:2]) / side, np.zeros(pixels.shape[:2], np.uint8)
        paint_over(
            own, shapely.transform(picture.geometry, lambda points: (points - picture.box[:2]) * scale), 2 * scale
        )
        pixels[own == 0] = 0
    return png_bytes(Image.fromarray(pixels))
