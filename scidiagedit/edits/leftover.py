"""What can be demanded of an object that no edit explains, once someone has written a sentence for it."""

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Gone, Has, Present
from scidiagedit.edits.conditions.placing import Shifted
from scidiagedit.edits.conditions.reading import Reads
from scidiagedit.edits.edit import Asked, denied
from scidiagedit.edits.kinds.connect import joins
from scidiagedit.edits.kinds.move import LANDMARKS
from scidiagedit.edits.looks import look_of_label, look_of_line
from scidiagedit.edits.places import place_of
from scidiagedit.edits.reference import Aspect, Fact
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.single_names import LINE_OF_TYPE
from scidiagedit.edits.words import mention, quotations, sign_of
from scidiagedit.scene.labels import is_attached
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing

LABEL_KINDS: dict[Aspect, str] = {"new": "add_label", "gone": "remove_label", "place": "move_label"}
KINDS: dict[Aspect, str] = {
    "text": "relabel", "new": "add_node", "gone": "remove", "place": "move", "size": "resize", "heads": "reverse",
    "direction": "reverse", "look": "replace_picture", "route": "reroute",
}  # fmt: skip


def open_facts(revision: Revision) -> list[Fact]:
    """The place of a new object is a part of its being new."""
    return sorted(fact for fact in revision.open if fact[1] != "place" or (fact[0], "new") not in revision.open)


def kind_of(thing: Thing, aspect: Aspect) -> str:
    if isinstance(thing, Edge) and aspect == "new":
        return "connect"
    if aspect == "look" and not isinstance(thing, Picture):
        return "restyle"
    return (LABEL_KINDS.get(aspect) if isinstance(thing, Label) else None) or KINDS.get(aspect, "restyle")


def conditions_of(fact: Fact, revision: Revision, *, is_supplied: bool) -> list[Condition]:
    """There are none where only a copy of the author's ink could pass: a drawing, a look or a course."""
    number, aspect = fact
    thing = revision.reference.roles[number].thing
    if is_supplied:
        return [Has(roles=(number,), trait="look"), *(_added(thing, revision) if aspect == "new" else ())]
    if aspect == "gone":
        return [Gone(roles=(number,))]
    if aspect in ("new", "text") and isinstance(thing, Label) and revision.words_of(thing) is None:
        place = place_of([thing], revision) if aspect == "new" else None
        return [Reads(roles=(number,), text=thing.text), *(place.conditions if place else ())]
    if aspect == "new":
        return _written(thing, revision) if isinstance(thing, Picture) else _added(thing, revision)
    if aspect == "place":
        return _moved(thing, revision)
    if aspect in ("look", "route"):
        return []
    if aspect == "direction" and isinstance(thing, Edge):
        return [joins(thing, revision)]
    return [Has(roles=(number,), trait=aspect, roughly=aspect == "form")]


def question_of(fact: Fact, revision: Revision) -> Asked | None:
    """Only where the object's words are enough to tell the two figures apart."""
    number, aspect = fact
    thing, scene = revision.reference.roles[number].thing, revision.reference.scene_of(number)
    other = revision.after if aspect == "gone" else revision.before
    name = mention(thing, scene)
    is_named = len(set(quotations(name))) == 1 + isinstance(thing, Edge) and getattr(thing, "sure", True)
    if aspect not in ("new", "gone", "text") or not is_named or any(mention(x, other) == name for x in other.things):
        return None
    text = f"Does the figure have {name}?"
    return denied(text) if aspect == "gone" else Asked(text)


def _written(mark: Picture, revision: Revision) -> list[Condition]:
    """For ink that may be a symbol or a short formula."""
    if mark.pictorial or mark.box.height > LINE_OF_TYPE * revision.after.em:
        return []
    hosts = (label for label in revision.after.labels if is_attached(mark, label))
    return [Reads(roles=revision.roles([mark, *hosts]), text="")]


def _added(thing: Thing, revision: Revision) -> list[Condition]:
    roles = (revision.role(thing),)
    conditions: list[Condition] = [Present(roles=roles)]
    if isinstance(thing, Edge):
        joining = joins(thing, revision)
        conditions = [joining, *look_of_line(thing, revision).conditions]
        if joining.source is not None or joining.target is not None:
            return conditions
    elif isinstance(thing, Label):
        conditions += look_of_label(thing, revision).conditions
    elif isinstance(thing, Node) and thing.filled:
        conditions.append(Has(roles=roles, trait="fill"))
    place = place_of([thing], revision)
    return [*conditions, *(place.conditions if place else ())]


def _moved(thing: Thing, revision: Revision) -> list[Condition]:
    found = revision.found
    old = found.back.get(thing)
    shift = next((shift for shift in found.shifts if old in shift.things), None)
    moved = {x for each in found.shifts for x in each.things}
    still = [x for x in found.pairs if not isinstance(x, Edge) and moved.isdisjoint((x, *revision.before.ancestors(x)))]
    if old and shift and still:
        anchors = revision.roles(sorted(still, key=lambda x: x.box.gap(old.box))[:LANDMARKS])
        return [Shifted(roles=(revision.role(thing),), anchors=anchors, way=sign_of((0, 0), shift.offset))]
    place = place_of([thing], revision)
    return list(place.conditions) if place else []
