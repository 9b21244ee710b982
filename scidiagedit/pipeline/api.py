"""The functions that `import scidiagedit` offers. Each takes a command's plain values, and hands them to a stage."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import PositiveInt, validate_call

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.core.errors import UserError
from scidiagedit.core.parallel import default_jobs
from scidiagedit.draw import batch
from scidiagedit.draw.summary import Summary as DrawSummary
from scidiagedit.editors.host import scidiagedit_host
from scidiagedit.editors.registry import require_known_cost
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval import run as evaluation
from scidiagedit.eval.plan import DEFAULT_CONCURRENCY
from scidiagedit.eval.records import Summary
from scidiagedit.evolve import run as evolution
from scidiagedit.evolve.plan import Running
from scidiagedit.evolve.records import Evolution
from scidiagedit.evolve.search import Search
from scidiagedit.judge.judgement import Evidence
from scidiagedit.leaderboard import site
from scidiagedit.leaderboard import submit as submitting
from scidiagedit.leaderboard import verify as verifying
from scidiagedit.leaderboard.verifier import Verifier
from scidiagedit.llm.budget import Budget
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import Role
from scidiagedit.pipeline import build as building
from scidiagedit.pipeline import demo as demonstration
from scidiagedit.pipeline import edit as editing
from scidiagedit.pipeline import importing
from scidiagedit.pipeline import rebuild as rebuilding
from scidiagedit.pipeline.models import ModelSpec, editor_model, spec_of

AnyPath: TypeAlias = str | Path
AnyModel: TypeAlias = str | ModelSpec


@validate_call
def demo(out: AnyPath = "demo-output") -> site.Site:
    """Do the whole job on a few invented papers. The dataset is `out/dataset`."""
    return demonstration.demo(Path(out))


@validate_call
def build(
    sources: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    work: AnyPath | None = None,
    name: str | None = None,
    model: AnyModel | None = None,
    max_cost: float | None = None,
    jobs: PositiveInt | None = None,
) -> Dataset:
    """Make a dataset from arXiv ids, lists of them, recipes or local folders."""
    annotator = None if model is None else _model(model, "annotator", _budget(max_cost))
    built = building.build(_several(sources), Path(out), work=_path(work), name=name, model=annotator, jobs=jobs)
    return Dataset(Path(out), built.info)


@validate_call
def rebuild(
    task_ids: AnyPath, out: AnyPath, *, papers: AnyPath | Iterable[AnyPath] = (), jobs: PositiveInt | None = None
) -> rebuilding.Rebuilt:
    """Extract exactly the listed figures, from arXiv or from the folders `papers`, into the work folder `out`.

    Raises `UserError`, after doing the rest, if a task is missing or a dataset does not come out identical.
    """
    rebuilt = rebuilding.rebuild(task_ids, Path(out), local=[Path(each) for each in _several(papers)], jobs=jobs)
    rebuilt.require_whole()
    return rebuilt


@validate_call
def import_dataset(
    source: AnyPath,
    out: AnyPath,
    *,
    mapping: AnyPath | None = None,
    resplit: bool = False,
    jobs: PositiveInt | None = None,
) -> Dataset:
    """Read the authors' published dataset, or copy or upgrade one of ours, from the Hub or from a folder."""
    info = importing.import_dataset(str(source), Path(out), mapping=_path(mapping), resplit=resplit, jobs=jobs)
    return Dataset(Path(out), info)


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
    budget, chosen, client = _budget(max_cost), None, None
    if editor is not None:
        given: dict[str, Any] = {"name": name, "model": model and spec_of(model).name, "timeout": timeout}
        given |= {"python": python and str(python), "watch": _several(watch)}
        chosen = _editor_settings(editor, options=dict(options or {}), **given)
        if chosen.model:
            client = editor_model(chosen, spec_of(model or chosen.model).settings("editor"), budget)
        if budget:
            require_known_cost(chosen, judged=judge is not None)
    elif any((name, options, timeout, python, watch, retry_failed, model)):
        raise UserError("the editor's settings need an editor. Name one, or leave them out.")
    return evaluation.evaluate(
        _folder(dataset),
        chosen,
        out,
        split=split,
        limit=limit,
        task_ids=None if task is None else [str(each) for each in _several(task)],
        repeats=repeats,
        reuse=reuse,
        retry_failed=retry_failed,
        keep_going=keep_going,
        editor_model=client,
        judge=None if judge is None else _model(judge, "judge", budget),
        evidence=evidence,
        concurrency=concurrency,
        jobs=jobs or default_jobs(),
    )


