import pytest

from scidiagedit.benchmark.score import score_output
from scidiagedit.editors.protocol import EditRequest
from scidiagedit.editors.rules.editor import edit
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, diagram, label, node
from tests.support.tasks import task_of

TWINS = {name: node("Dense", x, 120) for name, x in (("encoder", 100), ("attention", 300), ("decoder", 500))}


def scored(before, after):
    task = task_of(before, after)
    request = EditRequest(task.task_id, task.input, task.annotation.instruction, task.input_image)
    return score_output(task, Figure.from_svg(edit(request)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"encoder": node("Backbone", 100, 120), "note": None, "loss": node("Loss", 500, 240, fill="#a8dba8")}),
        ({}, {"new": label("step 1", 500, 280, 12), "tokens": None, "up": None}),
        ({}, {"new": label("draft", 300, 160), "title": label("Training pipeline", 300, 36, 18, 'fill="#c00"')}),
        (TWINS, TWINS | {"attention": node("FC", 300, 120)}),
    ],
)
def test_it_carries_out_the_sentences_that_the_diff_writes(before, after):
    assert scored(diagram(**before), diagram(**after)).structural == 1


def test_a_sentence_that_it_cannot_parse_is_skipped():
    result = scored(diagram(), diagram(note=None, new=arrow((155, 240), (444, 240))))
    assert (result.verified, result.preserved) == (0.5, 1)


def edited(instruction):
    return Figure.from_svg(edit(EditRequest("task", diagram(), instruction, b""))).svg


def test_each_rename_in_a_list_gets_its_own_name():
    names = {"Encoder": "One", "Attention": "Two", "Decoder": "Three", "Tokens": "Four", "Loss": "Five"}
    *first, last = (f"“{old}” to “{new}”" for old, new in names.items())
    result = edited(f"Rename {', '.join(first)} and {last}.")
    assert all(f">{new}<" in result and f">{old}<" not in result for old, new in names.items())


@pytest.mark.parametrize(
    "sentence",
    [
        "Change “Encoder” and “Missing” to “X”.",
        "Change “Encoder” to “X” unless it is blue.",
        "Remove the gap beside “Loss”.",
    ],
)
def test_a_sentence_that_it_understands_only_in_part_changes_nothing(sentence):
    assert edited(sentence) == edited("Do nothing.")
