"""`cmd:`: any program as an editor, run in a scratch folder that holds only the input and the instruction."""

import os
import re
import shlex
import shutil
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from scidiagedit.convert.programs import LEAST_FREE
from scidiagedit.core.errors import ItemError, StopRun, UserError
from scidiagedit.core.parallel import Crashed, Workers
from scidiagedit.editors.base import Attempt, Editor, failed
from scidiagedit.editors.outage import WAITING, excuse_for, in_place_of_a_figure, raise_if_outage
from scidiagedit.editors.output import SUFFIXES, returned
from scidiagedit.editors.program import Ended, run_program
from scidiagedit.editors.protocol import EditRequest, Failure
from scidiagedit.editors.secrets import is_secret
from scidiagedit.editors.stamps import is_script

INPUT, PICTURE, INSTRUCTION = "input.svg", "input.png", "instruction.txt"
OUTPUTS = tuple(f"output{suffix}" for suffix in SUFFIXES)
# sysexits.h's "try again later", and the shell's "cannot be run" and "not found".
BLAMELESS_STATUSES = (75, 126, 127)
# For the worker to start, and to report on a command that ran out of time.
GRACE_SECONDS = 60
# A program's last error is among this many lines at the end of what it printed, not counting the indented ones.
LINES_OF_AN_ERROR = 5

_WORD = re.compile(r"""(>\s*)?(--?[\w-]+=)?((?:[^\s'"\\<>|;&()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)""")


class Command(Editor):
    opaque = True

    def __init__(self, command: str, base: Path, *, timeout: float) -> None:
        self._command, named = _with_full_paths(command, base)
        self._timeout = timeout
        program = _program(self._command)
        installed = [Path(found)] if (found := shutil.which(program)) else []
        self.paths = (*named, *installed)
        self._running: set[Workers] | None = set()
        self._lock = threading.Lock()
        self.name = next((path.stem for path in named if path.suffix and is_script(path)), Path(program).name)
        variables = [name for name in re.findall(r"\$\{?(\w+)", command) if name != "PWD" and not is_secret(name)]
        self.identity = [self._command, {name: os.environ.get(name) for name in variables}]

    def edit(self, request: EditRequest) -> Attempt:
        with TemporaryDirectory(prefix="scidiagedit-", ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            given = _furnish(scratch, request)
            try:
                ended = self._run(scratch)
            except Crashed as error:
                return Attempt(failed("exited", str(error)))
            if shutil.disk_usage(scratch).free < LEAST_FREE:
                raise StopRun(f"the disk of {scratch.parent} is full, so the command cannot write. Make room there.")
            outcome = self._outcome(ended, scratch, given, request)
        said = in_place_of_a_figure(outcome)
        if said or isinstance(outcome, Failure):
            raise_if_outage([*said, *_last_error(ended.printed)], request)
        excuse = WAITING if ended.was_waiting else excuse_for(outcome, request, _last_error(ended.printed))
        return Attempt(outcome, ended.seconds, trace=ended.printed, excuse=excuse)

    def close(self) -> None:
        with self._lock:
            running, self._running = self._running or set(), None
        for worker in running:
            worker.__exit__()

    def _run(self, scratch: Path) -> Ended:
        environment = {name: value for name, value in os.environ.items() if name != "OLDPWD"} | {"PWD": str(scratch)}
        with Workers(1) as worker:
            with self._lock:
                if (running := self._running) is None:
                    raise StopRun("the run was stopped")
                running.add(worker)
            try:
                arguments = (self._command, scratch, environment, self._timeout)
                return worker.call(run_program, *arguments, timeout=self._timeout + GRACE_SECONDS)
            finally:
                with self._lock:
                    if self._running is not None:
                        running.remove(worker)

    def _outcome(self, ended: Ended, scratch: Path, given: dict[str, bytes], request: EditRequest) -> bytes | Failure:
        if ended.status is None:
            return failed("timed_out", f"not finished after {self._timeout:g} s")
        if ended.status:
            last = ended.printed.strip().rpartition("\n")[2]
            detail = f"the command ended with status {ended.status}" + (f": {last}" if last else "")
            if ended.status in BLAMELESS_STATUSES:
                raise ItemError(detail)
            return failed("exited", detail)
        files = {path.name.lower(): path for path in sorted(scratch.iterdir()) if path.is_file()}
        for name in (*OUTPUTS, INPUT):
            if name in files and not _holds(files[name], given.get(name)):
                return returned(files[name], request.figure)
        return failed("no_output", f"the command wrote neither output.svg nor output.png, and left {INPUT} as it was")


def _last_error(printed: str) -> list[str]:
    """What a program logged before an exception that ended it, such as a retry that went well, is no cause of it."""
    chained = re.sub(r"(another exception occurred|the following exception):\s+Traceback", "", printed)
    last = chained.rpartition("Traceback (most recent call last)")[2]
    return [line for line in last.splitlines() if line[:1].strip()][-LINES_OF_AN_ERROR:][::-1]


def _furnish(scratch: Path, request: EditRequest) -> dict[str, bytes]:
    files = {
        **{PICTURE: request.picture, **request.figure.panels},
        INPUT: request.svg.encode(),
        INSTRUCTION: f"{request.instruction}\n".encode(),
    }
    for name, content in files.items():
        path = scratch / name
        if not path.resolve().is_relative_to(scratch.resolve()):
            raise ItemError(f"the panel {name!r} cannot be a file beside the figure. Export the dataset again.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return files


def _holds(path: Path, content: bytes | None) -> bool:
    return content is not None and path.stat().st_size == len(content) and path.read_bytes() == content


def _with_full_paths(command: str, base: Path) -> tuple[str, list[Path]]:
    """The command with its paths spelled out, since it will not run where it was typed; and those paths."""
    named = []

    def spelled_out(word: re.Match[str]) -> str:
        text = os.path.expandvars(shlex.split(word[3])[0])
        # A bare word is a program or an argument, even if a file here has that name.
        if word[1] or not re.search(r"[./]", text) or not text.strip("./"):
            return word[0]
        if text.removeprefix("./").lower() in (INPUT, PICTURE, INSTRUCTION, *OUTPUTS):
            return word[0]
        # Not resolved: a virtual environment's `python` is a link that must not be followed.
        path = (base / os.path.expanduser(text)).absolute()  # noqa: PTH111 (it leaves an unknown `~name` alone)
        if not (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113 (they accept any text)
            return word[0]
        named.append(path)
        return (word[2] or "") + shlex.quote(str(path))

    return _WORD.sub(spelled_out, command), named


def _program(command: str) -> str:
    try:
        return next(word for word in shlex.split(command, comments=True) if not re.match(r"\w+=", word))
    except ValueError as error:
        raise UserError(f"cannot read the command ({error}). Check its quotation marks.") from None
    except StopIteration:
        raise UserError("cmd: needs a command, as in --editor 'cmd:python edit.py input.svg output.svg'.") from None
