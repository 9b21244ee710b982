"""What can differ between two readings of one object, and how much it takes for a reader to notice."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
import shapely

from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.forms import corner_radius, narrowing
from scidiagedit.geometry.paths import area_of, overlap_share, transformed
from scidiagedit.scene import spelling
from scidiagedit.scene.alignment import onto
from scidiagedit.scene.objects import Edge, Label, Line, Node, Thing

Trait = Literal[
    "text", "colour", "bold", "italic", "font", "angle", "size", "form", "fill", "stroke", "width", "dashed", "heads",
    "direction", "route", "look", "layers",
]  # fmt: skip
"""`colour` is that of text, and `stroke` that of a line or an outline."""
OF_WORDS: tuple[Trait, ...] = ("colour", "bold", "italic")
"""What the words of one label may differ in."""

# In CIE76: between two fills, and between two lines or letters, which show less of their colour.
OTHER_FILL, OTHER_INK = 4.0, 16.0
# Pixels show a thin line paler than it is, by as much as this.
PALER = 45.0
# Pixels. A wider line shows its own colour.
THIN = 2.8
# Pixels. A smaller shape shows as little of its fill as a line does.
TINY = 12
# Ratios: of two sizes of text, of two widths of line, and of the sides of two shapes or two pictures.
OTHER_TYPE_SIZE, OTHER_WIDTH, OTHER_SIZE, OTHER_PICTURE_SIZE = 1.17, 1.55, 1.3, 1.13
# From 16 points to 18, where both sizes are known exactly.
NEXT_TYPE_SIZE = 1.11
# OCR knows the size of text only roughly.
ROUGH = 1.15
# Bold strokes are at least this many times as wide as regular ones.
OTHER_STEM = 1.3
# Two irregular outlines, stretched over each other, share at least this much if they are one form.
SAME_FORM, NEARLY_SAME_FORM = 0.8, 0.93


def differing(a: Thing, b: Thing, scale: float) -> set[Trait]:
    """The traits of style and wording in which they differ. `scale` is the size of `b`'s figure over that of `a`'s."""
    if isinstance(a, Label) and isinstance(b, Label):
        return set(_of_labels(a, b, scale))
    if isinstance(a, Node) and isinstance(b, Node):
        return set(_of_nodes(a, b, scale))
    if isinstance(a, Edge) and isinstance(b, Edge):
        return set(_of_edges(a, b, scale))
    return {"size"} if _is_beyond(growth(a, b, scale), OTHER_PICTURE_SIZE) else set()


def growth(a: Thing, b: Thing, scale: float) -> tuple[float, float]:
    """How many times as wide and as tall `b` is."""
    if isinstance(a, Label) and isinstance(b, Label):
        ratio = b.size / a.size
        if spelling.key(a.main.glyphs).lower() == spelling.key(b.main.glyphs).lower():
            # Fonts of one size differ in how large they look, and OCR can only guess the size.
            seen = b.main.upright.width / a.main.upright.width
            ratio = min(ratio, seen, key=lambda each: abs(math.log(each / scale))) if a.live and b.live else seen
        elif a.main.font != b.main.font and a.live and b.live:
            ratio = scale * math.sqrt(ratio / scale)
        return ratio / scale, ratio / scale
    # A pixel or two is no growth, however small the thing.
    return (b.box.width + 4) / (scale * a.box.width + 4), (b.box.height + 4) / (scale * a.box.height + 4)


def heaviness(a: Label, b: Label) -> float:
    """How many times as wide the strokes of `b`'s letters are, for their size. It is 1 if that was not measured."""
    return b.main.stem * b.size / (a.main.stem * a.size) / growth(a, b, 1)[0] if a.main.stem and b.main.stem else 1.0


def is_rough(thing: Thing) -> bool:
    """Whether it was read from pixels."""
    return not thing.live if isinstance(thing, Label) else getattr(thing, "traced", False)


def other_ink(a: Colour, b: Colour, *, rough: bool) -> bool:
    if not rough:
        return colours.distance(a, b) > OTHER_INK
    (light, *hue), (other_light, *other_hue) = colours.lab(a), colours.lab(b)
    strong, weak = sorted((hue, other_hue), key=lambda each: -math.hypot(*each))
    faded = min(math.dist(weak, (share * strong[0], share * strong[1])) for share in (0.4, 0.6, 0.8, 1))
    return abs(light - other_light) > PALER or faded > OTHER_INK


