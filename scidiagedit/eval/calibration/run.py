"""Testing a judge before trusting it. Replies are cached, so running it again resumes it."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.ids import safe_name
from scidiagedit.benchmark.task import Annotation, Task
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import digest, locked, write_atomic
from scidiagedit.core.output_folder import require_free
from scidiagedit.core.parallel import Workers, thread_map
from scidiagedit.core.progress import track
from scidiagedit.eval.calibration import findings
from scidiagedit.eval.calibration.cases import KNOWN_CASES, Case, make_cases
from scidiagedit.eval.calibration.findings import Calibration, Trial
from scidiagedit.eval.calibration.labels import answered_rows, blank_sheet, picture_name, read_labels
from scidiagedit.eval.records import Run
from scidiagedit.eval.selection import task_ids_of
from scidiagedit.judge.checklist import answer_checklist
from scidiagedit.judge.judgement import Evidence
from scidiagedit.judge.pairwise import ORDERS, compare
from scidiagedit.judge.verdict import judge_id
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY
from scidiagedit.llm.failures import ModelFailure
from scidiagedit.llm.model import Model

log = logging.getLogger(__name__)

SECONDS_TO_MAKE_CASES = 600
MARKER = ".calibration"


def calibrate(
    dataset: Path,
    judge: Model,
    *,
    split: str = "test",
    evidence: Evidence = "image",
    limit: int = 30,
    runs: Sequence[Path] = (),
    labels: Path | None = None,
    out: Path | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    workers: Workers | None = None,
) -> Calibration:
    """Judge the known cases of `limit` tasks, and of every task in `labels`; and those tasks' outputs in `runs`."""
    source = Dataset.open(dataset)
    source.require_scorable()
    chosen = _choose(source, split, limit, labels)

    def tasks() -> Iterator[Task]:
        return (task for task in source.tasks(split) if task.task_id in chosen)

    outputs = _outputs(runs, source)
    # Checks and landmarks are large, and are not needed once a task's cases are made.
    annotations = {
        task.task_id: task.annotation.model_copy(update={"checks": (), "landmarks": None}) for task in tasks()
    }
    people = read_labels(labels, annotations, [*KNOWN_CASES, *outputs]) if labels else None
    if out:
        _claim(out)
    judge = judge.metered()
    with locked(out) if out else nullcontext(), nullcontext(workers) if workers else Workers(None) as drawing:

        def examine(task: Task) -> list[Trial]:
            edited = {
                name: paths[task.task_id].read_bytes() for name, paths in outputs.items() if task.task_id in paths
            }
            cases = drawing.call(make_cases, task, edited, evidence, timeout=SECONDS_TO_MAKE_CASES)
            if out and cases:
                # People compare with these two, even where they make no case.
                pictures = {"author": cases[0].views.target, "unedited": cases[0].views.input}
                for name, picture in (pictures | {case.name: case.views.output for case in cases}).items():
                    write_atomic(out / picture_name(task.task_id, name), picture)
            return [trial for case in cases for trial in _trials(judge, task, case)]

        trials: list[Trial] = []
        for task, result in track(thread_map(examine, tasks(), concurrency), "calibrating", len(chosen)):
            if isinstance(result, ItemError):
                log.warning("%s is left out: %s", task.task_id, result)
            else:
                trials += result
        if not trials:
            raise UserError(f"no case could be made from {dataset}. See the warnings above.")
        trials.sort(key=lambda trial: (trial.task_id, trial.case, trial.part))
        calibration = _findings(trials, people, judge, evidence, source, split, len(chosen))
        if out:
            _save(calibration, annotations, out)
    return calibration


def _choose(source: Dataset, split: str, limit: int, labels: Path | None) -> set[str]:
    task_ids = task_ids_of(source, split)
    labelled = {row.cells["task_id"].casefold() for row in answered_rows(labels)} if labels else set()
    # By hash, so that the sample is spread over papers and is the same each time.
    return {*sorted(task_ids, key=digest)[:limit], *(each for each in task_ids if each.casefold() in labelled)}


