"""The words for objects, their looks and their sides."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from scidiagedit.edits.traits import Trait, is_mixed, is_rough, other_style
from scidiagedit.geometry import colours
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.forms import is_a_star, is_cloud, narrowing
from scidiagedit.scene.ink import is_coloured, is_tinted
from scidiagedit.scene.objects import Edge, Label, Line, Node, Picture, Thing
from scidiagedit.scene.scene import Scene, is_under
from scidiagedit.scene.spelling import is_number, scripted_words, typed_words

Side = tuple[int, int]
"""Each of x and y is -1, 0 or 1."""

SIDES: dict[Side, str] = {
    (0, -1): "above", (0, 1): "below", (-1, 0): "to the left of", (1, 0): "to the right of",
    (-1, -1): "above and to the left of", (1, -1): "above and to the right of",
    (-1, 1): "below and to the left of", (1, 1): "below and to the right of",
}  # fmt: skip
PARTS: dict[Side, str] = {
    (0, -1): "top", (0, 1): "bottom", (-1, 0): "left", (1, 0): "right", (0, 0): "middle",
    (-1, -1): "top left", (1, -1): "top right", (-1, 1): "bottom left", (1, 1): "bottom right",
}  # fmt: skip
WAYS: dict[Side, str] = {
    (0, -1): "up", (0, 1): "down", (-1, 0): "to the left", (1, 0): "to the right",
    (-1, -1): "up and to the left", (1, -1): "up and to the right",
    (-1, 1): "down and to the left", (1, 1): "down and to the right",
}  # fmt: skip
NOUNS = {"rectangle": "box", "rounded": "box", "polygon": "shape", "irregular": "shape"}
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Words of a long label that are enough to know it by.
OPENING = 6
# Ems. Lower ink with no colour, such as ⊕ or a script letter, is no picture to a reader.
SYMBOL = 2.5
# A reader takes "panel" for a part of the figure, unless it has a title or at least this share of it.
SMALLEST_PANEL = 0.06


def quoted(text: str) -> str:
    return f"“{text}”"


def all_quoted(labels: Iterable[Label]) -> str:
    counts = Counter(label.text for label in labels)
    return listed([quoted(text) + {1: "", 2: " (twice)"}.get(n, f" ({n} times)") for text, n in counts.items()])


def opening(text: str) -> str:
    words = text.split()
    return text if len(words) <= OPENING + 3 else " ".join(words[:OPENING]) + " …"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def an(phrase: str) -> str:
    return f"an {phrase}" if phrase[0] in "aeiou" else f"a {phrase}"


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("x") else "s")


def counted(number: int, noun: str) -> str:
    return f"{NUMBERS[number] if number < len(NUMBERS) else number} {plural(noun)}"


def capital(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def quotations(sentence: str) -> list[str]:
    return [text.removesuffix(" …") for text in re.findall("“(.+?)”(?!”)", sentence)]


def exactly(colour: Colour, thing: Thing) -> str:
    """A colour's name, with its code where that is known and the name leaves room for doubt."""
    name = colours.name(colour)
    is_known = not is_rough(thing) or (isinstance(thing, Node) and colour == thing.fill)
    return f"{name} ({colours.to_hex(colour)})" if is_known and name not in ("black", "white") else name


def noun(thing: Thing, scene: Scene) -> str:
    if isinstance(thing, Edge):
        return "arrow" if thing.heads else "line"
    if isinstance(thing, Picture):
        is_plain = (
            not thing.ids
            and thing.box.height < SYMBOL * scene.em
            and not (is_coloured(pixels := scene.picture[thing.box.pixels()]) or is_tinted(pixels))
        )
        return "mark" if not thing.pictorial else "symbol" if is_plain else "picture"
    if isinstance(thing, Label):
        return "label"
    if scene.is_page(thing):
        return "background"
    if thing.layers > 1:
        return "stack"
    if thing.form in ("rectangle", "rounded") and scene.is_frame(thing):
        is_small = thing.box.area < SMALLEST_PANEL * scene.extent.area and not scene.captions(thing)
        return "frame" if not thing.filled else "box" if is_small else "panel"
    return form_noun(thing)