def _is_beyond(ratios: tuple[float, ...], limit: float) -> bool:
    return any(not 1 / limit < ratio < limit for ratio in ratios)


def _of_labels(a: Label, b: Label, scale: float) -> Iterator[Trait]:
    rough, was, now = not (a.live and b.live), a.main, b.main
    is_same = spelling.agree(a, b) or spelling.differs_only_in_citations(a.text, b.text)
    if not is_same or spelling.is_respaced(a, b):
        yield "text"
    if all(other_ink(x.colour, y.colour, rough=rough) for x in a.lines for y in b.lines):
        yield "colour"
    inks = [[ink for line in x.lines for ink in line.inks] for x in (a, b)]
    if is_same and len(inks[0]) == len(inks[1]) and any(other_ink(*x, rough=False) for x in zip(*inks, strict=True)):
        yield "colour"
    if _other_weight(a, b) if rough else {line.bold for line in a.lines}.isdisjoint(line.bold for line in b.lines):
        yield "bold"
    if was.italic != now.italic and min(len(was.glyphs), len(now.glyphs)) > 3:
        yield "italic"
    if not rough and was.font != now.font and all(sum(map(str.isascii, x.glyphs)) > 2 for x in (was, now)):
        yield "font"
    yield from (trait for trait in OF_WORDS if restyled_words(a, b, trait))
    if 20 < (was.angle - now.angle) % 360 < 340:
        yield "angle"
    # The same words, both shorter and lower, are smaller. OCR's guess at a size is less sure.
    wide, tall = growth(a, b, scale)[0], now.upright.height / was.upright.height / scale
    is_measured = was.glyphs == now.glyphs and len(was.glyphs) > 5 and abs(math.log(wide / tall)) < 0.1
    least = OTHER_TYPE_SIZE * (ROUGH if rough and not is_measured else 1)
    least = NEXT_TYPE_SIZE if is_measured and not (rough or was.stem or now.stem) and was.font == now.font else least
    if _is_beyond((wide,), least) and (not rough or len(was.glyphs) > 2):
        yield "size"


def restyled_words(a: Label, b: Label, trait: Trait) -> list[Line]:
    """Where a label is not in one style: the words of `b` that are unlike their twins, or new and unlike all of `a`."""
    if not (is_mixed(a, trait) or is_mixed(b, trait)):
        return []
    olds = spelling.shared_words(a, b)
    known = [word for word in b.words if _shows(word, trait)]
    if not (a.live and b.live):  # OCR gives a whole line one colour
        lines = (Label((line,)) for line in (*a.lines, *b.lines))
        is_by_line = trait == "colour" and not any(is_mixed(line, trait) for line in lines)
        known = [word for word in known if is_by_line and word in olds]
    return [x for x in known if all(other_style(x, old, trait) for old in ([olds[x]] if x in olds else a.words or [x]))]


def is_mixed(label: Label, trait: Trait) -> bool:
    """Whether some of its words stand out from the others."""
    if len({getattr(span, trait) for line in label.lines for span in line.spans}) < 2:
        return False
    known = [word for word in label.words if _shows(word, trait)]
    return any(other_style(known[0], word, trait) for word in known[1:])


def other_style(a: Line, b: Line, trait: Trait) -> bool:
    if trait != "colour":
        return bool(getattr(a, trait) != getattr(b, trait))
    return other_ink(a.colour, b.colour, rough=not (a.live and b.live) or len(b.glyphs) < 3)


def _shows(word: Line, trait: Trait) -> bool:
    """A mark is too thin to show its colour, and a symbol is set in any face."""
    return any(map(str.isalnum, word.glyphs)) if trait == "colour" else sum(map(str.isalpha, word.glyphs)) > 2


def _other_weight(a: Label, b: Label) -> bool:
    """Pixels tell bold from regular only where the strokes are plainly of two widths."""
    if a.main.bold == b.main.bold and not (spelling.agree(a, b) and abs(len(a.glyphs) - len(b.glyphs)) < 2):
        return False  # other letters have other strokes
    return min(len(a.glyphs), len(b.glyphs)) > 2 and _is_beyond((heaviness(a, b),), 1.1)


