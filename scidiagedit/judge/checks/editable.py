"""How much of a figure is still text and vectors."""

from collections.abc import Iterable

import numpy as np
from lxml import etree

from scidiagedit.benchmark.checks import Liveness
from scidiagedit.core.pictures import on_white
from scidiagedit.edits.diff.look import Look, within
from scidiagedit.scene.elements import Line
from scidiagedit.scene.ink import Picture
from scidiagedit.scene.read import Scene
from scidiagedit.svg.document import SVG
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import prepare, rasterize

# A figure with a smaller share of vectors is a raster.
MIN_VECTORS = 0.05
# Turns every pixel into one pale colour, and keeps its opacity.
BLANK = "0 0 0 0 0.8  0 0 0 0 0.9  0 0 0 0 0.7  0 0 0 1 0"


def liveness(figure: Figure, scene: Scene) -> Liveness:
    lines = [line for line in scene.lines if line.live]
    if not scene.panels:
        return Liveness(
            characters=_characters(lines), vectors=float(bool(scene.elements) and np.ptp(scene.picture) > 0)
        )
    whole, vectors = Look(scene.picture), Look(_with_blank_panels(figure))
    lines = [line for line in lines if vectors.edges[line.box.pixels()].mean() > 0.2]
    points = whole.edge_points(2)
    points = points[~within(points, (line.box.grown(2) for line in scene.lines))]
    drawn = whole.found_in(vectors, points) & vectors.edges[points[:, 1], points[:, 0]]
    return Liveness(characters=_characters(lines), vectors=round(float(drawn.mean()), 3) if len(points) else 0.0)


def editable(output: Liveness, wanted: Liveness) -> float | None:
    """Text and vectors count alike. None if the task's figures have neither."""
    shares = [output.characters / wanted.characters] if wanted.characters else []
    shares += [output.vectors / wanted.vectors] if wanted.vectors >= MIN_VECTORS else []
    return sum(min(1.0, share) for share in shares) / len(shares) if shares else None


def _characters(lines: Iterable[Line]) -> int:
    return sum(len(line.glyphs.replace(" ", "")) for line in lines)


def _with_blank_panels(figure: Figure) -> Picture:
    """The panels still cover what is under them: a drawing beneath a picture of itself cannot be edited."""
    root = prepare(figure)
    blank = etree.SubElement(root, f"{SVG}filter", {"id": "blank-panel", "color-interpolation-filters": "sRGB"})
    etree.SubElement(blank, f"{SVG}feColorMatrix", values=BLANK)
    for image in root.iter(f"{SVG}image"):
        image.set("filter", "url(#blank-panel)")
    return np.asarray(on_white(rasterize(root)))
