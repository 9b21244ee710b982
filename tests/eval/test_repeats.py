import shutil
from statistics import stdev

import pytest

import scidiagedit as sde
from scidiagedit.core.errors import UserError
from scidiagedit.eval.dry_run import forecast
from scidiagedit.eval.wording import summary_lines
from tests.support.editing import write
from tests.support.runs import TASK_IDS, three_tasks

FIRST, SECOND, _ = TASK_IDS
# It follows a script for each task, one letter a try: solved, unedited, or an outage.
PLUGIN = """
    from pathlib import Path
    from scidiagedit import Edit, Unavailable

    def edit(request):
        script = Path(__file__).with_name(f"{request.task_id}.txt")
        now, rest = script.read_text()[0], script.read_text()[1:]
        script.write_text(rest)
        if now == "!":
            raise Unavailable
        return Edit(script.with_suffix(".svg") if now == "s" else request.svg, cost=1)
"""


def scripted(folder, *scripts):
    for task, script in zip(three_tasks(), scripts, strict=False):
        write(folder / f"{task.task_id}.txt", script)
        write(folder / f"{task.task_id}.svg", task.target.svg)
    return str(write(folder / "plugin.py", PLUGIN))


def test_repeats_give_the_spread_and_pass_at_k_and_the_first_is_the_run(run, dataset, out, tmp_path):
    editor = scripted(tmp_path / "editor", "uss", "uus")
    assert forecast(dataset, editor, out, limit=2, repeats=3).to_edit == 6
    summary = run(editor, limit=2, repeats=3)
    solved = summary.repeats.scores["solved"]
    assert (solved.means, solved.sd, solved.overall.mean) == ((0, 0.5, 1), stdev([0, 0.5, 1]), 0.5)
    assert [each.mean for each in summary.repeats.pass_at.values()] == pytest.approx([0.5, 5 / 6, 1])
    assert (summary.scores["solved"].mean, summary.edit_cost, summary.repeats.edit_cost) == (0, 2, 6)
    assert "pass@2 0.833" in " ".join("\n".join(summary_lines(summary, out)).split())
    assert sde.run_table(out).groupby("repeat")["solved"].mean().tolist() == [0, 0.5, 1]
    assert sde.compare(out, out / "repeats" / "3").table["difference"].tolist() == pytest.approx([-1 / 3, -2 / 3])
    shutil.rmtree(tmp_path / "editor")
    assert run(None) == summary


def test_an_unfinished_repeat_is_resumed_and_a_new_round_takes_nothing_from_an_old_one(run, tmp_path):
    editor = scripted(tmp_path, "ssuu", "s!suu")
    repeats = run(editor, limit=2, repeats=2).repeats
    assert (repeats.partial, repeats.pass_at[2].tasks) == ("1 of 2 tasks lack scores in some repeat", 1)
    assert run(editor, limit=2, repeats=2).repeats.scores["solved"].means == (1, 1)
    assert run(editor, limit=2, repeats=2).repeats.scores["solved"].means == (0, 0)


def test_a_folder_is_not_repeated(run, tmp_path):
    with pytest.raises(UserError, match="cannot be repeated"):
        run(f"folder:{tmp_path}", repeats=2)
