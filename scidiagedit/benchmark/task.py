"""A task, and the parts that it is made of."""

from dataclasses import dataclass
from operator import not_
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, JsonValue, model_validator

from scidiagedit.benchmark.checks import Check
from scidiagedit.core.files import Record
from scidiagedit.edits.tiers import Tier
from scidiagedit.edits.types import EditType
from scidiagedit.geometry.box import Box
from scidiagedit.svg.figure import Figure

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

# For a field that format 1 lacks. It is written only when it is set, so a task of that format keeps its digest.
SINCE_FORMAT_2 = Field(exclude_if=not_)


class Provenance(Record):
    """Where a pair of figures comes from. What is not known is None or empty."""

    paper: str
    """The arXiv id, or the name of a before/after folder. A paper's tasks share a split."""
    arxiv_id: str | None = None
    old_version: int | None = None
    new_version: int | None = None
    old: str | None = None
    new: str | None = None
    """`old` and `new` name the figures as the ledger does."""
    old_sha256: str | None = None
    new_sha256: str | None = None
    """Of the author's file that each figure was read from."""
    old_licence: str | None = None
    new_licence: str | None = None
    title: str | None = None
    authors: str | None = None
    subject: str | None = None
    year: int | None = None
    old_caption: str = ""
    new_caption: str = ""
    citing_sentences: tuple[str, ...] = ()
    kind: Literal["diagram", "plot", "photo", "mixed"] | None = None
    invented: bool = False
    """True for a sample that was made up, such as the demo's."""


class Claim(Record):
    """One atomic difference between the input and the author's revision."""

    id: str
    type: EditType
    sentence: str
    """The part of the instruction that asks for it."""
    old_text: str | None = None
    new_text: str | None = None
    before: tuple[Box, ...] = ()
    after: tuple[Box, ...] = ()
    """Its places in each figure, as fractions of the canvas."""
    kind: Annotated[str | None, SINCE_FORMAT_2] = None
    """The kind of edit, such as `insert`. Several kinds share one `type`."""


class Question(Record):
    """A checklist question, to be answered from an editor's output."""

    id: str
    kind: Literal["yes_no", "multiple_choice", "open_ended"]
    text: str
    options: tuple[str, ...] = ()
    answer: str
    """The text of the right option, or the gold answer of an open-ended question."""
    about: Literal["change", "logic"] | None = None
    claim: str | None = None
    made_by: str
    """`diff`, `model:<name>`, `curator` or `import:<dataset>`."""

    @model_validator(mode="after")
    def _answer_is_an_option(self) -> Self:
        if self.kind != "open_ended" and (len(self.options) < 2 or self.options.count(self.answer) != 1):
            raise ValueError(f"the answer {self.answer!r} must be exactly one of two or more options")
        return self


class Annotation(Record):
    """What turns a pair of figures into a task."""

    instruction: str
    instruction_by: str
    """As `Question.made_by`."""
    claims: tuple[Claim, ...] = ()
    checks: tuple[Check, ...] = ()
    checklist: tuple[Question, ...] = ()
    explained: float | None = None
    """The share of the visible change that the claims account for."""
    landmarks: dict[str, JsonValue] | None = None
    """The objects of both figures, which the checks refer to. In format 2 it is a `Landmarks`."""
    tier: Annotated[Tier | None, SINCE_FORMAT_2] = None
    supplied: Annotated[tuple[str, ...], SINCE_FORMAT_2] = ()
    """The names of the pictures that the author added. They are panels of the input that its SVG does not place."""


@dataclass(frozen=True)
class Pair:
    """A figure before and after its author's revision."""

    task_id: str
    before: Figure
    after: Figure
    provenance: Provenance


@dataclass(frozen=True)
class Task:
    """One row of a dataset."""

    task_id: str
    split: Split
    input: Figure
    target: Figure
    input_image: bytes
    target_image: bytes
    """The scoring renderer's PNGs of the two figures, at its default size."""
    annotation: Annotation
    provenance: Provenance
