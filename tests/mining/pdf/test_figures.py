"""Pages laid out by hand, so that the right crop is known to the point."""

import pymupdf
import pytest

from scidiagedit.core.errors import ItemError
from scidiagedit.geometry.box import Box
from scidiagedit.mining.pdf.figures import read_pdf
from tests.support.papers import PROSE, chain_pdf, pdf_with

LEFT, RIGHT = 72, 523


class Paper:
    def __init__(self):
        self.document = pymupdf.open()
        self.page = self.document.new_page()
        self.prose(72, 760)
        self.page = self.document.new_page()

    def prose(self, top, bottom, left=LEFT, right=RIGHT, ending=""):
        sentences = int((bottom - top) / 14.5 * (right - left) / 400)
        spare = self.page.insert_textbox(
            (left, top, right, bottom + 200), PROSE * sentences + ending, fontsize=10, fontname="tiro", align=3
        )
        assert spare > 185

    def text(self, x, y, words, font="tiro", size=10, **options):
        self.page.insert_text((x, y), words, fontname=font, fontsize=size, **options)

    def caption(self, box, words):
        assert self.page.insert_textbox(box, words, fontsize=10, fontname="tiro", align=1) >= 0

    def plot(self, x0, y0, x1, y1):
        """A frame with its axis labels outside. All of it lies in the box, and nearly fills it."""
        self.page.draw_rect((x0 + 16, y0, x1, y1 - 16))
        self.page.draw_line((x0 + 16, y1 - 16), (x1, y0))
        self.text(x0 + 7, (y0 + y1) / 2, "loss", "helv", 8, rotate=90)
        self.text((x0 + x1) / 2, y1 - 2, "epoch", "helv", 8)
        return Box(x0, y0, x1, y1)

    def table(self, left, top, right):
        for y in (top, top + 75):
            self.page.draw_line((left, y), (right, y))
        for row in range(5):
            self.text(left, top + 14 + 14 * row, "Method")
            self.text(right - 30, top + 14 + 14 * row, f"7{row}.5")

    def require(self, expected):
        reading = read_pdf(self.document.tobytes())
        crops = {figure.name.removeprefix("figure:"): figure.artwork.region for figure in reading.figures}
        assert crops == {number: pytest.approx(box, abs=5) for number, box in expected.items()}
        assert not reading.problems
        return reading.figures


@pytest.fixture
def paper():
    return Paper()


@pytest.mark.parametrize(
    ("opening", "number"),
    [("Figure 2:", "2"), ("Fig. 2.", "2"), ("FIG. 2:", "2"), ("Figure A.1", "A.1"), ("Supplementary Figure 2.", "S2")],
)
def test_a_crop_has_the_axis_labels_but_no_caption_or_body_text(paper, opening, number):
    paper.prose(72, 180, ending=f"Figure {number} shows it.")
    box = paper.plot(150, 220, 450, 380)
    paper.caption((LEFT, 390, RIGHT, 420), f"{opening} Loss over time.")
    paper.prose(430, 600)
    (figure,) = paper.require({number: box})
    assert (figure.caption, figure.citing) == ("Loss over time.", (f"Figure {number} shows it.",))


def test_captions_may_stand_above_their_figures(paper):
    paper.caption((LEFT, 72, RIGHT, 100), "Figure 1: First.")
    first = paper.plot(150, 95, 450, 220)
    paper.caption((LEFT, 245, RIGHT, 275), "Figure 2: Second.")
    second = paper.plot(120, 268, 480, 400)
    paper.prose(430, 600)
    paper.require({"1": first, "2": second})


def test_a_caption_may_stand_beside_its_figure(paper):
    paper.prose(72, 180)
    box = paper.plot(LEFT, 220, 330, 380)
    paper.caption((350, 270, RIGHT, 340), "Figure 1: A caption of several lines that stands beside its plot.")
    paper.prose(410, 600)
    paper.require({"1": box})


def test_figures_side_by_side_are_told_apart(paper):
    left, right = paper.plot(LEFT, 72, 285, 220), paper.plot(310, 72, RIGHT, 220)
    paper.caption((LEFT, 230, 285, 260), "Figure 1: Left.")
    paper.caption((310, 230, RIGHT, 260), "Figure 2: Right.")
    paper.prose(270, 600)
    paper.require({"1": left, "2": right})


