from itertools import pairwise

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import png_bytes
from scidiagedit.scene.read import read_scene
from scidiagedit.scene.words import MAX_WORDS
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, diagram, label, node, svg
from tests.support.lookalikes import as_png
from tests.support.planted import export, random_diagram


def texts(*body):
    return [each.text for each in read_scene(Figure.from_svg(svg(body))).labels]


def joined(scene):
    """The words at the tail and at the head of each arrow."""
    ends = (scene.ends[edge] for edge in scene.edges if edge.heads == 1)
    return {tuple(scene.captions(end.target)[0].text if end.target else None for end in both) for both in ends}


def test_a_scene_has_the_labels_shapes_and_arrows_of_a_diagram():
    scene = read_scene(diagram())
    assert {each.text for each in scene.labels} == {
        "Training pipeline", "frozen weights", "Encoder", "Attention", "Decoder", "Tokens", "Loss",
    }  # fmt: skip
    encoder = next(each for each in scene.labels if each.text == "Encoder")
    assert encoder.box.centre == pytest.approx((200, 240), abs=3)
    assert (encoder.size, encoder.main.background) == (28, (0xCF, 0xE2, 0xF7))
    assert [(node.form, node.filled) for node in scene.nodes] == [("rounded", True)] * 5
    assert joined(scene) == {
        ("Tokens", "Encoder"),
        ("Encoder", "Attention"),
        ("Attention", "Decoder"),
        ("Decoder", "Loss"),
    }
    assert not scene.pictures


@pytest.mark.parametrize(
    "hidden",
    [
        label("Secret", 300, 100, extra='display="none"'),
        label("Secret", 300, 100, extra='visibility="hidden"'),
        label("Secret", 300, 100, extra='opacity="0"'),
        label("Secret", 300, 100, extra='fill="white"'),
        label("Secret", 300, 100, extra='fill="none"'),
        label("Secret", 300, 100, size=0.5),
        label("Secret", 900, 100),
        label("Secret", 300, 100) + '<rect x="200" y="50" width="200" height="100" fill="#cfe2f7"/>',
        '<clipPath id="c"><rect width="9" height="9"/></clipPath>'
        + label("Secret", 300, 100, 14, 'clip-path="url(#c)"'),
        "<defs>" + label("Secret", 300, 100) + "</defs>",
        "<style>.x{fill-opacity:0}</style>" + label("Secret", 300, 100, extra='class="x"'),
        "<!-- Secret --><title>Secret</title>",
    ],
)
def test_text_that_cannot_be_seen_is_not_in_the_scene(hidden):
    assert texts(label("Shown", 100, 200), hidden) == ["Shown"]


def test_how_an_svg_divides_its_text_does_not_matter():
    letters = '<text x="100" y="100" font-size="20">Enc</text><text x="134.5" y="100" font-size="20">oder</text>'
    wrapped = label("Feed", 300, 100) + label("forward", 300, 116)
    assert texts(letters, wrapped) == ["Encoder", "Feed forward"]


def test_neighbouring_cells_are_separate_labels():
    rule = '<path d="M200 96H400" stroke="black"/>'
    assert texts(label("Upper", 300, 92), rule, label("lower", 300, 110)) == ["Upper", "lower"]


def test_scripts_are_marked():
    script = '<tspan baseline-shift="{}" font-size="12">{}</tspan>'
    body = f'<text x="50" y="100" font-size="20">h{script.format("sub", "t+1")} = x{script.format("super", "2")}</text>'
    assert texts(body) == ["h_{t+1} = x^2"]


def test_rotated_and_reused_text_is_read():
    turned = label("Depth axis", 0, 0, extra='transform="translate(40 150) rotate(-90)"')
    reused = f'<defs><g id="n">{node("Unit", 0, 0)}</g></defs>'
    reused += '<use href="#n" x="200" y="200"/><use href="#n" x="400" y="200"/>'
    assert texts(turned, reused) == ["Depth axis", "Unit", "Unit"]


