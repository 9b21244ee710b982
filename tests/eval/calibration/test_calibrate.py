import csv
import io
import os

import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.eval.calibration.run import calibrate
from tests.support.command import scidiagedit
from tests.support.judges import always_first, fair, kind_of, scripted_judge
from tests.support.model_server import FAULTS, ModelServer
from tests.support.runs import three_tasks


@pytest.fixture
def calibrated_with(dataset, workers):
    def calibrated(judge, **settings):
        with ModelServer(judge) as server:
            return calibrate(dataset, server.model(), limit=1, workers=workers, **settings)

    return calibrated


def accuracy(found):
    return {(row.case, row.part): row.right / row.total for row in found.accuracy}


def seeing(cases):
    """A judge that tells the cases apart by their pictures in the folder `cases`, and knows what each shows."""
    task = next(task for task in three_tasks() if (cases / task.task_id).is_dir())
    names = {path.read_bytes(): path.stem for path in (cases / task.task_id).iterdir()}
    questions = {question.text: question for question in task.annotation.checklist}

    def answer(text, options, picture, undone):
        question = questions[text]
        missing = {"unedited": question.about == "change", "undone": question.claim == undone}.get(names[picture])
        return next(option for option in options if (option == question.answer) != bool(missing))

    def prefer(kind, first, second):
        return "tie" if first == second else "A" if names[first] == "author" else "B"

    return lambda undone: scripted_judge(lambda *asked: answer(*asked, undone), prefer)


def test_a_first_picker_is_flagged_and_a_judge_that_sees_is_not(calibrated_with, out):
    biased = calibrated_with(always_first, out=out)
    assert (biased.not_made, biased.position.pairs, biased.position.always_first) == ({}, 3, 3)
    assert biased.flags[0].startswith("position bias") and accuracy(biased)["damaged", "aesthetic"] == 0.5

    task = next(task for task in three_tasks() if task.task_id == biased.trials[0].task_id)
    known = next(t.should_be_right for t in biased.trials if (t.case, t.part) == ("undone", "checklist"))
    [undone] = {q.claim for q in task.annotation.checklist if known.get(q.id) is False}
    sound = calibrated_with(seeing(out / "cases")(undone))
    assert set(accuracy(sound).values()) == {1} and len(sound.accuracy) == 7
    assert (sound.flags, sound.with_checks.kappa, sound.with_checks.items) == ((), 1, 6)


def test_a_part_with_no_verdict_is_counted_and_the_others_are_still_measured(calibrated_with):
    judge = fair(three_tasks())
    found = calibrated_with(lambda request: FAULTS["refusal"] if kind_of(request) == "aesthetic" else judge(request))
    assert found.unjudged == 2 and "no usable verdict in 2 of 7" in found.flags[-1]
    assert accuracy(found)["unedited", "instruction"] == 1
    assert "aesthetic" not in {row.part for row in found.accuracy}


def test_people_fill_in_the_sheet_for_a_runs_outputs_and_the_command_reports_kappa(
    calibrated_with, run, out, dataset, tmp_path
):
    run("identity")
    folder = tmp_path / "calibration"
    calibrated_with(fair(three_tasks()), runs=[out], out=folder)
    [sheet] = folder.glob("labels-*.csv")
    rows = list(csv.DictReader(io.StringIO(sheet.read_text("utf-8-sig"))))
    assert all((folder / row["picture"]).is_file() and not row["answer"] for row in rows)
    [edited] = {row["case"] for row in rows if row["case"].startswith("run-")}
    # The judge says yes, no, no and no to these, in each of two orders.
    said = {("author", "aesthetic"): "yes", ("damaged", "aesthetic"): "no", (edited, "instruction"): "no"}
    said[edited, "aesthetic"] = "yes"
    lines = [f"{rows[0]['task_id']},{case},{question},{answer}" for (case, question), answer in said.items()]
    sheet.write_text(filled := "\n".join(["task_id,case,question,answer", *lines]))
    with ModelServer(fair(three_tasks())) as server:
        options = ["--limit", 1, "--jobs", 1, "--run", out, "--labels", sheet, "--out", folder]
        done = scidiagedit("calibrate", dataset, "--judge", "j", *options, env=os.environ | server.environment)
    assert "Agreement with people: kappa 0.50 (6 of 8 agree)" in done.stdout
    assert "FLAGGED low agreement with people" in done.stdout
    assert sheet.read_text() == filled


def test_a_folder_with_other_files_is_not_written_to(calibrated_with, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(UserError, match="is not a calibration"):
        calibrated_with(always_first, out=tmp_path)
