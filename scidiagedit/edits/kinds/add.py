"""A new box or a new label."""

from collections.abc import Iterator, Sequence

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Gone, Present
from scidiagedit.edits.conditions.placing import Beside, Inside
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.looks import Look, look_of_label, look_of_node
from scidiagedit.edits.places import Place, place_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.single_names import LINE_OF_TYPE
from scidiagedit.edits.words import an, form_noun, listed, noun, quoted, side_of, title_of
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import grouped
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.pictures import stray_ink
from scidiagedit.scene.spelling import key
from scidiagedit.scene.vectors import LETTER

# A box with more labels than this has each of them added by itself.
MAX_CAPTIONS = 3
PLAIN_FORMS = ("rectangle", "rounded", "ellipse")


def detect(revision: Revision) -> Iterator[Edit]:
    """Outer things come first, and then those nearest to what is there already, so that each has a landmark."""
    scene = revision.after
    kept = [y.box for y in revision.found.back if isinstance(y, Label | Node)]
    things: list[Thing] = [*revision.new(Node), *revision.new(Label)]
    in_turn = sorted(
        things,
        key=lambda y: (
            sum(x in things for x in scene.ancestors(y)) + (scene.hosts.get(y) in things),
            isinstance(y, Label),
            min((y.box.gap(box) for box in kept), default=0) // scene.em,
        ),
    )
    for thing in in_turn:
        if revision.is_open(thing, "new") and isinstance(thing, Node):
            yield from _node(thing, revision)
        elif revision.is_open(thing, "new") and isinstance(thing, Label) and not _waits_for_a_line(thing, revision):
            yield from adding_label(thing, revision)


def described(node: Node, revision: Revision) -> tuple[Look, list[Condition]] | None:
    """A new node with its words, as “a box labelled “X””, and the conditions of that."""
    scene = revision.after
    captions = new_words(node, revision)
    # Pixels show a space between lines as a box too.
    is_painted = node.filled and min(node.fill) < 250 and node.box.area > scene.em**2
    is_doubtful = node.traced and not (scene.children(node) or is_painted)
    look, role = look_of_node(node, revision), revision.role(node)
    # No word names an odd form, but a box that has it does.
    is_odd = node.form in ("irregular", "polygon") and not (captions and (look.has_model or form_noun(node) == "cloud"))
    is_doubtful |= is_odd or node.form == "brace"
    if (
        is_doubtful
        or (node.traced and _is_unread(node, revision))
        or not all(label.sure for label in captions)
        or (revision.shows_data and not captions)
    ):
        return None
    captions = captions if len(captions) <= MAX_CAPTIONS else []
    conditions: list[Condition] = [Present(roles=revision.roles([node, *captions])), *look.conditions]
    words = []
    for label in captions:
        like = [
            x
            for x in scene.labels
            if x in revision.found.back and scene.whole(x) is not x and x.main.background == label.main.background
        ]
        type_look = look_of_label(label, revision, like)
        words.append(
            quoted(label.text)
            + (f" in {style}" if (style := type_look.phrase.removesuffix("label").strip()) else "")
            + (f" ({type_look.clause.removeprefix(', ')})" if type_look.clause else "")
        )
        conditions += [*type_look.conditions, Inside(roles=(revision.role(label),), anchors=(role,))]
    labelled = f" {'titled' if scene.is_frame(node) else 'labelled'} {listed(words)}" if words else ""
    return Look(an(look.phrase) + labelled, look.clause, ()), conditions


def _is_unread(node: Node, revision: Revision) -> bool:
    """Whether it is a piece of the page that crossing lines enclose, or has ink in it that is no object's."""
    scene = revision.after
    if not scene.children(node) and node.form not in PLAIN_FORMS and min(node.fill) > 250:
        return True
    if node.form == "cylinder":
        return not scene.captions(node)  # the rim of its lid is in it
    known = [x for x in scene.things if x not in revision.found.misread and x.box.grown(1).overlap(node.box)]
    return not scene.is_frame(node) and stray_ink(node, known, scene.picture) > 0.08 * scene.em**2


def new_words(node: Node, revision: Revision) -> list[Label]:
    """A box's labels, or a frame's title."""
    scene = revision.after
    title = title_of(node, scene)
    own = scene.captions(node) if not scene.is_frame(node) else [title] if title and title.sure else []
    return [x for x in own if revision.is_open(x, "new")]


