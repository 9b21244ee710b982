from collections import Counter
from dataclasses import replace

import pytest

from scidiagedit.annotation.changes import Changes
from scidiagedit.annotation.decisions import Decision, curated
from scidiagedit.annotation.model import DISPUTED, NO_REPLY, NO_TASK, UNTESTED, annotator_id, rewritten
from scidiagedit.annotation.model_chat import chat_turn
from scidiagedit.annotation.model_context import Context
from scidiagedit.annotation.model_instruction import INCOMPLETE, INVENTS, UNSAID, UNTRUE
from scidiagedit.annotation.model_questions import Proposed, prove
from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.pictures import pictures_of
from scidiagedit.llm.failures import ModelFailure
from tests.support.curation import ADD_CROSS, IDS, ONLY_THE_FIRST, add_held_pair, annotated_work, annotation
from tests.support.in_process import InProcess, command  # noqa: F401
from tests.support.judges import scripted_judge
from tests.support.model_server import FAULTS, ModelServer, error

BOTH = "Call the “Encoder” block “Tokenizer”, and the “Decoder” block “Classifier”."
# What a reader sees in the figure before, and in the figure after.
SEEN = {
    "Is there a Tokenizer?": ("no", "yes"),
    "Is there an Encoder?": ("yes", "no"),
    "Which block is fourth?": ("Decoder", "Classifier"),
    "Which block is last?": ("Output", "Output"),
    "What follows the input?": ("Encoder", "Tokenizer"),
}


def said(*sentences, **set_aside):
    return {"sentences": [{"text": text, "changes": ids} for text, *ids in sentences], **set_aside}


MERGED = said((BOTH, "c1", "c2"))


def yes_no(**changes):
    asked = {"question": "Is there a Tokenizer?", "answer": "yes", "opposite": "Is there an Encoder?"}
    return {"kind": "yes_no", "about": "change", "claim": annotation().claims[0].id, **asked} | changes


def choice(**changes):
    asked = {"question": "Which block is fourth?", "answer": "Classifier", "wrong_options": ["Decoder", "Loss", "Head"]}
    return {"kind": "multiple_choice", "about": "change", "claim": annotation().claims[1].id, **asked} | changes


def logic(**changes):
    return choice(question="Which block is last?", answer="Output", about="logic") | changes


def open_ended(claim="c1"):
    return yes_no(kind="open_ended", question="What follows the input?", answer="Tokenizer", claim=claim)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    source = {"new_caption": "A caption.", "citing_sentences": ("As Figure 1 shows.",)}
    return annotated_work(tmp_path_factory.mktemp("work"), pairs=1, **source)


def annotator(work, instruction=MERGED, questions=(), *, restated=None, untrue=(), repairs=(), chat=None):
    """A scripted model that writes what it is given, and reads the two figures as `SEEN` says."""
    pictures = pictures_of(work, IDS[0])
    reader = scripted_judge(
        lambda question, options, picture: SEEN.get(question, ["cannot tell"] * 2)[pictures.index(picture)],
        prefer=None,
        accept=lambda item: item.count("Tokenizer") == 2,
    )
    replies = {
        "cannot be used as it is": {"instruction": restated or instruction},
        "Compare the two figures yourself": {"untrue": list(untrue), "missing": []},
        "did not work": {"questions": list(repairs)},
        "The curator's message": chat,
        "Write the instruction anew": {"instruction": instruction, "questions": list(questions)},
    }
    return ModelServer(lambda request: next((r for k, r in replies.items() if k in request.text), 0) or reader(request))


def annotated(work, server, name="scripted"):
    with server:
        return rewritten(server.model(name), work, IDS[0], work.draft(IDS[0]), InProcess())


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    work = annotated_work(tmp_path_factory.mktemp("held"), pairs=0)
    add_held_pair(work, 1)
    return work


def by_model(draft):
    return [question for question in draft.annotation.checklist if question.made_by.startswith("model:")]


