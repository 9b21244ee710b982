"""Run Ghostscript or pdflatex on a stranger's file: with a time limit, and inside bubblewrap."""

import errno
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scidiagedit.core.confinement import FOLDER, KEPT_BYTES, Finished, Limits, can_confine, run_confined
from scidiagedit.core.errors import ItemError

OPT_IN = "SCIDIAGEDIT_UNCONFINED"
SHELL_BLOCK = 512  # bytes
# Bytes. TeX deletes a PDF that it could not finish, so a disk that it ran out of is not quite full afterwards.
LEAST_FREE = 16 * 2**20


def find_program(name: str, otherwise: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise ItemError(otherwise)
    return Path(found)


def require_opt_in(name: str) -> None:
    """For a program that cannot be confined."""
    if os.environ.get(OPT_IN) != "1":
        raise ItemError(
            f"{name} could read your files, as bubblewrap (bwrap) is missing or cannot run it here. "
            f"Install bubblewrap, or set {OPT_IN}=1 if you trust the input."
        )


@dataclass(frozen=True)
class Program:
    path: Path
    data: tuple[Path, ...]
    """The folders in which it keeps its fonts and settings."""

    def run(self, arguments: Sequence[str], folder: Path, seconds: float, variables: Mapping[str, str]) -> Finished:
        """It sees none of the user's environment, and takes `folder` for its home and its temporary folder."""
        command, limits = [str(self.path), *arguments], Limits(seconds=seconds)
        if self._starts_confined:
            done = run_confined(command, folder, limits, readable=self._readable, variables=variables)
        else:
            require_opt_in(self.path.name)
            done = _run_unconfined(command, folder, limits, variables)
        # Both programs leave cut-off files on a full disk, which would be taken for a fault in the figure.
        if not done.passed and shutil.disk_usage(folder).free < LEAST_FREE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))
        return done

    def name_for(self, folder: Path) -> Path:
        """What the program calls the folder that it runs in."""
        return Path(FOLDER) if self._starts_confined else folder

    @property
    def _readable(self) -> tuple[Path, ...]:
        installed = self.path.resolve().parent
        return self.path.parent, installed, installed.parent / "lib", installed.parent / "share", *self.data

    @cached_property
    def _starts_confined(self) -> bool:
        if not can_confine():
            return False
        with tempfile.TemporaryDirectory() as folder:
            command = [str(self.path), "--version"]
            return run_confined(command, Path(folder), Limits(), readable=self._readable).status == 0


def _run_unconfined(command: Sequence[str], folder: Path, limits: Limits, variables: Mapping[str, str]) -> Finished:
    # The CPU limit ends a loop even if this process is killed first.
    bounds = f'ulimit -t {int(limits.seconds) + 2}; ulimit -f {limits.disk // SHELL_BLOCK}; exec "$@"'
    home = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(folder), "TMPDIR": str(folder)}
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            ["/bin/sh", "-c", bounds, "sh", *command],
            cwd=folder,
            env={**home, **variables},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        passed = None
        try:
            process.wait(limits.seconds)
        except subprocess.TimeoutExpired:
            passed = f"{limits.seconds:.3g} s"
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        return Finished(process.wait(), os.pread(output.fileno(), KEPT_BYTES, 0).decode(errors="replace"), passed)
