"""When two labels say the same thing."""

import re
import unicodedata

from rapidfuzz import fuzz

SAME_SIGN = str.maketrans({**dict.fromkeys("‐‑‒–—−", "-"), **dict.fromkeys("‘’′`", "'"), **dict.fromkeys("“”", '"')})
# What OCR cannot tell apart by shape.
SAME_SHAPE = str.maketrans("Il|!OoCcSsVvWwXxZzUuKkPp×", "111100ccssvvwwxxzzuukkppx")
CITATION = re.compile(r"\[\d+(?:[,;-]\d+)*\]")


def key(text: str) -> str:
    """The text without what depends on the font or on the wrapping."""
    return "".join(unicodedata.normalize("NFKC", text).translate(SAME_SIGN).split())


def loose_key(text: str) -> str:
    """`key`, also without what OCR gets wrong."""
    return re.sub(r"[.,:;'\"]+$|[_^{}'\"]", "", key(text)).translate(SAME_SHAPE) or key(text)


def similarity(a: str, b: str) -> float:
    return fuzz.ratio(key(a).lower(), key(b).lower()) / 100


def is_remnant(text: str, whole: str) -> bool:
    """Whether `text` is a part of `whole`, or nearly."""
    return len(key(text)) >= 3 and fuzz.partial_ratio(key(text).lower(), key(whole).lower()) >= 85


def differs_only_in_citations(a: str, b: str) -> bool:
    """Reference numbers shift when the bibliography does. Nobody edited the figure."""
    return CITATION.sub("[]", key(a)) == CITATION.sub("[]", key(b)) and (
        any(map(str.isalpha, a)) or bool(re.fullmatch(r"\[\d+\]", key(a)))
    )


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+~]?[\d.,]*\d[%kKMB]?(?:(?:e|[x×]10)?[-+]?\d+)?", key(text)))
