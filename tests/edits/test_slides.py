"""What figures that are made as slides have: clouds, chevrons, rows of cells, icons, and panels that move."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
import shapely.affinity
from PIL import Image

from scidiagedit.annotation.draft import draft
from scidiagedit.benchmark.score import score_output
from scidiagedit.core.pictures import decode, png_bytes
from scidiagedit.edits.comparison import compare
from scidiagedit.edits.output import Output
from scidiagedit.edits.readings import Readings
from scidiagedit.edits.reference import Reference
from scidiagedit.edits.untidiness import untidiness
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import arrow, diagram, label, node, svg
from tests.support.sentences import figure, said
from tests.support.tasks import sample_pair, task_of


def shape(area, fill):
    points = " ".join(f"{x:.2f},{y:.2f}" for x, y in area.exterior.coords)
    return f'<polygon points="{points}" fill="{fill}" stroke="#333"/>'


def test_a_cloud_is_called_one():
    lobes = [shapely.Point(300 + 42 * np.cos(x), 240 + 16 * np.sin(x)).buffer(16) for x in np.arange(9) * 2 * np.pi / 9]
    cloud = shapely.Polygon(shapely.union_all(lobes).exterior)
    (sentence,) = said(diagram(), diagram(new=shape(cloud, "#eeeeee") + label("Web", 300, 245)))
    assert sentence.startswith("Add a cloud labelled “Web”")


def test_a_shape_with_no_name_is_known_by_another_of_its_form():
    def step(x, words, fill, stroke):
        corners = [(x, 100), (x + 110, 100), (x + 130, 125), (x + 110, 150), (x, 150), (x + 20, 125)]
        return shape(shapely.Polygon(corners), fill).replace("#333", stroke) + label(words, x + 68, 130)

    steps = [step(40, "Library", "#dae8fc", "#3366cc"), step(170, "Analysis", "#d5e8d4", "#339933")]
    (sentence,) = said(figure(*steps), figure(*steps, step(300, "Validation", "#f8cecc", "#cc3333")))
    assert "“Validation” to the right of “Analysis”, of the same form as “Analysis”, with a light pink" in sentence


def test_an_arrow_at_the_middle_of_a_row_is_not_reconnected_when_the_row_gets_shorter():
    def tokens(count):
        cells = (node(f"t{at + 1}", 300 + 44 * (at - (count - 1) / 2), 100, width=40) for at in range(count))
        return figure(*cells, node("Projector", 300, 220), node("Image", 120, 220), arrow((300, 200), (300, 121)))

    assert sorted(said(tokens(6), tokens(4))) == ["Remove the “t5” box.", "Remove the “t6” box."]


def test_a_panel_that_moves_takes_its_title_and_the_label_of_its_arrow():
    def memory(x, y, *steps):
        panel = f'<rect x="{x}" y="{y}" width="150" height="90" fill="#fff8e0" stroke="#333"/>'
        return panel + label("Memory", x + 75, y + 18) + node("Episodic", x + 75, y + 55) + "".join(steps)

    agent = [node("Agent", 330, 65), node("Tools", 520, 65), arrow((385, 65), (464, 65))]
    before = figure(*agent, memory(20, 20, arrow((275, 65), (171, 65)), label("recall", 222, 58)))
    after = figure(*agent, memory(255, 170, arrow((330, 85), (330, 169)), label("recall", 360, 130)))
    assert said(before, after) == ["Move the “Memory” panel with everything in it so that it is below “Agent”."]


def shadowed(words, x, y, shadow):
    """As a browser prints a drop shadow: a grey raster, a little lower than its box."""
    raster = f'<image href="shadow.png" x="{x - 78}" y="{y - 18}" width="161" height="41" preserveAspectRatio="none"/>'
    vector = f'<rect x="{x - 77}" y="{y - 17}" width="160" height="40" fill="#c8c8c8"/>'
    return {"raster": raster, "vector": vector}[shadow] + node(words, x, y, fill="#fff2cc", width=160)


@pytest.mark.parametrize("shadow", ["raster", "vector"])
def test_a_supplied_icon_comes_without_the_shadow_of_its_box(shadow):
    def drawn(*more):
        body = svg([shadowed("Store", 150, 100, shadow), shadowed("Vault", 400, 100, shadow), *more])
        return Figure.from_svg(body, {"shadow.png": png_bytes(Image.new("RGB", (160, 40), "#c8c8c8"))})

    icon = '<path d="M330 112l11 -24l11 24l-11 -7z" fill="#e06010"/><circle cx="341" cy="100" r="4" fill="#2060e0"/>'
    made = draft(replace(sample_pair(), before=drawn(), after=drawn(icon)))
    pixels = np.asarray(decode(made.supplied["picture-1.png"]).convert("RGBA"))
    assert not ((pixels[..., 3] > 200) & (np.ptp(pixels[..., :3], axis=2) < 10)).any()
    assert [x.traced for x in read_scene(drawn()).nodes] == [False, False]


def test_the_label_of_a_new_arrow_may_take_its_colour():
    def feedback(ink):
        words = label("feedback", 300, 232, extra=f'fill="{ink}"')
        return diagram(new=arrow((445, 240), (156, 240), colour="#c00000") + words)

    task = task_of(diagram(), feedback("black"))
    assert [score_output(task, feedback(ink)).solved for ink in ("#c00000", "#00a000")] == [1, 0]


def test_the_hard_shadow_of_a_bar_with_no_outline_is_not_traced():
    shadow = '<image href="shadow.png" x="102" y="22" width="60" height="250" preserveAspectRatio="none"/>'
    bar = '<rect x="100" y="20" width="60" height="250" fill="#fbe5d6"/>' + label("Audit", 130, 150)
    drawn = Figure.from_svg(svg([shadow, bar]), {"shadow.png": png_bytes(Image.new("RGB", (60, 80), "#999999"))})
    assert not read_scene(drawn).rasters


def test_words_that_keep_their_size_are_not_larger_because_many_small_things_shrank():
    def drawn(scale, *more):
        cells = "".join(node(f"Unit {n}", 100 + n % 2 * 100, 90 + n // 2 * 55, width=80) for n in range(6))
        panel = '<rect x="20" y="20" width="260" height="260" fill="#f4f4f4" stroke="#333"/>'
        block = '<rect x="310" y="20" width="270" height="260" fill="#e2f0d9" stroke="#333"/>'
        shrunk = f'<g transform="translate(150 150) scale({scale}) translate(-150 -150)">{cells}</g>'
        return figure(panel, shrunk, block, label("Scheduler", 445, 150), label("Workers", 150, 45), *more)

    sentences = [edit.sentence for edit in Readings(drawn(1), drawn(0.8)).revision.edits]
    assert any("smaller" in x for x in sentences)
    assert not any("larger" in x for x in sentences)


@pytest.mark.parametrize("is_an_icon_in_both", [True, False])
def test_a_frame_collides_only_with_what_is_an_icon_in_both_figures(is_an_icon_in_both):
    icon = '<path d="M280 260l20 -40l20 40l-20 -12z" fill="#e06010"/><circle cx="300" cy="240" r="6" fill="#2060e0"/>'

    def framed(right):
        frame = f'<rect x="30" y="200" width="{right - 30}" height="80" fill="none" stroke="#c00000"/>'
        return read_scene(diagram(icon=icon, frame=frame))

    before = read_scene(diagram(icon=icon))
    before = replace(before, pictures=tuple(replace(x, pictorial=is_an_icon_in_both) for x in before.pictures))
    output = Output(Reference.of(compare(before, framed(250))), framed(300))
    assert any(x.kind == "collision" for x in untidiness(output, ())) == is_an_icon_in_both


def test_a_star_is_called_one():
    corners = (300 + 240j + 28 * (1 - 0.6 * (at % 2)) * -1j * np.exp(1j * np.pi * at / 5) for at in range(10))
    star = shapely.Polygon([(x.real, x.imag) for x in corners])
    (sentence,) = said(diagram(new=shape(star, "#eeeeee")), diagram(new=shape(star, "#e06666")))
    assert sentence.startswith("Fill the star")


def test_a_group_that_moves_to_one_side_may_stand_further_off_than_the_authors():
    def drawn(x):
        column = [node(words, x, y, width=120) for words, y in (("Parse", 60), ("Check", 130), ("Emit", 200))]
        rest = [node(words, 330, y, "#fde9c9", width=60) for words, y in (("Disk", 60), ("Net", 130), ("GPU", 200))]
        return figure(*column, *rest, label("Compiler and its devices", 330, 280), label("Stages", 330, 20))

    task = task_of(drawn(480), drawn(235))
    assert score_output(task, drawn(150)).verified == 1


def test_a_frame_that_grows_around_everything_makes_no_text_smaller():
    def drawn(width, height):
        frame = f'<rect x="{300 - width / 2}" y="{150 - height / 2}" width="{width}" height="{height}" fill="#eee"/>'
        return figure(frame, *(node(words, x, 150) for words, x in (("Read", 160), ("Sort", 300), ("Write", 440))))

    assert not [x for x in Readings(drawn(440, 200), drawn(528, 240)).revision.edits if "smaller" in x.sentence]


def test_a_gear_is_no_star():
    teeth = (shapely.affinity.rotate(shapely.box(270, 235, 330, 245), turn) for turn in (0, 60, 120))
    gear = shapely.union_all([shapely.Point(300, 240).buffer(18), *teeth])
    (sentence,) = said(diagram(new=shape(gear, "#eeeeee")), diagram(new=shape(gear, "#e06666")))
    assert "star" not in sentence
