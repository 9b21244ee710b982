import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from PIL import Image

from scidiagedit.benchmark.task import Annotation, Provenance, Question, Task
from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.judge.evidence import prepare
from scidiagedit.judge.judgement import Judgement
from scidiagedit.judge.verdict import Unjudged, estimate, judge_id, judge_views, rescore, score_names
from scidiagedit.llm.settings import ModelSettings, Price
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png
from tests.support.judges import always_first, fair, kind_of, scripted_judge
from tests.support.model_server import FAULTS, ModelServer


def judge_output(model, task, output, evidence="image"):
    return judge_views(model, task, prepare(task, output, evidence))


def figure(label, extra=""):
    return Figure.from_svg(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 100">'
        '<rect x="10" y="20" width="150" height="60" fill="#cfe2f3" stroke="black"/>'
        f'<text x="30" y="57" font-family="Arial" font-size="20">{label}</text>{extra}</svg>'
    )


CHECKLIST = (
    Question(id="a", kind="yes_no", text="Is the box red?", options=("yes", "no"), answer="no", made_by="diff"),
    Question(id="b", kind="multiple_choice", text="Its label?", options=("In", "Out"), answer="In", made_by="diff"),
    Question(id="c", kind="open_ended", text="What is drawn?", answer="one GOLD box", made_by="curator"),
)


@pytest.fixture(scope="module")
def task():
    before, after = figure("Out"), figure("In")
    annotation = Annotation(instruction="RENAME the box.", instruction_by="diff", checklist=CHECKLIST)
    return Task("t", "test", before, after, render_png(before), render_png(after), annotation, Provenance(paper="p"))


@pytest.fixture(scope="module")
def unedited(task):
    return prepare(task, task.input)


def annotated(task, **changes):
    return replace(task, annotation=task.annotation.model_copy(update=changes))


def test_the_authors_figure_ties_with_itself_and_the_unedited_one_loses(task, unedited):
    with ModelServer(fair([task])) as server:
        best, worst = judge_output(server.model(), task, task.target), judge_views(server.model(), task, unedited)
    assert best.scores() == dict.fromkeys(score_names(task), 1.0)
    assert worst.scores() == dict.fromkeys(score_names(task), 0.0)
    assert (best.ties()["aesthetic_win"], worst.ties()["aesthetic_win"]) == (1.0, 0.0)


def test_a_judge_that_always_picks_the_first_gives_win_rates_of_a_half(task, unedited):
    with ModelServer(always_first) as server:
        for views in (unedited, prepare(task, task.target)):
            assert judge_views(server.model(), task, views).scores() == {
                "semantic": 0.5, "open_ended": 1.0, "instruction_win": 0.5, "aesthetic_win": 0.5, "composite": 0.25,
            }  # fmt: skip


@pytest.mark.parametrize(("questions", "calls"), [(CHECKLIST, 6), (CHECKLIST[:2], 5), (CHECKLIST[2:], 6), ((), 4)])
def test_the_calls_and_scores_are_those_that_were_announced(task, unedited, questions, calls):
    task = annotated(task, checklist=questions)
    with ModelServer(always_first) as server:
        assert set(judge_views(server.model(), task, unedited).scores()) == set(score_names(task))
    assert server.calls == estimate(task, "image", Price(1, 1)).calls == calls


def test_the_checklist_is_answered_from_the_output_alone(task):
    output = figure("Edited")
    with ModelServer(always_first) as server:
        judge_output(server.model(), task, output)
    asked, verified = server.requests[:2]
    assert asked.images == [render_png(output)]
    assert "RENAME" not in asked.text
    assert "GOLD" not in asked.text
    assert "GOLD" in verified.text
    assert verified.images == []


def test_imported_questions_also_get_the_input(task):
    task = annotated(task, checklist=(CHECKLIST[0].model_copy(update={"made_by": "import:set"}),))
    shown = prepare(task, figure("Edited")).for_questions
    assert [part for part in shown if isinstance(part, bytes)] == [task.input_image, render_png(figure("Edited"))]


def test_the_two_orders_differ_only_in_the_order_of_equally_drawn_pictures(task):
    Image.new("RGB", (200, 50), "grey").save(small := io.BytesIO(), "JPEG")
    with ModelServer(always_first) as server:
        judge_output(server.model(), replace(task, target_image=b"stale"), Figure.from_image(small.getvalue()), "both")
    for kind in ("instruction", "aesthetic"):
        one, other = (request for request in server.requests if kind_of(request) == kind)
        assert one.text == other.text
        assert one.images[-2:] == other.images[-2:][::-1]
        assert one.images[-1] == task.target_image
        assert Image.open(io.BytesIO(one.images[-2])).size == (1200, 300)


