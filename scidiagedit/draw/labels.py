"""People's verdicts on the drawings: the sheet that they fill in, and how far the judge agrees with them."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import Record, write_atomic
from scidiagedit.core.parallel import thread_map
from scidiagedit.core.progress import track
from scidiagedit.core.tabular import Row, read_table, write_table
from scidiagedit.draw.descriptions import id_of
from scidiagedit.draw.evaluator import answer_questions
from scidiagedit.draw.folder import DrawingFolder
from scidiagedit.draw.records import Drawing
from scidiagedit.judge.agreement import HUMAN_YES_NO, Agreement, agreement
from scidiagedit.judge.judgement import Evidence
from scidiagedit.llm.model import Model

log = logging.getLogger(__name__)

SHEET = "labels.csv"
COLUMNS = ("id", "round", "question", "satisfied")
ALIASES = {"answer": "satisfied", "label": "satisfied"}
ALONE: tuple[Evidence, ...] = ("image", "code", "both")

Labels = dict[tuple[str, int], dict[int, bool]]
"""By id and round, then by question."""


class Stored(NamedTuple):
    folder: DrawingFolder
    drawing: Drawing


class HumanAgreement(Record):
    """All four are over the same labels. The first three are the judge alone, by what it was shown."""

    image: Agreement
    code: Agreement
    both: Agreement
    measured: Agreement
    """The loop's own verdicts, for which the judge also had the measurements."""
    unjudged: int
    """Labels left out because the judge failed on their round."""

    @property
    def by_evidence(self) -> dict[str, Agreement]:
        return {"image": self.image, "code": self.code, "both": self.both, "both, with measurements": self.measured}


def write_sheet(path: Path, drawings: Mapping[str, Stored]) -> None:
    """A row for each question in each round, with none of the verdicts. A sheet that someone has begun is kept."""
    if path.exists() and not _is_blank(path):
        return
    rows = (
        (name, made.number, number, folder.address(made.number, "png"), question.text, question.answer, "")
        for name, (folder, drawing) in drawings.items()
        for made in drawing.rounds
        if made.drawn
        for number, question in enumerate(drawing.quiz.questions, start=1)
    )
    write_atomic(path, write_table(("id", "round", "question", "picture", "asked", "gold", "satisfied"), rows))


def read_labels(path: Path, drawings: Mapping[str, Stored]) -> Labels:
    """Rows with no verdict are left out."""
    labels: Labels = {}
    for row in _filled_rows(path):
        try:
            name, round_number, question = _subject(row, drawings)
            verdict = _verdict(row.cells["satisfied"])
            if labels.setdefault((name, round_number), {}).setdefault(question, verdict) != verdict:
                raise ValueError("an earlier row gives another verdict on the same question. Keep one")
        except ValueError as problem:
            raise UserError(f"{path}, line {row.line}: {problem}.") from None
    if not labels:
        raise UserError(f"{path} has no verdicts. Write yes or no in its satisfied column.")
    return labels


def compare(labels: Labels, drawings: Mapping[str, Stored], judge: Model, concurrency: int) -> HumanAgreement:
    """Asks the judge about each labelled round again, with no measurements: from picture, code and both."""

    def verdicts(subject: tuple[str, int]) -> list[tuple[bool, ...]]:
        folder, drawing = drawings[subject[0]]
        made, png = drawing.rounds[subject[1] - 1], folder.read(subject[1], "png")
        alone = [answer_questions(judge, drawing.quiz.questions, made.code, png, evidence) for evidence in ALONE]
        return [
            (person, *(answers[number - 1].correct for answers in alone), made.verdicts[number - 1].satisfied)
            for number, person in labels[subject].items()
        ]

    rows, unjudged = [], 0
    for subject, result in track(thread_map(verdicts, labels, concurrency), "comparing", len(labels)):
        if isinstance(result, ItemError):
            log.warning("%s, round %d, is left out of the agreement: %s", *subject, result)
            unjudged += len(labels[subject])
        else:
            rows += result
    image, code, both, measured = (agreement((row[0], row[column]) for row in rows) for column in (1, 2, 3, 4))
    return HumanAgreement(image=image, code=code, both=both, measured=measured, unjudged=unjudged)


def _filled_rows(path: Path) -> Iterator[Row]:
    return (row for row in read_table(path, COLUMNS, ["picture"], ALIASES) if row.cells["satisfied"])


def _is_blank(path: Path) -> bool:
    with suppress(UserError):
        return not any(_filled_rows(path))
    return False


def _subject(row: Row, drawings: Mapping[str, Stored]) -> tuple[str, int, int]:
    name = id_of(row.cells["id"])
    if name not in drawings:
        raise ValueError(f"nothing with the id {row.cells['id']!r} is drawn here. Use the command that drew it")
    folder, drawing = drawings[name]
    round_number = _among(row, "round", (made.number for made in drawing.rounds if made.drawn))
    if row.cells["picture"].replace("\\", "/").casefold() not in ("", folder.address(round_number, "png")):
        raise ValueError("it is about another picture. Use the description and the models that drew that one")
    return name, round_number, _among(row, "question", range(1, len(drawing.quiz.questions) + 1))


def _among(row: Row, column: str, numbers: Iterable[int]) -> int:
    known, number = list(numbers), re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", row.cells[column])
    if number is None or int(number[1]) not in known:
        raise ValueError(f"there is no {column} {row.cells[column]!r}. Use one of {', '.join(map(str, known))}")
    return int(number[1])


def _verdict(text: str) -> bool:
    try:
        return HUMAN_YES_NO.read(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a verdict. Write yes or no") from None
