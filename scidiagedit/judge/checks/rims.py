"""The edges of the shape that a label stands in."""

import numpy as np

from scidiagedit.edits.diff.look import EDGE
from scidiagedit.edits.diff.overlay import View
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import Picture, as_colour, contrast

# Ems from a label within which an edge is its own. To the sides, the label's width comes on top.
REACH_EMS = 4
# Pixels from an edge's beginning in which an outline reaches its full colour.
DEPTH = 5


def rims(label: Label, view: View) -> list[Colour | None]:
    """The colour of the nearest edge to the left, to the right, above and below. `label` is in the figure's pixels."""
    label = view.frame.label(label)
    box, reach, picture = label.box, REACH_EMS * label.size, view.look.picture
    outwards = (
        picture[box._replace(x0=box.x0 - reach - box.width, x1=box.x0 + 2).pixels()][:, ::-1],
        picture[box._replace(x0=box.x1 - 2, x1=box.x1 + reach + box.width).pixels()],
        picture[box._replace(y0=box.y0 - reach, y1=box.y0 + 2).pixels()][::-1].swapaxes(0, 1),
        picture[box._replace(y0=box.y1 - 2, y1=box.y1 + reach).pixels()].swapaxes(0, 1),
    )
    return [_first_edge(rays, label.main.background) for rays in outwards]


def _first_edge(rays: Picture, ground: Colour) -> Colour | None:
    """Each row of `rays` leads away from the label. An edge crosses most of them, which an arrow does not."""
    strength = contrast(rays, ground)
    crossed = np.flatnonzero((strength > EDGE).any(axis=1))
    if 2 * len(crossed) <= len(rays):
        return None
    steps = ((strength[crossed] > EDGE).argmax(axis=1)[:, None] + np.arange(DEPTH)).clip(max=rays.shape[1] - 1)
    deepest = steps[np.arange(len(crossed)), strength[crossed[:, None], steps].argmax(axis=1)]
    return as_colour(np.median(rays[crossed, deepest], axis=0))
