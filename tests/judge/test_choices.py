import pytest

from scidiagedit.benchmark.task import Question
from scidiagedit.judge.answers import read_answers
from scidiagedit.judge.checklist import choices_of, wording
from scidiagedit.judge.pairwise import read_preference


def question(*options):
    kind = "yes_no" if options == ("yes", "no") else "multiple_choice"
    return Question(id="q", kind=kind, text="Which?", options=options, answer=options[0], made_by="diff")


YES_NO = question("yes", "no")
BOXES = question("Encoder", "Decoder", "Decoder block", "A loss")
NUMBERS = question("1", "1.5", "-1", "1, 2")


@pytest.mark.parametrize(
    ("asked", "reply", "meant"),
    [
        (YES_NO, " Yes.", "yes"),
        (YES_NO, "Yes, there is a notice.", "yes"),
        (YES_NO, "Yes, no label overlaps.", "yes"),
        (YES_NO, "Yes, and it is blue.", "yes"),
        (YES_NO, "\u200bNO\u200b", "no"),
        (YES_NO, "**No** - the arrow is missing", "no"),
        (YES_NO, "<think>Yes. Or is it?</think>\nNo", "no"),
        (YES_NO, "There is no box, yes, but a label.\nFinal answer: **No**.", "no"),
        (YES_NO, "Cannot tell.", None),
        (BOXES, "b", "Decoder"),
        (BOXES, "(C)", "Decoder block"),
        (BOXES, "B) Decoder", "Decoder"),
        (BOXES, "Option B.", "Decoder"),
        (BOXES, "decoder block", "Decoder block"),
        (BOXES, "A loss", "A loss"),
        (BOXES, "D) A loss", "A loss"),
        (BOXES, "**B**\n\nA. Encoder is absent.\nC. Too long.\nA reader might think of D.", "Decoder"),
        (BOXES, "**B.** Option A is tempting, and so is C, but the box is plain.", "Decoder"),
        (BOXES, "A box is in the middle, so the answer is C.", "Decoder block"),
        (NUMBERS, "1.5", "1.5"),
        (NUMBERS, "-1.", "-1"),
        (NUMBERS, "-1, as the axis shows", "-1"),
        (NUMBERS, "1, 2", "1, 2"),
        (question("x", "X"), "X", "X"),
    ],
)
def test_the_answer_that_was_meant_is_read(asked, reply, meant):
    assert choices_of(asked).read(reply) == meant


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        *((YES_NO, reply) for reply in ("", "Yes or no", "Yes/No", "Yes. No.", "Yes\nNo", "yes, and no", "Maybe")),
        *((YES_NO, reply) for reply in ("No label is missing, so yes", "I can't help with that.", "Not yes.")),
        (YES_NO, "Yes, at first sight. But on a closer look, no."),
        (YES_NO, "Answer: yes\nAnswer: no"),
        *((BOXES, reply) for reply in ("A or B", "A, B", "**A** or **B**", "A box", "E", "B) Encoder", "Not B")),
        (BOXES, "A. Encoder is absent.\nB. Decoder is there."),
        (BOXES, "The answer is A, or maybe B."),
        (BOXES, "Encoder, or perhaps Decoder"),
        (NUMBERS, "1.7"),
        (NUMBERS, "-1.5"),
    ],
)
def test_two_answers_or_none_are_not_guessed_at(asked, reply):
    with pytest.raises(ValueError, match="it gives"):
        choices_of(asked).read(reply)


def test_latex_with_single_backslashes_is_read_as_written_and_true_escapes_still_hold():
    written = r"$\beta \times \frac{\theta}{\rho} \to \nabla \sigma$"
    [said] = read_answers(f'{{"answer": "{written}", "reasoning": "One\\nnew \\"\\\\beta\\"\\t\\u00e9"}}', 1)
    assert said == (written, 'One\nnew "\\beta"\té')


def test_options_that_are_letters_are_not_lettered_alike():
    panels = question("B", "(a)", "C")
    assert "D) B\n   E) (a)\n   F) C" in wording(panels)
    assert [choices_of(panels).read(reply) for reply in ("B", "E", "A")] == ["B", "(a)", "(a)"]


