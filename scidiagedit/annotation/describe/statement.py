"""What is said about one change."""

from dataclasses import dataclass, field

from scidiagedit.annotation.describe.naming import Terms
from scidiagedit.benchmark.checks import Test
from scidiagedit.geometry import colours
from scidiagedit.geometry.colours import Colour


@dataclass(frozen=True)
class Demand:
    """One check of a sentence, before it has been proved."""

    statement: str
    test: Test
    terms: Terms


@dataclass(frozen=True)
class Asked:
    """A question that one figure alone answers, and that the figures before and after answer differently."""

    text: str
    answer: str
    wrong: tuple[str, ...]


@dataclass(frozen=True)
class Statement:
    sentence: str
    demands: list[Demand] = field(default_factory=list)
    question: Asked | None = None


def yes_or_no(text: str, answer: bool) -> Asked:
    return Asked(text, "yes" if answer else "no", ("no" if answer else "yes",))


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def colour_phrase(colour: Colour) -> str:
    return f"{colours.name(colour)} ({colours.to_hex(colour)})"


def colour_terms(colour: Colour) -> tuple[str, ...]:
    return colours.family(colour), colours.to_hex(colour), *(("gray",) if colours.family(colour) == "grey" else ())


def colour_question(text: str, old: Colour, new: Colour) -> Asked | None:
    """None if the two colours have one name: no question could tell them apart."""
    was, now = colours.family(old), colours.family(new)
    others = [name for name in ("green", "purple", "red", "yellow") if name not in (was, now)]
    return None if was == now else Asked(text, now, (was, *others[:2]))


def percent(share: float) -> str:
    """Rounded as a person would."""
    value = abs(100 * share)
    return f"{max(1, round(value)) if value < 12 else 5 * round(value / 5)}%"
