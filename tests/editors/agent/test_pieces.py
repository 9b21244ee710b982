import re

import numpy as np
import pytest
import shapely

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.agent.looking import objects
from scidiagedit.editors.agent.reports import review
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.editors.agent.test_actions import BOXES, MARKED, VIEW, WRITTEN, Edited, box
from tests.editors.agent.test_changes import reported
from tests.support.diagrams import arrow, svg

SHAFT = '<path id="link" d="M110 35H{}" stroke="#cc0000" stroke-width="1.2"/>'
ENDS = {
    "a stroke": SHAFT.format(156) + '<path id="end" d="M156 29v12" stroke="#cc0000" stroke-width="1.2"/>',
    "a filled bar": SHAFT.format(154) + '<path id="end" d="M154 30h2v10h-2z" fill="#cc0000" stroke="#cc0000"/>',
    "one path": SHAFT.format("156M156 29v12"),
    "narrow barbs": SHAFT.format(160) + '<path id="end" d="M147 32l11.5 3l-11.5 3" fill="none" stroke="#cc0000"/>',
    "a loose head": SHAFT.format(146) + '<path id="end" d="M150 30l10 5l-10 5z" fill="#cc0000"/>',
}
WORDS = '<text id="words" x="335" y="56" font-size="13" text-anchor="middle">Store</text>'
DRUM = "M300 30a35 8 0 0 0 70 0v40a35 8 0 0 1 -70 0z"
SHAPES = {
    "a drum with a lid": f'<path id="shape" d="{DRUM}" fill="#dddddd"/>'
    '<ellipse cx="335" cy="30" rx="35" ry="8" fill="#eeeeee"/>'
    '<path d="M370 30a35 8 0 0 1 -70 0a35 8 0 0 1 70 0v40a35 8 0 0 1 -70 0v-40" fill="none" stroke="black"/>',
    "a double outline": '<ellipse id="shape" cx="335" cy="52" rx="35" ry="18" fill="gold" stroke="black"/>'
    '<ellipse cx="335" cy="52" rx="39" ry="22" fill="none" stroke="black"/>',
    "a folded corner": '<path id="shape" d="M300 30h70v28l-12 12h-58z" fill="gold"/>'
    '<path d="M358 70l2.4 -9.6l9.6 -2.4z" fill="#cccccc"/>'
    '<path d="M358 70l2.4 -9.6l9.6 -2.4l-12 12h-58v-40h70v28" fill="none" stroke="black"/>',
    "a stack": '<rect id="shape" x="300" y="35" width="70" height="35" fill="gold" stroke="black"/>'
    '<path d="M305 35v-5h70v35h-5" fill="none" stroke="black"/>',
}
FOLD = '<path id="fold" d="M96 20l4 9h10" fill="none" stroke="#333333"/>'
BETWEEN = '<path d="M20 105H300" stroke="black"/>'


def names(edited):
    return [each.line.split()[0] for each in objects(edited.figure)[1]]


@pytest.mark.parametrize("line", ENDS.values(), ids=ENDS)
@pytest.mark.parametrize("moved", ["a", "b"])
def test_a_bar_or_a_loose_head_stays_on_its_line(line, moved):
    edited = Edited(BOXES + line).do("move", objects=[moved], by=[0, 50])
    assert re.search("from=a to=b .* heads=1", edited.line("link"))
    assert sorted(names(edited)) == ["a", "a-words", "b", "b-words", "link"]
    assert "Faults" not in edited.report


def test_a_bar_is_copied_only_when_it_is_asked_for_and_is_removed_with_its_line():
    edited = Edited(BOXES + box("c", 300, "Head") + ENDS["a stroke"])
    assert "barred line from=b to=c" in edited.do("connect", source="b", target="c", like="link").report
    assert " arrow from=a to=c" in edited.do("connect", source="a", target="c").report
    assert 'id="end"' not in edited.do("remove", objects=["link"]).figure.svg


