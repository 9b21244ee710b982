"""What the judge is shown. All the drawing happens here, so it can run in a worker process, apart from the calls."""

from dataclasses import dataclass

from scidiagedit.benchmark.task import Task
from scidiagedit.core.files import digest
from scidiagedit.judge.judgement import Evidence
from scidiagedit.judge.structure import describe
from scidiagedit.llm.messages import Part
from scidiagedit.llm.prompts import Prompts
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png

PROMPTS = Prompts("scidiagedit.judge")
REVIEWED = "the figure under review"


@dataclass(frozen=True)
class Views:
    subject: str
    evidence: Evidence
    input: bytes
    output: bytes
    target: bytes
    """PNGs from the scoring renderer, with the same long side."""
    for_questions: tuple[Part, ...]
    """What the checklist is answered from. It never holds the target or the instruction."""


def prepare(task: Task, output: Figure, evidence: Evidence = "image") -> Views:
    """Raises `ItemError` if a figure cannot be drawn."""
    # A dataset's stored pictures may come from another release, whose fonts would tell the author's figure apart.
    before, picture, target = (render_png(figure) for figure in (task.input, output, task.target))
    shown = show(REVIEWED, output, picture, evidence)
    if shows_input(task):
        shown = (*show("the figure before editing (for reference only)", task.input, before, evidence), *shown)
    return Views(subject_of(task, output), evidence, before, picture, target, shown)


def shows_input(task: Task) -> bool:
    """Imported questions were written for a judge that also saw the input, and may refer to it."""
    return any(question.made_by.startswith("import:") for question in task.annotation.checklist)


def show(title: str, figure: Figure, picture: bytes, evidence: Evidence) -> tuple[Part, ...]:
    parts: tuple[Part, ...] = () if evidence == "code" else (f"This is {title}:", picture)
    if evidence == "image":
        return parts
    return (*parts, PROMPTS.fill("structure", figure=title, listing=describe(read_scene(figure))))


def subject_of(task: Task, output: Figure) -> str:
    """A digest of everything that a judgement is about."""
    figures = [
        digest(figure.svg, *(part for panel in sorted(figure.panels.items()) for part in panel))
        for figure in (task.input, task.target, output)
    ]
    questions = [(q.id, q.kind, q.text, q.options, q.answer) for q in task.annotation.checklist]
    return digest(figures, task.annotation.instruction, questions)
