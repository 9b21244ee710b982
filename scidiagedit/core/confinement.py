"""Running a program that cannot be trusted, inside bubblewrap.

It has no network and none of the user's environment, and of the user's files it sees only one folder.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

FOLDER = "/workspace"
"""Where the program finds its folder. The name is fixed, so that what it prints is the same each time."""

# Not all of /usr: container images often keep a project, with its data, in /usr/src.
SYSTEM = ("/usr/bin", "/usr/lib", "/usr/lib64", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
WATCH_SECONDS = 0.05
# The start and the end of a longer output are kept.
KEPT_BYTES = 8000


@dataclass(frozen=True)
class Limits:
    """For the program and all that it starts, together. They are many times what work on one figure takes."""

    seconds: float = 60.0
    memory: int = 2 * 2**30
    disk: int = 512 * 2**20
    files: int = 5000
    processes: int = 32


@dataclass(frozen=True)
class Finished:
    status: int
    printed: str
    passed: str | None
    """The limit for which it was ended, as a phrase."""


@cache
def can_confine() -> bool:
    """Whether bubblewrap is installed, and is allowed the namespaces that it needs. Containers often forbid them."""
    if shutil.which("bwrap") is None:
        return False
    with tempfile.TemporaryDirectory() as folder:
        return run_confined(["true"], Path(folder), Limits()).status == 0


def run_confined(
    command: Sequence[str],
    folder: Path,
    limits: Limits,
    *,
    readable: Iterable[Path] = (),
    variables: Mapping[str, str] | None = None,
) -> Finished:
    """Run `command` in `folder`, the only place where it can write. Nothing that it started outlives it."""
    mounts = [word for path in map(str, (*SYSTEM, *readable)) for word in ("--ro-bind-try", path, path)]
    confined = [
        shutil.which("bwrap") or "bwrap",
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--dev", "/dev", *mounts),
        *("--bind", str(folder.absolute()), FOLDER, "--chdir", FOLDER, "--remount-ro", "/dev", "--remount-ro", "/"),
        # These hold for each process at every instant. The sums over processes and files are watched from outside.
        *("prlimit", f"--as={limits.memory}", f"--fsize={limits.disk}", "--core=0", "--nofile=64", "--"),
        *command,
    ]
    home = {"PATH": "/usr/bin:/bin", "HOME": FOLDER, "TMPDIR": FOLDER}
    return run_limited(confined, folder, limits, {**home, **(variables or {})})


def run_limited(command: Sequence[str], folder: Path, limits: Limits, variables: Mapping[str, str]) -> Finished:
    """Run `command` in `folder`, with no environment but `variables`. It is held to `limits`, and is not confined."""
    environment = {"LANG": "C.UTF-8", **variables}
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        try:
            passed = _watch(process, folder, limits)
        finally:
            _end(process)
        return Finished(process.wait() or 0, _kept(output.fileno()), passed)


def _watch(process: psutil.Popen, folder: Path, limits: Limits) -> str | None:
    deadline = time.monotonic() + limits.seconds
    while True:
        with suppress(psutil.TimeoutExpired):
            process.wait(WATCH_SECONDS)
            return None
        if time.monotonic() > deadline:
            return f"{limits.seconds:.3g} s"
        started = _started_by(process)
        if len(started) > limits.processes:
            return f"{limits.processes} processes"
        if sum(map(_memory, (process, *started))) > limits.memory:
            return f"{limits.memory >> 20} MB of memory"
        sizes = _sizes(folder)
        if len(sizes) > limits.files or sum(sizes) > limits.disk:
            return f"{limits.files} files or {limits.disk >> 20} MB on disk"


def _end(process: psutil.Popen) -> None:
    """Bubblewrap's first child heads the namespace, and is gone only when everything in there is."""
    started = _started_by(process)
    for each in (*started[:1], process, *started[1:]):
        with suppress(psutil.Error):
            each.kill()
            each.wait(5)


def _started_by(process: psutil.Popen) -> list[psutil.Process]:
    try:
        return process.children(recursive=True)
    except psutil.Error:
        return []


def _memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def _sizes(folder: Path) -> list[int]:
    sizes = []
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            with suppress(OSError):
                sizes.append(Path(parent, name).lstat().st_size)
    return sizes


def _kept(descriptor: int) -> str:
    size, half = os.fstat(descriptor).st_size, KEPT_BYTES // 2
    if size <= KEPT_BYTES:
        return os.pread(descriptor, size, 0).decode(errors="replace")
    start, end = (os.pread(descriptor, half, place).decode(errors="replace") for place in (0, size - half))
    return f"{start}\n[{size - KEPT_BYTES:,} bytes left out]\n{end}"
