"""What is said of small invented revisions."""

from scidiagedit.edits.describe import describe
from scidiagedit.edits.traits import differing
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import label, svg

LOAD, STORE = (
    f'<rect x="{x}" y="80" width="160" height="140" fill="{fill}" stroke="#333"/>' + label(words, x + 80, 105)
    for x, fill, words in ((40, "#cfe2f7", "Loader"), (380, "#f7e0c0", "Store"))
)


def arrow(start, end, y=160, ink="black"):
    return f'<path d="M{start} {y}H{end - 8}" stroke="{ink}"/><path d="M{end} {y}l-10 -4v8z" fill="{ink}"/>'


def said(before, after):
    revision = describe(*(read_scene(Figure.from_svg(svg(body)), ocr=False) for body in (before, after)))
    assert not revision.open
    return [edit.sentence for edit in revision.edits]


def test_an_arrow_that_is_drawn_on_to_a_new_inner_box_is_reconnected():
    inner = '<rect x="60" y="140" width="90" height="40" fill="white" stroke="#333"/>' + label("Cache", 105, 165)
    add, reconnect = said([LOAD, STORE, arrow(200, 380)], [LOAD, STORE, inner, arrow(150, 380)])
    assert add.startswith("Add a box labelled “Cache”")
    assert "inside" in add
    assert reconnect == "Make the arrow from “Loader” to “Store” start at “Cache” instead."


def test_parallel_arrows_keep_their_colours_when_they_trade_places():
    before = [LOAD, STORE, arrow(200, 380, 156), arrow(200, 380, 164, "red"), label("v1", 290, 260)]
    after = [LOAD, STORE, arrow(200, 380, 164), arrow(200, 380, 156, "red"), label("v2", 290, 260)]
    assert said(before, after) == ["Change “v1” to “v2”."]


def test_a_speck_beside_a_real_edit_goes_unsaid():
    speck = '<rect x="280" y="30" width="6" height="6" fill="#444"/>'
    after = [LOAD, STORE.replace("Store", "Index")]
    assert said([LOAD, STORE, speck], after) == ["Change “Store” to “Index”."]


def test_all_the_text_is_named_as_one_though_a_sign_stays():
    def figure(size):
        notes = [label(f"{word} pass", 290, 30 + 34 * at, size) for at, word in enumerate("abcdefgh")]
        return [LOAD.split("<text")[0], STORE.split("<text")[0], label("+", 120, 150), *notes]

    assert said(figure(13), figure(18)) == ["Make all the text larger."]


def test_a_new_box_takes_the_fold_of_the_one_it_is_styled_like():
    def note(x, words):
        box = f'<rect x="{x}" y="240" width="120" height="50" fill="#ffd" stroke="#333"/>'
        return box + f'<path d="M{x + 96} 243l21 21" stroke="#333"/>' + label(words, x + 50, 270)

    (sentence,) = said([LOAD, STORE, note(60, "Draft")], [LOAD, STORE, note(60, "Draft"), note(400, "Final")])
    assert sentence == "Add a box labelled “Final” below “Store”, styled like “Draft”."


def test_a_whole_class_is_removed_in_one_sentence():
    rules = [f'<path d="M{x} 20V280" stroke="red" stroke-dasharray="5 3"/>' for x in (240, 290, 340)]
    kept = [LOAD, STORE, '<path d="M40 260H200" stroke="black"/>']
    assert said([*kept, *rules], kept) == ["Remove all the dashed lines."]


def test_words_that_leave_their_box_do_not_take_it_along():
    def oval(words):
        return '<ellipse cx="290" cy="40" rx="70" ry="22" fill="none" stroke="blue"/>' + label(words, 290, 45)

    add, move = said([LOAD, STORE, oval("and so on")], [LOAD, STORE, oval("Mixer"), label("and so on", 120, 250)])
    assert add == "Add the label “Mixer” inside the ellipse that “and so on” was in."
    assert move.startswith("Move the text “and so on”, without its ellipse, so that it is below")


def test_a_label_that_is_lifted_off_its_arrow_is_said_to_be():
    before, after = ([LOAD, STORE, arrow(200, 380), label("batches", 290, y)] for y in (164, 153))
    assert said(before, after) == ["Move “batches” off its arrow, to just above it."]


def test_the_small_keys_of_a_legend_are_no_specks():
    def legend(upper, lower):
        keys = ((240, upper, "trained"), (270, lower, "frozen"))
        return [
            f'<rect x="60" y="{y}" width="11" height="11" fill="{fill}"/>{label(words, 110, y + 10)}'
            for y, fill, words in keys
        ]

    sentences = said(
        [LOAD, STORE, *legend("red", "blue")], [LOAD, STORE.replace("Store", "Index"), *legend("blue", "red")]
    )
    assert len(sentences) > 1


def test_a_formula_that_is_written_over_is_replaced_in_the_style_that_is_checked():
    scribble = '<path d="M275 262c6 -16 10 -16 8 0s8 -14 12 -6s4 8 10 -4v4c-6 12 -8 10 -12 4s-12 18 -13 0z"/>'
    words = label("Latent code", 290, 262, 14, 'fill="red"')
    (sentence,) = said([LOAD, STORE, scribble], [LOAD, STORE, words])
    assert sentence.startswith("Replace the formula")
    assert sentence.endswith("with the red label “Latent code”.")


def test_a_tiny_shape_has_another_fill_only_if_it_is_plainly_another():
    def head(fill):
        mark = f'<path d="M288 30h4.5l-2.2 4.5z" fill="{fill}" stroke="black" stroke-width="0.5"/>'
        scene = read_scene(Figure.from_svg(svg([LOAD, STORE, mark])), ocr=False)
        return min(scene.nodes, key=lambda node: node.box.area)

    assert not differing(head("#e0e0e0"), head("white"), 1)
    assert differing(head("red"), head("white"), 1) == {"fill"}


def test_a_word_that_is_cut_in_two_is_relabelled():
    before, after = ([LOAD, STORE, label(words, 290, 260)] for words in ("TeamStatus", "Team Status"))
    assert said(before, after) == ["Change “TeamStatus” to “Team Status”."]