def test_labels_in_pixels_are_read_by_ocr():
    scene = read_scene(as_png(diagram()))
    assert {"Encoder", "Attention", "Decoder", "Tokens"} <= {each.text for each in scene.labels}
    assert not any(each.live for each in scene.labels)


def test_a_figure_with_too_many_words_is_refused():
    with pytest.raises(ItemError, match="more than 8,000 words"):
        texts(label("a " * (MAX_WORDS + 1), 0, 100))


TWO_BOXES = node("Left", 100, 150) + node("Right", 400, 150)
DASHES = "".join(f"M{x} 150h8" for x in range(155, 330, 13))
ARROWS = {
    "a marker": arrow((155, 150), (344, 150)),
    "a loose head": '<path d="M155 150H336" stroke="black"/><path d="M335 146l10 4l-10 4z"/>',
    "an open head": '<path d="M155 150H344M336 145L344 150L336 155" fill="none" stroke="black"/>',
    "two barbs": '<path d="M155 150H344M336 145L344 150M336 155L344 150" stroke="black"/>',
    "one stroke": '<path d="M155 150H344L336 145L344 150L336 155" fill="none" stroke="black"/>',
    "a filled outline": '<path d="M155 149H335V145L345 150L335 155V151H155z"/>',
    "a bent outline": '<path d="M99 170V211H401V180H405L400 170L395 180H399V209H101V170z"/>',
    "a block": '<path d="M160 140H315V130L340 150L315 170V160H160z" fill="orange" stroke="black"/>',
    "segments": '<path d="M100 170V210M100 210H400M400 210V179" stroke="black"/><path d="M396 180l4 -10l4 10z"/>',
    "dashes": f'<path d="{DASHES}" stroke="black"/><path d="M335 146l10 4l-10 4z"/>',
    "a halo": '<path d="M155 150H336" stroke="#ddd" stroke-width="4"/>' + arrow((155, 150), (344, 150)),
}


@pytest.mark.parametrize("drawn", ARROWS.values(), ids=ARROWS)
def test_an_arrow_is_one_edge_however_it_is_drawn(drawn):
    scene = read_scene(Figure.from_svg(svg([TWO_BOXES, drawn])))
    assert joined(scene) == {("Left", "Right")}
    assert (len(scene.nodes), len(scene.edges), len(scene.pictures)) == (2, 1, 0)
    assert scene.edges[0].dashed == (drawn == ARROWS["dashes"])


SIDES = 'x="200" y="100" width="120" height="50"'
BOXES = {
    "four lines": '<path d="M200 100H320M320 100V150M200 150H320M200 100V150" stroke="black"/>',
    "a fill and a stroke": f'<rect {SIDES} fill="#fc9"/><rect {SIDES} fill="none" stroke="black"/>',
    "a filled ring": '<path d="M199 99H321V151H199zM201 101V149H319V101z"/>',
    "a shadow": f'<rect {SIDES} fill="#999" transform="translate(4 4)"/><rect {SIDES} fill="#fc9" stroke="black"/>',
    "a clipped fill": f'<clipPath id="c"><rect {SIDES}/></clipPath><rect width="600" height="300" fill="#fc9" '
    f'clip-path="url(#c)"/><rect {SIDES} fill="none" stroke="black"/>',
}


@pytest.mark.parametrize("drawn", BOXES.values(), ids=BOXES)
def test_a_box_is_one_node_however_it_is_drawn(drawn):
    scene = read_scene(Figure.from_svg(svg([drawn, label("Unit", 260, 130)])))
    (box,) = scene.nodes
    assert (box.form, box.stroke, scene.captions(box)[0].text) == ("rectangle", (0, 0, 0), "Unit")
    assert box.box == pytest.approx((400, 200, 640, 300), abs=1.5) and not scene.edges and not scene.pictures


def test_a_divided_box_has_cells():
    table = '<path d="M200 60H320V180H200zM200 100H320M200 140H320" fill="none" stroke="black"/>'
    scene = read_scene(Figure.from_svg(svg([table, *(label(x, 260, 85 + 40 * at) for at, x in enumerate("abc"))])))
    assert [scene.parents[each].box.height for each in scene.labels] == pytest.approx([80] * 3, abs=1)


