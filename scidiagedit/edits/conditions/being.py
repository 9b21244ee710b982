"""That an object is there or gone, and what it is like."""

import math
from collections.abc import Iterable, Iterator
from typing import Literal

from scidiagedit.edits.comparison import Comparison
from scidiagedit.edits.conditions.base import Condition, Finding, missing, named
from scidiagedit.edits.output import Output
from scidiagedit.edits.reference import Fact, Reference, Role
from scidiagedit.edits.traits import (
    OF_WORDS,
    Trait,
    differing,
    growth,
    is_mixed,
    is_rough,
    other_ink,
    points_another_way,
)
from scidiagedit.edits.words import capital, form_noun, mention, state
from scidiagedit.geometry import colours
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.alignment import onto
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.spelling import shared_words
from scidiagedit.scene.witness import look_alike, share_changed

# In CIE76. A colour this near to the author's will do; so will one of the same name, up to the second distance.
CLOSE, NAMESAKE = 12.0, 45.0
# A change of size is made if it goes the right way, by between these shares of the author's.
LEAST_CHANGE, MOST_CHANGE = 0.35, 3.0
# If less than this share of the things that stay is left, nothing was removed: the figure is another one.
STILL_THIS_FIGURE = 0.5


class Present(Condition):
    kind: Literal["present"] = "present"

    def effect(self) -> Iterable[Fact]:
        return [(role, "new") for role in self.roles]

    def expected(self, reference: Reference) -> str:
        return (
            f"{capital(named(self.roles[0], reference))} is there{', with what belongs to it' * (len(self.roles) > 1)}."
        )

    def failures(self, output: Output) -> Iterator[Finding]:
        return (missing(role, output) for role in self.roles if output.box(role) is None)


class Gone(Condition):
    kind: Literal["gone"] = "gone"

    def effect(self) -> Iterable[Fact]:
        return [(role, "gone") for role in self.roles]

    def expected(self, reference: Reference) -> str:
        return f"{self.subject(reference)} is gone."

    def failures(self, output: Output) -> Iterator[Finding]:
        if output.is_the_authors:
            return
        staying = [at for at, role in enumerate(output.reference.roles) if role.before and role.after]
        if sum(output.box(at) is not None for at in staying) < STILL_THIS_FIGURE * len(staying):
            yield Finding("Most of the figure is gone with it.", output.scene.canvas)
        for number in self.roles:
            thing, left = output.reference.roles[number].thing, output.cast.get(number)
            if left in output.with_after.misread:
                continue
            if left or (thing in output.with_before.misread and self._is_unaccounted(number, output)):
                yield Finding(
                    f"{capital(mention(thing, output.reference.before))} is still there.", output.place(number)
                )

    @staticmethod
    def _is_unaccounted(number: int, output: Output) -> bool:
        return any(thing.box.overlap(output.expected_box(number)) for thing in output.with_after.new)


