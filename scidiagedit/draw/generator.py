"""The generator: a model that enriches a description, writes TikZ, and mends it."""

import re
from collections.abc import Sequence

from scidiagedit.core.phrases import storable
from scidiagedit.draw.picture import PREAMBLE
from scidiagedit.draw.questions import PROMPTS
from scidiagedit.draw.records import Round
from scidiagedit.llm.messages import Message
from scidiagedit.llm.model import Model
from scidiagedit.llm.structured import final_text

# A school diagram is a page of code.
LONGEST_CODE = 50_000
BEGIN, END = r"\begin{tikzpicture}", r"\end{tikzpicture}"
FENCED = re.compile(r"^[ \t]*```.*\n((?:.*\n)*?)[ \t]*```", re.M)
# Models write whole documents however they are asked. What such a preamble defines is kept.
DOCUMENT = re.compile(
    r"\\(?:documentclass|usepackage)\s*(?:\[[^\]\n]*\])?\s*\{[^}\n]*\}|\\(?:begin|end)\{(?:document|center)\}"
    r"|\\begin\{figure\}(?:\[\w*!?\w*\])?|\\end\{figure\}|\\centering\b"
)


def enrich(model: Model, description: str) -> str:
    return model.ask([PROMPTS.fill("enrich", description=description)], read=_read_brief)


def opening(description: str, brief: str) -> list[Message]:
    """A conversation that ends with the request for a first drawing."""
    return [Message("user", [PROMPTS.fill("generate", description=description, brief=brief, preamble=PREAMBLE)])]


def revising(first: Sequence[Message], best: Round, last: Round) -> list[Message]:
    """Each round starts from the best drawing so far, so that a bad turn is not built on."""
    setback = "" if last is best else f"\n{PROMPTS.fill('setback', feedback=_bullets(last.feedback))}\n"
    right = _bullets([verdict.account for verdict in best.verdicts if verdict.satisfied] or ["Nothing yet."])
    faults, number = _bullets(best.feedback), str(last.number + 1)
    request = PROMPTS.fill("revise", feedback=faults, right=right, setback=setback, round=number)
    return [*first, _said(best.code), Message("user", [request])]


def repairing(asked: Sequence[Message], code: str, fault: str, attempt: int) -> list[Message]:
    return [*asked, _said(code), Message("user", [PROMPTS.fill("repair", fault=fault, attempt=str(attempt))])]


def write_code(model: Model, conversation: Sequence[Message]) -> str:
    return model.ask(conversation[-1].parts, read=read_code, history=conversation[:-1])


def read_code(reply: str) -> str:
    """The reply's last picture, with the definitions before it. Raises `ValueError`."""
    text = storable(final_text(reply))
    if len(text) > 2 * LONGEST_CODE:
        raise ValueError(f"it is longer than {2 * LONGEST_CODE:,} characters")
    text = next((block for block in reversed(FENCED.findall(text)) if BEGIN in block), text)
    if not 0 <= text.find(BEGIN) < text.rfind(END):
        raise ValueError(f"it holds no {BEGIN} ... {END}")
    first_command = re.search(r"^[ \t]*\\", text, re.M)
    start = min(text.find(BEGIN), first_command.start() if first_command else len(text))
    code = DOCUMENT.sub("", text[start : text.rfind(END) + len(END)])
    if len(code) > LONGEST_CODE:
        raise ValueError(f"its code is longer than {LONGEST_CODE:,} characters. Use \\foreach")
    return "\n".join(line.rstrip() for line in code.splitlines() if line.strip())


def _read_brief(reply: str) -> str:
    if not (brief := final_text(reply)):
        raise ValueError("it was empty")
    return storable(brief)


def _said(code: str) -> Message:
    return Message("assistant", [f"```latex\n{code}\n```"])


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
