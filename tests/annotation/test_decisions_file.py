import pytest
from hypothesis import given
from hypothesis import strategies as st

from scidiagedit.annotation.decisions import Decision
from scidiagedit.annotation.decisions_file import read_decisions, save_decision
from scidiagedit.annotation.question_text import from_text, make_question, to_text
from scidiagedit.core.errors import UserError

TYPED = """\
# Reviewed in May
2004.10: Drop   # a photo

# This one needs a second look
b:
    Decision: KEEP
    # or is it?
    accurate: No
    instruction: >
      Rename the
      box.
    checklist:
      - {question: "Is it there?", answer: no}
      - question: Which?
        options: [1, 2.50]
        answer: 2.50

# Last
c: keep"""


def test_a_file_is_read_as_it_was_typed(tmp_path):
    path = tmp_path / "decisions.yaml"
    path.write_bytes(TYPED.replace("\n", "\r\n").encode("utf-8-sig"))
    found = read_decisions(path)
    assert found["2004.10"] == Decision(decision="drop")
    assert (found["b"].decision, found["b"].accurate, found["b"].instruction) == ("keep", False, "Rename the box.")
    questions = [(question.kind, question.answer, question.made_by) for question in found["b"].checklist]
    assert questions == [("yes_no", "no", "curator"), ("multiple_choice", "2.50", "curator")]


def test_saving_one_decision_keeps_the_others_and_the_comments(tmp_path):
    path = tmp_path / "decisions.yaml"
    path.write_text(TYPED)
    save_decision(path, "b", Decision(decision="drop"))
    save_decision(path, "d", Decision(note="new"))
    assert path.read_text() == (
        TYPED[: TYPED.index("b:")] + "# or is it?\nb:\n  decision: drop\n\n# Last\nc: keep\n\nd:\n  note: new\n"
    )


@given(
    st.text(st.characters(codec="utf-8") | st.sampled_from("\n#:-'\" \u2028\x85"), min_size=1)
    .map(str.strip)
    .filter(bool)
)
def test_any_text_survives_saving(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("decisions") / "decisions.yaml"
    decision = Decision(instruction=text, faithful=False, checklist=(make_question(1, text, (), "null"),))
    for task_id in ("a", "1e3", "a"):
        save_decision(path, task_id, decision)
    assert read_decisions(path) == {"a": decision, "1e3": decision}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: keep\nb: keep\na: drop", "line 3, a: it is also on line 1"),
        ("a:\n  instructions: x", "no key 'instructions'. Use instruction"),
        ("a:\n  instruction: Fill “é” with #ff0000 now", "line 2: # starts a comment"),
        ("a: maybe", "'keep' or 'drop'"),
        ("a:\n  note: x\n  Note: y", "given twice"),
        ("a:\n  note: see: this", "line 2.*quote text that holds a colon"),
        ("a:\n  checklist:\n  - {question: Q, options: [x, y], answer: z}", "question 1 needs two or more"),
        ("a: &x keep\nb: *x", "line 2: an alias"),
        ("a: " + "[" * 20 + "]" * 20, "nesting more than 10"),
        ("- a\n- b", "not a decisions file"),
        ("format_version: 3", "format version 3"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_and_the_file_is_left_alone(tmp_path, text, message):
    path = tmp_path / "decisions.yaml"
    path.write_text(text)
    with pytest.raises(UserError, match=message):
        save_decision(path, "z", Decision(decision="keep"))
    assert path.read_text() == text


def test_a_typed_checklist_keeps_the_maker_of_what_was_not_changed():
    drafted = [make_question(1, "Which?", ["-1", "*"], "*"), make_question(2, "Is it?", (), "yes")]
    drafted = [question.model_copy(update={"made_by": "diff", "claim": "c1"}) for question in drafted]
    typed = to_text(drafted).replace("* yes\n- no", "- yes\n* no") + "\nWhat is\nit for?\n\n= Sorting\r\nGone?\n=No"
    assert [(q.text, q.kind, q.answer, q.made_by) for q in from_text(typed, drafted)] == [
        ("Which?", "multiple_choice", "*", "diff"),
        ("Is it?", "yes_no", "no", "curator"),
        ("What is it for?", "open_ended", "Sorting", "curator"),
        ("Gone?", "yes_no", "no", "curator"),
    ]


@pytest.mark.parametrize(
    "text", ["Q?", "Q?\n- a\n- b", "Q?\n* a\n* b", "Q?\n* a", "Q?\n* a\n- a", "Q?\n=", "Q?\n* a\n- b\n\n- c"]
)
def test_a_typed_question_needs_one_right_answer_among_different_options(text):
    with pytest.raises(ValueError, match=r"question \d needs"):
        from_text(text, ())


def test_pasted_spaces_and_either_spelling_of_an_accent_are_read_as_meant(tmp_path):
    path = tmp_path / "decisions.yaml"
    question = "  - question:\xa0Which?\n    options: [Encodeur, De\u0301codeur]\n    answer: D\xe9codeur\n"
    path.write_text(f"a:\xa0drop\nb:\n  checklist:\n{question}", encoding="utf-8")
    found = read_decisions(path)
    assert (found["a"].decision, found["b"].checklist[0].answer) == ("drop", "De\u0301codeur")