@pytest.mark.parametrize(("evidence", "pictures"), [("code", 0), ("both", 1)])
def test_code_evidence_holds_what_is_visible_and_nothing_else(task, evidence, pictures):
    hidden = (
        '<!-- SECRET --><title>SECRET</title><desc>SECRET</desc><text x="200" y="20" opacity="0">SECRET</text>'
        '<text x="200" y="40" fill="white">SECRET</text><text x="900" y="50">SECRET</text>'
        '<text x="200" y="55" font-size="0.1">SECRET</text><text x="210" y="80">SECRET</text>'
        '<rect id="SECRET" x="200" y="60" width="190" height="30" fill="#00aa00"/>'
        '<rect x="170" y="5" width="20" height="20" fill="#ff0000" opacity="0"/>'
    )
    with ModelServer(always_first) as server:
        judge_output(server.model(), task, figure("Shown", hidden), evidence)
    asked = server.requests[0]
    assert len(asked.images) == pictures
    assert '{"text":"Shown"' in asked.text
    assert '"fill":"light blue #cfe2f3"' in asked.text
    assert "#ff0000" not in asked.text
    assert not any("SECRET" in request.text for request in server.requests)


def test_the_verifier_decides_open_ended_answers(task, unedited):
    strict = scripted_judge(
        lambda question, options, _: (options or ["one GOLD box"])[0], lambda *_: "A", lambda _: False
    )
    with ModelServer(strict) as server:
        assert judge_views(server.model(), task, unedited).open_ended == 0


@pytest.mark.parametrize("part", ["checklist", "verifier", "aesthetic"])
@pytest.mark.parametrize("reply", ["Yes or no, A or B", FAULTS["refusal"], FAULTS["cut-off"], FAULTS["500"]])
def test_an_unusable_judge_is_asked_again_then_unjudged_and_resumes_where_it_failed(task, unedited, part, reply):
    with ModelServer(lambda request: reply if kind_of(request) == part else always_first(request)) as server:
        model = server.model()
        with pytest.raises(Unjudged):
            judge_views(model, task, unedited)
        failed = sum(kind_of(request) == part for request in server.requests)
        server.answer = always_first
        assert judge_views(model, task, unedited).composite == 0.25
    assert failed >= 3
    assert server.calls == failed + 6


def test_a_judge_that_cannot_keep_to_a_list_gets_one_question_at_a_time(task, unedited):
    def terse(request):
        return (
            always_first(request) if kind_of(request) != "checklist" else " A" if "label?" in request.text else " No."
        )

    with ModelServer(terse) as server:
        judgement = judge_views(server.model(), annotated(task, checklist=CHECKLIST[:2]), unedited)
    assert [(answer.given, answer.asked_alone) for answer in judgement.answers] == [("no", True), ("In", True)]


def test_a_bad_key_stops_the_run(task, unedited):
    with ModelServer(FAULTS["bad-key"]) as server, pytest.raises(StopRun):
        judge_views(server.model(), task, unedited)


def test_one_failing_reply_in_five_changes_no_score(task, unedited):
    with ModelServer(always_first, fault_rate=0.2) as server, ThreadPoolExecutor(8) as threads:
        model = server.model(cache=False)
        scores = {each.composite for each in threads.map(lambda _: judge_views(model, task, unedited), range(20))}
    assert scores == {0.25}
    assert server.calls > 20 * 6


def test_stored_verdicts_give_their_scores_only_for_their_own_task_and_output(task, unedited):
    with ModelServer(always_first) as server:
        stored = Judgement.model_validate_json(judge_views(server.model(), task, unedited).model_dump_json())
    assert rescore(stored, task, task.input)["composite"] == 0.25
    first, *others = stored.answers
    for altered, output in [
        ({}, task.target),
        ({"answers": tuple(others)}, task.input),
        ({"answers": (first.model_copy(update={"expected": "yes"}), *others)}, task.input),
        ({"answers": (first.model_copy(update={"given": "maybe"}), *others)}, task.input),
        ({"aesthetic": stored.aesthetic[:1] * 2}, task.input),
    ]:
        with pytest.raises(ItemError):
            rescore(stored.model_copy(update=altered), task, output)


def test_the_judges_id_follows_what_can_change_a_verdict():
    plain = ModelSettings("m", "http://127.0.0.1/v1")
    changed = [
        replace(plain, name="n"),
        replace(plain, base_url="http://127.0.0.1/v2"),
        replace(plain, parameters={"a": 1}),
    ]
    assert len({judge_id(plain, "both"), *(judge_id(settings, "image") for settings in (plain, *changed))}) == 5
    assert judge_id(replace(plain, price=Price(1, 2), key_variable="KEY"), "image") == judge_id(plain, "image")
