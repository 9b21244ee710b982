import json
import shutil
from pathlib import Path

import pytest

import scidiagedit as sde
from tests.support.manual import code, save_files


def test_the_demo_scores_the_author_1_the_input_0_and_the_rules_between(after_demo):
    (board,) = json.loads((after_demo / "demo-output/site/leaderboard.json").read_text())["boards"]
    scores = {row["name"]: row["scores"]["structural"]["mean"] for row in board["rows"]}
    assert scores["oracle"] == 1 > scores["rules"] > scores["identity"] == 0
    (sloppy,) = (row["scores"] for row in board["rows"] if row["name"] == "sloppy")
    assert sloppy["solved"]["mean"] == 0 < sloppy["preserved"]["mean"] < 1
    assert not any(row["failures"] for row in board["rows"])
    assert (board["dataset"]["tasks"], board["dataset"]["origin"]) == (2, "invented")
    printed = (after_demo / "printed.txt").read_text()
    assert "not real papers" in " ".join(printed.split())
    assert "Open demo-output/site/index.html" in printed


def test_the_readmes_editor_is_scored_submitted_verified_and_ranked(after_demo, home, command):
    shutil.copytree(after_demo / "demo-output/dataset", "dataset")
    save_files("README.md", home)
    assert len(Path("my_editor.py").read_text().splitlines()) <= 10
    lines = (line.partition("#")[0].split() for block in code("README.md", "sh") for line in block.splitlines())
    steps = [words[1:] for words in lines if words[1:2] in (["eval"], ["leaderboard"], ["submit"], ["verify"])]
    printed = {
        step[0]: command(*(word.replace("runs/*", "runs/mine") for word in step)).stdout
        for step in steps
        if "--judge" not in step
    }
    assert ": accepted" in printed["verify"]
    mean = json.loads(Path("runs/mine/summary.json").read_text())["scores"]["structural"]["mean"]
    assert 0 < mean < 1
    assert all(f"{mean:.3f}" in printed[step] for step in ("eval", "leaderboard", "verify"))
    assert "my_editor" in Path("site/index.html").read_text()


def test_the_python_pages_examples_run_as_they_stand(after_demo, home):
    shutil.copytree(after_demo / "demo-output", "demo-output")
    save_files("README.md", home)
    names = {}
    for example in save_files("docs/python.md", home):
        if "judge=" not in example:
            exec(example, names)
    (board,) = names["site"].leaderboard.boards
    assert [row.name for row in board.rows if row.name != "sloppy"] == ["oracle", "rules", "My editor", "identity"]
    assert (
        next(x for x in board.rows if x.name == "My editor").scores["structural"]
        == names["summary"].scores["structural"]
    )
    typed = json.loads(Path("runs/typed/summary.json").read_text())
    assert (typed["editor"], typed["failed"], typed["edit_cost"]) == ("typed_editor", 0, 0)

    result = names["submission"].result
    result.write_text(result.read_text().replace("My editor", "Their editor"))
    with pytest.raises(sde.UserError, match="is rejected"):
        sde.verify(result)
