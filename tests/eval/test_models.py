"""Runs whose editor and judge are a scripted server, over HTTP."""

import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from functools import partial

import pytest

from scidiagedit.core.errors import StopRun
from scidiagedit.core.files import cache_folder, digest
from scidiagedit.eval.dry_run import forecast
from scidiagedit.eval.records import Summary
from scidiagedit.eval.wording import forecast_lines
from scidiagedit.llm.budget import Budget, BudgetSpent
from scidiagedit.llm.settings import Price
from tests.support.agents import in_turn, renames
from tests.support.command import scidiagedit
from tests.support.editing import write
from tests.support.judges import always_first, fair, kind_of
from tests.support.model_server import FAULTS, ModelServer, together
from tests.support.runs import half_edit, results_in, three_tasks

# A reply of the scripted server then costs $0.10.
PRICE = Price(0, 1000)


def both(judge):
    return lambda request: judge(request) if request.images else half_edit(request)


def models(server, **settings):
    return {"editor_model": server.model("editor", **settings), "judge": server.model("judge", **settings)}


def scores_in(out):
    return [result.scores for result in results_in(out)]


def test_a_task_takes_an_edit_and_five_verdicts_and_a_second_run_takes_none(run):
    with ModelServer(both(together(4, always_first)), latency=0.05) as server:
        first = run("single-pass", concurrency=4, **models(server, cache=False, price=PRICE))
        assert (server.calls, server.most_at_once) == (18, 4)
        assert run("single-pass", **models(server, cache=False, price=PRICE)) == first
        assert server.calls == 18
    assert (first.edit_cost, first.judge_cost) == pytest.approx((0.3, 1.5))
    assert [first.scores[name].mean for name in ("verified", "instruction_win", "aesthetic_win")] == [0.5] * 3
    assert first.scores["composite"].mean == pytest.approx(first.scores["semantic"].mean / 2)


@pytest.mark.parametrize("editor", ["single-pass", "agent"])
def test_an_editors_replies_belong_to_its_run_and_the_judges_are_shared(run, tmp_path, editor):
    script = half_edit if editor == "single-pass" else in_turn(*renames(), "Done.")
    with ModelServer(script) as writer, ModelServer(always_first) as judge:
        again = partial(run, editor, limit=1, editor_model=writer.model(), judge=judge.model())
        again()
        once = writer.calls
        again(out=tmp_path / "another")
        assert (writer.calls, judge.calls) == (2 * once, 5)
        again(repeats=2)
        assert writer.calls == 3 * once
        again(reuse=False)
        assert (writer.calls, judge.calls) == (4 * once, 5)


def test_outputs_are_judged_again_without_editing_and_no_judge_gets_anothers_verdicts(run):
    with ModelServer(both(always_first)) as one, ModelServer(fair(three_tasks())) as other:
        biased = run("single-pass", limit=1, **models(one))
        strict = run(None, judge=other.model("judge"))
        run(None, judge=other.model("judge", parameters={"temperature": 0}))
        assert run(None, judge=one.model("judge")) == biased
    assert (one.calls, other.calls) == (6, 10)
    assert (biased.scores["aesthetic_win"].mean, strict.scores["aesthetic_win"].mean) == (0.5, 0)


def test_one_failing_reply_in_five_loses_no_task_and_changes_no_score(run, out):
    with ModelServer(both(always_first)) as clean, ModelServer(both(always_first), fault_rate=0.2, seed=1) as faulty:
        run("single-pass", **models(clean))
        expected = scores_in(out)
        summary = run("single-pass", **models(faulty))
    assert faulty.calls > clean.calls
    assert (scores_in(out), summary.failed, summary.partial) == (expected, 0, None)


def test_a_task_with_no_verdict_has_no_judged_score_and_only_its_missing_calls_are_made_again(run, out):
    judge, unlucky = fair(three_tasks()), three_tasks()[0].target_image

    def moody(request):
        return FAULTS["refusal"] if kind_of(request) == "aesthetic" and unlucky in request.images else judge(request)

    with ModelServer(moody) as server:
        summary = run("oracle", judge=server.model())
        assert (summary.unjudged, summary.failed, summary.scores["composite"].tasks) == (1, 0, 2)
        assert summary.scores["composite"].mean == 1 and "not judged" in summary.partial
        assert set(scores_in(out)[0]) == {"verified", "preserved", "structural", "solved", "editable"}
        server.answer, server.requests = judge, []
        summary = run(None, judge=server.model())
    assert [kind_of(request) for request in server.requests] == ["aesthetic"]
    assert (summary.unjudged, summary.partial, summary.scores["composite"].tasks) == (0, None, 3)


def test_a_failed_edit_scores_nothing_with_the_judge_but_is_never_its_whole_mean(run, out):
    editor = "cmd:grep -q Backbone instruction.txt && cp input.svg output.svg"
    with ModelServer(FAULTS["refusal"]) as server:
        assert "composite" not in run(editor, limit=2, judge=server.model()).scores
        server.answer = always_first
        assert run(None, judge=server.model()).scores["aesthetic_win"].mean == 0.25
    assert scores_in(out)[1].keys() == scores_in(out)[0].keys() and set(scores_in(out)[1].values()) == {0}