def test_a_shape_that_cannot_be_seen_is_not_in_the_scene():
    unseen = node("", 300, 60, "white", "none") + node("", 300, 200, width=40) + arrow((280, 190), (320, 190))
    scene = read_scene(Figure.from_svg(svg([unseen, '<rect x="200" y="150" width="200" height="90" fill="#fc9"/>'])))
    assert ([each.fill for each in scene.nodes], scene.edges) == ([(0xFF, 0xCC, 0x99)], ())


def test_a_fraction_is_one_label_and_its_bar_is_no_line():
    formula = [
        label("y =", 262, 155),
        label("a + b", 300, 145),
        label("n", 300, 165),
        '<path d="M281 150H319" stroke="black"/>',
    ]
    scene = read_scene(Figure.from_svg(svg(formula)))
    assert ([each.text for each in scene.labels], scene.edges) == (["y = (a + b)/n"], ())


def test_three_dots_are_an_ellipsis():
    assert texts(*(f'<circle cx="{x}" cy="100" r="2"/>' for x in (290, 300, 310))) == ["…"]


def test_outlined_letters_are_never_arrows():
    typeset = random_diagram(3)
    drawn, outlined = (
        read_scene(Figure.from_svg(export(typeset, "plain", route)[0]), ocr=False) for route in ("svg", "outlined")
    )
    assert sum(edge.heads for edge in outlined.edges) == sum(edge.heads for edge in drawn.edges) > 0


def test_ink_with_no_plain_form_is_a_picture():
    icon = '<path d="M300 100l12 36h38l-30 22l12 36l-32 -22l-32 22l12 -36l-30 -22h38z" fill="gold"/>'
    scene = read_scene(Figure.from_svg(svg([icon, '<circle cx="300" cy="150" r="9" fill="red"/>'])))
    assert not scene.nodes and [picture.pictorial for picture in scene.pictures] == [True]


def test_boxes_and_arrows_are_traced_in_pixels():
    scene = read_scene(as_png(diagram()))
    assert [(node.traced, node.fill) for node in scene.nodes[:1]] == [(True, (0xCF, 0xE2, 0xF7))] and len(
        scene.nodes
    ) == 5
    assert {(a.lower(), b.lower()) for a, b in joined(scene)} == {
        (a.lower(), b.lower()) for a, b in joined(read_scene(diagram()))
    }


def test_a_cloud_of_points_is_read_as_few_objects():
    places = np.random.default_rng(0).normal((300, 150), 30, (6000, 2))
    scene = read_scene(Figure.from_svg(svg([f'<circle cx="{x:.1f}" cy="{y:.1f}" r="1.5"/>' for x, y in places])))
    assert scene.pictures and len(scene.things) < 150


def test_a_long_thin_arrow_that_is_one_outline_has_its_head():
    outline = '<path d="M155 149.8H436V146l8 4l-8 4v-3.8H155z" stroke="black" stroke-width="0.8"/>'
    scene = read_scene(Figure.from_svg(svg([node("From", 100, 150), node("Into", 500, 150), outline])))
    assert joined(scene) == {("From", "Into")}


def test_a_hollow_head_is_read_from_pixels():
    line = '<path d="M155 150H428M428 143l14 7l-14 7z" fill="none" stroke="black" stroke-width="1.5"/>'
    scene = read_scene(as_png(Figure.from_svg(svg([node("From", 100, 150), node("Into", 500, 150), line]))))
    assert joined(scene) == {("From", "Into")}


def test_text_of_a_set_length_is_read():
    assert texts('<text x="40" y="100" font-size="14" textLength="190">message queue</text>') == ["message queue"]


