"""Reading a reply that answers numbered questions."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import BaseModel

from scidiagedit.core.phrases import storable
from scidiagedit.llm.structured import INVISIBLE, final_text, json_objects

NUMBERED_LINE = re.compile(r"^[ \t*#-]*(?:Q(?:uestion)?\s*)?(\d{1,3})\**[.):]\**(?=\s)", re.I | re.M)
ANSWER_FIELDS = ("choice", "answer", "winner", "verdict")
_FIELD = re.compile(rf"""["'“](question|reasoning|{"|".join(ANSWER_FIELDS)})["'”]\s*:\s*""", re.I)
# A value that is whole, and what may stand between it and the next field.
_VALUE = re.compile(r"""(?:["'“](.*?)["'”]|(\w++))\s*+(?:,?\s*+[}\]]|,\s*+(?:$|["'“]\w++["'”]\s*+:))""", re.S)


class Entry(BaseModel):
    question: int
    reasoning: str
    answer: str


class Answers(BaseModel):
    answers: list[Entry]


class Said(NamedTuple):
    answer: str
    reasoning: str


def read_answers(reply: str, count: int) -> list[Said]:
    """What was said to each of questions 1 to `count`, in JSON or as a numbered list. Raises `ValueError`."""
    entries = [(_number(fields, count), said_in(fields)) for fields in answers_in(reply)]
    entries = entries or _from_prose(final_text(reply), count)
    said: dict[int, Said] = {}
    for number, entry in entries:
        if not 1 <= number <= count:
            raise ValueError(f"there is no question {number}")
        if said.setdefault(number, entry).answer != entry.answer:
            raise ValueError(f"it answers question {number} twice")
    if missing := [str(number) for number in range(1, count + 1) if not (number in said and said[number].answer)]:
        raise ValueError(f"it has no answer to question {', '.join(missing)}")
    return [said[number] for number in range(1, count + 1)]


def answers_in(reply: str) -> list[dict[str, Any]]:
    """Each object in the reply that gives an answer, with its names in lower case."""
    found: list[Any] = []
    for each in json_objects(reply):
        found += each["answers"] if isinstance(each.get("answers"), list) else [each]
    objects = [{name.lower(): value for name, value in each.items()} for each in found if isinstance(each, dict)]
    answers = [fields for fields in objects if fields.keys() & ANSWER_FIELDS]
    # If one is not valid JSON, the valid ones may be only its drafts.
    text = final_text(reply)
    written = [field for field in _FIELD.finditer(text) if field[1].lower() in ANSWER_FIELDS and field[0][0] == '"']
    if answers and len(written) <= sum(len(fields.keys() & ANSWER_FIELDS) for fields in answers):
        return answers
    return [fields for fields in _almost_json(text) if fields.keys() & ANSWER_FIELDS]


def _almost_json(text: str) -> list[dict[str, Any]]:
    """By the fields' names, as models leave quotation marks unescaped, use single ones, or add a last comma."""
    objects: list[dict[str, Any]] = [{}]
    pieces = _FIELD.split(text)
    for name, rest in zip(map(str.lower, pieces[1::2]), pieces[2::2], strict=True):
        value = _VALUE.match(rest)
        if not value and name != "reasoning":
            raise ValueError("its JSON is broken")
        if name in objects[-1]:
            objects.append({})
        objects[-1][name] = rest if not value else value[1] or {"true": True, "false": False}.get(value[2], value[2])
    return objects


def said_in(fields: dict[str, Any]) -> Said:
    value = next(fields[name] for name in ANSWER_FIELDS if name in fields)
    if isinstance(value, bool):
        value = "yes" if value else "no"
    answer = str(value).translate(INVISIBLE).strip() if isinstance(value, str | int | float) else ""
    return Said(storable(answer), storable(str(fields.get("reasoning") or "")))


def _number(entry: dict[str, Any], count: int) -> int:
    with suppress(ValueError):
        return int(str(entry.get("question")).lstrip("Qq"))
    if count > 1:
        raise ValueError('each entry needs the number of its question in "question"')
    return 1


def _from_prose(text: str, count: int) -> list[tuple[int, Said]]:
    if "{" in text and '"answer' in text:
        raise ValueError("its JSON is broken")
    pieces = NUMBERED_LINE.split(text)
    if count == 1 and len(pieces) != 3:
        return [(1, Said(text, text))]
    return [(int(n), Said(body.strip(), body.strip())) for n, body in zip(pieces[1::2], pieces[2::2], strict=True)]
