"""A small dataset to run editors on. A test module imports the fixtures that it needs."""

from dataclasses import replace
from functools import cache, partial

import pytest

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.benchmark.task import Provenance
from scidiagedit.core.parallel import Workers
from scidiagedit.eval.records import Run
from scidiagedit.eval.run import evaluate
from tests.support.diagrams import diagram, node
from tests.support.tasks import task_of

WORDS = ("Backbone", "Embedder", "Stem")
TASK_IDS = tuple(f"0000.0000{number}_model_1_2" for number in (1, 2, 3))


@cache
def three_tasks():
    """In each, “Encoder” becomes one of `WORDS`, and “frozen weights” goes. Each has a paper of its own."""
    return tuple(
        replace(
            task_of(diagram(), diagram(encoder=node(word, 100, 120), note=None)),
            task_id=task_id,
            provenance=Provenance(paper=task_id[:10], invented=True),
        )
        for task_id, word in zip(TASK_IDS, WORDS, strict=True)
    )


def half_edit(request):
    """As a scripted model: renames the label, and leaves the note."""
    word = next(word for word in WORDS if word in request.text)
    return diagram(encoder=node(word, 100, 120)).svg


def results_in(folder):
    return Run.open(folder).results()


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("données d'essai")
    write_dataset(three_tasks(), folder, name="sample")
    return folder


@pytest.fixture(scope="session")
def workers():
    with Workers(1) as shared:
        yield shared


@pytest.fixture
def out(tmp_path):
    return tmp_path / "mon résultat"


@pytest.fixture
def run(dataset, out, workers):
    """`evaluate` on `dataset`, into `out`."""
    return partial(evaluate, dataset, out=out, workers=workers, concurrency=1)
