import math
import re

import pytest

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import on_white, png_bytes
from scidiagedit.editors.agent.arguments import TOOLS
from scidiagedit.editors.agent.listing import place_of
from scidiagedit.editors.agent.looking import objects
from scidiagedit.editors.agent.reports import acted
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.geometry.colours import to_hex
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render
from tests.support.diagrams import svg

VIEW = "0 0 400 110"


def box(name, x, words, style='fill="#cfe2f7" stroke="#333333"', y=20):
    text = f'<text id="{name}-words" x="{x + 45}" y="{y + 20}" font-size="13" text-anchor="middle">{words}</text>'
    return f'<rect id="{name}" x="{x}" y="{y}" width="90" height="30" {style}/>{text}'


BOXES = box("a", 20, "Encoder") + box("b", 160, "Decoder")
MARKED = '<path id="link" d="M110 35H160" stroke="#333333" stroke-width="1.4" marker-end="url(#head)"/>'
HTML = '<div xmlns="http://www.w3.org/1999/xhtml" style="text-align:center;font-size:13px">{}</div>'
# One diagram, as different programs write it.
WRITTEN = {
    "markers": BOXES + MARKED,
    "one polygon": BOXES
    + '<polygon id="link" fill="#333333" points="110,34.3 152,34.3 152,31 160,35 152,39 152,35.7 110,35.7"/>',
    "a loose head, and boxes as fill plus stroke": "".join(
        box(name, x, words, 'fill="#cfe2f7"') + f'<path d="M{x} 20h90v30h-90z" fill="none" stroke="#333333"/>'
        for name, x, words in (("a", 20, "Encoder"), ("b", 160, "Decoder"))
    )
    + '<path id="link" d="M110 35H153" stroke="#333333" stroke-width="1.4"/><path d="M152 31l8 4l-8 4z" fill="#333"/>',
    "open barbs": BOXES + '<path id="link" d="M110 35H160M153 31l7 4l-7 4" fill="none" stroke="#333333"/>',
    "CSS, transforms and a clip": "<style>rect.n{fill:#cfe2f7 !important;stroke:#333;stroke-width:.5}"
    "text{font-size:6.5px}line{stroke:#333;stroke-width:.7;marker-end:url(#head)}#b{transform:translate(70px,0)}</style>"
    '<clipPath id="page"><rect x="-5" y="-5" width="120" height="40"/></clipPath>'
    '<g transform="translate(20 20) scale(2)" clip-path="url(#page)"><rect id="a" class="n" width="45" height="15"/>'
    '<text id="a-words" x="10.5" y="10">Encoder</text><rect id="b" class="n" width="45" height="15"/>'
    '<g transform="matrix(1 0 0 -1 0 15)"><line id="link" x1="45" y1="7.5" x2="70" y2="7.5"/></g>'
    '<text id="b-words" x="80.5" y="10">Decoder</text></g>',
    "HTML labels": "".join(
        f'{box(name, x, "")}<foreignObject x="{x}" y="27" width="90" height="20">{HTML.format(words)}</foreignObject>'
        for name, x, words in (("a", 20, "Encoder"), ("b", 160, "Decoder"))
    )
    + MARKED,
}
everywhere = pytest.mark.parametrize("body", WRITTEN.values(), ids=WRITTEN)


class Edited:
    def __init__(self, body, view=VIEW):
        self.figure = Figure.from_svg(svg([body], view))

    def do(self, tool, **arguments):
        self.figure, self.report = acted(self.figure, TOOLS[tool](**arguments))
        return self

    def line(self, name):
        return next(each.line for each in objects(self.figure)[1] if each.line.startswith(f"{name} "))

    def box(self, name):
        survey = survey_of(self.figure, ocr=True)
        return place_of(survey.find(name), survey)

    def label(self, words):
        return next(each.box for each in objects(self.figure)[1] if each.kind == "label" and each.words == words)


