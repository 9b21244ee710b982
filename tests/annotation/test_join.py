import pytest

from scidiagedit.annotation.export import export
from scidiagedit.annotation.join import DIFFERENT, join
from scidiagedit.annotation.recheck import recheck
from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.info import History
from scidiagedit.benchmark.licences import may_publish
from scidiagedit.benchmark.listing import Listing
from scidiagedit.benchmark.task import Annotation, Provenance
from scidiagedit.eval.scoring import check_output
from scidiagedit.svg.figure import Figure
from tests.support.curation import ADD_CROSS, IDS, ONLY_THE_FIRST, add_held_pair, add_pair, annotated_work, redraft
from tests.support.plain_tasks import ARXIV_ONLY


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """The first task has its figures. The other two are withheld, and one of them was curated."""
    folder = tmp_path_factory.mktemp("published")
    work = annotated_work(folder / "work", old_licence=ARXIV_ONLY, new_caption="A caption.", title="As published")
    add_pair(work, 1)
    (work.folder / "decisions.yaml").write_text(f"{IDS[1]}:\n  instruction: {ONLY_THE_FIRST}\n", encoding="utf-8")
    export(work.folder, folder / "whole", jobs=1)
    tasks = Dataset.open(folder / "whole").tasks()
    write_dataset(tasks, folder / "public", withhold=lambda task: not may_publish(task.provenance))
    return Dataset.open(folder / "public")


def test_withheld_tasks_are_put_back_to_the_published_hash(tmp_path, public):
    work = annotated_work(tmp_path / "work", pairs=0)
    for number in (2, 3):
        add_pair(work, number, new_caption="A caption.", title="Retitled since")
    info = join(work.folder, public.listings(), tmp_path / "set", name=None, history=History(), held=public, jobs=1)
    assert (info.content_hash, info.history.notes) == (public.info.complete_hash, {})


def test_checks_that_the_draft_lacks_are_made_again_and_differences_are_counted(tmp_path, public):
    work = annotated_work(tmp_path / "work", pairs=2, new_caption="Another caption.")
    redraft(work, IDS[1], checks=())
    info = join(work.folder, public.listings(), tmp_path / "set", name=None, history=History(), held=public, jobs=1)
    assert info.history.notes == {DIFFERENT: 1}
    assert info.history.funnel[-1].left_out == {"its figures could not be rebuilt": 1}
    rebuilt = next(task for task in Dataset.open(tmp_path / "set").tasks() if task.task_id == IDS[1]).annotation
    assert (rebuilt.instruction, [claim.new_text for claim in rebuilt.claims]) == (ONLY_THE_FIRST, ["Tokenizer"])
    assert any(check.role == "change" for check in rebuilt.checks)


def test_the_authors_annotations_get_our_figures_and_of_our_scores_only_preserved(tmp_path):
    work = annotated_work(tmp_path / "work", pairs=1)
    theirs = Annotation(instruction="Theirs.", instruction_by="import:them/set")
    listing = Listing(task_id=IDS[0], split="validation", annotation=theirs, provenance=Provenance(paper="0000.00001"))
    info = join(work.folder, [listing], tmp_path / "set", name="theirs", history=History(credit="them"), jobs=1)
    (task,) = Dataset.open(tmp_path / "set").tasks("validation")
    assert task.annotation.model_copy(update={"landmarks": None}) == theirs
    assert task.provenance == work.pair_file(IDS[0]).provenance
    assert (info.origin, info.has_checks, info.history.credit) == ("rebuilt", False, "them")
    assert info.history.notes == {}

    spoilt = Figure.from_svg(task.target.svg.replace(">Pooling<", "><"))
    scores = [check_output(task, figure.svg.encode()).scores for figure in (task.input, task.target, spoilt)]
    assert [each["preserved"] for each in scores] == [1, 1, 0.5]
    assert all(each.keys() == {"preserved", "editable"} for each in scores)


@pytest.mark.parametrize("changes", ["x1, x2", ""])
def test_a_completed_task_is_rebuilt_to_the_same_hash(tmp_path, changes):
    work = annotated_work(tmp_path / "work", pairs=0)
    add_held_pair(work, 1)
    (work.folder / "decisions.yaml").write_text(
        f"{IDS[0]}:\n  decision: keep\n  set_aside: {{{'' if changes else 'x1: struck, x2: struck'}}}\n  sentences:\n"
        f"  - {{text: '{ONLY_THE_FIRST}', changes: c1}}\n  - {{text: '{ADD_CROSS}', changes: [{changes}]}}\n",
        encoding="utf-8",
    )
    published = export(work.folder, tmp_path / "set", jobs=1)
    listings = list(Dataset.open(tmp_path / "set").listings())
    assert bool(listings[0].checks) == bool(changes)
    fresh = annotated_work(tmp_path / "fresh", pairs=0)
    add_held_pair(fresh, 1)
    rebuilt = join(fresh.folder, listings, tmp_path / "again", name=None, history=History(), jobs=1)
    assert rebuilt.content_hash == published.content_hash
    (task,) = Dataset.open(tmp_path / "set").tasks()
    assert recheck(fresh.pair(IDS[0]), listings[0].annotation) == task.annotation
