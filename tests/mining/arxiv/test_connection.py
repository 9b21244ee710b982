import os
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise
from types import SimpleNamespace

import pytest

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.mining.arxiv import limiter
from scidiagedit.mining.arxiv.connection import BACK_OFF, FAILURES_IN_A_ROW, Busy, Connection
from scidiagedit.mining.arxiv.settings import Settings
from tests.support.arxiv import Answer, Arxiv, ServedVersion, no_answer, status

PACE = 0.05
# Look-ups and downloads from two threads.
CLIENT = """
import sys, threading
from scidiagedit.mining.arxiv import connection, downloads, oai, settings
shared = connection.Connection(settings.Settings.from_environment())
print(flush=True); sys.stdin.read()
fetch = threading.Thread(target=lambda: [downloads.Downloads(shared).abstract_page("2401.00001", n) for n in (1, 2)])
fetch.start()
for _ in range(3):
    oai.Oai(shared).look_up("2401.00001")
"""


@pytest.fixture
def get(arxiv, connection):
    arxiv.add("2401.00001", ServedVersion(source=b"x"), ServedVersion())
    return lambda: connection.get(f"{arxiv.url}/src/2401.00001v1", lambda reply: reply.body)


def gaps(arxiv):
    return [came - answered for (_, answered), (came, _) in pairwise(sorted(arxiv.spans))]


def test_throttling_is_sat_through(arxiv, get):
    arxiv.fail("src", *[status(429)] * 4, status(406), status(503))
    assert get() == b"x"
    assert len(arxiv.requests) == 7


def test_waits_grow_and_retry_after_is_obeyed(arxiv, get):
    arxiv.fail("src", status(429), status(429), status(503, Retry_After="1"))
    Connection(Settings(*[arxiv.url] * 3, 0.01)).get(f"{arxiv.url}/src/2401.00001v1", bool)
    assert all(gap >= least for gap, least in zip(gaps(arxiv), (0.05, 0.1, 1), strict=True))


def test_endless_throttling_stops_the_run(arxiv, get, monkeypatch):
    monkeypatch.setattr("scidiagedit.mining.arxiv.connection.LEAST_UNIT", 0)
    arxiv.fail("src", *[status(429)] * 100)
    with pytest.raises(StopRun, match="429"):
        get()
    assert len(arxiv.requests) == len(BACK_OFF) + 1


@pytest.mark.parametrize(
    "fault",
    [
        status(403, b"Access denied"),
        status(429, Retry_After="18000"),
        lambda answer: Answer(403, b"Access denied", {}, hang_up=True),
    ],
)
def test_nothing_is_sent_after_a_block(arxiv, get, fault):
    arxiv.fail("src", fault)
    for _ in range(2):
        with pytest.raises(StopRun, match="Finished work is kept"):
            get()
    assert len(arxiv.requests) == 1


def test_a_server_error_costs_one_file_but_an_outage_stops_the_run(arxiv, get):
    arxiv.fail("src", *[status(500)] * 100)
    for _ in range(FAILURES_IN_A_ROW - 1):
        with pytest.raises(ItemError, match="500"):
            get()
    with pytest.raises(StopRun, match="in a row"):
        get()


def test_a_server_that_is_not_there_is_reported_at_once():
    with Arxiv() as gone:
        connection = Connection(Settings(*[gone.url] * 3, 0))
    with pytest.raises(StopRun, match=r"cannot reach 127\.0\.0\.1"):
        connection.get(gone.url, bool)


def test_a_dropped_connection_is_sat_through(arxiv, get):
    get()
    arxiv.fail("src", *[no_answer] * 4)
    assert get() == b"x"


def test_redirects_are_followed_only_within_the_site(arxiv, get):
    arxiv.fail("src", status(301, Location="/src/2401.00001v1"))
    assert get() == b"x"
    with Arxiv() as other:
        arxiv.fail("src", status(302, Location=other.url))
        with pytest.raises(StopRun, match="another site"):
            get()
    assert not other.requests


def test_requests_name_the_product_and_a_contact(arxiv):
    Connection(Settings(*[arxiv.url] * 3, 0, "me@example.org")).get(f"{arxiv.url}/api/query", bool)
    assert arxiv.headers["User-Agent"].startswith("scidiagedit/")
    assert "me@example.org" in arxiv.headers["User-Agent"]


@pytest.fixture
def clock(monkeypatch, tmp_path):
    """The limiter's time, which passes only when it sleeps."""
    now = SimpleNamespace(at=2e9)
    sleep = lambda seconds: setattr(now, "at", now.at + seconds)  # noqa: E731
    monkeypatch.setattr(limiter, "time", SimpleNamespace(time=lambda: now.at, sleep=sleep))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return now


def times_of(lanes, arxiv, clock):
    connection, start, times = Connection(Settings(*[arxiv.url] * 3)), clock.at, []
    for lane in lanes:
        with suppress(Busy), connection.impatient("search"):
            connection.get(f"{arxiv.url}/api/query?for={lane}", bool, lane)
        times.append(round(clock.at - start))
    return times


def test_files_are_a_second_apart_and_the_two_apis_three(arxiv, clock):
    lanes = ["files", "files", "search", "oai", "files", "files", "search"]
    assert times_of(lanes, arxiv, clock) == [0, 1, 2, 5, 6, 7, 8]


def test_one_services_back_off_does_not_hold_up_the_others(arxiv, clock):
    arxiv.fail("for=search", status(429, Retry_After="600"))
    assert times_of(["search", "files", "oai", "search"], arxiv, clock) == [0, 1, 3, 603]


def test_processes_threads_and_services_share_one_pace(arxiv, get, tmp_path):
    clients = [
        subprocess.Popen(
            [sys.executable, "-c", CLIENT],
            env=os.environ | {"SCIDIAGEDIT_ARXIV_PACE": str(PACE), "XDG_CACHE_HOME": str(tmp_path / cache)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for cache in "ab"
    ]
    for client in clients:
        client.stdout.readline()
    for client in clients:
        client.stdin.close()
    assert [client.wait(120) for client in clients] == [0, 0]
    assert len(arxiv.requests) == 10
    assert min(gaps(arxiv)) >= PACE
