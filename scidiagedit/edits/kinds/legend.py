"""A new legend, or new entries in one: labels that each have a key before them."""

from collections.abc import Iterator, Sequence

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Has, Present
from scidiagedit.edits.conditions.placing import Around, Beside
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.kinds.add import text_of
from scidiagedit.edits.looks import look_of_line
from scidiagedit.edits.places import place_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import Trait
from scidiagedit.edits.words import an, exactly, form_noun, listed, quoted, side_of
from scidiagedit.geometry.groups import grouped
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.scene import USUAL_EM, Scene

# Ems: the tallest and the longest key, its gap to its label, and the gap between two entries.
TALLEST, LONGEST, KEYED, APART = 2.2, 5.0, 1.5, 9.0


def detect(revision: Revision) -> Iterator[Edit]:
    scene = revision.after
    keys = {
        x: key for x in revision.new(Label) if x.sure and (key := key_of(x, scene)) and revision.is_open(key, "new")
    }
    old = [x for x in scene.labels if keys and x in revision.found.back and key_of(x, scene)]

    def are_together(a: Label, b: Label) -> bool:
        is_near = a.box.gap(b.box) < (APART if side_of(a.box, b.box)[1] == 0 else TALLEST) * _em(a, scene)
        return is_near and scene.parents.get(a) is scene.parents.get(b)

    for labels in grouped(list(keys), are_together):
        is_entry = any(are_together(x, y) for x in labels for y in old)
        if is_entry or labels[1:]:
            yield from _legend({label: keys[label] for label in labels}, revision, is_entry=is_entry)


def key_of(label: Label, scene: Scene) -> Node | Edge | None:
    """The empty shape or the stub of a line that stands just before it, and is joined to nothing."""
    marks: list[Node | Edge] = [*scene.nodes, *scene.edges]
    em = _em(label, scene)
    beside = (x for x in marks if x.box.gap(label.box) < KEYED * em and side_of(x.box, label.box) == (-1, 0))
    key = min(beside, key=lambda x: x.box.gap(label.box), default=None)
    if not key or label.main.angle or key.box.height > TALLEST * em or key.box.width > LONGEST * em:
        return None
    if isinstance(key, Edge):
        boxes = (x for x in scene.nodes if x not in scene.ancestors(key))
        is_free = all(x.geometry.distance(key.geometry) > scene.em / 2 for x in boxes)
        # An arrow that is as near to words on its other side joins the two.
        before = (x for x in scene.labels if side_of(x.box, key.box) == (-1, 0))
        is_free = is_free and all(x.box.gap(key.box) > 1.3 * key.box.gap(label.box) for x in before)
        return key if is_free and key.box.height < scene.em < key.box.width else None
    is_plain = key.form in ("rectangle", "rounded", "ellipse", "diamond", "triangle")
    is_free = all(x.geometry.distance(key.geometry) > scene.em / 2 for x in scene.edges_at(key))
    return key if is_plain and is_free and not scene.children(key) else None


def _em(label: Label, scene: Scene) -> float:
    """Where the usual text is tiny, a legend is not as tightly set."""
    return max(scene.em, min(1.5 * label.size, USUAL_EM))


def _legend(entries: dict[Label, Node | Edge], revision: Revision, *, is_entry: bool) -> Iterator[Edit]:
    scene = revision.after
    things: list[Thing] = [each for entry in entries.items() for each in entry]
    frame = scene.parents.get(things[0])
    frames = [frame] if frame and revision.is_open(frame, "new") else []
    if (frames and set(scene.children(frames[0])) != set(things)) or not (place := place_of(frames + things, revision)):
        return
    conditions: list[Condition] = [Present(roles=revision.roles(frames + things)), *place.conditions]
    conditions += [Around(roles=revision.roles(frames), anchors=revision.roles(things))] * len(frames)
    parts = []
    for label, key in entries.items():
        words, looks = _look(key, revision)
        conditions += [Has(roles=(revision.role(label),), trait="text"), *looks]
        conditions.append(Beside(roles=(revision.role(key),), anchors=(revision.role(label),), side=(-1, 0)))
        parts.append(f"{an(words)} for {quoted(label.text)}")
        revision.introduce(label)
    what = "to the legend," if is_entry else "a legend in a box" if frames else "a legend"
    question = Asked(f"Does a legend have an entry {quoted(next(iter(entries)).text)}?")
    sentence = f"Add {what} {place.words}: {listed(parts)}."
    yield Edit("legend", "add_element", sentence, conditions, question, None, text_of(list(entries)))


def _look(key: Node | Edge, revision: Revision) -> tuple[str, Sequence[Condition]]:
    role = (revision.role(key),)
    if isinstance(key, Edge):
        look = look_of_line(key, revision)
        return look.phrase, [*look.conditions, Has(roles=role, trait="heads")]
    outline = None if key.filled else key.stroke
    traits: list[Trait] = ["stroke" if outline else "fill", "dashed"]
    words = "empty " * bool(outline) + f"{exactly(outline or key.fill, key)} {form_noun(key)}"
    checks = [Has(roles=role, trait="form", roughly=True), *(Has(roles=role, trait=trait) for trait in traits)]
    return "dashed " * key.dashed + words, checks
