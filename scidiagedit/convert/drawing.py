"""A figure as a flat list of marks in paint order, in the units of the finished SVG."""

from dataclasses import dataclass, field
from functools import cached_property

from scidiagedit.convert.paths import Affine, Path
from scidiagedit.core.pictures import open_picture
from scidiagedit.geometry.box import Box
from scidiagedit.svg.fonts import Face

UNIT_SQUARE = Box(0, 0, 1, 1)


@dataclass(frozen=True)
class Clip:
    path: Path
    even_odd: bool = False


@dataclass(frozen=True, eq=False)
class Effect:
    """Opacity, blending or a mask that applies to several marks as one."""

    attributes: dict[str, str]
    mask: "list[Mark] | None" = None


@dataclass(frozen=True)
class Stroke:
    colour: str
    width: float
    opacity: float = 1.0
    cap: str = "butt"
    join: str = "miter"
    miter_limit: float = 4.0
    dashes: tuple[float, ...] = ()
    dash_offset: float = 0.0


@dataclass(frozen=True)
class Gradient:
    """Its ends are shares of the shape's box."""

    start: complex
    end: complex
    stops: tuple[tuple[float, str], ...]


@dataclass(frozen=True, eq=False)
class Pattern:
    """Marks that repeat, such as hatching."""

    marks: "list[Mark]"
    cell: Box
    reach: Box
    """What one tile covers."""
    matrix: Affine
    """From the space of the marks and their cell."""


@dataclass(eq=False, kw_only=True)
class Painted:
    clips: tuple[Clip, ...] = ()
    effects: tuple[Effect, ...] = ()
    opacity: float = 1.0
    """Of the fill, for a shape."""


@dataclass(eq=False)
class Shape(Painted):
    path: Path
    fill: str | Gradient | Pattern | None
    stroke: Stroke | None = None
    even_odd: bool = False
    pen: Affine | None = None
    """Set if the stroke is drawn with a stretched pen, in whose space its width and dashes are."""
    fades_as_one: bool = False
    """Its fill does not show through its stroke, though both have the same opacity."""

    @cached_property
    def box(self) -> Box:
        if self.stroke is None:
            return self.path.box
        reach = max(abs(self.pen.x), abs(self.pen.y)) if self.pen else 1
        if self.stroke.cap == "square" and len(points := self.path.points) > 1:
            ends = (points[1] - points[0], points[-1] - points[-2])
            reach *= max((abs(end.real) + abs(end.imag)) / abs(end) if end else 1 for end in ends)
        return self.path.box.grown(self.stroke.width * reach / 2)


@dataclass(eq=False)
class Picture(Painted):
    content: bytes
    matrix: Affine
    """From the unit square."""
    alpha: bytes | None = None
    shading: bool = False
    """MuPDF made it from a shading."""
    smooth: bool = False
    """Its pixels never show as blocks."""
    matte: tuple[float, ...] = ()
    """The colour, from 0 to 1, with which the pixels are already blended where `alpha` is partial."""

    @cached_property
    def box(self) -> Box:
        return self.matrix.box(UNIT_SQUARE)

    @property
    def opaque(self) -> bool:
        return self.alpha is None and not open_picture(self.content).has_transparency_data


@dataclass(eq=False)
class Letter:
    """One glyph of a font, in ems, with y growing upwards."""

    outline: Path
    font: str = ""
    text: str = ""
    advance: float = 0.0
    face: Face | None = None
    """The pinned font that stands in for the author's; None if it cannot be live text."""
    plain: bool = True
    """False if it is more than a filled outline; `outline` is then only its bounds."""


@dataclass(eq=False)
class Glyph(Painted):
    letter: Letter
    matrix: Affine
    fill: str
    heavy: bool = False
    """Made bold by stroking it or printing it twice."""
    live: bool = True
    opens_label: bool = False
    """Known to begin a label, where the order of painting cannot show it."""
    formula: object = None
    """Shared by the glyphs of a formula that no other text may join."""
    parts: "list[Mark]" = field(default_factory=list)
    """What draws a letter that is not plain."""
    accent: "Glyph | None" = None
    """Another glyph, which has become part of this one's letter."""

    @property
    def blank(self) -> bool:
        return not self.letter.outline.points

    @cached_property
    def box(self) -> Box:
        return self.matrix.box(Box(0, 0, 0, 0) if self.blank else self.letter.outline.box)

    @cached_property
    def direction(self) -> complex:
        return self.matrix.x / abs(self.matrix.x)

    @cached_property
    def size(self) -> float:
        return abs(self.matrix.determinant) / abs(self.matrix.x)


Mark = Shape | Picture | Glyph


@dataclass
class Drawing:
    canvas: Box
    marks: list[Mark]
    unit: str = "pt"

    @property
    def pixel(self) -> float:
        """The length of a pixel when the long side has 1,200."""
        return max(self.canvas.width, self.canvas.height) / 1200

    @property
    def digits(self) -> int:
        """Decimals that place a point to within a quarter of a pixel."""
        return next((digits for digits in range(4) if 10**-digits <= self.pixel / 2), 4)
