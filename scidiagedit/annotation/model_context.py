"""What the annotator is shown of a pair."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.marked import marked
from scidiagedit.benchmark.pictures import SECONDS_PER_TASK, pictures_of
from scidiagedit.benchmark.task import Pair
from scidiagedit.benchmark.work import Work
from scidiagedit.core.parallel import Workers
from scidiagedit.edits.proof import MAX_LENGTH, MAX_SENTENCES
from scidiagedit.judge.evidence import REVIEWED, show
from scidiagedit.llm.messages import Part
from scidiagedit.llm.prompts import Prompts

PROMPTS = Prompts("scidiagedit.annotation")
RULES = {
    name: PROMPTS.fill(name, sentences=str(MAX_SENTENCES), length=str(MAX_LENGTH))
    for name in ("instruction_rules", "question_rules")
}

# Captions and citing sentences are background. These hold a long caption and the sentences nearest to it.
LONGEST_TEXT = 2000
MOST_SENTENCES = 8


@dataclass(frozen=True)
class Context:
    pair: Pair
    changes: Changes
    before: bytes
    after: bytes

    @classmethod
    def of(cls, work: Work, task_id: str, changes: Changes, workers: Workers) -> Self:
        pictures = workers.call(pictures_of, work, task_id, timeout=SECONDS_PER_TASK)
        return cls(work.pair(task_id), changes, *pictures)

    @property
    def figures(self) -> list[Part]:
        return ["The figure before:", self.before, "The figure after:", self.after]

    @cached_property
    def numbered(self) -> list[Part]:
        claims = self.changes.claims.values()
        before = marked(self.before, ((claim.id, box) for claim in claims for box in claim.before))
        after = marked(self.after, ((claim.id, box) for claim in claims for box in claim.after))
        return ["The figure before, with the changes marked:", before, "The figure after, marked likewise:", after]

    def briefing(self, instruction: str) -> list[Part]:
        """Both figures, plain and numbered, the changes with their checks, and the captions and citing sentences."""
        source, changes = self.pair.provenance, self.changes
        background = {
            "caption before": source.old_caption[:LONGEST_TEXT],
            "caption after": source.new_caption[:LONGEST_TEXT],
            "sentences that cite it": [text[:LONGEST_TEXT] for text in source.citing_sentences[:MOST_SENTENCES]],
        }
        lines = (
            as_line(
                {"id": name, "change": claim.sentence, "checks": [x.statement for x in changes.checks_of(name)]}
                | ({"needs": needs} if (needs := changes.needs(name)) else {})
            )
            for name, claim in changes.claims.items()
        )
        text = PROMPTS.fill(
            "context",
            changes="\n".join(lines) or "(none)",
            background=as_line(background),
            instruction=instruction or "(none)",
        )
        return [*self.figures, *self.numbered, text]

    def as_judged(self) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
        """The figures before and after, each as the judge would be shown it."""
        return (
            show(REVIEWED, self.pair.before, self.before, "image"),
            show(REVIEWED, self.pair.after, self.after, "image"),
        )


def as_line(fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)
