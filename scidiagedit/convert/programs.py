"""Run Ghostscript or pdflatex on a stranger's file: with limits, and inside bubblewrap or else Landlock."""

import errno
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from scidiagedit.core.confinement import FOLDER, SYSTEM, Finished, Limits, can_confine, run_confined, run_limited
from scidiagedit.core.errors import ItemError
from scidiagedit.core.landlock import in_landlock

Confinement = Literal["bubblewrap", "landlock"]

OPT_IN = "SCIDIAGEDIT_UNCONFINED"
SHELL_BLOCK = 512  # bytes
# Bytes. TeX deletes a PDF that it could not finish, so a disk that it ran out of is not quite full afterwards.
LEAST_FREE = 16 * 2**20


def find_program(name: str, otherwise: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise ItemError(otherwise)
    return Path(found).absolute()


@dataclass(frozen=True)
class Program:
    path: Path
    data: tuple[Path, ...]
    """The folders in which it keeps its fonts and settings."""

    def run(self, arguments: Sequence[str], folder: Path, seconds: float, variables: Mapping[str, str]) -> Finished:
        """It sees none of the user's environment, and takes `folder` for its home and its temporary folder."""
        self.require_confinement()
        done = self._run(self._confinement, arguments, folder, Limits(seconds=seconds), variables)
        # Both programs leave cut-off files on a full disk, which would be taken for a fault in the figure.
        if not done.passed and shutil.disk_usage(folder).free < LEAST_FREE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))
        return done

    def require_confinement(self) -> None:
        if self._confinement is None and os.environ.get(OPT_IN) != "1":
            raise ItemError(
                f"{self.path.name} could read your files, as neither bubblewrap (bwrap) nor Landlock can run it here. "
                f"Install bubblewrap, or set {OPT_IN}=1 if you trust the input."
            )

    def name_for(self, folder: Path) -> Path:
        """What the program calls the folder that it runs in."""
        return Path(FOLDER) if self._confinement == "bubblewrap" else folder

    @cached_property
    def _confinement(self) -> Confinement | None:
        """The strongest in which it starts."""
        kinds: list[Confinement] = ["bubblewrap", "landlock"] if can_confine() else ["landlock"]
        with tempfile.TemporaryDirectory() as folder:
            return next((x for x in kinds if not self._run(x, ["--version"], Path(folder), Limits(), {}).status), None)

    def _run(
        self,
        confinement: Confinement | None,
        arguments: Sequence[str],
        folder: Path,
        limits: Limits,
        variables: Mapping[str, str],
    ) -> Finished:
        command, installed = [str(self.path), *arguments], self.path.resolve().parent
        readable = self.path.parent, installed, installed.parent / "lib", installed.parent / "share", *self.data
        if confinement == "bubblewrap":
            return run_confined(command, folder, limits, readable=readable, variables=variables)
        if confinement == "landlock":
            command = in_landlock(command, [*SYSTEM, *map(str, readable)])
        # The CPU limit ends a loop even if this process is killed first.
        bounds = f'ulimit -t {int(limits.seconds) + 2}; ulimit -f {limits.disk // SHELL_BLOCK}; exec "$@"'
        home = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(folder), "TMPDIR": str(folder)}
        return run_limited(["/bin/sh", "-c", bounds, "sh", *command], folder, limits, {**home, **variables})