@everywhere
def test_a_box_and_an_arrow_take_new_styles_and_nothing_else_does(body):
    edited = Edited(body).do("restyle", objects=["b"], fill="gold", stroke="#cc0000")
    assert edited.report == 'Changes:\n- Changed b box "Decoder": fill #cfe2f7 → #ffd700; stroke #333333 → #cc0000'
    edited.do("restyle", objects=["link"], stroke="#0000cc", dashed=True)
    assert edited.report == "Changes:\n- Changed link arrow: stroke #333333 → #0000cc; dashed no → yes"


@everywhere
def test_a_box_moves_with_its_label_and_its_arrow_follows_onto_a_larger_canvas(body):
    edited = Edited(body).do("move", objects=["b"], by=[170, 50])
    assert edited.box("b") == pytest.approx((330, 70, 420, 100), abs=0.5)
    assert edited.label("Decoder").centre == pytest.approx((375, 85), abs=2)
    assert re.search("from=a to=b .* heads=1 stroke=#333333", edited.line("link"))
    assert "The canvas was [0 0 400 110], and is [0 0 43" in edited.report
    assert "Faults" not in edited.report


@everywhere
def test_a_step_is_inserted_with_room_made_and_the_arrow_led_through_it(body):
    edited = Edited(body).do("insert-between", first="a", second="b", text="Bottleneck", name="mid")
    assert edited.box("mid") == pytest.approx((160, 20, 250, 50), abs=0.6)
    assert edited.box("b") == pytest.approx((300, 20, 390, 50), abs=0.6)
    assert edited.label("Bottleneck").centre[0] == pytest.approx(205, abs=2)
    assert "fill=#cfe2f7 stroke=#333333" in edited.line("mid")
    assert re.search("from=a to=mid .* heads=1", edited.line("link"))
    assert re.search("from=mid to=b .* heads=1", edited.line("mid-arrow"))


@everywhere
def test_an_arrow_turns_round_and_goes_with_the_box_that_it_joins(body):
    edited = Edited(body).do("reroute", arrow="link", reverse=True)
    assert re.search("from=b to=a .* heads=1", edited.line("link"))
    gone = re.findall(r"^- (\w+) \S+ (\w+)", edited.do("remove", objects=["a"]).report, re.M)
    assert gone[:3] == [("Removed", "label"), ("Removed", "box"), ("Removed", "arrow")]
    assert [each.words for each in objects(edited.figure)[1]] == ["Decoder", "Decoder"]


@pytest.mark.parametrize("body", list(WRITTEN.values())[-2:], ids=list(WRITTEN)[-2:])
def test_new_words_are_centred_where_the_old_ones_were_whatever_their_anchor(body):
    edited = Edited(body).do("relabel", object="a", text="Text\nmodel")
    assert edited.label("Text\nmodel").centre == pytest.approx((65, 35), abs=1.5)


def test_a_change_within_one_span_keeps_the_styles_of_the_others():
    code = '<text id="t" x="20" y="40"><tspan fill="#008000">import</tspan> numpy</text>'
    edited = Edited(code).do("relabel", object="t", text="import pandas")
    assert '<tspan fill="#008000">import</tspan> pandas<' in edited.figure.svg


def test_a_copy_grows_to_fit_its_words():
    edited = Edited(BOXES).do("duplicate", objects=["a"], to=[200, 85], text="A bidirectional encoder", name="c")
    assert edited.box("c").grown(-3).contains(edited.label("A bidirectional encoder"))
    assert edited.box("c").centre == pytest.approx((200, 85), abs=0.6)
    assert edited.box("a") == pytest.approx((20, 20, 110, 50), abs=0.5)


def test_a_new_arrow_goes_around_what_is_in_its_way():
    edited = Edited(BOXES + box("c", 300, "Head") + MARKED).do("connect", source="a", target="c", name="skip")
    assert re.search(r"from=a to=c route=(\[.*?\]){4} heads=1 stroke=#333333 width=1.4", edited.line("skip"))
    assert "Faults" not in edited.report


def test_making_room_stretches_a_frame_and_the_arrows_that_cross():
    frame = '<rect id="frame" x="10" y="10" width="250" height="50" rx="8" fill="none" stroke="grey"/>'
    edited = Edited(frame + BOXES + MARKED).do("make-room", axis="x", at=135, amount=40)
    assert edited.box("frame") == pytest.approx((10, 10, 300, 60), abs=0.5)
    assert "Moved by [40 0]: b-words, b\n" in edited.report
    assert edited.box("link").x1 == pytest.approx(200, abs=2.5)


