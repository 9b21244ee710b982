"""From the name of an editor to the editor."""

import logging
import re
from collections.abc import Collection, Sequence
from importlib.metadata import entry_points
from pathlib import Path

from scidiagedit.core.errors import UserError
from scidiagedit.core.identity import code_id
from scidiagedit.core.parallel import Workers, default_jobs
from scidiagedit.core.phrases import did_you_mean
from scidiagedit.editors.base import Editor
from scidiagedit.editors.command import Command
from scidiagedit.editors.controls import Identity, Oracle
from scidiagedit.editors.folder import Folder
from scidiagedit.editors.host.scidiagedit_host import ENTRY_POINTS
from scidiagedit.editors.image import ImageModel
from scidiagedit.editors.plugin import Plugin, Target, find_python
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.editors.single_pass import SinglePass
from scidiagedit.llm.model import Model

log = logging.getLogger(__name__)

CONTROLS = ("identity", "oracle")
MODEL_FREE = (*CONTROLS, "rules")
WITH_MODEL = ("single-pass", "image", "agent")
BUILT_IN = (*MODEL_FREE, *WITH_MODEL)


def open_editor(
    settings: EditorSettings,
    task_ids: Sequence[str],
    model: Model | None,
    concurrency: int,
    workers: Workers | None = None,
) -> Editor:
    """An editor that is ready for `concurrency` requests at once. The caller closes it."""
    spec = settings.editor
    if settings.python and (spec in BUILT_IN or spec.startswith(("cmd:", "folder:"))):
        raise UserError("--python is for a Python plugin. Leave it out; a command names its own interpreter.")
    if spec in WITH_MODEL:
        return _with_model(settings, model, workers)
    if model:
        raise UserError(f"only {', '.join(WITH_MODEL)} take --model. A plugin takes --option model=NAME.")
    kind, colon, rest = spec.partition(":")
    if spec in MODEL_FREE or (colon and kind in ("cmd", "folder")):
        _require_options(kind, settings.options, ())
    if spec in CONTROLS:
        return Oracle() if spec == "oracle" else Identity()
    if colon and kind == "cmd":
        return Command(rest, settings.base, timeout=settings.timeout)
    if colon and kind == "folder":
        return Folder(settings.base / Path(rest.strip()).expanduser(), task_ids)
    if spec == "rules":
        return _rules(settings.timeout, min(concurrency, default_jobs()))
    python = find_python(settings.python, settings.base) if settings.python else None
    name, target = _plugin(settings)
    return Plugin(name, target, timeout=settings.timeout, processes=concurrency, python=python)


def require_known_cost(settings: EditorSettings, *, judged: bool) -> None:
    """Under a limit on cost: what a plugin or a command spends is out of the run's sight."""
    if settings.editor in BUILT_IN or settings.editor.startswith("folder:"):
        return
    if not judged:
        raise UserError("--max-cost cannot limit what a plugin or a command spends. Use --limit to try a few tasks.")
    log.warning("--max-cost counts the judge, and of the editor's spending only what it reports with Edit(cost=...).")


def _with_model(settings: EditorSettings, model: Model | None, workers: Workers | None) -> Editor:
    if model is None:
        raise UserError(f"the editor {settings.editor} needs a model. Name one with --model.")
    if settings.editor == "agent":
        from scidiagedit.editors.agent.editor import open_agent

        return open_agent(settings, model, workers)
    known = ("picture", "show_supplied") if settings.editor == "single-pass" else ()
    _require_options(settings.editor, settings.options, known)
    if settings.editor == "image":
        return ImageModel(model)
    for name, value in settings.options.items():
        if not isinstance(value, bool):
            raise UserError(f"the option {name} cannot be {value!r}. Write true or false.")
    return SinglePass(model, **{name: bool(value) for name, value in settings.options.items()})


def _require_options(editor: str, given: Collection[str], known: Collection[str]) -> None:
    if unknown := sorted(set(given) - set(known)):
        hint = "A model's fields go in --model-option." if editor in WITH_MODEL else "Leave it out."
        raise UserError(f"the editor {editor} has no option {unknown[0]}. {hint}")


def _rules(timeout: float, processes: int) -> Editor:
    """It runs as a plugin does, but all that it depends on is known."""
    target = Target("module", "scidiagedit.editors.rules.editor", "edit", None, {})
    rules = Plugin("rules", target, timeout=timeout, processes=processes, python=None)
    rules.opaque, rules.identity = False, ["rules", code_id("editors.rules.editor")]
    return rules


def _plugin(settings: EditorSettings) -> tuple[str, Target]:
    spec, options = settings.editor, settings.options
    if in_file := re.fullmatch(r"(.+\.py)(?::([\w.]+))?", spec):
        file = (settings.base / Path(in_file[1]).expanduser()).resolve()
        if not file.is_file():
            raise UserError(f"there is no file {settings.base / in_file[1]}. Check the editor's path.")
        attribute = in_file[2] or "edit"
        return _named(file.stem, attribute), Target("file", str(file), attribute, str(file.parent), options)
    if in_module := re.fullmatch(r"(\w[\w.]*):([\w.]+)", spec):
        module, attribute = in_module.groups()
        return _named(module, attribute), Target("module", module, attribute, str(settings.base.resolve()), options)
    installed = entry_points(group=ENTRY_POINTS)
    if settings.python or spec in installed.names:
        return spec, Target("entry point", spec, "", None, options)
    names = [*BUILT_IN, *sorted(installed.names)]
    forms = f"Use {', '.join(names)}, file.py:function, module:function, cmd:COMMAND, folder:PATH or a .toml file."
    is_folder = (settings.base / spec).is_dir()
    hint = f"Did you mean folder:{spec}?" if is_folder else did_you_mean(spec.lower(), names, forms)
    raise UserError(f"there is no editor named {spec}. {hint}")


def _named(module: str, attribute: str) -> str:
    return module if attribute == "edit" else f"{module}.{attribute}"
