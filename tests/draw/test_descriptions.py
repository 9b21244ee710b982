import pytest

from scidiagedit.core.errors import UserError
from scidiagedit.draw.descriptions import EXAMPLES, LONGEST, Description, distinct, read_descriptions

TEXTS = ["A clock, at 3:30.", "-3 and 1.5 on a number line."]


def read(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8", newline="")
    return read_descriptions(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "A clock, at 3:30.\n-3 and 1.5 on a number line."),
        ("a.txt", "\ufeff# Week 1\r\n\r\n1. A clock,  at 3:30.\r\n2) -3 and 1.5 on a number line.\r\n"),
        ("a.md", "- A clock, at 3:30.\n* -3 and 1.5 on a number line.\n"),
        ("a.txt", "Grade\tDescription\n2\tA clock, at 3:30.\n6\t-3 and 1.5 on a number line.\n"),
        ("a.CSV", "Week 1;\n\nDESCRIPTION;Grade\nA clock, at 3:30.;2\n;\n-3 and 1.5 on a number line.;6\n"),
        ("a.csv", 'description\n"A clock,\nat 3:30."\n-3 and 1.5 on a number line.\n'),
    ],
)
def test_lists_and_tables_as_people_save_them_give_the_same_descriptions(tmp_path, name, content):
    assert read(tmp_path, name, content) == [Description.of(text) for text in TEXTS]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "A number line from 0 to 10 with\na dot at 7.\n", "line 2: this seems to go on"),
        ("a.txt", "\n# nothing\n", "holds 0 descriptions"),
        ("a.csv", "clock,A clock.\n", "no header row"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, name, content)


def test_accents_give_one_id_however_they_are_stored():
    assert Description.of("Une e\u0301toile.\0") == Description.of("Une \u00e9toile.")


def test_an_id_cannot_leave_the_output_folder():
    assert Description.of("A clock.", "../../Été 1.2/").id == "été-1-2"


def test_bad_descriptions_are_set_aside_and_repeats_are_drawn_once():
    named = [("A clock.", "a"), ("A  clock.", "A"), ("", "b"), ("x" * (LONGEST + 1), "c"), ("One.", "d"), ("Two.", "D")]
    found = {each.id: each.problem for each in distinct(Description.of(*pair) for pair in named)}
    assert found["a"] is None
    assert ("empty" in found["b"], "longer" in found["c"], "two different" in found["d"]) == (True,) * 3


def test_about_twenty_examples_are_shipped():
    examples = distinct(read_descriptions(EXAMPLES))
    assert len(examples) >= 20
    assert not any(each.problem for each in examples)