def test_the_ticks_of_an_axis_are_no_bar():
    ticks = "".join(f'<path d="M{x} 86v8" stroke="black"/>' for x in (20, 160, 300))
    assert "heads=0" in Edited(BOXES + '<path id="axis" d="M20 90H300" stroke="black"/>' + ticks).line("axis")


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_shape_in_several_pieces_is_one_object_and_moves_whole(shape):
    edited = Edited(BOXES + shape + WORDS).do("move", objects=["shape"], by=[-10, 20])
    assert edited.report == "Changes:\n- Moved by [-10 20]: words, shape"
    assert len(names(edited)) == 6


def test_a_line_on_a_box_joins_nothing_and_goes_with_the_box():
    edited = Edited(BOXES + FOLD + '<path id="rule" d="M165 45h80" stroke="#333333"/>')
    assert edited.line("fold").startswith("fold line drawn_on=a route=")
    assert edited.line("rule").startswith("rule line drawn_on=b route=")
    assert edited.do("move", objects=["a"], by=[0, 40]).report.endswith("a-words, a, fold")
    assert edited.do("resize", object="b", box=[160, 20, 300, 50]).box("rule").x1 == pytest.approx(295, abs=1)


def test_an_axis_does_not_join_the_bars_that_it_passes():
    bars = "".join(f'<rect x="{x}" y="40" width="20" height="50" fill="green"/>' for x in (310, 340))
    edited = Edited(BOXES + bars + '<path id="axis" d="M302 30V90H370" fill="none" stroke="black"/>')
    assert "from=nothing to=nothing" in edited.line("axis")


def test_a_move_that_would_put_words_on_words_is_refused():
    with pytest.raises(ItemError, match="a-words would lie on b-words"):
        Edited(BOXES).do("move", objects=["a"], by=[140, 0])


def test_a_label_that_is_put_under_another_stays_an_object_of_its_own():
    body = f'<text id="one" x="20" y="40">timeout</text>{BETWEEN}<text id="two" x="150" y="40">recall</text>'
    edited = Edited(body).do("move", objects=["two"], by=[-130, 18])
    assert edited.do("move", objects=["one"], by=[130, 0]).report == "Changes:\n- Moved by [130 0]: one"


def test_one_line_of_a_label_does_not_stand_for_all_of_it():
    body = '<text id="one" x="20" y="40">timeout</text><text id="two" x="20" y="58">recall</text>'
    with pytest.raises(ItemError, match="two is a part of one"):
        Edited(body).do("move", objects=["two"], by=[130, 0])


@pytest.mark.parametrize("x", [16, 88], ids=["at the left", "in the middle"])
def test_a_frames_title_does_not_follow_an_arrow_that_passes_it(x):
    frame = '<rect id="frame" x="10" y="60" width="200" height="70" fill="none" stroke="grey"/>'
    title = f'<text id="title" x="{x}" y="74" font-size="13">Nucleus</text>'
    link = arrow((x + 52, 35), (x + 52, 90))
    edited = Edited(frame + title + box("a", x, "ERK", y=5) + box("b", x, "MYC", y=90) + link, "0 0 400 140")
    assert edited.line("frame").startswith('frame frame "Nucleus"')
    assert "title" not in edited.do("move", objects=["a", "b"], by=[26, 0]).report.partition("\nFaults")[0]


def test_a_line_through_the_head_of_another_is_a_fault_and_a_shared_head_is_none():
    body = BOXES + MARKED + arrow((130, 100), (130, 60), extra='id="other"')
    edited = Edited(body).do("reroute", arrow="other", source_point=[154, 100], target_point=[154, 5], shape="straight")
    assert "The arrow other runs through the head of the arrow link" in edited.report
    shared = Edited(body).do("reroute", arrow="other", target_point=[160, 35], via=[[130, 35]])
    assert "through the head" not in shared.report


def test_a_line_that_cuts_the_corner_of_a_box_is_a_fault():
    assert (
        "runs through the shape b"
        in Edited(BOXES).do("connect", source_point=[230, 60], via=[[250, 40]], target_point=[270, 20]).report
    )


