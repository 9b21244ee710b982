"""What a batch would still ask of its models, found without asking or writing anything."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from scidiagedit.draw.batch import DEFAULT_ROUNDS, stored_drawings, to_draw
from scidiagedit.draw.descriptions import Description
from scidiagedit.draw.labels import ALONE, read_labels
from scidiagedit.draw.picture import require_tex
from scidiagedit.draw.questions import PROMPTS, quiz_prompt
from scidiagedit.draw.records import Setup
from scidiagedit.llm.messages import likely_tokens
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import likely_usage
from scidiagedit.llm.usage import Usage

# Likely sizes, in tokens, of what does not exist yet.
BRIEF, QUIZ, CODE, FEEDBACK, PICTURE, INSTRUCTIONS, ANSWERS = 300, 700, 700, 500, 1300, 400, 500
MEASUREMENTS = 1500


@dataclass(frozen=True)
class Forecast:
    descriptions: list[Description]
    to_draw: int
    least: Usage
    """If each is accepted in its next round."""
    most: Usage
    """If each takes every round that is allowed."""


def forecast(
    descriptions: Iterable[str | Description],
    out: Path,
    generator: Model,
    judge: Model,
    *,
    rounds: int = DEFAULT_ROUNDS,
    labels: Path | None = None,
) -> Forecast:
    """Takes the arguments of `draw`. Replies that the model cache holds are counted, though they will be free."""
    wanted = to_draw(descriptions, rounds)
    require_tex()
    stored = stored_drawings(wanted, out, Setup.of(generator.settings, judge.settings))
    judging = _call(judge, INSTRUCTIONS + PICTURE + CODE + MEASUREMENTS, ANSWERS) + _call(
        judge, INSTRUCTIONS + ANSWERS, ANSWERS
    )
    least = most = sum([judging] * len(ALONE) * len(read_labels(labels, stored) if labels else ()), Usage())
    unfinished = 0
    for each in wanted:
        drawing = stored[each.id].drawing if each.id in stored else None
        if each.problem or (drawing and drawing.ending(rounds)):
            continue
        unfinished += 1
        request = likely_tokens([each.text, PROMPTS.texts["generate"]]) + BRIEF
        start = Usage() if drawing else _start(each.text, generator, judge)
        remaining = [
            _call(generator, request + (CODE + FEEDBACK if number else 0), CODE) + judging
            for number in range(len(drawing.rounds) if drawing else 0, rounds)
        ]
        least, most = least + start + remaining[0], sum(remaining, most + start)
    return Forecast(wanted, unfinished, least, most)


def _start(description: str, generator: Model, judge: Model) -> Usage:
    enriching = _call(generator, likely_tokens([description, PROMPTS.texts["enrich"]]), BRIEF)
    return enriching + _call(judge, likely_tokens([quiz_prompt(description)]), QUIZ)


def _call(model: Model, sent: int, received: int) -> Usage:
    return likely_usage(model.settings.price, sent, received)
