from typing import get_args

from scidiagedit.benchmark.score import CheckResult, score_output
from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.harm import DamageKind
from scidiagedit.eval.findings import KINDS, findings
from tests.support.diagrams import arrow, diagram, node
from tests.support.tasks import task_of


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


def test_every_kind_of_condition_and_damage_has_a_name_for_users():
    conditions = {each.model_fields["kind"].default for each in descendants(Condition) if "kind" in each.model_fields}
    assert conditions | {kind for part in get_args(DamageKind) for kind in get_args(part)} == KINDS.keys()


def test_a_box_and_an_arrow_that_were_never_added_are_two_findings():
    task = task_of(diagram(), diagram(new=node("Memory", 300, 240), link=arrow((300, 140), (300, 219))))
    results = score_output(task, task.input).results
    box, link = findings(results)
    assert (box.kind, box.where, link.kind) == ("Missing", "At the bottom.", "Not joined as asked")
    assert len(box.checks) + len(link.checks) == len(results) > 4


def test_like_pieces_of_damage_stay_apart():
    piece = {"role": "preserve", "statement": "A box is there.", "passed": False, "found": "It is gone."}
    results = [CheckResult(id=f"damage-{number}", box=(0, 0, 0.1, 0.1), **piece) for number in (1, 2)]
    assert [finding.number for finding in findings(results)] == [1, 2]


def test_the_results_of_release_0_1_have_only_a_statement():
    old = [CheckResult(id=str(passed), role="preserve", statement="It stays.", passed=passed) for passed in (0, 1)]
    assert [str(finding) for finding in findings(old)] == ["(Not left intact) Expected: It stays."]
