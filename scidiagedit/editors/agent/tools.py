"""Carrying out the agent's tool calls. A call that goes wrong is explained to the model, and ends nothing."""

import re
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar, cast

from scidiagedit.core.confinement import Limits
from scidiagedit.core.errors import ItemError
from scidiagedit.core.files import Record
from scidiagedit.core.parallel import TimedOut, Workers
from scidiagedit.core.pictures import open_picture
from scidiagedit.editors.agent import arguments, looking, reports
from scidiagedit.editors.agent.arguments import box_of
from scidiagedit.editors.agent.elements import find
from scidiagedit.editors.agent.icons import ASKED_SIZE, cut_out
from scidiagedit.editors.agent.listing import PIXELS, written
from scidiagedit.editors.agent.python import run_python
from scidiagedit.editors.agent.workspace import OUTPUT, Workspace
from scidiagedit.geometry.box import Box
from scidiagedit.llm.failures import Unavailable
from scidiagedit.llm.messages import ToolCall
from scidiagedit.llm.model import Model
from scidiagedit.llm.prompts import Prompts
from scidiagedit.llm.tools import read_arguments
from scidiagedit.svg.document import SVG_NAMESPACE, parse, serialize
from scidiagedit.svg.figure import Figure

R = TypeVar("R")

PROMPTS = Prompts("scidiagedit.editors.agent")
# About 7,000 tokens. Whatever a tool returns is paid for again at every later step.
MOST_CHARACTERS = 20_000
MOST_LISTED = 150
# Drawing takes about a second, and reading the labels in a large raster several.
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
        self._versions = [workspace.original.svg]
        """Of the output, after each call that changed it."""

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
        with suppress(ItemError):
            if (svg := self.workspace.read(OUTPUT)) != self._versions[-1]:
                self._versions.append(svg)
        return Result(result) if isinstance(result, str) else result

    def _carry_out(self, given: Record, seconds_left: float) -> str | Result:
        match given:
            case arguments.ReadFile():
                return _part(self.workspace.read(given.path), given.offset)
            case arguments.WriteFile():
                self.workspace.write(given.path, given.content)
                return f"Wrote {given.path}."
            case arguments.ListObjects():
                return self._list(looking.objects, given, "objects")
            case arguments.ListElements():
                return (
                    self._sources(given.path, given.ids)
                    if given.ids
                    else self._list(looking.listing, given, "elements")
                )
            case arguments.Action():
                figure, report = self._apart(reports.acted, self.workspace.figure(), given)
                self.workspace.save(figure)
                return report
            case arguments.EditElements():
                return self._edit_elements(given)
            case arguments.Undo():
                return self._undo()
            case arguments.RunPython():
                limits = Limits(seconds=min(Limits.seconds, seconds_left))
                printed, seconds = _timed(run_python, given.code, self.workspace.folder, limits)
                self.seconds += seconds
                return printed
            case arguments.RenderSvg():
                png, area, warnings = self._apart(
                    looking.view, self.workspace.figure(given.path), given.region and box_of(given.region)
                )
                return Result("\n".join([f"The picture shows {written(area)} of {given.path}.", *warnings]), png)
            case arguments.LayoutLint():
                return self._apart(reports.review, self.workspace.original, self.workspace.figure(given.path))
            case arguments.GenIcon():
                return self._icon(given)
        raise AssertionError(given)

    def _edit_elements(self, given: arguments.EditElements) -> str:
        before = self.workspace.figure()
        # The edits may place a picture that is so far only a file.
        panels = {**before.panels, **self.workspace.pictures_named(given.model_dump_json())}
        figure, report = self._apart(reports.edited, before, given.edits, {**self.workspace.original.panels, **panels})
        self.workspace.save(figure)
        return report

    def _undo(self) -> str:
        if len(self._versions) < 2:
            raise ItemError(f"{OUTPUT} is as it started, so there is nothing to undo.")
        self._versions.pop()
        self.workspace.write(OUTPUT, self._versions[-1])
        left = self._apart(reports.review, self.workspace.original, self.workspace.figure())
        return f"The last change was taken back. This is what remains.\n{left}"

    def _apart(self, function: Callable[..., R], *values: object) -> R:
        try:
            result, seconds = self._workers.call(_timed, function, *values, timeout=DRAW_SECONDS)
        except TimedOut:
            self.seconds += DRAW_SECONDS
            raise
        self.seconds += seconds
        return cast(R, result)

    def _list(
        self,
        lister: Callable[[Figure], tuple[Box, list[looking.Listed]]],
        given: arguments.ListElements | arguments.ListObjects,
        noun: str,
    ) -> str:
        canvas, drawn = self._apart(lister, self.workspace.figure(given.path))
        region, words = given.region and box_of(given.region), _squeezed(given.containing or "")
        lines = [
            each.line
            for each in drawn
            if given.kind in (None, each.kind) and words in _squeezed(each.words)
            if not region or region.gap(each.box) == 0
        ]
        shown = lines[given.offset :][:MOST_LISTED]
        while len(shown) > 1 and sum(map(len, shown)) > MOST_CHARACTERS:
            shown.pop()
        end = given.offset + len(shown)
        more = [f"{len(lines) - end} more: narrow the search, or give offset {end}."] if end < len(lines) else []
        heading = f"The canvas is {written(canvas)}. {len(lines)} of {len(drawn)} {noun} match."
        if any(line.endswith(PIXELS) for line in shown):
            heading += f" What is marked {PIXELS} is a guess from a raster, and is often wrong. Go by the picture."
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


def _squeezed(text: str) -> str:
    """Lines and subscripts are joined with or without a space, as the figure's source has it."""
    return re.sub(r"[\s_^{}]", "", text).casefold()
