"""An editor's output beside a task's two figures: which of its objects plays which role."""

import math
from collections.abc import Iterator
from functools import cached_property

from scidiagedit.edits.comparison import Comparison, compare
from scidiagedit.edits.reference import Reference, Role
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.idioms import as_meant
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.rewrap import rewrapped
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import agree, similarity
from scidiagedit.scene.witness import shows

# Ems from where the author put a new thing, within which an editor's new thing is taken to be meant for it.
MEANT = 14.0
# And within which its new words are taken to be meant for ink of the author's that was not read.
WRITTEN_FOR = 4.0
# Text at less than this share of its size is as good as gone.
LEGIBLE = 0.4


class Output:
    """A fair output may be laid out like either figure, so it is compared with both."""

    def __init__(self, reference: Reference, scene: Scene) -> None:
        self.reference = reference
        self.scene = rewrapped(rewrapped(as_meant(scene), reference.after), reference.before, sparing=reference.after)
        self.with_after: Comparison = compare(reference.after, self.scene)

    @cached_property
    def with_before(self) -> Comparison:
        return compare(self.reference.before, self.scene)

    @cached_property
    def is_the_authors(self) -> bool:
        """Whether it differs from the author's figure in nothing."""
        found = self.with_after
        return not (found.lost or found.new or found.changed or any(not shift.slight for shift in found.shifts))

    @cached_property
    def cast(self) -> dict[int, Thing]:
        """The output's object for each role that it has one for."""
        roles = list(enumerate(self.reference.roles))
        like_after = {
            at: self.with_after.pairs[role.after] for at, role in roles if role.after in self.with_after.pairs
        }
        if self.is_the_authors:
            return like_after
        like_before = {
            at: self.with_before.pairs[role.before] for at, role in roles if role.before in self.with_before.pairs
        }
        # The closest likeness is served first. An object that is as it was is not also a new one.
        claims = [(self._unlike(self.with_after, roles[at][1].after), at, thing) for at, thing in like_after.items()]
        claims += [
            (self._unlike(self.with_before, roles[at][1].before) + 0.1, at, thing) for at, thing in like_before.items()
        ]
        cast: dict[int, Thing] = {}
        taken: set[Thing] = set()
        for _, at, thing in sorted(
            claims, key=lambda claim: (claim[0] + 0.2 * (not roles[claim[1]][1].stays), claim[1])
        ):
            if at not in cast and thing not in taken and self._may_play(roles[at][1], thing):
                cast[at] = thing
                taken.add(thing)
        wanted = [(at, role.after) for at, role in roles if role.after and at not in cast]
        for at, thing in sorted(wanted, key=lambda each: isinstance(each[1], Edge)):
            if not self.is_inked(at) and (made := self._stand_in(thing, cast)):
                cast[at] = made
        for at, thing in wanted:
            if at not in cast and not roles[at][1].stays and _is_unread(thing) and (words := self._typed_for(at, cast)):
                cast[at] = words
        return cast

    @cached_property
    def roles(self) -> dict[Thing, int]:
        return {thing: at for at, thing in self.cast.items()}

    def is_left_behind(self, number: int) -> bool:
        """Whether the object is also still there as it was, beside the one that plays its role."""
        before = self.reference.roles[number].before
        old = None if self.is_the_authors or before is None else self.with_before.pairs.get(before)
        return old is not None and old not in self.roles and before not in self.with_before.changed

    def astray(self, number: int) -> Thing | None:
        """What has a role's words and plays none, as it is too far off."""
        wanted = self.reference.roles[number].after
        return next((x for _, x in self._namesakes(wanted) if x not in self.roles), None) if wanted else None

    def is_inked(self, number: int) -> bool:
        """Whether the author's very ink is there, though it was not read as that object."""
        return self.reference.roles[number].after in self.with_after.misread

    def looks_the_same(self, box: Box, view: Comparison, *, words: bool) -> bool:
        """Whether the ink in and around the box is that of the view's figure, with or without the words there."""
        around = Picture(box.grown(self.scene.em).corners, pictorial=not words)
        return shows(around, self.scene, view.a, view.matching.frames_at(around, backwards=True))

    def box(self, number: int) -> Box | None:
        return (
            self.cast[number].box
            if number in self.cast
            else self.expected_box(number)
            if self.is_inked(number)
            else None
        )

    def expected_box(self, number: int) -> Box:
        """Where in the output the role's object would be."""
        role = self.reference.roles[number]
        frames = (self.with_after if role.after else self.with_before).matching.frames_at(role.thing)
        return transformed_box(role.thing.box, frames[min(1, len(frames) - 1)])

    def place(self, number: int) -> Box:
        return self.box(number) or self.expected_box(number)

    def _may_play(self, role: Role, thing: Thing) -> bool:
        """Words that are too small to read play nothing, and other words are not those that were to go."""
        if not (isinstance(thing, Label) and isinstance(role.thing, Label)):
            return True
        views = ((role.after, self.with_after), (role.before, self.with_before))
        is_legible = any(isinstance(x, Label) and thing.size > LEGIBLE * x.size * view.scale for x, view in views)
        return (is_legible or not thing.live) and (
            role.after is not None or similarity(thing.text, role.thing.text) > 0.5
        )

    @staticmethod
    def _unlike(found: Comparison, thing: Thing | None) -> float:
        traits = found.changed.get(thing, set()) if thing else set()
        has_moved = any(thing in shift.things for shift in found.shifts if not shift.slight)
        captions = found.a.captions(thing) if isinstance(thing, Node) else ()
        has_other_words = any("text" in found.changed.get(x, ()) for x in (thing, *captions) if x)
        return len(traits) + has_other_words + 0.5 * has_moved

    def _namesakes(self, wanted: Thing) -> Iterator[tuple[Label, Thing]]:
        """The labels that have the words of an author's label or box, each with itself or its box."""
        words = [x for x in (wanted, *self.reference.after.captions(wanted)) if isinstance(x, Label)]
        for label in (x for x in self.scene.labels if any(agree(x, y) for y in words)):
            if type(thing := label if isinstance(wanted, Label) else self.scene.whole(label)) is type(wanted):
                yield label, thing

    def _is_reworded(self, label: Label) -> bool:
        """Whether it was matched with a label of the author's that has other words."""
        view = self.with_after
        return label in view.back and "text" in view.changed.get(view.back[label], ())

    def _typed_for(self, number: int, cast: dict[int, Thing]) -> Label | None:
        """The editor's new words in the place of ink of the author's that was not read."""
        known = {*cast.values(), *self.with_before.misread, *self.with_before.back}
        gaps = {x: x.box.gap(self.expected_box(number)) for x in self.scene.labels if x not in known}
        return min((x for x in gaps if gaps[x] < WRITTEN_FOR * self.scene.em), key=gaps.__getitem__, default=None)

    def _stand_in(self, wanted: Thing, cast: dict[int, Thing]) -> Thing | None:
        """What the editor made for a role, if it is too unlike the author's or too far from it to have been matched."""
        number, taken = self.reference.numbers[wanted], set(cast.values())
        # A new step at the wrong place in a row may have been matched with the old one that the author has there.
        misplaced = (x for label, x in self._namesakes(wanted) if self._is_reworded(label))
        spare = [
            x
            for x in (*self.with_after.new, *misplaced)
            if type(x) is type(wanted) and x not in taken and x not in self.with_before.misread
        ]
        is_new = self.reference.roles[number].before is None
        if isinstance(wanted, Edge):
            ends = (
                end.target and cast.get(self.reference.numbers[end.target]) for end in self.reference.after.ends[wanted]
            )
            joined = {self.scene.whole(target) for target in ends if target}
            spare = [
                x
                for x in spare
                if isinstance(x, Edge)
                and (len(joined & {end.target for end in self.scene.ends[x]}) >= (min(1, len(joined)) if is_new else 2))
            ]
        elif isinstance(wanted, Label):
            spare = [
                x
                for x in spare
                if isinstance(x, Label) and (agree(x, wanted) or (is_new and similarity(x.text, wanted.text) > 0.5))
            ]
        elif holding := [
            x
            for x in spare
            if any(
                self.scene.parents.get(cast.get(self.reference.numbers[c], x)) is x
                for c in self.reference.after.children(wanted)
            )
        ]:
            return holding[0]
        elif not is_new or (isinstance(wanted, Picture) and not wanted.pictorial):
            return None
        centre = self.expected_box(number).centre

        def cost(thing: Thing) -> float:
            shared = len(joined & {end.target for end in self.scene.ends[thing]}) if isinstance(thing, Edge) else 0
            return math.dist(thing.box.centre, centre) / self.scene.em - MEANT * (shared + isinstance(thing, Label))

        return next((x for x in sorted(spare, key=cost) if cost(x) < MEANT), None)


def _is_unread(thing: Thing) -> bool:
    return not thing.sure if isinstance(thing, Label) else isinstance(thing, Picture) and not thing.pictorial
