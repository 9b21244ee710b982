import pytest

from scidiagedit.draw.questions import LEGIBLE, write_quiz
from scidiagedit.llm.failures import BadReply
from tests.support.classroom import question
from tests.support.model_server import ModelServer

DESCRIPTION = "A number line from 0 to 10. A red dot marks 7. It is for Grade 2."
FACTS = [
    {"statement": "The line runs from 0 to 10.", "quote": "number line from 0 to 10"},
    {"statement": "A dot marks 7.", "quote": "dot marks 7"},
    {"statement": "The dot is red.", "quote": "A red dot"},
]
QUESTIONS = [
    question("accuracy", "What is the line's range?", "0 to 10", [1]),
    question("accuracy", "Where is the dot?", "at 7", [2]),
    question("clarity", "What colour is the dot?", "red", [3]),
    question("clarity", "Which labels are hard to read?", "none"),
]
GOOD = {"facts": FACTS, "asides": ["It is for Grade 2"], "questions": QUESTIONS}


def changed(place, **fields):
    return {**GOOD, "questions": [each | fields if n == place else each for n, each in enumerate(QUESTIONS)]}


def test_four_questions_that_test_every_fact_take_one_call():
    with ModelServer(GOOD) as server:
        assert write_quiz(server.model(), DESCRIPTION).questions[4:] == (LEGIBLE,)
    assert server.calls == 1


def test_questions_are_added_until_every_fact_is_tested():
    beside_the_point = {"questions": [question("clarity", "What is the title?", "none", [1])]}
    added = {"questions": [question("accuracy", "What colour is the mark?", "red", [3])]}
    with ModelServer(added, first=[changed(2, facts=[]), beside_the_point]) as server:
        quiz = write_quiz(server.model(), DESCRIPTION)
    assert "3. The dot is red." in server.requests[1].parts[-1]
    assert "no question tests fact 3" in server.requests[2].parts[-1]
    assert [each.text for each in quiz.questions[4:-1]] == ["What colour is the mark?"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({**GOOD, "asides": []}, 'no fact quotes "It is for Grade 2."'),
        ({**GOOD, "facts": [{**FACTS[0], "quote": "number line from 0"}, *FACTS[1:]]}, 'no fact quotes "10"'),
        ({**GOOD, "facts": [*FACTS, {"statement": "Blue.", "quote": "a blue line"}]}, "not in the description"),
        ({**GOOD, "asides": ["It is for Grade 2 \ud83d"]}, "asides"),
        (changed(3, about="accuracy"), "fewer than 2 questions on clarity"),
        (changed(1, text="Is the dot at 7?"), "yes/no question"),
        (changed(0, facts=[1, 9]), "no fact 9"),
    ],
)
def test_a_quiz_that_could_let_a_wrong_drawing_pass_goes_back_with_the_reason(reply, reason):
    with ModelServer(GOOD, first=[reply]) as server:
        assert len(write_quiz(server.model(), DESCRIPTION).facts) == 3
    assert reason in server.requests[1].parts[-1]


def test_a_fact_that_stays_untested_fails_the_description():
    with (
        ModelServer({"questions": []}, first=[changed(2, facts=[])]) as server,
        pytest.raises(BadReply, match="fact 3"),
    ):
        write_quiz(server.model(), DESCRIPTION)
