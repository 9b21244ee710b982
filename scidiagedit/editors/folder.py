"""`folder:`: outputs that were made elsewhere, each named after its task."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from scidiagedit.core.errors import UserError
from scidiagedit.editors.base import Attempt, Editor, failed
from scidiagedit.editors.output import SUFFIXES, from_file
from scidiagedit.editors.protocol import EditRequest

log = logging.getLogger(__name__)

NAMING = "Name each file <task_id>.svg or <task_id>.png."
MISSING = "the folder has no file named after this task"
# A program that hides extensions saves `a.svg` as `a.svg.svg`, and one that exports a picture as `a.svg.png`.
_EXTENSIONS = re.compile(rf"(?:{'|'.join(map(re.escape, SUFFIXES))})+$", re.IGNORECASE)
# One example of a misnamed file is enough.
_MOST_LOOKED_FOR = 50


class Folder(Editor):
    repeatable = True

    def __init__(self, folder: Path, task_ids: Sequence[str]) -> None:
        if not folder.is_dir():
            raise UserError(f"there is no folder {folder}. Name the one that holds the outputs, as in folder:outputs.")
        self.name = folder.resolve().name
        self.identity = f"folder:{folder.resolve()}"
        by_name = defaultdict(list)
        for file in sorted(folder.iterdir()):
            if file.suffix.lower() in SUFFIXES and file.is_file():
                by_name[_loosely(_stem(file))].append(file)
        wanted = set(task_ids)
        self._files = {
            task_id: path for task_id in task_ids if (path := _chosen(task_id, by_name[_loosely(task_id)], wanted))
        }
        if missing := sorted(wanted - self._files.keys()):
            problem = f"no output for {len(missing)} of {len(wanted)} tasks in {folder} (first: {missing[0]})."
            problem += _near_miss(folder, missing)
            if not self._files:
                raise UserError(f"{problem} {NAMING}")
            log.warning("%s\n%s Missing tasks score 0.", problem, NAMING)

    def edit(self, request: EditRequest) -> Attempt:
        if path := self._files.get(request.task_id):
            return Attempt(from_file(path, request.figure, request.supplied))
        return Attempt(failed("no_output", MISSING))


def _stem(path: Path) -> str:
    return _EXTENSIONS.sub("", path.name).strip()


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _chosen(task_id: str, paths: list[Path], task_ids: set[str]) -> Path | None:
    # Two tasks' ids may differ only in letter case.
    paths = [path for path in paths if _stem(path) == task_id or _stem(path) not in task_ids]
    paths = [path for path in paths if path.suffix.lower() == ".svg"] or paths
    if len(paths) > 1:
        raise UserError(f"{paths[0]} and {paths[1].name} are both outputs for {task_id}. Keep one of them.")
    return paths[0] if paths else None


def _near_miss(folder: Path, missing: list[str]) -> str:
    """Point at a file that was probably meant for a missing task: `a (1).svg`, `a.pdf` or `svg/a.svg`."""
    entries = sorted(path.relative_to(folder).as_posix() for depth in ("*", "*/*") for path in folder.glob(depth))
    names = re.compile("|".join(map(re.escape, missing[:_MOST_LOOKED_FOR])), re.IGNORECASE)
    visible = (entry for entry in entries if not entry.startswith((".", "__MACOSX")))
    near = min((entry for entry in visible if names.search(entry)), key=lambda e: not e.endswith(".svg"), default=None)
    if near and "/" in near and _stem(Path(near)) in missing and Path(near).suffix.lower() in SUFFIXES:
        return f" It has {near}, but subfolders are not read: did you mean folder:{(folder / near).parent}?"
    return f" It has {near}, which is not read." if near else ""