def test_making_room_in_one_column_tears_no_frame():
    columns = box("a", 20, "Encoder", y=5) + box("b", 160, "Decoder", y=5)
    frame = '<rect id="frame" x="10" y="55" width="250" height="50" fill="none" stroke="grey"/>'
    edited = Edited(
        columns + frame + box("c", 20, "Loss", y=65) + box("d", 160, "Head", y=65) + box("e", 300, "Key", y=65)
    )
    edited.do("make-room", axis="y", at=45, amount=20, span=[0, 120])
    assert [round(edited.box(name).y0) for name in ("a", "frame", "c", "d", "e")] == [5, 75, 85, 85, 65]


def test_a_ruled_table_gains_a_row_and_a_cell_is_filled_alone():
    rows = "".join(
        f'<text id="{x}" x="65" y="{y}" text-anchor="middle">{x}</text>' for x, y in (("heap", 30), ("stack", 60))
    )
    table = '<g fill="none" stroke="black"><rect x="20" y="10" width="90" height="60"/><path d="M20 40h90"/></g>' + rows
    edited = Edited(table).do("insert-between", first="heap", second="stack", text="guard", name="row")
    assert edited.box("row") == pytest.approx((20, 40, 110, 70), abs=0.6)
    assert edited.label("stack").y1 == pytest.approx(90, abs=1)
    edited.do("restyle", objects=["cell-heap"], fill="#ffd700")
    assert edited.report == 'Changes:\n- Changed cell-heap box "heap": fill none → #ffd700'


def test_a_rule_stays_when_its_caption_moves_or_goes():
    body = BOXES + '<text id="t" x="300" y="15" text-anchor="middle">Test</text><path d="M300 20V100" stroke="black"/>'
    assert Edited(body).do("move", objects=["t"], by=[8, 0]).report == "Changes:\n- Moved by [8 0]: t"
    assert Edited(body).do("remove", objects=["t"]).report == 'Changes:\n- Removed t label "Test"'


def test_lines_that_one_path_draws_are_changed_apart():
    edited = Edited('<path id="both" d="M20 30H200M20 80H300" stroke="black"/>').do("remove", objects=["both.part"])
    assert [round(each.box.x1) for each in objects(edited.figure)[1]] in ([200], [201])


def test_a_box_that_moves_onto_a_later_panel_stays_in_view():
    panel = '<rect id="panel" x="280" y="5" width="115" height="100" fill="#eeeeee"/>'
    assert "in=panel" in Edited(BOXES + panel).do("move", objects=["b"], to=[337, 50]).line("b")


@pytest.mark.parametrize(
    ("tool", "arguments", "problem"),
    [
        ("restyle", {"objects": ["a"], "fill": "#cfe2f7"}, "changes nothing that can be seen"),
        ("restyle", {"objects": ["link"], "dashed": False}, "changes nothing that can be seen"),
        ("restyle", {"objects": ["a"]}, "asks for nothing"),
        ("restyle", {"objects": ["a"], "fill": "red;display:none"}, "no colour"),
        ("restyle", {"objects": ["a-words"], "fill": "red"}, "Give text_colour"),
        ("relabel", {"object": "a", "text": "Encoder"}, "changes nothing that can be seen"),
        ("relabel", {"object": "link", "text": "A"}, "no label of its own"),
        ("move", {"objects": ["a"], "by": [0, 0]}, "changes nothing that can be seen"),
        ("move", {"objects": ["a"]}, "either `by` or `to`"),
        ("remove", {"objects": ["lnk"]}, "like it: link"),
        ("reroute", {"arrow": "link", "heads": 1}, "like that already"),
        ("connect", {"source": "a", "target": "b", "name": "link"}, "is taken"),
        ("make-room", {"axis": "x", "at": 135, "amount": 0}, "changes nothing that can be seen"),
    ],
)
def test_an_edit_that_does_nothing_or_makes_no_sense_is_an_error(tool, arguments, problem):
    with pytest.raises(ItemError, match=problem):
        Edited(BOXES + MARKED).do(tool, **arguments)


