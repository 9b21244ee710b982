import copy
from dataclasses import replace

import pytest

from scidiagedit.editors.agent.faults import new_findings
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, label, node, svg

POLYGON = '<polygon points="125,39.3 162,39.3 162,36 170,40 162,44 162,40.7 125,40.7"/>'
PARTS = {"from": node("Encoder", 70, 40), "arrow": arrow((125, 40), (170, 40)), "to": node("Decoder", 225, 40)}
NOTE = {"note": label("frozen", 340, 44)}
SHORT = {"arrow": arrow((125, 40), (139, 40)), "to": node("Decoder", 194, 40)}


def found(before, after):
    bodies = ((PARTS | before).values(), (PARTS | before | after).values())
    surveys = (survey_of(Figure.from_svg(svg(filter(None, body), "0 0 400 80")), ocr=False) for body in bodies)
    return [[each for each in side if each.kind != "blank_band"] for side in new_findings(*surveys)]


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (NOTE, {"cover": node("", 340, 40, width=70)}, "cannot be seen"),
        (NOTE, {"line": '<path d="M300 40H390" stroke="black"/>'}, "is crossed by a line"),
        (SHORT, {"to": None}, "ends at (139, 40), where there is nothing"),
        ({"arrow": POLYGON}, {"to": None}, "ends at (170, 40), where there is nothing"),
        ({}, {"to": node("Decoder", 250, 40)}, "ends at (170, 40), where there is nothing"),
        ({}, {"from": None}, "starts at (125, 40), where there is nothing"),
    ],
    ids=["covered", "struck through", "a short arrow", "one polygon", "moved a little", "a stranded tail"],
)
def test_a_fault_that_an_edit_brings_is_found(before, after, words):
    [finding], old = found(before, after)
    assert (words in finding.message, old) == (True, [])


def test_an_arrow_that_comes_from_nowhere_on_purpose_is_no_fault():
    assert found({}, {"input": arrow((340, 40), (281, 40))}) == [[], []]


def test_an_old_fault_stays_old_under_other_ids():
    long = node("A far too long name for it", 225, 40)
    new, old = found({"to": long}, {"from": None, "to": long.replace("<text", '<text id="other"') + PARTS["from"]})
    assert (new, {each.kind for each in old}) == ([], {"overflow"})


def test_a_collision_far_from_the_edit_is_old_even_if_it_is_read_anew():
    before, after = (
        survey_of(Figure.from_svg(svg([node("A", 70, 40), node("B", 150, 50), extra], "0 0 400 80")), ocr=False)
        for extra in ("", NOTE["note"])
    )
    before = copy.copy(before)
    before.scene = replace(before.scene, nodes=before.scene.nodes[:1])
    new, old = new_findings(before, after)
    assert ["collision" in {each.kind for each in side} for side in (new, old)] == [False, True]


def test_an_arrow_is_not_loose_because_its_unchanged_target_is_read_anew():
    before, after = (
        copy.copy(survey_of(Figure.from_svg(svg([*PARTS.values(), label(words, 150, 25)], "0 0 400 80")), ocr=False))
        for words in ("one", "two")
    )
    after.scene = replace(after.scene, nodes=after.scene.nodes[:1], labels=())
    assert "loose_arrow" not in {each.kind for each in new_findings(before, after)[0]}