@pytest.mark.parametrize(
    "drawn",
    [
        '<path d="M100 150H300v-6l12 6l-12 6v-6" stroke="black" stroke-width="2"/>',
        '<rect x="100" y="138" width="170" height="24" fill="#a6d"/><path d="M270 122l42 28l-42 28z" fill="#a6d"/>',
        "".join(
            f'<g transform="translate({shift} {shift})" stroke="{ink}" fill="{ink}">'
            '<path d="M100 150H300" stroke-width="1.5"/><path d="M311 150l-12 -5v10z"/></g>'
            for shift, ink in ((3, "#bbb"), (0, "black"))
        ),
        '<path d="M311 150l-30 -30v20h-22v20h22v20z" fill="#ecd" stroke="#a6d"/>',
    ],
    ids=["one filled path", "a bar and a triangle", "with a shadow", "stubby"],
)
def test_an_arrow_of_unusual_make_is_one_edge(drawn):
    scene = read_scene(Figure.from_svg(svg([drawn])))
    assert [(edge.heads, round(edge.route[-1][0], -1)) for edge in scene.edges] == [(1, 620)]
    assert not scene.nodes + scene.pictures


def test_words_in_a_box_with_a_gradient_are_one_label():
    shade = '<linearGradient id="g" x2="0" y2="1"><stop stop-color="#fe8"/><stop offset="1" stop-color="#f90"/>'
    box = f'{shade}</linearGradient><rect x="130" y="80" width="140" height="70" fill="url(#g)" stroke="black"/>'
    assert texts(box, label("Bridge or", 200, 110), label("switch agent", 200, 130)) == ["Bridge or switch agent"]


@pytest.mark.parametrize(("line", "is_obscured"), [("M250 150H350", True), ("M250 162H350", False)])
def test_a_slanted_word_is_obscured_by_a_line_through_it_and_not_by_one_along_it(line, is_obscured):
    body = f'<g transform="rotate(30 300 150)">{label("Watcher", 300, 154)}<path d="{line}" stroke="black"/></g>'
    (word,) = read_scene(Figure.from_svg(svg([body]))).lines
    assert (word.obscured >= 1) == is_obscured


def test_a_head_with_a_gradient_has_the_colour_of_its_stops():
    shade = '<linearGradient id="g"><stop stop-color="#000"/><stop offset="1" stop-color="#222"/></linearGradient>'
    drawn = '<path d="M100 150H300" stroke="black"/><path d="M311 150l-12 -5v10z" fill="url(#g)"/>'
    (edge,) = read_scene(Figure.from_svg(svg([shade, drawn]))).edges
    assert (edge.heads, edge.head_colour) == (1, None)


def test_two_arrows_from_one_point_of_a_box_are_not_one_with_two_heads():
    box = '<rect x="40" y="40" width="100" height="50" fill="#cfe2f7"/>'
    down, along = arrow((90, 90), (90, 220)), arrow((90, 90), (300, 90))
    assert [edge.heads for edge in read_scene(Figure.from_svg(svg([box, down, along]))).edges] == [1, 1]


def test_a_wide_space_does_not_part_the_words_of_a_box():
    box = '<rect x="100" y="80" width="190" height="30" fill="#eee"/>'
    words = (
        f'<text x="{x}" y="100" font-size="14" font-family="Arial">{text}</text>'
        for x, text in ((112, "tokens after"), (197, "masking"))
    )
    assert texts(box, *words) == ["tokens after masking"]


def read(*body):
    return read_scene(Figure.from_svg(svg(body)), ocr=False)


def test_a_bent_arrow_that_is_filled_piece_by_piece_is_one_arrow():
    pieces = (
        "M155 119H380V121H155z",
        "M380 119a21 21 0 0 1 21 21h-2a19 19 0 0 0 -19 -19z",
        "M399 140h2V218h-2z",
        "M400 220.5l-7.7 -7.7l1.4 -1.4l6.3 6.3l6.3 -6.3l1.4 1.4z",
    )
    scene = read(node("Queue", 100, 120), node("Worker", 400, 242), f'<path d="{"".join(pieces)}"/>')
    assert (joined(scene), len(scene.edges), scene.pictures) == ({("Queue", "Worker")}, 1, ())


