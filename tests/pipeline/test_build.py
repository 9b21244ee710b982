"""`build` and `rebuild` against a loopback arXiv, compared with the same papers as local files."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scidiagedit.annotation import annotate
from scidiagedit.annotation.export import export
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.licences import may_publish
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.parallel import Crashed, Workers
from scidiagedit.pipeline.build import build
from tests.support.arxiv import (
    ARXIV_ONLY,
    CC_BY,
    Arxiv,
    ServedVersion,
    cut_short,
    empty_page,
    hang_up,
    status,
)
from tests.support.in_process import InProcess, command  # noqa: F401 (a fixture)
from tests.support.papers import chain_pdf, pdf_with, source_with

CHAINS = {
    "hep-th/9901001": (["Quarks", "Strings", "Branes"], "Loops"),
    "2401.00002": (["Camera", "Tracker", "Mapper", "Motors"], "Wheels"),
    "2401.00003": (["Tokens", "Encoder", "Memory", "Decoder", "Answer"], "Summary"),
}
TASKS = ["2401.00002_figure-1_1_3", "2401.00003_figs_arch_1_2", "hep-th_9901001_figs_arch_1_2"]


def versions(arxiv_id):
    labels, new = CHAINS[arxiv_id]
    both = (labels, [*labels[:-1], new])
    if arxiv_id == "2401.00002":
        first, last = (ServedVersion(pdf=pdf_with(each), hidden=True) for each in both)
        return [first, ServedVersion(withdrawn=True), last]
    licences = (CC_BY, CC_BY if arxiv_id == "2401.00003" else ARXIV_ONLY)
    return [
        ServedVersion(source_with({"figs/arch.pdf": each}), licence=terms)
        for each, terms in zip(both, licences, strict=True)
    ]


@pytest.fixture
def arxiv(monkeypatch):
    monkeypatch.setattr(Workers, "call", InProcess.call)
    with Arxiv(monkeypatch) as server:
        for arxiv_id in CHAINS:
            server.add(arxiv_id, *versions(arxiv_id))
        yield server


def contents(folder):
    return {task.task_id: (task.input, task.target, task.annotation) for task in Dataset.open(folder).tasks()}


def test_discovery_build_and_rebuild_give_what_the_local_files_give(arxiv, tmp_path, command):  # noqa: F811
    (local := tmp_path / "papers").mkdir()
    for arxiv_id, paper in arxiv.papers.items():
        for number, version in enumerate(paper.versions, start=1):
            if data := version.source or version.pdf:
                (local / f"{arxiv_id.replace('/', '_')}v{number}.{'tar.gz' if version.source else 'pdf'}").write_bytes(
                    data
                )
    build([local], tmp_path / "local", jobs=1)
    assert sorted(contents(tmp_path / "local")) == TASKS
    assert not arxiv.requests

    arxiv.fail("query", status(503), empty_page)
    arxiv.fail("src", status(429), status(406), hang_up, cut_short)
    (tmp_path / "recipe.toml").write_text('subjects = ["cs.LG"]\ndistinct = false')
    printed = command("build", tmp_path / "recipe.toml", "--out", tmp_path / "found", "--jobs", 1).stdout
    assert "3 papers taken" in printed
    assert printed.count("with figures to compare") == 1
    assert not arxiv.faults_left
    assert contents(tmp_path / "found") == contents(tmp_path / "local")

    found = Dataset.open(tmp_path / "found")
    public = write_dataset(found.tasks(), tmp_path / "public", withhold=lambda task: not may_publish(task.provenance))
    assert (public.total, public.withheld) == (1, 2)
    arxiv.requests.clear()
    done = command("rebuild", tmp_path / "public", "--out", tmp_path / "again", "--jobs", 1)
    assert "Verified" in done.stdout
    assert Dataset.open(tmp_path / "again" / "dataset").info.content_hash == found.info.content_hash
    assert arxiv.requests == arxiv.asked("GetRecord")


def test_a_recipe_goes_on_until_it_has_its_tasks_and_no_further(arxiv, tmp_path):
    unchanged = ServedVersion(source_with({"a.pdf": ["Same", "Figure"]}))
    arxiv.add("hep-th/9801001", unchanged, unchanged)
    (tmp_path / "recipe.toml").write_text("tasks = 1")
    built = build([tmp_path / "recipe.toml"], tmp_path / "dataset", jobs=1)
    assert Dataset.open(tmp_path / "dataset").task_ids() == ["hep-th_9901001_figs_arch_1_2"]
    assert (built.mined.discovery.taken, built.work) == (2, tmp_path / "dataset.work")
    assert not arxiv.asked("2401")


def test_an_export_after_curation_keeps_to_the_recipe_that_built_the_work_folder(arxiv, tmp_path):
    chains = {f"{name}.pdf": chain for name, chain in zip("abc", CHAINS.values(), strict=True)}
    old = source_with({file: labels for file, (labels, _) in chains.items()})
    new = source_with({file: [*labels[:-1], last] for file, (labels, last) in chains.items()})
    arxiv.papers.clear()
    arxiv.add("2402.00004", ServedVersion(old), ServedVersion(new))
    (tmp_path / "recipe.toml").write_text("tasks = 3\nper_paper = 1\ndistinct = false")
    work = build([tmp_path / "recipe.toml"], tmp_path / "built", jobs=1).work
    a, b, c = (f"2402.00004_{name}_1_2" for name in "abc")

    def exported(decisions, **options):
        (work / "decisions.yaml").write_text("".join(f"{task}: {{decision: {word}}}\n" for task, word in decisions))
        export(work, tmp_path / "curated", jobs=1, **options)
        return sorted(contents(tmp_path / "curated"))

    assert exported([]) == sorted(contents(tmp_path / "built")) == [a]
    assert exported([(a, "keep"), (b, "keep"), (c, "keep")]) == [a]
    assert exported([(a, "drop"), (c, "keep")]) == exported([(c, "keep")], reviewed_only=True) == [c]
    build(["2402.00004"], tmp_path / "named", work=work, jobs=1)
    assert exported([]) == [a, b, c]


def test_a_build_mines_on_past_labels_only_tasks_and_repeats_itself(arxiv, tmp_path, monkeypatch, caplog):
    real = annotate.draft

    def draft(pair):
        made, tier = real(pair), "local" if pair.task_id == TASKS[1] else "labels"
        return replace(made, annotation=made.annotation.model_copy(update={"tier": tier}))

    def built(tasks, name):
        (tmp_path / "recipe.toml").write_text(f"tasks = {tasks}\ndistinct = false\nmax_labels_only = 0.5")
        info = build([tmp_path / "recipe.toml"], tmp_path / name, work=tmp_path / "work", jobs=1).info
        return sorted(each.annotation.tier for each in Dataset(tmp_path / name, info).listings()), info.content_hash

    monkeypatch.setattr(annotate, "draft", draft)
    first = built(2, "first")
    assert (first[0], built(1, "one")[0], built(2, "again")) == (["labels", "local"], ["local"], first)
    assert built(3, "short")[0] == ["labels", "local"]
    assert "ran out at 2 of 3 tasks" in caplog.text and "left out by `max_labels_only`" in caplog.text


def test_the_authors_annotations_are_joined_to_figures_from_arxiv(arxiv, tmp_path):
    checklist = [{"question": "What does the last box say?", "options": ["Answer", "Summary"], "answer": "Summary"}]
    rows = [
        {"task_id": name, "instruction": "Say Summary.", "checklist": checklist}
        for name in (TASKS[1], "2401.09999_a_1_2")
    ]
    (tmp_path / "theirs").mkdir()
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "theirs" / "test.parquet")
    (tmp_path / "published.toml").write_text('published = "theirs"')
    built = build([tmp_path / "published.toml"], tmp_path / "dataset", jobs=1)
    (task,) = Dataset.open(tmp_path / "dataset").tasks("test")
    assert (task.annotation.instruction, task.annotation.checklist[0].answer) == ("Say Summary.", "Summary")
    assert "Summary" in task.target.svg
    assert "Summary" not in task.input.svg
    assert (built.info.origin, task.provenance.old_licence) == ("rebuilt", CC_BY)
    assert list(built.mined.missing) == ["2401.09999_a_1_2"]


def test_a_throttled_search_changes_nothing_in_the_dataset(arxiv, tmp_path):
    (recipe := tmp_path / "recipe.toml").write_text('subjects = ["cs.LG"]\ndistinct = false')
    searched = build([recipe], tmp_path / "searched", work=tmp_path / "work", jobs=1).info
    arxiv.fail("query", *[status(429)] * 100)
    listed = build([recipe], tmp_path / "listed", work=tmp_path / "work", jobs=1).info
    assert (listed.total, listed.content_hash) == (3, searched.content_hash)
    assert arxiv.asked("ListRecords")


def test_a_dry_run_estimates_and_neither_asks_nor_writes(arxiv, tmp_path, command):  # noqa: F811
    def requests(text):
        (recipe := tmp_path / "recipe.toml").write_text(text)
        printed = command("build", recipe, "--out", tmp_path / "dataset", "--dry-run").stdout
        return int(re.search(r"(\d+) requests to arXiv and [\d.]+ hours", printed)[1])

    assert requests("tasks = 100\nmax_papers = 5") < requests("tasks = 100") < requests("tasks = 100\nper_paper = 1")
    assert (arxiv.requests, [path.name for path in tmp_path.iterdir()]) == ([], ["recipe.toml"])


def test_a_folder_that_is_not_ours_is_refused_before_any_request(arxiv, tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(UserError, match="not a scidiagedit dataset"):
        build(["2401.00003"], tmp_path)
    with pytest.raises(UserError, match="inside the dataset"):
        build(["2401.00003"], tmp_path / "new", work=tmp_path / "new" / "work")
    assert not arxiv.requests


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    monkeypatch.setattr(Workers, "call", InProcess.call)
    (folder := tmp_path / "pairs" / "chain").mkdir(parents=True)
    for side, last in (("before", "Mapper"), ("after", "Planner")):
        (folder / f"{side}.pdf").write_bytes(chain_pdf(["Camera", "Tracker", last]))
    return folder.parent


def test_a_build_stores_what_annotate_would_without_reading_a_pair_again(pairs, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(annotate, "_from_diff", lambda *_: pytest.fail("the pair was read again"))
        patch.setattr("scidiagedit.benchmark.pictures.render_png", lambda _: pytest.fail("it was drawn again"))
        work = Work(build([pairs], tmp_path / "out").work)
    made = work.draft("chain")
    work.remove_draft("chain")
    annotate.annotate(work.folder)
    assert work.draft("chain") == made


@pytest.mark.parametrize("fault", [ValueError("a fault"), Crashed("it died")])
def test_a_pair_is_kept_though_its_draft_fails_while_it_is_mined(pairs, tmp_path, monkeypatch, fault):
    def fail(*_):
        raise fault

    def call(workers, function, job, *arguments, timeout):
        return fail() if isinstance(fault, Crashed) and getattr(job, "sequel", None) else function(job, *arguments)

    monkeypatch.setattr("scidiagedit.pipeline.build.draft_files", fail)
    monkeypatch.setattr(Workers, "call", call)
    assert build([pairs], tmp_path / "out").mined.task_ids == ["chain"]
