from collections import Counter
from datetime import date, timedelta
from itertools import islice

import pytest

from scidiagedit.core.errors import StopRun, UserError
from scidiagedit.mining.arxiv import search as module
from scidiagedit.mining.arxiv.entry import Scope
from scidiagedit.mining.arxiv.search import NOT_DELIVERED, SEARCHES_FAILED, Search
from tests.support.arxiv import ServedVersion, captcha, cut_short, empty_page, short_page, status

SCOPE = Scope(("cs.LG",), date(2023, 1, 1), date(2024, 12, 31))


@pytest.fixture
def tally():
    return Counter()


@pytest.fixture
def search(arxiv, connection, tally, monkeypatch):
    monkeypatch.setattr(module, "PAGE_SIZE", 100)
    for number in range(300):
        day = date(2023, 11, 1) + timedelta(number // 3)
        arxiv.add(f"{day:%y%m}.{number:05}", ServedVersion(day=day), ServedVersion())
    return Search(connection, tally)


def ids(entries):
    return [entry.arxiv_id for entry in entries]


@pytest.mark.parametrize("fault", [empty_page, short_page, cut_short, status(500), status(429)])
@pytest.mark.parametrize("start", [0, 100])
def test_every_result_arrives_despite_a_bad_page(arxiv, search, tally, fault, start):
    arxiv.fail(f"start={start}&", fault)
    assert ids(search.find(SCOPE, "", 0)) == list(arxiv.papers)
    assert not tally
    assert not arxiv.faults_left


@pytest.mark.parametrize("fault", [empty_page, status(500)])
def test_a_shortfall_is_reported(arxiv, search, tally, caplog, fault):
    arxiv.fail("start=100&", *[fault] * 50)
    assert len(ids(search.find(SCOPE, "", 0))) == 100
    assert tally == {NOT_DELIVERED: 200}
    assert "has 300 results, but arXiv delivered only 100" in caplog.text


def test_a_search_that_fails_is_not_taken_for_an_empty_one(arxiv, search, tally):
    arxiv.fail("query", *[status(500)] * 3)
    assert not list(search.find(SCOPE, "", 0))
    assert tally == {SEARCHES_FAILED: 1}


@pytest.mark.parametrize("fault", [captcha, status(200), status(403)])
def test_a_block_stops_a_search_after_one_request(arxiv, search, fault):
    arxiv.fail("query", fault)
    with pytest.raises(StopRun):
        list(search.find(SCOPE, "", 0))
    assert len(arxiv.requests) == 1


def test_a_rejected_query_shows_arxivs_reason(search):
    with pytest.raises(UserError, match="Invalid query string"):
        list(search.find(SCOPE, "(ti:open", 0))


def test_a_large_search_goes_by_dates_and_never_pages_deeply(arxiv, search, tally, monkeypatch):
    monkeypatch.setattr(module, "MOST_HITS", 91)
    found = ids(search.find(SCOPE, "", 0))
    assert sorted(found) == list(arxiv.papers)
    assert not tally
    assert arxiv.asked("start=0&") == arxiv.requests
    assert ids(islice(search.find(SCOPE, "", 0), 20)) == found[:20] != ids(islice(search.find(SCOPE, "", 1), 20))


def test_recorded_answers_of_the_real_service_are_read(arxiv, search, corpus):
    def recorded(name, code=200):
        return status(code, (corpus / "arxiv-responses" / name).read_bytes())

    arxiv.fail("query", recorded("atom_old_style_id.xml"), recorded("atom_error_400.xml", 400))
    one_day = Scope((), SCOPE.last, SCOPE.last)
    [entry] = search.find(one_day, "", 0)
    assert (entry.arxiv_id, entry.subject, entry.submitted) == ("quant-ph/0201082", "quant-ph", date(2002, 1, 18))
    with pytest.raises(UserError, match="incorrect id format for abc"):
        list(search.find(one_day, "", 0))
    arxiv.fail("query", *(recorded(f"atom_search_page{page}.xml") for page in (1, 2, 3)))
    assert len(set(ids(search.find(one_day, "", 0)))) == 30