def _outputs(runs: Sequence[Path], source: Dataset) -> dict[str, dict[str, Path]]:
    """Each run's output files by task, under the name of its case."""
    outputs = {}
    for run in map(Run.open, runs):
        name = f"run-{safe_name(run.folder.resolve().name)}"
        if run.manifest.dataset.hash != source.info.content_hash:
            raise UserError(f"{run.folder} is a run on another dataset than {source.folder}. Leave it out.")
        if name in outputs:
            raise UserError(f"two runs are in folders named {run.folder.resolve().name}. Rename one.")
        outputs[name] = {r.task_id: path for r in run.results() if not r.failure and (path := run.output(r))}
    return outputs


def _trials(judge: Model, task: Task, case: Case) -> Iterator[Trial]:
    """Each part is tried on its own, so that a judge that fails at one is still measured on the others."""
    checklist = task.annotation.checklist
    planned = [Trial(task_id=task.task_id, case=case.name, part=c, should_end=e) for c, e in case.comparisons.items()]
    if checklist and case.questions is not None:
        about = ((tuple(q.id for q in checklist if q.claim == claim), passed) for claim, passed in case.claims.items())
        by_checks = tuple((questions, passed) for questions, passed in about if questions)
        known = case.questions
        planned.append(
            Trial(task_id=task.task_id, case=case.name, part="checklist", should_be_right=known, by_checks=by_checks)
        )
    for trial in planned:
        said: dict[str, object]
        try:
            if trial.part == "checklist":
                said = {"answers": answer_checklist(judge, checklist, case.views.for_questions)}
            else:
                ask = partial(compare, judge, task.annotation.instruction, case.views, trial.part)
                said = {"comparisons": tuple(ask(output_first=first) for first in ORDERS)}
        except ModelFailure as failure:
            said = {"unjudged": str(failure)}
        yield trial.model_copy(update=said)


def _findings(
    trials: Sequence[Trial],
    labels: Mapping[findings.LabelKey, bool] | None,
    judge: Model,
    evidence: Evidence,
    source: Dataset,
    split: str,
    tasks: int,
) -> Calibration:
    people = findings.with_people(trials, labels) if labels else None
    if unmet := sorted(set(labels or ()) - {key for key, _ in findings.verdicts(trials)}):
        log.warning("%d labels have no verdict of the judge to meet (first: %s).", len(unmet), ", ".join(unmet[0]))
    made = Counter(case for _, case in {(trial.task_id, trial.case) for trial in trials})
    info = source.info
    return Calibration(
        judge=judge.name,
        judge_id=judge_id(judge.settings, evidence),
        evidence=evidence,
        dataset=f"{info.name} ({info.short_hash}, split {split}, {info.origin_phrase})",
        tasks=tasks,
        not_made={case: tasks - made[case] for case in KNOWN_CASES if made[case] < tasks},
        accuracy=findings.accuracy(trials),
        position=findings.position_bias(trials),
        with_checks=findings.with_checks(trials),
        with_people=people,
        unjudged=sum(trial.unjudged is not None for trial in trials),
        flags=tuple(findings.flags(trials, people)),
        usage=judge.usage,
        trials=tuple(trials),
    )


def _claim(out: Path) -> None:
    if not (out / MARKER).exists():
        require_free(out, "a calibration")
    write_atomic(out / MARKER, "")


def _save(calibration: Calibration, annotations: Mapping[str, Annotation], out: Path) -> None:
    calibration.save(out / "calibration.json")
    # A sheet that is there may have been filled in, so each set of cases gets a file of its own, written once.
    sheet = blank_sheet(calibration.trials, annotations)
    if not (path := out / f"labels-{digest(sheet)[:8]}.csv").exists():
        write_atomic(path, sheet)
