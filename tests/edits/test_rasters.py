"""What is said of small invented revisions that are pixels."""

from scidiagedit.convert.convert import vectorize_bytes
from scidiagedit.edits.readings import Readings
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render_png
from tests.support.diagrams import arrow, label, node, parts, svg


def revision(before, after):
    pictures = (render_png(Figure.from_svg(svg(parts(**changes))), 1400) for changes in (before, after))
    return Readings(*(vectorize_bytes(picture).figure for picture in pictures)).revision


def test_an_arrow_that_becomes_finely_dashed_is_said_to():
    found = revision({}, {"second": arrow((355, 120), (444, 120), extra='stroke-dasharray="6 2"')})
    assert [edit.sentence for edit in found.edits] == ["Make the arrow from “Attention” to “Decoder” dashed."]


def test_a_digit_between_two_boxes_is_no_arrow():
    stack = {"upper": node("Reader", 300, 190), "lower": node("Writer", 300, 252)}
    found = revision(stack, stack | {"step": label("1", 270, 225, 11)})
    assert found.open or found.edits
    assert not any(edit.kind == "connect" for edit in found.edits)


def test_a_small_digit_that_changes_is_seen():
    before, after = ({"note": label(f"{number}. frozen weights", 300, 84, 7)} for number in (3, 2))
    assert [edit.new_text for edit in revision(before, after).edits] == ["2. frozen weights"]
