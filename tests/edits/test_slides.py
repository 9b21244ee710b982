"""What figures that are made as slides have: clouds, chevrons, rows of cells, icons, and panels that move."""

import numpy as np
import shapely

from tests.support.diagrams import arrow, diagram, label, node
from tests.support.sentences import figure, said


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
