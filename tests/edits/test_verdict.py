from functools import cache

import pytest

from scidiagedit.edits.describe import describe
from scidiagedit.edits.verdict import is_describable, verdict_of
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, diagram, label, node, parts, svg
from tests.support.lookalikes import as_png, retypeset


@cache
def original():
    return read_scene(diagram())


def found(after, before=None):
    revision = describe(read_scene(before) if before else original(), read_scene(after))
    verdict = verdict_of(revision)
    assert verdict != "edited" or not revision.open
    return verdict, [(edit.type, edit.old_text, edit.new_text) for edit in revision.edits if verdict != "cosmetic"]


def test_the_same_picture_is_unchanged():
    assert found(diagram()) == ("unchanged", [])


@pytest.mark.parametrize(
    "after",
    [diagram(view="-90 -40 800 400"), diagram(view="30 10 540 270"), diagram(font="Times"), retypeset(diagram())],
    ids=["margin", "crop", "font", "all at once"],
)
def test_a_crop_a_rescale_or_another_font_is_cosmetic(after):
    assert found(after) == ("cosmetic", [])


def test_cropping_a_dark_figure_is_cosmetic():
    ground = '<rect x="-500" y="-500" width="2000" height="2000" fill="#505560"/>'
    before, after = (Figure.from_svg(svg([ground, *parts()], view)) for view in ("-90 -40 800 400", "0 0 600 300"))
    assert found(after, before) == ("cosmetic", [])


def test_shifted_citation_numbers_are_cosmetic():
    before, after = (diagram(note=label(f"ResNet [{number}]", 300, 84)) for number in (12, 14))
    assert found(after, before) == ("cosmetic", [])


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"encoder": node("Backbone", 100, 120)}, ("relabel", "Encoder", "Backbone")),
        ({"loss": node("LOSS", 500, 240, fill="#fde9c9")}, ("relabel", "Loss", "LOSS")),
        ({"new": node("Cache", 300, 240)}, ("add_element", None, "Cache")),
        ({"new": '<circle cx="300" cy="230" r="18" fill="#e06666" stroke="black"/>'}, ("add_element", None, None)),
        ({"note": None}, ("remove_element", "frozen weights", None)),
        ({"note": label("frozen weights", 300, 170, 11)}, ("move", "frozen weights", None)),
        ({"attention": node("Attention", 300, 120, fill="#a8dba8")}, ("restyle", "Attention", None)),
        ({"attention": node("Attention", 300, 120, stroke="red")}, ("restyle", "Attention", None)),
        ({"decoder": node("Decoder", 500, 120, extra='font-weight="bold"')}, ("restyle", "Decoder", None)),
        ({"loss": node("Loss", 500, 240, fill="#fde9c9", width=170)}, ("restyle", None, None)),
        ({"new": arrow((155, 240), (444, 240))}, ("connection", None, None)),
        ({"new": arrow((155, 235), (300, 205), (444, 235))}, ("connection", None, None)),
        (
            {"tokens": node("Tokens", 100, 240, "#f1f1f1").replace("/>", ' stroke-width="4"/>')},
            ("restyle", "Tokens", None),
        ),
        ({"down": None}, ("connection", None, None)),
    ],
)
def test_each_kind_of_edit_is_one_change(edit, expected):
    assert found(diagram(**edit)) == ("edited", [expected])


def test_an_edit_is_found_under_a_crop_and_a_rescale():
    after = diagram(view="-150 -20 900 380", encoder=node("Backbone", 100, 120))
    assert found(after) == ("edited", [("relabel", "Encoder", "Backbone")])


def test_a_recolouring_across_the_figure_is_one_change():
    after = Figure.from_svg(diagram().svg.replace("#cfe2f7", "#f4cccc"))
    (edit,) = describe(original(), read_scene(after)).edits
    assert edit.sentence == "Fill all the blue boxes with light pink (#f4cccc)."


def test_a_new_hue_of_the_same_darkness_is_an_edit():
    before, after = (
        Figure.from_svg(diagram().svg.replace('stroke="#333333"/>', f'stroke="{colour}" stroke-width="2"/>'))
        for colour in ("#8c80b8", "#878787")
    )
    assert found(after, before) == ("edited", [("restyle", None, None)])


def test_a_row_that_shifts_to_make_room_is_no_change_of_its_own():
    def row(*names):
        fixed = [label(name, 60 + 120 * at, 250) for at, name in enumerate(["one", "two", "three", "four", "five"])]
        boxes = [node(name, 50 + 95 * at, 100, width=70) for at, name in enumerate(names)]
        return Figure.from_svg(svg(fixed + boxes))

    assert found(row("Read", "Clean", "Parse", "Rank", "Write"), row("Read", "Parse", "Rank", "Write")) == (
        "edited",
        [("add_element", None, "Clean")],
    )


def test_another_figure_is_replaced():
    circles = (f'<circle cx="{90 + 140 * at}" cy="180" r="50" fill="none" stroke="purple"/>' for at in range(4))
    names = (label(name, 90 + 140 * at, 185) for at, name in enumerate(["Sun", "Moon", "Mars", "Venus"]))
    assert found(Figure.from_svg(svg([*circles, *names])))[0] == "replaced"


def test_new_data_in_a_plot_is_edited_but_cannot_be_described():
    def plot(curve):
        ticks = [label(str(10 * at), 40, 260 - 50 * at) + label(str(at), 70 + 110 * at, 290) for at in range(5)]
        axes = '<path d="M60 30V270H560" fill="none" stroke="black"/>'
        return read_scene(Figure.from_svg(svg([*ticks, axes, f'<path d="{curve}" fill="none" stroke="blue"/>'])))

    result = describe(plot("M70 250L200 120L350 90L540 60"), plot("M70 200L200 220L350 150L540 140"))
    assert (verdict_of(result), is_describable(result)) == ("edited", False)


def test_rasters_are_compared_like_vectors():
    after = as_png(diagram(encoder=node("Backbone", 100, 120)))
    assert found(after, as_png(diagram())) == ("edited", [("relabel", "Encoder", "Backbone")])
    assert found(as_png(diagram())) == ("cosmetic", [])
