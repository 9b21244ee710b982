import re

import pytest

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import on_white, png_bytes
from scidiagedit.editors.agent.elements import Change
from scidiagedit.editors.agent.overlay import Overlay
from scidiagedit.editors.agent.reports import edited, review
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.editors.agent.test_actions import BOXES, MARKED, VIEW, Edited, box
from tests.support.diagrams import arrow, node, svg

PANEL = '<rect id="panel" x="10" y="5" width="250" height="70" fill="#eeeeee"/>'
CLIPPED = '<clipPath id="clip"><rect id="window" width="270" height="110"/></clipPath><g clip-path="url(#clip)">{}</g>'


def reported(body, *changes):
    figure = body if isinstance(body, Figure) else Figure.from_svg(svg([body], VIEW))
    return edited(figure, [Change(**change) for change in changes], figure.panels)[1]


def test_a_fill_is_told_though_it_is_the_colour_of_its_ground():
    sheet = Edited(PANEL + BOXES).do("restyle", objects=["panel", "a", "b"], fill="#ffd700")
    assert sheet.report.count("→ #ffd700") == 3
    assert "fill=#ffd700" in sheet.line("a")


def test_an_object_that_a_restyle_left_as_it_was_is_named():
    body = box("a", 20, "Encoder") + box("b", 160, "Decoder", 'fill="#ffd700" stroke="#333333"')
    report = Edited(body).do("restyle", objects=["a", "b"], fill="#ffd700").report
    assert re.findall(r"^- (Changed|Did not change:) (\w+)", report, re.M) == [
        ("Changed", "a"),
        ("Did not change:", "b"),
    ]


def test_a_new_line_that_is_read_as_one_with_an_old_line_is_told_as_new():
    old, new = (f'<path id="{name}" d="M{x} 90h80" stroke="black"/>' for name, x in (("old", 20), ("new", 100)))
    report = reported(BOXES + old, {"id": "svg", "append": new})
    assert "Added new in [100 90 180 90] stroke=#000000 width=1, which is listed together with other ink" in report
    assert "Changed" not in report


def test_labels_that_come_to_be_read_as_one_keep_their_words():
    body = '<text id="one" x="20" y="40">Hot</text><text id="two" x="150" y="40">cache</text>'
    report = Edited(body).do("move", objects=["two"], by=[-102, 0]).report
    assert report.partition("\nFaults")[0] == "Changes:\n- Moved by [-102 0]: two"


def test_an_arrow_that_is_turned_round_has_not_moved():
    report = Edited(BOXES + MARKED.replace("H160", "H156")).do("reroute", arrow="link", reverse=True).report
    assert "from a → b; to b → a" in report
    assert "Moved" not in report


def test_lines_that_one_filled_path_draws_keep_their_names_and_are_all_restyled():
    both = '<path id="both" d="M20 30h200v1.4h-200zM120 10v90h1.4v-90z"/>'
    report = Edited(both).do("restyle", objects=["both"], stroke="#cc0000", width=4).report
    assert re.findall(r"^- (\w+)", report.partition("\nFaults")[0], re.M) == ["Changed", "Changed"]
    assert report.count("→ 4") == 2


def test_loose_dashes_that_are_drawn_anew_were_dashed_before():
    dashes = "".join(f"M{x} 34.3h5v1.4h-5z" for x in range(112, 210, 8))
    body = f'{box("a", 20, "Encoder")}{box("b", 215, "Decoder")}<path id="link" d="{dashes}"/>'
    report = Edited(body).do("reroute", arrow="link", via=[[160, 90]]).report
    assert "route" in report
    assert "dashed" not in report


def test_a_change_that_shows_in_no_pixel_is_not_told_beside_one_that_does():
    hidden = '<rect id="hidden" x="30" y="25" width="10" height="10" fill="red"/>'
    figures = (Figure.from_svg(svg([x], VIEW)) for x in (hidden + BOXES, BOXES.replace("Decoder", "Head")))
    assert re.findall(r"^- (?:Changed|Removed) (\S+)", review(*figures), re.M) == ["b-words"]


def test_ink_that_changes_with_no_change_to_its_element_is_told():
    report = reported(CLIPPED.format(BOXES), {"id": "window", "attributes": {"width": 140}})
    assert re.search(r"The picture differs in \[159.* 250.*\], at b-words, b", report)


def test_what_a_smaller_canvas_cuts_off_is_told():
    assert ", at b" in reported(BOXES, {"id": "svg", "attributes": {"viewBox": "0 0 130 110"}})


