"""`admit` and `publish`, and the steps of the workflows that call them, in clones on this machine."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.push import push
from scidiagedit.leaderboard import pull_request, verify
from tests.support.hub import hub  # noqa: F401
from tests.support.in_process import command  # noqa: F401
from tests.support.made_up_runs import made_up_run
from tests.support.manual import ROOT
from tests.support.plain_tasks import plain_task
from tests.support.submissions import typed_up

# ruff: noqa: F811
pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

RESULTS = Path("leaderboard/results")
LISTING = Path("leaderboard/datasets.txt")
WORKFLOWS = {path.stem: yaml.safe_load(path.read_text()) for path in (ROOT / ".github/workflows").iterdir()}


def git(*arguments):
    settings = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    return subprocess.check_output(["git", *settings, *map(str, arguments)], text=True).strip()


def commit():
    git("add", "--all")
    git("commit", "--quiet", "--message", "A change")
    return git("rev-parse", "HEAD")


@pytest.fixture(autouse=True)
def clone(unjudged, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    (tmp_path / "clone" / RESULTS).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "clone")
    LISTING.write_text(f"\ufeff# Invented.\r\n\r\n{unjudged.dataset}  # the only one\r\n")
    (RESULTS / "earlier.txt").write_text("merged before")
    git("init", "--quiet", "--initial-branch", "main")
    commit()


def add(submission):
    return [Path(shutil.copy(path, RESULTS)) for path in (submission.result, submission.archive)]


def proposed(change):
    git("switch", "--quiet", "--create", "proposal")
    change()
    commit()
    git("switch", "--quiet", "main")
    return "proposal"


def step(workflow, job, name, **environment):
    """Run a step as GitHub does."""
    (script,) = (each["run"] for each in WORKFLOWS[workflow]["jobs"][job]["steps"] if each.get("name") == name)
    environment = os.environ | environment | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    line = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(line, env=environment, capture_output=True, text=True, check=False)


def published():
    boards = json.loads(Path("site/leaderboard.json").read_text())["boards"]
    return {row["name"]: row["verification"] for board in boards for row in board["rows"]}


def test_an_honest_submission_is_admitted_though_main_has_moved_on(unjudged, command):
    branch = proposed(lambda: add(unjudged.submission))
    Path("notes.txt").write_text("later")
    commit()
    assert "json: accepted" in command("admit", branch).stdout
    assert not list(RESULTS.glob("*.json"))


def link(submission):
    result, _ = add(submission)
    result.unlink()
    result.symlink_to(submission.result)


REFUSED = {
    "typed up": (lambda s: typed_up(s).save(RESULTS, cover_up=True), "is stated as 1"),
    "no archive": (lambda s: add(s)[1].unlink(), "it lacks"),
    "no result": (lambda s: add(s)[0].write_text("{"), "is damaged"),
    "a link": (link, "it changes"),
    "code": (lambda s: (add(s), Path("setup.py").touch()), "it changes setup.py"),
    "its own dataset": (lambda s: (add(s), LISTING.write_text("other/dataset")), "it changes leaderboard/datasets"),
    "a removal": (lambda s: (add(s), (RESULTS / "earlier.txt").unlink()), "it changes"),
    "a run": (lambda s: made_up_run(RESULTS / "mine.json", [1]), "it changes"),
    "a name that speaks": (lambda s: (RESULTS / "\n::error::##[x]<img>.json").touch(), r"::error::\#\#\[x\]&lt;img"),
}


@pytest.mark.parametrize("what", REFUSED)
def test_anything_else_is_refused_in_plain_text(unjudged, command, what):
    change, reason = REFUSED[what]
    done = command("admit", proposed(lambda: change(unjudged.submission)), check=False)
    assert (done.returncode, "not accepted" in done.stdout, reason in done.stdout) == (1, True, True)
    assert all(line.startswith(("### ", "- ")) for line in done.stdout.splitlines() if line)


def test_a_large_file_an_unlisted_dataset_and_an_unknown_commit_are_named(unjudged, command, monkeypatch, tmp_path):
    branch = proposed(lambda: add(unjudged.submission))
    command("verify", unjudged.submission.result, "--dataset", unjudged.dataset)
    write_dataset([plain_task()], tmp_path / "other")
    LISTING.write_text("../../other")
    assert "none of this leaderboard's" in command("admit", branch, check=False).stdout
    monkeypatch.setattr(pull_request, "LARGEST_FILE", 100)
    assert "is larger than" in command("admit", branch, check=False).stdout
    assert "has fetched the commit" in command("admit", "unknown", check=False).stderr


def test_the_site_ranks_what_it_has_verified_and_keeps_that_when_the_scorer_changes(unjudged, command, monkeypatch):
    add(unjudged.submission)
    typed_up(unjudged.submission).save(RESULTS, cover_up=True)
    made_up_run(RESULTS / "planted.json", [1])
    line = ("publish", "leaderboard", "--out", "site", "--receipts", "receipts")
    for _ in range(2):
        command(*line)
        assert published() == {"Honest": "recomputed", "Forged": None}
        monkeypatch.setattr(verify, "has_this_scorer", lambda _: False)
    shutil.rmtree("receipts")
    command(*line)
    assert published() == {"Honest": None, "Forged": None}


def test_a_judged_result_is_judged_again_for_the_site(judged, command, monkeypatch):
    add(judged.submission)
    LISTING.write_text(str(judged.dataset))
    for name, value in judged.server.environment.items():
        monkeypatch.setenv(name, value)
    for judge, verification in (("another", None), ("scripted", "judged again")):
        command("publish", "leaderboard", "--out", "site", "--judge", judge)
        assert published() == {"My editor": verification}


def test_a_dataset_is_fetched_from_the_hub_and_without_it_no_site_is_built(unjudged, command, hub, tmp_path):
    add(unjudged.submission)
    LISTING.write_text("lab/figures")
    done = command("publish", "leaderboard", "--out", "site", check=False)
    assert (done.returncode, Path("site").exists()) == (1, False)
    assert "lists lab/figures, which cannot be had" in done.stderr
    write_dataset(Dataset.open(unjudged.dataset).tasks(), tmp_path / "copy")
    push(tmp_path / "copy", "lab/figures")
    command("publish", "leaderboard", "--out", "site")
    assert published() == {"Honest": "recomputed"}


def test_the_workflows_steps_refuse_a_pull_request_with_the_bases_files(unjudged, tmp_path):
    git("merge", "--quiet", "--no-ff", "--message", "Merge", proposed(lambda: Path("setup.py").touch()))
    merge, summary = git("rev-parse", "HEAD"), tmp_path / "summary"
    assert step("admit", "admit", "Leave the merge commit for its base").returncode == 0
    assert not Path("setup.py").exists()
    assert step("admit", "admit", "Verify", GITHUB_SHA=merge, GITHUB_STEP_SUMMARY=str(summary)).returncode == 1
    assert "it changes setup.py" in summary.read_text()


def test_the_workflows_steps_build_the_site_and_record_the_receipts(unjudged, tmp_path, monkeypatch):
    add(unjudged.submission)
    assert step("publish", "build", "Build", JUDGE_OPTIONS="").returncode == 0
    assert published() == {"Honest": "recomputed"}
    origin = Path.cwd()
    git("branch", "receipts")
    git("clone", "--quiet", "--branch", "receipts", origin, tmp_path / "second job")
    monkeypatch.chdir(tmp_path / "second job")
    for _ in range(2):
        assert step("publish", "record", "Record", RUNNER_TEMP=str(origin)).returncode == 0
    (receipt,) = (origin / "receipts").iterdir()
    assert git("-C", origin, "diff", "--name-only", "main", "receipts", "--") == receipt.name


def test_no_job_that_opens_a_submission_may_write_and_no_script_is_built_from_an_event():
    admit, publish = WORKFLOWS["admit"], WORKFLOWS["publish"]
    # YAML reads the key `on` as true.
    assert (list(admit[True]), admit["permissions"]) == (["pull_request"], {"contents": "read"})
    assert "secrets." not in json.dumps(admit["jobs"])
    assert publish["jobs"]["build"]["permissions"] == {"contents": "read"}
    steps = (each for workflow in WORKFLOWS.values() for job in workflow["jobs"].values() for each in job["steps"])
    assert not [each for each in steps if "${{" in each.get("run", "")]
