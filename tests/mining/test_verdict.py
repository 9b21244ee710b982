import io
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from matplotlib.figure import Figure as Plot
from PIL import Image

from scidiagedit.convert.convert import vectorize_bytes
from scidiagedit.core.pictures import png_bytes
from scidiagedit.mining import sameness
from scidiagedit.mining.appearance import CLOSE
from scidiagedit.mining.artwork import Placement
from scidiagedit.mining.kinds import kind_of
from scidiagedit.mining.nudges import is_only_nudged
from scidiagedit.mining.paper_figure import PaperFigure
from scidiagedit.mining.verdict import examine
from scidiagedit.scene.read import read_scene
from tests.support.papers import chain_pdf

LABELS = ["Tokens", "Layer 3", "Decoder", "Answer"]
ORIGINAL = chain_pdf(LABELS)


def found(data):
    return PaperFigure.of_file("a", data)


def placed(*parts):
    """A page with each PDF in its box."""
    document = pymupdf.open()
    page = document.new_page(width=640, height=260)
    for data, box in parts:
        page.show_pdf_page(pymupdf.Rect(box), pymupdf.open(stream=data))
    return document.tobytes()


def pixels(data):
    return np.asarray(found(data).artwork.picture(CLOSE))


def as_jpeg(data):
    encoded = io.BytesIO()
    found(data).artwork.picture(900).save(encoded, "JPEG", quality=85)
    return encoded.getvalue()


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        (found(ORIGINAL), "unchanged"),
        (found(placed((ORIGINAL, (10.3, 20.7, 600.3, 110.7)))), "cosmetic"),
        (found(pymupdf.open(stream=ORIGINAL).tobytes(deflate=True)), "unchanged"),
        (found(placed((ORIGINAL, (10, 20, 480, 110)))), "cosmetic"),
        (found(as_jpeg(ORIGINAL)), "cosmetic"),
        (PaperFigure.of_file("a", ORIGINAL, placement=Placement(trim=(50, 0, 0, 0))), "cosmetic"),
    ],
    ids=["same bytes", "new margins", "new bytes", "rescaled", "rasterised", "trimmed"],
)
def test_a_pair_with_no_edit_is_settled_without_vectorizing(new, verdict):
    finding = examine(found(ORIGINAL), new)
    assert (finding.verdict, finding.figures) == (verdict, None)


def test_one_digit_in_a_raster_or_a_pale_recolouring_is_never_taken_for_the_same_picture():
    before = pixels(ORIGINAL)
    digit = pixels(as_jpeg(chain_pdf(["Tokens", "Layer 8", *LABELS[2:]])))
    assert sameness.enlargement(before, digit, rasterised=True) is None
    paler = before.copy()
    paler[(before[..., 2] > 250) & (before[..., 0] < 230)] = (229, 229, 229)
    assert sameness.enlargement(before, paler, rasterised=True) is None


def test_panels_that_tex_spaced_anew_are_cosmetic_but_swapped_ones_are_not():
    one, two = chain_pdf(["Left", "Panel"]), chain_pdf(["Other", "Side"])
    old = found(placed((one, (0, 0, 300, 75)), (two, (330, 0, 630, 75))))
    new = found(placed((one, (0, 0, 300, 75)), (two, (290, 0, 590, 75))))
    assert examine(replace(old, name="figure:1"), new).verdict == "cosmetic"
    swapped = placed((two, (0, 0, 300, 75)), (one, (290, 0, 590, 75)))
    assert not sameness.same_panels(np.asarray(old.artwork.picture(CLOSE)), pixels(swapped))


def plot(values, kind="plot", **style):
    figure, saved = Plot(figsize=(4, 3)), io.BytesIO()
    axes = figure.subplots()
    getattr(axes, kind)(range(len(values)), values)
    axes.set(**style)
    figure.savefig(saved, format="pdf")
    return saved.getvalue()


def test_a_new_label_can_be_described_and_new_data_cannot():
    relabelled = examine(found(ORIGINAL), found(chain_pdf([*LABELS[:3], "Summary"])))
    assert (relabelled.verdict, relabelled.describable, relabelled.kind) == ("edited", True, "diagram")
    assert "Summary" in relabelled.figures[1].svg
    rerun = examine(*(found(plot(values, ylim=(0, 10))) for values in ([1, 5, 2, 8, 3], [7, 2, 9, 1, 6])))
    assert (rerun.verdict, rerun.describable, rerun.kind) == ("edited", False, "plot")


def test_a_legend_that_slips_is_cosmetic_and_one_that_is_moved_or_a_datum_that_slips_is_not():
    def with_legend(left, last=3.0):
        figure, saved = Plot(figsize=(4, 3)), io.BytesIO()
        axes = figure.subplots()
        axes.plot([*np.random.default_rng(0).uniform(1, 5, 40), last], label="Ours")
        axes.set_ylim(0, 10)
        axes.legend(loc=(left, 0.8))
        figure.savefig(saved, format="pdf")
        return found(saved.getvalue())

    slipped = examine(with_legend(0.6), with_legend(0.612))
    assert (slipped.verdict, slipped.figures) == ("cosmetic", None)
    old = with_legend(0.6).artwork
    for new in (with_legend(0.1).artwork, with_legend(0.612, last=3.1).artwork):
        assert not is_only_nudged(old, new, (old.picture(CLOSE), new.picture(CLOSE)))


def test_data_that_only_jitters_looks_the_same_and_a_shifted_curve_does_not():
    values = np.linspace(2, 8, 200) + np.random.default_rng(0).normal(0, 0.1, 200)
    noise = np.random.default_rng(1).uniform(-0.04, 0.04, 200)
    old, jittered, shifted = (pixels(plot(each, ylim=(0, 10))) for each in (values, values + noise, values + 0.5))
    assert sameness.only_jitters(old, jittered)
    assert not sameness.only_jitters(old, shifted)


def photo(seed=0):
    grain = np.random.default_rng(seed).integers(60, 200, (60, 80, 3), np.uint8)
    return png_bytes(Image.fromarray(grain).resize((640, 480), Image.Resampling.BICUBIC))


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda: plot([3, 1, 2], "bar", xticks=[]), "plot"),
        (lambda: plot([1, 30, 1000], yscale="log"), "plot"),
        (lambda: chain_pdf(["1", "2", "3", "4", "5"]), "diagram"),
        (photo, "photo"),
    ],
)
def test_diagrams_plots_and_photos_are_told_apart(make, kind):
    assert kind_of(read_scene(vectorize_bytes(make(), ocr=False).figure, ocr=False)) == kind


def test_another_photograph_is_replaced_without_being_read():
    finding = examine(found(photo(0)), found(photo(1)))
    assert (finding.verdict, finding.kind, finding.figures) == ("replaced", "photo", None)
