"""The package as pip installs it. Its dependencies are this environment's, so nothing is downloaded."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scidiagedit.core.bundled import FOLDER, manifest
from scidiagedit.eval.scoring import checks_id
from tests.support.manual import ROOT


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_of(package):
    paths = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts}


def pip(action, *arguments):
    command = sys.executable, "-m", "pip", "--isolated", action, "--no-deps", "--no-index", "--no-build-isolation"
    run(*command, *arguments, env=os.environ | {"SCIDIAGEDIT_THIRD_PARTY": str(FOLDER)})


def from_a_wheel():
    pip("wheel", "--no-cache-dir", "--wheel-dir", "dist", ROOT)
    return next(Path("dist").glob("*.whl")), files_of(ROOT / "scidiagedit")


def from_git():
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    committed = run("git", "ls-tree", "-r", "--name-only", "HEAD", cwd=ROOT / "scidiagedit")
    bundled = {file.path.relative_to(ROOT / "scidiagedit") for file in manifest()}
    return f"git+{ROOT.as_uri()}", set(map(Path, committed.splitlines())) | bundled


@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_an_install_holds_every_template_prompt_skill_and_sample_and_runs(source, home):
    requirement, expected = source()
    pip("install", "--no-cache-dir", "--no-compile", "--target", "lib", requirement)
    assert files_of(home / "lib/scidiagedit") == expected
    assert {".html", ".txt", ".md", ".gz", ".pdf", ".ttf", ".csv", ".typed"} <= {path.suffix for path in expected}

    asked = "from scidiagedit.eval import scoring; print(scoring.__file__, scoring.checks_id())"
    installed = run(sys.executable, "-c", asked, env=os.environ | {"PYTHONPATH": "lib"})
    assert installed.startswith(str(home / "lib"))
    # The last commit may be behind the files here.
    assert source is from_git or installed.endswith(f"{checks_id()}\n")

    skill = next((home / "lib").rglob("SKILL.md"))
    skill.write_text(f"{skill.read_text()}From the installed copy.\n")
    run(sys.executable, "lib/bin/scidiagedit", "skill", "--out", "skills", env=os.environ | {"PYTHONPATH": "lib"})
    assert "From the installed copy." in next(home.glob("skills/*/SKILL.md")).read_text()


def test_a_plain_install_has_at_most_80_distributions_and_none_of_those_that_files_are_bundled_from():
    waiting = list(map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
    names = {"scidiagedit"}
    while waiting:
        wanted = waiting.pop()
        names.add(canonicalize_name(wanted.name))
        for each in map(Requirement, requires(wanted.name) or ()):
            if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in wanted.extras or [""]):
                waiting += [each] * (canonicalize_name(each.name) not in names or bool(each.extras))
    assert len(names) <= 80 and not names & {file.distribution for file in manifest()}