@pytest.mark.parametrize(
    "reply",
    [
        'Sure:\n```json\n{"answers": [{"question": 2, "answer": "B"}, {"question": "1", "answer": true}]}\n```',
        '[{"question": 1, "answer": "yes"}, {"question": 2, "answer": "B"}]',
        r'{"answers": [{"question": 1, "reasoning": "\(\sigma\)", "answer": "yes"}, {"question": 2, "answer": "B"}]}',
        '{"answers": [{"question": 1, "reasoning": "A "box".", "answer": true}, {"question": 2, "answer": "B"},]}',
        "<thinking>\n1. no\n2. A\n</thinking>\n1. yes\n2. B",
        "1. yes\n2. B",
        "Here you are.\n**Question 1:** yes\n\n**Question 2:** B",
    ],
)
def test_numbered_answers_are_read_in_any_order_or_wrapping(reply):
    assert [said.answer for said in read_answers(reply, 2)] == ["yes", "B"]


@pytest.mark.parametrize(
    "reply",
    [
        "Yes.",
        "1. yes",
        "1. yes\n2. B\n3. no",
        "1. yes\n2. B\n2. C",
        '{"answers": [{"answer": "yes"}, {"answer": "B"}]}',
        '{"answers": [{"question": 1, "answer": "yes"}, {"question": 2, "answer": ["B", "C"]}]}',
        '{"answers": [{"question": 1, "answer": "yes", "answer": "no"}, {"question": 2, "answer": "B"}]}',
        '{"answers": [{"question": 1, "answer": "yes"}, {"question": 2, "answer": "B',
    ],
)
def test_a_list_with_a_missing_extra_or_double_answer_is_refused(reply):
    with pytest.raises(ValueError):
        read_answers(reply, 2)


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ('```json\n{"reasoning": "A is cluttered.", "choice": "b"}\n```', "second"),
        (" The second.", "second"),
        (" tie.", "tie"),
        (" The second candidate is more polished.", "second"),
        ("Candidate A carries out the instruction better.", "first"),
        ("The first is better in its spacing only.", None),
        ("Candidate A has overlaps; B has none.\n\nChoice: Candidate B", "second"),
        ("First, the labels overlap in one of them.", None),
        ("Candidate A: labels overlap. So B is better.", None),
        (" A: the labels overlap.", None),
        (" The first candidate, A: Token classifier.", None),
        ("A: overlaps.\nB: none.\nChoice: B", "second"),
        (r'{"reasoning": "Both have \(\alpha\), $\underline{x}$ and 5\%.", "choice": "B"}', "second"),
        *(
            (f'{opens}Maybe {{"choice": "A"}}.\nChoice: A{closes}\n{{"choice": "tie"}}', "tie")
            for opens, closes in [
                ("<thinking>", "</thinking>"),
                ("<Thought>", "</Thought>"),
                ("[THINK]", "[/THINK]"),
                ("", "</think>"),
                ("Let me see. <reasoning>", "</reasoning>"),
                ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
            ]
        ),
        ('<think>Perhaps {"choice": "A"}, but', None),
        ('{"choice": "B"}\n<thinking>Or {"choice": "A"}?</thinking>', "second"),
        ('{"choice": "A", "reasoning": "B has lost the label </think>."}', "first"),
        ('{"reasoning": "The box "Encoder", on the left, is cut.", "choice": "B",}', "second"),
        ("```python\n{'reasoning': 'It's close.', 'choice': 'tie'}\n```", "tie"),
        ('Draft: {"choice": "A"} Final: {"reasoning": "See "x".", "choice": "B"}', None),
        ('{"reasoning": "See "x".", "choice": "A" or "B"}', None),
        ("<reasoning>A is neat.</reasoning>\n<choice>B</choice>", "second"),
        (r"A has overlaps, so $\boxed{\text{B}}$", "second"),
        ("It is <|begin_of_box|>A<|end_of_box|>.", "first"),
        ('{"choice": "A"} {"choice": "B"}', None),
        ('{"reasoning": "<the flaws of each candidate>", "choice": "<A, B or tie>"}', None),
    ],
)
def test_a_preference_is_read_only_where_it_is_plain(reply, meant):
    if meant:
        assert read_preference(reply)[0] == meant
    else:
        with pytest.raises(ValueError):
            read_preference(reply)
