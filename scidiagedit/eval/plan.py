"""What a run is to do, settled before anything is spent or written."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest
from scidiagedit.core.output_folder import require_free
from scidiagedit.core.parallel import Workers
from scidiagedit.editors.agent.skill import papers_under
from scidiagedit.editors.base import Editor
from scidiagedit.editors.folder import Folder
from scidiagedit.editors.registry import CONTROLS, open_editor
from scidiagedit.editors.secrets import Secrets
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.eval.edits import Edited, EditStore
from scidiagedit.eval.history import HISTORY, Round, round_for, rounds_of
from scidiagedit.eval.records import DatasetUsed, EditorUsed, JudgeUsed, Manifest, Run, Summary
from scidiagedit.eval.scoring import checks_id
from scidiagedit.eval.selection import chosen_tasks, named_tasks, require_unseen, split_holding
from scidiagedit.eval.stored_checks import stored_checks
from scidiagedit.judge.judgement import Evidence
from scidiagedit.judge.verdict import judge_id
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY
from scidiagedit.llm.model import Model
from scidiagedit.svg.render import renderer_id

log = logging.getLogger(__name__)

RUN_ENTRIES = ("summary.json", "report*.html", "tasks", HISTORY, "repeats", "replies")


@dataclass(frozen=True)
class RunSettings:
    split: str | None = None
    """By default that of the stored outputs if they are judged again, else that of `task_ids`, else `test`."""
    limit: int | None = None
    """Only this many tasks, the first by id. Such a run is partial."""
    task_ids: Sequence[str] | None = None
    """Only these tasks of the split, as `named_tasks` takes them. Such a run is partial too."""
    editor_model: Model | None = None
    """The client of the model that the editor's settings name."""
    judge: Model | None = None
    evidence: Evidence = "image"
    scorer: str | None = None
    """A scorer plugin's command."""
    reuse: bool | None = None
    """Whether to use saved outputs. By default a plugin's or a command's serve only to finish a run."""
    retry_failed: bool = False
    keep_going: bool = False
    """Go on however many tasks in a row fail alike, and take no excuse."""
    repeats: int | None = None
    """1 by default, or when stored outputs are judged again, as many as there are."""
    concurrency: int = DEFAULT_CONCURRENCY
    """How many requests to the editor and the judge are under way at once."""
    jobs: int | None = None
    """How many processes draw and check outputs. By default, one a core."""
    workers: Workers | None = None
    """Those processes, if the caller keeps them from one run to the next."""
    report: bool = True


@dataclass(frozen=True)
class Plan:
    dataset: Dataset
    run: Run
    settings: RunSettings
    workers: Workers
    editor: Editor | None
    """None if only stored outputs are to be scored."""
    editor_model: Model | None
    timeout: float
    retry_failed: bool
    secrets: Secrets
    round: Round | None
    """None for a control, a folder, or a run of format 1."""
    goes_on: bool
    """Whether it takes up a round that was not finished."""

    @property
    def edits(self) -> EditStore:
        return EditStore(self.run, self.round.folder(self.run.folder) if self.round else None)

    def repeats(self) -> list["Plan"]:
        return [replace(self, run=run) for run in self.run.repeats()]

    def tasks(self) -> Iterator[Task]:
        wanted = set(self.run.manifest.task_ids)
        in_split = self.dataset.tasks(self.run.manifest.dataset.split)
        return islice((task for task in in_split if task.task_id in wanted), len(wanted))

    def stored_edit(self, task: Task) -> Edited | None:
        """The stored answer, unless the editor is to be asked again."""
        if self.editor is None:
            return self.edits.get(task)
        if self.editor.repeatable or (edited := self.edits.get(task)) is None:
            return None
        record = edited.record
        if self.retry_failed and (record.failure or self.unreadable(task, edited.data)):
            return None
        if record.failure and record.failure.category == "timed_out":
            return edited if self.timeout <= (record.seconds or 0) else None
        too_slow = record.usage is None and (record.seconds or 0) > self.timeout
        return None if too_slow else edited

    def unreadable(self, task: Task, output: bytes | None) -> bool:
        """As far as is known without checking it."""
        checks = stored_checks(self.run, task, output)
        return checks is not None and checks.failure is not None


