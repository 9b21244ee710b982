"""One piece of damage."""

from dataclasses import dataclass
from typing import Literal

from scidiagedit.geometry.box import Box
from scidiagedit.scene.faults import Kind

DamageKind = Kind | Literal["lost", "changed", "moved", "stray", "out_of_line", "odd_type", "odd_ink", "canvas"]


@dataclass(frozen=True)
class Damage:
    kind: DamageKind
    expected: str
    found: str
    box: Box
    causes: frozenset[object]
    """Two pieces that share one of these are one piece."""
