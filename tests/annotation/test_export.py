import pytest

from scidiagedit.annotation.decisions import FINGERPRINT_LENGTH, NOT_ANNOTATED, OTHER_FIGURES, Decision, curated
from scidiagedit.annotation.decisions_file import choose_decisions, save_decision
from scidiagedit.annotation.export import export, exportable
from scidiagedit.annotation.question_text import make_question
from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.funnel import FUNNEL_FILE, Funnel
from scidiagedit.benchmark.score import score_output
from scidiagedit.benchmark.splits import split_of
from scidiagedit.core.errors import UserError
from scidiagedit.svg.render import render_png
from tests.support.curation import AFTER, IDS, ONLY_THE_FIRST, add_pair, annotated_work, annotation, diagram, draft_of
from tests.support.hub import hub  # noqa: F401
from tests.support.in_process import command  # noqa: F401
from tests.support.plain_tasks import ARXIV_ONLY

OWN = make_question(7, "Is there a legend?", (), "no")


def result_of(held_back=None, drafted=True, **decision):
    draft = draft_of("abc", annotation() if drafted else None, held_back)
    return curated(draft, Decision(**decision))


def test_export_writes_the_drafts_and_accounts_for_every_pair(tmp_path, hub, command):  # noqa: F811
    work = annotated_work(tmp_path / "work")
    add_pair(work, 4, annotated=False)
    add_pair(work, 5, held_back="mostly unexplained")
    add_pair(work, 6, old_licence=ARXIV_ONLY)
    add_pair(work, 7)
    (work.pair_folder("0000.00007_a_1_2") / "after.svg").write_text("<svg")
    counts = {"papers": 9, "papers_compared": 8, "figures": 21, "matches": 10, "kept": 7, "verdicts": {"added": 1}}
    Funnel(**counts, kinds={}, dropped={"cosmetic": 3}, problems={"one version": 1}).save(work.folder / FUNNEL_FILE)
    (work.folder / "decisions.yaml").write_text(f"{IDS[1]}: drop\n{IDS[2]}:\n  figures: 0123\ntypo: drop\n")

    done = command("export", work.folder, "--out", tmp_path / "set", "--push", "lab/set", "--jobs", 1)

    dataset = Dataset.open(tmp_path / "set")
    task = min(dataset.tasks(), key=lambda task: task.task_id)
    assert (task.task_id, task.split, task.annotation) == (IDS[0], split_of("0000.00001"), annotation())
    assert (task.target, task.target_image) == (AFTER, render_png(AFTER))
    assert [step.count for step in dataset.info.history.funnel] == [9, 8, 21, 10, 7, 2]
    reasons = [
        "dropped by a curator",
        OTHER_FIGURES,
        NOT_ANNOTATED,
        "mostly unexplained",
        "a figure could not be read or drawn",
    ]
    assert dataset.info.history.funnel[-1].left_out == dict.fromkeys(reasons, 1)
    assert all(reason in (dataset.folder / "README.md").read_text() for reason in (*reasons, "cosmetic: 3"))
    assert "1 tasks with figures, 1 withheld" in done.stdout
    for warning in (
        f"{IDS[2]} is left out",
        "(first: typo)",
        f"applied as they are (first: {IDS[1]})",
        "scidiagedit annotate",
    ):
        assert warning in done.stderr


def test_a_decision_is_not_applied_to_figures_that_changed_since(tmp_path):
    work = annotated_work(tmp_path)
    for task_id in IDS[:2]:
        figures = work.pair_file(task_id).figures[:FINGERPRINT_LENGTH]
        save_decision(tmp_path / "decisions.yaml", task_id, Decision(decision="keep", figures=figures))
    add_pair(work, 1, after=diagram("Other"))
    assert list(exportable(tmp_path, IDS)) == IDS[1:]


def test_the_file_that_curate_used_is_found_again_and_cannot_go_missing_unnoticed(tmp_path):
    work, path = annotated_work(tmp_path / "work"), tmp_path / "annotation" / "mine.yaml"
    choose_decisions(work, path)
    save_decision(path, IDS[0], Decision(decision="keep"))
    save_decision(path, IDS[1], Decision(decision="keep"))
    info = export(work.folder, tmp_path / "set", reviewed_only=True, only=IDS[1:], jobs=1)
    assert Dataset.open(tmp_path / "set").task_ids() == [IDS[1]]
    assert info.history.funnel[-1].left_out == {"not reviewed by a curator": 1, "more than were asked for": 1}
    path.unlink()
    with pytest.raises(UserError, match=r"mine\.yaml, which is gone"):
        export(work.folder, tmp_path / "set")


