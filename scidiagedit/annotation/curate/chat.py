"""A curator's conversations with the annotator model, one for each pair."""

from collections import defaultdict

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.curate.review import Review
from scidiagedit.annotation.curate.views import Json
from scidiagedit.annotation.decisions import revised
from scidiagedit.annotation.model_chat import ChatReply, chat_turn
from scidiagedit.annotation.model_context import Context
from scidiagedit.annotation.question_text import to_text
from scidiagedit.benchmark.task import Question
from scidiagedit.core.errors import UserError
from scidiagedit.core.parallel import Workers
from scidiagedit.llm.model import Model


class Chats:
    def __init__(self, review: Review, model: Model | None, workers: Workers) -> None:
        self._review, self._model, self._workers = review, model, workers
        self._turns: defaultdict[str, list[tuple[str, ChatReply, str]]] = defaultdict(list)
        """What was said, the reply, and the fingerprint of the changes that it is about."""

    def say(self, task_id: str, message: str) -> None:
        if self._model is None:
            raise UserError("there is no model to ask. Start `curate` with --model MODEL.")
        item, turns = self._review.item(task_id), self._turns[task_id]
        context = Context.of(self._review.work, task_id, Changes.of(item.draft), self._workers)
        annotation, history = revised(item.draft, item.decision).annotation, [(x, y.reply) for x, y, _ in turns]
        turns.append((message, chat_turn(self._model, context, annotation, history, message), item.seen.changes))

    def proposed(self, task_id: str) -> tuple[Question, ...]:
        return tuple(question for _, answer, _ in self._turns[task_id] for question in answer.checklist or ())

    def view(self, task_id: str) -> list[Json]:
        return [
            {
                "said": said,
                "reply": answer.reply,
                "changes": changes,
                "wording": answer.wording and answer.wording.model_dump(),
                "checklist": None if answer.checklist is None else to_text(answer.checklist),
            }
            for said, answer, changes in self._turns[task_id]
        ]
