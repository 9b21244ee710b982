"""Which column or key plays which role: the names that we look for, and the file in which a user says otherwise."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import Record, first_problem
from scidiagedit.core.settings_file import read_settings
from scidiagedit.core.tabular import name_key

Spelling = Literal["text", "letter", "index0", "index1"]

_BEFORE, _AFTER = ("input", "before", "source", "old"), ("target", "after", "output", "edited", "revised", "new", "gt")
_PICTURE = ("image", "png", "render")
COLUMNS = {
    "task_id": ("task_id", "sample_id", "id"),
    "instruction": ("instruction", "edit_instruction", "prompt"),
    "checklist": ("checklist", "questions", "qa"),
    "input_svg": tuple(f"{when}_svg" for when in _BEFORE),
    "input_image": tuple(f"{when}_{what}" for when in _BEFORE for what in _PICTURE),
    "panels": ("panels", "input_panels"),
    "target_svg": tuple(f"{when}_svg" for when in _AFTER),
    "target_image": tuple(f"{when}_{what}" for when in _AFTER for what in _PICTURE),
    "paper": ("arxiv_id", "paper_id", "paper"),
    "title": ("title", "paper_title"),
    "authors": ("authors", "paper_authors"),
    "subject": ("primary_category", "subject", "category"),
    "figure_licence": ("license", "licence", "paper_license"),
}
KEYS = {
    "question": ("question", "q", "text", "prompt"),
    "options": ("options", "choices", "answer_space", "allowed_answers", "answer_options", "answer_choices"),
    "answer": (
        "answer", "correct_answer", "correct", "correct_option", "correct_choice", "gold", "gold_answer", "gt",
        "gt_answer", "ground_truth", "expected", "expected_answer", "answer_key", "answer_index", "answer_idx",
        "correct_index",
    ),
}  # fmt: skip


class Mapping(Record):
    """Each key of `COLUMNS` names a column, and each of `KEYS` a key of a checklist's questions."""

    names: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    answers: Spelling | None = None
    """How a right answer points to its option."""
    files: str | None = None
    """A pattern for the data files to read."""
    source: str | None = None
    credit: str | None = None
    annotation_licence: str | None = None

    def find(self, role: str, present: Iterable[str]) -> str | None:
        """The one name in `present` that plays `role`. Two candidates are a question for the user."""
        wanted = [self.names[role]] if role in self.names else (COLUMNS | KEYS)[role]
        present = list(present)
        found = [name for name in present if name_key(name) in map(name_key, wanted)]
        if role in self.names and wanted[0] in found:
            return wanted[0]
        if role in found and role != "answer":
            return role
        if len(found) > 1:
            raise ItemError(f'both {" and ".join(found)} could be the {role}. Say which: {role} = "{found[0]}"')
        return found[0] if found else None


def read_mapping(path: Path | None) -> Mapping:
    if path is None:
        return Mapping()
    roles = COLUMNS | KEYS
    known = [key for key in (*roles, *Mapping.model_fields) if key != "names"]
    settings = {}
    for setting, value in read_settings(path, known, 'target_image = "after"').items():
        if not isinstance(value, str) or not value.strip():
            raise UserError(f'{path}: give {setting} as text in quotes: {setting} = "...".')
        settings[setting] = name_key(value) if setting == "answers" else value.strip()
    names = {role: settings.pop(role) for role in roles if role in settings}
    try:
        return Mapping.model_validate({"names": names, **settings})
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}.") from None
