import random
import shutil
import zipfile

import pytest

from scidiagedit.benchmark.dataset import write_dataset
from scidiagedit.core.errors import UserError
from scidiagedit.eval.run import evaluate
from scidiagedit.leaderboard import archive
from scidiagedit.leaderboard.rejudge import compare_scores
from scidiagedit.leaderboard.submit import submit
from scidiagedit.leaderboard.verify import verify
from tests.support.in_process import (
    InProcess,
    command,  # noqa: F401
)
from tests.support.judges import always_first, scripted_judge
from tests.support.model_server import FAULTS, ModelServer
from tests.support.submissions import CLOSED, FAILED, HALF, WHOLE, Altered, four_tasks

OUTPUT, VERDICTS = f"outputs/{HALF}.svg", f"verdicts/{HALF}.json"


def why_refused(judged, path, **options):
    try:
        return "\n".join(verify(path, dataset=judged.dataset, **options).problems)
    except UserError as error:
        return str(error)


def won(verdicts):
    for comparison in (*verdicts["aesthetic"], *verdicts["instruction"]):
        comparison["choice"] = "first" if comparison["output_first"] else "second"


def drop(altered, task_id):
    altered.result["tasks"].remove(altered.task(task_id))
    altered.result["dataset"]["tasks"] -= 1


def add(altered):
    altered.result["tasks"].append(altered.task(WHOLE) | {"task_id": "extra"})
    altered.result["dataset"]["tasks"] += 1


def test_the_commands_submit_accept_unpack_and_reject(judged, tmp_path, command):  # noqa: F811
    folder = tmp_path / "results"
    assert "Sealed outputs: 1." in command("submit", judged.run, "--out", folder).stdout
    forged = Altered.of(judged.submission)
    drop(forged, FAILED)
    forged.save(folder, cover_up=True)
    done = command("verify", folder, "--outputs", tmp_path / "outputs", check=False)
    assert (done.returncode, done.stdout.count(": accepted"), done.stdout.count("altered.json: rejected")) == (1, 1, 1)
    assert "gave these verdicts is the submitter's word" in done.stdout
    assert "In 1 task (first: " in done.stdout and "the output is the author's revision" in done.stdout
    assert "1 of 2 were not accepted" in done.stderr
    assert len(list((tmp_path / "outputs").glob("*/*.svg"))) == 3


@pytest.mark.parametrize("cover_up", [False, True])
def test_a_submission_that_was_only_saved_again_is_accepted(judged, tmp_path, cover_up):
    assert why_refused(judged, Altered.of(judged.submission).save(tmp_path, cover_up=cover_up)) == ""