@validate_call
def build_leaderboard(
    runs: AnyPath | Iterable[AnyPath], out: AnyPath, *, dataset: AnyPath | Dataset | None = None
) -> site.Site:
    """Rank run folders, result files, or folders of either, and write a static site with its tables."""
    verifier = Verifier(lambda _: None if dataset is None else _folder(dataset))
    return site.build_leaderboard([Path(run) for run in _several(runs)], Path(out), verifier)


@validate_call
def submit(
    run: AnyPath,
    out: AnyPath | None = None,
    *,
    dataset: AnyPath | Dataset | None = None,
    name: str | None = None,
    by: str | None = None,
    url: str | None = None,
    note: str | None = None,
) -> submitting.Submission:
    """Write a finished run's result file, and the archive that backs it."""
    folder = None if dataset is None else _folder(dataset)
    return submitting.submit(Path(run), _path(out), dataset=folder, name=name, by=by, url=url, note=note)


@validate_call
def verify(
    result: AnyPath,
    *,
    dataset: AnyPath | Dataset | None = None,
    judge: AnyModel | None = None,
    max_cost: float | None = None,
) -> verifying.Verification:
    """Work out a submission's scores again. Raises `UserError` unless it is accepted."""
    path, *others = verifying.submissions_in(Path(result))
    if others:
        raise UserError(f"{result} holds several submissions. Verify one result file at a time.")
    afresh = None if judge is None else _model(judge, "judge", _budget(max_cost), cache="verify")
    found = verifying.verify(path, dataset=None if dataset is None else _folder(dataset), judge=afresh)
    if found.problems:
        raise UserError(f"{path} is rejected: {'; '.join(found.problems)}.")
    return found


@validate_call
def edit_figure(
    figure: AnyPath,
    instruction: str,
    out: AnyPath,
    *,
    model: AnyModel,
    options: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    max_cost: float | None = None,
    overwrite: bool = False,
) -> editing.EditedFigure:
    """Have the agent edit one figure. A before/after picture and a report are written beside `out`."""
    agent = _model(model, "editor", _budget(max_cost))
    return editing.edit_figure(
        Path(figure), instruction, Path(out), agent, options=options, timeout=timeout, overwrite=overwrite
    )


@validate_call
def evolve_skill(
    dataset: AnyPath | Dataset,
    out: AnyPath,
    *,
    model: AnyModel,
    coach: AnyModel | None = None,
    judge: AnyModel | None = None,
    skill: AnyPath | None = None,
    options: Mapping[str, Any] | None = None,
    max_cost: float | None = None,
    concurrency: PositiveInt = DEFAULT_CONCURRENCY,
    jobs: PositiveInt | None = None,
    **search: int,
) -> Evolution:
    """Evolve the agent's skill into the folder `out`. `search` has settings such as `epochs` and `batch_size`."""
    budget = _budget(max_cost)
    running = Running(
        judge=None if judge is None else _model(judge, "judge", budget),
        options=options or {},
        concurrency=concurrency,
        jobs=jobs or default_jobs(),
    )
    models = _model(model, "editor", budget), _model(coach or model, "coach", budget)
    return evolution.evolve(
        _folder(dataset), Path(out), *models, start=_path(skill), search=Search.model_validate(search), running=running
    )


@validate_call
def draw_diagrams(
    descriptions: str | Sequence[str],
    out: AnyPath,
    *,
    model: AnyModel,
    judge: AnyModel | None = None,
    rounds: PositiveInt = batch.DEFAULT_ROUNDS,
    max_cost: float | None = None,
    concurrency: PositiveInt = DEFAULT_CONCURRENCY,
    jobs: PositiveInt | None = None,
) -> DrawSummary:
    """Draw each description in TikZ, and redraw it until it answers its questions."""
    budget = _budget(max_cost)
    models = _model(model, "editor", budget), _model(judge or model, "judge", budget)
    return batch.draw(descriptions, Path(out), *models, rounds=rounds, concurrency=concurrency, jobs=jobs)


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


def _model(model: AnyModel, role: Role, budget: Budget | None, cache: bool | str = True) -> Model:
    return Model(spec_of(model).settings(role), budget, cache=cache)


def _budget(max_cost: float | None) -> Budget | None:
    return None if max_cost is None else Budget(max_cost)


def _folder(dataset: AnyPath | Dataset) -> Path:
    return dataset.folder if isinstance(dataset, Dataset) else Path(dataset)


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def _several(paths: AnyPath | Iterable[AnyPath]) -> list[AnyPath]:
    return [paths] if isinstance(paths, str | Path) else list(paths)
