"""Pieces of English that messages all over the product need."""

from collections.abc import Iterable
from difflib import get_close_matches


def counted(count: int, noun: str) -> str:
    """`1 task`, `3,640 tasks`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def did_you_mean(written: str, known: Iterable[str], otherwise: str | None = None) -> str:
    """A sentence that offers the nearest name. If none is near it is `otherwise`, or lists them all."""
    names = list(known)
    if close := get_close_matches(written, names, n=1):
        return f"Did you mean {close[0]}?"
    return otherwise or f"Choose from {', '.join(names)}."


def storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which cannot be stored."""
    return text.encode(errors="replace").decode()