def test_the_model_sees_both_figures_the_diff_and_the_papers_words_and_is_credited(work):
    server = annotator(work, questions=[yes_no(), choice(), logic(), open_ended()])
    made = annotated(work, server, name="/home/someone/models/small")
    assert (made.annotation.instruction, made.annotation.instruction_by, made.dropped) == (BOTH, "model:small", {})
    assert made.annotation.checks == annotation().checks
    assert [(question.kind, question.about, question.made_by) for question in made.annotation.checklist] == [
        ("yes_no", "change", "model:small"),
        ("multiple_choice", "change", "model:small"),
        ("multiple_choice", "logic", "model:small"),
        ("open_ended", "change", "model:small"),
    ]
    first, review, *proofs = server.requests
    assert tuple(first.images[:2]) == pictures_of(work, IDS[0]) and len(set(first.images)) == 4
    assert review.images == first.images[:2] and annotation().claims[1].sentence not in review.text
    assert all(part in first.text for part in ("A caption.", "As Figure 1 shows.", annotation().claims[1].sentence))
    # The reader gets one figure at a time, and nothing that gives an answer away.
    assert [request.images for request in proofs if request.images] == [[picture] for picture in review.images]
    assert not [request for request in proofs if BOTH in request.text or "A caption." in request.text]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (lambda: choice(answer="Decoder", wrong_options=["Classifier"]), "wrong on the figure after"),
        (lambda: logic(about="change"), "already right on the figure before"),
        (lambda: choice(about="logic"), "about logic, but wrong on the figure before"),
        (lambda: choice(claim="c99"), "not asked for by the instruction"),
        (lambda: choice(claim=None), "not asked for by the instruction"),
        (lambda: choice(wrong_options=[" classifier"]), "malformed"),
        (lambda: yes_no(opposite=None), "malformed"),
    ],
)
def test_a_question_that_fails_is_repaired_once_and_then_dropped_and_counted(work, question, reason):
    server = annotator(work, questions=[question()], repairs=[question()])
    made = annotated(work, server)
    assert (made.dropped, made.annotation.checklist) == ({f"question: {reason}": 1}, annotation().checklist)
    assert sum(reason in request.text for request in server.requests) == 1


def test_a_repaired_question_is_proved_and_the_diffs_cover_what_is_left(work):
    made = annotated(work, annotator(work, questions=[yes_no(answer="no"), open_ended("c2")], repairs=[yes_no()]))
    first, second = (claim.id for claim in annotation().claims)
    changes = [(q.made_by, q.claim) for q in made.annotation.checklist if q.about == "change"]
    assert changes == [("model:scripted", first), ("model:scripted", second), ("diff", second)]
    assert made.dropped == {}
    assert len({question.id for question in made.annotation.checklist}) == len(made.annotation.checklist)


def test_a_question_that_is_there_twice_is_kept_once(work):
    made = annotated(work, annotator(work, questions=[choice(), choice()]))
    assert (len(by_model(made)), made.dropped) == (1, {"question: repeated or surplus": 1})


def test_right_answers_are_balanced_though_the_model_always_writes_yes_and_the_right_option_first(work):
    context, places = Context.of(work, IDS[0], Changes(annotation()), InProcess()), Counter()
    with annotator(work) as server:
        model = server.model()
        for number in range(200):
            other = replace(context, pair=replace(context.pair, task_id=f"task-{number}"))
            kept, _ = prove(model, other, annotation(), [Proposed(**yes_no()), Proposed(**choice())])
            assert [SEEN[question.text][1] for question in kept] == [question.answer for question in kept]
            places.update((question.kind, question.options.index(question.answer)) for question in kept)
    assert all(80 <= places["yes_no", place] <= 120 for place in range(2))
    assert all(35 <= places["multiple_choice", place] <= 65 for place in range(4))


def test_a_claim_that_the_model_disputes_loses_its_checks_and_questions_and_a_curator_can_restore_it(work):
    made = annotated(work, annotator(work, said((ONLY_THE_FIRST, "c1"), no_change=["c2"]), [yes_no(), choice()]))
    assert made.dropped == {DISPUTED: 1, "question: not asked for by the instruction": 1}
    assert {each.claim for each in (*made.annotation.checks, *made.annotation.checklist)} - {None} == {"c1"}
    restored = curated(made, Decision(sentences=[{"text": BOTH, "changes": ["c1", "c2"]}])).annotation
    assert (restored.checks, restored.landmarks) == (annotation().checks, annotation().landmarks)
    assert [(q.claim, q.made_by) for q in restored.checklist if q.claim] == [("c1", "model:scripted"), ("c2", "diff")]


UNFIT = [
    (said((ONLY_THE_FIRST, "c1")), INCOMPLETE),
    (said((BOTH, "c1", "c2", "c9")), INCOMPLETE),
    (said(("Give the two blocks better names.", "c1", "c2")), UNSAID),
    (said(("Call “Encoder” “Classifier”.", "c1"), ("Call “Decoder” “Tokenizer”.", "c2")), UNSAID),
    (said((f"{BOTH} Add “Dropout”.", "c1", "c2")), INVENTS),
]


@pytest.mark.parametrize("first", [instruction for instruction, _ in UNFIT])
def test_an_instruction_that_is_mended_loses_nothing(work, first):
    made = annotated(work, annotator(work, first, restated=MERGED))
    assert (made.annotation.instruction, made.annotation.checks, made.dropped) == (BOTH, annotation().checks, {})