def _of_nodes(a: Node, b: Node, scale: float) -> Iterator[Trait]:
    rough = a.traced or b.traced
    if a.layers != b.layers and not rough:
        yield "layers"
    elif _other_form(a, b, scale):
        yield "form"
    least = OTHER_INK if max(b.box.width, b.box.height) < TINY else OTHER_FILL * (1 + (a.traced and b.traced))
    fills = zip((a.fill, *a.facets), (b.fill, *b.facets * (a.layers == b.layers)), strict=False)
    if (a.filled or b.filled) and any(colours.distance(*each) > least for each in fills):
        yield "fill"
    if a.stroke and b.stroke:
        yield from _of_pens(a, b, scale)
    elif any(
        x.stroke and x.width > (0.9 if rough else 0.3) and other_ink(x.stroke, x.fill, rough=False) for x in (a, b)
    ):
        yield "stroke"
    if _is_beyond(growth(a, b, scale), OTHER_SIZE):
        yield "size"


def _other_form(a: Node, b: Node, scale: float) -> bool:
    if "brace" in (a.form, b.form) or (a.form == b.form and a.form not in ("irregular", "polygon")):
        return a.form != b.form or points_another_way(a, b)
    is_drum = "cylinder" in (a.form, b.form)
    if is_drum and ("rectangle" in (a.form, b.form) or ("polygon" in (a.form, b.form) and not (a.traced or b.traced))):
        return True  # though a flat cylinder fills much the same area
    if {a.form, b.form} == {"rectangle", "rounded"}:
        slack = 24 if a.dashed or b.dashed else 7 if a.traced or b.traced else 4  # a corner may fall on a gap
        return abs(scale * corner_radius(a.geometry) - corner_radius(b.geometry)) > slack  # type: ignore[arg-type]
    shared = overlap_share(area_of(transformed(a.outline, onto(a.box, b.box))), b.geometry)
    odd = sum(x.form in ("irregular", "polygon") for x in (a, b))
    # A chevron's point, or the tail of a speech bubble, is a lesser share of a shape that was stretched.
    is_exact = not (a.traced or b.traced) and (odd == 1 or not _is_beyond(growth(a, b, scale), 1.03))
    return shared < (SAME_FORM if odd and not is_exact else NEARLY_SAME_FORM)


def points_another_way(a: Node, b: Node) -> bool:
    if a.form == b.form == "brace":
        return bool(np.dot(a.bulge, b.bulge) < 0)
    are_pointed = a.form == b.form in ("trapezoid", "triangle") and not (a.traced or b.traced)
    return are_pointed and np.dot(narrowing(a.geometry), narrowing(b.geometry)) <= 0


def _of_edges(a: Edge, b: Edge, scale: float) -> Iterator[Trait]:
    if a.heads != b.heads:
        yield "heads"
    elif not (a.traced or b.traced) and other_ink(a.head_colour or a.stroke, b.head_colour or b.stroke, rough=False):
        yield "stroke"
    yield from _of_pens(a, b, scale)


def _of_pens(a: Node | Edge, b: Node | Edge, scale: float) -> Iterator[Trait]:
    rough = a.traced or b.traced
    if a.stroke and b.stroke and other_ink(a.stroke, b.stroke, rough=rough and min(a.width, b.width) < THIN):
        yield "stroke"
    if a.dashed != b.dashed:
        yield "dashed"
    thin, thick = sorted((scale * a.width, b.width))
    if thick > OTHER_WIDTH * (1 + 0.4 * rough) * thin and thick > thin + (2.5 if rough else 0.9):
        yield "width"


def other_course(a: Edge, b: Edge, em: float) -> bool:
    """Whether two lines differ in more than length, as two curves of a plot do."""
    stretched = shapely.LineString(transformed(a.points, onto(Box.around(a.route), Box.around(b.route))))
    slopes = [math.atan2(edge.box.height, edge.box.width) for edge in (a, b)]
    return bool(shapely.hausdorff_distance(stretched, b.geometry) > em or np.ptp(slopes) > 0.5)
