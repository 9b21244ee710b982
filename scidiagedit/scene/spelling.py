"""When two labels say the same thing."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from scidiagedit.scene.objects import Label, Line

SAME_SIGN = str.maketrans(
    {
        **dict.fromkeys("⋯⋮⋱⋰", "..."),
        **dict.fromkeys("·⋅", "."),
        **dict.fromkeys("‐‑‒–—−", "-"),
        **dict.fromkeys("‘’′`", "'"),
        **dict.fromkeys("“”", '"'),
        **dict.fromkeys("✕✖✗✘⨯", "×"),
        "✔": "✓",
    }
)
AS_SCRIPTS = {ord(x): f"{mark}{x}" for mark, digits in (("_", "₀₁₂₃₄₅₆₇₈₉"), ("^", "⁰¹²³⁴⁵⁶⁷⁸⁹")) for x in digits}
# What OCR cannot tell apart by shape.
SAME_SHAPE = str.maketrans("Il|!OoCcSsVvWwXxZzUuKkPp×", "111100ccssvvwwxxzzuukkppx")
SAME_SHAPE_OF_BOX = 1.06
# Ems by which a line gets shorter if one of its characters becomes a script.
SCRIPT_SAVES = 0.1
BULLETS = "•·▪■●◦∙‣➢✓"
# OCR may read the stub of line before an entry of a legend as a part of it.
KEY_OF_LEGEND = r"^(?:[-–—→>·.] ?)+ (?=\w{3})"
# The accents that stand by themselves, each with its combining form.
ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚ˇ⃗",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030c\u20d7",
        strict=True,
    )
)
CITATION = re.compile(r"\[\d+(?:[,;-]\d+)*\]")


@lru_cache(maxsize=8192)
def key(text: str) -> str:
    """The text without what depends on the font or on the wrapping."""
    text = text.translate(AS_SCRIPTS)
    return "".join(unicodedata.normalize("NFKC", text).translate(SAME_SIGN).split()).lstrip(BULLETS) or text


@lru_cache(maxsize=8192)
def loose_key(text: str) -> str:
    """`key`, also without what OCR gets wrong."""
    tailless = re.sub("Q(?=U[A-Z]{2})", "O", key(re.sub(KEY_OF_LEGEND, "", text)))
    return re.sub(r"[.,:;'\"]+$|[_^{}'\"]", "", tailless).translate(SAME_SHAPE) or key(text)


def accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])


def letters(text: str) -> str:
    """`loose_key`, also without its signs."""
    return re.sub(r"[\W_]", "", loose_key(text))


def has_other_word(a: str, b: str) -> bool:
    """Whether each has a plain word that the other lacks, as when a typing error is put right."""
    was, now = (set(re.findall(r"\b[A-Za-z][a-z]{3,}\b", text)) for text in (a, b))
    return any(x not in key(b) for x in was) and any(x not in key(a) for x in now)


def typed_scripts(a: Label, b: Label) -> str:
    """Those of `_` and `^` that `a` shows as characters, where `b` has a real subscript or superscript."""
    return "".join(x for x in "^_" if a.live and b.glyphs.count(x) < a.glyphs.count(x) <= key(b.text).count(x))


def agree(a: Label, b: Label) -> bool:
    """Whether they say the same, as far as the way they were read can tell."""
    if typed_scripts(a, b) or typed_scripts(b, a):
        return False
    if key(a.text) == key(b.text):
        return True
    if not (a.live and b.live):
        return loose_key(a.text) == loose_key(b.text)
    # A script that is barely off its line is read as one in one figure, and not in the other.
    marks = [set(label.text) & set("_^") - set(label.glyphs) for label in (a, b)]
    shapes = [label.box.width / max(1, label.box.height) for label in (a, b)]
    ems = [sum(line.upright.width / line.size for line in label.lines) for label in (a, b)]
    is_same_font = a.main.font == b.main.font
    return (
        key(a.glyphs) == key(b.glyphs)
        and (marks[0] <= marks[1] or marks[1] <= marks[0])
        and max(shapes) < SAME_SHAPE_OF_BOX ** (1 if is_same_font else 4) * min(shapes)
        and not (is_same_font and a.lines[1:] and SCRIPT_SAVES < abs(ems[0] - ems[1]) < 3 * SCRIPT_SAVES)
    )


def is_respaced(a: Label, b: Label) -> bool:
    """Whether one word became two, or two one. Only one element's own spaces are the author's."""
    if not all(x.live and x.sure and len(x.lines) == 1 and len(x.ids) < 2 for x in (a, b)):
        return False
    was, now = ({word for word in x.text.split() if word.isalpha() and len(word) > 2} for x in (a, b))
    return any(p + q in whole - parts for parts, whole in ((was, now), (now, was)) for p in parts for q in parts)


def shared_words(a: Label, b: Label) -> dict[Line, Line]:
    """For each word of `b` that `a` has in the same order, `a`'s."""
    blocks = Indel.opcodes(*([key(word.glyphs) for word in label.words] for label in (a, b))).as_matching_blocks()
    return {b.words[block.b + at]: a.words[block.a + at] for block in blocks for at in range(block.size)}


def similarity(a: str, b: str) -> float:
    return fuzz.ratio(key(a).lower(), key(b).lower()) / 100


def differs_only_in_citations(a: str, b: str) -> bool:
    """Reference numbers shift when the bibliography does. Nobody edited the figure."""
    is_citing = any(map(str.isalpha, a)) or bool(re.fullmatch(r"\[\d+\]", key(a)))
    return is_citing and key(a) != key(b) and CITATION.sub("[]", key(a)) == CITATION.sub("[]", key(b))


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+~]?[\d.,]*\d[%kKMB]?(?:(?:e|[x×]10)?[-+]?\d+)?", key(text)))