@contextmanager
def planned(dataset: Path, editor: str | EditorSettings | None, out: Path, settings: RunSettings) -> Iterator[Plan]:
    """Check everything that can be checked, and start the editor. Nothing is written."""
    data, earlier = Dataset.open(dataset), _earlier_run(out)
    data.require_scorable()
    if editor is None and earlier is None:
        raise UserError("name an editor with --editor. It can be left out only to score a run's outputs again.")
    stored = earlier.manifest if earlier and editor is None else None
    chosen = EditorSettings.of(editor) if isinstance(editor, str) else editor or _free_to_ask_again(stored)
    rounds = rounds_of(out)
    round_ = next((each for each in rounds if stored and each.fingerprint == stored.editor.fingerprint), None)
    split, task_ids = _selection(data, settings, stored, round_)
    repeats = _repeats(settings.repeats, chosen, stored)
    _warn_of_gaps(data, settings)
    model = settings.editor_model
    secrets = Secrets(chosen.editor, chosen.options) if chosen else Secrets("", {})
    with ExitStack() as held:
        workers = settings.workers or held.enter_context(Workers(settings.jobs))
        opened = None
        if chosen:
            opened = held.enter_context(open_editor(chosen, task_ids, model, settings.concurrency, workers))
            watched = _watched(chosen)
            require_unseen(opened.evolved_on | papers_under([*watched, *opened.paths]), data, task_ids)
            if not opened.repeatable:
                round_ = round_for(out, opened, watched, task_ids, reuse=settings.reuse, retry=settings.retry_failed)
            fingerprint = round_.fingerprint if round_ else digest(opened.identity)
            used = _editor_used(chosen, opened, model, secrets, fingerprint)
        else:
            assert stored
            used = stored.editor
        yield Plan(
            dataset=data,
            run=Run(out, _manifest(data, split, task_ids, used, settings, repeats)),
            settings=settings,
            workers=workers,
            editor=opened,
            editor_model=model,
            timeout=chosen.timeout if chosen else 0,
            retry_failed=settings.retry_failed or _all_failed(out),
            secrets=secrets,
            round=round_,
            goes_on=any(round_ and each.number == round_.number and not each.finished for each in rounds),
        )


def _earlier_run(out: Path) -> Run | None:
    if (out / "run.json").exists():
        return Run.open(out)
    require_free(out, "a run", RUN_ENTRIES)
    return None


def _selection(
    data: Dataset, settings: RunSettings, stored: Manifest | None, round_: Round | None
) -> tuple[str, list[str]]:
    """The split and the tasks. `stored` is the run whose outputs are scored again, which keeps to its own tasks."""
    split = (settings.split or (stored.dataset.split if stored else "")).strip().lower()
    wanted: Sequence[str] | None = None
    if settings.task_ids is not None:
        wanted = named_tasks(data, split or "all", settings.task_ids)
    elif stored and (stored.dataset.hash, stored.dataset.split) == (data.info.content_hash, split):
        wanted = round_.task_ids if round_ else stored.task_ids
    split = split or (split_holding(data, wanted) if wanted else "test")
    return split, chosen_tasks(data, split, wanted, settings.limit)


def _repeats(asked: int | None, editor: EditorSettings | None, stored: Manifest | None) -> int:
    repeats = asked or (stored.repeats if stored else 1)
    if repeats > 1 and editor and editor.editor.startswith("folder:"):
        raise UserError("a folder has one output a task, so it cannot be repeated. Score each folder as a run.")
    return repeats


def _free_to_ask_again(stored: Manifest | None) -> EditorSettings | None:
    """A control, or a folder that is still there: its files may have changed since they were stored."""
    if stored is None:
        return None
    kind, _, folder = stored.editor.spec.partition(":")
    is_free = stored.editor.control or (kind == "folder" and Path(folder).is_dir())
    return EditorSettings(editor=stored.editor.spec, name=stored.editor.name) if is_free else None


def _all_failed(out: Path) -> bool:
    """An editor that failed every task was most likely set up wrongly."""
    summary = Summary.load(out / "summary.json") if (out / "summary.json").is_file() else None
    return summary is not None and summary.failed == summary.tasks


def _warn_of_gaps(data: Dataset, settings: RunSettings) -> None:
    if missing := data.info.withheld:
        log.warning("this copy of the dataset lacks %d tasks' figures. `scidiagedit rebuild` restores them.", missing)
    if not (data.info.has_checks or settings.judge):
        log.warning("these tasks have no change checks, so nothing will say whether an edit was made. Add --judge.")


def _watched(settings: EditorSettings) -> list[Path]:
    watched = [settings.base / path.expanduser() for path in settings.watch]
    if missing := [path for path in watched if not path.exists()]:
        raise UserError(f"cannot watch {missing[0]}, as it does not exist. Check its path.")
    return watched


def _editor_used(
    settings: EditorSettings, editor: Editor, model: Model | None, secrets: Secrets, fingerprint: str
) -> EditorUsed:
    options = {**settings.options, **({"model_options": dict(model.settings.parameters)} if model else {})}
    return EditorUsed(
        name=secrets.masked(" ".join((settings.name or "").split()) or editor.name),
        spec=str(editor.identity) if isinstance(editor, Folder) else secrets.masked(settings.editor),
        options=secrets.masked_options(options),
        model=model.name if model else None,
        fingerprint=fingerprint,
        control=settings.editor in CONTROLS,
    )


def _manifest(
    data: Dataset, split: str, task_ids: list[str], editor: EditorUsed, settings: RunSettings, repeats: int
) -> Manifest:
    info, judge, evidence = data.info, settings.judge, settings.evidence
    return Manifest(
        editor=editor,
        dataset=DatasetUsed(
            name=info.name, hash=info.content_hash, origin=info.origin, split=split, tasks=data.count(split)
        ),
        task_ids=tuple(task_ids),
        judge=JudgeUsed(model=judge.name, evidence=evidence, id=judge_id(judge.settings, evidence)) if judge else None,
        renderer=renderer_id(),
        checks_version=checks_id(),
        release=version("scidiagedit"),
        dataset_folder=str(data.folder.resolve()),
        repeats=repeats,
    )
