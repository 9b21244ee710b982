import json
from collections import Counter
from datetime import date

import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.mining.arxiv.entry import ONE_VERSION, Scope
from scidiagedit.mining.arxiv.snapshot import UNREADABLE, sample_snapshot

EVERYTHING = Scope((), date(1991, 1, 1), date(2030, 1, 1))


def record(arxiv_id, categories, versions):
    created = [{"version": f"v{n + 1}", "created": f"Mon, {n + 1} Jan 2024 19:18:42 GMT"} for n in range(versions)]
    fields = {"id": arxiv_id, "title": "Two\n  lines", "authors": "A. Caf\\'e", "categories": categories}
    return json.dumps(fields | {"versions": created})


def test_revised_papers_are_found_by_primary_subject(tmp_path):
    lines = [record("2401.00001", "cs.LG", 3), record("2401.00002", "cs.LG", 1), "", '{"id": "cut']
    lines += [record("2401.00003", "stat.ML cs.LG", 2), record("2401.00004", "cs.CV", 2)]
    (tmp_path / "s.json").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    scopes = [Scope((name,), EVERYTHING.first, EVERYTHING.last) for name in ("cs.LG", "cs")]
    (learning,), (other,) = sample_snapshot(tmp_path / "s.json", scopes, 0, tally := Counter())
    assert (learning.arxiv_id, learning.versions, learning.revised) == ("2401.00001", 3, date(2024, 1, 3))
    assert (learning.title, learning.metadata.authors, other.arxiv_id) == ("Two lines", "A. Café", "2401.00004")
    assert tally == {ONE_VERSION: 1, UNREADABLE: 1}


def test_the_order_comes_from_the_seed_and_not_from_the_file(tmp_path):
    def sampled(lines, seed):
        (tmp_path / "s.json").write_text("\n".join(lines))
        return list(sample_snapshot(tmp_path / "s.json", [EVERYTHING], seed, Counter())[0])

    lines = [record(f"2401.{number:05}", "cs.LG", 2) for number in range(20)]
    assert sampled(lines, 0) == sampled(lines[::-1], 0) != sampled(lines, 1)


def test_another_json_file_is_refused(tmp_path):
    (tmp_path / "s.json").write_text('["2401.00001"]')
    with pytest.raises(UserError, match="not arXiv's metadata snapshot"):
        sample_snapshot(tmp_path / "s.json", [EVERYTHING], 0, Counter())


def test_the_head_of_the_real_snapshot_is_read(corpus):
    path = corpus / "arxiv-responses" / "metadata_snapshot_head.jsonl"
    revised = {row["id"] for row in map(json.loads, path.read_text().splitlines()) if len(row["versions"]) > 1}
    assert {entry.arxiv_id for entry in sample_snapshot(path, [EVERYTHING], 0, Counter())[0]} == revised != set()