def test_an_element_that_leaves_its_clip_is_not_told_as_moved():
    assert "No longer seen: b box" in reported(CLIPPED.format(BOXES), {"id": "b", "move": [130, 0]})


def test_what_a_removal_uncovers_is_told():
    cover = '<rect id="cover" x="150" y="10" width="110" height="50" fill="#eeeeee"/>'
    report = reported(BOXES + cover, {"id": "cover", "remove": True})
    assert re.search('Now seen: b box "Decoder".*\n- Removed cover box', report)


@pytest.mark.parametrize(
    "change",
    [
        {"id": "svg", "append": '<rect id="lid" x="120" y="25" width="22" height="20" fill="gold"/>'},
        {"id": "link", "move": [180, 0]},
    ],
    ids=["a box is put on it", "it is put under a box"],
)
def test_an_arrow_that_is_partly_hidden_is_a_fault(change):
    lid = '<rect id="old-lid" x="300" y="25" width="22" height="20" fill="gold"/>'
    assert re.search("link arrow is partly covered by (old-)?lid", reported(BOXES + MARKED + lid, change))


def test_a_translucent_highlight_and_a_new_box_in_a_panel_cover_nothing():
    highlight = '<rect x="15" y="15" width="150" height="40" fill="gold" fill-opacity="0.2"/>'
    inner = '<rect x="20" y="55" width="200" height="15" fill="gold"/>'
    assert "covered by" not in reported(PANEL + BOXES + MARKED, {"id": "svg", "append": highlight + inner})


def test_turning_a_plain_line_round_is_an_error():
    with pytest.raises(ItemError, match="changes nothing that can be seen"):
        Edited(BOXES + '<path id="link" d="M110 35L160 42" stroke="black"/>').do("reroute", arrow="link", reverse=True)


def test_each_arrow_that_a_patch_hides_is_told():
    parts = [*(arrow((x, 50), (x, 36)) for x in (40, 55, 70)), node("Decoder", 225, 40)]
    figure = Figure.from_image(png_bytes(on_white(render(Figure.from_svg(svg(parts, "0 0 400 80"))))))
    patch = '<rect id="patch" x="90" y="80" width="160" height="100" fill="white"/>'
    changes = reported(figure, {"id": "svg", "append": patch}).partition("\nFaults")[0]
    assert re.findall(r"^- (\w+ \w+)", changes, re.M) == ["Added patch"] + ["Painted over"] * 3


def test_a_label_whose_lines_come_to_be_read_apart_keeps_its_words():
    spans = '<tspan x="170" y="40">Free</tspan><tspan x="170" y="58">Surfer</tspan>'
    body = f'<text id="t" font-size="13">{spans}</text><path d="M20 84H300" stroke="black"/>'
    report = Edited(body).do("move", objects=["t"], by=[0, 40]).report
    assert not re.search("Added|it reads", report)
    assert " t" in report


def test_an_arrow_that_follows_its_box_onto_a_frame_still_points_at_the_box():
    frame = '<rect id="frame" x="10" y="10" width="130" height="50" fill="none" stroke="grey"/>'
    report = Edited(frame + BOXES + MARKED).do("resize", object="b", box=[143, 20, 250, 50]).report
    assert "Changed link arrow: route" in report


def test_a_head_that_is_drawn_anew_keeps_its_own_shade():
    body = BOXES + '<path id="link" d="M110 35H153" stroke="#333333"/><path d="M152 31l8 4l-8 4z" fill="#555555"/>'
    sheet = Edited(body).do("reroute", arrow="link", reverse=True)
    assert sheet.figure.svg.count("#555555") == 1
    assert "stroke" not in sheet.report


def test_two_new_arrows_that_meet_end_to_end_are_both_told():
    sheet = Edited(BOXES)
    original = sheet.figure
    sheet.do("connect", source_point=[150, 90], target_point=[40, 90], name="west")
    sheet.do("connect", source_point=[150, 90], target_point=[260, 90], name="east")
    assert sorted(re.findall(r"^- Added (east|west)", review(original, sheet.figure), re.M)) == ["east", "west"]
    assert "Changed" not in sheet.report


def test_an_arrow_on_a_band_keeps_its_width_when_it_is_drawn_anew():
    band = '<path d="M110 35H215" stroke="#cccccc" stroke-width="5"/>'
    body = box("a", 20, "Encoder") + box("b", 215, "Decoder") + band + MARKED.replace("H160", "H215")
    report = Edited(body).do("reroute", arrow="link", via=[[160, 90]]).report
    assert "Changed link arrow" in report
    assert "width" not in report.partition("\nFaults")[0]


