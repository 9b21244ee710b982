"""This release's checks, for an instruction that was written earlier."""

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.draft import draft
from scidiagedit.annotation.stated import read_instruction, states, unstated_looks
from scidiagedit.benchmark.task import Annotation, Claim, Pair
from scidiagedit.benchmark.work import Sentence, Wording


def recheck(pair: Pair, old: Annotation) -> Annotation:
    """`old`'s instruction, questions and supplied pictures, with new claims and checks for what it states.

    If it asks for something that gets no check, it gets none at all, and of the model-free scores only `preserved`.
    `old` may be a listing's, which has no checks or landmarks. It runs native code: call it in a worker.
    """
    made = draft(pair)
    changes = Changes(made.annotation, made.leftovers, made.completion)
    names = {_identity(claim): name for name, claim in changes.claims.items()}
    same = {claim.id: names.get(_identity(claim)) for claim in old.claims}
    if all(same.values()):
        sentences = [Sentence(text=claim.sentence, changes=(str(same[claim.id]),)) for claim in old.claims]
    else:
        same, sentences = {}, _read(old, changes)
    stated = changes.worded(Wording(sentences=tuple(sentences), by=old.instruction_by)).annotation
    # Making room is a consequence, and has no check of its own.
    asked = [claim for claim in old.claims if claim.type != "layout"]
    is_covered = asked and all(any(_are_one(claim, new) for new in stated.claims) for claim in asked)
    # One that has claims of this format and no tier was found to ask for more than they check.
    if not is_covered or not stated.checks or (same and old.tier is None):
        return old.model_copy(update={"checks": (), "landmarks": stated.landmarks})
    checklist = tuple(q.model_copy(update={"claim": same.get(q.claim or "")}) for q in old.checklist)
    earlier = (claim for claim in stated.claims if claim.sentence not in old.instruction)
    unfair = [check for claim in earlier for check in unstated_looks(old.instruction, claim, stated.checks)]
    checks = tuple(check for check in stated.checks if check not in unfair)
    kept = {"instruction": old.instruction, "checks": checks, "checklist": checklist, "supplied": old.supplied}
    return stated.model_copy(update=kept | {"explained": old.explained if same else made.annotation.explained})


def _read(old: Annotation, changes: Changes) -> list[Sentence]:
    """An earlier diff may take several sentences for one of today's claims, so the whole text is searched."""
    sentences = [
        Sentence(text=claim.sentence, changes=(claim.id,))
        for claim in changes.found.claims
        if claim.sentence in old.instruction
        or (states(old.instruction, claim, changes.checks, whole=True) and any(_are_one(x, claim) for x in old.claims))
    ]
    if old.instruction_by != "diff":
        # Its writer may have asked for more than its claims.
        earlier = Wording(sentences=tuple(Sentence(text=x.sentence, remark=True) for x in old.claims), by="diff")
        read = read_instruction(old.instruction, old.instruction_by, earlier, changes.claims, changes.checks)
        sentences += (each for each in read.sentences if not each.changes)
    return sentences


def _identity(claim: Claim) -> str:
    return claim.model_dump_json(exclude={"id", "sentence"})


def _are_one(old: Claim, new: Claim) -> bool:
    """Whether they are about the same place."""
    sides = ((old.before, new.before), (old.after, new.after))
    return any(not one.gap(other) for ours, theirs in sides for one in ours for other in theirs)
