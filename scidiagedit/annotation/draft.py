"""One pair's annotation, made with no model: its edits as claims, and checks that are proved on both figures."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

from scidiagedit.annotation.checklist import checklist
from scidiagedit.annotation.claims import checks_of, claims_of, leftovers_of
from scidiagedit.annotation.completion import completion_of
from scidiagedit.annotation.supplied import cut_out
from scidiagedit.benchmark.landmarks import Landmarks
from scidiagedit.benchmark.task import Annotation, Claim, Pair
from scidiagedit.benchmark.work import Completion
from scidiagedit.core.files import digest
from scidiagedit.core.identity import code_id
from scidiagedit.edits.doubts import new_wordings
from scidiagedit.edits.edit import Edit
from scidiagedit.edits.kinds.place_picture import offers
from scidiagedit.edits.liveness import Liveness, liveness
from scidiagedit.edits.proof import prove
from scidiagedit.edits.readings import Readings
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.tiers import tier_of
from scidiagedit.edits.words import listed, quotations, quoted
from scidiagedit.scene.objects import Label
from scidiagedit.scene.spelling import scripted_words, typed_words
from scidiagedit.svg.render import renderer_id

ORDER_NOTE = "Labels are named as they read before any of these changes."
PLACES_NOTE = "Things are named by where they stood before any of these changes."
RANKED = re.compile(r"the (left|right|upper|lower|\w+most|lowest)(?! of)\b|from the (left|top)")
SCRIPTS_NOTES = {
    "_": "_ starts a subscript",
    "^": "^ starts a superscript",
    "^_": "_ starts a subscript and ^ a superscript",
}


@dataclass(frozen=True)
class Drafted:
    annotation: Annotation
    held_back: str | None
    dropped: dict[str, int]
    supplied: Mapping[str, bytes] = field(default_factory=dict)
    """The PNG or JPEG files that `annotation.supplied` and `completion.supplied` name."""
    leftovers: tuple[Claim, ...] = ()
    """What no edit explains, if it is held back."""
    completion: Completion = field(default_factory=Completion)


def proved_with() -> str:
    return digest(code_id("annotation.draft", "benchmark.score"), renderer_id())


def draft(pair: Pair, read: Readings | None = None) -> Drafted:
    read = read or Readings(pair.before, pair.after)
    before, after, revision = read.before, read.after, read.revision
    proof, reference = prove(revision), revision.reference
    claims = claims_of(revision.edits, revision)
    checks = (
        check for claim, edit in zip(claims, proof.edits, strict=True) for check in checks_of(claim, edit, reference)
    )
    was, now = liveness(pair.before, before), liveness(pair.after, after)
    live = Liveness(min(was.characters, now.characters), min(was.vectors, now.vectors))
    pictures = dict(named for edit in revision.edits for named in edit.supplied)
    annotation = Annotation(
        instruction=instruction(revision),
        instruction_by="diff",
        claims=claims,
        checks=tuple(checks),
        checklist=checklist(
            [(claim.id, edit.question) for claim, edit in zip(claims, revision.edits, strict=True)], revision
        ),
        explained=round(revision.explained, 3),
        landmarks=Landmarks.of(reference, live).model_dump(mode="json", exclude_defaults=True),
        tier=tier_of(claim.kind for claim in claims),
        supplied=tuple(pictures),
    )
    spare = offers(revision) if proof.held_back else {}
    pictures |= dict(spare.values())
    supplied = {name: cut_out(picture, revision.after, pair.after, after) for name, picture in pictures.items()}
    offered = {fact: name for fact, (name, _) in spare.items()}
    dropped = {"claim whose checks were not proved": proof.untested} if proof.untested else {}
    leftovers = leftovers_of(revision, offered)
    completion = completion_of(leftovers, offered, revision) if proof.held_back else Completion()
    return Drafted(annotation, proof.held_back, dropped, supplied, leftovers, completion)


def instruction(revision: Revision) -> str:
    text = " ".join(edit.sentence for edit in revision.edits)
    notes = [ORDER_NOTE] * _is_chained(revision.edits) + [PLACES_NOTE] * _is_rearranged(revision.edits)
    return " ".join([text, *notes, *_scripts_note(text, revision)])


def _scripts_note(text: str, revision: Revision) -> Iterator[str]:
    def words(kind: Callable[[Label], set[str]], labels: Iterable[Label]) -> set[str]:
        return {word for label in labels for word in kind(label)}

    labels = (*revision.before.labels, *revision.after.labels)
    # Where a word is drawn both ways, the note speaks of the one that is to be written.
    scripted = words(scripted_words, labels) - words(typed_words, new_wordings(revision.found))
    plain = words(typed_words, labels) - scripted
    quotes = dict.fromkeys(" ".join(quotations(text)).replace("…", " ").split())
    formulas = [x for x in quotes if x not in plain and any(x in word for word in scripted)]
    if marks := set("".join(formulas)) & set("_^"):
        typed = [quoted(x) for x in quotes if marks & set(x) and x not in formulas]
        exception = f", except in {listed(typed)}" if typed else ""
        yield f"In these labels, {SCRIPTS_NOTES[''.join(sorted(marks))]}{exception}."


def _is_rearranged(edits: Sequence[Edit]) -> bool:
    """Whether a sentence names a thing by its place, after an earlier one has changed what stands where."""
    later = list(dropwhile(lambda edit: edit.kind not in ("swap", "remove_part"), edits))[1:]
    return any(RANKED.search(re.sub("“[^”]*”", "“”", edit.sentence)) for edit in later)


def _is_chained(edits: Sequence[Edit]) -> bool:
    """Whether a sentence quotes words that an earlier one has changed, or has given to another label."""
    changed: set[str | None] = set()
    for edit in edits:
        if changed & set(quotations(edit.sentence)) - {edit.new_text}:
            return True
        changed |= {edit.old_text, edit.new_text} if edit.type == "relabel" else set()
        changed |= set(quotations(edit.sentence)) if edit.kind == "swap_labels" else set()
    return False
