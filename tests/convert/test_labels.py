"""From a PDF's glyphs to labels that can be edited."""

from dataclasses import replace

import numpy as np
import pytest

from scidiagedit.convert.convert import vectorize_page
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


@pytest.mark.parametrize("bar", ["110 65 15 .6 re f ", ".6 w 110 65 m 125 65 l S ", text("\xd0", 110, 61, 15)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_formula_with_a_fraction_stays_whole_as_outlines(bar, order):
    pieces = [text("Rate =", 68, 61), text("2a", 112, 68, 10), bar, text("b", 115, 55, 10), text("+ 10", 129, 61)]
    conversion = convert(text("Decay", 90, 90) + "".join(pieces[::order]), ocr=True)
    (formula,) = (group for group in found(conversion, "g") if group.get("id", "").startswith("outlines"))
    assert (labels(conversion), conversion.form) == (["Decay"], "live")
    assert len(formula.findall(".//{*}*[@class]")) == len("Rate=2a/b+10")


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (text("Stage", 100, 60) + "100 58 31 .6 re f " + text("one", 105, 47), ["Stage", "one"]),
        (text("if x is 2", 100, 60) + "109 58 6 .6 re f " + text("so y is", 94, 47), ["if x is 2", "so y is"]),
        (text("12", 100, 60) + "80 57 53 .6 re f " + text("34", 100, 46), ["12", "34"]),
    ],
    ids=["an underlined heading", "an underlined letter", "a table"],
)
def test_a_rule_between_lines_of_text_is_no_fraction(content, wanted):
    assert " ".join(labels(convert(content))) == " ".join(wanted)


@pytest.mark.parametrize("claimed", [b"004f", b"019f", b"0021", b"fffd"])
def test_a_ligature_is_read_by_its_look_whatever_its_map_claims(claimed):
    lie = b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <ae> <%s> endbfchar" % claimed
    font = "/X <</Type/Font /Subtype/Type1 /BaseFont/Times-Roman /ToUnicode #1>>"
    assert labels(convert(text("Classi\xaeer Output", 20, 60, font="X"), "", [("", lie)], fonts=font)) == [
        "Classifier Output"
    ]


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


@pytest.mark.parametrize(
    ("content", "bold"),
    [
        (text("Stack", 100, 60, before="2 Tr .34 w"), True),
        (text("Stack", 100, 60) + text("Stack", 100.4, 60), True),
        (text("Stack", 100, 60) + text("Stack", 100.01, 60), False),
    ],
    ids=["stroked", "printed again beside itself", "printed again in place"],
)
def test_text_is_bold_only_if_drawing_it_twice_thickens_it(content, bold):
    conversion = convert(content)
    assert (labels(conversion), "font-weight:bold" in conversion.figure.svg) == (["Stack"], bold)
    assert not found(conversion, "path")


def test_a_label_in_a_box_is_no_part_of_the_fraction_beside_it():
    fraction = text("2a", 112, 68, 10) + "110 65 15 .6 re f " + text("b", 115, 55, 10)
    assert labels(convert(box("Gate", 78, 55, 30, 20) + fraction)) == ["Gate"]


def test_a_word_with_a_letter_half_cut_off_is_not_split():
    assert labels(convert("q 104 0 190 120 re W n " + text("BASE layer", 100, 60) + "Q")) == ["layer"]


def test_a_mixed_number_whose_fraction_is_split_is_not_read_as_one_number():
    page = document(text("2", 100, 60, 20) + text("1", 112, 68, 14) + "112 65 8 .6 re f " + text("4", 112, 53, 14))[0]
    assert labels(vectorize_page(page, None, ocr=False, split_fractions=True)) == ["2", "1", "4"]
