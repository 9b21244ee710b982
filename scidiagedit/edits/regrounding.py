"""What lies on a box that got another fill has not changed with it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scidiagedit.scene.ink import contrast, paint_over
from scidiagedit.scene.objects import Node
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.witness import SAME_FILL


def regrounded(scene: Scene, refilled: Mapping[Node, Node]) -> Scene:
    """With the fill that each of these nodes has in the other figure, wherever its own shows."""
    picture = scene.picture.copy()
    for node, twin in refilled.items():
        inside, window = np.zeros(picture.shape[:2], np.uint8), node.box.pixels()
        paint_over(inside, node.geometry, 0)
        picture[window][(inside[window] > 0) & (contrast(scene.picture[window], node.fill) < SAME_FILL)] = twin.fill
    return replace(scene, picture=picture)
