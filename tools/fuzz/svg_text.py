"""Well-formed SVG with odd values. Nearly all changes to raw bytes would be refused by the XML parser."""

import base64
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from PIL import Image

from scidiagedit.core.pictures import png_bytes

PICTURE = "data:image/png;base64," + base64.b64encode(png_bytes(Image.new("RGB", (40, 30), "teal"))).decode()
INNER_SVG = "data:image/svg+xml,<svg viewBox='0 0 9 9'><!-- --><text id='a' y='5'>in</text><use href='%23a'/></svg>"
LENGTHS = ["10", "20", "35", "150", "0", "-5", "1e-30", "1e30", "1e308", "1e999", "50%", "2em", "3mm", "1 2 3", "", "x"]
PAINTS = ["red", "none", "#abc", "url(#a)", "url(#b)", "currentColor", "hsl(1e999 1% 1%)", "rgb(1 2 3/50%)", "var(--v)"]
PAINTS += ["rgb(1e999,0,0)", "hwb(none 0 0)", "context-stroke", "inherit", "lab(1 1 1)", "rgb(", ""]
LINKS = ["url(#a)", "url(#b)", "url('#c')", "none", "url(", "blur(2px)"]
VALUES = {
    "x y dx dy width height r rx cx cy x2 y2 font-size stroke-width opacity fill-opacity letter-spacing rotate "
    "baseline-shift stroke-dasharray stdDeviation line-height margin padding textLength": LENGTHS,
    "fill stroke color background --v": PAINTS,
    "marker-end marker-mid marker-start marker clip-path mask filter": LINKS,
    "id class": ["a", "b", "c"],
    "href": ["#a", "#b", "#c", "#", PICTURE, PICTURE[:90], INNER_SVG, "data:,", ""],
    "transform patternTransform": [
        "scale(0)", "scale(1 0)", "scale(1e300)", "scale(1e-300)", "scale(-2)", "rotate(30)", "rotate(90 20 20)",
        "matrix(1 2 2 4 0 0)", "skewX(90)", "translate(1e308)", "translate(30 9)", "rotate(1e999)", "scale(",
    ],
    "d": ["M9 9H300", "M0 0L90 30L0 30z", "M1 1C1 1 1 1 90 9", "M0 0A0 0 0 0 0 9 9", "M0 0L1e999 1", "L", "M5 5 5 5"],
    "points": ["5,5 200,20", "0,0 0,0", "1", "0,0 1e999,0 5,5", "9,9 90,9 90,30 9,9"],
    "viewBox": ["0 0 10 10", "0 0 0 0", "0 0 1e-320 1", "1e308 0 1e308 1", "a"],
    "font font-family font-weight": ["bold 12px/0 serif", "cmr10", "Arial-BoldMT", "²", "900", "", "'"],
    "display visibility text-anchor white-space dominant-baseline vector-effect text-transform writing-mode": [
        "none", "hidden", "middle", "pre", "flex", "inline-block", "non-scaling-stroke", "uppercase", "tb", "inherit",
    ],
}  # fmt: skip
ATTRIBUTES = [(name, values) for names, values in VALUES.items() for name in names.split()]
# With attributes that let each be seen, unless the fuzzer sets others.
TAGS = {
    "text": {"x": "20", "y": "25"},
    "rect": {"width": "60", "height": "30", "fill": "#eee"},
    "path": {"d": "M9 9H300", "stroke": "red", "marker-end": "url(#head)"},
    "line": {"x2": "200", "y2": "20", "stroke": "red", "marker-end": "url(#head)"},
    "image": {"width": "20", "height": "20", "href": PICTURE},
    "foreignObject": {"width": "90", "height": "30"},
    "use": {"href": "#a"},
    **{tag: {"id": "a"} for tag in ("g", "symbol", "marker", "pattern", "mask", "clipPath", "filter")},
    **{tag: {} for tag in ("svg", "a", "switch", "polygon", "ellipse", "style", "feImage", "feGaussianBlur")},
}
INSIDE = {
    "text": ["tspan", "tspan", "textPath", "a", "title"],
    "foreignObject": ["div", "p", "span", "br", "sub", "li"],
}
INSIDE |= {child: children for children in INSIDE.values() for child in children if child != "a"}
TEXTS = ["", "", "Encoder f", " ", "i x̂ ∑", "中文", "عربي", "\ue000", "\u200d", "ß\n", "<!---->"]
SELECTORS = [
    "*",
    ".a",
    "#b > *",
    ":nth-child(2n)",
    ":not(",
    "[x",
    ":is(g, text)",
    "a|b",
    ":has(*)",
    ":lang(en)",
    "@media",
]
HEAD = '<marker id="head" orient="auto" refY="3" markerWidth="9" markerHeight="6"><path d="M0 0L9 3L0 6z"/></marker>'


def write_svg(data: Any) -> str:
    body = "".join(_element(data, list(TAGS), 0) for _ in range(data.ConsumeIntInRange(1, 8)))
    # A flat canvas is quick to draw.
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 40">{HEAD}{body}</svg>'


def _element(data: Any, tags: list[str], depth: int) -> str:
    tag = data.PickValueInList(tags)
    if tag == "style":
        return f"<style>{escape(data.PickValueInList(SELECTORS))} {{{escape(_css(data))}}}</style>"
    attributes = TAGS.get(tag, {}) | {name: value for name, value in _pairs(data) if name != "--v"}
    attributes |= {"style": _css(data)} if data.ConsumeBool() else {}
    attributes |= {"xmlns": "http://www.w3.org/1999/xhtml"} if tag in INSIDE["foreignObject"] else {}
    count = data.ConsumeIntInRange(0, max(0, 2 - depth // 2))
    children = [_element(data, INSIDE.get(tag, list(TAGS)), depth + 1) for _ in range(count)]
    content = "".join(child + data.PickValueInList(TEXTS) for child in ("", *children))
    return f"<{tag} {' '.join(f'{name}={quoteattr(value)}' for name, value in attributes.items())}>{content}</{tag}>"


def _pairs(data: Any) -> list[tuple[str, str]]:
    chosen = [data.PickValueInList(ATTRIBUTES) for _ in range(data.ConsumeIntInRange(0, 3))]
    return [(name, data.PickValueInList(values)) for name, values in chosen]


def _css(data: Any) -> str:
    return ";".join(f"{name}:{value}" for name, value in _pairs(data))