def shadowed(tag, name, shape, paint):
    grey = 'fill="none" stroke="black" stroke-opacity=".3"' if tag == "path" else 'fill="black" fill-opacity=".3"'
    return f'<{tag} {shape} {grey} transform="translate(3 3)"/>', f'<{tag} id="{name}" {shape} {paint}/>'


def shadowed_pair():
    ovals = (
        shadowed("ellipse", name, f'cx="{x}" cy="35" rx="45" ry="18"', 'fill="white" stroke="black"')
        for name, x in (("a", 65), ("b", 265))
    )
    head = shadowed("polygon", "tip", 'points="210,31.5 220,35 210,38.5"', 'fill="url(#ink)" stroke="black"')
    line = shadowed("path", "link", 'd="M110 35H210"', 'fill="none" stroke="black"')
    gradient = '<linearGradient id="ink"><stop style="stop-color:black"/></linearGradient>'
    return "".join([gradient, *(x for oval in ovals for x in oval), head[0], line[0], head[1], line[1]])


def shade_at(edited, point):
    survey = survey_of(edited.figure, ocr=True)
    x, y = survey.to_pixels.transformPoint(point)
    return survey.scene.picture[int(y), int(x)].tolist()


@pytest.mark.parametrize(
    ("tool", "arguments", "name"),
    [
        ("move", {"objects": ["b"], "by": [60, 110]}, "link"),
        ("make-room", {"axis": "x", "at": 160, "amount": 90}, "link"),
        ("reroute", {"arrow": "link", "shape": "curve", "via": [[165, 120]]}, "link"),
        ("connect", {"source": "a", "target_point": [65, 170], "name": "down"}, "down"),
    ],
)
def test_an_arrow_keeps_its_shadow_and_the_colour_of_its_head(tool, arguments, name):
    edited = Edited(shadowed_pair(), "0 0 640 200").do(tool, **arguments)
    survey = survey_of(edited.figure, ocr=True)
    line, head = survey.own(survey.find(name))
    casters = sorted(shadow.caster for shadow in survey.shadows.values())
    assert casters == sorted({"a", "b", "link", line, head, *survey.own(survey.find("link"))})
    assert len(survey.things) == 3 + (tool == "connect")
    assert (
        shade_at(edited, survey.to_units.transformPoint(survey.marks(head)[0].geometry.centroid.coords[0])) == [0] * 3
    )
    assert "shadow=yes" in edited.line(name)


def test_a_head_with_a_gradient_takes_a_new_colour_and_its_shadow_does_not():
    edited = Edited(shadowed_pair(), "0 0 640 200").do("restyle", objects=["link"], stroke="#ff0000")
    assert shade_at(edited, (213, 35)) == [255, 0, 0]
    assert shade_at(edited, (160, 38)) == pytest.approx([185] * 3, abs=20)


def test_opposite_straight_arrows_run_side_by_side():
    edited = Edited(box("a", 20, "Encoder") + box("b", 220, "Decoder", y=130), "0 0 400 180")
    edited.do("connect", source="a", target="b", shape="straight", name="there")
    edited.do("connect", source="b", target="a", shape="straight", name="back")
    survey = survey_of(edited.figure, ocr=True)
    there, back = survey.find_all(["there", "back"])
    assert (there.heads, back.heads, edited.report.count("\n")) == (1, 1, 1)
    assert there.geometry.distance(back.geometry) > 2 * there.spread


def test_an_arrow_does_not_take_the_head_of_one_that_ends_on_its_tail():
    lines = (
        f'<path id="{name}" d="{d}" fill="none" stroke="black"/><path d="{head}"/>'
        for name, d, head in (
            ("out", "M110 35H152", "M152 31l8 4l-8 4z"),
            ("in", "M150 90V35H118", "M118 31l-8 4l8 4z"),
        )
    )
    edited = Edited(BOXES + "".join(lines)).do("reroute", arrow="out", via=[[135, 10]])
    assert all("heads=1" in edited.line(name) for name in ("out", "in"))


