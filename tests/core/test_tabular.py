import pytest

from scidiagedit.benchmark.ids import parse_arxiv
from scidiagedit.core.errors import UserError
from scidiagedit.core.tabular import read_list, read_table, write_table


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "file.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        'task_id,note\na,"x, y"\nb,\n',
        "\ufeffsep=;\r\nTask ID;Note\r\na;x, y\r\n;\r\nb\r\n",
        "Task id\t\t\n\nextra\tNOTE\ttask-id\n1\t x, y \ta\n# a comment\n2\t\tb",
        'id, task, note,,\r1, a, "x, y",,\rid, task, note,,\r2, b,,,\r',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, text):
    rows = read_table(saved(text), ["task_id"], ["note", "absent"], {"task": "task_id", "id": "task_id"})
    assert [list(row.cells.values()) for row in rows] == [["a", "x, y", ""], ["b", "", ""]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,note\na,b", "no header row with the columns task_id"),
        ("task_id,Task ID\na,b", "two columns"),
        ("task_id,note\na,x, y", "line 2: more cells"),
        ("task_id\né".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(saved, content, message):
    with pytest.raises(UserError, match=message):
        read_table(saved(content), ["task_id"])


@pytest.mark.parametrize(
    "text",
    [
        "2004.11140\nhep-th/9901001\n",
        "Papers, 2024\n\n- 2004.11140  # good\n# 2001.00001\n---\n2. https://arxiv.org/abs/hep-th/9901001 (old)\n",
        '"2004.11140", "hep-th/9901001"',
        "id\n2004.11140 hep-th/9901001",
        "ID;Title\n2004.11140;On 2001.00001\nhep-th/9901001;Strings",
    ],
)
def test_a_list_reads_the_same_however_it_was_typed(saved, text):
    entries = read_list(saved(text), "id", parse_arxiv)
    assert [value.arxiv_id for value, _ in entries] == ["2004.11140", "hep-th/9901001"]


def test_a_mistyped_entry_is_reported_and_not_taken_for_a_title(saved):
    entries = read_list(saved("2004.111\n2004.11145\nsomething else"), "id", parse_arxiv)
    assert [(row.line, row.cells["id"]) for value, row in entries if not value] == [
        (1, "2004.111"),
        (3, "something else"),
    ]


def test_a_written_table_holds_no_formula_and_reads_back_the_same(tmp_path):
    cells = ["=cmd()", "-lead", "'@quoted", 'plain, "text"', "é"]
    text = write_table(["name", "count"], ([cell, -1] for cell in cells))
    assert "\n'=cmd(),-1\n" in text
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    assert [row.cells["name"] for row in read_table(tmp_path / "table.csv", ["name"])] == cells


def test_a_spreadsheets_error_is_not_taken_for_a_comment(tmp_path):
    (tmp_path / "table.csv").write_text("name,count\n# a note,\n#REF!,1\n#N/A,2\n")
    assert [row.cells["name"] for row in read_table(tmp_path / "table.csv", ["name"])] == ["#REF!", "#N/A"]