def test_an_arrow_that_stops_at_a_frame_does_not_reach_a_box_just_inside_it():
    frame = '<rect x="337" y="60" width="220" height="160" fill="none" stroke="#555"/>'
    scene = read(
        node("Hub", 100, 120), frame, node("A1", 400, 120), node("B2", 480, 190), arrow((155, 120), (337, 120))
    )
    (edge,) = scene.edges
    assert scene.is_frame(scene.ends[edge][1].target)


def test_arrows_that_fork_just_outside_a_box_both_come_from_it():
    boxes = node("Source", 100, 120), node("Left", 400, 120), node("Right", 400, 240)
    scene = read(*boxes, arrow((161, 120), (344, 120)), arrow((161, 120), (344, 236)))
    assert joined(scene) == {("Source", "Left"), ("Source", "Right")}


def test_each_card_of_a_stack_has_its_own_fill():
    cards = (f'<rect x="{200 + 1.5 * n}" y="{100 + 1.5 * n}" width="120" height="60"/>' for n in range(3))
    scene = read(
        '<rect x="150" y="60" width="240" height="150" fill="#bbb"/><g fill="white" stroke="black">', *cards, "</g>"
    )
    assert {x.fill for x in scene.nodes} == {(187, 187, 187), (255, 255, 255)}


def test_a_gradient_is_known_by_its_middle():
    stops = '<stop stop-color="#fff"/><stop offset="1" stop-color="#777"/>'
    ramp = f'<linearGradient id="g" x2="0" y2="1">{stops}</linearGradient>'
    (box,) = read(ramp, '<rect x="100" y="100" width="300" height="50" fill="url(#g)" stroke="black"/>').nodes
    assert box.fill == pytest.approx((187, 187, 187), abs=12)


@pytest.mark.parametrize(("across", "down", "sign"), [(8, 0, "…"), (0, 8, "⋮"), (7, 7, "⋱"), (7, -7, "⋰")])
def test_three_dots_are_the_ellipsis_of_their_direction(across, down, sign):
    dots = (f'<circle cx="{300 + n * across}" cy="{150 + n * down}" r="1.8"/>' for n in range(3))
    assert [each.text for each in read(*dots).labels] == [sign]


def test_a_head_that_is_drawn_with_a_dashed_pen_is_a_head():
    pen = 'stroke="black" stroke-dasharray="1 3"'
    body = [f'<path d="M155 240H438" {pen}/><path d="M444 240l-7 -3v6z" {pen}/>']
    assert ("Tokens", "Loss") in joined(read_scene(diagram(new=body[0])))


def test_the_flat_lid_of_a_cylinder_cuts_no_cell():
    body = '<path d="M250 190c0 -6 100 -6 100 0v50c0 6 -100 6 -100 0z" fill="#eee" stroke="black"/>'
    lid = '<path d="M250 190c0 6 100 6 100 0" fill="none" stroke="black"/>'
    assert len(read_scene(Figure.from_svg(svg([body, lid, label("Index", 300, 222)]))).nodes) == 1


def test_markers_of_three_colours_are_no_ellipsis():
    dots = (
        f'<circle cx="300" cy="{100 + 16 * at}" r="3" fill="{ink}"/>' for at, ink in enumerate(["red", "blue", "green"])
    )
    assert texts(*dots) == []


def test_a_small_letter_that_is_barely_lowered_is_a_subscript():
    assert texts('<text x="280" y="100" font-size="16">w<tspan font-size="10" dy="1">n</tspan></text>') == ["w_n"]


def test_a_tiny_outlined_head_is_a_head():
    link = '<path d="M355 120H443" stroke="black" stroke-width="0.55"/>'
    head = '<path d="M442.4 120l-0.8 -0.6l1.8 0.6l-1.8 0.6z" stroke="black" stroke-width="0.55"/>'
    scene = read_scene(diagram(second=link + head), ocr=False)
    assert [edge.heads for edge in scene.edges] == [1] * 4


