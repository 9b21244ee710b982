"""Run folders with invented scores and plain pictures, for testing what reads a run without making one."""

from scidiagedit.benchmark.task import Provenance
from scidiagedit.core.files import write_atomic
from scidiagedit.eval.records import DatasetUsed, EditorUsed, JudgeUsed, Manifest, Run, TaskResult
from tests.support.plain_tasks import CC_BY, png

JUDGE = JudgeUsed(model="scripted", evidence="image", id="j" * 64)
DATASET = {"name": "made-up", "hash": "abcdef0123456789" * 4, "origin": "invented", "split": "test"}


def made_up_run(folder, scores, *, name=None, control=False, dataset=(), colour="red", each=None, **manifest):
    """One task a paper. A score is a number for all of the usual names, or a dict.

    `each(number)` may give other fields for a task's result, or for its provenance.
    """
    task_ids = tuple(f"task-{number:03}" for number in range(len(scores)))
    editor = EditorUsed(
        name=name or folder.name, spec=f"{folder}/plugin.py:edit", options={"token": "hunter2"}, fingerprint="f",
        control=control,
    )  # fmt: skip
    run = Run(
        folder,
        Manifest(
            editor=editor,
            dataset=DatasetUsed(**DATASET | {"tasks": len(scores)} | dict(dataset)),
            task_ids=task_ids,
            **{"judge": None, "renderer": "resvg 1", "checks_version": "1", "release": "0.1.0"} | manifest,
        ),
    )
    run.manifest.save(folder / "run.json")
    names = ("verified", "structural", "solved", *(("composite", "aesthetic_win") if run.manifest.judge else ()))
    for number, (task_id, score) in enumerate(zip(task_ids, scores, strict=True)):
        fields = {"paper": f"paper-{number}", "subject": "cs.LG", "old_licence": CC_BY, "new_licence": CC_BY}
        fields |= {"instruction": f"Instruction {number}.", "edit_types": ("relabel",), "output": "output.svg"}
        fields |= each(number) if each else {}
        provenance = Provenance(**{key: fields.pop(key) for key in Provenance.model_fields if key in fields})
        values = score if isinstance(score, dict) else dict.fromkeys(names, score)
        result = TaskResult(run=run.manifest.key, task_id=task_id, provenance=provenance, scores=values, **fields)
        result.save(run.task(task_id).result)
        for which, paint in (("input", "white"), ("target", "black"), ("output", colour)):
            if which != "output" or not result.failure:
                write_atomic(run.task(task_id).picture(which), png(paint, (40 + number, 20)))
    return folder
