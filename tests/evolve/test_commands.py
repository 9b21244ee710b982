from scidiagedit.editors.agent.skill import STARTING_SKILL, Skill
from tests.evolve.conftest import AGENT
from tests.support.agents import appends
from tests.support.in_process import command  # noqa: F401


def test_the_commands_of_the_manual_lead_from_the_starting_skill_to_the_table(
    command,  # noqa: F811
    dataset,
    agent,
    quick,
    tmp_path,
    monkeypatch,
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", agent.url)
    agent.answer = lambda request: AGENT(request) if request.tools else appends("Remove notes.")
    command("skill", "--out", "skills")
    start = tmp_path / "skills" / STARTING_SKILL.name
    assert Skill.load(start) == Skill.load(STARTING_SKILL)
    assert "exists" in command("skill", "--out", "skills", check=False).stderr

    evolve = ("evolve", dataset, "--out", "mine", "--model", "m", "--skill", start, "--epochs", 1, "--price", "5/25")
    assert "To do: 1 of 1 steps, in which the agent edits 4 figures." in command(*evolve, "--dry-run").stdout
    assert agent.calls == 0
    assert "could pass --max-cost" in command(*evolve, "--max-cost", 0.01, check=False).stderr
    assert "Best: candidate 1" in command(*evolve, "--max-cost", 20).stdout

    transfer = ("transfer", dataset, "mine", "--out", "table", "--model", "n", "--no-starting-skill")
    assert "8 edits, in 4 runs" in command(*transfer, "--dry-run").stdout
    assert "| n | transferred from m | +0." in " ".join(command(*transfer).stdout.split())
