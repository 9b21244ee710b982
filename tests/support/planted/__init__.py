"""Invented diagrams with known edits, written as several drawing programs would export them."""

from tests.support.planted.attempts import DEFECTS, VARIATIONS, spoil, vary
from tests.support.planted.compose import random_diagram
from tests.support.planted.edits import KINDS, Expected, Planted, plant
from tests.support.planted.files import ROUTES, export
from tests.support.planted.model import Diagram, Edge, Item
from tests.support.planted.styles import STYLES
from tests.support.planted.tidy import faults

__all__ = ["DEFECTS", "KINDS", "ROUTES", "STYLES", "VARIATIONS", "Diagram", "Edge", "Expected", "Item", "Planted"]
__all__ += ["export", "faults", "plant", "random_diagram", "spoil", "vary"]