def test_a_brace_that_is_as_deep_as_it_is_long_is_a_brace():
    brace = '<path d="M280 200h8q8 0 8 7t8 8h5h-5q-8 1 -8 8t-8 7h-8" fill="none" stroke="black"/>'
    assert "brace" in {x.form for x in read_scene(diagram(brace=brace), ocr=False).nodes}


def test_a_dark_screenshot_with_a_caption_on_it_is_one_picture():
    shot = Image.new("RGB", (300, 180), "#30302c")
    ImageDraw.Draw(shot).polygon([(0, 180), (90, 70), (260, 80), (300, 180)], fill="#8a5a20")
    ImageDraw.Draw(shot).rectangle((110, 30, 190, 110), fill="#101010")
    body = [
        '<image href="shot.png" x="220" y="180" width="160" height="96"/>',
        label("Scene", 340, 268, extra='fill="white"'),
    ]
    scene = read_scene(Figure.from_svg(svg([node("Camera", 100, 230), *body]), {"shot.png": png_bytes(shot)}))
    assert (len(scene.pictures), len(scene.nodes), scene.edges) == (1, 1, ())


def test_a_short_line_from_a_caption_to_a_picture_is_no_part_of_the_picture():
    photo = png_bytes(Image.fromarray(np.random.default_rng(0).integers(0, 200, (40, 40, 3), np.uint8)))
    body = [
        '<image href="photo.png" x="200" y="100" width="80" height="80"/>',
        '<path d="M276 140H296" stroke="#777777"/>',
        label("Sample holder", 344, 145),
    ]
    scene = read_scene(Figure.from_svg(svg(body), {"photo.png": photo}))
    [ends] = scene.ends.values()
    assert {end.target for end in ends} == {*scene.labels, *scene.pictures}


def test_a_bevelled_box_is_one_box():
    bevel = '<rect x="100" y="100" width="120" height="50" fill="#d0d0d0" stroke="#333"/>'
    face = '<rect x="100.6" y="100.6" width="118.8" height="46.8" fill="#eeeeee"/>'
    assert len(read_scene(Figure.from_svg(svg([bevel, face, label("Queue", 160, 130)]))).nodes) == 1


def test_a_small_arrow_of_one_polygon_points_at_its_head():
    outline = '<polygon points="100.5,100 100.5,109 102.9,109 100,114.6 97.1,109 99.5,109 99.5,100"/>'
    [edge] = read_scene(Figure.from_svg(svg([outline]))).edges
    assert edge.route[0][1] < edge.route[-1][1]


def test_an_ellipse_of_which_a_clip_leaves_an_arc_is_a_line():
    clip = '<clipPath id="low"><rect y="170" width="600" height="130"/></clipPath>'
    arc = '<ellipse cx="300" cy="140" rx="200" ry="70" fill="none" stroke="black" clip-path="url(#low)"/>'
    scene = read_scene(Figure.from_svg(svg([clip, arc, label("skip", 300, 195)])))
    assert (len(scene.nodes), len(scene.edges)) == (0, 1)


@pytest.mark.parametrize("width", [1, 2.6])
def test_a_bent_arrow_in_one_filled_outline_has_its_exact_head(width):
    shaft = shapely.LineString([(100, 140), (100, 200), (400, 200)]).buffer(width / 2, cap_style="flat")
    head = shapely.Polygon([(399, 200 - 2.5 * width), (399 + 5 * width, 200), (399, 200 + 2.5 * width)])
    (edge,) = read_scene(Figure.from_svg(svg([shaft.union(head).svg(0, "black", 1).replace("stroke=", "id=")]))).edges
    assert (edge.heads, edge.spread) == (1, pytest.approx(5 * width, abs=0.3))
    assert edge.route[-1] == pytest.approx((798 + 10 * width, 400), abs=1)


def test_a_marker_is_a_head_whatever_its_colour():
    marker = '<marker id="m" markerWidth="8" markerHeight="6" refX="8" refY="3" orient="auto">'
    marker += '<path d="M0 0L8 3L0 6z" fill="#475569"/></marker>'
    line = '<path d="M155 120H244" stroke="#059669" stroke-width="1.5" marker-end="url(#m)"/>'
    assert ("Encoder", "Attention") in joined(read_scene(diagram(first=marker + line)))


