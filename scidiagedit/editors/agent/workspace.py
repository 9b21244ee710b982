"""The folder in which the agent works on one figure, and the only one that its tools can reach."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scidiagedit.core.confinement import FOLDER
from scidiagedit.core.errors import ItemError, is_disk_full
from scidiagedit.core.files import read_inside, write_atomic
from scidiagedit.editors.agent.skill import Skill
from scidiagedit.editors.output import read_output, returned
from scidiagedit.editors.protocol import EditRequest, Failure
from scidiagedit.editors.sheet.markup import with_ids
from scidiagedit.svg.document import MAX_BYTES
from scidiagedit.svg.figure import Figure

# The names that `cmd:` uses, so that one skill serves both.
INPUT, OUTPUT = "input.svg", "output.svg"
SKILL = "skill"


class Workspace:
    """Its methods raise `ItemError`, in words that are meant for the model."""

    def __init__(self, folder: Path, request: EditRequest, skill: Skill | None) -> None:
        self.folder = folder.resolve()
        self.original = Figure(with_ids(request.svg), request.figure.panels)
        files: dict[str, str | bytes] = {"input.png": request.picture, "instruction.txt": request.instruction}
        files |= {f"{SKILL}/{name}": text for name, text in (skill.files if skill else {}).items()}
        files |= {**self.original.panels, INPUT: self.original.svg, OUTPUT: self.original.svg}
        for name, content in files.items():
            self.write(name, content)
        self.unedited = self.figure()

    def path(self, name: str) -> Path:
        """Links are followed first, since the agent's code can make them. That code never runs at the same time."""
        try:
            path = (self.folder / name.removeprefix(FOLDER + "/").removeprefix(FOLDER)).resolve()
        except (OSError, ValueError, RuntimeError):
            raise ItemError(f"{name!r} is not a usable path.") from None
        if not path.is_relative_to(self.folder):
            raise ItemError(f"{name} is outside the workspace. Give a relative path, such as {OUTPUT}.")
        return path

    def read(self, name: str) -> str:
        """A file's text, or a folder's entries. A skill's files are also found by their paths within the skill."""
        with _explained(name):
            if not (path := self.path(name)).exists():
                path = self.path(f"{SKILL}/{name}")
            if path.is_dir():
                return "\n".join(sorted(entry.name for entry in path.iterdir()))
            data = _regular(path, name).read_bytes()
        if b"\0" in data:
            raise ItemError(f"{name} is not text.")
        return data.decode(errors="replace")

    def write(self, name: str, content: str | bytes) -> None:
        with _explained(name):
            if (path := self.path(name)).is_dir():
                raise ItemError(f"{name} is a folder.")
            write_atomic(path, content)

    def pictures_named(self, text: str) -> dict[str, bytes]:
        """The picture files that `text` mentions."""
        names = (
            name.removeprefix("./") for name in re.findall(r"[\w./-]+\.(?:png|jpe?g|webp|gif)", text, re.IGNORECASE)
        )
        return {name: data for name in names if (data := read_inside(self.folder, name, MAX_BYTES))}

    def save(self, figure: Figure) -> None:
        """As the output. A picture that was added to it may have been given a new name."""
        for name in figure.panels.keys() - self.original.panels.keys():
            self.write(name, figure.panels[name])
        self.write(OUTPUT, figure.svg)

    def packed(self, name: str = OUTPUT) -> bytes:
        """A figure's file, with the pictures that it links to in the workspace, other than the input's panels."""
        with _explained(name):
            data = returned(_regular(self.path(name), name), self.original)
        if isinstance(data, Failure):
            raise ItemError(f"{name}: {data.detail}")
        return data

    def figure(self, name: str = OUTPUT) -> Figure:
        return read_output(self.packed(name), self.original)


def _regular(path: Path, name: str) -> Path:
    if not path.is_file():
        raise ItemError(f"there is no file {name}.")
    if path.stat().st_size > MAX_BYTES:
        raise ItemError(f"{name} is larger than {MAX_BYTES // 10**6} MB.")
    return path


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """A full disk is no fault of the agent's, so it ends the run."""
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise
        raise ItemError(f"{name}: {error.strerror}.") from None
