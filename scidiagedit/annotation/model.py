"""The annotator: a model words the diff's changes, disputes or completes them, and writes questions that are proved."""

import logging
from collections import Counter

from pydantic import BaseModel

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.model_context import PROMPTS, RULES, Context
from scidiagedit.annotation.model_instruction import Fault, Instruction, faults_of
from scidiagedit.annotation.model_questions import Proposed, made_by, prove
from scidiagedit.benchmark.work import Draft, Wording, Work
from scidiagedit.core.files import digest
from scidiagedit.core.identity import code_id
from scidiagedit.core.parallel import Workers
from scidiagedit.judge.verdict import judge_id
from scidiagedit.llm.failures import BadReply
from scidiagedit.llm.messages import Message
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import ModelSettings

log = logging.getLogger(__name__)

NO_REPLY = "instruction: the model gave no usable reply"
DISPUTED = "claim: the annotator set it aside"
NO_TASK = "the annotator found no change that words can ask for"
UNTESTED = "it asks for something that no check or question tests"


class Restated(BaseModel):
    instruction: Instruction


class Written(Restated):
    questions: list[Proposed]


def annotator_id(settings: ModelSettings) -> str:
    """Changes with the model, its settings and the prompts, those that put the questions included."""
    return digest(judge_id(settings, "image"), code_id("annotation.model"))[:16]


def rewritten(model: Model, work: Work, task_id: str, made: Draft, workers: Workers) -> Draft:
    """The diff's draft as the model words it. Raises `ItemError` or `StopRun` if a later try may do better."""
    if made.annotation is None or made.completion.barred:
        return made
    changes = Changes.of(made)
    context = Context.of(work, task_id, changes, workers)
    request = Message("user", [*context.briefing(made.annotation.instruction), PROMPTS.fill("write", **RULES)])
    try:
        written = model.ask_json(request.parts, Written)
        wording, faults = _mended(model, context, request, written)
    except BadReply:
        return _refused(task_id, made, NO_REPLY)
    if faults:
        return _refused(task_id, made, faults[0].reason)
    worded = changes.worded(wording)
    if worded.held_back:
        return made.model_copy(update={"held_back": NO_TASK})
    if worded.unchecked:
        log.warning("Only a judge can score %s, since nothing checks this: %s", task_id, " ".join(worded.unchecked))
    questions, dropped = prove(model, context, worded.annotation, written.questions)
    annotation = changes.worded(wording, questions).annotation
    is_tested = annotation.checks or any(q.about == "change" and q.kind != "open_ended" for q in questions)
    dropped[DISPUTED] = sum(claim.id in wording.set_aside for claim in made.annotation.claims)
    return made.model_copy(
        update={
            "annotation": annotation,
            "held_back": None if is_tested else UNTESTED,
            "dropped": dict(Counter(made.dropped) + dropped),
            "wording": wording,
            "from_diff": made.annotation.model_copy(update={"landmarks": None}),
        }
    )


def _mended(model: Model, context: Context, request: Message, written: Written) -> tuple[Wording, list[Fault]]:
    """The model has one try at mending what is wrong. To give no sentences is no fault."""

    def judged(instruction: Instruction) -> tuple[Wording, list[Fault]]:
        wording = instruction.wording(made_by(model))
        asks = any(not sentence.remark for sentence in wording.sentences)
        return wording, faults_of(model, context, wording) if asks else []

    wording, faults = judged(written.instruction)
    if not faults:
        return wording, faults
    history = [request, Message("assistant", [written.model_dump_json()])]
    prompt = PROMPTS.fill("restate", faults="\n".join(fault.detail for fault in faults))
    return judged(model.ask_json([prompt], Restated, history=history).instruction)


def _refused(task_id: str, made: Draft, reason: str) -> Draft:
    log.warning("%s keeps the diff's annotation (%s).", task_id, reason)
    return made.model_copy(update={"dropped": made.dropped | {reason: 1}})
