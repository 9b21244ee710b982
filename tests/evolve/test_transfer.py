import pytest

from scidiagedit.cli.models import Models
from scidiagedit.core.errors import UserError
from scidiagedit.editors.agent.skill import Origin, Skill
from scidiagedit.evolve.plan import Running
from scidiagedit.evolve.transfer import transfer
from scidiagedit.evolve.transfer_table import Table
from scidiagedit.llm.settings import Price
from tests.evolve.conftest import PAPERS
from tests.support.agents import FRONT_MATTER, write_skill


def evolved(folder, model, rule, papers=PAPERS["train"]):
    Skill({"SKILL.md": FRONT_MATTER + rule}, Origin(papers=papers, model=model, dataset="d")).save(folder)
    return folder


def test_each_backbone_is_run_with_no_skill_its_own_and_the_others(dataset, agent, quick, tmp_path):
    skills = [evolved(tmp_path / "a", "big", "Remove notes."), evolved(tmp_path / "b", "org/s|m", "Remove titles.")]
    models = [agent.model("big"), agent.model("org/s|m")]
    table = transfer(dataset, skills, models, tmp_path / "out", Running(jobs=1))
    kinds = ["none", "starting", "own", "transferred"]
    assert [(row.backbone, row.kind) for row in table.rows] == [(m.name, kind) for m in models for kind in kinds]
    gains = [row.over_none["structural"] for row in table.rows if row.kind in ("own", "transferred")]
    assert [(gain.mean > 0, gain.mean < 0) for gain in gains] == [
        (True, False),
        (False, True),
        (False, True),
        (True, False),
    ]
    none, _, own, _ = (row.scores["structural"] for row in table.rows[:4])
    assert (gains[0].mean, gains[0].tasks) == (pytest.approx(own.mean - none.mean), 2)
    assert Table.load(tmp_path / "out" / "transfer.json") == table
    text = (tmp_path / "out" / "transfer.md").read_text()
    assert all(part in text for part in ("split test, 2 tasks", r"org/s\|m", f"+{gains[0].mean:.3f} (no interval)"))
    assert {(gain.low, gain.high) for gain in gains} == {(-1, 1)}


def test_a_skill_that_met_the_test_papers_is_refused_before_anything_is_spent(dataset, agent, quick, tmp_path):
    for skill, problem in (
        (evolved(tmp_path / "a", "big", "", PAPERS["test"]), "was evolved on"),
        (write_skill(tmp_path / "b"), "was not evolved"),
    ):
        with pytest.raises(UserError, match=problem):
            transfer(dataset, [skill], [agent.model("big")], tmp_path / "out", Running())
    assert agent.calls == 0


def test_each_backbone_can_have_its_own_price_and_options(agent, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", agent.url)
    models = Models(["1/2", "Big-5.5=5/25"], ["Big-5.5.seed=3"], names=["Big-5.5", "small"])
    big, small = (models.settings("editor", name) for name in ("Big-5.5", "small"))
    assert (big.price, big.parameters, small.price, small.parameters) == (Price(5, 25), {"seed": 3}, Price(1, 2), {})
