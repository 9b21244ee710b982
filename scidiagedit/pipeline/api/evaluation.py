"""`evaluate`."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import PositiveInt, validate_call

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.core.errors import UserError
from scidiagedit.editors.host import scidiagedit_host
from scidiagedit.editors.registry import require_known_cost
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval import run as evaluation
from scidiagedit.eval.records import Summary
from scidiagedit.judge.judgement import Evidence
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY
from scidiagedit.pipeline.api.arguments import AnyModel, AnyPath, budget_of, folder_of, model_in_role, several
from scidiagedit.pipeline.models import editor_model, spec_of


@validate_call
def evaluate(
    dataset: AnyPath | Dataset,
    editor: AnyPath | Callable[..., object] | None,
    out: AnyPath,
    *,
    split: str | None = None,
    limit: PositiveInt | None = None,
    task: AnyPath | Iterable[AnyPath] | None = None,
    repeats: PositiveInt | None = None,
    name: str | None = None,
    options: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    python: AnyPath | None = None,
    watch: AnyPath | Iterable[AnyPath] = (),
    reuse: bool | None = None,
    retry_failed: bool = False,
    keep_going: bool = False,
    model: AnyModel | None = None,
    judge: AnyModel | None = None,
    evidence: Evidence = "image",
    max_cost: float | None = None,
    concurrency: PositiveInt = DEFAULT_CONCURRENCY,
    jobs: PositiveInt | None = None,
) -> Summary:
    """Run an editor on a dataset's tasks, and score it. With no editor, score the outputs in `out` again."""
    if any((f.filename, f.name) == (scidiagedit_host.__file__, "load") for f in traceback.extract_stack()):
        # Each worker would start workers of its own, without end.
        raise UserError("an editor's file calls evaluate when it is imported. Move the editor to a file of its own.")
    budget, chosen, client = budget_of(max_cost), None, None
    if editor is not None:
        given: dict[str, Any] = {"name": name, "model": model and spec_of(model).name, "timeout": timeout}
        given |= {"python": python and str(python), "watch": several(watch)}
        chosen = _editor_settings(editor, options=dict(options or {}), **given)
        if chosen.model:
            client = editor_model(chosen, spec_of(model or chosen.model).settings("editor"), budget)
        if budget:
            require_known_cost(chosen, judged=judge is not None)
    elif any((name, options, timeout, python, watch, retry_failed, model)):
        raise UserError("the editor's settings need an editor. Name one, or leave them out.")
    return evaluation.evaluate(
        folder_of(dataset),
        chosen,
        out,
        split=split,
        limit=limit,
        task_ids=None if task is None else [str(each) for each in several(task)],
        repeats=repeats,
        reuse=reuse,
        retry_failed=retry_failed,
        keep_going=keep_going,
        editor_model=client,
        judge=None if judge is None else model_in_role(judge, "judge", budget),
        evidence=evidence,
        concurrency=concurrency,
        jobs=jobs,
    )


def _editor_settings(editor: AnyPath | Callable[..., object], **given: Any) -> EditorSettings:
    """Plugins run in worker processes, so a function is passed by its name and the folder that it was imported from."""
    if not callable(editor):
        return EditorSettings.of(str(editor), **given)
    module, name = sys.modules.get(getattr(editor, "__module__", "")), getattr(editor, "__name__", "")
    if module is None or module.__name__ == "__main__" or getattr(module, name, None) is not editor:
        raise UserError(
            f"worker processes cannot import the editor {name or editor}. Define it at the top of a file of its own, "
            'and pass that file\'s name, such as "my_editor.py". Pass its settings as options={...}.'
        )
    file = Path(inspect.getfile(module))
    folder = file.parents[module.__name__.count(".") + (file.stem == "__init__")]
    return EditorSettings.of(f"{module.__name__}:{name}", base=folder, **given)
