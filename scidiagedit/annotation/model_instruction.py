"""A model's instruction, and what is wrong with it: by the proof, by its words, and to a reader of both figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.model_context import PROMPTS, Context, as_line
from scidiagedit.annotation.stated import QUOTED, plain
from scidiagedit.benchmark.landmarks import Landmarks
from scidiagedit.benchmark.work import Reason, Sentence, Wording
from scidiagedit.edits.proof import MAX_LENGTH, MAX_SENTENCES, TOO_MANY
from scidiagedit.llm.model import Model

INCOMPLETE = "instruction: does not account for every change"
TOO_LONG = "instruction: too long"
UNSAID = "instruction: leaves out words that a check demands"
INVENTS = "instruction: quotes a label that neither figure has"
UNTRUE = "instruction: a reader of both figures found it untrue or incomplete"


class Said(BaseModel):
    text: str
    changes: list[str] | None = None
    remark: bool | None = None


class Instruction(BaseModel):
    sentences: list[Said]
    consequence: list[str] | None = None
    no_change: list[str] | None = None

    def wording(self, by: str) -> Wording:
        sentences = tuple(
            Sentence(text=x.text.strip(), changes=tuple(x.changes or ()), remark=bool(x.remark and not x.changes))
            for x in self.sentences
            if x.text.strip()
        )
        aside: dict[str, Reason] = dict.fromkeys(self.consequence or (), "consequence")
        aside |= dict.fromkeys(self.no_change or (), "no change")
        asked = {name for sentence in sentences for name in sentence.changes}
        return Wording(sentences=sentences, set_aside={x: why for x, why in aside.items() if x not in asked}, by=by)


class Reading(BaseModel):
    untrue: list[str]
    missing: list[str]


@dataclass(frozen=True)
class Fault:
    reason: str
    """What it is counted under."""
    detail: str


def faults_of(model: Model, context: Context, wording: Wording) -> list[Fault]:
    """The reader is asked only if nothing else is wrong. It sees no claim, so it cannot take one on trust."""
    if faults := list(plain_faults(context.changes, wording)):
        return faults
    reading = model.ask_json([*context.figures, PROMPTS.fill("review", instruction=as_line(wording.text))], Reading)
    found = (("untrue", reading.untrue), ("missing", reading.missing))
    return [Fault(UNTRUE, f"A reader found this {word}: {text}") for word, texts in found for text in texts]


def plain_faults(changes: Changes, wording: Wording) -> Iterator[Fault]:
    worded = changes.worded(wording)
    named = {*wording.set_aside, *(name for sentence in wording.sentences for name in sentence.changes)}
    if unknown := sorted(named - changes.claims.keys()):
        yield Fault(INCOMPLETE, f"There is no change with the id {', '.join(unknown)}.")
    if worded.open:
        yield Fault(INCOMPLETE, f"It neither asks for nor sets aside {', '.join(worded.open)}.")
    if worded.held_back == TOO_MANY:
        yield Fault(TOO_LONG, f"It has more than {MAX_SENTENCES} sentences or {MAX_LENGTH} characters.")
    for name, words in changes.unsaid(wording).items():
        yield Fault(UNSAID, f"It lists {name} without giving {as_line(words)}. If that is misread, set {name} aside.")
    for label in _invented_labels(changes, wording.text):
        yield Fault(INVENTS, f"It quotes {label}, which neither figure has.")


def _invented_labels(changes: Changes, instruction: str) -> list[str]:
    """Only where every word of both figures is known: a picture may show any, and OCR may miss some."""
    if changes.found.landmarks is None:
        return []
    landmarks = Landmarks.model_validate(changes.found.landmarks)
    scenes = landmarks.before, landmarks.after
    lines = [line for scene in scenes for label in scene.labels for line in label.lines]
    if any(scene.pictures or scene.rasters for scene in scenes) or not all(x.live and x.sure for x in lines):
        return []
    known = _letters("".join([changes.found.instruction, *landmarks.texts()]))
    return [text for text in QUOTED.findall(instruction) if not all(_letters(word) in known for word in text.split())]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", plain(text).casefold())
