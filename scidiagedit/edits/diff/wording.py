"""Changes to the labels themselves: their words, their presence and their type."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from scidiagedit.edits.diff.changes import Aspect, Change, Instance, Thing
from scidiagedit.edits.diff.grouping import grouped
from scidiagedit.edits.diff.matches import Match, Pairing
from scidiagedit.edits.diff.residue import Side
from scidiagedit.geometry import colours
from scidiagedit.scene.elements import Label

# A label's cell comes or goes with it if this much of the outline does.
OWN_RIM = 0.3
# In CIE76. OCR's colours come from pixels, which anti-aliasing pales by a varying amount.
TEXT_COLOUR, OCR_TEXT_COLOUR = 12, 38
TEXT_SIZE, OCR_TEXT_SIZE = 1.12, 1.25


def ink_of(label: Label) -> float:
    """About how many points of edge a label has, so that text and graphics weigh alike."""
    return 6 * label.size * len(label.glyphs.replace(" ", ""))


def wording_changes(pairing: Pairing, before: Side, after: Side) -> list[Change]:
    groups: dict[tuple[str | None, str | None], list[Instance]] = defaultdict(list)
    for old, new in pairing.reworded:
        groups[old.text, new.text].append(Instance(before.thing(old), after.thing(new)))
    for label in pairing.removed:
        groups[label.text, None].append(Instance(_lone(label, before), None))
    for label in pairing.added:
        groups[None, label.text].append(Instance(None, _lone(label, after)))
    changes = []
    for (old_text, new_text), instances in groups.items():
        change = Change("relabel", "wording", instances)
        if old_text is None or new_text is None:
            change = Change("add_element" if old_text is None else "remove_element", "label", instances)
        things = [thing for instance in instances for thing in instance.things]
        change.weight = sum(ink_of(thing.label) for thing in things if thing.label)
        change.weight += sum(len(thing.points) for thing in things if thing.points is not None)
        changes.append(change)
    return changes


def type_changes(matches: Sequence[Match]) -> Iterator[Change]:
    """Changes of colour, weight and size, among labels that both figures have."""
    for group in grouped([m for m in matches if _is_recoloured(*m)], lambda a, b: _close(a[1], b[1])):
        old, new = group[0]
        change = _restyle("text_colour", group, [match for match in matches if _close(match[0], old)])
        change.everywhere &= all(_close(match[0], old) for match in group)
        change.colours = old.main.colour, new.main.colour
        yield change
    live = [(old, new) for old, new in matches if old.live and new.live]
    for bold in (True, False):
        if group := [(old, new) for old, new in live if old.main.bold != bold and new.main.bold == bold]:
            yield _restyle("bold", group, matches, 2.0 if bold else 0.5)
    resized = [match for match in matches if _is_resized(*match)]
    for group in grouped(resized, lambda a, b: (_growth(*a) > 1) == (_growth(*b) > 1)):
        yield _restyle("text_size", group, matches, float(np.median([_growth(*match) for match in group])))


def _lone(label: Label, side: Side) -> Thing:
    """A label that only one figure has, with its cell if that is the label's own."""
    thing = side.thing(label)
    if thing.cell is None or side.rim_share(thing.cell) < OWN_RIM:
        return Thing(label.box, label)
    return Thing(thing.box, label, thing.cell, points=side.take(thing.cell.on_rim(side.left)))


def _restyle(aspect: Aspect, group: Sequence[Match], peers: Sequence[Match], ratio: float = 1.0) -> Change:
    instances = [Instance(Thing(old.box, old), Thing(new.box, new)) for old, new in group]
    everywhere = len(group) > 2 and len(group) >= len(peers)
    weight = sum(ink_of(new) for _, new in group) / 2
    return Change("restyle", aspect, instances, amount=(ratio, ratio), everywhere=everywhere, weight=weight)


def _close(a: Label, b: Label) -> bool:
    return colours.distance(a.main.colour, b.main.colour) < (TEXT_COLOUR if a.live and b.live else OCR_TEXT_COLOUR)


def _is_recoloured(old: Label, new: Label) -> bool:
    a, b = old.main.colour, new.main.colour
    is_thin = not (old.live and new.live) or min(old.size, new.size) < 12
    both_grey = {colours.family(a), colours.family(b)} <= {"black", "grey"}
    is_mottled = any(len({span.colour for span in label.main.spans}) > 1 for label in (old, new))
    return not _close(old, new) and not (is_thin and both_grey) and not is_mottled


def _growth(old: Label, new: Label) -> float:
    if old.live and new.live:
        return new.size / old.size
    return new.main.upright.width / old.main.upright.width


def _is_resized(old: Label, new: Label) -> bool:
    growth = max(_growth(old, new), 1 / _growth(old, new))
    if old.live and new.live:
        return growth > TEXT_SIZE
    taller = new.main.upright.height / old.main.upright.height
    is_same_line = old.main.glyphs == new.main.glyphs and len(old.main.glyphs) > 2
    return is_same_line and growth > OCR_TEXT_SIZE and abs(taller / _growth(old, new) - 1) < 0.15