def test_text_that_wraps_around_a_figure_stays_out(paper):
    paper.prose(72, 300, right=320)
    box = paper.plot(340, 80, RIGHT, 220)
    paper.caption((340, 230, RIGHT, 260), "Figure 1: Wrapped.")
    paper.prose(320, 600)
    paper.require({"1": box})


def test_a_table_beside_a_figure_stays_out_if_it_has_a_caption_of_its_own(paper):
    paper.caption((LEFT, 72, 270, 100), "Table 1: Scores.")
    paper.table(LEFT, 95, 270)
    box = paper.plot(310, 72, RIGHT, 190)
    paper.caption((310, 200, RIGHT, 230), "Figure 1: Loss.")
    paper.prose(250, 600)
    paper.require({"1": box})


def test_a_table_under_the_figures_caption_is_part_of_it(paper):
    paper.table(LEFT, 110, 270)
    box = paper.plot(310, 72, RIGHT, 190)
    paper.caption((LEFT, 200, RIGHT, 240), "Figure 1: Scores on the left, and loss on the right. " + PROSE)
    paper.prose(260, 600)
    paper.require({"1": box._replace(x0=LEFT)})


def test_a_title_in_the_figures_typeface_is_kept_and_an_equation_is_not(paper):
    paper.text(250, 80, "a = b + c")
    paper.text(250, 115, "Training", "helv", 9)
    box = paper.plot(150, 135, 450, 300)
    paper.caption((LEFT, 310, RIGHT, 340), "Figure 1: Loss.")
    paper.prose(350, 600)
    paper.require({"1": box._replace(y0=107)})


def test_a_paragraph_in_small_type_between_two_panels_is_part_of_the_figure(paper):
    top = paper.plot(150, 72, 450, 200)
    paper.page.insert_textbox((LEFT, 204, RIGHT, 250), PROSE * 4, fontsize=9, fontname="tiro", align=3)
    bottom = paper.plot(150, 240, 450, 360)
    paper.caption((LEFT, 370, RIGHT, 400), "Figure 1: Two panels.")
    paper.prose(410, 600)
    paper.require({"1": Box(LEFT, top.y0, RIGHT, bottom.y1)})


def test_a_sideways_figure_is_turned_upright(paper):
    upright = Paper()
    upright.plot(100, 100, 500, 300)
    upright.caption((LEFT, 310, RIGHT, 340), "Figure 1: Sideways.")
    paper.page.show_pdf_page(paper.page.rect, upright.document, 1, clip=pymupdf.Rect(0, 0, 595, 420), rotate=90)
    (figure,) = read_pdf(paper.document.tobytes()).figures
    assert figure.artwork.words == ["loss", "epoch"]
    assert figure.artwork.region.width / figure.artwork.region.height == pytest.approx(2, abs=0.1)
    assert ">epoch<" in figure.artwork.figure().svg


def test_a_body_line_that_looks_like_a_caption_is_not_one(paper):
    box = paper.plot(150, 72, 450, 220)
    paper.caption((LEFT, 230, RIGHT, 260), "Figure 1: Loss.")
    paper.prose(270, 400, ending=PROSE + "\nFigure 1. We then go on with the text of the paper.")
    paper.require({"1": box})


def test_a_caption_with_no_drawing_is_reported(paper):
    paper.prose(72, 200)
    paper.caption((LEFT, 240, RIGHT, 270), "Figure 1: Left out by the author.")
    assert read_pdf(paper.document.tobytes()).problems == ("no drawing was found for the caption of figure 1",)


def test_an_encrypted_cut_or_scanned_pdf_is_refused_by_name():
    whole, blank = pdf_with(["One", "Two"]), pymupdf.open()
    blank.new_page()
    locked = pymupdf.open(stream=whole).tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x", owner_pw="y")
    cases = ((locked, "encrypted"), (whole[:-300], "truncated"), (b"%PDF-1.4", "corrupt"), (blank.tobytes(), "no text"))
    for data, reason in cases:
        with pytest.raises(ItemError, match=reason):
            read_pdf(data)


def test_a_sentence_about_a_figure_with_a_dotted_number_is_no_caption(paper):
    paper.prose(72, 150)
    paper.text(LEFT, 190, "Figure B.1 shows the loss of this invented model as it falls over time.")
    box = paper.plot(150, 220, 450, 380)
    paper.caption((LEFT, 390, RIGHT, 420), "Figure B.1: Loss.")
    paper.require({"B.1": box})


