from typing import get_args

import pytest

from scidiagedit.scene import faults
from scidiagedit.scene.lint import lint
from scidiagedit.scene.lint.untidiness import MESSAGES
from tests.support.diagrams import arrow, diagram, label, node
from tests.support.sentences import figure

STRIP = "0 90 600 60"
"""The diagram's middle row, which is quick to draw."""
OUTSIDE_THE_STRIP = dict.fromkeys(("title", "tokens", "loss", "note", "up", "down"))
LONG = "Bidirectional encoder stack"


def row(view=STRIP, **changes):
    return lint(diagram(view, **OUTSIDE_THE_STRIP | changes))


def with_id(name, part):
    return part.replace(" ", f' id="{name}" ', 1)


def text(name, *arguments, **options):
    return with_id(name, label(*arguments, **options))


def lines(x, y, step, *rows):
    spans = "".join(f'<tspan x="{x}" dy="{step * bool(n)}">{row}</tspan>' for n, row in enumerate(rows))
    return f'<text id="a" y="{y}" font-size="14" text-anchor="middle">{spans}</text>'


BOX = with_id("box", node("", 100, 120))
OVAL = '<ellipse id="box" cx="100" cy="120" rx="55" ry="20" fill="none" stroke="black"/>'
DRAWN_HEAD = '<path id="a" d="M355 120H436" stroke="black"/><path d="M434 116l10 4l-10 4z"/>'
FAULTS = {
    "two labels": ({"x": text("b", "weights", 200, 110) + text("a", "frozen", 215, 112)}, "overlap", "a b"),
    "a label twice": ({"x": text("b", "frozen", 200, 110) + text("a", "frozen", 204, 112)}, "overlap", "a b"),
    "crossing labels": (
        {"x": text("b", "weights", 200, 110) + text("a", "mask", 200, 110, extra='transform="rotate(40 200 106)"')},
        "overlap",
        "b a",
    ),
    "tight lines": ({"encoder": BOX + lines(100, 120, 3, "first line", "second")}, "overlap", "a"),
    "too wide": ({"encoder": BOX + text("a", LONG, 100, 125)}, "overflow", "a box"),
    "off centre": ({"encoder": BOX + text("a", "Encoder", 60, 125)}, "overflow", "a box"),
    "flush left": (
        {"encoder": None, "x": BOX + f'<text id="a" x="50" y="113" font-size="14">{LONG}</text>'},
        "overflow",
        "a box",
    ),
    "white on white": (
        {"encoder": BOX.replace("#cfe2f7", "navy") + text("a", LONG, 100, 125, extra='fill="white"')},
        "overflow",
        "a box",
    ),
    "too tall": ({"encoder": BOX + lines(100, 104, 16, "first", "second", "third")}, "obscured", "a"),
    "an oval": ({"encoder": OVAL + lines(100, 112, 16, "encoder stacks", "encoder stacks")}, "obscured", "a"),
    "a line through it": (
        {"x": text("a", "weights", 200, 110) + '<path d="M170 106H230" stroke="red"/>'},
        "obscured",
        "a",
    ),
    "a word under a box": (
        {"x": text("a", "frozen weights", 200, 110, 11) + '<rect x="197" y="98" width="42" height="16" fill="tan"/>'},
        "obscured",
        "a",
    ),
    "boxes that collide": (
        {"encoder": BOX, "x": with_id("a", node("", 60, 128, "tan", width=50))},
        "collision",
        "a box",
    ),
    "cut off": ({"x": text("a", "output", 590, 125)}, "off_canvas", "a"),
    "out of sight": ({"x": text("a", "output", 300, 400)}, "off_canvas", "a"),
    "target removed": ({"decoder": None, "second": with_id("a", arrow((355, 120), (470, 120)))}, "loose_arrow", "a"),
    "only its own label": (
        {"decoder": label("logits", 420, 112), "second": with_id("a", arrow((355, 120), (470, 120)))},
        "loose_arrow",
        "a",
    ),
    "a head of its own": ({"decoder": label("far", 580, 125), "second": DRAWN_HEAD}, "loose_arrow", "a"),
    "out of the canvas": ({"x": with_id("a", arrow((555, 120), (700, 120)))}, "loose_arrow", "a"),
    "small": ({"x": text("a", "footnote", 200, 110, 3.5)}, "small_text", "a"),
    "too small to see": ({"x": text("a", "footnote", 200, 110, 0.5)}, "small_text", "a"),
    "a gap": (
        {"encoder": BOX, "attention": None, "first": None, "second": None, "decoder": with_id("b", node("", 500, 120))},
        "blank_band",
        "box b",
    ),
}
SCRIPTS = '<tspan font-size="9" dy="3">ij</tspan><tspan font-size="9" dx="-4" dy="-9">2</tspan>'
HEADER = '<rect x="45" y="100" width="110" height="30" rx="9" fill="#fc9"/><path d="M45 115h110v15H45z" fill="#fc9"/>'
SOUND = {
    "the diagram itself": {},
    "stacked scripts": {"x": f'<text x="190" y="112" font-style="italic">ff x{SCRIPTS}</text>'},
    "an accent": {"x": label("y", 200, 110) + label("ˆ", 200, 112)},
    "a halo": {"x": label("frozen", 200, 110, extra='stroke="white" stroke-width="3"') + label("frozen", 200, 110)},
    "close lines": {"encoder": BOX + lines(100, 118, 13, "grouping", "Hidden")},
    "a covered label": {"encoder": node("Old name", 100, 120) + node("Encoder", 100, 120)},
    "hidden text outside": {"x": label("draft", 900, 120, extra='visibility="hidden"')},
    "a box that cannot be seen": {"encoder": node("A wide label", 100, 120, fill="white", stroke="none", width=40)},
    "a header of two shapes": {"encoder": HEADER + label("Encoder", 100, 122)},
    "a title on a patch over a frame": {
        "x": '<rect x="75" y="93" width="50" height="12" fill="white"/>' + label("Stage", 100, 104, 10)
    },
    "a stack of cards": {"encoder": node("", 94, 114) + node("Encoder", 100, 120)},
    "a badge on a corner": {"x": '<circle cx="47" cy="101" r="9" fill="tomato"/>'},
    "an arrow to a label": {"decoder": label("output", 490, 125)},
    "an arrow that stops a little short": {"second": arrow((355, 120), (435, 120))},
    "an arrow to a pale box": {"decoder": node("", 500, 120, fill="#f4f4f4", stroke="none")},
    "a line with no head": {"decoder": None, "second": '<path d="M355 120H520" stroke="black"/>'},
    "a plot's last marker": {
        "decoder": None,
        "second": '<path d="M355 130L520 120" stroke="red"/><path d="M514 125h12l-6 -12z"/>',
    },
    "an axis": {
        "decoder": None,
        "second": arrow((380, 130), (560, 130)) + '<path d="M400 130v4M430 130v4M460 130v4" stroke="black"/>',
    },
    "a small mark": {"x": label("*", 200, 110, 3.5)},
}


