"""What the generator is told, which round is kept, when the loop stops, and the batch's figures."""

import json
from pathlib import Path

import pytest

from scidiagedit.draw.generator import revising
from scidiagedit.draw.questions import Quiz
from scidiagedit.draw.records import Drawing, Round, Verdict
from scidiagedit.draw.summary import Summary, round_figures
from scidiagedit.judge.judgement import Answer
from tests.support.classroom import quiz


def verdict(accepted, about="accuracy"):
    said = {"given": "6", "reasoning": f"Saw {about}.", "accepted": accepted, "verifier_reasoning": "One short."}
    return Verdict(about=about, answer=Answer(question_id="1", kind="open_ended", question="Q?", expected="7", **said))


def drawing(*rounds):
    """Each round is four letters: capitals are satisfied, A is accuracy and C is clarity. None did not compile."""
    made = tuple(
        Round(
            number=number,
            code=str(number),
            compile_errors=() if letters else ("fault",),
            verdicts=tuple(verdict(x.isupper(), about="accuracy" if x in "aA" else "clarity") for x in letters or ""),
        )
        for number, letters in enumerate(rounds, start=1)
    )
    return Drawing.model_construct(quiz=Quiz.model_validate(quiz("A line.")), rounds=made)


def test_all_of_the_judges_reasoning_reaches_the_generator():
    found = drawing("aaCC")
    faults, right = revising([], found.best, found.best)[-1].parts[0].split("found these right")
    assert "Saw accuracy. The difference: One short." in faults and "Saw clarity." in right


@pytest.mark.parametrize(("kind", "name"), [(Drawing, "drawing.json"), (Summary, "summary.json")])
def test_what_release_0_1_stored_opens_whole(kind, name, tmp_path):
    """Release 0.1 wrote these files, from a scripted server's replies. Their prompts are cut short."""
    path = Path(__file__).with_name("release-0.1") / name
    kind.load(path).save(tmp_path / name)
    assert _stated(json.loads(path.read_text())) <= _stated(json.loads((tmp_path / name).read_text()))


def _stated(value, path=()):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {leaf for key, each in items if key != "format_version" for leaf in _stated(each, (*path, key))}
    return {(path, value)}


@pytest.mark.parametrize(
    ("rounds", "best", "ending"),
    [
        (["aACC"], 1, None),
        (["aACC", "AACC"], 2, "accepted"),
        (["aACC", "AAcc"], 2, None),
        (["aACC", "aaCC"], 1, None),
        (["aACC", "aaCC", "AaCC"], 1, "stalled"),
        (["aacc", None, None], 1, "stalled"),
        ([None, "aacc", "aACC", "AAcC"], 4, "out_of_rounds"),
    ],
)
def test_the_best_round_is_kept_and_the_loop_stops_when_it_stalls(rounds, best, ending):
    found = drawing(*rounds)
    assert (found.best.number, found.ending(4)) == (best, ending)


def test_a_revision_starts_from_the_best_round_and_tells_of_the_worse_one():
    found = drawing("aACC", None)
    code, request = (message.parts[0] for message in revising([], found.best, found.rounds[-1]))
    assert code == "```latex\n1\n```"
    assert 'a reader answered "6", where the answer should be "7"' in request
    assert "did no better" in request and "pdflatex cannot draw it: fault" in request


def test_figures_keep_stopped_and_undrawn_descriptions_in_the_denominator():
    figures = round_figures([drawing("AACC"), drawing(None, "AACC"), drawing("aACC", "aacC"), drawing("AACC")])
    rows = [(row.tried, row.accepted, row.unsatisfied * 16, row.unsatisfied_in_best * 16) for row in figures]
    assert rows == [(4, 0.5, 5, 5), (2, 0.75, 3, 1)]