def test_a_badge_that_is_left_behind_is_named():
    edited = Edited(BOXES + '<circle id="badge" cx="250" cy="20" r="6"/>')
    assert "Left behind" not in edited.do("restyle", objects=["b"], fill="gold").report
    assert "Left behind: badge circle, which sat on b" in edited.do("move", objects=["b"], by=[0, 50]).report


def test_a_change_of_form_or_of_ink_alone_is_told_so_that_it_can_be_found():
    oval = '<ellipse id="b" cx="205" cy="35" rx="45" ry="15" fill="#cfe2f7" stroke="#333333"/>'
    assert "its form rectangle → ellipse" in reported(BOXES, {"id": "b", "replace": oval})
    dashed = BOXES + '<path id="link" d="M20 90H120" stroke="black" stroke-dasharray="6 3"/>'
    assert re.search(
        r"its ink differs in \[2\d.* 1[12]\d",
        reported(dashed, {"id": "link", "attributes": {"stroke-dasharray": "3 3"}}),
    )


def test_an_inserted_box_is_in_the_row_and_its_arrow_is_told_to_end_on_it():
    icon = '<rect id="a" x="85" y="27" width="25" height="28" fill="gold" stroke="black"/>'
    edited = Edited(icon + box("b", 160, "Decoder") + MARKED)
    edited.do("insert-between", first="a", second="b", like="b", text="Filter", name="mid")
    assert edited.box("mid").centre[1] == pytest.approx(35, abs=0.3)
    assert "Changed link arrow: to b → mid" in edited.report


def test_a_box_with_two_lines_and_no_fill_can_be_inserted_on_an_arrow():
    spans = '<tspan x="65" y="31">Attitude</tspan><tspan x="65" y="46">control</tspan>'
    body = box("a", 20, spans, 'fill="none" stroke="black"') + box("b", 160, "Mixer") + MARKED
    assert (
        'mid box "Limiter"'
        in Edited(body).do("insert-between", first="a", second="b", text="Limiter", name="mid").report
    )


def test_a_box_without_a_label_takes_words_like_those_of_its_neighbours():
    body = BOXES + '<rect id="bare" x="300" y="20" width="30" height="30" fill="gold" stroke="black"/>'
    edited = Edited(body).do("duplicate", objects=["bare"], by=[0, 50], text="Attention", name="copy")
    assert edited.label("Attention").centre == pytest.approx(edited.box("copy").centre, abs=2)
    assert "size=13" in edited.line("copy-label")
    assert "Faults" not in edited.report
    assert 'bare box "H"' in edited.do("relabel", object="bare", text="H").line("bare")


@pytest.mark.parametrize("name", ["link", "drawn-anew"])
def test_an_arrow_that_now_stops_short_of_its_box_is_a_new_fault(name):
    short = MARKED.replace("H160", "H145").replace("link", name)
    bodies = (BOXES + MARKED + BETWEEN, BOXES + short + '<text x="300" y="90">note</text>')
    report = review(*(Figure.from_svg(svg([body], VIEW)) for body in bodies))
    assert re.search(rf"loose_arrow \({name}\).* 15 units short of b", report.partition("Changes")[0])


def test_a_label_that_its_arrow_has_left_is_named():
    body = BOXES + MARKED + '<text id="note" x="125" y="30" font-size="11">yes</text>'
    report = Edited(body).do("reroute", arrow="link", via=[[65, 95], [205, 95]]).report
    assert 'Left behind: note label "yes", which sat on link' in report


def test_an_arrow_that_now_starts_well_inside_its_box_is_a_fault():
    report = Edited(BOXES + MARKED).do("reroute", arrow="link", source_point=[95, 35]).report
    assert re.search(r"starts at \(95.*units inside a\b", report)


def test_boxes_whose_corners_come_to_overlap_collide():
    assert "collision" in Edited(BOXES).do("move", objects=["b"], by=[-60, 22]).report


