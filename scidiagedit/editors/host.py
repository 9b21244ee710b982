"""The inside of a plugin's worker process: loading the plugin, calling it, and telling whose fault an exception is."""

import asyncio
import inspect
import sys
import time
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, partial, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from scidiagedit.core.errors import ItemError, StopRun, is_disk_full
from scidiagedit.editors.base import Attempt, failed
from scidiagedit.editors.journal import Journal
from scidiagedit.editors.output import returned
from scidiagedit.editors.protocol import Edit, EditFunction, EditRequest, Unavailable

NO_ACCESS = (401, 402)
BUSY = (408, 429, *range(500, 600))
# As openai, anthropic, httpx, requests, aiohttp and the standard library name them.
NOT_REACHED = {
    "ConnectionError",
    "APIConnectionError",
    "ConnectError",
    "ConnectTimeout",
    "ReadTimeout",
    "ClientConnectionError",
}


@dataclass(frozen=True)
class Target:
    """Where a plugin is, and its options."""

    module: str | Path
    attribute: str
    folder: Path | None
    """Searched first for modules."""
    options: dict[str, Any]


_loaded: list[tuple[EditFunction, str]] = []


def load(target: Target, journal: Journal) -> str:
    """Make this process ready for `run`, unless it is, and return the file that the plugin came from."""
    if not _loaded:
        journal.record_this_process()
        try:
            module = _import(target)
            _loaded.append((_function(module, target), str(module.__file__)))
        except (ItemError, StopRun):
            raise
        except (Exception, SystemExit) as error:
            raise ItemError(_described(error)) from None
    return _loaded[0][1]


def run(request: EditRequest) -> Attempt:
    started = time.perf_counter()
    try:
        result = _loaded[0][0](request)
        if inspect.isawaitable(result):
            result = _event_loop().run(_awaited(result))
        edit = result if isinstance(result, Edit) else Edit(result)
        seconds = time.perf_counter() - started
        cost = None if edit.cost is None else float(edit.cost)
        if cost is not None and not 0 <= cost < float("inf"):
            raise ValueError(f"an edit cannot cost {cost}")
        return Attempt(returned(edit.output, request.figure), seconds, cost, str(edit.trace))
    except BaseException as error:
        _raise_if_blameless(error)
        failure = failed("exited" if isinstance(error, SystemExit) else "raised", _described(error))
        trace = "".join(
            traceback.format_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        )
        return Attempt(failure, time.perf_counter() - started, trace=trace)


def _raise_if_blameless(error: BaseException) -> None:
    """A provider's outage, a bad key and a full disk say nothing about an editor, so they must not score 0."""
    cause: BaseException | None = error
    seen = set()
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        status = _http_status(cause)
        full = is_disk_full(cause)
        if isinstance(cause, StopRun) or full or status in NO_ACCESS or "insufficient_quota" in str(cause):
            raise StopRun(f"the editor cannot go on ({_described(cause)}). Put that right, and run this again.")
        if isinstance(cause, Unavailable) or status in BUSY or NOT_REACHED & {c.__name__ for c in type(cause).mro()}:
            raise ItemError(f"the editor's service is unavailable ({_described(cause)})")
        cause = cause.__cause__ or (None if cause.__suppress_context__ else cause.__context__)


def _http_status(error: BaseException) -> object:
    holders = (error, getattr(error, "response", None))
    found = (getattr(holder, name, None) for holder in holders for name in ("status_code", "status"))
    return next((status for status in found if isinstance(status, int)), None)


def _described(error: BaseException) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    own = [frame for frame in frames if not any(part in frame.filename for part in ("site-packages", "importlib"))]
    place = f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
    return f"{type(error).__name__}{place}: {' '.join(str(error).split())}".removesuffix(": ")


def _import(target: Target) -> ModuleType:
    if target.folder:
        sys.path.insert(0, str(target.folder))
    if isinstance(target.module, str):
        return import_module(target.module)
    # Under a name of its own, so that a plugin may be called `random.py`.
    spec = spec_from_file_location("scidiagedit_plugin", target.module)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _function(module: ModuleType, target: Target) -> EditFunction:
    try:
        found: Any = reduce(getattr, target.attribute.split("."), module)
    except AttributeError:
        own = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        likely = get_close_matches(target.attribute, own) or own
        hint = f"Did you mean {likely[0]}?" if likely else f"Add `def {target.attribute}(request):`."
        raise ItemError(f"it has no {target.attribute}. {hint}") from None
    options = target.options
    if inspect.isclass(found):
        _require_fit(found, (), options)
        found, options = found(**options), {}
    function = getattr(found, "edit", found)
    if not callable(function):
        raise ItemError(f"{target.attribute} is not a function, and has no `edit` method.")
    _require_fit(function, ("request",), options)
    return partial(function, **options)


def _require_fit(function: Callable[..., object], leading: tuple[str, ...], options: dict[str, Any]) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind(*leading, **options)
    except TypeError as error:
        name = getattr(function, "__name__", "the editor")
        raise ItemError(
            f"{name}({', '.join(signature.parameters)}) does not fit the call ({error}). "
            "An editor takes one request, and the options that are given with --option NAME=VALUE."
        ) from None


@cache
def _event_loop() -> asyncio.Runner:
    """One for the life of the process, as a plugin's async clients are tied to the loop that first used them."""
    return asyncio.Runner()


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result
