"""From a PDF's glyphs to labels that can be edited."""

from dataclasses import replace

import numpy as np
import pytest

from scidiagedit.convert.drafts import draft
from scidiagedit.convert.from_pdf import visible_drawing
from scidiagedit.convert.selfcheck import page_picture
from scidiagedit.convert.typeset import label_text
from scidiagedit.geometry.box import Box
from scidiagedit.svg.render import render
from tests.support.pdfs import WIDTH, box, convert, document, found, labels, text


def span_of(figure):
    """The left and right of the ink, in points."""
    columns = np.flatnonzero((np.asarray(render(figure, 4 * WIDTH)) < 128).any(axis=(0, 2)))
    return columns[0] / 4, (columns[-1] + 1) / 4


def test_a_label_is_one_text_with_no_list_of_positions():
    conversion = convert("BT /H 12 Tf 20 60 Td [(F) 20 (eatur) -15 (e) -280 (map)] TJ ET")
    (label,) = found(conversion, "text")
    assert (label.text, label.get("id"), len(label.get("x").split())) == ("Feature map", "label-feature-map", 1)
    assert (conversion.form, conversion.words_kept, conversion.notes) == ("live", 1, ())


def test_a_longer_label_stays_centred_in_its_box():
    figure = convert("q .9 g 100 40 100 40 re f Q " + text("Encoder", 150, 56, centred=True)).figure
    left, right = span_of(replace(figure, svg=figure.svg.replace(">Encoder<", ">Text encoder<")))
    assert (left + right) / 2 == pytest.approx(150, abs=1)
    assert right - left > 60


@pytest.mark.parametrize(("anchor", "places"), [(None, (100, 100)), ("middle", (100, 125)), ("end", (100, 150))])
def test_lines_are_spans_of_one_text_anchored_as_they_are_aligned(anchor, places):
    # In Helvetica, the first line is 50 points longer than the second.
    (label,) = found(convert(text("Residual block", places[0], 70) + text("bone", places[1], 56)), "text")
    assert [span.text for span in label] == ["Residual block ", "bone"]
    assert label.get("text-anchor") == anchor


def test_tick_labels_grow_away_from_their_axis():
    ticks = "".join(f"60 {y} m 64 {y} l S " + text("0.5", 40, y - 4) for y in (30, 60, 90))
    assert {label.get("text-anchor") for label in found(convert(ticks + "64 20 m 64 100 l S"), "text")} == {"end"}


def test_a_label_at_the_edge_grows_into_the_canvas():
    figure = convert(text("Output", 263, 60)).figure
    assert span_of(replace(figure, svg=figure.svg.replace(">Output<", ">Final output<")))[1] < WIDTH


def test_scripts_are_spans_and_a_stacked_one_keeps_its_place():
    conversion = convert(text("x", 100, 60, 20) + text("max", 110, 68, 13) + text("i", 110, 55, 13))
    (label,) = found(conversion, "text")
    above, below = label
    assert (label.text, above.text, below.text) == ("x", "max", "i")
    assert float(above.get("dy")) == pytest.approx(-8, abs=0.1)
    assert float(below.get("dx")) == pytest.approx(-24.6, abs=0.5)


def test_a_mixed_number_is_not_read_as_one_number():
    fraction = text("1", 112, 68, 14) + "112 65 8 .6 re f " + text("4", 112, 53, 14)
    assert labels(convert(text("2", 100, 60, 20) + fraction)) == ["2", "1", "4"]


def test_pieces_drawn_backwards_make_the_same_label():
    pieces = [text("f", 100, 60), text("(", 103.3, 60), text("x", 107.3, 60), text(")", 113.3, 60)]
    assert labels(convert("".join(pieces))) == labels(convert("".join(reversed(pieces)))) == ["f(x)"]


def test_an_accent_that_tex_draws_apart_joins_its_letter_once():
    page = document(text("\xc3", 101, 60) + text("s", 100, 60))[0]
    region = Box(*page.rect)
    drawing = visible_drawing(page, region, page_picture(page, region))
    assert [label_text(label) for _ in range(2) for label in draft(drawing).labels] == ["ŝ", "ŝ"]


def test_legend_entries_and_table_rows_stay_apart():
    legend = "".join(f"20 {y} 8 8 re f " + text(name, 34, y) for name, y in (("train", 80), ("validation", 66)))
    table = text("Method", 200, 80) + text("Ours", 200, 63) + "190 75 m 260 75 l S"
    assert labels(convert(legend + table)) == ["train", "validation", "Method", "Ours"]


def test_a_turned_label_is_turned_about_its_anchor():
    (label,) = found(convert("BT /H 12 Tf 0 1 -1 0 40 30 Tm (Accuracy) Tj ET"), "text")
    assert (label.text, label.get("transform")) == ("Accuracy", f"rotate(-90 {label.get('x')} {label.get('y')})")


def test_the_symbol_font_gives_greek_and_ligatures_give_letters():
    assert labels(convert(text("ab", 20, 60, font="S") + text("\xaelter", 200, 60, font="T"))) == ["αβ", "filter"]


def test_text_that_looks_like_markup_stays_text():
    assert labels(convert(text("<eos> & co", 20, 60))) == ["<eos> & co"]


def test_ids_and_labels_do_not_depend_on_the_rest_of_the_figure():
    def names(content):
        return [element.get("id") for element in found(convert(content), "*") if "decoder" in element.get("id", "")]

    alone = names(box("Decoder", 180, 40))
    assert alone == ["node-decoder", "box-decoder", "label-decoder"]
    assert names(box("Encoder", 20, 40) + "1.1 0 0 1.1 -15 7 cm " + box("Decoder", 180, 40)) == alone


def test_the_edge_of_a_sheet_behind_its_box_does_not_part_a_label():
    sheets = "q 1 g 90 63 60 40 re B 100 40 60 50 re B Q "
    assert labels(convert(sheets + text("Visit", 120, 68) + text("log", 123, 53))) == ["Visit log"]
