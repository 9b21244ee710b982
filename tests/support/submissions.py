"""Real runs on a small invented dataset, and the means to alter what `submit` makes of them."""

import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from scidiagedit.benchmark.task import Question
from scidiagedit.core.files import digest
from scidiagedit.leaderboard.archive import CHECKSUM, CREDITS, Evidence
from scidiagedit.leaderboard.result import Result
from tests.support.diagrams import diagram, node
from tests.support.plain_tasks import ARXIV_ONLY, CC_BY
from tests.support.tasks import sample_task

HALF, WHOLE, FAILED, CLOSED = IDS = ("half", "whole", "failed", "closed")
OPEN_ENDED = Question(id="o1", kind="open_ended", text="What comes first?", answer="The backbone", made_by="curator")
HALF_DONE = diagram(encoder=node("Backbone", 100, 120)).svg


def four_tasks():
    """The licence of the last forbids passing its figures on."""
    tasks = []
    for task_id in IDS:
        licence = ARXIV_ONLY if task_id == CLOSED else CC_BY
        task = sample_task(task_id, f"paper-{task_id}", old_licence=CC_BY, new_licence=licence, authors=f"{task_id}er")
        checklist = (*task.annotation.checklist, OPEN_ENDED)
        tasks.append(replace(task, annotation=task.annotation.model_copy(update={"checklist": checklist})))
    return tasks


@dataclass
class Altered:
    """A submission, opened up."""

    result: dict
    files: dict

    @classmethod
    def of(cls, submission):
        with zipfile.ZipFile(submission.archive) as archive:
            return cls(json.loads(submission.result.read_text()), {n: archive.read(n) for n in archive.namelist()})

    def task(self, task_id):
        return next(task for task in self.result["tasks"] if task["task_id"] == task_id)

    def change_verdicts(self, task_id, change):
        verdicts = json.loads(self.files[f"verdicts/{task_id}.json"])
        change(verdicts)
        self.files[f"verdicts/{task_id}.json"] = json.dumps(verdicts).encode()

    def save(self, folder, *, cover_up=False):
        """With `cover_up`, the means, digests and checksum are made to fit, as a careful forger would."""
        path, tasks = Path(folder) / "altered.json", self.result["tasks"]
        if cover_up:
            for task in (task for task in tasks if task["task_id"] != CLOSED):
                names = f"outputs/{task['task_id']}.svg", f"verdicts/{task['task_id']}.json"
                task["evidence"] = Evidence(*map(self.files.get, names)).digest(task["task_id"])
            names = {name for task in tasks for name in task["scores"]}
            self.result["scores"] = {n: fmean(t["scores"][n] for t in tasks if n in t["scores"]) for n in names}
        path.write_text(json.dumps(self.result))
        if cover_up:
            result = Result.load(path)
            result.model_copy(update={"by_tier": result.tiers_from_tasks()}).save(path)
            self.files[CHECKSUM] = digest(Result.load(path).checksum, self.files[CREDITS]).encode()
        with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
            for name, data in self.files.items():
                archive.writestr(name, data)
        return path


def typed_up(submission):
    """With every score raised to 1."""
    altered = Altered.of(submission)
    altered.result["editor"]["name"] = "Forged"
    for task in altered.result["tasks"]:
        task["scores"] = dict.fromkeys(task["scores"], 1)
    return altered
