"""One figure's part of a page, and what it is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

from scidiagedit.core.files import digest
from scidiagedit.geometry.box import Box
from scidiagedit.mining.artwork import PageArt
from scidiagedit.mining.paper_figure import PaperFigure, Setting
from scidiagedit.mining.pdf.embedded import Graphic, content_hash
from scidiagedit.mining.pdf.ink import Piece
from scidiagedit.mining.pdf.page import Page
from scidiagedit.mining.pdf.regions import SMALLEST, Sheet

MARGIN = 2
# A graphic fills more than this share of a crop that has only a title or a subcaption besides.
MOSTLY = 0.7


@dataclass(frozen=True)
class Crop:
    page: Page
    sheet: Sheet
    pieces: Sequence[Piece]
    region: Box

    @classmethod
    def of(cls, page: Page, sheet: Sheet, pieces: Sequence[Piece]) -> "Crop":
        """With a margin on each side where that takes in nothing else."""
        box = Box.union(piece.box for piece in pieces)
        claimed = (piece for others in sheet.claims.values() if others is not pieces for piece in others)
        walls = [*sheet.walls, *(piece.box for piece in (*sheet.pieces, *claimed))]
        for side, step in enumerate((-MARGIN, -MARGIN, MARGIN, MARGIN)):
            wider = Box(*(edge + step * (n == side) for n, edge in enumerate(box)))
            if all(wall.overlap(wider) <= wall.overlap(box) for wall in walls):
                box = wider
        return cls(page, sheet, pieces, box)

    def open(self) -> PageArt:
        if len(self.pieces) == len(self._graphics) == 1 and not self.setting.lines:
            return self._open_alone(self._graphics[0])
        # A figure need not be a rectangle, so the paper's text is taken out of its corners.
        self.page.erase([line for line in self.sheet.foreign if line.box.overlap(self.region)])
        return PageArt(self.page.whole, self.region, self.page.display)

    def _open_alone(self, graphic: Graphic) -> PageArt:
        page = graphic.alone(self.page.whole.parent)
        return PageArt(page, Box(*page.rect))

    @cached_property
    def setting(self) -> Setting:
        lines = [x for x in self.page.lines if self.region.holds(x.box.centre) and x not in self.sheet.foreign]
        boxes = [piece.box for piece in self.pieces if piece.graphic]
        marks = [
            piece
            for piece in self.pieces
            if not piece.graphic and not piece.font
            if not (any(map(piece.box.contains, boxes)) and self.sheet.ink.is_hollow(piece.box))  # `\fbox`
        ]
        is_overlaid = any(box.holds(line.box.centre) for box in boxes for line in lines)
        is_stacked = any(a.overlap(b) > min(a.area, b.area) / 2 for a, b in combinations(boxes, 2))
        whole = Box.union([each.box for each in self._graphics] or [self.region])
        return Setting(
            tuple(map(self._panel, self._graphics)),
            self._graphics[0].path if len(self._graphics) == 1 and whole.area > MOSTLY * self.region.area else None,
            tuple(line.text for line in lines),
            rules=sum(not mark.drawn and max(mark.box.width, mark.box.height) > SMALLEST for mark in marks),
            is_drawn=is_overlaid or is_stacked or any(mark.drawn for mark in marks),
            size=(whole.width, whole.height),
            typeface=self.sheet.typeface,
        )

    @property
    def identity(self) -> str:
        """Any visible change to what TeX drew alters some pixel's shade, however coarse the picture."""
        places = [[round(x, 1) for x in each.box.shifted(-self.region.x0, -self.region.y0)] for each in self._graphics]
        panels = [panel.identity for panel in self.setting.panels]
        return digest(self.sheet.ink.shades[self.region.pixels()].tobytes(), self.setting.lines, panels, places)

    @cached_property
    def _graphics(self) -> list[Graphic]:
        claimed = {piece.graphic for piece in self.pieces}
        return [each for each in self.page.graphics if each in claimed or self.region.holds(each.box.centre)]

    def _panel(self, graphic: Graphic) -> PaperFigure:
        content = content_hash(self.page.whole.parent, graphic.xref)
        return PaperFigure(
            graphic.path or "", content, digest(content, graphic.window), partial(self._open_alone, graphic)
        )
