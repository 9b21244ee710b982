import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

# Refuses every request to the real arXiv. Tests that download point it at their own server.
os.environ["SCIDIAGEDIT_ARXIV_URL"] = "off"

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"


def pytest_configure():
    """A shell that starts the tests in the background ignores Ctrl-C, and so would each command that they start."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path_factory, monkeypatch):
    """No test sees the user's keys, endpoints or caches."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "SCIDIAGEDIT_")) or name == "HF_TOKEN":
            monkeypatch.delenv(name)
    monkeypatch.setenv("SCIDIAGEDIT_ARXIV_URL", "off")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def corpus():
    """Real papers and figures. They may not be redistributed, so they are kept beside the checkout."""
    if not CORPUS.is_dir():
        pytest.skip("the labelled corpus is not present")
    return CORPUS