@pytest.mark.parametrize("fault", ["bad-key", "no-credit"])
@pytest.mark.parametrize("role", ["editor_model", "judge"])
def test_a_bad_key_or_an_empty_account_stops_at_once_and_scores_nothing(run, out, fault, role):
    with ModelServer(FAULTS[fault]) as server, pytest.raises(StopRun, match=r"refused the key|no credit"):
        run("identity" if role == "judge" else "single-pass", **{role: server.model()})
    assert (server.calls, results_in(out)) == (1, [])
    assert not (out / "summary.json").exists()


def test_a_run_stops_within_its_budget_and_goes_on_from_there(run, out):
    capped = {"price": PRICE, "parameters": {"max_tokens": 100}}
    with ModelServer(both(always_first), latency=0.02) as server:
        with pytest.raises(BudgetSpent, match=r"--max-cost 1\.05"):
            run("single-pass", concurrency=4, **models(server, budget=Budget(1.05), **capped))
        stopped = Summary.load(out / "summary.json")
        assert (server.calls, stopped.failed, stopped.scores["verified"].mean) == (10, 0, 0.5)
        assert stopped.partial and stopped.edit_cost + stopped.judge_cost == pytest.approx(1)
        assert run("single-pass", **models(server, **capped)).partial is None
    assert server.calls == 18


def test_what_a_plugin_reports_spending_counts_against_the_budget(run, out, tmp_path):
    code = "import time\nfrom scidiagedit import Edit\nedit = lambda asked: time.sleep(1) or Edit(asked.svg, cost=2)"
    with ModelServer(always_first) as server, pytest.raises(BudgetSpent):
        judge = server.model(budget=Budget(5), price=Price(0, 0))
        run(str(write(tmp_path / "dear.py", code)), judge=judge, concurrency=3)
    assert Summary.load(out / "summary.json").edit_cost == 4


def test_a_dry_run_foresees_the_calls_and_makes_none(run, dataset, out):
    with ModelServer(both(always_first)) as server:
        before = forecast(dataset, "single-pass", out, **models(server, price=Price(5, 25)))
        assert (server.calls, out.exists()) == (0, False)
        run("single-pass", limit=1, **models(server))
        after = forecast(dataset, "single-pass", out, **models(server))
    assert (before.editor.calls, before.judge.calls, after.editor.calls, after.judge.calls) == (3, 15, 2, 10)
    assert before.judge.cost == pytest.approx((5 * before.judge.input_tokens + 25 * before.judge.output_tokens) / 1e6)
    assert before.judge.cost > 0 and after.judge.cost is None
    assert "In all: 18 calls" in "".join(forecast_lines(before)) and "give --price" in "".join(forecast_lines(after))


def test_a_limit_on_cost_needs_a_price(dataset, out):
    with ModelServer() as server:
        arguments = ("eval", dataset, "--editor", "identity", "--judge", "j", "--max-cost", 1, "--out", out)
        done = scidiagedit(*arguments, env=os.environ | server.environment, check=False)
    assert done.returncode == 1 and "needs the price of j" in done.stderr
    assert (server.calls, out.exists()) == (0, False)


def test_a_run_that_is_killed_and_then_interrupted_repeats_no_finished_call(dataset, out):
    answered, hanging, release, quota = Counter(), threading.Event(), threading.Event(), [0]

    def answer(request):
        if answered.total() >= quota[0]:
            hanging.set()
            release.wait()
            return FAULTS["dropped"]
        answered[digest(request.body)] += 1
        return both(always_first)(request)

    with ModelServer(answer) as editor, ModelServer(answer) as judge:
        own = {"SCIDIAGEDIT_JUDGE_BASE_URL": judge.url, "SCIDIAGEDIT_JUDGE_API_KEY": "sk-the-judges-own-key"}
        environment = os.environ | editor.environment | own
        arguments = ["eval", dataset, "--editor", "single-pass", "--model", "e", "--judge", "j", "--out", out]
        arguments += ["--limit", "2", "--concurrency", "1", "--jobs", "1"]
        try:
            for quota[0], sent, status in ((1, signal.SIGKILL, -9), (5, signal.SIGINT, 130)):
                with subprocess.Popen([sys.executable, "-m", "scidiagedit", *arguments], env=environment) as process:
                    assert hanging.wait(300)
                    process.send_signal(sent)
                assert process.returncode == status and not (out / "summary.json").exists()
                hanging.clear()
            quota[0] = 100
            done = scidiagedit(*arguments, env=environment)
        finally:
            release.set()
    assert list(answered.values()) == [1] * 12
    assert "aesthetic_win" in done.stdout and str(out / "report.html") in done.stdout
    assert {request.headers["authorization"] for request in judge.requests} == {"Bearer sk-the-judges-own-key"}
    assert {request.body["model"] for request in editor.requests} == {"e"}
    files = [path for folder in (out, cache_folder("")) for path in folder.rglob("*") if path.is_file()]
    assert not any(key in path.read_bytes() for path in files for key in (b"sk-the-judges", b"sk-scripted"))