def test_a_caption_with_no_mark_may_begin_with_a_small_letter(paper):
    first, second = paper.plot(150, 72, 450, 220), paper.plot(150, 280, 450, 420)
    paper.caption((LEFT, 230, RIGHT, 260), "Fig. 1 Loss over time.")
    paper.caption((LEFT, 430, RIGHT, 460), "Fig. 2 t-SNE of the features.")
    paper.require({"1": first, "2": second})


def test_a_table_close_above_a_figure_neither_joins_nor_takes_it(paper):
    paper.caption((LEFT, 72, RIGHT, 100), "Table 1: Scores.")
    paper.table(150, 95, 450)
    box = paper.plot(150, 176, 450, 330)
    paper.caption((LEFT, 340, RIGHT, 370), "Figure 1: Loss.")
    paper.require({"1": box})


def test_a_band_at_the_head_is_not_taken_for_the_figure_beside_a_caption(paper):
    paper.page.draw_rect((0, 0, 595, 45), color=None, fill=(0.7, 0.9, 0.7))
    paper.text(480, 30, "REPORTS")
    paper.caption((LEFT, 72, 190, 160), "Figure 1: A short caption beside two plots, one above the other.")
    top, bottom = paper.plot(210, 72, RIGHT, 180), paper.plot(210, 200, RIGHT, 320)
    paper.prose(350, 600)
    paper.require({"1": Box.union((top, bottom))})


def test_a_caption_goes_on_in_a_second_column(paper):
    box = paper.plot(LEFT, 72, RIGHT, 220)
    for left, words in ((LEFT, "Figure 1: " + PROSE * 2), (310, PROSE + "The end.")):
        paper.page.insert_textbox((left, 230, left + 213, 300), words, fontsize=9, fontname="tiro", align=3)
    paper.prose(310, 600)
    (figure,) = paper.require({"1": box})
    assert figure.caption == PROSE * 3 + "The end."


def test_the_authors_close_above_a_teaser_stay_out():
    paper = Paper()
    paper.page = paper.document.new_page(0)
    paper.text(200, 90, "An Invented Title", size=16)
    paper.text(200, 106, "Nobody, University of Nowhere")
    box = paper.plot(150, 114, 450, 260)
    paper.caption((LEFT, 270, RIGHT, 300), "Figure 1: Teaser.")
    paper.require({"1": box})


def embed(paper, box):
    """As pdfTeX does."""
    xref = paper.page.show_pdf_page(pymupdf.Rect(box), pymupdf.open(stream=chain_pdf(["One", "Two"])))
    paper.document.xref_set_key(xref, "PTEX.FileName", "(./figs/chain.pdf)")


def test_a_graphic_whose_margin_lies_under_the_text_is_drawn_without_that_text(paper):
    paper.prose(72, 200)
    embed(paper, (120, 210, 480, 300))
    paper.caption((LEFT, 284, RIGHT, 310), "Figure 1: Pulled up into the margin of its graphic.")
    paper.page.add_highlight_annot((120, 210, 480, 300))
    (figure,) = read_pdf(paper.document.tobytes()).figures
    assert (figure.paths, figure.artwork.words) == (("figs/chain.pdf",), ["One", "Two"])
    assert figure.artwork.picture(360).getpixel((5, 5)) == (255, 255, 255)


def test_a_graphic_with_no_caption_is_reported_unless_the_next_page_has_one_to_spare(paper):
    embed(paper, (120, 210, 480, 300))
    assert read_pdf(paper.document.tobytes()).problems == ("figs/chain.pdf on page 2 has no caption",)
    paper.page = paper.document.new_page()
    paper.caption((LEFT, 72, RIGHT, 100), "Figure 1: On the page before.")
    reading = read_pdf(paper.document.tobytes())
    assert ([figure.artwork.words for figure in reading.figures], reading.problems) == ([["One", "Two"]], ())


def test_a_note_in_the_bodys_type_does_not_part_a_graphic_from_its_caption(paper):
    embed(paper, (120, 100, 480, 190))
    paper.prose(195, 225)
    paper.caption((LEFT, 240, RIGHT, 270), "Figure 1: Under its note.")
    assert [figure.artwork.words for figure in read_pdf(paper.document.tobytes()).figures] == [["One", "Two"]]
