"""The Python API hands its arguments on, each model in its own role. The journeys cover what needs no model."""

import pkgutil
import re
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest

import scidiagedit as sde
from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.core.parallel import Workers
from tests.support import runs
from tests.support.agents import appends, in_turn, renames
from tests.support.classroom import Classroom, Script, quiz
from tests.support.diagrams import diagram
from tests.support.in_process import InProcess
from tests.support.judges import always_first
from tests.support.model_server import ModelServer
from tests.support.programs import needs_tex
from tests.support.runs import half_edit
from tests.support.tasks import sample_task
from tests.support.tikz import fraction_bar

dataset, out = runs.dataset, runs.out


@pytest.fixture
def serve(monkeypatch):
    """Starts a server that only one role is pointed at."""
    monkeypatch.setattr(Workers, "call", InProcess.call)
    with ExitStack() as servers:

        def start(role, answer):
            server = servers.enter_context(ModelServer(answer))
            monkeypatch.setenv(f"SCIDIAGEDIT_{role}_BASE_URL", server.url)
            return server

        yield start


def test_every_name_resolves_is_typed_and_cannot_be_replaced_by_a_subpackage():
    assert [getattr(sde, name).__name__ for name in sde.__all__] == sde.__all__
    assert set(re.findall(r"import \w+ as (\w+)", Path(sde.__file__).read_text())) == set(sde.__all__)
    assert not {module.name for module in pkgutil.iter_modules(sde.__path__)} & set(sde.__all__)


@pytest.mark.parametrize("names", ["scidiagedit import build_leaderboard", "scidiagedit.annotation import report"])
def test_what_reads_no_figure_itself_loads_no_library_for_that(names):
    program = f"import sys; from {names}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"pymupdf", "cv2", "scipy.optimize"} & set(loaded)


def test_models_have_their_own_prices_and_options_and_share_one_limit(dataset, out, serve):
    editor, judge = serve("EDITOR", half_edit), serve("JUDGE", always_first)
    models = {"model": sde.ModelSpec("writer", (1, 0), {"seed": 7}), "judge": sde.ModelSpec("critic", (2, 0))}
    with pytest.raises(sde.UserError, match="could pass"):
        sde.evaluate(dataset, "single-pass", out, split="all", limit=1, max_cost=0, **models)
    assert not editor.calls
    summary = sde.evaluate(sde.Dataset.open(dataset), "single-pass", out, split="all", limit=1, max_cost=1, **models)
    assert [(each.body["model"], each.body["seed"]) for each in editor.requests] == [("writer", 7)]
    assert {(each.body["model"], each.body.get("seed")) for each in judge.requests} == {("critic", None)}
    assert (summary.edit_cost, summary.judge_cost) == pytest.approx((0.001, 0.002 * judge.calls))
    assert summary.scores["aesthetic_win"].mean == 0.5


@pytest.mark.parametrize(
    ("editor", "keywords", "error", "said"),
    [
        (lambda request: request.svg, {}, sde.UserError, "file of its own"),
        (partial(half_edit), {}, sde.UserError, "file of its own"),
        (half_edit, {"max_cost": 1}, sde.UserError, "cannot limit what a plugin"),
        (None, {"model": "M"}, sde.UserError, "need an editor"),
        ("identity", {"concurrency": 0}, ValueError, "concurrency"),
        ("identity", {"evidence": "picture"}, ValueError, "evidence"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(editor, keywords, error, said, dataset, out):
    with pytest.raises(error, match=said):
        sde.evaluate(dataset, editor, out, **keywords)
    assert not out.exists()


def test_the_imported_function_is_scored_and_not_its_namesake_in_the_working_folder(
    dataset, out, tmp_path, monkeypatch
):
    for folder, cost in (("imported", 1), ("working", 2)):
        (package := tmp_path / folder / "namesake").mkdir(parents=True)
        (package / "__init__.py").write_text(
            f"import scidiagedit\ndef edit(request): return scidiagedit.Edit(None, {cost})"
        )
    monkeypatch.syspath_prepend(tmp_path / "imported")
    monkeypatch.chdir(tmp_path / "working")
    assert sde.evaluate(dataset, import_module("namesake").edit, out, split="all", limit=1).edit_cost == 1


def test_an_editors_file_that_evaluates_itself_does_not_start_workers_without_end(dataset, out, tmp_path):
    # The marker ends the chain if the guard is ever lost.
    (script := tmp_path / "all_in_one.py").write_text(
        "import pathlib, scidiagedit\n"
        f"pathlib.Path({str(tmp_path / 'loaded')!r}).touch(exist_ok=False)\n"
        f"scidiagedit.evaluate({str(dataset)!r}, __file__, {str(out)!r}, split='all')\n"
    )
    with pytest.raises(sde.UserError, match="calls evaluate when it is imported"):
        sde.evaluate(dataset, script, out, split="all")


def test_a_figure_is_edited(tmp_path, serve):
    serve("EDITOR", in_turn(*renames(), "Done."))
    (tmp_path / "in.svg").write_text(diagram().svg)
    edited = sde.edit_figure(f"{tmp_path}/in.svg", "Rename Encoder.", f"{tmp_path}/out.svg", model="M")
    assert [change.new_text for change in edited.changes] == ["Backbone"]


def test_a_skill_is_evolved(tmp_path, serve):
    serve("EDITOR", in_turn(*renames(), "Done."))
    coach = serve("COACH", appends("Look twice."))
    tasks = (sample_task(f"{split}_model", split, split) for split in ("train", "validation"))
    write_dataset(tasks, tmp_path / "dataset")
    evolution = sde.evolve_skill(f"{tmp_path}/dataset", f"{tmp_path}/skill", model="M", coach="C", epochs=1)
    assert [request.body["model"] for request in coach.requests] == ["C"]
    assert 0 < evolution.best.verdict.score < 1
    assert (tmp_path / "skill/SKILL.md").is_file()


@needs_tex
def test_a_diagram_is_drawn(tmp_path, serve):
    description = "A bar that shows 3/8."
    classroom = Classroom({description: Script(quiz(description), [fraction_bar()])})
    artist, _ = serve("EDITOR", classroom), serve("JUDGE", classroom)
    (result,) = sde.draw_diagrams(description, str(tmp_path), model="M", judge="J").results
    assert (result.ending, artist.calls) == ("accepted", 2)
    assert (tmp_path / result.id / "diagram.png").is_file()
