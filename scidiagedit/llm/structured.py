"""The answer in a reply as models write one: after their thinking, amid prose, and with LaTeX in its JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from scidiagedit.core.files import first_problem

Shape = TypeVar("Shape", bound=BaseModel)

INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))
OBJECT_START = re.compile(r'\{\s*"')
# Each false start costs a pass over the reply, and no honest reply has this many.
MOST_FALSE_STARTS = 200

_TAG = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|analysis)"
THINKING = re.compile(
    rf"(?P<opens><{_TAG}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|?>(?:analysis|thought))"
    rf"|</{_TAG}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>|<channel\|>",
    re.IGNORECASE,
)
# LaTeX that JSON would take for a control character and some letters. Any other unknown escape is LaTeX too.
_LATEX = r"[bfr][a-z]|(?:nabla|neq|tau|theta|tilde|times|to|top)(?![a-z])|text(?:[a-z]{2})?\{|nu(?:\$|\\\))"
_ESCAPE = re.compile(rf"""(?P<valid>\\(?!{_LATEX})(?:["\\/bfnrt]|u[0-9a-fA-F]{{4}}))|\\'?""")


def final_text(reply: str) -> str:
    """The reply without invisible characters or the model's thinking, whose drafts are not its answer."""
    text = reply.translate(INVISIBLE)
    if not THINKING.search(text):
        return text.strip()
    # A figure may have such a tag as a label, which an answer then quotes.
    masked = _ESCAPE.sub(lambda escape: escape["valid"] or "_" * len(escape[0]), text)
    quoted = {place for _, span in _objects(masked, json.JSONDecoder(strict=False)) for place in span}
    kept, position, opened = "", 0, None
    for tag in THINKING.finditer(text):
        if tag.start() in quoted:
            continue
        if tag["opens"]:
            opened = opened or tag
        else:
            # Where the prompt's template opens the thinking, the reply only closes it.
            kept, position, opened = kept + text[position : opened.start()] if opened else "", tag.end(), None
    never_closed = opened and not text[position : opened.start()].rpartition("\n")[2].strip()
    return (kept + text[position : opened.start() if opened and never_closed else None]).strip()


def json_objects(reply: str) -> list[dict[str, Any]]:
    """The outermost JSON objects in a reply, whatever fences or prose surround them."""
    text = _ESCAPE.sub(lambda escape: escape["valid"] or escape[0][1:] or r"\\", final_text(reply))
    return [found for found, _ in _objects(text, json.JSONDecoder(strict=False, object_pairs_hook=_without_conflicts))]


def _objects(text: str, decoder: json.JSONDecoder) -> Iterator[tuple[dict[str, Any], range]]:
    position = false_starts = 0
    while false_starts < MOST_FALSE_STARTS and (start := OBJECT_START.search(text, position)):
        try:
            value, position = decoder.raw_decode(text, start.start())
            yield value, range(start.start(), position)
        except (json.JSONDecodeError, RecursionError):
            position, false_starts = start.end(), false_starts + 1


def read_json(reply: str, shape: type[Shape]) -> Shape:
    """The one object of this shape in the reply. Raises `ValueError`, in words that the model can act on."""
    valid, problems = [], []
    for candidate in json_objects(reply):
        try:
            valid.append(shape.model_validate(candidate))
        except ValidationError as error:
            problems.append(first_problem(error))
    if not valid:
        raise ValueError(f"its JSON is not as asked ({problems[0]})" if problems else "it holds no JSON object")
    if any(other != valid[0] for other in valid):
        raise ValueError("it holds two different answers")
    return valid[0]


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if any(fields[name] != value for name, value in pairs):
        raise ValueError("it gives one field two different values")
    return fields
