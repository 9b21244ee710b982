"""Getting a benchmark from a loopback arXiv."""

from pathlib import Path

import pytest

import scidiagedit as sde
from scidiagedit.core.parallel import Workers
from tests.support.arxiv import Arxiv, ServedVersion
from tests.support.in_process import InProcess
from tests.support.papers import source_with

TASK = "2401.00003_figs_arch_1_2"


@pytest.fixture(autouse=True)
def arxiv(home, monkeypatch):
    monkeypatch.setattr(Workers, "call", InProcess.call)
    with Arxiv(monkeypatch) as server:
        chains = (["Tokens", "Encoder", last] for last in ("Answer", "Summary"))
        server.add("2401.00003", *(ServedVersion(source_with({"figs/arch.pdf": chain})) for chain in chains))
        yield server


def test_a_list_of_task_ids_becomes_the_dataset_that_python_builds(arxiv, command):
    Path("mes tâches.txt").write_text(f"{TASK}\r\n")
    assert "Rebuilt 1 of 1" in command("rebuild", "mes tâches.txt", "--out", "work", "--jobs", 1).stdout
    assert len(arxiv.asked("/src/")) == 2
    command("annotate", "work", "--jobs", 1)
    command("export", "work", "--out", "dataset", "--jobs", 1)
    (task,) = sde.Dataset.open("dataset").tasks()
    assert task.annotation.instruction == "Change “Answer” to “Summary”."

    built = sde.build("2401.00003", "built", jobs=1)
    assert [each.annotation for each in built.tasks()] == [task.annotation]
    assert sde.rebuild("built", "again", jobs=1).dataset.info.content_hash == built.info.content_hash
    assert sde.import_dataset("built", "copy", jobs=1).info.content_hash == built.info.content_hash


def test_a_task_that_cannot_be_rebuilt_is_an_error_from_python_too():
    with pytest.raises(sde.UserError, match=r"could not be rebuilt .first: 2401.09999_a_1_2: not available"):
        sde.rebuild("2401.09999_a_1_2", "work", jobs=1)
