"""Ways of drawing that papers share: legends, sequence charts, trees, tables, pathways."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely.ops import substring

from scidiagedit.benchmark.score import score_output
from scidiagedit.edits.describe import describe
from scidiagedit.edits.words import mention
from scidiagedit.scene.read import read_scene
from scidiagedit.scene.sampling import seen_width
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, diagram, label, node, parts, svg
from tests.support.sentences import figure
from tests.support.tasks import task_of


def line(path, more=""):
    return f'<path d="{path}" fill="none" stroke="#333" stroke-width="1.4" {more}/>'


def cell(x, y, fill, words="", size=(50, 30), stroke="#333"):
    box = f'<rect x="{x}" y="{y}" width="{size[0]}" height="{size[1]}" fill="{fill}" stroke="{stroke}"/>'
    return box + (label(words, x + size[0] / 2, y + 20) if words else "")


def entry(y, fill, words):
    return cell(250, y, fill, size=(14, 12)) + f'<text x="272" y="{y + 11}" font-size="13">{words}</text>'


def frame(right):
    return f'<rect x="35" y="92" width="{right - 35}" height="60" fill="none" stroke="red" stroke-dasharray="4 3"/>'


def test_a_new_legend_is_one_edit_whose_keys_are_checked():
    def legend(upper, lower):
        return diagram(new=entry(200, upper, "trained") + entry(224, lower, "frozen"))

    task = task_of(diagram(), legend("#dd2222", "#2244dd"))
    assert task.annotation.instruction.startswith("Add a legend below “Attention”")
    assert "a red (#dd2222) box for “trained” and a blue (#2244dd) box for “frozen”" in task.annotation.instruction
    assert [score_output(task, legend(*fills)).solved for fills in (("red", "blue"), ("blue", "red"))] == [1, 0]


def test_a_line_can_be_the_key_of_a_new_entry():
    old = entry(200, "red", "trained")
    stub = arrow((236, 230), (264, 230), extra='stroke-dasharray="4 2"')
    task = task_of(diagram(new=old), diagram(new=old + stub + '<text x="272" y="235" font-size="13">gradient</text>'))
    assert task.annotation.instruction == "Add to the legend, below “trained”: a dashed arrow for “gradient”."


def test_a_frame_that_takes_in_another_box_is_an_edit_and_else_damage():
    narrow, wide = (diagram(new=frame(right), note=None) for right in (365, 565))
    task = task_of(narrow, wide)
    assert task.annotation.instruction == "Extend the frame so that it takes in “Decoder”."
    assert score_output(task, diagram(new=frame(575), note=None)).solved == 1
    other = task_of(narrow, diagram(new=frame(365), note=None, title=None))
    assert score_output(other, diagram(new=frame(565), note=None, title=None)).preserved == 0.5


def test_an_arrow_onto_an_arrow_must_end_there():
    def moderated(x, y):
        return diagram(new=node("Prior", 200, 200, width=70) + arrow((200, 180), (x, y)))

    task = task_of(diagram(new=node("Prior", 200, 200, width=70)), moderated(200, 121))
    assert task.annotation.instruction == "Add an arrow from “Prior” to the arrow from “Encoder” to “Attention”."
    assert [score_output(task, moderated(*tip)).verified for tip in ((195, 121), (270, 141))] == [1, 0]


def test_a_badge_on_an_arrow_is_placed_by_it():
    badge = '<circle cx="400" cy="120" r="11" fill="gold" stroke="#333"/>' + label("7", 400, 125)
    assert "on the arrow from “Attention” to “Decoder”" in task_of(diagram(), diagram(new=badge)).annotation.instruction


def test_a_message_is_not_hidden_by_the_one_that_made_room_for_it():
    def chart(*messages):
        parties = [
            node(name, x, 30) + line(f"M{x} 50V290") for name, x in (("Client", 80), ("Proxy", 300), ("Host", 520))
        ]
        rows = [
            line(f"M519 {90 + 45 * at}H{x}") + label(words, x + 100, 83 + 45 * at)
            for at, (words, x) in enumerate(messages)
        ]
        return figure(*parties, *rows)

    old = ("offer", 81), ("invoice", 81), ("receipt", 81), ("goodbye", 81)
    claims = task_of(chart(*old), chart(*old[:2], ("renewal", 301), *old[2:])).annotation.claims
    assert [(claim.kind, claim.new_text) for claim in claims] == [("connect", "renewal")]


def test_two_branches_of_a_tree_are_not_one_line_between_its_leaves():
    def tree(**leaves):
        branches = (node(name, 400, y) + line(f"M155 150H200V{y}H345") for name, y in leaves.items())
        return figure(node("Methods", 100, 150), *branches)

    scene = read_scene(tree(Sparse=110, Dense=190))
    joined = [[scene.captions(end.target)[0].text for end in ends] for ends in scene.ends.values()]
    assert sorted(joined) == [["Methods", "Dense"], ["Methods", "Sparse"]]


def test_an_inhibition_ends_in_a_bar():
    task = task_of(diagram(), diagram(new=line("M155 240H440") + line("M440 233v14")))
    assert task.annotation.instruction == "Add a line from “Tokens” to “Loss”, ending in a bar."


def test_cells_among_their_like_have_their_colour():
    def grid(fill, middle):
        cells = (cell(200 + 50 * (n % 3), 90 + 30 * (n // 3), middle if n == 4 else fill, str(n)) for n in range(9))
        return figure(label("Schedule", 280, 50), node("Queue", 480, 140), *cells)

    task = task_of(grid("#8fd08f", "#8fd08f"), grid("#f6b26b", "#f6b26b"))
    assert task.annotation.instruction == "Fill all the green boxes with orange (#f6b26b)."
    assert score_output(task, grid("#f6b26b", "#8fd08f")).solved == 0


def test_a_column_of_like_boxes_and_a_half_of_the_figure_have_names():
    def array(last):
        units = (cell(150 + 70 * x, 60 + 50 * y, "#ddd", last if x == 3 else "PE") for x in range(4) for y in range(4))
        return figure(*units)

    def bars(right):
        places = [(x, 40 + 60 * y) for x in (60, 100, 480, 520) for y in range(4)]
        return figure(
            label("skip", 300, 150), *(cell(x, y, right if x > 300 else "#69b", size=(20, 45)) for x, y in places)
        )

    assert "every “PE” in the rightmost column" in task_of(array("PE"), array("SPE")).annotation.instruction
    assert "all the boxes in the right half" in task_of(bars("#69b"), bars("#f94")).annotation.instruction


def test_a_part_that_goes_does_not_take_a_distant_arrow_with_it():
    part = node("Probe", 230, 270, width=60) + node("Log", 340, 270, width=60) + arrow((260, 270), (309, 270))
    task = task_of(diagram(new=part + label("debug", 285, 240)), diagram(down=None))
    assert "Remove the arrow from “Decoder” to “Loss”." in task.annotation.instruction


def test_a_slide_makes_no_room_for_what_is_far_to_its_side():
    def noted(y, *more):
        rows = (node(name, 420, 40 + 55 * at) for at, name in enumerate(["Parse", "Plan", "Run", "Check", "Store"]))
        return figure(*rows, node("Remark", 70, y, "#ffd", width=90), *more)

    claims = task_of(noted(100, cell(560, 20, "#eee", size=(25, 250))), noted(170)).annotation.claims
    assert "move" in [claim.kind for claim in claims]


@pytest.mark.parametrize(
    "spoilt",
    [
        {"up": arrow((100, 195), (100, 141))},
        {"up": line("M100 220V148") + '<path d="M100 141l-3.5 8h7z" fill="#333" stroke="red" stroke-width="1.5"/>'},
        {"new": cell(256, 186, "#19b36b", size=(120, 80)) + cell(250, 180, "white", "Replica", size=(120, 80))},
    ],
    ids=["a stranded tail", "a head with a red rim", "a card behind another"],
)
def test_slight_damage_is_noticed(spoilt):
    stack = {"new": cell(256, 186, "white", size=(120, 80)) + cell(250, 180, "white", "Replica", size=(120, 80))}
    task = task_of(diagram(**stack), diagram(**stack, note=None))
    assert score_output(task, diagram(**stack | spoilt, note=None)).preserved == 0.5


def test_words_that_trade_boxes_are_damage_though_other_boxes_were_to_trade_places():
    def steps(words, products):
        fills = ("#9bd", "#9d9", "#fc9")
        row = (node(each, 100 + 200 * at, 80, fills[at]) for at, each in enumerate(words))
        return figure(
            *row, *(node(each, 200 + 130 * at, 220, fill, width=60) for at, (each, fill) in enumerate(products))
        )

    words, products = ["Shred", "Leach", "Extract"], [("Zinc", "#dbd"), ("Iron", "#bbf")]
    task = task_of(steps(words, products), steps(words, products[::-1]))
    assert score_output(task, steps(words[::-1], products[::-1])).preserved < 1


def test_a_badge_on_a_corner_is_placed_by_its_box_and_not_by_a_neighbour():
    def badged(x, y):
        return diagram(new=f'<circle cx="{x}" cy="{y}" r="11" fill="gold" stroke="#333"/>' + label("7", x, y + 5))

    task = task_of(diagram(), badged(553, 222))
    assert "on the top right corner of “Loss”" in task.annotation.instruction
    assert [score_output(task, badged(*place)).verified for place in ((556, 219), (446, 221))] == [1, 0]


def test_a_frame_of_loose_dashes_keeps_its_corners_when_it_grows():
    def dashes(right, *more):
        """In the first, gaps fall on the corners."""
        ring = shapely.box(43, 78, right - 8, 162).buffer(8).exterior
        pieces = (substring(ring, at, at + 5).coords for at in range(0, int(ring.length) - 5, 9))
        pieces = [piece for piece in pieces if more or 0 in (piece[0][0] - piece[-1][0], piece[0][1] - piece[-1][1])]
        path = "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in piece) for piece in pieces)
        return figure(line(path), node("Parse", 110, 120), node("Plan", 250, 120), node("Store", 110, 250), *more)

    claims = task_of(dashes(330), dashes(473, node("Check", 390, 120))).annotation.claims
    assert [claim.kind for claim in claims] == ["add_node"]


def test_an_arrow_that_is_led_elsewhere_keeps_its_dashes():
    def led(dashes):
        return diagram(down=arrow((470, 140), (156, 235), extra=dashes))

    dashed = 'stroke-dasharray="5 3"'
    task = task_of(diagram(down=arrow((500, 140), (500, 219), extra=dashed)), led(dashed))
    assert [claim.kind for claim in task.annotation.claims] == ["reconnect"]
    assert [score_output(task, led(dashes)).solved for dashes in (dashed, "")] == [1, 0]


def test_a_line_whose_fill_and_pen_are_two_elements_is_as_wide_as_it_shows():
    sliver, head = 'd="M155 99.8H333v0.4H155z"', '<path d="M345 100l-14-6v12z"/>'
    scene = read_scene(figure(head, f'<path {sliver}/><path {sliver} fill="none" stroke="black" stroke-width="2"/>'))
    (edge,) = scene.edges
    assert edge.width == pytest.approx(4.4, abs=0.6)
    assert seen_width(replace(edge, width=1), scene.picture) == pytest.approx(4.8, abs=0.3)


def sentences(before, after):
    return task_of(figure(*before), figure(*after)).annotation.instruction


def drum(x, words):
    """As office programs export one: a body, a paler lid and an open outline."""
    return (
        f'<path d="M{x} 170a45 9 0 0 0 90 0v50a45 9 0 0 1 -90 0z" fill="#e8d8a0"/>'
        f'<ellipse cx="{x + 45}" cy="170" rx="45" ry="9" fill="#f4ecd0"/>'
        + line(f"M{x + 90} 170a45 9 0 0 1 -90 0a45 9 0 0 1 90 0v50a45 9 0 0 1 -90 0v-50")
        + label(words, x + 45, 205)
    )


def test_a_cylinder_with_a_lid_is_one_node_and_is_called_by_its_words():
    parts = node("Planner", 145, 60), drum(100, "Maps")
    assert sorted(x.form for x in read_scene(figure(*parts)).nodes) == ["cylinder", "rounded"]
    assert sentences(parts, [*parts, arrow((145, 80), (145, 160))]) == "Add an arrow from “Planner” to “Maps”."


def test_a_box_that_becomes_a_flat_cylinder_is_said_to():
    rest = node("Align", 100, 60), node("Call", 400, 60), label("Genome", 250, 205)
    flat = '<path d="M200 182a50 4 0 0 1 100 0v36a50 4 0 0 1 -100 0z" fill="#fff2cc" stroke="#333"/>'
    said = sentences([cell(200, 178, "#fff2cc", size=(100, 44)), *rest], [flat, *rest])
    assert said == "Give the “Genome” box the shape of a cylinder."


def test_a_bar_that_is_drawn_out_through_other_shapes_is_the_same_bar():
    layers = [cell(20, 60 + 70 * at, fill, size=(560, 70)) for at, fill in enumerate(("#fec", "#cb9", "#def"))]
    layers += [label(word, 80, 100 + 70 * at) for at, word in enumerate(("Sand", "Silt", "Gravel"))]
    short, long = ([*layers, cell(300, 40, "white", size=(14, height))] for height in (75, 210))
    assert sentences(short, long) == "Make the white box much taller."


def test_a_coil_is_no_line():
    turns = (2 * math.pi * step / 16 for step in range(161))
    coil = "M" + "L".join(f"{155 + 2.9 * x + 9 * math.sin(x):.1f} {100 + 9 * math.cos(x):.1f}" for x in turns)
    assert not read_scene(figure(node("Wall", 100, 100), node("Mass", 395, 100), line(coil))).edges


def test_an_arrow_along_the_side_of_a_frame_ends_at_the_box_ahead():
    frame = cell(220, 40, "none", size=(300, 158)) + node("Solver", 370, 90)
    scene = read_scene(figure(frame, node("Model", 100, 200), node("Case", 370, 200), arrow((155, 198), (313, 198))))
    assert [mention(edge, scene) for edge in scene.edges] == ["the arrow from “Model” to “Case”"]


def told(**changes):
    return task_of(diagram(), diagram(**changes)).annotation.instruction


def test_a_loop_leads_back_to_its_box():
    loop = line("M480 100C470 55 530 55 520 99", 'marker-end="url(#head)"')
    assert told(loop=loop) == "Add an arrow that loops from “Decoder” back to itself."


def test_two_steps_of_a_chain_trade_places_between_its_arrows():
    before = diagram(attention=node("Attention", 300, 120, "gold", width=90, stroke="red"))
    after = diagram(
        attention=node("Attention", 500, 120, "gold", width=90, stroke="red"), decoder=node("Decoder", 300, 120)
    )
    assert task_of(before, after).annotation.instruction in {
        f"Swap the places of “{one}” and “{other}”, and leave the arrows where they are."
        for one, other in (("Attention", "Decoder"), ("Decoder", "Attention"))
    }


def test_a_short_name_that_makes_way_for_a_new_step_is_not_renamed():
    def chain(*names):
        boxes = (node(name, 60 + 130 * at, 120, width=80) for at, name in enumerate(names))
        arrows = (arrow((100 + 130 * at, 120), (149 + 130 * at, 120)) for at in range(len(names) - 1))
        return figure(*boxes, *arrows, node("FC", 60, 240, width=80))

    task = task_of(chain("Input", "Concat", "FC"), chain("Input", "Concat", "Dropout", "FC"))
    assert [claim.kind for claim in task.annotation.claims] == ["insert"]


def test_a_padlock_is_a_picture_and_no_black_box():
    lock = '<rect x="160" y="170" width="14" height="11"/>' + line("M163 170v-4a4 4 0 0 1 8 0v4")
    assert told(lock=lock).startswith("Put the supplied picture")


def test_the_dot_of_a_junction_is_no_speck():
    said = told(dot='<circle cx="200" cy="120" r="3"/>', note=label("fixed weights", 300, 84, 11))
    assert "Add a circle on the arrow from “Encoder” to “Attention”" in said


def test_words_along_a_lone_arrow_are_its_label():
    key = arrow((350, 250), (250, 250), extra='stroke-dasharray="4 3"') + label("gradient flow", 300, 266)
    said = told(key=key)
    assert said.startswith("Add a dashed arrow")
    assert said.endswith(", labelled “gradient flow”.")


def test_a_dashed_frame_that_its_title_cuts_open_is_a_frame():
    frame = line("M250 60H30V170H570V60H350", 'stroke-dasharray="6 4"')
    scene = read_scene(diagram(frame=frame, note=label("frozen part", 300, 64)))
    assert [x.dashed for x in scene.nodes if scene.is_frame(x)] == [True]


def test_a_ground_that_gains_a_margin_moves_nothing():
    ground = '<rect width="600" height="300" fill="#eef2f7"/>'
    before = figure(ground, *parts())
    after = Figure.from_svg(
        svg(
            [ground, *parts(loss=node("Error", 500, 240, "#fde9c9"), title=label("Training pipeline", 300, 24, 18))],
            "-20 -20 640 340",
        )
    )
    assert task_of(before, after).annotation.instruction == "Change “Loss” to “Error”."


@pytest.mark.parametrize(
    "lid", [line("M260 215a40 9 0 0 0 80 0"), '<ellipse cx="300" cy="215" rx="40" ry="9" fill="#fed" stroke="#333"/>']
)
def test_a_cylinder_is_one_shape_however_its_lid_is_drawn(lid):
    body = '<path d="M260 215a40 9 0 0 1 80 0v50a40 9 0 0 1 -80 0z" fill="#fc9" stroke="#333"/>' + label(
        "Cache", 300, 250
    )
    task = task_of(diagram(), diagram(drum=body + '<path d="M260 215a40 9 0 0 0 80 0" fill="#fc9" stroke="#333"/>'))
    assert [claim.kind for claim in task.annotation.claims] == ["add_node"]
    assert score_output(task, diagram(drum=body + lid)).solved == 1


def test_the_cells_of_a_new_vector_are_one_row():
    cells = "".join(cell(220 + 26 * at, 225, "#d5e8d4", size=(26, 26)) for at in range(6))
    said = told(cells=cells)
    assert said.startswith("Add a row of six touching boxes")
    assert said.count("Add") == 1


def layers(*names, tips=(200, 300, 400)):
    boxes = (node(name, 300, 30 + 75 * at, width=300) for at, name in enumerate(names))
    links = (arrow((x, 50 + 75 * at), (x, 84 + 75 * at)) for at in range(len(names) - 1) for x in tips)
    return figure(*boxes, *links)


def test_a_layer_is_inserted_into_all_the_arrows_between_two_others():
    task = task_of(layers("Input", "Encoder", "Output"), layers("Input", "Encoder", "Dropout", "Output"))
    assert task.annotation.instruction.startswith(
        "Insert a box labelled “Dropout” into the arrows between “Encoder” and “Output”"
    )


def test_parallel_arrows_are_counted():
    task = task_of(layers("Input", "Output", tips=[300]), layers("Input", "Output"))
    assert task.annotation.instruction == "Add two more arrows from “Input” to “Output”."


def test_the_lines_of_a_legend_are_entries_of_their_own():
    entries = [
        cell(230, 200 + 19 * at, fill, size=(16, 16))
        + f'<text x="252" y="{213 + 19 * at}" font-size="14">{words}</text>'
        for at, (fill, words) in enumerate((("gold", "Frozen"), ("teal", "Trained")))
    ]
    assert {"Frozen", "Trained"} <= {x.text for x in read_scene(diagram(legend="".join(entries))).labels}


def test_lines_that_fan_out_from_labels_each_join_two_of_them():
    words = [label("top one", 150, 60), label("top two", 450, 60), label("below", 300, 215)]
    task = task_of(figure(*words), figure(*words, line("M150 66L300 200L450 66")))
    scene = read_scene(task.target)
    joined = {frozenset(end.target.text for end in ends) for ends in scene.ends.values()}
    assert joined == {frozenset(("top one", "below")), frozenset(("top two", "below"))}


def test_an_icon_on_a_box_that_is_filled_anew_has_not_changed():
    def store(fill):
        icon = '<path d="M282 246l12 -26l12 26h-7l-5 -11l-5 11zM310 222h14v8h-6v16h-8z" fill="#222"/>'
        return diagram(store=cell(230, 200, fill, size=(140, 70)) + icon + label("Store", 260, 264))

    assert (
        task_of(store("white"), store("#ffd9a8")).annotation.instruction
        == "Fill the “Store” box with light orange (#ffd9a8)."
    )


def inset(values):
    ticks = "".join(label(str(20 * at), 268, 284 - 18 * at, 8) for at in range(4))
    curve = line("M" + "L".join(f"{285 + 14 * at} {280 - value}" for at, value in enumerate(values)))
    return ticks + line("M280 222V282H350") + curve


def test_a_diagram_with_a_small_plot_in_it_is_edited_like_any_other():
    before = diagram(plot=inset([5, 30, 20, 45]), first=None)
    task = task_of(before, diagram(plot=inset([5, 30, 20, 45])))
    assert task.annotation.instruction == "Add an arrow from “Encoder” to “Attention”."


def test_the_data_of_that_plot_is_not_put_into_words():
    scenes = (
        read_scene(diagram(plot=inset([5, 30, 20, 45]) + more))
        for more in ("", line("M285 240H335", 'stroke-dasharray="3 2"'))
    )
    revision = describe(*scenes)
    assert revision.open
    assert not revision.edits


def test_a_time_axis_comes_with_its_ticks():
    axis = arrow((170, 280), (430, 280)) + "".join(line(f"M{x} 275v10") for x in (200, 290, 380))
    said = told(axis=axis)
    assert said.startswith("Add an arrow")
    assert said.endswith(", with three ticks.")


def test_a_numbered_badge_goes_on_the_corner_of_a_frame():
    frame = '<rect x="225" y="60" width="150" height="110" fill="none" stroke="#333"/>'
    badge = '<circle cx="225" cy="60" r="8" fill="white" stroke="#333"/>' + label("2", 225, 63, 9)
    said = task_of(diagram(frame=frame), diagram(frame=frame, badge=badge)).annotation.instruction
    assert said.startswith("Add a circle labelled “2” on the top left corner of")


def test_an_operator_is_a_symbol_and_no_picture():
    disc, cross = "M286 240a14 14 0 1 0 28 0a14 14 0 1 0 -28 0z", "M288 239h11v-11h2v11h11v2h-11v11h-2v-11h-11z"
    plus = f'<path fill-rule="evenodd" d="{disc}{cross}"/>'
    assert task_of(diagram(plus=plus), diagram()).annotation.instruction == "Remove the symbol."


def test_an_arrow_beside_a_stack_joins_none_of_its_cells():
    stack = [cell(300, 60 + 50 * at, "white", words, (120, 50)) for at, words in enumerate(("free", "heap", "data"))]
    task = task_of(figure(*stack), figure(*stack, arrow((285, 150), (285, 100))))
    assert task.annotation.instruction == "Add an arrow pointing up to the left of “heap”."


def test_a_column_of_a_grid_goes_by_its_heading():
    def grid(*headings):
        cells = (cell(150 + 60 * x, 70 + 45 * y, "white") for x in range(len(headings)) for y in range(4))
        return figure(*cells, *(label(words, 175 + 60 * x, 60) for x, words in enumerate(headings)))

    said = task_of(grid("Core", "Cache", "Bus", "Disk"), grid("Core", "Cache", "Bus")).annotation.instruction
    assert said == "Remove the column of four boxes below “Disk”. Remove the label “Disk”."


def test_a_label_that_is_touched_up_keeps_its_box_though_another_slides_into_its_place():
    def steps(*rows):
        return figure(*(node(words, 300, y, width=260) for words, y in rows))

    before = steps(("Detector model", 40), ("Digitalization of events", 100), ("Trigger", 160), ("Analysis", 220))
    after = steps(("Detector model", 60), ("Digitization of events", 140), ("Analysis", 220))
    assert [(x.kind, x.old_text) for x in task_of(before, after).annotation.claims] == [
        ("relabel", "Digitalization of events"),
        ("remove_node", "Trigger"),
    ]


def test_a_word_that_is_broken_at_its_hyphen_is_quoted_whole():
    box = node("", 300, 240) + label("Post-", 300, 236) + label("processing", 300, 252)
    assert "“Post-processing”" in told(box=box)


def test_of_two_like_badges_the_new_one_is_that_in_the_new_row():
    def stack(*steps):
        rows = ((words, 50 + 56 * at) for at, words in enumerate(steps))
        drawn = (node(words, 250, y, width=300) + node("64", 440, y, width=40) for words, y in rows)
        return figure(*drawn)

    said = task_of(stack("Stem", "Block one", "Attention"), stack("Stem", "Block one", "Block two", "Attention"))
    assert "between the second “64” from the top and the lowest “64”" in said.annotation.instruction


def test_two_towers_that_trade_places_are_both_said_to():
    def tower(x, *steps):
        return "".join(node(words, x, 110 + 50 * at) for at, words in enumerate(steps))

    query, item, loss = ("Query net", "Query text"), ("Item net", "Item text"), node("Loss", 300, 40)
    before = figure(loss, tower(130, *query), tower(470, *item))
    said = task_of(before, figure(loss, tower(470, *query), tower(130, *item))).annotation.instruction
    assert said.startswith("Swap")
    assert "Move" not in said


def test_a_row_that_is_drawn_as_a_box_ends_the_ruled_cell_above_it():
    frame = '<rect x="100" y="50" width="120" height="90" fill="none" stroke="#333"/>'
    row = '<rect x="100" y="110" width="120" height="30" fill="none" stroke="#333"/>'
    words = (label(x, 160, 70 + 30 * at) for at, x in enumerate(("size", "direct", "indirect")))
    scene = read_scene(figure(frame, line("M100 80H220"), row, *words))
    assert np.ptp([scene.parents[x].box.height for x in scene.labels]) < 3


def test_a_pointer_starts_in_the_cell_that_its_tail_is_in():
    cells = (cell(100, 50 + 30 * at, "white", x, size=(140, 30)) for at, x in enumerate(("size", "direct", "indirect")))
    scene = read_scene(figure(*cells, node("Block", 340, 220), arrow((222, 95), (300, 204))))
    ((start, _),) = scene.ends.values()
    assert [x.text for x in scene.captions(start.target)] == ["direct"]


@pytest.mark.parametrize(
    ("pen", "head"),
    [(0.35, '<path d="M242 117.6q.6 2 2.6 2.4q-2 .4 -2.6 2.4" fill="none" stroke="#000" stroke-width=".35"/>'),
     (3, '<path d="M230 113l14 7l-14 7z"/>')],
    ids=["a hairline", "into a thick outline"],
)  # fmt: skip
def test_an_arrow_that_has_lost_its_head_is_damage(pen, head):
    def drawn(*more):
        boxes = (
            node(*each, stroke=f'#000" stroke-width="{pen}') for each in (("Encoder", 100, 120), ("Head", 300, 120))
        )
        return Figure.from_svg(svg([*boxes, f'<path d="M155 120H244.5" stroke="#000" stroke-width="{pen}"/>', *more]))

    task = task_of(drawn(head, label("old note", 300, 200)), drawn(head))
    assert score_output(task, drawn()).preserved == 0.5


def test_a_step_that_makes_room_need_not_stand_just_where_the_author_put_it():
    def steps(*more, **places):
        below = (node(name, x, 250, width=60) for name, x in (("One", 60), ("Two", 300), ("Four", 500)))
        return figure(*(node(name, x, 80, width=60) for name, x in places.items()), *below, label("j", 248, 125), *more)

    def revised(x):
        return steps(label("i", x, 125), Wash=50, Sort=130, Dry=x, Pack=360, Cut=460)

    task = task_of(steps(Wash=50, Dry=130, Cut=240, Pack=360), revised(270))
    assert score_output(task, revised(230)).preserved == 1
