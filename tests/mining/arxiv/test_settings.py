"""These only make settings. None of them opens a connection."""

import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.mining.arxiv.settings import Settings, site_of


def test_the_suite_runs_with_arxiv_switched_off():
    with pytest.raises(UserError, match="`off`"):
        Settings.from_environment()


@pytest.mark.parametrize("url", ["https://export.arxiv.org", "http://ARXIV.org:80", "https://www.arxiv.org./"])
def test_the_pace_cannot_be_lowered_for_arxiv(url):
    other = "http://127.0.0.1:1"
    for addresses in ((url, other, other), (other, url, other), (other, other, url)):
        with pytest.raises(UserError, match="terms forbid"):
            Settings(*addresses, pace=2.9)
    assert Settings(url, url, pace=10).api_pace == Settings(url, url, pace=10).file_pace == 10


def test_all_of_arxivs_hosts_are_one_site():
    assert site_of("https://export.arxiv.org/src") == site_of("https://arxiv.org/abs") != site_of("http://127.0.0.1:1")


def test_another_base_moves_the_apis_too_and_keeps_arxivs_pace(monkeypatch):
    monkeypatch.setenv("SCIDIAGEDIT_ARXIV_URL", "http://127.0.0.1:1/")
    assert Settings.from_environment() == Settings(
        "http://127.0.0.1:1", "http://127.0.0.1:1/api/query", "http://127.0.0.1:1/oai"
    )


@pytest.mark.parametrize(
    ("name", "value"), [("PACE", "fast"), ("PACE", "nan"), ("PACE", "-1"), ("CONTACT", "a\r\nX: b"), ("URL", "mirror")]
)
def test_a_wrong_setting_is_refused(monkeypatch, name, value):
    monkeypatch.setenv("SCIDIAGEDIT_ARXIV_URL", "http://127.0.0.1:1")
    monkeypatch.setenv(f"SCIDIAGEDIT_ARXIV_{name}", value)
    with pytest.raises(UserError, match=f"{name}|not an address"):
        Settings.from_environment()
