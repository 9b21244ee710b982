import json

import pytest

from scidiagedit.benchmark.importing.checklist import Ambiguous, read_items, spellings_in, to_question
from scidiagedit.benchmark.importing.mapping import Mapping
from scidiagedit.core.errors import ItemError

COLOURS = ["red", "green", "blue"]
GREEN = {"question": "Which?", "options": COLOURS, "answer": "green"}


def questions(checklist, **mapping):
    mapping = Mapping(**mapping)
    items = read_items(checklist, mapping)
    return [to_question(item, 1, "import:x", spellings_in(items), mapping.answers) for item in items]


def answers(*pairs, **mapping):
    checklist = [{"question": "Which?", "options": options, "answer": answer} for options, answer in pairs]
    return [question.answer for question in questions(checklist, **mapping)]


@pytest.mark.parametrize(
    "checklist",
    [
        [GREEN],
        GREEN,
        json.dumps([GREEN]),
        [json.dumps(GREEN)],
        {"questions": [GREEN], "version": 2},
        {"q1": GREEN},
        {"question": ["Which?"], "options": [COLOURS], "answer": ["green"]},
        [{"Question": " Which?", "Choices": json.dumps(COLOURS), "Correct Answer": "Green.", "why": None}],
        [GREEN | {"answer": "B"}],
        [GREEN | {"answer": "(b)"}],
        [GREEN | {"answer": ["green"]}],
        [GREEN | {"answer": "B. green"}],
        [GREEN | {"options": ["A) red", "B) green", "C) blue"], "answer": "B"}],
        [GREEN | {"options": ["A. red", "B. green", "C. blue"], "answer": "B. green"}],
        [GREEN | {"options": {"A": "red", "B": "green", "C": "blue", "D": None}, "answer": "B"}],
        [GREEN | {"options": {"C": "red", "A": "green", "B": "blue"}, "answer": "A"}],
        [GREEN | {"options": {"1": "red", "2": "green", "3": "blue"}, "answer": 2}],
        [GREEN | {"options": {"label": list("ABC"), "text": COLOURS}, "answer": "B"}],
        [{"q": "Which?", "option_a": "red", "option_b": "green", "option_c": "blue", "gt": "b"}],
        [{"q": "Which?", "options": [{"text": colour, "is_correct": colour == "green"} for colour in COLOURS]}],
    ],
)
def test_plausible_shapes_give_the_same_question(checklist):
    (question,) = questions(checklist)
    assert (question.text, question.options, question.answer) == ("Which?", tuple(COLOURS), "green")


@pytest.mark.parametrize(
    "rest",
    [
        {"answer": False},
        {"answer": "No."},
        {"options": ["No", "Yes"], "answer": "A"},
        {"options": ["Yes", "No"], "answer": False},
    ],
)
def test_yes_no_questions_are_told_by_their_options_or_answer(rest):
    (question,) = questions([{"question": "Is it?", **rest}])
    assert (question.kind, question.options, question.answer) == ("yes_no", ("yes", "no"), "no")


def test_where_indexes_start_is_learnt_from_the_whole_dataset():
    assert answers((COLOURS, 1), (COLOURS, 0)) == ["green", "red"]
    assert answers((COLOURS, 1), (COLOURS, 3)) == ["red", "blue"]
    assert answers((["2", "1", "3"], 1), (COLOURS, 0)) == ["1", "red"]


def test_options_that_look_like_letters_follow_the_rest_of_the_dataset():
    assert answers((["B", "C", "A"], "A"), (COLOURS, "C")) == ["B", "blue"]
    assert answers((["B", "C", "A"], "A"), (COLOURS, "red")) == ["A", "red"]


@pytest.mark.parametrize(
    "pairs",
    [
        [(COLOURS, 1), (COLOURS, 2)],
        [(COLOURS, 0), (COLOURS, 3)],
        [(["B", "C", "A"], "A")],
        [(["B", "C", "A"], "A"), (COLOURS, "C"), (["yes", "no"], "yes")],
        [(["3", "1", "2"], 2), (COLOURS, 1), (["yes", "no"], "yes")],
    ],
)
def test_an_answer_with_two_meanings_is_never_guessed(pairs):
    with pytest.raises(Ambiguous, match="answers = "):
        answers(*pairs)


def test_the_user_can_say_how_answers_are_spelled():
    assert answers((COLOURS, 1), (COLOURS, "blue"), answers="index1") == ["red", "blue"]
    assert answers((["B", "C", "A"], "A"), answers="letter") == ["B"]
    with pytest.raises(ItemError, match="is no index0"):
        answers((COLOURS, 3), answers="index0")


@pytest.mark.parametrize(
    ("checklist", "message"),
    [
        ([GREEN | {"answer": "mauve"}], "not one of the options"),
        ([GREEN | {"answer": "A. green"}], "not one of the options"),
        ([GREEN | {"answer": ["red", "blue"]}], "not one option"),
        ([GREEN | {"answer": None}], 'answer = "KEY"'),
        ([GREEN | {"gold": "red"}], "both answer and gold"),
        ([GREEN | {"options": ["green", "green"]}], "two or more different"),
        ([{"question": "Is it?", "opts": ["yes", "no", "unclear"], "answer": "yes"}], 'options = "KEY"'),
        ([{"question": "Which? (A) red (B) green", "answer": "B"}], 'options = "KEY"'),
        (["Is it green?"], "not a list of questions"),
        ("[{", "not valid JSON"),
        ([], "empty"),
        (None, "empty"),
    ],
)
def test_a_checklist_that_does_not_state_one_right_answer_is_refused(checklist, message):
    with pytest.raises(ItemError, match=message):
        questions(checklist)