def test_nothing_to_export_names_the_cause(tmp_path):
    work = annotated_work(tmp_path / "work", pairs=0)
    add_pair(work, 1, annotated=False)
    with pytest.raises(UserError, match=r"no task to export \(1: not annotated\)\. Run `scidiagedit annotate`"):
        export(work.folder, tmp_path / "set")
    with pytest.raises(UserError, match="not a work folder"):
        export(tmp_path / "typo", tmp_path / "set")
    assert not (tmp_path / "typo").exists()


def test_a_rewritten_instruction_keeps_only_what_it_states():
    result = result_of(instruction=ONLY_THE_FIRST, checklist=(OWN, *annotation().checklist))
    kept = result.annotation
    assert (result.left_out, kept.instruction, kept.instruction_by) == (None, ONLY_THE_FIRST, "curator")
    assert [claim.new_text for claim in kept.claims] == ["Tokenizer"]
    assert {check.claim for check in kept.checks} == {"c1"}
    assert "c2" not in {question.claim for question in kept.checklist} and kept.checklist[0].text == OWN.text
    assert len({question.id for question in kept.checklist}) == len(kept.checklist)
    assert result.notes["claims that a curator struck"] == 1


def test_an_instruction_in_doubt_is_exported_with_no_checks_and_put_to_the_curator(tmp_path, caplog):
    work = annotated_work(tmp_path / "work", pairs=1)
    text = f"{annotation().instruction} Add two arrows."
    save_decision(work.folder / "decisions.yaml", IDS[0], Decision(instruction=text))
    export(work.folder, tmp_path / "set", jobs=1)
    (task,) = Dataset.open(tmp_path / "set").tasks()
    scores = score_output(task, task.target)
    assert (task.annotation.instruction, scores.solved, scores.preserved) == (text, None, 1)
    assert f"{IDS[0]} gets no checks" in caplog.text and "Add two arrows." in caplog.text


def test_the_reviewed_text_outlives_a_new_draft():
    kept = result_of(decision="keep", accurate=True, draft=ONLY_THE_FIRST, draft_by="model:old").annotation
    assert (kept.instruction, kept.instruction_by, len(kept.claims)) == (ONLY_THE_FIRST, "model:old", 1)


@pytest.mark.parametrize(
    ("decision", "left_out"),
    [
        ({"faithful": False, "decision": "keep"}, "SVG unlike its source"),
        ({"accurate": False, "decision": "keep"}, "inaccurate"),
        ({"accurate": False, "instruction": ONLY_THE_FIRST}, None),
        ({"instruction": "Make it nicer.", "checklist": ()}, "no check or question"),
        ({"held_back": "why", "decision": "keep", "accurate": True}, "why"),
        ({"held_back": "why", "instruction": ONLY_THE_FIRST}, "why"),
        ({"held_back": "why", "decision": "keep", "instruction": ONLY_THE_FIRST}, None),
        ({"held_back": "why", "drafted": False, "decision": "keep", "instruction": "Do."}, "no check or question"),
        ({"held_back": "why", "drafted": False, "decision": "keep", "instruction": "Do.", "checklist": (OWN,)}, None),
    ],
)
def test_what_is_wrong_or_incomplete_is_left_out_until_it_is_mended(decision, left_out):
    found = result_of(**decision).left_out
    assert found is None if left_out is None else left_out in found


def test_copying_the_draft_does_not_complete_it():
    assert result_of("why", decision="keep", instruction=f" {annotation().instruction}").left_out == "why"


def test_checks_that_another_release_proved_are_not_exported(tmp_path):
    work = annotated_work(tmp_path / "work", pairs=1)
    work.save_draft(IDS[0], work.draft(IDS[0]).model_copy(update={"proved_with": "older"}))
    with pytest.raises(UserError, match=r"annotated by another release\)\. Run `scidiagedit annotate` again"):
        export(work.folder, tmp_path / "set")
