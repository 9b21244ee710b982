from collections import Counter
from datetime import date, timedelta
from itertools import islice

import pytest

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.mining.arxiv import oai, search
from scidiagedit.mining.arxiv.catalogue import Catalogue
from scidiagedit.mining.arxiv.entry import Scope
from scidiagedit.mining.paper import Metadata
from tests.support.arxiv import CC_BY, ServedVersion, captcha, cut_short, no_answer, oai_error, status

SCOPE = Scope(("cs.LG", "astro-ph.CO", "hep-th"), date(2023, 1, 1), date(2024, 12, 31))
THROTTLED = [status(429)] * 100


@pytest.fixture
def catalogue(arxiv, connection, downloads):
    for number in range(60):
        day = date(2023, 11, 1) + timedelta(number * 2)
        subject = SCOPE.subjects[number % 3]
        arxiv.add(f"{day:%y%m}.{number:05}", ServedVersion(day=day), ServedVersion(), categories=(subject,))
    return Catalogue(connection, downloads, Counter())


def found(catalogue, query="", most=None):
    return sorted(entry.arxiv_id for entry in islice(catalogue.find(SCOPE, query, SCOPE.first, 0), most))


def passing(answer):
    return answer


@pytest.mark.parametrize(
    "faults",
    [THROTTLED, [status(429, Retry_After="20000")], [status(500)] * 9, [no_answer] * 9, [passing, *THROTTLED]],
)
def test_when_the_search_fails_oai_pmh_gives_each_paper_once(arxiv, catalogue, faults, monkeypatch):
    monkeypatch.setattr(search, "PAGE_SIZE", 25)
    arxiv.records_per_page = 7
    arxiv.fail("query", *faults)
    assert found(catalogue) == found(catalogue) == sorted(arxiv.papers)
    assert len(arxiv.asked("query")) <= 4


@pytest.mark.parametrize("faults", [[status(404)] * 9, [oai_error("badArgument")] * 9, THROTTLED])
def test_the_search_is_waited_for_when_oai_pmh_fails_too(arxiv, catalogue, faults, monkeypatch):
    monkeypatch.setattr("scidiagedit.mining.arxiv.connection.LEAST_UNIT", 0)
    arxiv.fail("query", *THROTTLED[:6])
    arxiv.fail("oai", *faults)
    assert found(catalogue) == sorted(arxiv.papers)


@pytest.mark.parametrize("fault", [status(429), status(500)])
def test_the_run_stops_when_neither_ever_answers(arxiv, catalogue, fault, monkeypatch):
    monkeypatch.setattr("scidiagedit.mining.arxiv.connection.LEAST_UNIT", 0)
    arxiv.fail(".", *[fault] * 100)
    with pytest.raises(StopRun):
        found(catalogue)
    assert arxiv.faults_left


def test_a_query_waits_for_the_search(arxiv, catalogue):
    arxiv.fail("query", *THROTTLED[:4])
    assert (found(catalogue, "ti:invented"), arxiv.asked("oai")) == (sorted(arxiv.papers), [])


@pytest.mark.parametrize("fault", [captcha, status(403)])
def test_a_block_is_not_worked_around(arxiv, catalogue, fault):
    arxiv.fail("query", fault)
    with pytest.raises(StopRun):
        found(catalogue)
    assert len(arxiv.requests) == 1


@pytest.mark.parametrize("fault", [oai_error("badResumptionToken"), cut_short, status(503)])
def test_a_listing_survives_a_bad_page(arxiv, connection, catalogue, fault):
    arxiv.records_per_page = 7
    arxiv.fail("resumptionToken", fault)
    assert sorted(entry.arxiv_id for entry in oai.Oai(connection).find(SCOPE, SCOPE.first, 0)) == sorted(arxiv.papers)
    assert not arxiv.faults_left


def test_a_large_subject_is_listed_by_months_as_they_are_needed(arxiv, connection, catalogue, monkeypatch):
    monkeypatch.setattr(oai, "MOST_RECORDS", 5)
    arxiv.records_per_page = 5
    hits = oai.Oai(connection).find(Scope(("cs",), SCOPE.first, SCOPE.last), SCOPE.first, 0)
    first, asked = next(hits), len(arxiv.requests)
    assert sorted(entry.arxiv_id for entry in (first, *hits)) == list(arxiv.papers)[::3]
    assert asked < len(arxiv.requests)


@pytest.mark.parametrize("faults", [[], THROTTLED, [status(404)] * 9, [oai_error("idDoesNotExist")]])
def test_an_id_is_looked_up_alike_with_or_without_oai_pmh(arxiv, catalogue, faults):
    arxiv.add("hep-th/9901001", *[ServedVersion(licence=CC_BY)] * 3, categories=("hep-th", "cs.LG"), title="Café <b>")
    arxiv.fail("oai", *faults)
    entry = catalogue.look_up("hep-th/9901001")
    assert (entry.versions, entry.metadata) == (3, Metadata("Café <b>", "First Author, Second Author", "hep-th", 1999))
    with pytest.raises(ItemError, match="no such paper"):
        catalogue.look_up("2401.99999")
    arxiv.papers["hep-th/9901001"].versions.append(ServedVersion())
    assert catalogue.look_up("hep-th/9901001").versions == 4
    assert len(arxiv.asked("oai")) <= 3 and not arxiv.asked("query")


def test_recorded_answers_of_the_real_service_are_read(arxiv, connection, corpus):
    names = ("getrecord_arxivraw", "error_iddoesnotexist", "listrecords_arxivraw", "error_norecordsmatch")
    arxiv.fail("oai", *(status(200, (corpus / "arxiv-responses" / f"oai_{name}.xml").read_bytes()) for name in names))
    service = oai.Oai(connection)
    entry = service.look_up("1302.2146")
    assert ([each.kilobytes for each in entry.history], entry.subject) == ([853, 849], "hep-ph")
    assert (entry.revised, entry.licence) == (date(2013, 4, 2), ServedVersion.licence)
    assert service.look_up("1302.99999") is None
    assert len(list(service.find(Scope((), date.min, date.max), date.min, 0))) == 6