@pytest.mark.parametrize(("changes", "kind", "ids"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_found_once_and_named_by_element(changes, kind, ids):
    [finding] = row(**changes)
    assert (finding.kind, finding.ids) == (kind, tuple(ids.split()))
    assert all(name in finding.message for name in finding.ids)


@pytest.mark.parametrize("changes", SOUND.values(), ids=SOUND)
def test_what_authors_do_on_purpose_is_no_fault(changes):
    assert row(**changes) == []


def test_every_fault_that_the_score_counts_has_a_message():
    assert MESSAGES.keys() == set(get_args(faults.Kind))


def test_a_finding_speaks_in_the_units_of_the_svg():
    [finding] = row(x=text("out", "HHH", 600, 125))
    assert finding.box == pytest.approx((586, 115.4, 614, 125), abs=0.5)
    assert finding.message == (
        '"HHH" (out) runs 14 units past the right edge of the canvas. '
        "Move it in, shorten or wrap it, or enlarge the viewBox."
    )


def test_an_element_with_no_id_is_named_by_its_place_and_its_words():
    [finding] = row(encoder=node(LONG, 100, 120))
    assert finding.ids == ("text[1]", "rect[1]")
    assert LONG in finding.message


def test_a_canvas_that_is_too_large_names_the_blank_side():
    [finding] = row("0 90 600 200")
    assert "75% of the height (150 units) is blank at the bottom" in finding.message
    assert finding.box == pytest.approx((0, 140.5, 600, 290), abs=1)


def test_a_figure_that_draws_nothing_is_a_fault():
    [finding] = row(**dict.fromkeys(("encoder", "attention", "decoder", "first", "second")))
    assert finding.message.startswith("Nothing is drawn")


def test_an_arrow_onto_a_bus_and_a_gate_on_a_wire_are_no_faults():
    bus = '<path d="M180 200H420" stroke="#a52" stroke-width="4"/>' + arrow((300, 140), (300, 197))
    wire = '<path d="M200 255H400" stroke="black"/>' + node("H", 300, 255, width=40)
    assert not lint(diagram(bus=bus, wire=wire))


def test_words_that_are_printed_on_other_words_overlap_though_they_read_as_one_label():
    old, new = (text(name, words, 300, 125) for name, words in (("old", "Self attention"), ("new", "Cross modules")))
    (finding,) = row(attention=node("", 300, 120), old=old, new=new)
    assert (finding.kind, set(finding.ids)) == ("overlap", {"old", "new"})


def test_a_box_that_no_line_joins_may_stand_on_an_arrow():
    through = arrow((155, 120), (444, 120)) + node("gain", 300, 120, width=60)
    assert not row(attention=None, first=None, second=through)


def test_a_message_that_stops_just_short_of_a_lifeline_is_not_loose():
    lifeline = '<path d="M420 20V280" stroke="#888" stroke-dasharray="4 3"/>'
    assert not [
        x
        for x in lint(figure(node("Client", 100, 150), lifeline, arrow((155, 150), (415, 150))))
        if x.kind == "loose_arrow"
    ]