def form_noun(node: Node) -> str:
    is_even = 0.87 < node.box.width / (node.box.height or 1) < 1.15
    if node.form == "irregular" and is_cloud(node.geometry):
        return "cloud"
    if node.form == "irregular" and is_a_star(node.geometry):
        return "star"
    return "circle" if node.form == "ellipse" and is_even else NOUNS.get(node.form, node.form)


def as_drawn(node: Node) -> str:
    return f"a stack of {counted(node.layers, form_noun(node))}" if node.layers > 1 else f"a single {form_noun(node)}"


def tapering(node: Node) -> str:
    """What follows the name of a form that may point any way."""
    way = WAYS.get(narrowing(node.geometry)) if node.form in ("trapezoid", "triangle") else None
    verb = "points" if node.form == "triangle" else "narrows"
    return f" that {verb} {way}{'wards' * (way in ('up', 'down'))}" if way else ""


def main_colour(thing: Thing) -> Colour | None:
    """The colour that a reader would call it by."""
    if isinstance(thing, Node):
        return (
            thing.fill
            if thing.filled
            else thing.stroke
            if thing.stroke and colours.family(thing.stroke) not in ("black", "grey")
            else None
        )
    return thing.main.colour if isinstance(thing, Label) else thing.stroke if isinstance(thing, Edge) else None


def mention(thing: Thing, scene: Scene) -> str:
    """Words for a thing in a message, which comes with its place and need not rule out every other."""
    if isinstance(thing, Label):
        return quoted(opening(thing.text))
    if isinstance(thing, Edge):
        start, end = (
            each.target and mention(title_of(each.target, scene) or each.target, scene) for each in scene.ends[thing]
        )
        return f"the {noun(thing, scene)}" + f" from {start}" * bool(start) + f" to {end}" * bool(end)
    if title := title_of(thing, scene):
        return f"the {mention(title, scene)} {noun(thing, scene)}"
    colour = main_colour(thing)
    words = f"{colours.name(colour)} {noun(thing, scene)}" if colour else noun(thing, scene)
    return f"the {words} at the {PARTS[part_of(thing.box, scene.extent)]}"


def title_of(thing: Thing, scene: Scene) -> Label | None:
    """The label that a box is called by. A frame's is the one at its top."""
    captions = scene.captions(thing)
    if not scene.is_frame(thing):
        return max(captions, key=lambda x: (any(map(str.isalnum, x.glyphs)), round(x.size / 3)), default=None)
    box = thing.box
    rims = {
        x: min(x.box.x0 - box.x0, box.x1 - x.box.x1) if x.main.angle else min(x.box.y0 - box.y0, box.y1 - x.box.y1)
        for x in captions
    }
    outer = [x for x in captions if rims[x] < 1.5 * x.size and x not in scene.lines_under]
    outer = [x for x in outer if any(map(str.isalpha, x.glyphs)) and not is_number(x.glyphs)]
    # Where several shapes have words under them, the last one's are no title.
    bare = [x for x in scene.children(thing) if isinstance(x, Node | Picture) and not scene.children(x)]
    under = [x for x in captions if any(is_under(x, shape) for shape in bare)]
    outer = [x for x in outer if not (x in under and under[1:])]
    inputs = {ends[0].target for x, ends in scene.ends.items() if x.heads == 1} if outer[1:] else set()
    return max(outer, key=lambda x: (x not in inputs, x.live and x.main.bold, round(x.size / 3)), default=None)


def phrases(label: Label, words: Collection[Line], trait: Trait) -> list[tuple[str, str]]:
    """Some of its words as runs in one style, each with the word for that style. A run takes in like words between."""
    runs = []
    for style, alike in groupby(label.words, lambda word: _style_of(word, trait, label)):
        run = list(alike)
        if chosen := [at for at, word in enumerate(run) if word in words]:
            runs.append((" ".join(word.text for word in run[chosen[0] : chosen[-1] + 1]), style))
    return runs