CARELESS = {
    "a mean": (lambda a: a.result["scores"].update(composite=0.9), "means do not follow"),
    "a mean that is no number": (lambda a: a.result["scores"].update(composite=float("nan")), "scores.composite"),
    "the name": (lambda a: a.result["editor"].update(name="Other"), "not as they were written"),
    "the cost": (lambda a: a.task(HALF).update(edit_cost=0.001), "not as they were written"),
    "the judge's name": (lambda a: a.result["judge"].update(model="better"), "not as they were written"),
    "the dataset's name": (lambda a: a.result["dataset"].update(name="official"), "not as they were written"),
    "the credits": (lambda a: a.files.update({"CREDITS.txt": b""}), "not as they were written"),
    "the checksum": (lambda a: a.files.pop("result.checksum"), "not as they were written"),
    "a space in an output": (lambda a: a.files.update({OUTPUT: a.files[OUTPUT] + b" "}), "not the ones that were"),
    "a reason": (lambda a: a.change_verdicts(HALF, lambda v: v["answers"][0].update(reasoning="")), "not the ones"),
    "a task twice": (lambda a: a.result["tasks"].append(a.task(WHOLE)), "listed twice"),
    "a newer format": (lambda a: a.result.update(format_version=99), "format version 99"),
}
CAREFUL = {
    "a model-free score": (lambda a: a.task(HALF)["scores"].update(structural=1), "half: structural is stated as 1"),
    "a judged score": (lambda a: a.task(HALF)["scores"].update(composite=1), "half: composite is stated as 1"),
    "a sealed task's score": (lambda a: a.task(CLOSED)["scores"].update(verified=1), "closed: verified is stated"),
    "a bad score left out": (lambda a: a.task(HALF)["scores"].pop("composite"), "stated as absent"),
    "a failure's score left out": (lambda a: a.task(FAILED)["scores"].pop("composite"), "stated as absent"),
    "a failure's score": (lambda a: a.task(FAILED)["scores"].update(composite=1), "failed, but has a score"),
    "a failure hidden": (lambda a: a.task(FAILED).pop("failure"), "output is missing"),
    "a score by type": (lambda a: a.task(HALF)["verified_by_type"].update(restyle=1), "verified for restyle"),
    "a tie rate": (lambda a: a.task(WHOLE)["ties"].update(aesthetic_win=0), "tie rate of aesthetic_win"),
    "a paper": (lambda a: a.task(HALF).update(paper="another"), "paper, subject or edit types"),
    "a subject": (lambda a: a.task(HALF).update(subject="cs.CV"), "paper, subject or edit types"),
    "the raster mark": (lambda a: a.task(HALF).update(raster=True), "raster is wrongly stated"),
    "a task dropped": (lambda a: drop(a, FAILED), "failed: it is left out"),
    "a task added": (add, "extra: it is not in the test split"),
    "the split": (lambda a: a.result["dataset"].update(split="train"), "not in the train split"),
    "an unknown split": (lambda a: a.result["dataset"].update(split="best"), "no split named"),
    "the origin": (lambda a: a.result["dataset"].update(origin="published"), "not 4 published ones"),
    "the dataset": (lambda a: a.result["dataset"].update(hash="0" * 64), "Name the right one"),
    "the renderer": (lambda a: a.result.update(renderer="other"), "another renderer or other checks"),
    "the checks": (lambda a: a.result.update(checks_version="other"), "another renderer or other checks"),
    "the judge": (lambda a: a.result["judge"].update(id="other"), "from another judge"),
    "the judge taken out": (lambda a: a.result.update(judge=None), "has verdicts, but no judge"),
    "a false control": (lambda a: a.result["editor"].update(control=True), "marked as a control"),
    "an output removed": (lambda a: a.files.pop(OUTPUT), "output is missing"),
    "an output broken": (lambda a: a.files.update({OUTPUT: b"<svg"}), "cannot be read"),
    "an output swapped": (lambda a: a.files.update({OUTPUT: a.files[f"outputs/{WHOLE}.svg"]}), "another output"),
    "an output renamed": (lambda a: a.files.update({f"outputs/{HALF}.exe": a.files.pop(OUTPUT)}), "in place of"),
    "a second output": (lambda a: a.files.update({f"outputs/{HALF}.png": b""}), "two files"),
    "a stray file": (lambda a: a.files.update({"../run.sh": b""}), "belongs to no task"),
    "a seal broken": (lambda a: a.files.update({f"outputs/{CLOSED}.svg.sealed": b"x"}), "not the file that was sealed"),
    "a withheld figure in the open": (
        lambda a: a.files.update({f"outputs/{CLOSED}.svg": a.files.pop(f"outputs/{CLOSED}.svg.sealed")}),
        "in place of 'outputs/closed.svg.sealed'",
    ),
    "verdicts removed": (lambda a: a.files.pop(VERDICTS), "verdicts are missing"),
    "verdicts swapped": (lambda a: a.files.update({VERDICTS: a.files[f"verdicts/{WHOLE}.json"]}), "another output"),
    "verdicts changed": (lambda a: a.change_verdicts(HALF, won), "_win is stated as 0, but is 1"),
    "an answer left out": (lambda a: a.change_verdicts(HALF, lambda v: v["answers"].pop(0)), "task's checklist"),
    "a right answer": (
        lambda a: a.change_verdicts(HALF, lambda v: v["answers"][0].update(expected="x", given="x")),
        "task's checklist",
    ),
    "one order twice": (
        lambda a: a.change_verdicts(HALF, lambda v: v.update(aesthetic=v["aesthetic"][:1] * 2)),
        "both orders",
    ),
}


