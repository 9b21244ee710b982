"""All that a draft found to differ, and the task that a wording makes of it. A check follows its claim."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from scidiagedit.annotation.quoted import needs_words, with_words
from scidiagedit.annotation.stated import plain, sentences_in, unstated_looks
from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.landmarks import Landmarks
from scidiagedit.benchmark.task import Annotation, Claim, Question
from scidiagedit.benchmark.work import Completion, Draft, Sentence, Wording
from scidiagedit.core.files import digest
from scidiagedit.edits.proof import TOO_MANY, UNEXPLAINED, is_too_long
from scidiagedit.edits.tiers import tier_of

FINGERPRINT_LENGTH = 12
ASKS_NOTHING = "the instruction asks for no change"


@dataclass(frozen=True)
class Worded:
    annotation: Annotation
    held_back: str | None
    """Why it fails the proof."""
    open: tuple[str, ...]
    """The changes that are neither asked for nor set aside."""
    unchecked: tuple[str, ...]
    """What it asks for that has no check. With any, the annotation has no checks at all."""


@dataclass(frozen=True)
class Changes:
    found: Annotation
    """The diff's."""
    leftovers: tuple[Claim, ...] = ()
    completion: Completion = field(default_factory=Completion)

    @classmethod
    def of(cls, draft: Draft) -> Self:
        found = draft.annotation or Annotation(instruction="", instruction_by="diff")
        if draft.from_diff:
            found = draft.from_diff.model_copy(update={"landmarks": found.landmarks})
        return cls(found, draft.leftovers, draft.completion)

    @cached_property
    def claims(self) -> dict[str, Claim]:
        return {claim.id: claim for claim in (*self.found.claims, *self.leftovers)}

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        return (*self.found.checks, *self.completion.checks)

    @property
    def questions(self) -> tuple[Question, ...]:
        return (*self.found.checklist, *self.completion.questions)

    @cached_property
    def fingerprint(self) -> str:
        """An id means the same change wherever this is the same."""
        claims = [claim.model_dump(mode="json") for claim in self.claims.values()]
        return digest(claims, [check.statement for check in self.checks])[:FINGERPRINT_LENGTH]

    def checks_of(self, name: str) -> list[Check]:
        return [check for check in self.checks if check.claim == name]

    def needs(self, name: str) -> list[str]:
        """The other changes that add what its arrow joins. It cannot be checked unless they are asked for too."""
        ends = [check.test.get(end) for check in self.checks_of(name) for end in ("source", "target")]
        adding = (check.claim for check in self.checks if any(role in ends for role in self._added(check)))
        return [other for other in dict.fromkeys(adding) if other and other != name]

    def checks_for(self, said: Mapping[str, str]) -> list[Check]:
        """Those of the changes that have these sentences. One that lacks the words for a check has none."""
        checks: list[Check] = []
        for name in (name for name in self.claims if name in said):
            alongside = [claim for other, claim in self.claims.items() if said.get(other) == said[name]]
            own = [
                with_words(check, said[name], alongside, self._old_labels) if needs_words(check) else check
                for check in self.checks_of(name)
            ]
            checks += filter(None, own) if all(own) else ()
        return checks

    def as_found(self) -> Wording:
        sentences, rest = [], self.found.instruction
        for claim in self.found.claims:
            sentences.append(Sentence(text=claim.sentence, changes=(claim.id,)))
            rest = rest.replace(claim.sentence, "", 1)
        sentences += (Sentence(text=text, remark=True) for text in sentences_in(rest))
        return Wording(sentences=tuple(sentences), by=self.found.instruction_by)

    def worded(self, wording: Wording, questions: Sequence[Question] = ()) -> Worded:
        """`questions` are a model's, which take the place of the diff's."""
        asking = [each for each in wording.sentences if each.text.strip() and not each.remark]
        said = {name: _said(wording, name) for name in self.claims}
        claims = {name: self.claims[name].model_copy(update={"sentence": text}) for name, text in said.items() if text}
        left = tuple(name for name in self.claims if name not in claims and name not in wording.set_aside)
        checks = self.checks_for({name: claim.sentence for name, claim in claims.items()})
        unchecked = (
            *(each.text.strip() for each in asking if claims.keys().isdisjoint(each.changes)),
            *filter(None, (self._why_unchecked(name, checks, claims, wording.text) for name in claims)),
        )
        supplied = (name for name in self._files if name in wording.text)
        annotation = self.found.model_copy(
            update={
                "instruction": wording.text,
                "instruction_by": wording.by,
                "claims": tuple(claims.values()),
                "checks": () if unchecked else tuple(checks),
                "checklist": self._checklist(questions, set(claims)),
                "explained": self.found.explained if left else 1.0,
                "tier": None if unchecked else tier_of(claim.kind for claim in claims.values()),
                "supplied": tuple(supplied),
            }
        )
        relabels = {name for name, claim in claims.items() if claim.type == "relabel"}
        is_long = is_too_long([(each.text, bool(each.changes) and relabels >= set(each.changes)) for each in asking])
        reasons = (self.completion.barred, left and UNEXPLAINED, is_long and TOO_MANY, not asking and ASKS_NOTHING)
        return Worded(annotation, next((reason for reason in reasons if reason), None), left, unchecked)

    def unsaid(self, wording: Wording) -> dict[str, list[str]]:
        """For each change that is asked for, the words that its checks demand and that its sentence does not give."""
        missing = {}
        for name, claim in self.claims.items():
            text = _said(wording, name)
            if text and self.checks_of(name):
                missing[name] = [word for word in self._new_words(claim) if word not in _words(text)]
                missing[name] += self._unnamed_files(name, text)
        return {name: words for name, words in missing.items() if words}

    def unstated_looks(self, wording: Wording) -> list[Check]:
        said = ((_said(wording, name), claim) for name, claim in self.claims.items())
        return [check for text, claim in said if text for check in unstated_looks(text, claim, self.checks)]

    @cached_property
    def _old_labels(self) -> list[str]:
        labels = Landmarks.model_validate(self.found.landmarks).before.labels
        return [" ".join(line.text for line in label.lines) for label in labels]

    @property
    def _files(self) -> tuple[str, ...]:
        return (*self.found.supplied, *self.completion.supplied)

    def _added(self, check: Check) -> list[object]:
        """Words that were not read may be an old label's, or be attached to one."""
        roles, kind = check.test.get("roles"), check.test.get("kind")
        is_new = kind == "reads" and self.claims[check.claim or ""].type == "add_element"
        return list(roles[: 1 if is_new else None]) if isinstance(roles, list) and (is_new or kind == "present") else []

    def _unnamed_files(self, name: str, text: str) -> list[str]:
        """A picture that the instruction does not name does not come with the task, and no editor could place it."""
        return [file for file in self._files if file in self.claims[name].sentence and file not in text]

    def _new_words(self, claim: Claim) -> list[str]:
        """Those that an editor could not know. A number may follow from a rule, and a copy has its original's."""
        if claim.kind in ("duplicate", "swap_labels") or claim.type == "move":
            return []
        old, told = _words(claim.old_text or ""), _words(claim.sentence)
        new = (word for word in _words(claim.new_text or "") if word not in old and not word.isdigit())
        return [word for word in new if word in told or claim in self.leftovers]

    def _why_unchecked(self, name: str, checks: Sequence[Check], asked: Collection[str], text: str) -> str | None:
        sentence = f"{name}: {self.claims[name].sentence}"
        if unasked := [other for other in self.needs(name) if other not in asked]:
            return f"{sentence} It ends at {', '.join(unasked)}, which is not asked for."
        return sentence if self._unnamed_files(name, text) or all(check.claim != name for check in checks) else None

    def _checklist(self, written: Sequence[Question], asked: set[str]) -> tuple[Question, ...]:
        """The diff's questions stay for what the others leave untested. Open-ended ones are outside the ranking."""
        covered = {(question.about, question.claim) for question in written if question.kind != "open_ended"}
        spare = (q for q in self.questions if (q.about, q.claim) not in covered and q not in written)
        return tuple(q for q in (*written, *spare) if q.claim is None or q.claim in asked)


def _said(wording: Wording, name: str) -> str:
    return " ".join(each.text.strip() for each in wording.sentences if name in each.changes and not each.remark).strip()


def _words(text: str) -> dict[str, None]:
    return dict.fromkeys(re.findall(r"[^\W_]+", plain(text)))