def test_a_bar_on_a_lifeline_that_moves_away_is_named():
    line = '<path id="life" d="M205 50V108" stroke="grey"/><rect id="bar" x="200" y="60" width="10" height="40"/>'
    assert (
        "Left behind: bar box, which sat on life" in Edited(BOXES + line).do("move", objects=["b"], by=[40, 0]).report
    )


def test_arrows_that_share_a_head_and_shift_together_are_not_drawn_anew():
    fork = "".join(f'<path d="M110 {y}H130V55H153" fill="none" stroke="black"/>' for y in (35, 80))
    body = box("a", 20, "Encoder") + box("c", 20, "Prior", y=65) + box("b", 160, "Decoder", y=40) + fork
    edited = Edited(body + '<path d="M152 51l8 4l-8 4z"/>').do("make-room", axis="x", at=10, amount=30)
    assert "Changed" not in edited.report


def test_a_broad_arrow_says_that_it_cannot_be_bent():
    body = BOXES + '<polygon id="link" fill="grey" points="112,29 142,29 142,22 158,35 142,48 142,41 112,41"/>'
    with pytest.raises(ItemError, match="can only be straight"):
        Edited(body).do("reroute", arrow="link", shape="curve")


def test_an_arrow_reaches_a_symbol_that_is_drawn_of_several_paths():
    ring = '<circle cx="335" cy="35" r="6" fill="#ffffff" stroke="black"/>'
    rays = "".join(f'<path d="M335 35l{x} {y}l1 1z" fill="#cc0000"/>' for x, y in ((4, 1), (-4, 2), (0, -5), (1, 3)))
    edited = Edited(BOXES + MARKED + f'<g id="sum">{ring}{rays}<circle cx="335" cy="35" r="3" fill="gold"/></g>')
    assert any(" symbol " in each.line for each in objects(edited.figure)[1])
    report = edited.do("connect", source="b", target="sum").report
    assert float(re.search(r"from=b .*\[([\d.]+) [\d.]+\] heads", report)[1]) == pytest.approx(329, abs=1.2)


def test_a_chevron_that_was_exported_as_an_outline_is_copied_as_a_chevron():
    chevron = shapely.LineString([(148, 26), (158, 35), (148, 44)]).buffer(1.2, quad_segs=3).exterior.coords
    outline = "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in chevron) + "zM110 33.8H157v2.4H110z"
    edited = Edited(BOXES + box("c", 280, "Head") + f'<path id="link" d="{outline}" fill="#333333"/>')
    (head,) = re.findall(r'<path[^>]*id="[^"]*head"[^>]*>', edited.do("connect", source="b", target="c").figure.svg)
    assert "fill:none" in head


def test_a_shadow_with_rounded_coordinates_is_resized_with_its_box():
    shadow = '<rect id="shade" x="162.1" y="22.1" width="90.2" height="30.1" fill="#bbb"/>'
    edited = Edited(shadow + BOXES).do("resize", object="b", box=[160, 20, 300, 50])
    assert float(re.search(r'id="shade"[^>]* width="([\d.]+)"', edited.figure.svg)[1]) == pytest.approx(140, abs=1)


def test_a_cylinder_is_filled_with_its_lid():
    body = '<path id="drum" d="M300 30a35 8 0 0 1 70 0v50a35 8 0 0 1 -70 0z" fill="#fc9" stroke="#333"/>'
    lid = '<ellipse id="lid" cx="335" cy="30" rx="35" ry="8" fill="#fed" stroke="#333"/>'
    edited = Edited(BOXES + body + lid + WORDS).do("restyle", objects=["drum"], fill="#c9aee0")
    assert edited.figure.svg.count("#c9aee0") == 2


def test_the_words_for_a_copied_entry_of_a_legend_go_to_its_caption():
    entry = '<rect id="key" x="20" y="80" width="14" height="10" fill="tan"/>'
    entry += '<text id="name" x="40" y="89" font-size="11">Old</text>'
    edited = Edited(BOXES + entry).do("duplicate", objects=["key", "name"], by=[120, 0], text="Frozen store")
    assert 'label "Frozen store"' in edited.report
    assert "box [140 80 154 90]" in edited.report
    assert "Faults" not in edited.report