@pytest.mark.parametrize("dash", np.arange(3, 9, 0.75))
def test_a_dashed_outline_is_seen_whatever_its_period(dash):
    frame = '<rect x="50" y="50" width="{}" height="100" fill="#f7f7f7" stroke="#666" stroke-dasharray="{} {}"/>'
    # Places at even steps around it would all fall on gaps.
    scene = read_scene(Figure.from_svg(svg([frame.format(37 * 2 * dash - 100, 0.6 * dash, 1.4 * dash)], "0 0 700 300")))
    assert [node.dashed for node in scene.nodes] == [True]


def test_bonds_that_run_to_the_middles_of_lettered_atoms_stay_apart():
    atoms = [(100, 100), (200, 60), (300, 100)]
    circles = (f'<circle cx="{x}" cy="{y}" r="14" fill="#eee" stroke="#333"/>{label("C", x, y + 5)}' for x, y in atoms)
    bonds = (f'<path d="M{a} {b}L{c} {d}" stroke="black"/>' for (a, b), (c, d) in pairwise(atoms))
    scene = read_scene(Figure.from_svg(svg([*bonds, *circles])))
    assert [round(edge.geometry.length / 20) for edge in scene.edges] == [8, 8]


@pytest.mark.parametrize(("x", "is_frame"), [(160, False), (290, True)])
def test_strokes_beside_words_are_an_icon_and_those_between_words_are_not(x, is_frame):
    strokes = "".join(f'<path d="M{x} {y}h20" stroke="#333"/>' for y in (130, 145, 160))
    box = '<rect x="150" y="110" width="280" height="70" fill="#eee" stroke="#333"/>'
    scene = read_scene(Figure.from_svg(svg([box, strokes, label("name", 230, 150), label("value", 370, 150)])))
    assert scene.is_frame(max(scene.nodes, key=lambda each: each.box.area)) == is_frame


def test_a_letter_with_an_accent_that_is_set_by_itself_is_one_character():
    hatted = '<text x="100" y="100" font-size="20">d<tspan x="102" y="94">ˆ</tspan></text>'
    assert texts(hatted) == texts(label("d\u0302", 100, 100, 20)) == ["d\u0302"]


def test_the_wires_between_two_gates_are_no_icon():
    wires = "".join(f'<path d="M155 {y}h30" stroke="black"/>' for y in (114, 120, 130))
    control = '<circle cx="170" cy="130" r="5"/><path d="M170 130v26" stroke="black"/>'
    target = '<circle cx="170" cy="162" r="6" fill="none" stroke="black"/>'
    scene = read_scene(Figure.from_svg(svg([node("Mix", 100, 120), node("Undo", 240, 120), wires, control, target])))
    assert not scene.pictures
    assert sum(all(end.target for end in ends) for ends in scene.ends.values()) >= 2


@pytest.mark.parametrize("radius", [7, 14, 30])
def test_a_star_is_no_arrow(radius):
    corners = (100 + 100j + radius * (1 - 0.6 * (at % 2)) * -1j * np.exp(1j * np.pi * at / 5) for at in range(10))
    star = f'<polygon points="{" ".join(f"{x.real:.1f},{x.imag:.1f}" for x in corners)}" fill="#c00"/>'
    assert not read_scene(Figure.from_svg(svg([star, node("Report", 300, 100)]))).edges


def test_a_blank_patch_between_two_boxes_of_a_raster_is_no_box():
    raster = as_png(
        Figure.from_svg(svg([node("Draft", 200, 150), node("Final", 340, 150), arrow((255, 150), (284, 150))]))
    )
    side = 1536 / 600
    patch = f'<rect x="{256 * side}" y="{130 * side}" width="{28 * side}" height="{40 * side}" fill="white"/>'
    scene = read_scene(Figure.from_svg(raster.svg.replace("</svg>", f"{patch}</svg>"), raster.panels))
    assert (len(scene.nodes), len(scene.edges)) == (2, 0)
