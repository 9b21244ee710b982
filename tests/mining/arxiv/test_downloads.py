import gzip
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.core.files import cache_folder
from scidiagedit.mining.arxiv.connection import Connection
from scidiagedit.mining.arxiv.downloads import Downloads
from scidiagedit.mining.arxiv.entry import Entry
from scidiagedit.mining.arxiv.oai import Oai
from scidiagedit.mining.arxiv.papers import fetch_paper, versions_since
from scidiagedit.mining.arxiv.settings import Settings
from tests.support.arxiv import (
    ARXIV_ONLY,
    CC_BY,
    Arxiv,
    ServedVersion,
    captcha,
    cut_short,
    hang_up,
    status,
    unpacked,
)
from tests.support.papers import pdf_with, source_with

ID = "hep-th/9901001"
SOURCE = source_with({"a.pdf": ["In", "Out"]})
PDF = pdf_with(["In", "Out"])


@pytest.fixture(autouse=True)
def served(arxiv):
    arxiv.add(ID, ServedVersion(SOURCE, PDF))


def entry(arxiv):
    paper = arxiv.papers[ID]
    return Entry(ID, len(paper.versions), "", "", "hep-th", paper.day(1), paper.day(len(paper.versions)))


def cached():
    return [path.name for path in cache_folder("arxiv").rglob("v*")]


def test_no_file_is_downloaded_twice(arxiv):
    def fetch(_):
        return Downloads(Connection(Settings.from_environment())).source(ID, 1).read_bytes()

    with ThreadPoolExecutor(3) as threads:
        assert set(threads.map(fetch, range(6))) == {SOURCE}
    assert arxiv.requests == ["/src/hep-th/9901001v1"]


def test_two_servers_do_not_share_a_cache(downloads):
    downloads.source(ID, 1)
    with Arxiv() as other:
        other.add(ID, ServedVersion(pdf=PDF))
        assert Downloads(Connection(Settings(*[other.url] * 3, 0))).source(ID, 1).read_bytes() == PDF


@pytest.mark.parametrize("fault", [hang_up, cut_short, status(200, b""), status(500)])
@pytest.mark.parametrize(("kind", "whole"), [("source", SOURCE), ("pdf", PDF)], ids=["source", "pdf"])
def test_a_damaged_download_is_fetched_again_and_never_cached(arxiv, downloads, fault, kind, whole):
    arxiv.fail(".", *[fault] * 5)
    with pytest.raises(ItemError, match="3 times"):
        getattr(downloads, kind)(ID, 1)
    assert not cached()
    assert getattr(downloads, kind)(ID, 1).read_bytes() == whole


@pytest.mark.parametrize("fault", [captcha, status(200, Content_Type="text/plain")])
@pytest.mark.parametrize("kind", ["source", "pdf", "abstract_page"])
def test_a_page_in_place_of_a_file_stops_the_run_and_caches_nothing(arxiv, downloads, kind, fault):
    arxiv.fail(".", fault)
    with pytest.raises(StopRun, match="may be a block"):
        getattr(downloads, kind)(ID, 1)
    assert not cached()
    assert getattr(Downloads(Connection(Settings.from_environment())), kind)(ID, 1)


@pytest.mark.parametrize("source", [SOURCE, gzip.compress(b"\\documentclass{article}")], ids=["tar", "tex"])
def test_a_source_that_arrives_unpacked_is_accepted(arxiv, downloads, source):
    arxiv.add(ID, ServedVersion(source))
    arxiv.fail("src", unpacked)
    assert downloads.source(ID, 1).read_bytes() == gzip.decompress(source)


def test_each_version_gets_its_own_licence_and_the_best_file_there_is(arxiv, downloads):
    arxiv.add(
        ID,
        ServedVersion(SOURCE, PDF, CC_BY),
        ServedVersion(SOURCE, PDF, hidden=True),
        ServedVersion(withdrawn=True),
        ServedVersion(SOURCE[:200], PDF, CC_BY),
        ServedVersion(),
    )
    paper = fetch_paper(downloads, entry(arxiv), range(1, 6))
    versions = paper.versions
    assert [version.file and version.file.read_bytes() for version in versions] == [PDF, PDF, None, PDF, None]
    assert not arxiv.asked("abs")
    assert [paper.fetch_licence(number) for number in (1, 2, 4)] == [CC_BY, ARXIV_ONLY, CC_BY]
    assert "withdrawn" in versions[2].error
    assert "cannot build the PDF" in versions[4].error
    assert not arxiv.asked("/src/.*v1|/pdf/.*v3")


@pytest.mark.parametrize(
    ("states", "with_history", "without"),
    [
        (["", "withdrawn"], [], ["src 2"]),
        (["", "withdrawn", ""], ["src 3", "src 1"], ["src 3", "src 2", "src 1"]),
        (["", "hidden"], ["pdf 2", "pdf 1"], ["src 2", "pdf 2", "pdf 1"]),
        (["hidden", "", ""], ["src 3", "src 2", "pdf 1"], ["src 3", "src 2", "src 1", "pdf 1"]),
    ],
)
@pytest.mark.parametrize("known", [True, False])
def test_no_file_is_asked_for_that_is_known_not_to_help(
    arxiv, connection, downloads, states, with_history, without, known
):
    arxiv.add(ID, *(ServedVersion(SOURCE, PDF, **{state: True} if state else {}) for state in states))
    fetch_paper(downloads, Oai(connection).look_up(ID) if known else entry(arxiv), range(1, len(states) + 1))
    assert [f"{each[1:4]} {each[-1]}" for each in arxiv.asked("^/(src|pdf|abs)")] == (
        with_history if known else without
    )


def test_a_hidden_source_is_asked_for_once_but_a_missing_version_again(arxiv, downloads):
    arxiv.add(ID, ServedVersion(SOURCE, hidden=True))
    for version in (1, 1, 2, 2):
        with pytest.raises(ItemError, match=r"hidden|no such version"):
            downloads.source(ID, version)
    assert len(arxiv.requests) == 3


def test_a_licence_that_could_not_be_read_is_unknown_until_the_next_run(arxiv, downloads):
    arxiv.fail("abs", *[status(500)] * 3)
    assert [fetch_paper(downloads, entry(arxiv), [1]).fetch_licence(1) for _ in range(2)] == [None, ARXIV_ONLY]


@pytest.mark.parametrize(
    ("cut_off", "versions"),
    [("1998-12-31", [1, 2, 3, 4]), ("1999-01-31", [1, 2, 3, 4]), ("1999-02-01", [2, 3, 4]), ("1999-03-15", [3, 4])],
)
def test_only_revisions_after_the_cut_off_are_compared(arxiv, downloads, cut_off, versions):
    arxiv.add(ID, *(ServedVersion(day=date(1999, month, 1)) for month in (1, 2, 3, 4)))
    assert list(versions_since(downloads, entry(arxiv), date.fromisoformat(cut_off))) == versions
