"""Shadows that are drawn as grey copies, a little to one side of what casts them."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from scidiagedit.geometry.box import Point
from scidiagedit.geometry.colours import chroma
from scidiagedit.geometry.paths import Vector
from scidiagedit.scene.nodes import SHADOW
from scidiagedit.scene.walk import Drawn, length, paint

PAINTS = ("fill", "stroke")
# In CIELAB. A more colourful copy is a card in a stack.
GREY = 12
# Pixels within which the points of a copy are where its offset puts them. Coordinates are rounded.
EXACT = 0.8
# Each element is compared with this many later ones of as many points. A plot may have thousands.
MOST_COMPARED = 200


class Ink(NamedTuple):
    colour: str
    opacity: float


class Shadow(NamedTuple):
    caster: str
    offset: Vector
    ink: Ink


def shadows_among(
    leaves: Mapping[str, Sequence[Drawn]], points: Mapping[str, Sequence[Point]], seen: Collection[str]
) -> dict[str, Shadow]:
    """By their ids. An element that is `seen` as an object, or as a part of one, must be translucent to be one."""
    alike = defaultdict(list)
    for name in (name for name, drawn in leaves.items() if drawn[0].tag not in ("text", "image")):
        alike[len(points[name])].append(name)
    found = {}
    for names in alike.values():
        shapes = np.array([points[name] for name in names])
        for at, name in enumerate(names):
            ink = _grey_ink(leaves[name][0])
            if not ink or (name in seen and ink.opacity == 1):
                continue
            offsets = shapes[at] - shapes[at + 1 : at + MOST_COMPARED]
            for step in np.flatnonzero(np.ptp(offsets, axis=1).max(axis=1) < EXACT):
                caster, offset = names[at + 1 + step], offsets[step, 0]
                is_beside = np.abs(offset).min() > EXACT and math.hypot(*offset) < 1.5 * SHADOW
                if is_beside and (caster in seen or name in seen) and _grey_ink(leaves[caster][0]) != ink:
                    found[name] = Shadow(caster, offset, ink)
                    break
    return found


def _grey_ink(drawn: Drawn) -> Ink | None:
    """None unless all that it paints is one grey."""
    painted = {paint(drawn.style, part): part for part in PAINTS if paint(drawn.style, part)}
    if len(painted) != 1:
        return None
    [(colour, part)] = painted.items()
    is_grey = colour and chroma(colour) < GREY and min(colour) < 250 and "url(" not in drawn.style[part]
    opacity = float(drawn.style["opacity"]) * length(drawn.style.get(f"{part}-opacity", "1"), 1)
    return Ink(drawn.style[part], opacity) if is_grey else None
