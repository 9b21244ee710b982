"""People's verdicts on the same cases: the sheet that they fill in, and reading it back."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from scidiagedit.benchmark.task import Annotation
from scidiagedit.core.errors import UserError
from scidiagedit.core.tabular import Row, read_table, write_table
from scidiagedit.eval.calibration.findings import LabelKey, Trial
from scidiagedit.judge.agreement import HUMAN_YES_NO
from scidiagedit.judge.checklist import choices_of, wording

COLUMNS = ("task_id", "case", "question", "answer")
ALIASES = {"task": "task_id", "question_id": "question", "label": "answer"}
COMPARISONS = {
    "instruction": "Is it at least as good as author.png at this edit of unedited.png? (yes or no)\n{instruction}",
    "aesthetic": "Is it at least as polished as author.png? (yes or no)",
}


def picture_name(task_id: str, case: str) -> str:
    return f"cases/{task_id}/{case}.png"


def blank_sheet(trials: Iterable[Trial], annotations: Mapping[str, Annotation]) -> str:
    """A CSV with a row for each verdict that the judge was asked for. It shows none of the judge's answers."""
    rows = (
        (trial.task_id, trial.case, question, picture_name(trial.task_id, trial.case), text, "")
        for trial in trials
        for question, text in _asked(trial, annotations[trial.task_id])
    )
    return write_table(("task_id", "case", "question", "picture", "asked", "answer"), rows)


def _asked(trial: Trial, annotation: Annotation) -> Iterator[tuple[str, str]]:
    if trial.part != "checklist":
        yield trial.part, COMPARISONS[trial.part].format(instruction=annotation.instruction)
        return
    for question in annotation.checklist:
        gold = f"\nIs the answer: {question.answer} (yes or no)" if question.kind == "open_ended" else ""
        yield question.id, wording(question) + gold


def read_labels(path: Path, annotations: Mapping[str, Annotation], cases: Collection[str]) -> dict[LabelKey, bool]:
    """Whether each label counts for the output. Rows with no answer are left out."""
    labels: dict[LabelKey, bool] = {}
    for row in answered_rows(path):
        try:
            task_id = _named(row.cells["task_id"], "task", annotations)
            case = _named(row.cells["case"], "case", cases)
            question, verdict = _verdict(row, annotations[task_id])
            if labels.setdefault((task_id, case, question), verdict) != verdict:
                raise ValueError("an earlier row gives another answer to the same question. Keep one")
        except ValueError as problem:
            raise UserError(f"{path}, line {row.line}: {problem}.") from None
    return labels


def answered_rows(path: Path) -> Sequence[Row]:
    rows = [row for row in read_table(path, COLUMNS, aliases=ALIASES) if row.cells["answer"]]
    if not rows:
        raise UserError(f"{path} has no answers. Fill in its answer column.")
    return rows


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _named(written: str, what: str, names: Collection[str]) -> str:
    if written in names:
        return written
    matching = [name for name in names if _folded(name) == _folded(written)]
    if len(matching) != 1:
        fix = "Check the id and --split" if what == "task" else f"Use one of {', '.join(names)}"
        raise ValueError(f"there is no {what} {written!r}. {fix}" + (", or add its --run" if what == "case" else ""))
    return matching[0]


def _verdict(row: Row, annotation: Annotation) -> tuple[str, bool]:
    questions = {question.id: question for question in annotation.checklist}
    name = _named(row.cells["question"], "question", [*questions, *COMPARISONS])
    question, answer = questions.get(name), row.cells["answer"]
    try:
        if question is None or question.kind == "open_ended":
            return name, HUMAN_YES_NO.read(answer)
        if question.kind == "yes_no" and answer.casefold() != "cannot tell":
            answer = "yes" if HUMAN_YES_NO.read(answer) else "no"
        return name, choices_of(question).read(answer) == question.answer
    except ValueError:
        allowed = "an option's letter or text" if question and question.kind == "multiple_choice" else "yes or no"
        raise ValueError(f"{row.cells['answer']!r} does not answer {name}. Write {allowed}") from None
