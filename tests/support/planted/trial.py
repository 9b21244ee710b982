"""A planted pair put through the product, and what came back against what was planted."""

from collections import Counter

from scidiagedit.annotation.draft import draft
from scidiagedit.benchmark.task import Pair, Provenance, Task
from scidiagedit.convert.convert import vectorize_bytes
from scidiagedit.svg.render import render_png
from tests.support.planted import KINDS, STYLES, export, plant

# The kinds of edit by which each planted kind may rightly come back. A swap of two boxes' words, for instance, looks
# just like a swap of the boxes if they are alike.
KINDS_BACK = {
    "relabel": {"relabel"},
    "renumber": {"renumber"},
    "swap": {"swap_labels"},
    "add_node": {"add_node"},
    "remove_node": {"remove", "remove_node"},
    "duplicate": {"duplicate"},
    "add_label": {"add_label"},
    "remove_label": {"remove_label"},
    "add_brace": {"brace"},
    "remove_brace": {"remove_node"},
    "add_frame": {"regroup"},
    "remove_panel": {"remove_part"},
    "insert": {"insert"},
    "connect": {"connect"},
    "disconnect": {"disconnect"},
    "reconnect": {"reconnect"},
    "reverse": {"reverse"},
    "move": {"move"},
    "reorder": {"reorder", "swap", "swap_labels", "move"},
    "align": {"align"},
    "resize": {"resize"},
    "restyle_node": {"restyle"},
    "restyle_class": {"restyle"},
    "restyle_edge": {"restyle"},
    "restyle_text": {"restyle"},
    "place_picture": {"place_picture"},
    "remove_picture": {"remove_picture", "remove"},
}
# A new box may come with an arrow, and a copy with its original's. Those are sentences of their own.
WITH_ARROWS = {"add_node": 1, "place_picture": 1, "duplicate": 3}


def chosen(seed, chance):
    """One to three edits, and a style of export. Raises `ValueError` if no diagram takes those edits."""
    names = list(KINDS)
    # Few diagrams can take `renumber` beside other edits, and looking for one is slow.
    others = chance.sample([kind for kind in names if kind != "renumber"], chance.choice([0, 0, 1, 2]))
    style = chance.choice(list(STYLES))
    return plant(seed, list(dict.fromkeys([names[seed % len(names)], *others]))), style


def figure_of(diagram, style, route):
    return vectorize_bytes(export(diagram, style, route)[0]).figure


def drafted_task(planted, style, route):
    """The task, and the draft that it was made from."""
    before, after = (figure_of(diagram, style, route) for diagram in (planted.before, planted.after))
    source = Provenance(paper="planted", invented=True)
    made = draft(Pair("planted", before, after, source))
    return Task("planted", "test", before, after, render_png(before), render_png(after), made.annotation, source), made


def mismatch(planted, made):
    """None if exactly the planted edits came back, and otherwise what differs."""
    claims = list(made.annotation.claims)
    missing = []
    for edit in planted.edits:
        fits = (claim for claim in claims if claim.kind in KINDS_BACK[edit.kind] and _quotes(claim, edit))
        if claim := next(fits, None):
            claims.remove(claim)
        else:
            missing.append(edit.kind)
    spare = Counter(claim.kind for claim in claims)
    spare["connect"] -= sum(WITH_ARROWS.get(edit.kind, 0) for edit in planted.edits)
    extra = list((+spare).elements())
    held_back = made.held_back if planted.edits else None
    left = [claim.sentence for claim in made.leftovers]
    return (
        f"missing {missing}, extra {extra}, {held_back}: {left[:4]}" if missing or extra or held_back or left else None
    )


def _quotes(claim, edit):
    if edit.kind in ("relabel", "add_node", "add_label", "insert"):
        return (claim.new_text or "") == (edit.new_text or "")
    named = [subject.split()[0] for subject in edit.subjects[:2] if subject]
    return (
        not named
        or any(word in claim.sentence for word in named)
        or "“" not in claim.sentence
        or edit.kind.endswith(("panel", "class"))
    )
