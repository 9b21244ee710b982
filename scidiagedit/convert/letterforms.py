"""How alike two letters look, whatever their size: the test of every claim that a shape is some character."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from fontTools.pens.basePen import BasePen
from numpy.typing import NDArray

from scidiagedit.convert.paths import Affine, Path, Points, box_of
from scidiagedit.geometry.box import Box
from scidiagedit.svg import fonts
from scidiagedit.svg.fonts import Face

Ink = NDArray[np.float32]
"""Coverage from 0 to 1, with rows running down the letter."""

GRID = 16
RASTER = 48
# A letter is stretched to fill the grid, but a bar must stay a bar.
MIN_ASPECT = 0.45
SUBPIXEL_BITS = 4

# The designs that authors use most, by which an unnamed font is judged.
KINDS = {
    fonts.SANS: "sans", fonts.SERIF: "serif", "DejaVu Sans": "sans", "Carlito": "sans", fonts.COMPUTER_MODERN: "serif",
    "DejaVu Sans Mono": "mono", "Computer Modern Typewriter": "mono",
}  # fmt: skip
COMMON_FAMILIES = tuple(KINDS)
COMMON_FACES = tuple(
    dict.fromkeys(
        fonts.face_of(family, bold, italic)
        for bold in (False, True)
        for italic in (False, True)
        for family in COMMON_FAMILIES
    )
)


@dataclass(frozen=True, eq=False)
class Form:
    pattern: NDArray[np.float32]
    """A unit vector: the dot product of two is their likeness, up to 1."""
    weight: float
    """The share of the box that is inked."""

    @classmethod
    def of(cls, ink: Ink) -> "Form":
        """`ink` is cut close to the letter."""
        height, width = ink.shape
        columns = max(2, round(GRID * min(1, width / height / MIN_ASPECT) / 2) * 2)
        rows = max(2, round(GRID * min(1, height / width / MIN_ASPECT) / 2) * 2)
        grid = np.zeros((GRID + 2, GRID + 2), np.float32)
        top, left = (GRID + 2 - rows) // 2, (GRID + 2 - columns) // 2
        grid[top : top + rows, left : left + columns] = cv2.resize(ink, (columns, rows), interpolation=cv2.INTER_AREA)
        pattern = cv2.GaussianBlur(grid, (5, 5), 0.9).ravel().astype(np.float32)
        pattern -= pattern.mean()
        return cls(pattern / np.float32(max(1e-6, float(np.linalg.norm(pattern)))), float(ink.mean()))

    def likeness(self, other: "Form") -> float:
        return float(self.pattern @ other.pattern)


@dataclass(frozen=True, eq=False)
class Specimen:
    """A letter's ink and where it sits, in ems from its origin, with y growing upwards."""

    form: Form
    box: Box
    advance: float
    area: float

    @classmethod
    def of(cls, outline: Path, advance: float) -> "Specimen":
        box = box_of(np.concatenate(outline.contours).tolist())
        scale = RASTER / max(box.width, box.height, 1e-6)
        placed = [(contour.conjugate() - complex(box.x0, -box.y1)) * scale for contour in outline.contours]
        size = max(1, round(box.height * scale)), max(1, round(box.width * scale))
        return cls(Form.of(fill(placed, size)), box, advance, abs(sum(map(_signed_area, outline.contours))))

    def unlikeness(self, other: "Specimen") -> float:
        """0 for the same design; about 0.1 for a similar one."""
        widths = abs(self.box.width - other.box.width) + abs(self.advance - other.advance)
        return 1 - self.form.likeness(other.form) + abs(self.form.weight - other.form.weight) + widths / 2


def _signed_area(contour: Points) -> float:
    return float(np.vdot(contour, np.roll(contour, -1)).imag / 2)


def fill(contours: Sequence[Points], size: tuple[int, int], *, even_odd: bool = False) -> Ink:
    """The inside of some contours. `size` is rows and columns."""
    winding = np.zeros(size, np.float32)
    for contour in contours:
        inside = np.zeros(size, np.uint8)
        corners = ((contour - (0.5 + 0.5j)) * 2**SUBPIXEL_BITS).view(np.float64).reshape(-1, 2).round()
        cv2.fillPoly(inside, [corners.astype(np.int32)], (1,), shift=SUBPIXEL_BITS)
        winding += inside * np.float32(np.sign(_signed_area(contour)))
    return np.asarray((winding % 2 if even_odd else winding) != 0, np.float32)


@lru_cache(maxsize=8192)
def designs(text: str, face: Face) -> tuple[Specimen, ...]:
    """The ways that `text` looks in `face` and in the fonts that it stands in for."""
    known = specimen(text, face)
    if known is None or text != "1" or face.family != fonts.SANS:
        return (known,) if known else ()
    # Arial's and Helvetica's 1 has no foot.
    stem, top = 0.135 if face.bold else 0.088, known.box.y1
    corners = [(0.38, 0), (0.38, top), (0.4 - stem, top), (0.22, 0.61), (0.1, 0.55), (0.1, 0.46), (0.38 - stem, 0.53)]
    points = [complex(x + 0.21 * y * face.italic, y) for x, y in (*corners, (0.38 - stem, 0))]
    return known, Specimen.of(Path("MLLLLLLLZ", tuple(points)), known.advance)


def nearest_design(text: str, face: Face, form: Form) -> Specimen:
    return max(designs(text, face), key=lambda known: form.likeness(known.form))


@lru_cache(maxsize=8192)
def specimen(text: str, face: Face) -> Specimen | None:
    """How the renderer draws `text`; None if it leaves no ink."""
    outlines, advance = [], 0.0
    for piece, drawn_by in fonts.runs(text, fonts.face_of(face.family, face.bold, face.italic)):
        em = drawn_by.font.face.upem
        for glyph in drawn_by.shape(piece):
            pen = PathPen()
            drawn_by.font.draw_glyph_with_pen(glyph.index, pen)
            outlines.append(pen.path.mapped(Affine(1 / em, 1j / em, complex(advance + glyph.dx, -glyph.dy))))
            advance += glyph.advance
    outline = Path.joined(outlines)
    return Specimen.of(outline, advance) if outline.points else None


class PathPen(BasePen):  # type: ignore[misc]
    """Collects what fontTools or HarfBuzz draws."""

    def __init__(self) -> None:
        super().__init__()
        self._steps: list[str] = []
        self._points: list[complex] = []

    @property
    def path(self) -> Path:
        return Path("".join(self._steps), tuple(self._points))

    def _add(self, step: str, *points: tuple[float, float]) -> None:
        self._steps.append(step)
        self._points += [complex(*point) for point in points]

    def _moveTo(self, point: tuple[float, float]) -> None:
        self._add("M", point)

    def _lineTo(self, point: tuple[float, float]) -> None:
        self._add("L", point)

    def _curveToOne(self, *points: tuple[float, float]) -> None:
        self._add("C", *points)

    def _closePath(self) -> None:
        self._add("Z")
