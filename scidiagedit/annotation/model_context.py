"""What the annotator is shown of a pair."""

import json
from dataclasses import dataclass
from typing import Self

from scidiagedit.benchmark.pictures import SECONDS_PER_TASK, pictures_of
from scidiagedit.benchmark.task import Annotation, Claim, Pair
from scidiagedit.benchmark.work import Work
from scidiagedit.core.parallel import Workers
from scidiagedit.geometry.box import Box
from scidiagedit.judge.evidence import REVIEWED, show
from scidiagedit.llm.messages import Part
from scidiagedit.llm.prompts import Prompts

PROMPTS = Prompts("scidiagedit.annotation")
RULES = {name: PROMPTS.fill(name) for name in ("instruction_rules", "question_rules")}

# Captions and citing sentences are background. These hold a long caption and the sentences nearest to it.
LONGEST_TEXT = 2000
MOST_SENTENCES = 8
# What the claims leave unexplained below this is the fringe of their own changes, and no further edit.
WHOLE = 0.95


@dataclass(frozen=True)
class Context:
    pair: Pair
    before: bytes
    after: bytes

    @classmethod
    def of(cls, work: Work, task_id: str, workers: Workers) -> Self:
        pictures = workers.call(pictures_of, work, task_id, timeout=SECONDS_PER_TASK)
        return cls(work.pair(task_id), *pictures)

    def briefing(self, annotation: Annotation) -> list[Part]:
        """Both figures, the diff, and the captions and citing sentences."""
        source = self.pair.provenance
        background = {
            "caption before": source.old_caption[:LONGEST_TEXT],
            "caption after": source.new_caption[:LONGEST_TEXT],
            "sentences that cite it": [text[:LONGEST_TEXT] for text in source.citing_sentences[:MOST_SENTENCES]],
        }
        text = PROMPTS.fill(
            "context",
            extent="little else changed" if is_whole(annotation) else "there may be others",
            claims="\n".join(claim_line(claim, annotation) for claim in annotation.claims) or "(none)",
            background=as_line(background),
            instruction=annotation.instruction or "(none)",
        )
        return ["The figure before:", self.before, "The figure after:", self.after, text]

    def as_judged(self) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
        """The figures before and after, each as the judge would be shown it."""
        return (
            show(REVIEWED, self.pair.before, self.before, "image"),
            show(REVIEWED, self.pair.after, self.after, "image"),
        )


def is_whole(annotation: Annotation) -> bool:
    """Whether the claims account for the whole revision."""
    return bool(annotation.claims) and (annotation.explained or 0) >= WHOLE


def as_line(fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)


def claim_line(claim: Claim, annotation: Annotation) -> str:
    """A claim, with the words by which its checks are known to be stated."""
    terms = (group[0] for check in annotation.checks if check.claim == claim.id for group in check.terms if group)
    places = {
        f"place {side}": [round(edge, 2) for edge in Box.union(boxes)]
        for side, boxes in (("before", claim.before), ("after", claim.after))
        if boxes
    }
    return as_line(
        {"id": claim.id, "type": claim.type, "change": claim.sentence, "keep": list(dict.fromkeys(terms)), **places}
    )
