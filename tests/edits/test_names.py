"""How things are named and placed where their own words do not tell them apart."""

from scidiagedit.edits.describe import describe
from scidiagedit.edits.proof import HARD_TO_FOLLOW, prove
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, label, node, svg

HOUSE = (
    '<path d="M270 60l30 -25l30 25z" fill="#c33"/><path d="M277 60h46v32h-14v-18h-18v18h-14z" fill="#e9b44c"/>'
    '<circle cx="300" cy="52" r="4" fill="#39c"/>'
)
SOURCES = [node("Camera", 80, 60), node("Lidar", 80, 150), node("Radar", 80, 240)]


def revision(before, after):
    return describe(*(read_scene(Figure.from_svg(svg(body)), ocr=False) for body in (before, after)))


def said(before, after):
    found = revision(before, after)
    assert not found.open
    return [edit.sentence for edit in found.edits]


def grid(*red):
    cells = ((row, column) for row in range(3) for column in range(5))
    return [node("", 100 + 100 * c, 60 + 90 * r, "#e66" if (r, c) in red else "#eee", width=60) for r, c in cells]


def test_a_box_with_no_words_is_named_by_what_feeds_it():
    def figure(fill):
        blanks = [
            node("", x, y, fill if (x, y) == (380, 150) else "#eee", width=60)
            for x in (380, 520)
            for y in (60, 150, 240)
        ]
        return [*SOURCES, *blanks, *(arrow((135, y), (349, y)) for y in (60, 150, 240))]

    assert said(figure("#eee"), figure("#e66")) == ["Fill the grey box fed by “Lidar” with red (#ee6666)."]


def test_a_cell_of_a_grid_is_named_by_its_row():
    assert said(grid(), grid((0, 1))) == [
        "Fill the second box from the left in the top row of them with red (#ee6666)."
    ]


def test_an_instruction_with_many_roundabout_names_is_held_back():
    after = grid((0, 1))
    for at, fill in ((8, "#6c6"), (11, "#66e")):
        after[at] = after[at].replace("#eee", fill)
    assert prove(revision(grid(), after)).held_back == HARD_TO_FOLLOW


def test_an_icon_of_several_shapes_is_one_picture():
    base = [node("Home", 300, 120), *SOURCES]
    assert said(base, [*base, HOUSE]) == ["Put the supplied picture `picture-1.png` above “Home”."]
    assert said([*base, HOUSE], base) == ["Remove the picture."]


def test_two_things_that_move_are_not_each_placed_by_the_other():
    fixed = [*SOURCES, node("Fusion", 230, 150), node("Planner", 380, 150)]
    before = [*fixed, node("Map", 230, 220, width=70), node("Log", 230, 272, width=70)]
    after = [*fixed, node("Log", 520, 150, width=70), node("Map", 520, 202, width=70)]
    first, second = said(before, after)
    assert ("“Map”" in first) != ("“Log”" in first) and second.startswith(("Move “Map”", "Move “Log”"))


def test_an_ellipsis_that_stays_is_not_taken_for_a_new_one():
    def figure(gap, *more):
        row = [node(word, 150 + gap * at, 120, width=70) for at, word in enumerate(("u1", "u2", "u3"))]
        return [*row, label("…", 210 + 2 * gap, 124), *more]

    (sentence,) = said(figure(90), figure(110, label("…", 90, 124)))
    assert sentence == "Add another label “…” to the left of “u1”."


def test_a_box_that_grows_threefold_with_its_words_is_said_to():
    def figure(scale):
        box = f'<g transform="translate(400 150) scale({scale})">{node("Core", 0, 0, stroke="none", width=70)}</g>'
        return [*SOURCES, box]

    assert said(figure(1), figure(3)) == ["Make the text “Core” much larger.", "Make the “Core” box much larger."]


def test_new_words_with_an_unread_symbol_between_them_are_not_quoted():
    star = '<path d="M300 140l2 4h4l-3 3l1 4l-4 -2l-4 2l1 -4l-3 -3h4z"/>'
    words = '<text x="261" y="151" font-size="14">rated<tspan x="307">twice</tspan></text>'
    found = revision(SOURCES, [*SOURCES, words, star])
    assert found.open and not any("rated twice" in edit.sentence for edit in found.edits)


def test_a_frame_is_not_named_after_the_caption_of_its_last_shape():
    def figure(fill):
        frame = f'<rect x="250" y="20" width="120" height="222" fill="{fill}" stroke="#333"/>'
        cells = [node("", 310, y, width=50) + label(f"Sensor {n}", 310, y + 36) for n, y in ((1, 80), (2, 195))]
        return [*SOURCES, frame, *cells]

    (sentence,) = said(figure("#f4f4f4"), figure("#fff2cc"))
    assert "“Sensor 2” panel" not in sentence


def test_a_part_whose_words_others_have_too_is_told_by_their_rank():
    def tree(x):
        leaves = [node(text, x + dx, 200, width=60) for text, dx in (("yes", -45), ("no", 45))]
        return [node("", x, 80, width=60), *leaves, *(arrow((x, 100), (x + dx, 179)) for dx in (-45, 45))]

    (sentence,) = said([node("Data", 60, 80), *tree(240), *tree(480)], [node("Data", 60, 80), *tree(240)])
    assert "the right “yes”" in sentence
