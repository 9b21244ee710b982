"""One turn of a curator's chat with the annotator."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from scidiagedit.annotation.model_context import PROMPTS, RULES, Context, as_line
from scidiagedit.annotation.model_instruction import Instruction, plain_faults
from scidiagedit.annotation.model_questions import Proposed, made_by, prove
from scidiagedit.benchmark.task import Annotation, Question
from scidiagedit.benchmark.work import Wording
from scidiagedit.llm.messages import Message
from scidiagedit.llm.model import Model
from scidiagedit.llm.structured import final_text, read_json


@dataclass(frozen=True)
class ChatReply:
    reply: str
    wording: Wording | None
    checklist: tuple[Question, ...] | None
    """`wording` and this are proposals, and None where no change is proposed."""


class Turn(BaseModel):
    reply: str
    instruction: Instruction | None = None
    remove: list[str] | None = None
    add: list[Proposed] | None = None


def chat_turn(
    model: Model, context: Context, annotation: Annotation, history: Sequence[tuple[str, str]], message: str
) -> ChatReply:
    """`history` holds what the curator and the model said in each earlier turn. New questions are proved first."""
    earlier = [m for said, reply in history for m in (Message("user", [said]), Message("assistant", [reply or "…"]))]
    listed = (as_line(q.model_dump(exclude={"made_by"}, exclude_defaults=True)) for q in annotation.checklist)
    prompt = PROMPTS.fill("chat", checklist="\n".join(listed) or "(none)", message=message, **RULES)
    turn = model.ask([*context.briefing(annotation.instruction), prompt], read=_read_turn, schema=Turn, history=earlier)
    notes, proposed = [turn.reply], annotation
    wording = turn.instruction.wording(made_by(model)) if turn.instruction else None
    if wording:
        proposed = context.changes.worded(wording).annotation
        notes += (fault.detail for fault in plain_faults(context.changes, wording))
    # The ids of all present questions stay taken, whatever the curator goes on to accept.
    added, dropped = prove(
        model, context, proposed.model_copy(update={"checklist": annotation.checklist}), turn.add or ()
    )
    notes += [f"Left out {number} ({reason})." for reason, number in dropped.items()]
    checklist = (*(question for question in annotation.checklist if question.id not in (turn.remove or ())), *added)
    return ChatReply("\n\n".join(notes), wording, None if checklist == annotation.checklist else checklist)


def _read_turn(reply: str) -> Turn:
    """A reply in plain prose is an answer that proposes nothing."""
    return read_json(reply, Turn) if '"reply"' in reply else Turn(reply=final_text(reply))