@pytest.mark.parametrize("what", [*CARELESS, *CAREFUL])
def test_an_altered_submission_is_refused_for_the_right_reason(judged, tmp_path, what):
    alter, reason = (CARELESS | CAREFUL)[what]
    altered = Altered.of(judged.submission)
    alter(altered)
    try:
        found = why_refused(judged, altered.save(tmp_path, cover_up=what in CAREFUL))
    except UserError as error:
        found = str(error)
    assert reason in found


def test_a_missing_damaged_or_oversized_archive_is_named(judged, tmp_path, monkeypatch):
    path = Altered.of(judged.submission).save(tmp_path)
    monkeypatch.setattr(archive, "MAX_BYTES", 100)
    assert "is larger than" in why_refused(judged, path)
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_BZIP2) as file:
        file.writestr(OUTPUT, b"")
    assert "not compressed as" in why_refused(judged, path)
    path.with_suffix(".zip").write_text("<html>")
    assert "not a zip archive" in why_refused(judged, path)
    path.with_suffix(".zip").unlink()
    assert "archive is missing" in why_refused(judged, path)


def test_a_copy_of_the_dataset_under_another_name_verifies_and_the_name_is_pointed_out(judged, tmp_path):
    write_dataset(four_tasks(), tmp_path, name="mine")
    found = verify(judged.submission.result, dataset=tmp_path)
    assert found.problems == []
    assert "calls this dataset dataset" in " ".join(found.lines())


def test_judging_afresh_exposes_the_verdicts_of_a_kinder_judge(judged, tmp_path):
    run = shutil.copytree(judged.run, tmp_path / "run")
    with ModelServer(scripted_judge(lambda *_: "cannot tell", lambda *_: "tie"), record=False) as kind:
        evaluate(judged.dataset, None, run, judge=kind.model(), workers=InProcess(), report=False)
    submitted = submit(run, dataset=judged.dataset).result
    with ModelServer(always_first, record=False) as other:
        assert "aesthetic_win is stated as 0.750, but judged afresh it is 0.375" in why_refused(
            judged, submitted, judge=other.model()
        )


def test_a_judge_that_is_another_or_gives_no_verdict_verifies_nothing(judged):
    with ModelServer(FAULTS["refusal"], record=False) as server:
        assert "Name the same one" in why_refused(judged, judged.submission.result, judge=server.model("other"))
        assert "no verdict on 3 of 4" in why_refused(judged, judged.submission.result, judge=server.model())


def test_a_judges_noise_is_not_taken_for_forgery_and_a_steady_gain_is():
    noise = random.Random(0)

    def inflated(gain):
        return compare_scores([(noise.random() < 0.5 + gain, noise.random() < 0.5) for _ in range(182)]).inflated

    assert sum(inflated(0) for _ in range(100)) <= 1
    assert sum(inflated(0.25) for _ in range(100)) >= 95


def test_the_command_asks_the_judge_again_though_eval_cached_its_replies_and_then_resumes(judged, monkeypatch, command):  # noqa: F811
    for name, value in (judged.server.environment | {"XDG_CACHE_HOME": str(judged.run.parent / "cache")}).items():
        monkeypatch.setenv(name, value)
    calls = [judged.server.calls]
    for _ in range(2):
        assert (
            "composite: 0.250; afresh 0.250"
            in command("verify", judged.submission.archive, "--judge", "scripted").stdout
        )
        calls.append(judged.server.calls)
    assert calls[0] < calls[1] == calls[2]
