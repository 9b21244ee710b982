"""Live text from outlines and pixels. Most tests put a known reading, right or wrong, in the place of OCR's."""

import re

import numpy as np
import pytest
from PIL import Image

from scidiagedit.convert import recover
from scidiagedit.convert.convert import vectorize_bytes
from scidiagedit.core.pictures import png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.ocr.read import OcrLine
from scidiagedit.svg.render import prepare, render
from scidiagedit.svg.typeset import face_at
from tests.support.drawing import figure
from tests.support.pdfs import HEIGHT, box, convert, document, found, labels, picture_of, pixels_of, text

DIAGRAM = box("Encoder", 40, 40) + box("Decoder 2", 180, 40) + "BT /H 12 Tf 0 1 -1 0 22 35 Tm (Accuracy) Tj ET"


def outlined(content):
    return document(content)[0].get_svg_image(text_as_path=True).encode()


@pytest.fixture(params=[picture_of, outlined], ids=["pixels", "outlines"])
def flattened(request):
    return request.param


@pytest.fixture
def ocr_reads(monkeypatch):
    """Each reading is a text, and the part of the drawing that OCR took for its line."""

    def arrange(*readings):
        lines = []
        for words, part in readings:
            ink = Box(*pixels_of(picture_of(part)).point(lambda value: 255 * (value < 128)).getbbox())
            lines.append(OcrLine(text=words, box=ink, angle=0, confidence=0.99, height=ink.height))
        monkeypatch.setattr(recover, "read_text", lambda *_: lines)

    return arrange


def test_ocr_makes_level_and_turned_labels_live(flattened):
    conversion = vectorize_bytes(flattened(DIAGRAM))
    assert sorted(labels(conversion)) == ["Accuracy", "Decoder 2", "Encoder"]
    assert "lines of text recovered by OCR: 3" in conversion.notes
    assert conversion.fidelity.ok
    assert sum(bool(path.get("d")) for path in found(conversion, "path")) <= 4  # the boxes' fills and borders
    assert not labels(vectorize_bytes(flattened(DIAGRAM), ocr=False))


def test_a_broken_unicode_map_is_mended_by_ocr(ocr_reads):
    lie = b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <20> <7a> <e000> endbfrange"
    font = "/X <</Type/Font /Subtype/Type1 /BaseFont/Helvetica /ToUnicode #1>>"
    ocr_reads(("Gradient step", text("Gradient step", 20, 60)))
    conversion = convert(text("Gradient step", 20, 60, font="X"), "", [("", lie)], fonts=font, ocr=True)
    assert (labels(conversion), found(conversion, "use")) == (["Gradient step"], [])


def test_only_the_pixels_of_recovered_labels_are_painted_out(ocr_reads):
    label, frame = text("Encoder", 68, 56), "q .85 .9 1 rg 40 40 100 40 re B Q "
    ocr_reads(("Encoder", label))
    (panel,) = vectorize_bytes(picture_of(frame + label)).figure.panels.values()
    assert np.array_equal(pixels_of(panel), pixels_of(picture_of(frame)))


@pytest.mark.parametrize(
    ("drawn", "read"),
    [
        ("Multi-head", "Muti-head"),
        ("Encoder", "Decoder"),
        ("Layer 16", "Layer 18"),
        ("Batch", "Batch norm"),
        ("DiffIm", "Difflm"),
        ("TypeInfo", "Typelnfo"),
        ("Corner", "Comer"),
        ("lrn rate", "Irn rate"),
        ("stage FP0", "stage FPO"),
        ("mode RW-", "mode RW."),
    ],
)
def test_a_misreading_never_becomes_a_label(flattened, ocr_reads, drawn, read):
    sound = text("Heading", 20, 90)
    ocr_reads(("Heading", sound), (read, text(drawn, 20, 40)))
    assert labels(vectorize_bytes(flattened(sound + text(drawn, 20, 40)))) == ["Heading"]


@pytest.mark.parametrize("words", ["Input layer", "Fully connected", "Multi-scale", "API call", "Block 10", "OUTPUT"])
def test_look_alikes_are_accepted_where_the_word_settles_them(flattened, ocr_reads, words):
    ocr_reads((words, text(words, 20, 40)))
    assert labels(vectorize_bytes(flattened(text(words, 20, 40)))) == [words]


@pytest.mark.parametrize("skipped", [text("-", 96, 60), text("t", 123.5, 57, 8)], ids=["a sign", "a subscript"])
def test_part_of_a_line_never_becomes_a_label(flattened, ocr_reads, skipped):
    ocr_reads(("25.4", text("25.4", 100, 60)))
    assert labels(vectorize_bytes(flattened(text("25.4", 100, 60)))) == ["25.4"]
    assert labels(vectorize_bytes(flattened(text("25.4", 100, 60) + skipped))) == []