@pytest.mark.parametrize(("instruction", "reason"), [*UNFIT, (MERGED, UNTRUE), ("In prose.", NO_REPLY)])
def test_an_unfit_instruction_leaves_the_diffs_annotation(work, caplog, instruction, reason):
    made = annotated(work, annotator(work, instruction, [choice()], untrue=["It is the wrong block."]))
    assert (made.annotation, made.dropped) == (annotation(), {reason: 1})
    assert f"{IDS[0]} keeps the diff's annotation" in caplog.text


def test_a_pair_in_which_the_model_sees_no_change_is_held_back(work):
    assert annotated(work, annotator(work, said(no_change=["c1", "c2"]))).held_back == NO_TASK


def test_a_question_that_the_reader_never_answers_is_not_kept(work):
    made = annotated(
        work,
        ModelServer(
            FAULTS["refusal"], first=[{"instruction": MERGED, "questions": [choice()]}, {"untrue": [], "missing": []}]
        ),
    )
    assert (by_model(made), made.dropped) == ([], {"question: no usable answer": 1})


def test_a_servers_failure_is_left_for_the_next_run(work):
    with pytest.raises(ModelFailure):
        annotated(work, ModelServer(error(400, "The prompt is too long")))


def test_a_model_completes_a_pair_and_the_scene_supplies_the_checks(held):
    made = annotated(held, annotator(held, said((ONLY_THE_FIRST, "c1"), (ADD_CROSS, "x1", "x2"))))
    assert (made.held_back, made.annotation.tier) == (None, "structural")
    assert {check.claim for check in made.annotation.checks} == {"c1", "x1", "x2"}
    assert curated(made, None).annotation == made.annotation


def test_a_leftover_that_the_model_passes_over_keeps_the_pair_held_back(held):
    made = annotated(held, annotator(held, said((ONLY_THE_FIRST, "c1"), (ADD_CROSS, "x1"))))
    assert (made.held_back, made.dropped) == (held.draft(IDS[0]).held_back, {INCOMPLETE: 1})


@pytest.mark.parametrize(("questions", "held_back"), [(list, UNTESTED), (lambda: [yes_no()], None)])
def test_a_sentence_with_no_check_leaves_the_task_to_a_judge(held, questions, held_back):
    instruction = said((ONLY_THE_FIRST, "c1"), (ADD_CROSS,), no_change=["x1", "x2"])
    made = annotated(held, annotator(held, instruction, questions()))
    assert (made.held_back, made.annotation.checks) == (held_back, ())


def test_a_chat_proposes_only_proved_questions_and_says_what_an_instruction_loses(work):
    gone = annotation().checklist[0]
    added = [yes_no(), logic(answer="Input", wrong_options=["Output"])]
    proposal = {"reply": "Done.", "instruction": said((ONLY_THE_FIRST, "c1")), "remove": [gone.id], "add": added}
    context = Context.of(work, IDS[0], Changes(annotation()), InProcess())
    with annotator(work, chat=proposal) as server:
        turn = chat_turn(server.model(), context, annotation(), [("Earlier.", "Noted.")], "Shorter, please.")
    assert (turn.wording.text, turn.checklist[:-1]) == (ONLY_THE_FIRST, annotation().checklist[1:])
    assert turn.checklist[-1].made_by == "model:scripted"
    assert all(part in turn.reply for part in ("nor sets aside c2", "Left out 1 (question: wrong on the figure after)"))
    assert "Earlier.\nNoted." in server.requests[0].text
    with ModelServer("It looks right to me.") as server:
        turn = chat_turn(server.model(), context, annotation(), [], "Is it right?")
    assert (turn.reply, turn.wording, turn.checklist) == ("It looks right to me.", None, None)


def test_the_command_annotates_resumes_and_exports_with_the_makers_and_counts(tmp_path, monkeypatch, command):  # noqa: F811
    work = annotated_work(tmp_path / "work", pairs=1)
    with annotator(work, questions=[choice(), logic(about="change")]) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        printed = command("annotate", work.folder, "--model", "scripted", "--jobs", 1).stdout
        calls = server.calls
        assert command("annotate", work.folder, "--model", "scripted").stdout.startswith(printed.splitlines()[0])
        assert server.calls == calls
        assert annotator_id(server.model("other").settings) != annotator_id(server.model().settings)
    assert "already right on the figure before: 1" in printed
    command("export", work.folder, "--out", tmp_path / "set", "--jobs", 1, "--licence", "CC-BY-4.0")
    (task,) = Dataset.open(tmp_path / "set").tasks()
    assert (task.annotation.instruction, task.annotation.instruction_by) == (BOTH, "model:scripted")
    card = (tmp_path / "set" / "README.md").read_text()
    assert all(part in card for part in ("written by model:scripted: 1", "figure before: 1", "is CC BY 4.0"))
