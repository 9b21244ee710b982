"""A Python plugin, run in processes of its own so that one which hangs, exits or prints costs at most its own task."""

import os
import queue
import shutil
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from scidiagedit.core.errors import ItemError, StopRun, UserError
from scidiagedit.core.parallel import Crashed, TimedOut, Worker, thread_map
from scidiagedit.editors.base import Attempt, Editor, failed
from scidiagedit.editors.host import scidiagedit_host
from scidiagedit.editors.outage import WAITING, excuse_for, in_place_of_a_figure, raise_if_outage, waits_for_a_server
from scidiagedit.editors.output import not_an_output, returned
from scidiagedit.editors.protocol import EditRequest, Failure
from scidiagedit.svg.figure import Figure

# Loading a large model from a slow disk. It does not count against a task's time.
LOAD_SECONDS = 1800
# For a plugin to flush its logs and end its own processes, when the run is over.
EXIT_SECONDS = 3


@dataclass(frozen=True)
class Target:
    """Where a plugin is, and its options."""

    kind: Literal["file", "module", "entry point"]
    name: str
    attribute: str
    folder: str | None
    """Searched first for modules."""
    options: dict[str, Any]


class Plugin(Editor):
    opaque = True

    def __init__(self, name: str, target: Target, *, timeout: float, processes: int, python: Path | None) -> None:
        """With no `python`, it runs on this one, and can import what this process can."""
        self.name = name
        self._target = target
        self._timeout = timeout
        self._writers: dict[Path, _Host] = {}
        self._opened = time.time()
        self._all = [_Host(python, is_alone=processes == 1) for _ in range(processes)]
        self._idle: queue.LifoQueue[_Host] = queue.LifoQueue()
        for host in self._all:
            self._idle.put(host)
        try:
            origin = self._load(self._all[-1])
        except BaseException as error:
            self.close()
            if isinstance(error, ItemError):
                raise UserError(str(error)) from None
            raise
        texts = (value for value in target.options.values() if isinstance(value, str))
        self.paths = (Path(origin), *map(Path, filter(os.path.exists, texts)))
        self.identity = [origin, target.attribute, repr(sorted(target.options.items())), python and str(python)]

    def edit(self, request: EditRequest) -> Attempt:
        fields = {name: getattr(request, name) for name in ("task_id", "svg", "instruction", "picture", "supplied")}
        host = self._idle.get()
        try:
            # The process may have died while idle, of something that an earlier task left running.
            if not host.is_running:
                self._load(host)
            try:
                reply = host.call("edit", ({**fields, "panels": dict(request.figure.panels)},), self._timeout)
            except TimedOut as error:
                return Attempt(
                    failed("timed_out", str(error)), self._timeout, excuse=WAITING if host.was_waiting else None
                )
            except Crashed as error:
                return Attempt(failed("exited", str(error)))
            # Before the process is given another task, for which it may write the same file.
            if (output := reply.get("output")) and output[0] == "file":
                self._require_one_writer(Path(output[1]), host)
            outcome = _outcome(reply, request)
            detail, causes = reply.get("caught") or (None, ())
            return Attempt(
                outcome,
                reply["seconds"],
                reply.get("cost"),
                reply["trace"],
                excuse=excuse_for(outcome, request, causes, detail),
                is_online=reply["online"],
            )
        finally:
            self._idle.put(host)

    def close(self) -> None:
        idle = []
        with suppress(queue.Empty):
            while True:
                idle.append(self._idle.get_nowait())
        try:
            running = [host for host in idle if host.is_running]
            list(thread_map(lambda host: host.call("exit", (), EXIT_SECONDS), running, len(self._all)))
        finally:
            for host in self._all:
                host.close()
            for host in idle:
                self._idle.put(host)

    def _require_one_writer(self, file: Path, host: "_Host") -> None:
        """Processes that write one file would get each other's figures."""
        if self._writers.setdefault(file, host) is not host and file.is_file() and file.stat().st_mtime > self._opened:
            raise StopRun(
                f"several of the editor's processes write {file}, which mixes up their outputs. Name the file after "
                "request.task_id, or add --concurrency 1 --no-reuse."
            )

    def _load(self, host: "_Host") -> str:
        host.kill()
        try:
            reply = host.call("load", (asdict(self._target),), LOAD_SECONDS)
        except ItemError as error:
            reply = {"problem": str(error)}
        if "problem" in reply:
            host.kill()
            raise ItemError(f"cannot load the editor {self._target.name}: {reply['problem']}")
        return str(reply["file"])


def find_python(written: str, base: Path) -> Path:
    """From its path, its environment's folder or its name. Links are not followed: they lead out of an environment."""
    path = (base / Path(written).expanduser()).absolute()
    if found := shutil.which(path / "bin" / "python") or shutil.which(path) or shutil.which(written):
        return Path(found).absolute()
    raise UserError(f"there is no Python at {written}. Name one of 3.8 or later, like --python ~/my-env/bin/python.")


class _Host(Worker):
    def __init__(self, python: Path | None, *, is_alone: bool) -> None:
        super().__init__()
        self._python, self._is_alone = python, is_alone
        self.was_waiting = False

    def give_up(self) -> None:
        self.was_waiting = (running := self._running) is not None and waits_for_a_server(running[0].pid)
        self.kill()

    def command(self, descriptor: int) -> list[str]:
        # No cached bytecode: Python takes it for current if its source changed within the second and kept its size.
        script = ["-B", "-u", scidiagedit_host.__file__, str(descriptor)]
        return [str(self._python), *script] if self._python else [sys.executable, *script, *sys.path]

    def environment(self) -> dict[str, str]:
        variables = dict(os.environ) if self._is_alone else super().environment()
        if self._python:
            variables["PATH"] = os.pathsep.join([str(self._python.parent), *os.get_exec_path()])
        return variables


def _outcome(reply: dict[str, Any], request: EditRequest) -> bytes | Failure:
    if "failure" in reply:
        failure = failed(*reply["failure"])
        raise_if_outage(reply["causes"], request, failure.detail)
        return failure
    match reply["output"]:
        case "figure", (svg, panels):
            outcome = returned(Figure(svg, panels), request.figure)
        case "image", (mode, size, pixels):
            outcome = returned(Image.frombytes(mode, size, pixels), request.figure)
        case "file", path:
            outcome = returned(Path(path), request.figure)
        case "other", kind:
            outcome = not_an_output(kind)
        case _, value:
            outcome = returned(value, request.figure)
    raise_if_outage(in_place_of_a_figure(outcome), request)
    return outcome