def _style_of(word: Line, trait: Trait, label: Label) -> str:
    if trait == "colour":
        return exactly(word.colour, label)
    return trait if getattr(word, trait) else "upright" if trait == "italic" else "regular weight"


def state(thing: Thing, trait: Trait, scene: Scene) -> str:
    """What a thing is like in one trait, as it follows its name."""
    match thing, trait:
        case Label(), "text":
            typed = [mark for mark in "_^" if thing.live and mark in thing.glyphs]
            where = f" in {listed(sorted(map(quoted, typed_words(thing))))}" if typed and scripted_words(thing) else ""
            return f"reads {quoted(thing.text)}" + (f", with a visible {listed(typed)}{where}" if typed else "")
        case Label(), "colour" | "bold" | "italic" if is_mixed(thing, trait):
            usual = max(thing.words, key=lambda x: sum(not other_style(x, y, trait) for y in thing.words))
            odd = phrases(thing, [x for x in thing.words if other_style(usual, x, trait)], trait)[:3]
            rest = listed([f"{quoted(opening(text))} {style}" for text, style in odd])
            return f"is {_style_of(usual, trait, thing)}, with {rest}"
        case Label(), "colour":
            return f"is {exactly(thing.main.colour, thing)}"
        case Label(), "bold" | "italic":
            return f"is {'' if getattr(thing.main, trait) else 'not '}{trait}"
        case Label(), "font":
            return f"is in a {thing.main.font} font"
        case Label(), "angle":
            return {0: "is level", 90: "reads downwards", 270: "reads upwards"}.get(
                round(thing.main.angle), "is slanted"
            )
        case Node(), "form":
            corners = {"rectangle": " with square corners", "rounded": " with round corners"}.get(thing.form, "")
            return f"is {an(form_noun(thing))}{corners}{tapering(thing)}"
        case Node(), "layers":
            return f"is {as_drawn(thing)}"
        case Node(), "fill":
            return f"is filled {exactly(thing.fill, thing)}"
        case Node(), "stroke":
            return f"has {an(exactly(thing.stroke, thing))} outline" if thing.stroke else "has no outline"
        case Edge(), "stroke":
            return f"is {exactly(thing.stroke, thing)}" + (
                f", with {an(colours.name(thing.head_colour))} head" if thing.head_colour else ""
            )
        case Node() | Edge(), "dashed":
            return "is dashed" if thing.dashed else "is solid"
        case Node() | Edge(), "width":
            return f"has a line {thing.width / scene.em:.2f} em wide"
        case Edge(), "heads":
            return ("has no arrowhead", "has one arrowhead", "has a head at each end")[thing.heads]
        case Edge(), "direction":
            return f"points {WAYS[sign_of(thing.route[0], thing.route[-1])]}"
        case Label(), "size":
            return f"is {thing.size / scene.em:.2f} times the size of the usual text"
        case _, "size":
            return f"is {thing.box.width / scene.em:.1f} by {thing.box.height / scene.em:.1f} em"
    return "takes another course" if trait == "route" else "looks different"


def sign_of(start: Sequence[float], end: Sequence[float]) -> Side:
    """The nearest of the eight directions."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    x, y = (0 if abs(a) < 0.42 * abs(b) else 1 if a > 0 else -1 for a, b in ((dx, dy), (dy, dx)))
    return x, y


def side_of(box: Box, anchor: Box) -> Side:
    """Where a box stands from another. It is (0, 0) if they overlap."""

    def along(low: float, high: float, start: float, end: float) -> int:
        shared = min(high, end) - max(low, start)
        return 0 if shared > 0.35 * min(high - low, end - start) else 1 if low + high > start + end else -1

    return along(box.x0, box.x1, anchor.x0, anchor.x1), along(box.y0, box.y1, anchor.y0, anchor.y1)


def part_of(box: Box, whole: Box) -> Side:
    """The ninth of `whole` that a box is in."""
    shares = ((box.centre[0] - whole.x0) / (whole.width or 1), (box.centre[1] - whole.y0) / (whole.height or 1))
    x, y = (-1 if share < 0.36 else 1 if share > 0.64 else 0 for share in shares)
    return x, y
