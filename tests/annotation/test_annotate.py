from dataclasses import replace

from scidiagedit.annotation.annotate import annotate
from scidiagedit.benchmark.work import Work
from tests.support.diagrams import diagram
from tests.support.tasks import sample_pair


def test_finished_pairs_are_skipped_changed_ones_are_redone_and_a_bad_one_costs_only_itself(tmp_path, caplog):
    work = Work(tmp_path)
    work.ledger.touch()
    for name in ("kept", "changed", "broken"):
        work.save_pair(sample_pair(name))
    (work.pair_folder("broken") / "after.svg").write_text("<svg")
    first = annotate(tmp_path, jobs=1)
    assert (first.pairs, first.failed) == (3, 1) and "broken was not annotated" in caplog.text
    written = (tmp_path / "drafts" / "kept.json").stat().st_mtime_ns

    work.save_pair(replace(sample_pair("changed"), after=diagram(note=None)))
    work.save_pair(sample_pair("broken"))
    assert work.draft("changed") is None
    assert annotate(tmp_path, jobs=1).lines() == ["3 of 3 pairs are ready to export."]
    assert [claim.type for claim in work.draft("changed").annotation.claims] == ["remove_element"]
    assert (tmp_path / "drafts" / "kept.json").stat().st_mtime_ns == written
