"""Checklists in the shapes that a dataset may plausibly give them. A right answer is read, never guessed."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from scidiagedit.benchmark.importing.mapping import Mapping, Spelling
from scidiagedit.benchmark.task import Question
from scidiagedit.core.errors import ItemError
from scidiagedit.core.tabular import name_key

INDEXES: frozenset[Spelling] = frozenset(("index0", "index1"))
YES_NO = ("yes", "no")

_LETTERED = re.compile(r"\(?([A-Za-z])\s*[).:]\s+(.+)", re.DOTALL)
_LETTER = re.compile(r"(?:option|choice)?[\s_]*\(?([a-z])[).:]?", re.IGNORECASE)
_TRUTH = {"true": "yes", "false": "no"}


@dataclass(frozen=True)
class Item:
    """A question as it was written. Its answer may point to different options, depending on how it is read."""

    text: str
    options: tuple[str, ...]
    answer: str
    readings: dict[Spelling, int]


class Ambiguous(ItemError):
    """Only the user can say how the answers are spelled."""


def read_items(checklist: Any, mapping: Mapping) -> list[Item]:
    return [_item(record, mapping) for record in _records(checklist, mapping)]


def spellings_in(items: Iterable[Item]) -> set[Spelling]:
    """The spellings that a dataset is known to use, because some answer in it can be read in no other way."""
    known: set[Spelling] = set()
    indexed = False
    for item in items:
        indexed |= item.readings.keys() == INDEXES
        if len(item.readings) == 1:
            known |= item.readings.keys()
    return known | INDEXES if indexed and not known & INDEXES else known


def to_question(item: Item, number: int, made_by: str, used: set[Spelling], stated: Spelling | None) -> Question:
    """`used` is what `spellings_in` found in the whole dataset, and `stated` what the user says."""
    yes_no = sorted(map(_folded, item.options)) == sorted(YES_NO)
    if stated is not None:
        # Words that are no letter or number have one meaning, whatever was stated.
        spelling = "text" if stated not in item.readings and item.readings.keys() == {"text"} else stated
        if spelling not in item.readings:
            raise ItemError(f"the answer {item.answer!r} is no {stated} of the options {list(item.options)}")
        places = {item.readings[spelling]}
    else:
        places = {place for spelling, place in item.readings.items() if spelling in used}
        places = places or set(item.readings.values())
        if len(places) > 1 or (used >= INDEXES and item.readings.keys() <= INDEXES):
            raise Ambiguous(
                f"the answer {item.answer!r} to the options {list(item.options)} can be read in more than one way. Say"
                ' how answers are spelled: answers = "text", "letter", "index0" (from 0) or "index1" (from 1)'
            )
    answer = item.options[places.pop()]
    return Question(
        id=f"q{number}",
        kind="yes_no" if yes_no else "multiple_choice",
        text=item.text,
        options=YES_NO if yes_no else item.options,
        answer=_folded(answer) if yes_no else answer,
        made_by=made_by,
    )


def _decoded(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            raise ItemError("the checklist holds text that is not valid JSON") from None
    return value


def _records(checklist: Any, mapping: Mapping) -> list[dict[str, Any]]:
    """From a list of records, a record of lists or records by id; any of them as JSON, or inside a wrapper."""
    value = _decoded(checklist)
    if isinstance(value, dict) and not mapping.find("question", value):
        nested = [part for part in value.values() if isinstance(part, list | dict)]
        several = len(nested) > 1 or (nested and isinstance(nested[0], dict) and mapping.find("question", nested[0]))
        value = nested[0] if nested and not several else nested or value
    if isinstance(value, dict) and (key := mapping.find("question", value)):
        if not isinstance(value[key], list):
            return [value]
        lists = {name: part for name, part in value.items() if isinstance(part, list)}
        if len({len(part) for part in lists.values()}) > 1:
            raise ItemError("the checklist's lists differ in length")
        value = [dict(zip(lists, parts, strict=True)) for parts in zip(*lists.values(), strict=True)]
    records = [_decoded(record) for record in value] if isinstance(value, list) else [value]
    if not value:
        raise ItemError("the checklist is empty")
    if not all(isinstance(record, dict) for record in records):
        raise ItemError("the checklist is not a list of questions with their answers")
    return records


def _item(record: dict[str, Any], mapping: Mapping) -> Item:
    # Parquet gives every record every key, with nulls.
    record = {key: value for key, value in record.items() if value not in (None, "", [], {})}
    question, options, answer = (mapping.find(role, record) for role in ("question", "options", "answer"))
    if question is None or not isinstance(record[question], str):
        raise ItemError(f'a question\'s text is in none of its keys ({", ".join(record)}). Name it: question = "KEY"')
    rest = {key: value for key, value in record.items() if key not in (question, answer)}
    given = _decoded(record[options]) if options else {key: rest[key] for key in rest if _LETTER.fullmatch(key)}
    labels, texts, marked = _options(given)
    if answer is None and marked is None:
        raise ItemError(
            f'a right answer is in none of a question\'s keys ({", ".join(record)}). Name it: answer = "KEY"'
        )
    right = record[answer] if answer else texts[marked or 0]
    right = right[0] if isinstance(right, list) and len(right) == 1 else right
    if not isinstance(right, str | int | float):
        raise ItemError(f"the answer {right!r} is not one option")
    right = _text(right)
    if not texts:
        if _TRUTH.get(_folded(right), _folded(right)) not in YES_NO or any(
            isinstance(v, list | dict) for v in rest.values()
        ):
            raise ItemError(
                f'a question\'s options are in none of its keys ({", ".join(record)}). Name them: options = "KEY"'
            )
        labels, texts = ["A", "B"], list(YES_NO)
    if len(texts) < 2 or len(set(texts)) < len(texts):
        raise ItemError(f"the options {texts} are not two or more different ones")
    readings: dict[Spelling, int] = _readings(right, labels, texts) if answer else {"text": marked or 0}
    if not readings or (marked is not None and marked not in readings.values()):
        raise ItemError(f"the answer {right!r} is not one of the options {texts}")
    return Item(record[question].strip(), tuple(texts), right, readings)


def _options(given: Any) -> tuple[list[str], list[str], int | None]:
    """The options' labels and texts, and the place of the one that is marked as right, if any is."""
    if isinstance(given, dict) and all(isinstance(part, list) for part in given.values()):
        given = [dict(zip(given, parts, strict=False)) for parts in zip(*given.values(), strict=False)]
    if isinstance(given, dict):
        given = [{"label": label, "text": text} for label, text in given.items() if text is not None]
    if not isinstance(given, list):
        raise ItemError(f"the options {given!r} are not a list")
    records = [
        {name_key(k): v for k, v in part.items()} if isinstance(part, dict) else {"text": part} for part in given
    ]
    values = [_first(record, "text", "value", "option", "content") for record in records]
    if not all(isinstance(value, str | int | float) for value in values):
        raise ItemError(f"the options {given!r} are not all text")
    texts = [_text(value) for value in values]
    labels = [_first(record, "label", "letter", "key", "id") for record in records]
    if None in labels:
        labels = list(ascii_uppercase[: len(texts)])
        lettered = [found for text in texts if (found := _LETTERED.fullmatch(text))]
        if len(lettered) == len(texts) and [found[1].upper() for found in lettered] == labels:
            texts = [found[2] for found in lettered]
    marked = [place for place, record in enumerate(records) if _first(record, "correct", "iscorrect") is True]
    if len(marked) > 1:
        raise ItemError(f"more than one of the options {texts} is marked as right")
    return [_label(str(label)) for label in labels], texts, marked[0] if marked else None


def _readings(answer: str, labels: list[str], texts: list[str]) -> dict[Spelling, int]:
    """Where the answer points under each spelling that makes sense of it."""
    folded = [_folded(text) for text in texts]
    lettered = _LETTERED.fullmatch(answer)
    places: dict[Spelling, list[int]] = {
        "text": [place for place, text in enumerate(texts) if text == answer]
        or [place for place, text in enumerate(folded) if text == _folded(answer)]
        or [place for place, text in enumerate(folded) if text == _TRUTH.get(_folded(answer))]
        or [
            place
            for place, option in enumerate(zip(labels, folded, strict=False))
            if lettered and option == (lettered[1].upper(), _folded(lettered[2]))
        ],
        "letter": [place for place, label in enumerate(labels) if label == _label(answer)],
    }
    if re.fullmatch(r"[0-9]{1,3}", answer) and not places["letter"]:
        places |= {"index0": [int(answer)], "index1": [int(answer) - 1]}
    return {spelling: found[0] for spelling, found in places.items() if len(found) == 1 and 0 <= found[0] < len(texts)}


def _first(record: dict[str, Any], *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _label(text: str) -> str:
    return found[1].upper() if (found := _LETTER.fullmatch(text)) else text


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold().removesuffix(".")
