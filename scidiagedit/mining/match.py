"""Match the figures of two versions. Names and numbers shift, so content, caption and label decide together."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from scipy.optimize import linear_sum_assignment

from scidiagedit.mining import appearance
from scidiagedit.mining.paper_figure import PaperFigure

# The weight of each kind of evidence. Evidence that a pair lacks is left out of its mean.
PICTURE, WORDS, CAPTION, CITING, LABEL, NAME = 3.0, 3.0, 2.5, 1.5, 0.5, 2.0
# Authors revise a figure by saving over its file. Only a much better likeness elsewhere outweighs that.
PATH = 3.0
# A printed number says little: one inserted figure shifts all the rest.
NUMBER = 0.25
MIN_SCORE = 0.37
# A caption in LaTeX and in print differ in their formulas and references, but share more than this.
SAME_CAPTION = 0.5
_COMMON = re.compile(
    "a|an|and|are|as|at|be|by|for|from|in|is|of|on|or|our|that|the|this|to|we|with|citation|ref|fig(ure)?"
)

Match = tuple[PaperFigure | None, PaperFigure | None]


@dataclass(frozen=True)
class Traits:
    figure: PaperFigure
    ink: NDArray[np.float64] | None
    palette: NDArray[np.float64]
    words: Counter[str]
    caption: Counter[str]
    citing: Counter[str]

    @classmethod
    def of(cls, figure: PaperFigure) -> "Traits":
        prose = _bag(figure.caption), _bag(" ".join(figure.citing))
        if figure.code:
            return cls(figure, None, np.zeros(0), _bag(figure.code), *prose)
        try:
            pixels, words = appearance.trimmed(figure.artwork.picture(appearance.GLANCE)), figure.artwork.words
        except Exception:  # it is reported if it comes to be judged; its caption and name can still match it
            return cls(figure, None, np.zeros(0), Counter(), *prose)
        ink = np.sqrt(appearance.ink_map(pixels).ravel().astype(float))
        ink -= ink.mean()
        return cls(figure, ink / (np.linalg.norm(ink) or 1), appearance.palette(pixels), _bag(" ".join(words)), *prose)


def match(old: Sequence[PaperFigure], new: Sequence[PaperFigure]) -> list[Match]:
    """Every figure once: with its partner or alone. In the new version's order, then what was removed."""
    partners = _identical(old, new)
    before = [figure for figure in old if figure not in partners.values()]
    after = [figure for figure in new if figure not in partners]
    if before and after:
        old_traits, new_traits = (list(map(Traits.of, side)) for side in (before, after))
        gains = np.array([[max(0.0, score(a, b) - MIN_SCORE) for b in new_traits] for a in old_traits])
        rows, columns = linear_sum_assignment(gains, maximize=True)
        partners |= {after[j]: before[i] for i, j in zip(rows, columns, strict=True) if gains[i, j]}
    taken = set(partners.values())
    return [*((partners.get(figure), figure) for figure in new), *((each, None) for each in old if each not in taken)]


def _identical(old: Sequence[PaperFigure], new: Sequence[PaperFigure]) -> dict[PaperFigure, PaperFigure]:
    """These need no opening. Among copies, the same name goes first."""
    partners: dict[PaperFigure, PaperFigure] = {}
    free, contents = list(old), {figure: _content(figure) for figure in (*old, *new)}
    for by_name in (True, False):
        for figure in (figure for figure in new if figure not in partners):
            twins = (o for o in free if contents[o] == contents[figure] and (not by_name or o.name == figure.name))
            if twin := next(twins, None):
                partners[figure] = twin
                free.remove(twin)
    return partners


def printed_as(figure: PaperFigure, printed: Sequence[PaperFigure]) -> PaperFigure | None:
    """The figure of a version's PDF that shows this one of its source, unless two are as likely."""
    words, stem = _bag(figure.caption), posixpath.splitext(figure.name)[0]

    def likeness(other: PaperFigure) -> float:
        caption = _bag(other.caption)
        shows_file = any(stem.endswith(posixpath.splitext(path)[0]) for path in other.paths)
        return (_overlap(words, caption) if words and caption else 0) + SAME_CAPTION * shows_file

    best, second, *_ = *sorted(map(likeness, printed), reverse=True), 0, 0
    return max(printed, key=likeness) if best >= SAME_CAPTION and best > second else None


def _content(figure: PaperFigure) -> object:
    """A printed figure is known by its graphics, wherever they stand and whatever is written under them."""
    setting = figure.setting
    return (
        [x.identity for x in setting.panels] if setting and setting.panels and not setting.is_drawn else figure.identity
    )


def score(old: Traits, new: Traits) -> float:
    """From 0 to 1."""
    a, b = old.figure, new.figure
    evidence = [_names(a, b)]
    if old.ink is not None and new.ink is not None:
        colours = float(np.minimum(old.palette, new.palette).sum())
        evidence.append((PICTURE, 0.75 * max(0.0, float(old.ink @ new.ink)) + 0.25 * colours**2))
    if old.words and new.words:
        evidence.append((WORDS, _overlap(old.words, new.words)))
    if bool(a.code) != bool(b.code):
        evidence.append((PICTURE / 2, 0.0))
    if old.caption and new.caption:
        evidence.append((CAPTION, _overlap(old.caption, new.caption)))
    # Sentences cite a figure by its label, so the two are one piece of evidence.
    if a.labels and b.labels:
        evidence.append((LABEL, float(bool(set(a.labels) & set(b.labels)))))
    elif old.citing and new.citing:
        evidence.append((CITING, _overlap(old.citing, new.citing)))
    return sum(weight * value for weight, value in evidence) / sum(weight for weight, _ in evidence)


def _names(old: PaperFigure, new: PaperFigure) -> tuple[float, float]:
    """A name that is only alike says much less than one that stayed: it may be a sibling's."""
    if old.setting and new.setting:
        before, after = old.setting.panels, new.setting.panels
        known = {each.sha256 for each in before} | set(old.paths)
        if kept := sum(each.sha256 in known or each.name in known for each in after):
            return PATH, min(1, kept / min(len(before), len(after)))
    if old.is_printed:
        return NUMBER, float(old.name == new.name)
    if old.name == new.name and not old.code:
        return PATH, 1.0
    stems = [posixpath.splitext(figure.name)[0].lower() for figure in (old, new)]
    first, second = map(posixpath.basename, stems)
    base = 1.0 if first == second else 0.5 * Indel.normalized_similarity(first, second) ** 2
    return NAME, 0.8 * base + 0.2 * Indel.normalized_similarity(*stems)


def _bag(text: str) -> Counter[str]:
    return Counter(word for word in re.findall(r"\w+(?:\.\d+)?", text.lower()) if not _COMMON.fullmatch(word))


def _overlap(old: Counter[str], new: Counter[str]) -> float:
    """Half by distinct words, so that repeated tick labels do not decide; lenient where one side has grown."""
    counted = (old & new).total() / (old.total() * new.total()) ** 0.5
    distinct = len(old.keys() & new.keys()) / (len(old) * len(new)) ** 0.5
    return float(counted + distinct) / 2
