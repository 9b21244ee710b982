import pytest

from scidiagedit.llm.budget import Budget
from scidiagedit.llm.failures import BadReply, Rejected, Unavailable
from scidiagedit.llm.settings import CAP_FIELDS, Price
from tests.support.model_server import ModelServer, completion, error

REFUSALS = [
    "max_tokens is too large: {cap}. This model supports at most 6000 completion tokens, whereas you provided {cap}.",
    "max_tokens: {cap} > 6,000, which is the maximum allowed number of output tokens for model-20260101",
    "maxOutputTokens is {cap}, but the supported range is from 1 (inclusive) to 6001 (exclusive)",
    "'max_tokens' is too large: {cap}. The maximum context length is 8192 tokens, and you sent 2192 input tokens",
    "The maximum context length is 7000 tokens. You requested {total} tokens (1000 in the messages, {cap} to write).",
]


def writer(tokens, *, default=None, limit=None, refusal=REFUSALS[0], clamp=None, reads=CAP_FIELDS):
    """A model that wants to write so many tokens, behind a server with a default cap, a limit or a clamp."""

    def answer(request):
        cap = next((request.body[name] for name in reads if name in request.body), None)
        if cap and limit and cap > limit:
            return error(400, refusal.format(cap=cap, total=cap + 1000))
        written = min(filter(None, (tokens, cap or default, limit, clamp)))
        return (
            completion("whole", usage=(10, tokens)) if written == tokens else completion("p", "length", (10, written))
        )

    return answer


def budgeted():
    return {"price": Price(1, 1), "budget": Budget(10)}


@pytest.mark.parametrize("refusal", REFUSALS)
@pytest.mark.parametrize("settings", [dict, budgeted, lambda: {"parameters": {"max_tokens": 16000}}])
def test_a_cap_is_fitted_to_the_limit_that_the_server_names(refusal, settings):
    with ModelServer(writer(5999, default=4096, limit=6000, refusal=refusal)) as server:
        assert server.model(**settings()).ask(["?"]) == "whole"


def test_a_limit_that_is_not_named_is_searched_for():
    with ModelServer(writer(3000, limit=4096, refusal="max_tokens is out of range")) as server:
        assert server.model(**budgeted()).ask(["?"]) == "whole"
        server.answer = writer(5000, limit=6000, refusal="max_tokens is out of range")
        with pytest.raises(Unavailable):
            server.model(**budgeted()).ask(["Longer."])


@pytest.mark.parametrize("reads", [CAP_FIELDS, ["max_tokens"]])
def test_a_gateways_own_cap_is_lifted_and_then_costs_no_more_calls(reads):
    with ModelServer(writer(9000, default=4096, reads=reads)) as server:
        model = server.model()
        assert model.ask(["a"]) == "whole"
        before = server.calls
        assert model.ask(["b"]) == "whole"
    assert server.calls == before + 1
    assert not any("briefly" in request.text for request in server.requests)


@pytest.mark.parametrize("settings", [dict, budgeted, lambda: {"parameters": {"max_tokens": 16000}}])
def test_a_cap_that_cannot_be_lifted_is_not_the_models_failure(settings):
    with ModelServer(writer(9000, clamp=4096)) as server, pytest.raises(Unavailable, match="max_tokens=4096"):
        server.model(**settings()).ask(["?"])
    assert server.calls <= 3


@pytest.mark.parametrize("refusal", [REFUSALS[0], REFUSALS[3]])
@pytest.mark.parametrize("settings", [dict, budgeted])
def test_a_reply_that_fills_the_models_own_limit_is_its_failure(refusal, settings):
    with ModelServer(writer(10**7, limit=6000, refusal=refusal)) as server, pytest.raises(BadReply) as failure:
        server.model(**settings()).ask(["?"])
    assert failure.value.cut_off


def test_a_model_that_never_stops_is_not_given_ever_more():
    with ModelServer(writer(10**7, default=4096)) as server, pytest.raises(BadReply):
        server.model().ask(["?"])
    assert server.calls == 5


def test_an_input_that_is_too_long_for_any_cap_fails_one_call():
    too_long = error(400, "The maximum context length is 8192 tokens, and your request has 9000 input tokens")
    with ModelServer(too_long) as server:
        model = server.model(**budgeted())
        with pytest.raises(Rejected):
            model.ask(["?"])
        server.answer = "ok"
        model.ask(["?"])
    assert server.requests[-1].body["max_completion_tokens"] == 8192


def test_the_users_cap_goes_by_the_name_that_the_server_knows():
    refusal = error(400, "'max_tokens' is not for m-2026. Use 'max_completion_tokens' instead.", param="max_tokens")
    with ModelServer(lambda request: refusal if "max_tokens" in request.body else "ok") as server:
        assert server.model(parameters={"max_tokens": 500}).ask(["?"]) == "ok"
    assert server.requests[-1].body["max_completion_tokens"] == 500
