"""The words by which an instruction that someone else wrote is known to ask for what a condition tests."""

import re
from collections.abc import Iterator

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Gone, Has, Present
from scidiagedit.edits.conditions.joining import Joins
from scidiagedit.edits.conditions.placing import Beside, Shifted
from scidiagedit.edits.edit import Edit
from scidiagedit.edits.reference import Reference
from scidiagedit.edits.words import quotations
from scidiagedit.geometry import colours
from scidiagedit.scene.objects import Label

Terms = tuple[str, ...]
"""Any one of these will do."""

REMOVAL = ("remove", "delete", "drop", "erase", "omit", "take", "replace", "without", "instead", "insert")
LINE = ("arrow", "arrows", "line", "lines", "connect", "link", "join", "point", "reverse", "insert")
LIKENESS = ("like", "same", "style", "styled", "matching", "copy")
SIDES = {
    (0, -1): ("left",),
    (0, 1): ("right",),
    (1, -1): ("above", "over", "top", "up"),
    (1, 1): ("below", "under", "beneath", "bottom", "down"),
}
# How a place is given by its position in the figure, which leaves no side open.
POSITION = "from the top"
TRAITS = {
    "bold": ("bold", "weight"), "italic": ("italic", "upright"), "font": ("font", "serif", "monospaced"),
    "angle": ("upwards", "downwards", "horizontal", "vertical", "rotate"), "dashed": ("dashed", "dotted", "solid"),
    "width": ("thicker", "thinner", "thick", "thin"),
    "size": ("larger", "smaller", "wider", "narrower", "taller", "shorter", "enlarge", "shrink", "size"),
    "form": ("box", "frame", "circle", "ellipse", "diamond", "brace", "corners", "shape", "rounded"),
}  # fmt: skip


def terms_of(condition: Condition, edit: Edit, reference: Reference) -> tuple[Terms, ...]:
    return tuple(dict.fromkeys([*_subject(edit), *_own(condition, edit, reference)]))


def _subject(edit: Edit) -> Iterator[Terms]:
    """What the edit is done to, or what it adds."""
    quoted = quotations(edit.sentence)
    own = [text for text in quoted if any(text in whole for whole in (edit.old_text, edit.new_text) if whole)]
    if edit.type == "relabel":
        yield from ((text,) for text in quoted[-1:])
    elif own or quoted:
        yield (*(own[:1] or quoted), *([] if own else [POSITION]))
    yield from ((name,) for name, _ in edit.supplied)


def _own(condition: Condition, edit: Edit, reference: Reference) -> Iterator[Terms]:
    thing = reference.roles[condition.roles[0]].thing
    like = LIKENESS if re.search("styled like|a copy of", edit.sentence) else ()
    match condition:
        case Gone():
            yield REMOVAL
        case Joins():
            yield LINE
        case Has(trait="text") | Present() if isinstance(thing, Label) and thing.text in edit.sentence:
            yield (thing.text,)
        case Has(trait="fill" | "stroke" | "colour" as trait):
            colour = thing.main.colour if isinstance(thing, Label) else getattr(thing, trait)
            yield (*((colours.family(colour), colours.to_hex(colour)) if colour else ("outline",)), *like)
        case Has(trait=trait) if trait in TRAITS:
            yield like or TRAITS[trait]
        case Beside(side=side) | Shifted(way=side):
            yield from ((*SIDES[axis, sign], POSITION) for axis, sign in enumerate(side) if sign)
