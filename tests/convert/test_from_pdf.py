"""Pages and regions, the self-check, and the steps by which a conversion falls back."""

import io
from dataclasses import replace

import pymupdf
import pytest
from PIL import Image

from scidiagedit.convert import drafts, read_page
from scidiagedit.convert.convert import vectorize, vectorize_bytes, vectorize_page
from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.box import Box
from scidiagedit.svg.render import render
from tests.support.pdfs import box, convert, document, found, image_entries, labels, text

TWO_BOXES = box("Encoder", 20, 40) + box("Decoder", 180, 40)


@pytest.fixture
def spoil(monkeypatch):
    """Makes the writer put one text in place of another, as a fault in it would."""

    def arrange(old, new):
        def spoilt(*given, write=drafts.write_svg):
            figure = write(*given)
            return replace(figure, svg=figure.svg.replace(old, new))

        monkeypatch.setattr(drafts, "write_svg", spoilt)

    return arrange


def test_a_region_holds_only_its_own_content():
    made = document(TWO_BOXES)
    conversion = vectorize_page(made[0], Box(170, 30, 290, 90), ocr=False)
    assert (labels(conversion), conversion.words_kept) == (["Decoder"], 1)
    assert 'viewBox="0 0 120 60"' in conversion.figure.svg
    assert vectorize_page(made[0], Box(170, 30, 290, 90), ocr=False, count_words=False).figure == conversion.figure
    with pytest.raises(ItemError, match="not on the page"):
        vectorize_page(made[0], Box(400, 0, 500, 50))


@pytest.mark.parametrize("page", ["Rotate 90", "Rotate 180", "CropBox [10 20 290 100]", "MediaBox [-50 -50 300 120]"])
def test_turned_and_cropped_pages_keep_their_words(page):
    conversion = convert(TWO_BOXES, page=page)
    assert (labels(conversion), conversion.form, conversion.words_kept) == (["Encoder", "Decoder"], "live", 1)


def test_a_font_whose_unicode_map_lies_stays_outlines_and_the_loss_is_counted():
    lie = b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <61> <7a> <0041> endbfrange"
    font = "/X <</Type/Font /Subtype/Type1 /BaseFont/Times-Roman /ToUnicode #1>>"
    content = text("heading", 20, 80, font="X") + text("Sound", 20, 30)
    conversion = convert(content, "", [("", lie.replace(b"<0041>", b"<004b>"))], fonts=font)
    assert (labels(conversion), conversion.words_kept) == (["Sound"], 0.5)
    assert conversion.notes == ("pieces of text left as outlines: 1",)
    assert conversion.fidelity.ok


@pytest.mark.parametrize("wrong", ["", "E", "Encoder and a lot more"])
def test_a_label_that_comes_out_wrong_goes_back_to_outlines(spoil, wrong):
    spoil(">Encoder<", f">{wrong}<")
    conversion = convert(TWO_BOXES)
    assert (labels(conversion), conversion.form, conversion.words_kept) == (["Decoder"], "live", 0.5)
    assert len(found(conversion, "use")) == len("Encoder")


def test_a_figure_with_no_label_left_is_called_outlines(spoil):
    spoil("font-size:12px", "font-size:3px")
    conversion = convert(TWO_BOXES)
    assert (conversion.form, conversion.words_kept, conversion.fidelity.ok) == ("outlines", 0, True)


def test_a_drawing_that_comes_out_wrong_becomes_pixels_under_live_labels_and_says_so(spoil):
    spoil("<rect", '<rect visibility="hidden"')
    conversion = convert(TWO_BOXES)
    assert (conversion.form, labels(conversion), conversion.words_kept) == ("pixels", ["Encoder", "Decoder"], 1)
    assert conversion.notes == ("kept as pixels, because its vector form looked different; its labels are live",)
    assert render(conversion.figure, 300).getpixel((30, 50)) == pytest.approx((217, 230, 255), abs=2)


