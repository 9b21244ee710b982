"""Invented tasks with real claims and checks."""

from dataclasses import replace
from functools import cache

from scidiagedit.annotation.draft import draft
from scidiagedit.benchmark.task import Pair, Provenance, Task
from scidiagedit.svg.render import render_png
from tests.support.diagrams import diagram, node


def sample_pair(task_id="0000.00001_model_1_2", paper="0000.00001", **provenance):
    """“Encoder” becomes “Backbone”, “frozen weights” goes, and the box of “Loss” turns green."""
    after = diagram(encoder=node("Backbone", 100, 120), note=None, loss=node("Loss", 500, 240, fill="#a8dba8"))
    return Pair(task_id, diagram(), after, Provenance(**{"paper": paper, "invented": True} | provenance))


def task_of(before, after):
    pair = replace(sample_pair(), before=before, after=after)
    pictures = render_png(before), render_png(after)
    return Task(pair.task_id, "test", before, after, *pictures, draft(pair).annotation, pair.provenance)


def sample_task(task_id="0000.00001_model_1_2", paper="0000.00001", split="test", **provenance):
    return replace(
        _sample(), task_id=task_id, split=split, provenance=sample_pair(task_id, paper, **provenance).provenance
    )


@cache
def _sample():
    return task_of(sample_pair().before, sample_pair().after)
