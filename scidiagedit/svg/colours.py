"""Any CSS colour, in the one notation that every reader knows."""

from functools import lru_cache
from typing import Any

import tinycss2
from coloraide import Color

# Mixtures may nest, but no honest colour is longer.
MAX_LENGTH = 400


@lru_cache(maxsize=1024)
def as_rgba(value: str, current: str = "black") -> str | None:
    """None if `value` is no colour. `current` is what `currentColor` stands for in a mixture."""
    if value.lower() == "currentcolor":
        return "currentColor"
    try:
        colour = _colour(tinycss2.parse_one_component_value(value.partition(" icc-color")[0][:MAX_LENGTH]), current)
        # Browsers clip what a screen cannot show.
        red, green, blue = (round(255 * part) for part in colour.convert("srgb").clip().coords(nans=False))
    except (ValueError, TypeError, ArithmeticError):
        return None
    return f"rgba({red},{green},{blue},{colour.alpha(nans=False):.4f})".replace("1.0000", "1")


def _colour(token: Any, current: str) -> Color:
    if token.type == "function" and token.lower_name == "color-mix":
        return _mixed(token.arguments, current)
    text = token.serialize().lower()
    return Color(current if text == "currentcolor" else text)


def _mixed(arguments: list[Any], current: str) -> Color:
    parts: list[list[Any]] = [[]]
    for token in arguments:
        if token == ",":
            parts.append([])
        elif token.type not in ("whitespace", "comment"):
            parts[-1].append(token)
    *method, first, second = parts
    _, space, hue, *_ = (tinycss2.serialize(method[0][at : at + 1]).lower() if method else "" for at in range(3))
    (one, its), (other, rest) = (_with_share(part, current) for part in (first, second))
    if its is None:
        its = 50 if rest is None else 100 - rest
    rest = 100 - its if rest is None else rest
    space = {"": "oklab", "xyz": "xyz-d65"}.get(space, space)
    mixed = one.mix(other, rest / (its + rest), space=space, hue=hue or "shorter")
    return mixed.set("alpha", mixed.alpha(nans=False) * min(1, (its + rest) / 100))


def _with_share(tokens: list[Any], current: str) -> tuple[Color, float | None]:
    (colour,) = (token for token in tokens if token.type != "percentage")
    return _colour(colour, current), next((token.value for token in tokens if token.type == "percentage"), None)