def test_a_label_stays_in_a_box_that_shrinks():
    tall = '<rect id="a" x="20" y="5" width="90" height="100" fill="#cfe2f7"/>'
    edited = Edited(tall + '<text x="40" y="72" font-size="13">Cache</text>').do(
        "resize", object="a", box=[200, 20, 290, 45]
    )
    assert edited.box("a").contains(edited.label("Cache"))


def test_an_element_that_is_read_as_two_labels_is_moved_and_restyled_under_its_name():
    edited = Edited('<text id="t" x="20" y="20" font-size="10">Cache<tspan x="20" dy="50">Store</tspan></text>')
    edited.do("move", objects=["t"], by=[100, 10]).do("restyle", objects=["t"], font_size=12)
    assert edited.report.count("size 10 → 12") == 2
    assert edited.label("Store").x0 == pytest.approx(120, abs=2)


@pytest.mark.parametrize(("rim", "now"), [("#ffffff", "#ffffff"), ("#cfe2f7", "#800080")])
def test_a_fill_takes_along_only_an_outline_of_its_own_colour(rim, now):
    edited = Edited(box("a", 20, "Encoder", f'fill="#cfe2f7" stroke="{rim}"')).do(
        "restyle", objects=["a"], fill="purple"
    )
    assert to_hex(survey_of(edited.figure, ocr=True).paint("a", "stroke")) == now


@pytest.mark.parametrize(
    "words",
    [
        '<tspan class="same">Cache</tspan>',
        '<v:p xmlns:v="urn:v"/>Hot<tspan x="48" dy="1.2em" class="same">cache</tspan>',
    ],
)
def test_new_lines_keep_their_size_and_are_centred_on_each_other(words):
    sheet = "<style>.large{font-size:1.25em}.same{font-size:1em}</style>"
    shape = '<rect id="a" x="20" y="5" width="90" height="70" fill="#cfe2f7"/>'
    text = f'<g font-size="12"><text class="large" x="46" y="{37 if "Hot" in words else 45}">{words}</text></g>'
    edited = Edited(sheet + shape + text).do("duplicate", objects=["a"], by=[150, 0], text="HUB\nHUB", name="c")
    assert "size=15 " in edited.line("c-label")
    first, second = survey_of(edited.figure, ocr=True).find("c-label").lines
    assert first.box.x0 == pytest.approx(second.box.x0, abs=1)
    assert edited.label("HUB\nHUB").centre == pytest.approx(edited.box("c").centre, abs=3)


@pytest.mark.parametrize(("font", "kind"), [("Arial", "sans-serif"), ("Times", "serif"), ("Courier", "monospaced")])
def test_words_in_pixels_move_in_their_own_kind_of_font_and_the_report_says_how(font, kind):
    edited = Edited("")
    drawn = Figure.from_svg(svg(['<text x="30" y="40" font-size="16">Training data</text>'], VIEW, font))
    edited.figure = Figure.from_image(png_bytes(on_white(render(drawn))))
    [words] = objects(edited.figure)[1]
    edited.do("move", objects=[words.line.split()[0]], by=[300, 120])
    [moved] = objects(edited.figure)[1]
    assert moved.box.centre == pytest.approx(words.box.shifted(300, 120).centre, abs=6)
    assert f"font={kind}" in moved.line
    assert re.search("Added patch, a patch on the raster in .*\n- Changed .* set anew as text", edited.report)


def test_a_new_arrow_reaches_its_box_though_its_model_stops_short():
    edited = Edited(BOXES + box("c", 300, "Head") + MARKED.replace("H160", "H156"))
    edited.do("connect", source="b", target="c", name="next")
    survey = survey_of(edited.figure, ocr=True)
    assert survey.to_units.transformPoint(survey.find("next").route[-1]) == pytest.approx((300, 35), abs=1)


def test_a_panel_that_grows_downwards_leaves_the_arrows_at_its_top_and_side():
    above = '<path d="M200 2V18" stroke="#333333" marker-end="url(#head)"/>'
    edited = Edited(BOXES + MARKED + above).do("resize", object="b", box=[160, 20, 250, 100])
    assert "arrow" not in edited.report


def test_a_small_radius_is_listed_as_round():
    assert "corners=round" in Edited(box("a", 20, "Encoder", 'rx="0.8" fill="#cfe2f7"')).line("a")


