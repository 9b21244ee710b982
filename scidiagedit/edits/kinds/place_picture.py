"""A picture that the author added or exchanged. It cannot be put into words, so it comes with the task."""

from collections.abc import Collection, Iterator
from itertools import count

from scidiagedit.edits.conditions.being import Has, Present
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.places import place_of
from scidiagedit.edits.reference import Fact
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.single_names import is_plainly_a_picture
from scidiagedit.scene.objects import Picture
from scidiagedit.scene.witness import look_alike, share_changed, share_kept, sought

# A picture that covers more than this share of the figure is the figure.
LARGEST = 0.35
# One that keeps more than this share of its ink was touched up, and handing it over would hand over the answer.
TOUCHED_UP = 0.6
# Beside other edits, an icon of up to this share of the figure may keep the second share of its ink.
ICON, PLAINLY_OTHER = 0.08, 0.85
MAX_SUPPLIED = 6


def detect(revision: Revision) -> Iterator[Edit]:
    supplied: dict[str, Picture] = {}

    def supply(picture: Picture) -> str:
        same = (name for name, other in supplied.items() if look_alike(other, revision.after, picture, revision.after))
        name = next(same, None) or _free_name(supplied, revision)
        supplied.setdefault(name, picture)
        return name

    for old in revision.before.pictures:
        new = revision.found.pairs.get(old)
        if (
            (
                revision.is_open(old, "look")
                and isinstance(new, Picture)
                and _may_be_supplied(new, revision)
                and len(supplied) < MAX_SUPPLIED
            )
            and (name := revision.names.of(old))
            and _is_another(old, new, revision)
        ):
            file, place = supply(new), place_of([new], revision)
            sentence = f"Replace {name} with the supplied picture `{file}`."
            question = Asked(f"Is there a picture {place.shown if place else 'in the figure'}?")
            look = Has(roles=(revision.role(old),), trait="look")
            yield Edit("replace_picture", "add_element", sentence, [look], question, supplied=((file, supplied[file]),))
    for new in revision.new(Picture):
        if _may_be_supplied(new, revision) and len(supplied) < MAX_SUPPLIED and (place := place_of([new], revision)):
            file, role = supply(new), (revision.role(new),)
            revision.introduce(new)
            conditions = [Present(roles=role), Has(roles=role, trait="look"), *place.conditions]
            sentence = f"Put the supplied picture `{file}` {place.words}."
            question = Asked(f"Is there a picture {place.shown}?")
            yield Edit(
                "place_picture", "add_element", sentence, conditions, question, supplied=((file, supplied[file]),)
            )


def offers(revision: Revision) -> dict[Fact, tuple[str, Picture]]:
    """The files for pictures that were left over for want of a name or a place, which a writer may have.

    One that was only touched up is offered too, unless it would be the whole answer.
    """
    taken = {name for edit in revision.edits for name, _ in edit.supplied}
    offered = {}
    for number, aspect in sorted(revision.open):
        old, new = revision.reference.roles[number].before, revision.reference.roles[number].after
        is_wanted = aspect == "new" or (
            aspect == "look"
            and isinstance(old, Picture)
            and isinstance(new, Picture)
            and (revision.edits or _is_another(old, new, revision))
        )
        if is_wanted and isinstance(new, Picture) and _may_be_supplied(new, revision) and len(taken) < MAX_SUPPLIED:
            taken.add(name := _free_name(taken, revision))
            offered[number, aspect] = name, new
    return offered


def _free_name(taken: Collection[str], revision: Revision) -> str:
    return next(name for n in count(1) if (name := f"picture-{n}.png") not in taken and name not in revision.panels)


def _is_another(old: Picture, new: Picture, revision: Revision) -> bool:
    """The same ink may have been outlined otherwise, so it is also looked for around its place."""
    before, after = revision.before, revision.after
    is_a_detail = revision.edits and old.box.area < ICON * before.extent.area
    frames = revision.found.matching.frames_at(old)
    frames.append(sought(old, before, after, frames[-1], round(2 * before.em)))
    kept = max(share_kept(old, before, new, after), 1 - share_changed(old, before, after, frames))
    return kept < (PLAINLY_OTHER if is_a_detail else TOUCHED_UP)


def _may_be_supplied(picture: Picture, revision: Revision) -> bool:
    """It is never a way to hand over labels, boxes, arrows or new data."""
    scene = revision.after
    is_drawn_on = any(
        x not in revision.found.back and picture.geometry.contains(x.geometry.centroid)
        for x in scene.labels
        if not x.live
    )
    return (
        is_plainly_a_picture(picture, scene)
        and picture.box.area < LARGEST * scene.extent.area
        and not revision.shows_data
        and not is_drawn_on
    )
