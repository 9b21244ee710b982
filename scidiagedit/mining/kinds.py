"""Tell diagrams from plots and photographs."""

import cv2
import numpy as np

from scidiagedit.edits.diff.plots import has_axis
from scidiagedit.mining.ledger import Kind
from scidiagedit.scene.read import Scene

# Shares of the inked area that are photographic.
MOSTLY, PARTLY = 0.6, 0.2
TILE = 24
# In a photograph nearly every pixel differs a little from its neighbour; in a drawing, few do.
GRAINY = 0.5


def kind_of(scene: Scene) -> Kind:
    photographic = _photographic_share(scene)
    if has_axis(scene.lines):
        return "mixed" if photographic > PARTLY and len(scene.panels) > 1 else "plot"
    if not scene.labels and scene.panels and not scene.elements:  # bare pixels: a sample, a texture or a heat map
        return "photo"
    return "photo" if photographic > MOSTLY else "mixed" if photographic > PARTLY else "diagram"


def _photographic_share(scene: Scene) -> float:
    grey = cv2.cvtColor(scene.picture, cv2.COLOR_RGB2GRAY)
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    in_panels = np.zeros(grey.shape, bool)
    for panel in scene.panels:
        in_panels[panel.box.pixels()] = True
    tiles = (max(1, scene.width // TILE), max(1, scene.height // TILE))
    grainy, inked = (
        cv2.resize(mask.astype(np.float32), tiles, interpolation=cv2.INTER_AREA)
        for mask in ((steps > 0) & (steps < 40) & in_panels, grey < 245)
    )
    return int(np.count_nonzero(grainy > GRAINY)) / max(1, int(np.count_nonzero(inked)))