def test_a_loose_head_grows_with_a_line_that_would_swamp_it():
    link = '<path id="link" d="M110 35H155" stroke="#333"/><path d="M154 32l6 3l-6 3z" fill="#333"/>'
    edited = Edited(BOXES + link).do("restyle", objects=["link"], width=4)
    assert "heads=1" in edited.line("link")
    assert edited.box("link").height > 5


def test_a_formula_keeps_the_italics_of_what_stays_and_is_reported_with_its_script():
    words = '<text id="gain" x="300" y="90" font-size="13">Gain <tspan font-style="italic">H</tspan>(s)</text>'
    edited = Edited(BOXES + words).do("relabel", object="gain", text="Gain H(s)e^{−sℓ}")
    assert 'it reads "Gain H(s)e^{−sℓ}"' in edited.report
    assert re.search(r"italic[^>]*>H<", edited.figure.svg)


def test_arrows_that_merge_into_one_head_do_not_run_through_it():
    feeds = "".join(arrow((110, y), (135, y), (135, 35), (160, 35)) for y in (10, 60))
    figure = Figure.from_svg(svg([BOXES, MARKED, feeds], VIEW))
    assert "run_through" not in review(figure, figure)


def test_a_new_arrow_that_crosses_another_is_said_to():
    report = (
        Edited(BOXES + MARKED).do("connect", source_point=[135, 5], target_point=[135, 90], shape="straight").report
    )
    assert "The arrow new-arrow crosses the arrow link" in report


def test_the_outline_of_a_new_head_does_not_pierce_its_box():
    link = '<path id="link" d="M110 35H152" stroke="#333" stroke-width="2"/>'
    head = '<path d="M149 32l8 3l-8 3z" fill="#333" stroke="#333" stroke-width="2"/>'
    edited = Edited(BOXES + link + head + box("c", 300, "Loss")).do("connect", source="b", target="c")
    assert 296 < float(re.search(r"([\d.]+) 35\] heads", edited.line("new-arrow"))[1]) < 298.5


def test_words_on_the_top_card_of_a_stack_are_its_own():
    cards = "".join(
        f'<rect x="{x}" y="{y}" width="90" height="30" fill="#cfe2f7" stroke="#333"/>'
        for x, y in ((280, 10), (290, 15))
    )
    edited = Edited(BOXES + cards + box("top", 300, "Operator pool"))
    assert '"Operator pool"' in edited.line("top")
    assert "overflow" not in review(edited.figure, edited.figure)


def test_a_step_is_inserted_without_stretching_the_diagram_beside_it():
    def column(side, x):
        boxes = (box(f"{side}{at}", x, f"Step {side}{at}", y=10 + 50 * at) for at in range(4))
        return "".join([*boxes, *(arrow((x + 45, 40 + 50 * at), (x + 45, 60 + 50 * at)) for at in range(3))])

    edited = Edited(column("a", 20) + column("b", 200), "0 0 320 200")
    was = edited.box("a3")
    edited.do("insert-between", first="b1", second="b2", text="Filter")
    assert edited.box("a3") == pytest.approx(was, abs=0.5)
    assert edited.box("b3").y0 > was.y0 + 30


def test_centred_lines_stay_where_they_are_when_they_are_given_elements_of_their_own():
    lines = '<tspan x="330" font-weight="bold" font-size="20">Bound </tspan><tspan x="330" dy="50">H is large</tspan>'
    figure = Figure.from_svg(
        svg([BOXES, f'<text x="330" y="30" font-size="11" text-anchor="middle">{lines}</text>'], VIEW)
    )
    untangled = survey_of(figure, ocr=False).figure
    assert untangled.svg.count("<text") == 4
    assert np.abs(np.asarray(render(untangled), int) - np.asarray(render(figure), int)).max() < 64


