import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.mining.paper import Metadata, Wanted
from scidiagedit.mining.sources import read_sources


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*names, text=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(name if text is None else text)

    return make


def test_versions_are_gathered_across_folders_and_files(files, caplog):
    files("a/hep-th_9901001v1.gz", "a/hep-th_9901001v10.tar.gz", "a/._hep-th_9901001v2.gz", "a/README.md", "a/x.pdf")
    files("arXiv-hep-th9901001v2.PDF", "b/hep-th_9901001v1.pdf")
    sources = read_sources(["a", "b", "a", "arXiv-hep-th9901001v2.PDF"])
    (paper,) = sources.local
    assert (paper.arxiv_id, paper.metadata.year, paper.fetch_pdf, sources.papers) == ("hep-th/9901001", 1999, None, {})
    assert [(v.number, v.file.suffix, bool(v.pdf)) for v in paper.versions] == [
        (1, ".gz", True),
        (2, ".PDF", False),
        (10, ".gz", False),
    ]
    assert "x.pdf is skipped" in caplog.text


def test_before_and_after_folders_are_pairs(files, caplog):
    files("p/one/before.png", "p/one/Before.SVG", "p/one/after.pdf", "p/half/after.png", "p/other/x.png")
    half, one = read_sources(["p"]).pairs
    assert "other is skipped. Name its two figures" in caplog.text
    assert (one.name, one.before.name, one.after.name) == ("one", "Before.SVG", "after.pdf")
    assert "no before" in half.error
    assert read_sources(["p/one"]).pairs == [one]


def test_a_table_beside_the_files_gives_details_and_each_versions_licence(files):
    files("a/2401.00001v1.pdf", "a/2401.00001v2.pdf", "a/0000.00001v1.pdf", "a/one/before.png", "a/one/after.png")
    files("a/papers.csv", text="Paper;Title;License;Invented\n2401.00001;T;CC0;\n2401.00001v2;;other;\none;U;CC0;Yes")
    sources = read_sources(["a"])
    made_up, real = sources.local
    assert made_up.metadata.invented
    assert real.metadata == Metadata(title="T", year=2024)
    assert [version.licence for version in real.versions] == ["CC0", "other"]
    assert (sources.pairs[0].metadata, sources.pairs[0].old_licence) == (Metadata("U", invented=True), "CC0")


@pytest.mark.parametrize("row", ["2401.0001,,", "2401,00010,", "2401.00010,24,", "2401.00010,,maybe"])
def test_a_row_of_that_table_is_never_lost_in_silence(files, row):
    files("a/2401.00010v1.pdf")
    files("a/papers.csv", text=f"paper,year,invented\n{row}")
    with pytest.raises(UserError, match=r"papers\.csv, line 2"):
        read_sources(["a"])


def test_ids_links_lists_and_recipes_can_be_mixed(files):
    files("ids.txt", text="2401.00002v1\n2401.0003x\n2401.00002v3")
    files("tasks.csv", text="arxiv_id,task_id,old_sha256\n2401.00004,2401.00004_a_b_1_3,AB")
    files("r.toml", text="tasks = 3")
    files("snapshot.json")
    sources = read_sources(
        ["https://arxiv.org/pdf/2401.00001v2.pdf", "ids.txt", "tasks.csv", "r.toml", "snapshot.json"]
    )
    assert sources.papers == {"2401.00001": {2}, "2401.00002": {1, 3}}
    assert list(sources.wanted["2401.00004"].values()) == [Wanted("2401.00004_a_b_1_3", 1, 3, "ab", None)]
    assert [(recipe.tasks, bool(recipe.snapshot)) for recipe in sources.recipes] == [(3, False), (None, True)]
    assert "ids.txt, line 2" in sources.unreadable["2401.0003x"]


@pytest.mark.parametrize(
    ("made", "given", "message"),
    [
        ([], ["2401.00001v1.pdf"], "not a file or a folder"),
        ([], [""], "empty"),
        (["a/notes.txt"], ["a"], "holds no papers"),
        (["notes.txt"], ["notes.txt"], "lists no ids"),
        (["paper.pdf"], ["paper.pdf"], "not named by paper and version"),
        (["a/2401.00001v1.gz", "a/2401.00001v1.tar.gz"], ["a"], "same version"),
        (["a/x/before.png", "b/x/before.png"], ["a", "b"], "same task id"),
        (["d/benchmark.json"], ["d"], "is a dataset"),
        ([], ["2401.00001", "2401.00001_a_1_2"], "both as a whole paper"),
    ],
)
def test_a_source_that_cannot_be_meant_is_refused(files, made, given, message):
    files(*made)
    with pytest.raises(UserError, match=message):
        read_sources(given)
