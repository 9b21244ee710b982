"""Which of a few choices a reply means. Whatever is not plain is refused, since a guess would become a score."""

import re
from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

from scidiagedit.llm.structured import final_text

T = TypeVar("T")

DECORATION = r"""(?:[\s*_`"'“”‘’()\[\]#]|-\s)*"""
MARKER = re.compile(r"\b(?:answer|choice|verdict|winner)\b[\s*_\"]*(?:is\b[\s*:]|[:=])\s*([^\n]+)", re.I)
# The ways in which reasoning models are trained to mark their answer.
BOXED = re.compile(
    r"<(?:answer|choice|verdict)>([^<]*)</\w+>|<\|begin_of_box\|>([^<]*)<\|end_of_box\|>"
    r"|\\boxed\{(?:\\text\w*\{)?([^{}]*)\}+",
    re.I,
)
# What may follow a choice that opens a longer answer. A plain space may not: "A box ..." and "No label ..." are prose.
BREAK = r"""(?:\*\*|[)\]]|["'”’`]?\s*(?:[.,:;!]+(?=\s|\*|$)|[(—–]|-\s|$|(?=because\b)))"""
ALTERNATIVE = re.compile(rf"{DECORATION}(?:(?:or|and)\b(?: maybe| perhaps| possibly| also)?|[/&|])", re.I)


class Choices(Generic[T]):
    """`spellings` maps each way of naming a choice to its value. `only_alone` names count only as a whole sentence."""

    def __init__(self, spellings: Mapping[str, T], only_alone: Mapping[str, T] | None = None) -> None:
        self._exact = dict(spellings)
        self._alone = [(_bare(name), value) for name, value in {**(only_alone or {}), **spellings}.items()]
        self._openings = [
            (re.compile(rf"{DECORATION}(?:option\s+)?{re.escape(name.rstrip('.') or name)}{BREAK}", re.I), value)
            for name, value in sorted(spellings.items(), key=lambda item: -len(item[0]))
        ]
        self._letters = {name: value for name, value in spellings.items() if re.fullmatch("[A-Z]", name)}

    def read(self, reply: str) -> T:
        """Raises `ValueError` if the reply gives no choice, or more than one."""
        text = reply if reply in self._exact else final_text(reply)
        if text in self._exact:
            return self._exact[text]
        text = BOXED.sub(lambda box: f"\nAnswer: {''.join(box.groups('')).strip()}\n", text)
        lines = [line for line in text.splitlines() if line.strip()]
        stated = {value for marked in MARKER.findall(text) for value in self._whole(marked) or self._opening(marked)}
        stated |= {value for line in lines for value in self._whole(line)}
        if re.match(r"\*\*[^*]{1,12}\*\*", text):
            stated |= self._opening(lines[0])
        found = stated or self._implied(lines)
        if len(found) != 1:
            raise ValueError("it gives more than one answer" if found else "it gives none of the allowed answers")
        return found.pop()

    def _implied(self, lines: list[str]) -> set[T]:
        """The choice that the reply opens with. One that goes on to name others may be going through them in turn."""
        if not lines or not self._opening(lines[0]):
            return set()
        found = {value for line in lines for value in self._opening(line)}
        found |= {value for clause in re.split(r"[.,;:!]\s", " ".join(lines)) for value in self._whole(clause)}
        named = re.findall(r"\b[B-Z]\b|\bA\b(?! [a-z])", " ".join(lines))
        return found | {self._letters[letter] for letter in named if letter in self._letters}

    def _whole(self, text: str) -> set[T]:
        return {value for name, value in self._alone if name and name == _bare(text)}

    def _opening(self, text: str) -> set[T]:
        return set(self._run_of_choices(text))

    def _run_of_choices(self, text: str) -> Iterator[T]:
        """The choices that follow each other at the start: one in "B. Decoder", two in "A, or B"."""
        while opening := next(((m, value) for pattern, value in self._openings if (m := pattern.match(text))), None):
            yield opening[1]
            text = text[opening[0].end() :]
            if joined := ALTERNATIVE.match(text):
                text = text[joined.end() :]


def _bare(text: str) -> str:
    return " ".join(text.strip(" \t*_`\"'“”‘’()[]#.!").casefold().split())
