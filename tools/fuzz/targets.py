"""Each target is a function that writes a text from the fuzzer's bytes, and one that reads it.

A reader lets through only the errors that its parser does not promise. To add a parser, add a pair to `TARGETS`.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from svg_text import write_svg

from scidiagedit.benchmark import ids
from scidiagedit.core.errors import ItemError
from scidiagedit.editors.agent.skill import STARTING_SKILL, Skill
from scidiagedit.evolve.patch import Patch, applied, difference
from scidiagedit.judge.pairwise import CHOICES
from scidiagedit.judge.verifier import YES_NO
from scidiagedit.llm.structured import read_json
from scidiagedit.mining.archive import Archive
from scidiagedit.mining.latex.figures import read_source
from scidiagedit.scene.lint import lint
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.replies import svg_in

TEX = r"""
    { } { } { } [ ] % # #1 #2 ## $ \\ ~ = , * \x \y \x \y a 1 -1 0.5 1e9 99999999999 cm pt a.pdf a figs/ ../ part
    \begin{figure} \end{figure} \begin{subfigure} \end{subfigure} \begin{tikzpicture} \end{tikzpicture} \begin \end
    \begin{verbatim} \end{verbatim} \begin{comment} \begin{document} \end{document} \verb \tikz \draw ; \subfloat
    \includegraphics \includegraphics{a} \includegraphics[ trim= clip angle= viewport= page= width= \linewidth
    \epsfig{file= \graphicspath \caption \caption{ \captionof \label{ \ref{ \input \input{ \import \includepdf \def\x
    \def\y#1 \edef\x \let \newcommand \newcommand{\x}[2] \newenvironment \NewDocumentCommand \csname \endcsname
    \expandafter \iffalse \iftrue \ifx \ifnum \else \fi \newif \foreach in ... \usepackage \makeatletter \endinput
"""
IDS = """
    2004 . 11145 0000 v 1 0 99999999999999999999 _ _ / - hep-th math.GT 9901001 arXiv: https://arxiv.org/ abs/ pdf/
    .pdf .tar.gz 10.48550/ figure: tikz: % %2F ? # ٣ ² é ..
"""
REPLIES = """
    yes No A B first second tie Answer: ** ( ) . , or " : [ ] { } {"rationale": "edits": [] null 1e999 NaN \\u \\ud800
    ``` ```json <think> </think> <svg <svg> </svg> /> > <!-- \u200b
"""
SKILL_TEXT = "--- name: description: a - : [ ] { } & * !!python/x 2020-13-45 # ? | \\ ../ \ufeff \ud800"
PATHS = ("SKILL.md", "skill.md", "workflows/a.md", "workflows", "tools/a.py", "../a.md", "evolved-on.json", "")
OPERATORS = ("create", "rewrite", "append", "insert_after", "replace", "delete")


def words(vocabulary: str, most: int, data: Any) -> str:
    choices = [*vocabulary.split(), " ", " ", "\n", "\n\n", "\r\n", None]
    picked = (data.PickValueInList(choices) for _ in range(data.ConsumeIntInRange(0, most)))
    return "".join(data.ConsumeUnicodeNoSurrogates(3) if word is None else word for word in picked)


def read_svg(text: str) -> None:
    with suppress(ItemError):
        lint(Figure.from_svg(text))  # which reads the scene


def read_latex(text: str) -> None:
    preamble, _, body = text.encode().partition(b"\r\n")
    main = b"\\documentclass{article}" + preamble + b"\\begin{document}" + body + b"\\end{document}"
    with suppress(ItemError):
        read_source(Archive({"main.tex": main, "part.tex": body, "a.pdf": b"%PDF-", "figs/a.png": b""}))


def read_id(text: str) -> None:
    if paper := ids.parse_arxiv(text):
        ids.year_of(paper.arxiv_id)
    if task := ids.parse_task_id(text):
        assert ids.parse_task_id(str(task)) == task
    name = ids.safe_name(text)
    assert "/" not in name and not name.startswith(".") and len(name.encode()) < 255


def read_reply(text: str) -> None:
    svg_in(text)
    for read in (YES_NO.read, CHOICES.read, partial(read_json, shape=Patch)):
        with suppress(ValueError):
            read(text)


def write_patch(data: Any) -> str:
    edits = []
    for _ in range(data.ConsumeIntInRange(1, 4)):
        path, operator = data.PickValueInList([*PATHS, *_skill().files]), data.PickValueInList(list(OPERATORS))
        anchor = _skill().files.get(path, "")[data.ConsumeIntInRange(0, 200) :][: data.ConsumeIntInRange(0, 40)]
        action = "create_file" if operator == "create" else "edit_file"
        content = words(SKILL_TEXT, 12, data)
        edits.append({"action": action, "path": path, "operator": operator, "anchor": anchor, "content": content})
    return json.dumps({"rationale": "", "edits": edits})


def read_patch(text: str) -> None:
    try:
        patched = applied(_skill(), read_json(text, Patch), max_edits=4)
    except ValueError:
        return
    assert difference(_skill().files, patched.files)
    assert not any(".." in name or name.startswith("/") for name in patched.files)


@cache
def _skill() -> Skill:
    return Skill.load(STARTING_SKILL)


TARGETS: dict[str, tuple[Callable[[Any], str], Callable[[str], None]]] = {
    "svg": (write_svg, read_svg),
    "latex": (partial(words, TEX, 120), read_latex),
    "ids": (partial(words, IDS, 14), read_id),
    "replies": (partial(words, REPLIES, 40), read_reply),
    "patches": (write_patch, read_patch),
}
