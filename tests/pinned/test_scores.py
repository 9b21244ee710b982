import json

import pytest

from tests.pinned.pin import FILE, identity, moves, pin, scored


def test_the_invented_outputs_score_as_pinned():
    assert moves(json.loads(FILE.read_bytes())["outputs"], scored()) == {}, "If that is meant, run `make pin`."


def test_the_scores_were_pinned_by_this_scorer():
    assert json.loads(FILE.read_bytes())["identity"] == identity(), "Runs will start a new table. Run `make pin`."


def test_a_score_cannot_be_moved_under_the_same_identity(tmp_path):
    def rows(score, given="a"):
        return {"one": {"given": given, "scores": {"solved": score}, "failed": []}}

    path = tmp_path / "scores.json"
    pin(path, "first", rows(1))
    with pytest.raises(SystemExit, match="identity did not"):
        pin(path, "first", rows(0))
    pin(path, "second", rows(0))
    pin(path, "second", rows(1, given="another output"))
    assert json.loads(path.read_bytes()) == {"identity": "second", "outputs": rows(1, given="another output")}