@pytest.mark.parametrize(("was", "now"), [(1.5, 3), (3, 1.5)])
def test_a_new_width_is_told_though_the_head_has_the_old_one_or_the_new(was, now):
    shaft = f'<path id="link" d="M110 35H148" stroke="black" stroke-width="{was}"/>'
    head = '<path d="M147 30l11 5l-11 5z" stroke="black" stroke-width="1.5"/>'
    assert f"width {was} → {now}" in Edited(BOXES + shaft + head).do("restyle", objects=["link"], width=now).report


def test_the_listing_gives_the_width_that_a_report_does():
    sheet = Edited(box("a", 20, "Encoder", 'fill="gold" stroke="black" stroke-width="0.75"'), "0 0 1442 400")
    assert "width=0.75" in sheet.line("a")
    assert "width 0.75 → 2" in sheet.do("restyle", objects=["a"], width=2).report


@pytest.mark.parametrize(("tool", "arguments"), [("move", {"by": [0, 20]}), ("remove", {})])
def test_hidden_words_that_go_with_what_covers_them_are_told(tool, arguments):
    body = BOXES + '<text id="note" x="300" y="40">frozen</text><rect id="lid" x="290" y="20" width="80" height="30"/>'
    report = Edited(body).do(tool, objects=["lid"], **arguments).report
    assert re.search('Went with lid.*: note text "frozen"', report)


def test_words_that_are_put_under_a_shape_are_no_fault_of_the_input():
    body = '<text id="note" x="30" y="90">frozen</text><rect id="lid" x="200" y="10" width="190" height="90"/>'
    figures = (
        Figure.from_svg(svg([box("a", 20, "Encoder"), x], VIEW))
        for x in (body, body.replace('x="30" y="90"', 'x="280" y="60"'))
    )
    new, _, old = review(*figures).partition("The input has these too")
    assert "obscured (note)" in new
    assert "note" not in old


def test_scattered_pixels_on_unchanged_curves_are_no_change():
    survey = survey_of(Figure.from_svg(svg([BOXES], VIEW)), ocr=False)
    overlay = Overlay(survey, survey)
    overlay._change[60, 60:300:4] = 16
    assert overlay.unexplained() is None


def test_an_end_that_slides_along_a_frame_has_not_left_it_for_a_box_inside():
    frame = '<rect id="frame" x="10" y="15" width="243" height="70" fill="none" stroke="grey"/>'
    body = frame + BOXES + box("c", 300, "Head", y=55) + MARKED.replace("M110 35H160", "M253 75H300")
    report = Edited(body).do("reroute", arrow="link", source_point=[253, 35], shape="straight").report
    assert "Changed link arrow: route" in report


def test_a_letter_that_becomes_italic_is_told_though_the_words_also_move():
    def formula(x, sample):
        return f'<text id="t" x="{x}" y="40" font-size="14"><tspan font-style="italic">k</tspan> of {sample}</text>'

    report = reported(formula(20, "N"), {"id": "t", "replace": formula(30, '<tspan font-style="italic">N</tspan>')})
    assert "its italic letters k → kN" in report


def test_an_arrow_that_merges_with_another_does_not_cross_it():
    trunk = '<path d="M110 35H135V90H300" fill="none" stroke="#333333" marker-end="url(#head)"/>'
    branch = '<path d="M205 50V89.8L240 90.2H300" fill="none" stroke="#333333" marker-end="url(#head)"/>'
    body = BOXES + trunk + '<rect id="c" x="300" y="75" width="60" height="30" fill="#eee" stroke="black"/>'
    assert "crosses" not in reported(body, {"id": "c", "insert_before": branch})


def test_a_plain_line_that_crosses_another_is_told():
    boxes = BOXES + box("c", 20, "Loss", y=75) + box("d", 160, "Head", y=75)
    one, other = (
        f'<path id="{name}" d="M110 {y}L160 {125 - y}" stroke="black"/>' for name, y in (("ad", 35), ("cb", 90))
    )
    assert "crosses the line" in reported(boxes + one, {"id": "ad", "insert_before": other})


def test_an_arrow_that_stops_far_from_a_box_is_not_listed_as_joining_it():
    sample = '<path id="key" d="M277 35h40" stroke="#333333" marker-end="url(#head)"/>'
    assert "from=nothing" in Edited(BOXES + MARKED + sample).line("key")
