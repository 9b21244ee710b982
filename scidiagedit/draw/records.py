"""What is stored of one description: its questions, and each round's code and verdicts."""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

from pydantic import JsonValue

from scidiagedit.core.files import Document, Record
from scidiagedit.core.identity import code_id
from scidiagedit.draw.questions import PROMPTS, Quiz, Retired
from scidiagedit.judge import evidence
from scidiagedit.judge.judgement import Answer
from scidiagedit.llm.settings import ModelSettings
from scidiagedit.llm.usage import Usage
from scidiagedit.svg.render import renderer_id

Ending = Literal["accepted", "stalled", "out_of_rounds"]

# Rounds in a row that do no better than the best. One may be bad luck; after two, more seldom help.
PATIENCE = 2


class ModelUsed(Record):
    name: str
    server: str
    options: Mapping[str, JsonValue]

    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        return cls(name=settings.name, server=settings.base_url, options=settings.parameters)


class Setup(Record):
    """Everything, other than the description, that a drawing and its verdicts depend on."""

    generator: ModelUsed
    judge: ModelUsed
    prompts: Mapping[str, str]
    renderer: str
    measures: str | int
    """The identity of the code that measures a drawing. Release 0.1 stored a number."""

    @classmethod
    def of(cls, generator: ModelSettings, judge: ModelSettings) -> Self:
        judges = {name: evidence.PROMPTS.texts[name] for name in ("checklist", "verifier")}
        return cls(
            generator=ModelUsed.of(generator),
            judge=ModelUsed.of(judge),
            prompts=dict(sorted({**PROMPTS.texts, **judges}.items())),
            renderer=renderer_id(),
            measures=code_id("draw.evidence"),
        )


class Verdict(Record):
    """On one question."""

    about: Literal["accuracy", "clarity"]
    answer: Answer
    readings: Retired = ()

    @property
    def satisfied(self) -> bool:
        return self.answer.correct

    @property
    def account(self) -> str:
        """The answer, with all of the judge's reasoning."""
        answer = self.answer
        said = "could not tell" if answer.given is None else f'answered "{answer.given}"'
        wanted = "" if self.satisfied else f', where the answer should be "{answer.expected}"'
        why = "" if self.satisfied or not answer.verifier_reasoning else f" The difference: {answer.verifier_reasoning}"
        return f'Asked "{answer.question}", a reader {said}{wanted}. The reader saw: {answer.reasoning}{why}'


class Round(Record):
    number: int
    code: str
    compile_errors: tuple[str, ...] = ()
    """Each went back to the generator."""
    verdicts: tuple[Verdict, ...] = ()
    """Empty if the code never compiled."""
    measurements: str = ""
    """What the judge was given beside the picture and the code."""
    overlaps: Retired = ()

    @property
    def drawn(self) -> bool:
        return bool(self.verdicts)

    @property
    def unsatisfied(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if not verdict.satisfied]

    @property
    def accepted(self) -> bool:
        return self.drawn and not self.unsatisfied

    @property
    def feedback(self) -> list[str]:
        if not self.drawn:
            return [f"pdflatex cannot draw it: {self.compile_errors[-1]}"]
        return [verdict.account for verdict in self.unsatisfied]

    @property
    def badness(self) -> tuple[int, ...]:
        """Wrong mathematics is worse than any amount of clutter."""
        inaccurate = sum(verdict.about == "accuracy" for verdict in self.unsatisfied)
        return not self.drawn, inaccurate, len(self.unsatisfied)


class Drawing(Document):
    """`drawing.json`. It is saved after the questions and after each round."""

    FORMAT_VERSION: ClassVar[int] = 2

    description: str
    setup: Setup
    brief: str
    """The enriched description."""
    quiz: Quiz
    rounds: tuple[Round, ...] = ()
    repeated: bool = False
    """Whether the generator, asked for another round, gave code that it had given before."""
    usage: Usage = Usage()

    @property
    def best(self) -> Round | None:
        """A tie keeps the earlier round."""
        return min(self.rounds, key=lambda each: each.badness, default=None)

    def ending(self, most_rounds: int) -> Ending | None:
        """None if there is another round to do."""
        if (best := self.best) is None:
            return None
        if best.accepted:
            return "accepted"
        if self.repeated or len(self.rounds) - best.number >= PATIENCE:
            return "stalled"
        return "out_of_rounds" if len(self.rounds) >= most_rounds else None