class Has(Condition):
    """The objects are like the author's in one trait, as nearly as a sentence can ask."""

    kind: Literal["has"] = "has"
    trait: Trait
    roughly: bool = False
    """For a form: a box will do whatever its corners."""

    def effect(self) -> Iterable[Fact]:
        return [(role, self.trait) for role in self.roles]

    def expected(self, reference: Reference) -> str:
        role = reference.roles[self.roles[0]]
        if self.trait == "text" and role.before:
            old = mention(role.before, reference.before)
            return f"The label that read {old} {state(role.thing, 'text', reference.after)}."
        if self.trait == "text":
            return f"A new label {state(role.thing, 'text', reference.after)}."
        if self.trait == "look":
            return f"{self.subject(reference)} is the supplied picture."
        if self.trait in ("size", "width"):
            return f"{self.subject(reference)} has changed in {self.trait.replace('width', 'line width')} as asked."
        return f"{self.subject(reference)} {state(role.thing, self.trait, reference.after)}."

    def failures(self, output: Output) -> Iterator[Finding]:
        for number in self.roles:
            role, thing = output.reference.roles[number], output.cast.get(number)
            if thing is None:
                yield from [] if output.is_inked(number) else [missing(number, output)]
            elif self.trait == "text" and output.is_left_behind(number):
                yield Finding("The old words are still there too.", thing.box)
            elif self.trait == "text" and _is_elsewhere(role, thing, output):
                yield Finding("Those words are somewhere else.", thing.box)
            elif not self._holds(role, thing, output):
                subject = "The label there" if self.trait == "text" else capital(mention(thing, output.scene))
                yield Finding(f"{subject} {state(thing, self.trait, output.scene)}.", thing.box)

    def _holds(self, role: Role, thing: Thing, output: Output) -> bool:
        wanted, found = role.thing, output.with_after
        if role.before and is_rough(thing) and self._is_of_some_words(role):
            return _unlike(wanted, thing, found) < _unlike(role.before, thing, output.with_before)
        if self.trait in ("fill", "layers") and _has_an_odd_face(wanted, thing):
            return False
        is_like = found.pairs.get(wanted) is thing and self.trait not in found.changed.get(wanted, ())
        if is_like and not self._is_too_rough(role, thing, output):
            return not self._is_as_before(role, thing) or self.trait not in differing(wanted, thing, found.scale)
        if self.trait in ("size", "width") and role.before:
            return self._has_grown(role.before, wanted, thing, output)
        if self.trait == "stroke" and getattr(thing, "head_colour", None) and not getattr(wanted, "head_colour", None):
            return False
        if self.trait == "colour" and (words := _coloured_words(role, thing)):
            return all(_is_fair(*each, rough=False) for each in words)
        if self.trait in ("fill", "stroke", "colour"):
            return _is_fair(
                _colour(thing, self.trait),
                _colour(wanted, self.trait),
                _colour(role.before, self.trait),
                rough=is_rough(thing) or is_rough(wanted),
            )
        if isinstance(wanted, Picture) and isinstance(thing, Picture):
            # A picture that was touched up still looks much like the old one.
            old, seen = role.before, output.with_before
            is_untouched = old and seen.pairs.get(old) is thing and "look" not in seen.changed.get(old, ())
            return not is_untouched and look_alike(wanted, output.reference.after, thing, output.scene)
        if self.roughly and isinstance(wanted, Node) and isinstance(thing, Node):
            return not points_another_way(wanted, thing) and (
                form_noun(wanted) == form_noun(thing)
                or wanted.form == thing.form
                or "form" not in differing(wanted, thing, 1)
            )
        if self.trait in ("direction", "route") or (self.trait == "font" and is_rough(thing)):
            return self.trait == "font"
        return self.trait not in differing(wanted, thing, found.scale)

    def _is_of_some_words(self, role: Role) -> bool:
        """OCR gives a line one style, so in a raster only the pixels show that of a word."""
        labels = [x for x in (role.before, role.after) if isinstance(x, Label) and x.live]
        return self.trait in OF_WORDS and any(is_mixed(label, self.trait) for label in labels)

    def _is_too_rough(self, role: Role, thing: Thing, output: Output) -> bool:
        """Read from pixels, a size may pass for the author's and for the old one too. Then it must be measured."""
        return (
            self.trait in ("size", "width")
            and role.before is not None
            and is_rough(thing)
            and self.trait not in output.with_before.changed.get(role.before, ())
        )

    def _is_as_before(self, role: Role, thing: Thing) -> bool:
        """A change may be too small for the pixels to show, and still have been left undone."""
        return role.before is not None and self.trait == "text" and self.trait not in differing(role.before, thing, 1)

    def _has_grown(self, old: Thing, wanted: Thing, thing: Thing, output: Output) -> bool:
        scale = output.with_before.scale
        asked = _ratios(old, wanted, output.reference.scale, self.trait)
        made = _ratios(old, thing, scale, self.trait)
        largest = max(abs(math.log(ratio)) for ratio in asked)
        shares = (
            math.log(got) / math.log(want)
            for got, want in zip(made, asked, strict=True)
            if abs(math.log(want)) > 0.6 * largest
        )
        return all(LEAST_CHANGE < share < MOST_CHANGE for share in shares)


def _has_an_odd_face(wanted: Thing, thing: Thing) -> bool:
    """The faces behind the front one are of the author's hue, or of the front's."""
    if not (isinstance(wanted, Node) and isinstance(thing, Node) and wanted.facets):
        return False
    fair = (thing.fill, *wanted.facets)
    return any(
        all(colours.distance(x, y) > CLOSE and colours.family(x) != colours.family(y) for y in fair)
        for x in thing.facets
    )


def _unlike(model: Thing, thing: Thing, view: Comparison) -> float:
    return share_changed(model, view.a, view.b, [*view.matching.frames_at(model), onto(model.box, thing.box)])


def _is_elsewhere(role: Role, label: Thing, output: Output) -> bool:
    """New words take the place of the old, or the place that the author gave them."""
    has_strayed = any(shift.flips and role.after in shift.things for shift in output.with_after.shifts)
    return bool(role.before and has_strayed and output.with_before.pairs.get(role.before) is not label)


def _ratios(old: Thing, new: Thing, scale: float, trait: Trait) -> tuple[float, ...]:
    if trait == "width" and isinstance(old, Node | Edge) and isinstance(new, Node | Edge):
        return (max(new.width, 0.05) / (scale * max(old.width, 0.05)),)
    return growth(old, new, scale)


def _colour(thing: Thing | None, trait: Trait) -> Colour | None:
    colour: Colour | None = thing.main.colour if isinstance(thing, Label) else getattr(thing, trait, None)
    return colour


def _coloured_words(role: Role, label: Thing) -> list[tuple[Colour, Colour, Colour | None]]:
    """Where words differ in colour: of each, what it has, what it is to have, and what it had if that is another."""
    wanted, old = role.thing, role.before
    if not (isinstance(wanted, Label) and isinstance(label, Label) and wanted.live and label.live):
        return []
    if not (is_mixed(label, "colour") or is_mixed(wanted, "colour")) or (old is None and is_mixed(wanted, "colour")):
        return []
    had = {x: was.colour for x, was in shared_words(old, wanted).items()} if isinstance(old, Label) else {}
    return [
        (got.colour, x.colour, had[x] if x in had and other_ink(had[x], x.colour, rough=False) else None)
        for x, got in shared_words(label, wanted).items()
        if any(map(str.isalnum, x.glyphs))
    ]


def _is_fair(got: Colour | None, wanted: Colour | None, old: Colour | None, *, rough: bool) -> bool:
    if got is None or wanted is None:
        return got is wanted
    gap = colours.distance(got, wanted)
    is_near = (
        gap < CLOSE
        or (gap < NAMESAKE and colours.name(got) == colours.name(wanted))
        or (rough and not other_ink(got, wanted, rough=True) and colours.family(got) == colours.family(wanted))
    )
    return is_near and (old is None or gap < colours.distance(got, old))
