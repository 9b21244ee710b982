from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.benchmark.info import History
from scidiagedit.eval.run import evaluate
from scidiagedit.leaderboard import recompute, submit, verify
from tests.support.in_process import InProcess
from tests.support.judges import fair
from tests.support.model_server import ModelServer
from tests.support.submissions import CLOSED, HALF, HALF_DONE, WHOLE, four_tasks


@dataclass(frozen=True)
class Submitted:
    dataset: Path
    run: Path
    submission: submit.Submission
    server: ModelServer | None = None


@pytest.fixture(scope="package")
def quick():
    """No worker process is started, and an output is checked once, however many submissions hold it."""
    tasks, check, render = {}, recompute.check_output, recompute.render_png
    checked = cache(lambda task_id, data: check(tasks[task_id], data))
    pictures = {}

    def check_once(task, data):
        tasks[task.task_id] = task
        return checked(task.task_id, data)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(verify, "Workers", InProcess)
        patch.setattr(submit, "Workers", InProcess)
        patch.setattr(recompute, "check_output", check_once)
        patch.setattr(recompute, "render_png", lambda f: pictures.get(f.svg) or pictures.setdefault(f.svg, render(f)))
        yield


@pytest.fixture(scope="package")
def judged(tmp_path_factory, quick):
    """A judged run and its submission: one task is half done, one done, one failed, and one half done and sealed."""
    folder, tasks = tmp_path_factory.mktemp("é judged"), four_tasks()
    history = History(credit="Their Lab", annotation_licence="CC BY-NC 4.0", citation="@misc{invented}")
    write_dataset(tasks, folder / "dataset", history=lambda: history)
    outputs = folder / "outputs"
    outputs.mkdir()
    noted = HALF_DONE.replace("</svg>", f"<!-- saved as {folder}/drafts/half.svg --></svg>")
    for task_id, svg in {HALF: noted, WHOLE: tasks[0].target.svg, "failed": "<svg", CLOSED: HALF_DONE}.items():
        (outputs / f"{task_id}.svg").write_text(svg, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch, ModelServer(fair(tasks), record=False) as server:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        evaluate(folder / "dataset", f"folder:{outputs}", folder / "run", judge=server.model(), workers=InProcess())
        made = submit.submit(folder / "run", folder / "results", name="My editor", by="My lab")
        yield Submitted(folder / "dataset", folder / "run", made, server)


@pytest.fixture(scope="package")
def unjudged(tmp_path_factory, quick):
    """The same with no judge, on two tasks that may be shared."""
    folder = tmp_path_factory.mktemp("unjudged")
    write_dataset(four_tasks()[:2], folder / "dataset")
    for task_id in (HALF, WHOLE):
        (folder / f"{task_id}.svg").write_text(HALF_DONE, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        evaluate(folder / "dataset", f"folder:{folder}", folder / "run", workers=InProcess(), report=False)
        made = submit.submit(folder / "run", folder / "results", name="Honest")
    return Submitted(folder / "dataset", folder / "run", made)
