from dataclasses import replace

from scidiagedit.mining.match import match
from scidiagedit.mining.naming import locate, slugs_of
from scidiagedit.mining.paper import Wanted
from scidiagedit.mining.paper_figure import PaperFigure, Reading
from tests.support.papers import chain_pdf

VISION, SPEECH, ROBOT = ["Image", "Patches", "Mixer", "Class"], ["Wave", "Filters", "Phones"], ["Arm", "Motors"]


def figure(name, boxes, **context):
    return replace(PaperFigure.of_file(name, chain_pdf(boxes)), **context)


def named(pair):
    return tuple(side and side.name for side in pair)


def matched(old, new):
    return set(map(named, match(old, new)))


def test_content_outweighs_file_names_that_shift():
    old = [figure("ex1.pdf", VISION), figure("ex2.pdf", SPEECH)]
    new = [figure("ex1.pdf", ROBOT), figure("ex2.pdf", [*VISION[:3], "Label"]), figure("ex3.pdf", [*SPEECH, "Text"])]
    assert matched(old, new) == {(None, "ex1.pdf"), ("ex1.pdf", "ex2.pdf"), ("ex2.pdf", "ex3.pdf")}


def test_captions_outweigh_printed_numbers_among_figures_that_look_alike():
    old = [
        figure("figure:1", [*SPEECH, "A"], caption="Masking of features."),
        figure("figure:2", [*SPEECH, "B"], caption="Dropout in the item tower."),
    ]
    new = [figure("figure:1", [*SPEECH, "C"], caption="Dropout in the whole item tower.")]
    assert matched(old, new) == {("figure:2", "figure:1"), ("figure:1", None)}


def test_a_label_that_passes_to_another_file_does_not_take_the_match_along():
    old = [figure("model.pdf", VISION, labels=("fig:main",))]
    new = [
        figure("teaser.pdf", ROBOT, labels=("fig:main",)),
        figure("model.pdf", [*VISION[:3], "Label"], labels=("fig:appendix",)),
    ]
    assert matched(old, new) == {(None, "teaser.pdf"), ("model.pdf", "model.pdf")}


def test_unrelated_figures_stay_unmatched_and_a_damaged_one_is_matched_by_name():
    old = [figure("arm.pdf", ROBOT), figure("net.pdf", SPEECH)]
    new = [figure("vit.pdf", VISION), PaperFigure.of_file("net.pdf", b"%PDF-1.4")]
    assert matched(old, new) == {("arm.pdf", None), (None, "vit.pdf"), ("net.pdf", "net.pdf")}


def test_names_that_give_one_id_are_kept_apart():
    assert slugs_of(["a_b.png", "a/b.pdf", "A/B.eps"]) == {"A/B.eps": "A_B", "a/b.pdf": "a_b-2", "a_b.png": "a_b-3"}


def test_a_listed_id_finds_its_pair_even_where_mining_would_not():
    spare = {"spare.pdf": chain_pdf(SPEECH), "spare.png": b""}
    old = Reading((figure("tex/figs/net.pdf", VISION), figure("gone.pdf", ROBOT)), unused=spare)
    new = Reading((figure("tex/figs/net.pdf", ROBOT),), unused=spare)

    def located(slug, **hashes):
        unmatched = [*((each, None) for each in old.figures), (None, new.figures[0])]
        return named(locate(Wanted(f"2401.00001_{slug}_1_2", 1, 2, **hashes), old, new, unmatched))

    assert located("tex_figs_net") == located("figs_net") == ("tex/figs/net.pdf",) * 2
    assert located("tex_figs_net", old_sha256=old.figures[1].sha256) == ("gone.pdf", "tex/figs/net.pdf")
    assert located("spare") == ("spare.pdf",) * 2
    assert (located("gone"), located("s_net")) == (("gone.pdf", None), (None, None))