def test_a_box_in_perspective_is_one_object():
    cube = '<polygon id="a" points="20,30 30,20 120,20 120,60 110,70 20,70" fill="#eeeeee" stroke="black"/>'
    lines = "".join(f'<path d="{d}" stroke="black"/>' for d in ("M110 30L120 20", "M20 30H110", "M110 30V70"))
    edited = Edited(cube + lines + '<text id="t" x="40" y="55">Heat</text>').do("move", objects=["a"], by=[150, 0])
    assert edited.report.startswith("Changes:\n- Moved by [150 0]: t, a\n")
    assert shade_at(edited, (110, 50)) == [255] * 3


def test_a_line_between_the_lines_of_a_label_does_not_change_its_words():
    spans = '<tspan x="170" y="40">Free</tspan><tspan x="170" y="58">Surfer</tspan>'
    edited = Edited(f'<text id="t" font-size="13">{spans}</text>')
    edited.do("connect", source_point=[100, 44], target_point=[300, 44])
    assert re.findall(r"^- ([A-Z]\w+) \S+ (\w+)", edited.report, re.M) == [("Added", "arrow")]


def test_text_that_is_set_under_words_in_pixels_is_a_label_of_its_own():
    edited = Edited("")
    words = (
        '<text x="30" y="40" font-size="16">Training data</text><text x="250" y="90" font-size="16">Second set</text>'
    )
    edited.figure = Figure.from_image(png_bytes(on_white(render(Figure.from_svg(svg([words], VIEW))))))
    upper, lower = objects(edited.figure)[1]
    step = [upper.box.x0 - lower.box.x0, upper.box.y0 - lower.box.y0 + 1.2 * upper.box.height]
    edited.do("move", objects=[lower.line.split()[0]], by=step)
    assert [each.words for each in objects(edited.figure)[1]] == ["Training data", "Second set"]


@pytest.mark.parametrize("anchor", ["start", "end"])
def test_a_copy_of_a_label_with_new_words_is_centred_where_it_was_sent(anchor):
    edited = Edited(f'{BOXES}<text id="note" x="60" y="90" text-anchor="{anchor}">in</text>')
    edited.do("duplicate", objects=["note"], to=[250, 85], text="Many more words")
    assert edited.label("Many more words").centre[0] == pytest.approx(250, abs=2)


@pytest.mark.parametrize(("tool", "arguments"), [("move", {"by": [130, -100]}), ("remove", {})])
def test_the_title_of_a_panel_does_not_go_with_an_arrow_that_leaves_the_panel_near_it(tool, arguments):
    panel = '<rect id="panel" x="10" y="10" width="280" height="50" fill="#eeeeee" stroke="#333333"/>'
    title = '<text id="title" x="225" y="56" font-size="13">Stage</text>'
    link = MARKED.replace("M110 35H160", "M240 60V120")
    edited = Edited(panel + box("a", 20, "Encoder") + title + box("b", 195, "Decoder", y=120) + link, "0 0 420 160")
    was = edited.box("title")
    assert edited.do(tool, objects=["b"], **arguments).box("title") == pytest.approx(was, abs=0.5)


@pytest.mark.parametrize("by", [[120, 0], [120, 50], [-15, 0]])
def test_a_broad_arrow_that_follows_its_box_keeps_its_head_and_its_pen(by):
    corners = "112,30 146,30 146,24 158,35 146,46 146,40 112,40"
    edited = Edited(f'{BOXES}<polygon id="link" points="{corners}" fill="gold" stroke="black"/>')
    assert "width" not in edited.do("move", objects=["b"], by=by).report
    survey = survey_of(edited.figure, ocr=True)
    barb, tip = (survey.to_units.transformPoint(x) for x in survey.points["link"][2:4])
    assert math.dist(barb, tip) == pytest.approx(math.hypot(12, 11), abs=0.5)
    assert "from=a to=b" in edited.line("link")


def test_a_shape_in_an_inner_svg_moves_with_its_viewport():
    inner = (
        '<svg x="280" y="20" width="30" height="30" viewBox="0 0 10 10"><circle id="dot" cx="5" cy="5" r="4"/></svg>'
    )
    assert Edited(BOXES + inner).do("move", objects=["dot"], by=[60, 0]).report == "Changes:\n- Moved by [60 0]: dot"