def test_a_plot_of_too_many_marks_becomes_pixels_under_live_labels(monkeypatch):
    monkeypatch.setattr(read_page, "MAX_MARKS", 50)
    conversion = convert("".join(f"{4 * n} 20 2 2 re f " for n in range(60)) + text("Samples", 20, 80))
    assert (conversion.form, labels(conversion)) == ("pixels", ["Samples"])
    assert "over 50 marks" in conversion.notes[0]


def test_only_the_first_page_is_converted_and_that_is_said():
    made = document(TWO_BOXES)
    made.new_page()
    assert vectorize_bytes(made.tobytes(), ocr=False).notes == ("only the first of its 2 pages was converted",)


def test_a_pdf_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("scidiagedit.convert.pdf.MAX_UNPACKED", 10_000)
    with pytest.raises(ItemError, match="unpacks to more than"):
        vectorize_bytes(document(" " * 20_000).tobytes(deflate=True))


def test_a_huge_picture_is_refused_undecoded_and_only_where_it_is_shown(monkeypatch):
    huge = "/Subtype/Image /Width 10000 /Height 9000 /BitsPerComponent 1 /ColorSpace/DeviceGray"
    made = document(text("Kept", 20, 50) + "q 80 0 0 80 200 20 cm /X Do Q", "/XObject <</X #1>>", [(huge, b"")])
    assert "Kept" in vectorize_page(made[0], Box(0, 0, 150, 120), ocr=False).figure.svg
    monkeypatch.setattr("scidiagedit.convert.convert.convert_page", None)
    with pytest.raises(ItemError, match="million pixels"):
        vectorize_page(made[0], None)


def test_a_damaged_or_locked_pdf_is_refused_with_the_cause():
    made = document(TWO_BOXES)
    locked = made.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="password")
    for data, cause in ((made.tobytes()[:-300], "truncated"), (locked, "encrypted"), (b"%PDF-1.4\n", "corrupt")):
        with pytest.raises(ItemError, match=cause):
            vectorize_bytes(data)


def test_two_exports_of_a_real_figure_give_the_same_labels(corpus):
    for name in ("mlr3-learner-reexport", "xv6-layers-crop", "xv6-os-crop"):
        before, after = (vectorize(corpus / "revisions" / name / f"{side}.pdf") for side in ("before", "after"))
        assert sorted(labels(before)) == sorted(labels(after)) != []


@pytest.mark.parametrize("offset", [0, 0.06, 0.12])
def test_fine_lines_stay_vectors_wherever_they_fall_on_the_pixels(offset):
    lines = "".join(f"20 {20 + offset + n} m 280 {20 + offset + n} l S " for n in range(0, 80, 4))
    assert convert(".3 w " + lines * 3).form == "live"


def test_an_enlarged_jpeg_with_a_sharp_change_of_colour_leaves_the_drawing_editable():
    picture, jpeg = Image.new("RGB", (24, 16), (230, 20, 30)), io.BytesIO()
    picture.paste((20, 170, 60), (11, 0, 24, 16))
    picture.save(jpeg, "JPEG")
    stream = image_entries(24, 16) + " /Filter/DCTDecode", jpeg.getvalue()
    conversion = convert("q 150 0 0 100 10 10 cm /P Do Q " + box("Sample", 180, 40), "/XObject <</P #1>>", [stream])
    assert (conversion.form, len(found(conversion, "rect")), len(conversion.figure.panels)) == ("live", 1, 1)


@pytest.mark.parametrize("words", ["HUMAN JOBS", "ROBOTS HELP"])
def test_capitals_with_serifs_stay_in_their_word_though_their_stand_in_has_none(words):
    courier = "/C <</Type/Font /Subtype/Type1 /BaseFont/Courier>>"
    assert labels(convert(f"BT /C 9 Tf 20 60 Td ({words}) Tj ET", fonts=courier)) == [words]
