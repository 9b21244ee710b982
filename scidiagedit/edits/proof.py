"""Whether a revision's edits may be a task.

They are true and unambiguous as they are made: a difference counts only if the pixels bear it out, and a thing with no
name of its own gets no sentence. What is proved here is that they are complete, and that their checks work.
"""

from dataclasses import dataclass, replace

from scidiagedit.edits.damage import damage
from scidiagedit.edits.edit import Edit
from scidiagedit.edits.output import Output
from scidiagedit.edits.revision import Revision

UNEXPLAINED = "the claims leave some of the change unexplained"
UNPROVED = "the checks could not be proved"
MISREAD = "a changed label may be misread"
TOO_MANY = "too many separate changes"
HARD_TO_FOLLOW = "too many of the changed objects have no plain name"
# A longer list of edits is a redesign. A new wording counts as half an edit.
MAX_SENTENCES, MAX_LENGTH = 14, 1800
# Where more sentences than this need a roundabout name, a reader loses the way, and the scene often has too.
MAX_ROUNDABOUT = 2


@dataclass(frozen=True)
class Proof:
    edits: list[Edit]
    """Each with only those conditions that the author's figure meets and the input does not."""
    held_back: str | None
    untested: int
    """How many edits were left with no condition."""


def prove(revision: Revision) -> Proof:
    reference = revision.reference
    if not revision.edits:
        return Proof([], _incomplete(revision) or UNPROVED, 0)
    unedited, authors = (Output(reference, scene) for scene in revision.as_read)
    edits, unmet = [], 0
    for edit in revision.edits:
        met = [each for each in edit.conditions if not each.check(authors)]
        telling = [each for each in met if each.check(unedited)]
        unmet += len(met) < len(edit.conditions) or not telling
        edits.append(replace(edit, conditions=telling))
    is_long = is_too_long([(edit.sentence, edit.type == "relabel") for edit in edits])
    reason = _incomplete(revision) or (TOO_MANY if is_long else None)
    roundabout = sum(any(name in edit.sentence for name in revision.names.roundabout) for edit in edits)
    reason = reason or (HARD_TO_FOLLOW if roundabout > MAX_ROUNDABOUT else None)
    if not reason and (unmet or damage(authors, {fact for edit in edits for fact in edit.effect})):
        reason = UNPROVED
    return Proof(edits, reason, unmet)


def is_too_long(sentences: list[tuple[str, bool]]) -> bool:
    """Each comes with whether it only changes words."""
    count = sum(0.5 if is_relabel else 1 for _, is_relabel in sentences)
    return count > MAX_SENTENCES or sum(len(text) for text, _ in sentences) > MAX_LENGTH


def _incomplete(revision: Revision) -> str | None:
    """Each condition settles the differences that follow from it. None may be left."""
    left = [revision.reference.roles[number].thing for number, _ in revision.open]
    if not left:
        return None
    return MISREAD if all(getattr(thing, "sure", True) is False for thing in left) else UNEXPLAINED
