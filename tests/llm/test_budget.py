from concurrent.futures import ThreadPoolExecutor

import pytest

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.llm.budget import Budget, BudgetSpent
from scidiagedit.llm.settings import Price
from tests.support.model_server import FAULTS, ModelServer, completion, error, together

PRICE = Price(10, 100)


def test_concurrent_calls_that_use_all_they_may_stay_within_the_limit():
    billed = []

    def greedy(request):
        usage = (len(request.text), request.body["max_completion_tokens"])
        billed.append(PRICE.of(*usage))
        return completion("ok", usage=usage)

    budget = Budget(5)
    with ModelServer(together(2, greedy), latency=0.1) as server, ThreadPoolExecutor(16) as threads:
        model = server.model(price=PRICE, budget=budget)
        calls = [threads.submit(model.ask, [f"question {n}"]) for n in range(32)]
        stopped = [call for call in calls if isinstance(call.exception(), StopRun)]
    assert 4.9 < sum(billed) <= 5
    assert budget.spent == pytest.approx(sum(billed))
    assert len(stopped) == 32 - len(billed)
    assert server.most_at_once > 1


def test_a_limit_without_a_price_refuses_to_start():
    with ModelServer() as server, pytest.raises(UserError, match="needs the price of scripted"):
        server.model(budget=Budget(1))


def test_cached_answers_are_free():
    with ModelServer() as server:
        server.model().ask(["old"])
        model = server.model(price=PRICE, budget=Budget(0))
        assert model.ask(["old"]) == "ok"
        with pytest.raises(BudgetSpent):
            model.ask(["new"])
    assert server.calls == 1


def long_answer(request):
    cap = request.body["max_completion_tokens"]
    return completion("whole", usage=(10, 20_000)) if cap >= 20_000 else completion("par", "length", (10, cap))


def test_the_budgets_cap_never_decides_an_answer():
    with ModelServer(long_answer) as server:
        with pytest.raises(BudgetSpent):
            server.model(price=PRICE, budget=Budget(1)).ask(["?"])
        assert server.model(price=PRICE, budget=Budget(10)).ask(["?"]) == "whole"


def test_the_cap_goes_by_the_name_that_the_server_knows():
    def answer(request):
        return "ok" if "max_tokens" in request.body else error(400, "Unknown field max_completion_tokens")

    with ModelServer(answer) as server:
        model = server.model(price=PRICE, budget=Budget(10))
        assert [model.ask([question]) for question in "ab"] == ["ok", "ok"]
    assert server.calls == 3


def test_a_reply_lost_on_the_way_is_charged_but_a_refused_request_is_not():
    budget = Budget(10)
    with ModelServer(first=[FAULTS["429"], FAULTS["truncated"]]) as server:
        server.model(price=Price(0, 100), budget=budget, parameters={"max_tokens": 1000}).ask(["?"])
    assert budget.spent == pytest.approx(0.1 + 0.01)
