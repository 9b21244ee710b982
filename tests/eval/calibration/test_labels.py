import pytest

from scidiagedit.benchmark.task import Annotation, Question
from scidiagedit.core.errors import UserError
from scidiagedit.eval.calibration.findings import Trial
from scidiagedit.eval.calibration.labels import blank_sheet, read_labels
from scidiagedit.judge.agreement import agreement

QUESTIONS = (
    Question(id="q1", kind="yes_no", text="=1+1?", options=("yes", "no"), answer="no", made_by="diff"),
    Question(id="q2", kind="multiple_choice", text="Which?", options=("Stem", "Head"), answer="Head", made_by="diff"),
)
TASKS = {"Arch_1_2": Annotation(instruction="Do it.", instruction_by="diff", checklist=QUESTIONS)}
HEADER = "task_id,case,question,answer\n"


@pytest.fixture
def read(tmp_path):
    def labels(text):
        (tmp_path / "labels.csv").write_bytes(text.encode())
        return read_labels(tmp_path / "labels.csv", TASKS, ["author"])

    return labels


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "Arch_1_2,author,q1,no\nArch_1_2,author,q2,A\nArch_1_2,author,aesthetic,yes",
        "\ufeffMy labels\r\n\r\nTask;Case;Question ID;Label\r\narch_1_2;Author;Q1;FALSE\r\n;;;\r\n"
        "ARCH_1_2;author;q2; stem\r\nArch_1_2;author;Aesthetic;1\r\nArch_1_2;author;instruction;\r\n",
    ],
)
def test_labels_are_read_as_people_save_them(read, text):
    assert {key[2]: counts for key, counts in read(text).items()} == {"q1": True, "q2": False, "aesthetic": True}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Arch_1_2,author,q1,maybe", "line 2: 'maybe' does not answer q1"),
        ("Other,author,q1,no", "no task 'Other'"),
        ("Arch_1_2,run-mine,q1,no", "or add its --run"),
        ("Arch_1_2,author,q1,no\nArch_1_2,author,q1,yes", "line 3: an earlier row gives another answer"),
        ("Arch_1_2,author,q1,", "has no answers"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, rows, message):
    with pytest.raises(UserError, match=message):
        read(HEADER + rows)


def test_a_question_is_no_formula_in_the_sheet():
    assert ",'=1+1? (yes or no)," in blank_sheet([Trial(task_id="Arch_1_2", case="author", part="checklist")], TASKS)


def test_kappa_is_agreement_beyond_chance():
    table = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert agreement(table).kappa == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert agreement([(True, True), (True, False)]).kappa == 0
    assert agreement([(True, True)] * 3).kappa is None
