import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.arxiv import Arxiv
from tests.support.command import scidiagedit
from tests.support.in_process import command  # noqa: F401 (a fixture)
from tests.support.papers import chain_pdf

EVERY_HELP = """
import sys
import scidiagedit
from typer.main import get_command
from scidiagedit.cli.main import commands

group = get_command(commands())
for name in group.commands:
    assert group([name, "--help"], standalone_mode=False) == 0
print(len(group.commands), *{name.partition(".")[0] for name in sys.modules}, file=sys.stderr)
"""
HEAVY = {"numpy", "pandas", "pyarrow", "datasets", "pymupdf", "openai", "PIL", "lxml", "requests", "uvicorn"}


def test_every_command_has_help_that_imports_no_heavy_library():
    done = subprocess.run([sys.executable, "-c", EVERY_HELP], capture_output=True, text=True, check=True)
    count, *modules = done.stderr.split()
    assert done.stdout.count("Usage:") == int(count) > 20
    assert not HEAVY & set(modules)


def test_with_no_command_it_lists_them_and_it_tells_its_version(command):  # noqa: F811
    assert "Get a benchmark" in command().stdout
    assert command("--version").stdout.startswith("scidiagedit 0.")


@pytest.mark.parametrize(
    ("line", "status", "named"),
    [
        ("evl", 2, "Did you mean 'eval'"),
        ("eval dataset", 2, "--out"),
        ("eval dataset --out run --editr rules", 2, "--editor"),
        ("eval dataset --out run --limit 0", 2, "--limit"),
        ("eval dataset --out run --editor rules", 1, "there is no dataset at dataset"),
        ("eval dataset --out run --judge J", 1, "OPENAI_BASE_URL"),
        ("eval dataset --out run --price 5", 1, "like 2.5/10"),
        ("build nothing --out dataset", 1, "nothing is not a file"),
        ("mine nothing --out work", 1, "nothing is not a file"),
        ("rebuild ids.txt --out work", 1, "ids.txt is not a file"),
        ("annotate work", 1, "work is not a work folder"),
        ("export work --out dataset", 1, "work is not a work folder"),
        ("import nothing --out dataset", 1, "nothing is not a folder"),
        ("inputs dataset --out files", 1, "there is no dataset at dataset"),
        ("study one two", 1, "one is not a run"),
        ("submit run", 1, "run is not a run"),
        ("verify result.json", 1, "no result file at result.json"),
        ("leaderboard run --out site", 1, "run"),
        ("draw --model M --out diagrams", 1, "--examples"),
        ("demo --out file", 1, "file"),
    ],
)
def test_a_mistake_in_use_is_one_line_and_leaves_nothing(line, status, named, command, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    done = command(*line.split(), check=False)
    (said,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout, said[:7]) == (status, "", "error: ")
    assert named in said
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_diff_prints_only_json_though_the_pdf_library_has_complaints(tmp_path):
    for name, last in (("before", "Answer"), ("after", "Summary")):
        damaged = chain_pdf(["Tokens", last]).replace(b"startxref", b"startxxxx")
        (tmp_path / f"{name}.pdf").write_bytes(damaged)
    printed = json.loads(scidiagedit("diff", "before.pdf", "after.pdf", "--json", cwd=tmp_path).stdout)
    assert printed["verdict"] == "edited"
    assert [(c["type"], c["old_text"], c["new_text"]) for c in printed["claims"]] == [("relabel", "Answer", "Summary")]


def test_ctrl_c_ends_a_build_that_is_waiting_for_arxiv(tmp_path):
    asked, over = threading.Event(), threading.Event()
    line = [sys.executable, "-m", "scidiagedit", "build", "2401.00003", "--out", tmp_path / "dataset"]

    def hang(answer):
        asked.set()
        over.wait(120)

    with Arxiv() as arxiv:
        arxiv.fail(".", hang)
        with subprocess.Popen(line, env=os.environ | arxiv.environment, stderr=subprocess.PIPE, text=True) as build:
            try:
                assert asked.wait(60)
                build.send_signal(signal.SIGINT)
                said = build.communicate(timeout=30)[1]
            finally:
                over.set()
                build.kill()
    assert (build.returncode, said.strip()) == (130, "Stopped. Finished work is kept: run this again to go on.")
