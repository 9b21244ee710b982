"""A plugin's process: it loads the plugin and calls it. Only Python's built-in types travel to and from it.

python scidiagedit_host.py DESCRIPTOR [IMPORT_PATH ...]
"""

from __future__ import annotations

import inspect
import os
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache, partial, reduce
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from multiprocessing.connection import Connection
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

HERE = str(Path(__file__).resolve().parent)
ENTRY_POINTS = "scidiagedit.editors"
NOT_THE_PLUGINS = (__file__, "site-packages", "<frozen ", str(Path(os.__file__).parent))


class Misfit(Exception):
    """The plugin is not where it was said to be, or cannot be called as an editor."""


class Witness:
    """Sees the last exception that reached the plugin's own code, which may catch an outage and give up in silence.

    Tracing slows Python down, so it starts only when an edit first uses the network.
    """

    def __init__(self, module: ModuleType) -> None:
        self.is_online = False
        self.caught: tuple[str, list[str]] | None = None
        """In words: the exception itself would keep its frames alive, with a GPU's memory in them."""
        self._package = module.__name__.partition(".")[0]
        sys.addaudithook(self._heard)

    def _heard(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
            self.is_online = True
            if sys.gettrace() is None:  # else it is on already, or a debugger has it
                sys.settrace(self._called)
                threading.settrace(self._called)
                for frame, _ in traceback.walk_stack(inspect.currentframe()):
                    frame.f_trace = self._called(frame)

    def _called(self, frame: FrameType, *_: object) -> Any:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package != self._package and not _is_the_plugins(frame.f_code.co_filename):
            return None
        frame.f_trace_lines = False
        return self._raised

    def _raised(self, frame: FrameType, event: str, raised: Any) -> Any:
        if event == "exception" and not issubclass(raised[0], (StopIteration, StopAsyncIteration, GeneratorExit)):
            with suppress(Exception):  # from its `__str__`
                self.caught = f"{raised[0].__name__}: {raised[1]}", list(map(_summary, _causes(raised[1], set())))
        return self._raised


class Host:
    def __init__(self) -> None:
        self._api = _import_api()
        self._function: Callable[[object], Any] | None = None
        self._loop: Any = None

    def load(self, target: dict[str, Any]) -> dict[str, str]:
        """The plugin's `file`, or the `problem` with it."""
        try:
            module, attribute = _import(target)
            self._function = _function(module, attribute, target["options"])
            self._witness = Witness(module)
        except Misfit as error:
            return {"problem": str(error)}
        except ModuleNotFoundError as error:
            return {"problem": f"{_described(error)}. Install it, or name the editor's own environment with --python."}
        except (Exception, SystemExit) as error:
            return {"problem": _described(error)}
        return {"file": str(module.__file__)}

    def edit(self, fields: dict[str, Any]) -> dict[str, Any]:
        assert self._function
        figure = self._api.Figure(fields.pop("svg"), fields.pop("panels"))
        self._witness.caught = None
        started = time.perf_counter()
        reply: dict[str, Any]
        try:
            result = self._function(self._api.EditRequest(figure=figure, **fields))
            if inspect.isawaitable(result):
                result = self._awaited(result)
            edit = result if isinstance(result, self._api.Edit) else self._api.Edit(result)
            cost = None if edit.cost is None else float(edit.cost)
            if cost is not None and not 0 <= cost < float("inf"):
                raise ValueError(f"an edit cannot cost {cost}")
            reply = {"output": self._packed(edit.output), "cost": cost, "trace": _plain(str(edit.trace))}
            reply["caught"] = self._witness.caught
        except BaseException as error:
            frames = error.__traceback__ and error.__traceback__.tb_next
            reply = {
                "failure": ("exited" if isinstance(error, SystemExit) else "raised", _described(error)),
                "causes": list(map(_summary, _causes(error, set()))),
                "trace": "".join(traceback.format_exception(type(error), error, frames)),
            }
        return {**reply, "online": self._witness.is_online, "seconds": time.perf_counter() - started}

    def _awaited(self, result: Any) -> Any:
        """One loop for the life of the process, as async clients are tied to the loop that first used them."""
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        return self._loop.run_until_complete(result)

    def _packed(self, output: Any) -> tuple[str, Any]:
        pillow = sys.modules.get("PIL.Image")
        if pillow and isinstance(output, pillow.Image):
            image = output.convert("RGBA") if output.palette or "transparency" in output.info else output
            return "image", (image.mode, image.size, image.tobytes())
        if isinstance(output, self._api.Figure):
            return "figure", (_plain(output.svg), {_plain(name): bytes(data) for name, data in output.panels.items()})
        if isinstance(output, Path):
            return "file", str(output.absolute())
        if isinstance(output, (bytes, bytearray)):
            return "value", bytes(output)
        if isinstance(output, str):
            return "value", _plain(output)
        return ("value", None) if output is None else ("other", type(output).__name__)


def _plain(text: str) -> str:
    """Libraries return subclasses of `str`, which the other process could not unpickle."""
    return str.__str__(text)


def _import_api() -> ModuleType:
    """scidiagedit itself, if this Python has a release that can take the request. Else the stand-in."""
    with suppress(Exception):
        api = import_module("scidiagedit")
        if "supplied" in inspect.signature(api.EditRequest).parameters:
            return api
    for name in [name for name in sys.modules if name.partition(".")[0] == "scidiagedit"]:
        del sys.modules[name]
    sys.path.insert(0, HERE)
    return import_module("scidiagedit")


def _import(target: dict[str, Any]) -> tuple[ModuleType, str]:
    if target["folder"]:
        # The stand-in stays first, for the processes that the plugin starts.
        sys.path.insert(1 if HERE in sys.path else 0, target["folder"])
    sys.argv = [target["name"]]
    if target["kind"] == "file":
        return _import_file(Path(target["name"])), target["attribute"]
    if target["kind"] == "module":
        return import_module(target["name"]), target["attribute"]
    from importlib.metadata import distributions

    for point in (point for package in distributions() for point in package.entry_points):
        if (point.group, point.name) == (ENTRY_POINTS, target["name"]):
            module, _, attribute = point.value.partition(":")
            return import_module(module.strip()), attribute.strip() or "edit"
    raise Misfit(f"{sys.executable} has no plugin of that name. Install it there, or name its file.")


def _import_file(file: Path) -> ModuleType:
    """So that processes which the plugin starts can import it too."""
    found = None if "." in file.stem or file.stem in sys.modules else find_spec(file.stem)
    if found and found.origin == str(file):
        return import_module(file.stem)
    # Its name is taken, as that of `random.py` is. This is the name under which multiprocessing runs a script.
    spec = spec_from_file_location("__mp_main__", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = sys.modules["__main__"] = module_from_spec(spec)
    module.__spec__ = None
    spec.loader.exec_module(module)
    return module


def _function(module: ModuleType, attribute: str, options: dict[str, Any]) -> Callable[[object], Any]:
    try:
        found: Any = reduce(getattr, attribute.split("."), module)
    except AttributeError:
        own = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        likely = get_close_matches(attribute, own) or own
        hint = f"Did you mean {likely[0]}?" if likely else f"Add `def {attribute}(request):`."
        raise Misfit(f"it has no {attribute}. {hint}") from None
    if inspect.isclass(found):
        _require_fit(found, (), options)
        found, options = found(**options), {}
    function = getattr(found, "edit", found)
    if not callable(function):
        raise Misfit(f"{attribute} is not a function, and has no `edit` method.")
    _require_fit(function, ("request",), options)
    return partial(function, **options)


def _require_fit(function: Callable[..., object], leading: tuple[str, ...], options: dict[str, Any]) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind(*leading, **options)
    except TypeError as error:
        name = getattr(function, "__name__", "the editor")
        raise Misfit(
            f"{name}({', '.join(signature.parameters)}) does not fit the call ({error}). "
            "An editor takes one request, and the options that are given with --option NAME=VALUE."
        ) from None


def _causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    """The exception, those that led to it, and those of a group."""
    if isinstance(error, BaseException) and id(error) not in seen:
        seen.add(id(error))
        yield error
        group = getattr(error, "exceptions", None)
        earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        for cause in (earlier, *(group if isinstance(group, tuple) else ())):
            yield from _causes(cause, seen)


def _summary(error: BaseException) -> str:
    """Its classes, its HTTP status and its message: what tells an outage from a bug."""
    holders = (error, getattr(error, "response", None))
    found = (getattr(holder, name, None) for holder in holders for name in ("status_code", "status"))
    statuses = [f"HTTP {status:d}" for status in found if isinstance(status, int)]
    return " ".join([*(f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__), *statuses, str(error)])


@lru_cache(maxsize=None)  # noqa: UP033 (Python 3.8 has no `cache`)
def _is_the_plugins(file: str) -> bool:
    return not any(part in file for part in NOT_THE_PLUGINS)


def _described(error: BaseException) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_the_plugins(frame.filename)]
    place = f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
    return ": ".join(filter(None, (type(error).__name__ + place, " ".join(str(error).split()))))


def main() -> None:
    descriptor = int(sys.argv[1])
    sys.path[:] = [entry for entry in sys.argv[2:] or sys.path if entry != HERE]
    # The original stays open to the very end of this process, which is how the parent knows of it.
    os.set_inheritable(descriptor, False)
    pipe = Connection(os.dup(descriptor))

    def let_go() -> None:
        if not pipe.closed:
            pipe.close()
            os.close(descriptor)

    os.register_at_fork(after_in_child=let_go)
    # As in any worker: standard input closes when the parent ends, and a shell then kills this process group.
    subprocess.Popen(["/bin/sh", "-c", "read line; kill -9 0"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    host = Host()
    with suppress(EOFError, ConnectionError):
        for method, arguments in iter(pipe.recv, ("exit", ())):
            pipe.send((getattr(host, method)(*arguments), None))


if __name__ == "__main__":
    main()
