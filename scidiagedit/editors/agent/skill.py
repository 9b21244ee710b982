"""A skill in the Agent Skills format: `SKILL.md`, and text files that an agent reads when it needs them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import yaml

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Document, digest, write_atomic
from scidiagedit.core.tabular import read_text

STARTING_SKILL = Path(__file__).with_name("edit-scientific-figure")
MAIN = "SKILL.md"
ORIGIN = "evolved-on.json"
WORK = "evolution"
"""The folder in which `evolve` keeps its work. Like `ORIGIN`, it is beside a skill's files and is not one of them."""

# SKILL.md is paid for at every step. The format advises 5,000 tokens at most.
MAX_MAIN_CHARACTERS = 20_000
# The Coach reads all of a skill at every step.
MAX_CHARACTERS = 80_000
MAX_FILES = 40
# The format's own limits.
MAX_NAME = 64
MAX_DESCRIPTION = 1024

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_LITTER = re.compile(r"\..*|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|.*~")


class Origin(Document):
    """`evolved-on.json`: what a skill has learnt from, and so must not be scored on."""

    papers: tuple[str, ...]
    """Of the training and the validation tasks, and those of the skill that it started from."""
    model: str
    """The editor's model."""
    dataset: str


@dataclass(frozen=True)
class Skill:
    files: Mapping[str, str]
    """Text by relative path."""
    origin: Origin | None = None

    def __post_init__(self) -> None:
        """Raises `ValueError`."""
        if MAIN not in self.files:
            raise ValueError(f"there is no {MAIN}")
        _check_size(len(self.files), sum(map(len, self.files.values())))
        if (size := len(self.files[MAIN])) > MAX_MAIN_CHARACTERS:
            raise ValueError(f"{MAIN} has {size:,} characters, and the limit is {MAX_MAIN_CHARACTERS:,}")
        _check_front_matter(self.files[MAIN])

    @classmethod
    def load(cls, path: Path) -> Self:
        """From its folder or its `SKILL.md`."""
        folder = path.parent if path.name.lower() == MAIN.lower() and path.is_file() else path
        if not (folder.is_dir() and any(file.name.lower() == MAIN.lower() for file in folder.iterdir())):
            raise UserError(f"{path} is not a skill. Name a folder that has a {MAIN}.")
        files: dict[str, str] = {}
        try:
            for name, file in files_of(folder):
                files[name] = read_text(file)
                _check_size(len(files), sum(map(len, files.values())))
            return cls(files, Origin.load(folder / ORIGIN) if (folder / ORIGIN).is_file() else None)
        except ValueError as problem:
            raise UserError(f"the skill {folder} cannot be used: {problem}. Correct it.") from None

    def save(self, folder: Path) -> None:
        """The origin goes first, so that no evolved file is ever there without it."""
        if self.origin:
            self.origin.save(folder / ORIGIN)
        for name, text in self.files.items():
            write_atomic(folder / name, text)

    @property
    def digest(self) -> str:
        return digest(dict(self.files))

    @property
    def papers(self) -> frozenset[str]:
        return frozenset(self.origin.papers if self.origin else ())


def files_of(folder: Path) -> Iterator[tuple[str, Path]]:
    """A skill's files, each with its name in the skill."""
    for parent, folders, names in os.walk(folder):
        beside = (ORIGIN, WORK) if Path(parent) == folder else ()
        folders[:] = sorted(name for name in folders if name not in beside and not _LITTER.fullmatch(name))
        for path in (Path(parent, name) for name in sorted(names) if name not in beside):
            name = path.relative_to(folder).as_posix()
            if _LITTER.fullmatch(path.name):
                continue
            if not (path.is_file() and path.resolve().is_relative_to(folder.resolve())):
                # A skill's files are sent to a model, and the skill may be a stranger's.
                raise UserError(f"{path} leads outside its skill. Put a copy of the file there, or remove it.")
            yield MAIN if name.lower() == MAIN.lower() else name, path


def papers_under(paths: Iterable[Path]) -> frozenset[str]:
    """What the skills at these paths were evolved on. A path is a skill, a file of one, or a folder of skills."""
    records = (
        record
        for path in paths
        for record in (
            [path.parent / ORIGIN]
            if path.is_file()
            else [found for below in ("", "*/", "skills/*/", ".*/skills/*/") for found in path.glob(below + ORIGIN)]
        )
    )
    return frozenset(paper for record in records if record.is_file() for paper in Origin.load(record).papers)


def _check_size(files: int, characters: int) -> None:
    if files > MAX_FILES:
        raise ValueError(f"the skill has more than {MAX_FILES} files")
    if characters > MAX_CHARACTERS:
        raise ValueError(f"the skill has {characters:,} characters, and the limit is {MAX_CHARACTERS:,}")


def _check_front_matter(text: str) -> None:
    found = _FRONT_MATTER.match(text)
    try:
        fields = yaml.load(found[1], yaml.BaseLoader) if found else None
    except (yaml.YAMLError, RecursionError):
        raise ValueError(f"the front matter of {MAIN} is not YAML (a value with a colon needs quotes)") from None
    if not isinstance(fields, dict):
        raise ValueError(f"{MAIN} must start with a name and a description, as YAML between two lines of ---")
    name, description = fields.get("name"), fields.get("description")
    if not (isinstance(name, str) and _NAME.fullmatch(name) and len(name) <= MAX_NAME):
        raise ValueError(f"the name in {MAIN} must be at most {MAX_NAME} lower-case letters, digits and hyphens")
    if not (isinstance(description, str) and 0 < len(description.strip()) <= MAX_DESCRIPTION):
        raise ValueError(f"{MAIN} must have a description of at most {MAX_DESCRIPTION:,} characters")