def test_a_name_that_gives_a_place_holds_though_the_place_is_read_a_little_otherwise():
    drawn = Figure.from_svg(svg(['<text x="30" y="40" font-size="16">Training data</text>'], VIEW))
    survey = survey_of(Figure.from_image(png_bytes(on_white(render(drawn)))), ocr=True)
    [(words, name)] = survey.names.items()
    x, y = map(float, name.split("-")[2:])
    assert survey.find(f"label-at-{x + 0.4}-{y - 0.3}") is words
    with pytest.raises(ItemError, match="no object"):
        survey.find(f"label-at-{x + 300}-{y}")


def test_a_copy_of_white_words_onto_white_is_refused_for_that_reason():
    edited = Edited(box("a", 20, "Encoder", 'fill="#222222"').replace("<text ", '<text fill="white" '))
    with pytest.raises(ItemError, match="its ground's colour"):
        edited.do("duplicate", objects=["a-words"], text="Block", to=[300, 80])


def test_a_new_arrow_takes_the_pattern_of_dashes_that_are_drawn_one_by_one():
    dashes = "".join(f"M{x} 80h7v1.4h-7z" for x in range(20, 200, 9))
    edited = Edited(f'{BOXES}<path id="link" d="{dashes}M200 77l8 3.7l-8 3.7z"/>')
    edited.do("connect", source="a", target="b", like="link", name="new")
    dash, gap = map(float, re.search(r"stroke-dasharray:([\d.]+) ([\d.]+)", edited.figure.svg).groups())
    assert (dash, gap) == pytest.approx((7, 2), abs=0.7)


def test_a_short_arrow_shows_its_dashes():
    long_dashes = '<path d="M20 90H300" stroke="#333333" stroke-width="1.4" stroke-dasharray="20 10"/>'
    edited = Edited(box("a", 20, "Encoder") + box("b", 130, "Decoder") + MARKED.replace("H160", "H130") + long_dashes)
    assert "dashed no → yes" in edited.do("restyle", objects=["link"], dashed=True).report


def test_a_brace_keeps_its_point_in_the_middle():
    brace = '<path id="brace" d="M20 70q0 8 8 8H127q8 0 8 8q0 -8 8 -8H242q8 0 8 -8" fill="none" stroke="#333333"/>'
    edited = Edited(BOXES + brace).do("resize", object="brace", box=[20, 70, 120, 86])
    survey = survey_of(edited.figure, ocr=True)
    tip = max(survey.find("brace").outline, key=lambda point: point[1])
    assert survey.to_units.transformPoint(tip)[0] == pytest.approx(70, abs=2)


def test_a_frame_that_grows_leaves_the_caption_of_what_it_holds():
    frame = '<rect id="frame" x="60" y="5" width="200" height="95" fill="#eeeeee"/><text x="68" y="20">Subnet</text>'
    held = '<rect x="140" y="35" width="40" height="40" fill="orange"/>'
    held += '<text x="135" y="92" font-size="12">Frontend</text>'
    sheet = Edited(frame + held + box("b", 290, "Store"))
    was = sheet.label("Frontend")
    assert sheet.do("resize", object="frame", box=[20, 5, 260, 130]).label("Frontend") == pytest.approx(was, abs=0.6)
    assert sheet.label("Subnet").x0 == pytest.approx(28, abs=2)


def test_a_straight_line_is_not_led_through_its_own_box():
    with pytest.raises(ItemError, match="would run through the box itself"):
        Edited(box("a", 20, "Encoder", y=5) + box("b", 60, "Decoder", y=70)).do(
            "connect", source="b", target="a", source_side="bottom", shape="straight"
        )


def test_a_copy_with_an_icon_grows_so_that_its_new_words_keep_off_that():
    icon = '<circle id="icon" cx="34" cy="35" r="8" fill="#e06010"/>'
    body = box("a", 20, "Job").replace('x="65"', 'x="76"') + icon
    sheet = Edited(body).do("duplicate", objects=["a"], by=[200, 0], text="Schema checking", name="copy")
    words, copy = sheet.label("Schema checking"), sheet.box("copy")
    assert copy.x0 + 25 < words.x0 < words.x1 < copy.x1