def test_a_subscript_that_was_read_apart_joins_its_line(flattened, ocr_reads):
    base, script = text("Rate", 100, 60, 16), text("train", 134.5, 56, 11)
    ocr_reads(("train", script), ("Rate", base))
    (label,) = found(vectorize_bytes(flattened(base + script)), "text")
    assert (label.text, label[0].text) == ("Rate", "train")


def test_lines_join_into_a_label_but_legend_entries_do_not(flattened, ocr_reads):
    lines = {"Hidden": (200, 80), "state": (200, 66), "train": (34, 80), "test set": (34, 66)}
    ocr_reads(*((words, text(words, *at)) for words, at in lines.items()))
    content = "".join(text(words, *at) for words, at in lines.items()) + "16 80 8 8 re 16 66 8 8 re f"
    assert sorted(labels(vectorize_bytes(flattened(content)))) == ["Hidden state", "test set", "train"]


def test_text_on_a_photograph_stays_as_it_is(ocr_reads):
    label = text("Nucleus", 100, 60)
    ocr_reads(("Nucleus", label))
    grain = np.random.default_rng(0).integers(120, 255, (HEIGHT, 300, 1), np.uint8).repeat(4, 0).repeat(4, 1)
    photo = png_bytes(Image.fromarray(np.minimum(np.asarray(pixels_of(picture_of(label))), grain)), 1)
    conversion = vectorize_bytes(photo)
    assert (labels(conversion), list(conversion.figure.panels.values())) == ([], [photo])


def test_a_figure_of_live_text_and_round_markers_needs_no_ocr(monkeypatch):
    monkeypatch.setattr(recover, "read_text", lambda *_: pytest.fail("OCR was run"))
    turns = np.linspace(0, 2 * np.pi, 40)
    dot = " ".join(f"{4 * np.cos(turn):.2f} {4 * np.sin(turn):.2f} {'l' if turn else 'm'}" for turn in turns)
    content = "".join(f"q 1 0 0 1 {x} 30 cm {dot} f Q " for x in (50, 90, 130, 170)) + text("Samples", 20, 80)
    assert labels(convert(content, ocr=True)) == ["Samples"]


def weights(conversion):
    spans = prepare(conversion.figure).iter("{*}text", "{*}tspan")
    texts = ((span, part) for span in spans for part in (span.text, *(child.tail for child in span)))
    return {word: face_at(span).bold for span, part in texts for word in (part or "").split()}


def test_each_word_keeps_its_own_weight(flattened, ocr_reads):
    mixed = text("Summary:", 20, 80, font="B") + text("the sum of parts", 84, 80)
    plain, bold = text("Second stage", 20, 50), text("Head", 200, 50, font="B")
    ocr_reads(("Summary: the sum of parts", mixed), ("Second stage", plain), ("Head", bold))
    found = weights(vectorize_bytes(flattened(mixed + plain + bold)))
    assert len(found) == 8
    assert {word for word, is_bold in found.items() if is_bold} == {"Summary:", "Head"}


@pytest.mark.parametrize("zoom", [0.8, 1, 1.2, 1.6, 4])
@pytest.mark.parametrize("grey", [0, 0.2])
def test_small_print_never_comes_back_bold_or_paler(ocr_reads, zoom, grey):
    lines = {"Prompt tuning": 90, "Few-shot examples": 60, "Speech": 30}
    ocr_reads(*((words, text(words, 20, y)) for words, y in lines.items()))
    sharp = pixels_of(picture_of("".join(text(words, 20, y, before=f"{grey} g") for words, y in lines.items())))
    small = sharp.resize((round(300 * zoom), round(HEIGHT * zoom)), Image.Resampling.HAMMING)
    conversion = vectorize_bytes(png_bytes(small, 1))
    assert not any(weights(conversion).values())
    assert all(abs(int(red, 16) - 255 * grey) < 20 for red in re.findall("fill:#(..)", conversion.figure.svg))
    assert zoom < 4 or len(labels(conversion)) == 3


def test_the_parts_of_a_fraction_stay_as_they_are(flattened, ocr_reads):
    over, under, title = text("256", 100, 68), text("32", 103, 53), text("Heading", 20, 100)
    ocr_reads(("256", over), ("32", under), ("Heading", title))
    assert labels(vectorize_bytes(flattened(over + "99 64 22 .6 re f " + under + title))) == ["Heading"]


def test_typewriter_text_comes_back_as_typewriter_text():
    label = '<text x="20" y="{}" font-family="Computer Modern Typewriter" font-size="14">{}</text>'
    drawn = figure(label.format(30, "Prediction") + label.format(70, "response"))
    conversion = vectorize_bytes(png_bytes(render(drawn), 1))
    assert labels(conversion) == ["Prediction", "response"]
    assert set(re.findall(r"font-family:[^;}]*,([\w-]+)", conversion.figure.svg)) == {"monospace"}


def test_small_capitals_are_not_flattened(flattened, ocr_reads):
    word = text("B", 20, 40, 16) + text("UNDLE", 30.8, 40, 13.6)
    ocr_reads(("BUNDLE", word))
    assert labels(vectorize_bytes(flattened(word))) == []
