"""Colours as a reader tells them apart and names them."""

import colorsys
import math
from functools import lru_cache

Colour = tuple[int, int, int]

# The upper bound of each name's hue, in degrees.
HUES = (
    (14, "red"), (42, "orange"), (68, "yellow"), (160, "green"), (188, "teal"), (255, "blue"), (312, "purple"),
    (345, "pink"), (360, "red"),
)  # fmt: skip
# Below this CIELAB chroma a colour reads as a grey.
GREY_CHROMA = 4.5


@lru_cache(maxsize=4096)
def lab(colour: Colour) -> tuple[float, float, float]:
    """CIELAB under D65."""
    r, g, b = (c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour)
    x, y, z = (
        t ** (1 / 3) if t > 0.008856 else 7.787 * t + 16 / 116
        for t in (
            (0.4124 * r + 0.3576 * g + 0.1805 * b) / 0.9505,
            0.2126 * r + 0.7152 * g + 0.0722 * b,
            (0.0193 * r + 0.1192 * g + 0.9505 * b) / 1.089,
        )
    )
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def distance(a: Colour, b: Colour) -> float:
    """CIE76: about 2 is just noticeable, and 10 is plainly another shade."""
    return math.dist(lab(a), lab(b))


def to_hex(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def family(colour: Colour) -> str:
    """The one-word name."""
    lightness, a, b = lab(colour)
    if math.hypot(a, b) < GREY_CHROMA * (2 if lightness < 80 else 1):
        return "white" if lightness > 98 else "black" if lightness < 20 else "grey"
    hue = 360 * colorsys.rgb_to_hsv(*colour)[0]
    word = next(word for bound, word in HUES if hue <= bound)
    if word in ("orange", "yellow") and lightness < 50:
        return "brown"
    return "pink" if word == "red" and lightness > 75 else word


def name(colour: Colour) -> str:
    word, lightness = family(colour), lab(colour)[0]
    if word in ("white", "black", "brown"):
        return word
    if lightness > (93 if word == "yellow" else 78):
        return f"light {word}"
    return f"dark {word}" if lightness < (32 if word in ("blue", "purple") else 38) else word


def chroma(colour: Colour) -> float:
    """How far it is from the greys."""
    return math.hypot(*lab(colour)[1:])
