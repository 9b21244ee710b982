import pickle

import pytest

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.core.files import cache_folder
from scidiagedit.llm.model import Model
from scidiagedit.llm.settings import ModelSettings
from tests.support.model_server import ModelServer, Raw, error

SHARED, OWN = "sk-shared-secret", "sk-judges-secret"


@pytest.fixture
def shared(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", SHARED)
        yield server


def ask(role):
    return Model(ModelSettings.for_role(role, "scripted")).ask(["?"])


@pytest.mark.parametrize("own_key", [OWN, ""])
def test_each_endpoint_gets_only_its_own_credentials(shared, monkeypatch, own_key):
    with ModelServer() as own:
        monkeypatch.setenv("SCIDIAGEDIT_JUDGE_BASE_URL", own.url)
        monkeypatch.setenv("SCIDIAGEDIT_JUDGE_API_KEY", own_key)
        for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
            monkeypatch.setenv(name, SHARED)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Api-Key: {SHARED}\nauthorization: Bearer {SHARED}")
        ask("judge")
        ask("editor")
    assert own.requests[0].headers["authorization"] == f"Bearer {own_key or 'none'}"
    assert SHARED not in str(own.requests[0])
    assert shared.requests[0].headers["x-api-key"] == SHARED
    assert OWN not in str(shared.requests[0])


def test_a_roles_key_without_its_address_goes_nowhere(shared, monkeypatch):
    monkeypatch.setenv("SCIDIAGEDIT_JUDGE_API_KEY", OWN)
    with pytest.raises(UserError, match="SCIDIAGEDIT_JUDGE_BASE_URL is not"):
        ask("judge")
    assert shared.calls == 0


def test_a_redirect_is_not_followed(shared):
    with ModelServer() as elsewhere:
        shared.answer = Raw(307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(StopRun, match="HTTP 307"):
            ask("judge")
    assert elsewhere.calls == 0


def test_an_echoed_key_reaches_no_error_reply_cache_or_settings(shared):
    shared.first = [error(400, f"Bad header {SHARED}")] * 2 + [f"You sent {SHARED}"]
    with pytest.raises(UserError, match=r"Bad header \[key\]"):
        ask("judge")
    assert ask("judge") == "You sent [key]"
    assert SHARED not in next(cache_folder("replies").rglob("*.json")).read_text()
    assert SHARED.encode() not in pickle.dumps(ModelSettings.for_role("judge", "scripted"))


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("", "no server is set"),
        (SHARED, "not a web address"),
        ("http://127.0.0.1:port/v1", "not a web address"),
        (f"http://me:{SHARED}@127.0.0.1/v1", "put the key in OPENAI_API_KEY"),
        (f"http://127.0.0.1/v1?key={SHARED}", "put the key in OPENAI_API_KEY"),
    ],
)
def test_a_missing_or_wrong_address_is_explained_without_being_repeated(monkeypatch, url, advice):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    with pytest.raises(UserError, match=advice) as raised:
        ModelSettings.for_role("judge", "scripted")
    assert SHARED not in str(raised.value)
