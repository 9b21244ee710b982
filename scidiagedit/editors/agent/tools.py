"""Carrying out the agent's tool calls. A call that goes wrong is explained to the model, and ends nothing."""

import re
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

from scidiagedit.core.confinement import Limits
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Record
from scidiagedit.core.parallel import TimedOut, Workers
from scidiagedit.core.pictures import open_picture
from scidiagedit.editors.agent import arguments, looking
from scidiagedit.editors.agent.elements import changed, find
from scidiagedit.editors.agent.icons import ASKED_SIZE, cut_out
from scidiagedit.editors.agent.looking import written
from scidiagedit.editors.agent.python import run_python
from scidiagedit.editors.agent.workspace import OUTPUT, Workspace
from scidiagedit.geometry.box import Box
from scidiagedit.llm.failures import Unavailable
from scidiagedit.llm.messages import ToolCall
from scidiagedit.llm.model import Model
from scidiagedit.llm.prompts import Prompts
from scidiagedit.llm.tools import read_arguments
from scidiagedit.scene.lint import Finding
from scidiagedit.svg.document import SVG_NAMESPACE, parse, serialize

R = TypeVar("R")

PROMPTS = Prompts("scidiagedit.editors.agent")
# About 7,000 tokens. Whatever a tool returns is paid for again at every later step.
MOST_CHARACTERS = 20_000
MOST_LISTED = 150
MOST_FINDINGS = 30
# Drawing takes about a second.
DRAW_SECONDS = 120


@dataclass(frozen=True)
class Result:
    text: str
    picture: bytes | None = None


class Tools:
    def __init__(self, workspace: Workspace, names: Collection[str], workers: Workers, icons: Model | None) -> None:
        self.workspace = workspace
        self.names = names
        self.icons = icons
        self.seconds = 0.0
        """Spent in tools, without waiting for a worker or a server."""
        self._workers = workers

    def call(self, call: ToolCall, seconds_left: float) -> Result:
        name = call.name.replace("_", "-")
        if name not in self.names:
            return Result(f"Error: there is no tool {call.name}. The tools are {', '.join(self.names)}.")
        try:
            given = read_arguments(call, arguments.TOOLS[name])
        except ValueError as problem:
            return Result(f"Error: {problem}.")
        try:
            result = self._carry_out(given, seconds_left)
        except Unavailable:
            raise
        except ItemError as problem:
            return Result(f"Error: {problem}")
        return Result(result) if isinstance(result, str) else result

    def _carry_out(self, given: Record, seconds_left: float) -> str | Result:
        match given:
            case arguments.ReadFile():
                return _part(self.workspace.read(given.path), given.offset)
            case arguments.WriteFile():
                self.workspace.write(given.path, given.content)
                return f"Wrote {given.path}."
            case arguments.ListElements():
                return self._sources(given.path, given.ids) if given.ids else self._list(given)
            case arguments.EditElements():
                svg, new_ids, gone = changed(self.workspace.read(OUTPUT), given.edits)
                self.workspace.write(OUTPUT, svg)
                notes = (
                    f"{what}: {', '.join(ids[:MOST_LISTED])}."
                    for what, ids in (("New", new_ids), ("Gone", gone))
                    if ids
                )
                return " ".join([f"Changed {OUTPUT}.", *notes])
            case arguments.RunPython():
                limits = Limits(seconds=min(Limits.seconds, seconds_left))
                printed, seconds = _timed(run_python, given.code, self.workspace.folder, limits)
                self.seconds += seconds
                return printed
            case arguments.RenderSvg():
                png, area, warnings = self._apart(looking.view, self.workspace.figure(given.path), _box(given.region))
                return Result("\n".join([f"The picture shows {written(area)} of {given.path}.", *warnings]), png)
            case arguments.LayoutLint():
                new, old = self._apart(looking.new_findings, self.workspace.original, self.workspace.figure(given.path))
                return _findings("New faults", new) + ("\n" + _findings("Faults that the input has too", old)) * bool(
                    old
                )
            case arguments.GenIcon():
                return self._icon(given)
        raise AssertionError(given)

    def _apart(self, function: Callable[..., R], *values: object) -> R:
        try:
            result, seconds = self._workers.call(_timed, function, *values, timeout=DRAW_SECONDS)
        except TimedOut:
            self.seconds += DRAW_SECONDS
            raise
        self.seconds += seconds
        return cast(R, result)

    def _list(self, given: arguments.ListElements) -> str:
        canvas, drawn = self._apart(looking.listing, self.workspace.figure(given.path))
        region, words = _box(given.region), _squeezed(given.containing or "")
        lines = [
            each.line
            for each in drawn
            if given.kind in (None, each.kind) and words in _squeezed(each.words)
            if region is None or region.gap(each.box) == 0
        ]
        shown = lines[given.offset :][:MOST_LISTED]
        while len(shown) > 1 and sum(map(len, shown)) > MOST_CHARACTERS:
            shown.pop()
        end = given.offset + len(shown)
        more = [f"{len(lines) - end} more: narrow the search, or give offset {end}."] if end < len(lines) else []
        heading = f"The canvas is {written(canvas)}. {len(lines)} of {len(drawn)} elements match."
        return "\n".join([heading, *(line[:MOST_CHARACTERS] for line in shown), *more])

    def _sources(self, path: str, ids: Sequence[str]) -> str:
        root = parse(self.workspace.read(path))
        text = "\n".join(serialize(find(root, name)).replace(f' xmlns="{SVG_NAMESPACE}"', "") for name in ids)
        return text[:MOST_CHARACTERS] + "\n[The rest is left out.]" * (len(text) > MOST_CHARACTERS)

    def _icon(self, given: arguments.GenIcon) -> Result:
        assert self.icons
        name = f"icon-{given.name.removesuffix('.png').removeprefix('icon-')}.png"
        icon = cut_out(self.icons.generate_image(PROMPTS.fill("icon", subject=given.description), size=ASKED_SIZE))
        self.workspace.write(name, icon)
        width, height = open_picture(icon).size
        return Result(f'Wrote {name}, {width} by {height} pixels. Place it with <image href="{name}" .../>.', icon)


def _timed(function: Callable[..., R], *values: object) -> tuple[R, float]:
    started = time.monotonic()
    return function(*values), time.monotonic() - started


def _part(text: str, offset: int) -> str:
    end = offset + MOST_CHARACTERS
    rest = f"\n[{len(text) - end:,} more characters: give offset {end}.]" if end < len(text) else ""
    return text[offset:end] + rest or "[There is nothing here.]"


def _box(region: Sequence[float] | None) -> Box | None:
    if region and not (region[0] < region[2] and region[1] < region[3]):
        raise ItemError("a region is [x0, y0, x1, y1], with x0 < x1 and y0 < y1.")
    return Box(*region) if region else None


def _squeezed(text: str) -> str:
    """Lines and subscripts are joined with or without a space, as the figure's source has it."""
    return re.sub(r"[\s_^{}]", "", text).casefold()


def _findings(heading: str, findings: Sequence[Finding]) -> str:
    lines = [f"- {each.kind} ({', '.join(each.ids)}) at {written(each.box)}: {each.message}" for each in findings]
    return "\n".join([f"{heading}: {len(findings) or 'none'}.", *lines[:MOST_FINDINGS]])
