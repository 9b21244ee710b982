"""The loop for one description: enrich, write the questions, then draw, answer, verify and feed back in rounds."""

from collections.abc import Sequence
from dataclasses import dataclass

from scidiagedit.convert.external import BadPicture
from scidiagedit.core.parallel import Workers
from scidiagedit.draw import generator
from scidiagedit.draw.evaluator import answer_questions
from scidiagedit.draw.folder import DrawingFolder
from scidiagedit.draw.picture import TIME_LIMIT, Picture, make_picture
from scidiagedit.draw.questions import write_quiz
from scidiagedit.draw.records import Drawing, Round, Setup, Verdict
from scidiagedit.llm.failures import BadReply
from scidiagedit.llm.messages import Message
from scidiagedit.llm.model import Model
from scidiagedit.llm.usage import Usage

# How often one round's code goes back with pdflatex's error.
REPAIRS = 3


@dataclass(frozen=True)
class Loop:
    generator: Model
    judge: Model
    setup: Setup
    most_rounds: int
    workers: Workers

    def run(self, description: str, folder: DrawingFolder) -> Drawing:
        """Go on from what `folder` holds. Raises `ItemError`; replies are cached, so none is paid for twice."""
        drawing = folder.load()
        if drawing is None:
            drawing = self._metered()._begin(description)
            folder.save(drawing)
        while drawing.ending(self.most_rounds) is None:
            drawing, picture = self._metered()._next_round(drawing)
            folder.save(drawing, picture.files if picture else None)
        folder.publish(drawing)
        return drawing

    def _metered(self) -> "Loop":
        return Loop(self.generator.metered(), self.judge.metered(), self.setup, self.most_rounds, self.workers)

    @property
    def _usage(self) -> Usage:
        return self.generator.usage + self.judge.usage

    def _begin(self, description: str) -> Drawing:
        brief = generator.enrich(self.generator, description)
        # The judge is not shown the brief, or the generator's misreadings would become gold answers.
        quiz = write_quiz(self.judge, description)
        return Drawing(description=description, setup=self.setup, brief=brief, quiz=quiz, usage=self._usage)

    def _next_round(self, drawing: Drawing) -> tuple[Drawing, Picture | None]:
        asked = generator.opening(drawing.description, drawing.brief)
        if (best := drawing.best) and best.code:
            asked = generator.revising(asked, best, drawing.rounds[-1])
        code, errors, picture = self._compiled(asked, drawing)
        if any(code == earlier.code for earlier in drawing.rounds):
            return drawing.model_copy(update={"repeated": True, "usage": drawing.usage + self._usage}), None
        made = Round(number=len(drawing.rounds) + 1, code=code, compile_errors=errors)
        if picture:
            questions = drawing.quiz.questions
            answers = answer_questions(self.judge, questions, code, picture.files["png"], "both", picture.measurements)
            verdicts = tuple(
                Verdict(about=question.about, answer=answer)
                for question, answer in zip(questions, answers, strict=True)
            )
            made = made.model_copy(update={"verdicts": verdicts, "measurements": picture.measurements})
        update = {"rounds": (*drawing.rounds, made), "usage": drawing.usage + self._usage}
        return drawing.model_copy(update=update), picture

    def _compiled(self, asked: Sequence[Message], drawing: Drawing) -> tuple[str, tuple[str, ...], Picture | None]:
        """The generator's last code, the errors on the way, and the picture if there is a new one."""
        errors: list[str] = []
        code, conversation = "", asked
        for attempt in range(1, REPAIRS + 2):
            try:
                code = generator.write_code(self.generator, conversation)
                if any(code == earlier.code for earlier in drawing.rounds):
                    break
                return code, tuple(errors), self.workers.call(make_picture, code, timeout=TIME_LIMIT)
            except BadPicture as error:
                errors.append(error.fault)
                conversation = generator.repairing(asked, code, error.fault, attempt)
            except BadReply as error:
                # This is the generator's failure and counts against it, unlike a server's or the judge's.
                errors.append(str(error))
                break
        return code, tuple(errors), None