def adding_label(label: Label, revision: Revision) -> Iterator[Edit]:
    place = place_of([label], revision) if label.sure and label not in revision.ticks | revision.line_numbers else None
    if place and not _is_there_already(label, place, revision):
        look = look_of_label(label, revision)
        is_copy = any(key(x.text) == key(label.text) for x in revision.before.labels)
        opening = f"another {look.phrase}" if is_copy else f"the {look.phrase}"
        conditions = [Present(roles=(revision.role(label),)), *look.conditions, *place.conditions]
        question = Asked(f"Is there a label {quoted(label.text)} {place.shown}?")
        sentence = f"Add {opening} {quoted(label.text)} {place.words}{look.clause}."
        revision.introduce(label)
        if formula := _formula_under(label, revision):
            styled = f"the {look.phrase} " if look.phrase != "label" else ""
            where = place.words + "," * ("," in place.words)
            sentence = f"Replace the formula {where} with {styled}{quoted(label.text)}{look.clause}."
            conditions.append(Gone(roles=revision.roles(formula)))
        yield Edit(
            "add_label", "relabel" if formula else "add_element", sentence, conditions, question, None, label.text
        )


def _formula_under(label: Label, revision: Revision) -> list[Thing]:
    """The pieces of an unread formula whose place it takes. One of its own length may be these very words."""
    frames, em = revision.found.matching.frames_at(label, backwards=True), revision.before.em
    place = transformed_box(label.box, frames[min(1, len(frames) - 1)])
    unread = [x for x in revision.found.lost if _may_be_type(x) and x.box.height < LINE_OF_TYPE * em]
    for pieces in grouped(unread, lambda a, b: a.box.gap(b.box) < em / 2):
        box = Box.union(x.box for x in pieces)
        is_type = any(isinstance(x, Picture) for x in pieces) and box.height < LINE_OF_TYPE * em
        if is_type and box.overlap(place) and not 0.8 < box.width / place.width < 1.25:
            return [x for x in pieces if (revision.role(x), "gone") in revision.open]
    return []


def _may_be_type(thing: Thing) -> bool:
    if isinstance(thing, Edge):
        return not thing.heads and thing.geometry.length < LETTER
    return (isinstance(thing, Label) and not thing.sure) or (isinstance(thing, Picture) and not thing.ids)


def _is_there_already(label: Label, place: Place, revision: Revision) -> bool:
    """Whether the input has these words in that place, so that the sentence would ask for nothing, or for two."""
    twins = [x for x in revision.before.labels if key(x.text) == key(label.text)]
    marks = [(revision.reference.roles[x.anchors[0]], x.side) for x in place.conditions if isinstance(x, Beside)]
    return any(
        side_of(twin.box, mark.before.box) == side
        and twin.box.gap(mark.before.box) * revision.found.scale < label.box.gap(mark.thing.box) + revision.after.em
        for twin in twins
        for mark, side in marks
        if mark.before
    )


def text_of(labels: Sequence[Label]) -> str | None:
    return " ".join(label.text for label in labels) or None


def _node(node: Node, revision: Revision) -> Iterator[Edit]:
    description, place = described(node, revision), place_of([node], revision)
    if description and place:
        (look, conditions), scene = description, revision.after
        text = text_of(new_words(node, revision))
        question = Asked(
            f"Is there {an(noun(node, scene))}{f' labelled {quoted(text)}' if text else ''} {place.shown}?"
        )
        revision.introduce(node)
        sentence = f"Add {look.phrase} {place.words}{look.clause}."
        yield Edit("add_node", "add_element", sentence, [*conditions, *place.conditions], question, None, text)


def _waits_for_a_line(label: Label, revision: Revision) -> bool:
    """The label of a new line or a new brace is added with it."""
    line = revision.after.lines_under.get(label)
    braces = (node for node in revision.new(Node) if node.form == "brace")
    return bool(line and revision.is_open(line, "new")) or any(
        brace.box.gap(label.box) < 1.5 * revision.after.em for brace in braces
    )


def detect_remaining_labels(revision: Revision) -> Iterator[Edit]:
    for label in revision.new(Label):
        yield from adding_label(label, revision)
