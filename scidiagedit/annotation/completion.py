"""The checks and questions that wait for a pair's leftovers, proved as those of its edits are."""

from collections.abc import Mapping, Sequence

from scidiagedit.annotation.checklist import question_from
from scidiagedit.annotation.claims import checks_of, listed_facts
from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.task import Claim
from scidiagedit.benchmark.work import Completion
from scidiagedit.edits.damage import damage
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.leftover import conditions_of, open_facts, question_of
from scidiagedit.edits.output import Output
from scidiagedit.edits.proof import TOO_MANY, UNPROVED
from scidiagedit.edits.reference import Fact
from scidiagedit.edits.revision import Revision


def completion_of(leftovers: Sequence[Claim], offered: Mapping[Fact, str], revision: Revision) -> Completion:
    """For a pair that is held back. `offered` names the pictures that can come with it."""
    if len(leftovers) < len(open_facts(revision)):
        return Completion(barred=TOO_MANY)
    reference = revision.reference
    unedited, authors = (Output(reference, scene) for scene in revision.as_read)
    # Asking for words is all that can add to the damage in the author's figure, so this covers any choice of changes.
    reworded = {(number, "text") for number, role in enumerate(reference.roles) if role.after}
    if damage(authors, reworded):  # type: ignore[arg-type]
        return Completion(barred=UNPROVED)
    checks: list[Check] = []
    questions = []
    for claim, fact in zip(leftovers, listed_facts(revision), strict=True):
        conditions = conditions_of(fact, revision, is_supplied=fact in offered)
        telling = [each for each in conditions if not each.check(authors) and each.check(unedited)]
        asked = question_of(fact, revision)
        edit = Edit(str(claim.kind), claim.type, claim.sentence, telling, Asked(""), claim.old_text, claim.new_text)
        checks += checks_of(claim, edit, reference)
        questions += [question_from(f"q{claim.id}", asked, "change", claim.id)] if asked else []
    return Completion(checks=tuple(checks), questions=tuple(questions), supplied=tuple(offered.values()))
