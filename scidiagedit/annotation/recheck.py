"""This release's checks, for an instruction that was written earlier."""

from scidiagedit.annotation.draft import draft
from scidiagedit.annotation.stated import keep_stated
from scidiagedit.benchmark.task import Annotation, Pair


def recheck(pair: Pair, old: Annotation) -> Annotation:
    """`old`'s instruction, questions and supplied pictures, with new claims and checks for what it states.

    `old` may be a listing's, which has no checks or landmarks. It runs native code: call it in a worker.
    """
    stated, _ = keep_stated(draft(pair).annotation, old.instruction, old.instruction_by)
    # The old questions name the old claims, and the claims here are new ones.
    checklist = tuple(question.model_copy(update={"claim": None}) for question in old.checklist)
    return stated.model_copy(update={"checklist": checklist, "supplied": old.supplied})
