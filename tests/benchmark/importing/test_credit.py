"""The people, labs and papers here are invented."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from markdown_it import MarkdownIt

from scidiagedit.benchmark.dataset import Dataset, write_dataset
from scidiagedit.benchmark.importing.credit import AUTHORS, AUTHORS_DATASET, credit_for
from scidiagedit.benchmark.importing.mapping import Mapping
from scidiagedit.benchmark.info import History
from scidiagedit.benchmark.push import push
from scidiagedit.core.errors import UserError
from scidiagedit.pipeline.importing import import_dataset
from tests.support.hub import hub  # noqa: F401
from tests.support.plain_tasks import plain_task, svg

BIBTEX = '@misc{key,\n  title = {On {SVG}s},\n  author = {M{\\"u}ster, A. and B. Sample}\n}'
CFF = "authors:\n- {given-names: A., family-names: Müster}\n- name: B. Sample\n"
PEOPLE = "A. Müster, B. Sample"


@pytest.mark.parametrize(
    ("files", "citation"),
    [
        ({"README.md": f"# Set\n\nWrite to a@b.org.\n\n```bibtex\n{BIBTEX}\n```\n"}, BIBTEX),
        ({"README.md": f"\ufeff---\r\nlicense: mit\r\n---\r\n{BIBTEX}".replace("\n ", "\r\n ")}, BIBTEX),
        (
            {"README.md": "---\nauthors: [A. Müster, B. Sample]\n---\n## How to cite\n\nAs a set.\n\n## More\n"},
            "As a set.",
        ),
        (
            {
                "README.md": "- **Curated by:** [A. Müster](https://example.org), B. Sample\n\n"
                "## Citation [optional]\n\n<!-- If there is one. -->\n**BibTeX:**\n\n[More Information Needed]\n"
            },
            None,
        ),
        ({"README.md": "- **Curated by:** [More Information Needed]\n- Other: x", "CITATION.bib": BIBTEX}, BIBTEX),
        ({"CITATION.cff": CFF}, CFF.strip()),
        ({"dataset_info.json": json.dumps({"citation": BIBTEX})}, BIBTEX),
    ],
)
def test_authors_and_a_citation_are_read_as_datasets_give_them(tmp_path, files, citation):
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    history = credit_for("lab/set", tmp_path, Mapping())
    assert (history.credit, history.citation) == (PEOPLE, citation)


def test_a_folder_whose_card_names_other_makers_is_not_credited_to_the_papers_authors(tmp_path):
    (tmp_path / "README.md").write_text(f"---\npretty_name: Theirs\n---\n{BIBTEX}")
    history = credit_for(None, tmp_path, Mapping())
    assert (history.source, history.credit, history.annotation_licence) == ("Theirs", PEOPLE, None)
    (tmp_path / "README.md").write_text(f"# SciDiagramRevision\n{BIBTEX}")
    history = credit_for(None, tmp_path, Mapping())
    assert (history.source, history.credit, history.citation) == (AUTHORS_DATASET, AUTHORS, BIBTEX)


def test_a_card_with_an_unreadable_header_needs_only_its_licence_mapped(tmp_path):
    (tmp_path / "README.md").write_text(f"---\nlicense: [\n---\n{BIBTEX}")
    with pytest.raises(UserError, match="Map its licence"):
        credit_for("lab/set", tmp_path, Mapping())
    assert credit_for("lab/set", tmp_path, Mapping(annotation_licence="CC0")).credit == PEOPLE


def test_the_credit_lasts_through_an_import_a_push_and_another_import(tmp_path, hub):  # noqa: F811
    row = {"task_id": "one", "instruction": "Do it.", "authors": ["C. Figure", "D. Figure"]}
    (tmp_path / "theirs").mkdir()
    row["checklist"] = [{"question": "Done?", "options": ["yes", "no"], "answer": "yes"}]
    figures = {"input_svg": svg("a"), "target_svg": svg("b")}
    pq.write_table(pa.Table.from_pylist([row | figures]), tmp_path / "theirs" / "test.parquet")
    (tmp_path / "theirs" / "README.md").write_text(f"---\nlicense: [cc-by-4.0]\n---\n{BIBTEX}")
    import_dataset(str(tmp_path / "theirs"), tmp_path / "ours", jobs=1)
    import_dataset(str(tmp_path / "ours"), tmp_path / "copy")
    push(tmp_path / "copy", "lab/figures")
    files = {name: data.decode() for name, data in hub.repos["lab/figures"].files.items()}
    assert all(PEOPLE in files[name] and BIBTEX in files[name] for name in ("README.md", "LICENSE.md"))
    assert "C. Figure, D. Figure" in files["LICENSE.md"]


def test_what_makers_add_to_a_card_of_ours_is_kept_with_the_same_hash(tmp_path):
    written = write_dataset([plain_task()], tmp_path / "theirs")
    with (tmp_path / "theirs" / "README.md").open("a") as card:
        card.write(f"\n## Citation\n\n{BIBTEX}\n")
    import_dataset(str(tmp_path / "theirs"), tmp_path / "ours")
    info = Dataset.open(tmp_path / "ours").info
    assert (info.content_hash, info.history.authors, info.history.citation) == (written.content_hash, PEOPLE, BIBTEX)


def test_a_citation_stays_text_on_the_card(tmp_path):
    citation = "```\n<script>x</script>\n````"
    write_dataset([plain_task()], tmp_path, history=lambda: History(citation=citation))
    blocks = MarkdownIt().parse((tmp_path / "LICENSE.md").read_text())
    assert [block.content for block in blocks if block.type in ("fence", "html_block")] == [citation + "\n"]
