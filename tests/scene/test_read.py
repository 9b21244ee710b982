import pytest

from scidiagedit.core.errors import ItemError
from scidiagedit.scene.read import read_scene
from scidiagedit.scene.words import MAX_WORDS
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import diagram, label, node, svg
from tests.support.lookalikes import as_png


def texts(*body):
    return [each.text for each in read_scene(Figure.from_svg(svg(body))).labels]


def test_a_scene_has_the_labels_shapes_and_arrows_of_a_diagram():
    scene = read_scene(diagram())
    assert {each.text for each in scene.labels} == {
        "Training pipeline", "frozen weights", "Encoder", "Attention", "Decoder", "Tokens", "Loss",
    }  # fmt: skip
    encoder = next(each for each in scene.labels if each.text == "Encoder")
    assert encoder.box.centre == pytest.approx((200, 240), abs=3)
    assert (encoder.size, encoder.main.background) == (28, (0xCF, 0xE2, 0xF7))
    assert [shape.kind for shape in scene.shapes] == ["rectangle"] * 5
    assert [(line.head_at_start, line.head_at_end) for line in scene.connectors] == [(False, True)] * 4
    assert not scene.used_ocr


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
    assert scene.used_ocr and not any(each.live for each in scene.labels)


def test_a_figure_with_too_many_words_is_refused():
    with pytest.raises(ItemError, match="more than 8,000 words"):
        texts(label("a " * (MAX_WORDS + 1), 0, 100))
