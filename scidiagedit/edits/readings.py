"""A pair's figures, read and compared once for its verdict and its annotation."""

from scidiagedit.edits.describe import describe
from scidiagedit.scene.read import Reading
from scidiagedit.svg.figure import Figure


class Readings:
    def __init__(self, before: Figure, after: Figure) -> None:
        self.before, self.after = Reading(before), Reading(after)
        self.revision = describe(self.before.scene, self.after.scene, before.panels)
