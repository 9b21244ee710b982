import re

import pytest

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.agent.elements import Change, changed
from scidiagedit.editors.agent.looking import listing
from scidiagedit.editors.agent.reports import edited
from scidiagedit.editors.sheet.markup import with_ids
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import svg

NODE = (
    "<style>.b{fill:#cfe2f7}.t{font-size:14px}</style>"
    '<g id="node"><rect id="box" class="b" x="10" y="10" width="100" height="40"/>'
    '<text id="label" class="t" x="60" y="35" text-anchor="middle">Encoder</text></g>'
)


def after(body, *changes):
    """Each drawn element by its id."""
    text = changed(with_ids(svg([body])), [Change(**change) for change in changes])
    return {each.line.split()[0]: each for each in listing(Figure.from_svg(text))[1]}


def reported(*changes):
    return edited(Figure.from_svg(svg([NODE], "0 0 400 60")), [Change(**change) for change in changes], {})[1]


def test_every_element_gets_an_id_of_its_own_and_keeps_the_one_it_has():
    assert list(after('<rect id="e1" width="1" height="1"/>' * 2 + '<circle r="1"/>')) == ["e1", "e3", "e4"]


def test_a_copy_takes_new_words_and_a_new_place_and_leaves_its_original():
    drawn = after(NODE, {"id": "node", "copy_as": "new", "text": "Critic", "move": [0, 60]})
    assert (drawn["label"].words, drawn["new-text"].words) == ("Encoder", "Critic")
    assert drawn["new-rect"].box == drawn["box"].box.shifted(0, 60)


@pytest.mark.parametrize(
    "around",
    ['<g transform="scale(2 -3) rotate(30)">{}</g>', '<svg width="200" height="200" viewBox="0 0 50 50">{}</svg>'],
)
def test_a_move_is_in_canvas_units_whatever_is_around_the_element(around):
    body = around.format('<rect id="r" width="9" height="9" transform="scale(2)"/>')
    moved = after(body, {"id": "r", "move": [12, -7]})["r"].box
    assert moved == pytest.approx(after(body)["r"].box.shifted(12, -7), abs=1e-3)


def test_a_style_wins_over_a_class_and_can_be_taken_away():
    styled = [{"id": "box", "attributes": {"fill": "#ff0000"}}, {"id": "label", "attributes": {"font-size": 20}}]
    drawn = after(NODE, *styled)
    assert "fill=#ff0000" in drawn["box"].line
    assert "size=20 " in drawn["label"].line
    assert "fill=#cfe2f7" in after(NODE, *styled, {"id": "box", "attributes": {"fill": ""}})["box"].line


def test_new_words_lose_what_fitted_the_old_ones_and_keep_their_place_and_style():
    fitted = '<text id="t" textLength="300"><tspan x="50 90 130" y="80" fill="#ff0000">abc</tspan></text>'
    label = after(fitted, {"id": "t", "text": "HHH"})["t"]
    assert "fill=#ff0000" in label.line
    assert (label.box.x0, label.box.y1) == pytest.approx((50, 80), abs=1.5)
    assert label.box.width < 40


def test_lines_and_scripts_are_listed_as_they_are_written():
    label = after(NODE, {"id": "label", "text": "a < b\nx_{t+1}^{2}"})["label"]
    assert label.words == "a < b\nx_{t+1}^{2}"
    assert label.box.height > 2 * 14


def test_markup_is_added_in_front_behind_or_in_place():
    dot = '<circle id="{}" r="1"/>'.format
    changes = (
        {"id": "box", "insert_before": dot("behind"), "replace": dot("instead")},
        {"id": "svg", "append": dot("top")},
    )
    assert list(after(NODE, *changes)) == ["behind", "instead", "label", "top"]


def test_removing_a_group_tells_all_that_went():
    assert '- Removed label label "Encoder"\n- Removed box box "Encoder"' in reported({"id": "node", "remove": True})


@pytest.mark.parametrize("attributes", [{"x": 50}, {"font-size": 30}, {"stroke-dasharray": ""}])
def test_an_edit_that_changes_nothing_is_an_error_even_beside_one_that_does(attributes):
    with pytest.raises(ItemError, match=r"edit 2 \(node\) changes nothing that can be seen"):
        reported({"id": "label", "text": "A"}, {"id": "node", "attributes": attributes})


def test_an_edit_may_show_only_together_with_a_later_one():
    shade = '<linearGradient id="g"><stop stop-color="#ff0000"/></linearGradient>'
    assert "→ #ff0000" in reported({"id": "svg", "append": shade}, {"id": "box", "attributes": {"fill": "url(#g)"}})


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"id": "labl", "remove": True}, "like it: label"),
        ({"id": "box", "text": "A"}, "no live text"),
        ({"id": "box", "copy_as": "label"}, "is taken"),
        ({"id": "label", "text": ""}, "needs words"),
        ({"id": "node", "attributes": {"stroke": "red"}}, "Use restyle"),
        ({"id": "box"}, "asks for nothing"),
        ({"id": "box", "append": "<g/>"}, "draws nothing"),
        ({"id": "box", "attributes": {"a b": "1"}}, "attribute name"),
        ({"id": "svg", "remove": True}, "the root takes only"),
        ({"id": "svg", "append": "<g>"}, "not well-formed"),
    ],
)
def test_a_bad_edit_is_named_with_its_cause(change, problem):
    with pytest.raises(ItemError, match=rf"nothing was changed, because of edit 2 .*{problem}"):
        changed(svg([NODE]), [Change(id="label", text="A"), Change(**change)])


def test_a_new_element_does_not_take_the_id_of_one_that_the_input_had():
    original = with_ids(svg(['<rect width="9" height="9"/>']))
    [name] = re.findall(r'<rect [^>]*id="(\w+)"', original)
    emptied = changed(original, [Change(id=name, remove=True)])
    assert f'id="{name}"' not in changed(emptied, [Change(id="svg", append='<circle r="5"/>')])
