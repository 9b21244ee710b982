"""When two labels say the same thing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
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
AS_SCRIPT = re.compile("(?P<low>[₀-₎ₐ-ₜᵢᵣᵤᵥⱼ]+)|[⁰¹²³⁴-⁾ⁱⁿ]+")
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


def _marked(script: re.Match[str]) -> str:
    """Unicode's own scripts, in the form that the scene gives real ones."""
    return ("_" if script["low"] else "^") + (f"{{{script[0]}}}" if script[0][1:] else script[0])


@lru_cache(maxsize=8192)
def key(text: str) -> str:
    """The text without what depends on the font or on the wrapping."""
    text = AS_SCRIPT.sub(_marked, text)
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


def typed_words(label: Label) -> set[str]:
    """Those in which `_` or `^` is drawn as a character."""
    return {word for word, drawn in _as_drawn(label) if "_" in drawn or "^" in drawn}


def scripted_words(label: Label) -> set[str]:
    """Those in which `_` or `^` stands for a real subscript or superscript."""
    return {word for word, drawn in _as_drawn(label) if word != drawn}


def _as_drawn(label: Label) -> Iterator[tuple[str, str]]:
    return zip(label.text.split(), label.glyphs.split(), strict=False)


def differ_in_scripts(a: Label, b: Label) -> bool:
    """Whether they are written alike, but one draws a `_` or `^` where the other has a real script."""
    ours, theirs = (Counter(map(key, re.findall(r"[_^].?", "".join(x.glyphs.split())))) for x in (a, b))
    return bool((a.live and ours - theirs) or (b.live and theirs - ours)) and key(a.text) == key(b.text)


def agree(a: Label, b: Label) -> bool:
    """Whether they say the same, as far as the way they were read can tell."""
    if key(a.text) == key(b.text):
        return a.glyphs == b.glyphs or not differ_in_scripts(a, b)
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