def test_new_words_keep_the_tracking_and_the_usual_style_of_the_old():
    content = '<tspan font-style="italic">g</tspan>: Groups'
    words = f'<text id="key" x="280" y="90" font-size="13" letter-spacing="1.2">{content}</text>'
    edited = Edited(BOXES + words).do("relabel", object="key", text="Dilation rate")
    assert 'letter-spacing="1.2"' in edited.figure.svg
    assert "italic=yes" not in edited.line("key")


def test_an_arrow_of_one_outline_is_copied_where_the_new_one_is_as_long():
    edited = Edited(WRITTEN["one polygon"] + box("c", 300, "Head")).do("connect", source="b", target="c")
    assert edited.figure.svg.count("<polygon") == 2
    assert "from=b to=c" in edited.line("new-arrow")


def test_lines_that_are_set_one_by_one_keep_their_spacing():
    lines = enumerate(("Linear layer", "Dropout 0.3", "Output layer"))
    words = "".join(
        f'<text id="row{at}" x="330" y="{30 + 20 * at}" font-size="13" text-anchor="middle">{x}</text>'
        for at, x in lines
    )
    edited = Edited(BOXES + '<rect x="280" y="10" width="100" height="70" fill="#cfe2f7"/>' + words)
    was = edited.box("row0")
    edited.do("relabel", object="row0", text="Linear layer\nDropout 0.5\nOutput layer")
    assert edited.box("row0") == pytest.approx(was, abs=1)


def test_a_winding_arrow_keeps_its_bends_when_room_is_made_across_its_last_leg():
    course = "M120 70H40C10 70 10 85 40 85H90C130 85 130 100 160 100H380"
    winding = f'<path id="way" d="{course}" fill="none" stroke="#333" marker-end="url(#head)"/>'
    edited = Edited(BOXES + winding)
    was = edited.box("way")
    edited.do("make-room", axis="x", at=300, amount=100)
    assert edited.box("way") == pytest.approx((was.x0, was.y0, was.x1 + 100, was.y1), abs=0.6)


def test_a_curved_arrow_stays_curved_on_its_way_to_another_box():
    bow = '<path id="bow" d="M65 50Q135 110 205 52" fill="none" stroke="#333" marker-end="url(#head)"/>'
    edited = Edited(BOXES + box("c", 300, "Head") + bow).do("reroute", arrow="bow", target="c")
    assert "from=a to=c" in edited.line("bow")
    assert edited.line("bow").count("][") > 3
    assert edited.box("bow").y1 > 70


def test_an_unfilled_box_is_not_covered_by_its_neighbours_border():
    cell = '<rect id="cell" x="280" y="20" width="90" height="24" fill="none" stroke="#333"/>'
    assert "obscured" not in Edited(BOXES + cell).do("duplicate", objects=["cell"], by=[0, 24]).report


def test_a_new_head_that_lands_on_another_is_said_to():
    edited = Edited(BOXES + MARKED).do("connect", source_point=[120, 46], target_point=[160, 35], shape="straight")
    assert "heads of" in edited.report


def test_a_new_subscript_keeps_the_weight_of_the_old():
    script = '<tspan dy="3" font-size="9" font-weight="normal">c</tspan>'
    words = f'<text id="mean" x="300" y="90" font-size="13" font-weight="bold">pq{script}</text>'
    edited = Edited(BOXES + words).do("relabel", object="mean", text="pq_{d}")
    assert re.search(r"font-weight:normal[^>]*>d<", edited.figure.svg)


def test_a_line_that_shares_an_element_with_a_shape_moves_with_it():
    bow, stubs = "M270 15C300 18 320 40 330 65", ("M328.3 65.8l.6 -.8", "M330 65l.5 .9", "M329.2 64.8l1 -.2")
    drawn = (
        f'<path id="bow" d="{bow}z" fill="#fff"/><path d="{bow}" fill="none" stroke="#222"/>'
        '<polygon points="330,65 324,59.5 327.6,59.8 329.7,57" fill="#222"/>'
        + "".join(f'<path d="{x}" stroke="#222"/>' for x in stubs)
    )
    edited = Edited(BOXES + drawn)
    survey = survey_of(edited.figure, ocr=False)
    (line,) = survey.sharers(survey.find("bow"))
    assert "Changed" not in edited.do("move", objects=["bow", survey.names[line]], by=[30, 20]).report


