import pytest

from scidiagedit.core.parallel import Workers
from tests.support.in_process import InProcess


@pytest.fixture
def no_workers(monkeypatch):
    """Comparisons run in the test's own process, which saves starting one."""
    monkeypatch.setattr(Workers, "call", InProcess.call)
