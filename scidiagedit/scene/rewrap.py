"""Where two scenes divide the same words into labels differently, one is made to follow the other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from scidiagedit.scene.objects import Label, Line
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import loose_key

# Ems from a word to the next of its label.
NEXT = 1.6
# Where more words than this are in labels that the other scene lacks, it is another text.
MAX_WORDS = 600

_Word = tuple[Label, Line, int]


def rewrapped(scene: Scene, like: Scene, sparing: Scene | None = None) -> Scene:
    """`scene`, with labels split and joined into those of `like` wherever that leaves no word over.

    Labels that `sparing` has stay as they are.
    """
    first = _rewrapped(scene, like, sparing, borrowing=False)
    if sparing or not (lacking := _lacking(first, like)):
        return first
    # A part of a label may read like a whole label that is in pieces elsewhere.
    second = _rewrapped(_rewrapped(first, like, None, borrowing=True), like, None, borrowing=False)
    return second if _lacking(second, like) < lacking else first


def _texts(scene: Scene) -> Counter[str]:
    return Counter(loose_key(label.text) for label in scene.labels)


def _lacking(scene: Scene, like: Scene) -> int:
    return (_texts(like) - _texts(scene)).total()


def _rewrapped(scene: Scene, like: Scene, sparing: Scene | None, *, borrowing: bool) -> Scene:
    ours, theirs = _texts(scene), _texts(like)
    wanted = theirs - ours
    kept = theirs | _texts(sparing) if sparing else theirs
    odd = [label for label in scene.labels if ours[loose_key(label.text)] > kept[loose_key(label.text)]]
    if borrowing and len(odd) < MAX_WORDS / 10:
        odd += [x for x in scene.labels if x not in odd and any(x.box.gap(y.box) < NEXT * x.size for y in odd)]
    words = [(label, line, at) for label in odd for line in label.lines for at in range(max(1, len(line.spans)))]
    if not wanted or len(words) > MAX_WORDS:
        return scene
    parts = {word: word[1].part(word[2], word[2] + 1) for word in words}
    runs: list[list[_Word]] = []
    for text in sorted(wanted.elements(), key=len, reverse=True):
        free = [word for word in words if all(word not in run for run in runs)]
        runs += [run] if (run := next(_spelling(text, [], free, parts), None)) else []
    theirs_alone = [label for label in like.labels if loose_key(label.text) in wanted]
    stacked = {
        loose_key(x.text) for x in theirs_alone for y in theirs_alone if x is not y and x.box.gap(y.box) < x.size
    }
    while spoilt := [run for run in runs if not all(_may_part(word[0], runs, stacked) for word in run)]:
        runs = [run for run in runs if run not in spoilt]
    if not runs:
        return scene
    broken = {word[0] for run in runs for word in run}
    taken = {word for run in runs for word in run}
    rests = ([word for word in words if word[0] is label and word not in taken] for label in odd if label in broken)
    labels = [*(x for x in scene.labels if x not in broken), *(_label(run) for run in (*runs, *rests) if run)]
    return replace(scene, labels=tuple(sorted(labels, key=lambda label: (round(label.box.y0), label.box.x0))))


def _spelling(text: str, run: list[_Word], free: Sequence[_Word], parts: dict[_Word, Line]) -> Iterator[list[_Word]]:
    """The runs of neighbouring words that spell `text`."""
    for word in free:
        if word in run or (run and not _follows(run, word, parts)):
            continue
        spelt = loose_key(" ".join(parts[each].text for each in (*run, word)))
        if spelt == text:
            yield [*run, word]
        elif text.startswith(spelt):
            yield from _spelling(text, [*run, word], free, parts)


def _follows(run: Sequence[_Word], word: _Word, parts: dict[_Word, Line]) -> bool:
    last, part = parts[run[-1]], parts[word]
    if word[1] is run[-1][1]:
        return word[2] == run[-1][2] + 1
    (x, y), was = part.upright.centre, last.upright
    is_onward = y > was.y1 or (x > was.centre[0] and y > was.y0 - 0.3 * last.size)
    return is_onward and part.angle == last.angle and run[-1][1].box.gap(part.box) < NEXT * last.size


def _may_part(label: Label, runs: Sequence[Sequence[_Word]], stacked: set[str]) -> bool:
    """All its words are used, or its other lines can stand alone: in a list, or as they do in the other scene."""
    used = Counter(word[1] for run in runs for word in run if word[0] is label)
    if any(count < len(line.spans) for line, count in used.items()):
        # Two elements that stand side by side may be two labels.
        return len(label.lines) == 1 and len(label.ids) == len(label.main.spans) == 2
    is_list = max(line.box.x0 for line in label.lines) - min(line.box.x0 for line in label.lines) < 0.2 * label.size
    is_stack = any(loose_key(line.text) in stacked for line in used)
    return (
        len(used) == len(label.lines)
        or is_stack
        or (is_list and not any(line.text[0].islower() for line in label.lines[1:]))
    )


def _label(run: Sequence[_Word]) -> Label:
    rows = ((line, [at for _, _, at in words]) for line, words in groupby(run, lambda word: word[1]))
    return Label(tuple(line.part(places[0], places[-1] + 1) for line, places in rows))