def test_a_label_a_little_off_its_arrow_is_named_too_when_the_arrow_leaves():
    body = BOXES + MARKED + '<text id="note" x="125" y="18" font-size="11">yes</text>'
    assert "Left behind: note" in Edited(body).do("reroute", arrow="link", via=[[65, 95], [205, 95]]).report


def test_a_line_through_a_box_with_an_icon_is_a_fault():
    icon = '<circle cx="170" cy="28" r="4" fill="red"/>'
    edited = Edited(BOXES + icon).do("connect", source_point=[230, 60], via=[[250, 40]], target_point=[270, 20])
    assert "runs through the shape b" in edited.report


@pytest.mark.parametrize("rise", ["6", "0.5em"])
def test_lines_of_one_text_stay_where_a_script_has_put_them(rise):
    lines = f'<tspan x="20">x<tspan dy="{rise}" font-size="8">i</tspan></tspan><tspan x="200" dy="50">apart</tspan>'
    figure = Figure.from_svg(svg([f'<text y="30" font-size="12">{lines}</text>'], VIEW))
    assert np.array_equal(render(survey_of(figure, ocr=False).figure), render(figure))


STATE = (
    '<circle id="state" cx="60" cy="50" r="14" fill="white" stroke="black"/>'
    '<text x="60" y="53" font-size="14" text-anchor="middle">x<tspan dy="1.5" font-size="9">3</tspan></text>'
)


def test_a_copy_with_another_subscript_has_the_size_and_the_drop_of_its_model():
    edited = Edited(STATE).do("duplicate", objects=["state"], by=[80, 0], text="x_{8}")
    scene = survey_of(edited.figure, ocr=False).scene
    for old, new in (sorted(things, key=lambda x: x.box.x0) for things in (scene.nodes, scene.labels)):
        assert (new.box.width, new.box.y1) == pytest.approx((old.box.width, old.box.y1), abs=1)


def test_a_circle_that_grows_for_its_words_stays_a_circle():
    edited = Edited(STATE).do("duplicate", objects=["state"], by=[80, 0], text="next")
    old, new = sorted(survey_of(edited.figure, ocr=False).scene.nodes, key=lambda x: x.box.x0)
    assert old.box.width + 2 < new.box.width == pytest.approx(new.box.height, abs=1)


@pytest.mark.parametrize(("width", "is_told"), [(53, True), (70, False)])
def test_new_words_that_touch_the_outline_of_their_box_are_a_fault(width, is_told):
    body = f'<rect x="{100 - width / 2}" y="20" width="{width}" height="40" fill="white" stroke="black"/>'
    body += '<text id="name" x="100" y="45" font-size="14" font-family="Arial" text-anchor="middle">Disk</text>'
    report = Edited(body).do("relabel", object="name", text="Memcac").report
    assert ("touches the outline" in report) == is_told


def test_a_text_is_not_parted_into_lines_that_would_then_read_otherwise():
    column = (
        '<text x="100" y="40" font-size="10" text-anchor="middle"><tspan x="100">S </tspan>'
        '<tspan x="100" dy="11">U </tspan><tspan x="100" dy="11">B<tspan dy="5.5" font-size="6">-1 </tspan></tspan>'
        '<tspan x="99" dy="5" font-size="9" word-spacing="3">(k )</tspan></text>'
    )
    figure = Figure.from_svg(svg([column], "0 0 200 100"))
    scenes = read_scene(figure, ocr=False), read_scene(survey_of(figure, ocr=False).figure, ocr=False)
    was, now = (sorted(x.text for x in scene.labels) for scene in scenes)
    assert was == now
