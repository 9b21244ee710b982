"""A curator's conversations with the annotator model, one for each pair."""

from collections import defaultdict

from scidiagedit.annotation.curate.review import Form, Review, Shown
from scidiagedit.annotation.model_chat import ChatReply, chat_turn
from scidiagedit.annotation.model_context import Context
from scidiagedit.annotation.model_questions import made_by
from scidiagedit.annotation.question_text import to_text
from scidiagedit.benchmark.task import Annotation
from scidiagedit.core.errors import UserError
from scidiagedit.core.parallel import Workers
from scidiagedit.llm.model import Model


class Chats:
    def __init__(self, review: Review, model: Model, workers: Workers) -> None:
        self._review, self.model, self._workers = review, model, workers
        self.turns: defaultdict[str, list[tuple[str, ChatReply]]] = defaultdict(list)

    def say(self, shown: Shown, form: Form, message: str) -> None:
        annotation = self._review.annotation(shown, form) or Annotation(instruction="", instruction_by="curator")
        turns = self.turns[shown.task_id]
        history = [(said, answer.reply) for said, answer in turns]
        context = Context.of(self._review.work, shown.task_id, self._workers)
        turns.append((message, chat_turn(self.model, context, annotation, history, message)))

    def proposal(self, task_id: str) -> ChatReply | None:
        """The latest reply that proposes a change."""
        answers = (answer for _, answer in reversed(self.turns[task_id]))
        return next((answer for answer in answers if answer.instruction or answer.checklist is not None), None)

    def accept(self, shown: Shown, form: Form) -> tuple[Shown, Form]:
        """The form with the latest proposal in it. What the curator then leaves unchanged is credited to the model."""
        proposal = self.proposal(shown.task_id)
        if proposal is None:
            raise UserError("the model has proposed no change to this pair.")
        if proposal.instruction:
            credit = {"instruction": proposal.instruction, "instruction_by": made_by(self.model)}
            shown = shown.model_copy(update={"basis": shown.basis.model_copy(update=credit)})
            form = form.model_copy(update={"instruction": proposal.instruction})
        if proposal.checklist is not None:
            shown = shown.model_copy(update={"questions": shown.questions + proposal.checklist})
            form = form.model_copy(update={"checklist": to_text(proposal.checklist)})
        return shown, form