def test_a_curve_leaves_and_meets_the_sides_that_are_given():
    sheet = Edited(box("a", 200, "Expert", y=70) + box("b", 20, "Sum", y=5))
    sheet.do("connect", source="a", target="b", shape="curve", source_side="top", target_side="right", name="link")
    assert re.search(r"from=a to=b route=\[245 \S+\]\[24\d\S* .*\[11\d\S* 20\] heads=1", sheet.line("link"))


def test_making_room_in_a_frame_leaves_a_label_on_its_arrow():
    frame = '<rect x="10" y="5" width="250" height="80" fill="#eeeeee"/><text id="on" x="123" y="30">to</text>'
    report = Edited(frame + BOXES + MARKED).do("make-room", axis="x", at=255, amount=100).report
    assert "Moved" not in report


def test_a_copy_of_a_box_of_two_lines_grows_for_a_longer_line():
    edited = Edited(box("a", 20, "x").replace('height="30"', 'height="44"').replace('y="40"', 'y="46"'))
    edited.do("relabel", object="a", text="Altitude hold\ncontroller")
    edited.do("duplicate", objects=["a"], to=[250, 42], text="Countermeasures\nunit", name="c")
    assert edited.box("c").grown(-2).contains(edited.label("Countermeasures\nunit"))


def test_a_dashed_arrow_does_not_take_the_dots_of_a_frame():
    frame = '<rect x="10" y="10" width="250" height="50" fill="none" stroke="black" stroke-dasharray="1 2"/>'
    edited = Edited(frame + BOXES + MARKED + box("c", 160, "Loss", y=120), "0 0 400 160")
    edited.do("connect", source="b", target="c", dashed=True)
    assert "stroke-dasharray:5.6 4.2" in edited.figure.svg


def test_new_words_keep_the_indent_of_a_list():
    lines = (("Dropped:", 20, 30), ("Too short (4)", 28, 44), ("No consent (9)", 28, 58))
    edited = Edited("".join(f'<text id="t{y}" x="{x}" y="{y}" font-size="12">{words}</text>' for words, x, y in lines))
    edited.do("relabel", object="t30", text="Dropped:\nToo short (5)\nNo consent (9)\nMoved away (2)", align="start")
    first, *others = survey_of(edited.figure, ocr=False).scene.lines
    assert [(x.box.x0 - first.box.x0) / first.size for x in others] == pytest.approx([8 / 12] * 3, abs=0.2)


def test_words_are_not_moved_partly_onto_other_words():
    with pytest.raises(ItemError, match="would lie on b-words"):
        Edited(BOXES).do("move", objects=["a-words"], by=[105, 0])


def test_an_arrow_stays_straight_in_a_figure_whose_arrows_slant():
    fan = box("c", 160, "Loss", y=90) + box("d", 160, "Head", y=150)
    fan += "".join(f'<path d="M90 50L160 {y}" stroke="#333333" marker-end="url(#head)"/>' for y in (100, 160))
    edited = Edited(BOXES + MARKED + fan, "0 -80 400 270").do("move", objects=["b"], by=[60, -80])
    assert re.search(r"route=(\[[^]]*\]){2} heads", edited.line("link"))


def test_centred_lines_that_are_set_flush_left_get_no_indent():
    spans = '<tspan x="100">Multi-head attention</tspan><tspan x="100" dy="15">block</tspan>'
    edited = Edited(f'<text id="t" y="30" font-size="13" text-anchor="middle">{spans}</text>')
    edited.do("relabel", object="t", text="Cross attention\nblock", align="start")
    first, second = survey_of(edited.figure, ocr=False).scene.lines
    assert first.box.x0 == pytest.approx(second.box.x0, abs=3)


def test_an_arrow_that_points_at_another_is_listed_as_ending_on_it():
    edited = Edited(BOXES + MARKED + box("c", 90, "Age", y=75)).do("connect", source="c", target="link", name="mod")
    assert "from=c to=link" in edited.line("mod")
