"""The `agent` editor."""

import json
import logging
import threading
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from scidiagedit.core.confinement import can_confine
from scidiagedit.core.errors import UserError
from scidiagedit.core.identity import code_id
from scidiagedit.core.parallel import Workers, default_jobs
from scidiagedit.editors.agent.arguments import TOOLS
from scidiagedit.editors.agent.loop import MOST_CALLS_IN_A_STEP, Loop
from scidiagedit.editors.agent.options import NO_SKILL, Options
from scidiagedit.editors.agent.skill import MAIN, STARTING_SKILL, Skill
from scidiagedit.editors.agent.tools import MOST_CHARACTERS, PROMPTS, Tools
from scidiagedit.editors.agent.workspace import Workspace
from scidiagedit.editors.base import Attempt, Editor
from scidiagedit.editors.protocol import EditRequest
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.editors.supplied import supplied_parts
from scidiagedit.llm.messages import Entry, Message, Part, likely_tokens
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import ModelSettings, Price, likely_usage
from scidiagedit.llm.tools import offer
from scidiagedit.llm.usage import Usage

log = logging.getLogger(__name__)

# For estimates only, and not measured with a real model: the steps of a task, and the tokens that each writes.
LIKELY_STEPS = 8
LIKELY_OUTPUT_TOKENS = 400


def open_agent(settings: EditorSettings, model: Model, workers: Workers | None = None) -> "Agent":
    """Without `workers`, it starts its own to draw in."""
    options = Options.of(settings.options)
    skill = None
    if (options.skill or "").lower() != NO_SKILL:
        skill = Skill.load(settings.base / Path(options.skill).expanduser() if options.skill else STARTING_SKILL)
    if options.task_cost and not model.settings.price:
        raise UserError(f"the option task_cost needs the price of {model.name}. Give it with --price INPUT/OUTPUT.")
    return Agent(model, skill, options, settings.timeout, workers)


def tool_names(options: Options) -> list[str]:
    present = {
        "run-python": options.python and _can_run_code(),
        "render-svg": options.pictures,
        "gen-icon": bool(options.icon_model),
    }
    return [name for name in TOOLS if present.get(name, True)]


class Agent(Editor):
    def __init__(
        self, model: Model, skill: Skill | None, options: Options, timeout: float, workers: Workers | None
    ) -> None:
        self._model, self._skill, self._options, self._timeout = model, skill, options, timeout
        self._icons = _icon_model(options, model)
        self._tools = tool_names(options)
        self._workers, self._owns_workers = workers or Workers(default_jobs()), workers is None
        self._closed = threading.Event()
        self._system = PROMPTS.fill("system")
        if skill:
            others = ", ".join(sorted(skill.files.keys() - {MAIN})) or "none"
            self._system += f"\n\n{PROMPTS.fill('skill', files=others)}\n\n{skill.files[MAIN]}"
        kind = "" if skill and not options.skill else f", skill {skill.digest[:6]}" if skill else ", no skill"
        self.name = f"agent ({model.name}{kind})"
        self.evolved_on = skill.papers if skill else frozenset()
        self._offered = json.dumps([offer(name, TOOLS[name]) for name in self._tools])
        models = [each.settings.fingerprint for each in (model, self._icons) if each]
        # Under a limit on cost, the prices decide how far it gets.
        prices = options.task_cost and [options.task_cost, str(model.settings.price), options.icon_price]
        limits = [options.steps, timeout, prices]
        self.identity = [
            "agent",
            code_id("editors.agent.editor"),
            models,
            skill and skill.digest,
            self._offered,
            limits,
        ]

    def edit(self, request: EditRequest) -> Attempt:
        return self.work(request)[0]

    def work(self, request: EditRequest) -> tuple[Attempt, Loop]:
        """`edit`, with the loop as it ended."""
        icons = self._icons.metered() if self._icons else None
        with TemporaryDirectory(prefix="scidiagedit-", ignore_cleanup_errors=True) as folder:
            tools = Tools(Workspace(Path(folder), request, self._skill), self._tools, self._workers, icons)
            loop = Loop(
                self._model.metered(), tools, self._options, self._timeout, self._opening(request), self._closed
            )
            outcome = loop.run()
        timed_out = loop.cut_short is not None and loop.cut_short.category == "timed_out"
        attempt = Attempt(
            outcome,
            seconds=self._timeout if timed_out else loop.seconds,
            cost=loop.usage.cost,
            trace=loop.trace.text,
            usage=loop.model.usage,
            pictures=tuple(loop.trace.pictures),
            icon_cost=icons.usage.cost if icons else 0.0,
        )
        return attempt, loop

    def estimate(self, request: EditRequest) -> Usage:
        """Each step is sent the opening, and on average half of all that is read, drawn and written."""
        steps = min(LIKELY_STEPS, self._options.steps)
        opening = likely_tokens([self._offered, *(part for entry in self._opening(request) for part in entry.parts)])
        seen: list[Part] = [request.svg[: 2 * MOST_CHARACTERS], *[request.picture] * 2 * self._options.pictures]
        written = steps * LIKELY_OUTPUT_TOKENS
        sent = steps * (opening + (likely_tokens(seen) + written) // 2)
        return likely_usage(self._model.settings.price, sent, written, steps)

    def keep_replies_in(self, folder: Path) -> None:
        self._model = self._model.caching_in(folder)
        self._icons = self._icons and self._icons.caching_in(folder)

    def close(self) -> None:
        self._closed.set()
        if self._owns_workers:
            self._workers.__exit__()

    def _opening(self, request: EditRequest) -> list[Entry]:
        task = PROMPTS.fill(
            "task",
            instruction=request.instruction,
            characters=f"{len(request.svg):,}",
            steps=str(self._options.steps),
            calls=str(MOST_CALLS_IN_A_STEP),
        )
        parts: list[Part] = [request.picture, task] if self._options.pictures else [task]
        parts += supplied_parts(request, shown=self._options.pictures)
        return [Message("system", [self._system]), Message("user", parts)]


@cache
def _can_run_code() -> bool:
    if not can_confine():
        log.warning("bubblewrap (bwrap) is missing or cannot run here, so the agent works without running Python.")
    return can_confine()


def _icon_model(options: Options, editor: Model) -> Model | None:
    if not options.icon_model:
        return None
    price = Price.read(options.icon_price, "the option icon_price") if options.icon_price else None
    if price is None and (editor.budget or options.task_cost):
        raise UserError(f"a limit on cost needs the price of {options.icon_model}. Add --option icon_price=IN/OUT.")
    return Model(ModelSettings.for_role("icon", options.icon_model, price=price), editor.budget)
