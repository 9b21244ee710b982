"""A small world: an agent that does only what its skill tells it to, and invented tasks with real checks."""

from dataclasses import replace
from functools import partial

import pytest

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.editors.agent import reports
from scidiagedit.eval import scoring
from scidiagedit.evolve import feedback, run, transfer
from scidiagedit.evolve.plan import Running
from scidiagedit.evolve.search import Search
from tests.support.agents import edits, id_of, in_turn, write_skill
from tests.support.in_process import InProcess
from tests.support.model_server import ModelServer, calls
from tests.support.tasks import sample_task

PAPERS = {"train": ("1111.00001", "1111.00002"), "validation": ("2222.00001",), "test": ("3333.00001", "3333.00002")}
SEEN = {}


def obeys(request):
    """It always renames “Encoder”. Each rule in its skill adds a change, for better or worse."""
    source, skill = request.results[0], request.body["messages"][0]["content"]
    rules = {
        "": {"id": id_of("Encoder", source), "text": "Backbone"},
        "Remove notes.": {"id": id_of("frozen weights", source), "remove": True},
        "Remove titles.": {"id": id_of("Training pipeline", source), "remove": True},
        "Be wordy.": {"id": id_of("Decoder", source), "text": "A far too long decoder"},
    }
    return edits(*(change for rule, change in rules.items() if rule in skill))


AGENT = in_turn(calls(("read-file", {"path": "output.svg"}), ("read-file", {"path": "skill/SKILL.md"})), obeys, "Done.")


def remembered(function, known_by=lambda *arguments: arguments[-1].svg):
    """The same few outputs come up again and again, and are really scored the first time."""

    def once(*arguments):
        key = function.__name__, known_by(*arguments)
        return SEEN[key] if key in SEEN else SEEN.setdefault(key, function(*arguments))

    return once


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(run, "Workers", InProcess)
    monkeypatch.setattr(transfer, "Workers", InProcess)
    monkeypatch.setattr(scoring, "score_output", remembered(scoring.score_output))
    monkeypatch.setattr(reports, "edited", remembered(reports.edited, lambda figure, changes, _: str(changes)))
    monkeypatch.setattr(feedback, "mistakes_in", remembered(feedback.mistakes_in, lambda _, output, *rest: output))
    monkeypatch.setattr(feedback, "authors_edits", remembered(feedback.authors_edits))


def tasks():
    for split, papers in PAPERS.items():
        for paper in papers:
            task = sample_task(f"{paper}_model_1_2", paper, split)
            instruction = f"{task.annotation.instruction} (For paper {paper}.)"
            yield replace(task, annotation=task.annotation.model_copy(update={"instruction": instruction}))


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evolve") / "tasks é"
    write_dataset(tasks(), folder)
    return folder


@pytest.fixture
def agent():
    with ModelServer(AGENT) as server:
        yield server


@pytest.fixture
def coach():
    with ModelServer() as server:
        yield server


@pytest.fixture
def evolve(dataset, tmp_path, agent, coach, quick):
    """Evolves into `tmp_path/skill`, a task a step. Other keywords are the search's."""
    start = write_skill(tmp_path / "start", "Follow the instruction.\n")

    def call(
        function,
        *,
        data=dataset,
        out=tmp_path / "skill",
        name="backbone",
        judge=None,
        paying=None,
        coached_by="coach",
        **search,
    ):
        models = agent.model(name, **paying or {}), coach.model(coached_by, **paying or {})
        search = Search(**{"batch_size": 1, "epochs": 1} | search)
        return function(data, out, *models, start=start, search=search, running=Running(judge=judge, jobs=1))

    evolve = partial(call, run.evolve)
    evolve.through, evolve.start = call, start
    return evolve
