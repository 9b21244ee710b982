"""Fraction models: bars, circles and grids that are divided into parts, and sets of like things."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from scidiagedit.core.files import Record
from scidiagedit.core.phrases import counted
from scidiagedit.draw.measure.marks import WHITE, is_paper
from scidiagedit.draw.measure.regions import Whole, box_of, own_box, read_wholes, rows_of
from scidiagedit.draw.measure.shapes import ColourName, are_equal, families_named
from scidiagedit.draw.measure.sketch import Count, Measure, Sketch, Unreadable, Wrong, listed, require_one
from scidiagedit.geometry.colours import Colour, distance, family, lab

# The largest of equal parts over the smallest. Areas are counted in pixels, and curves are flattened.
EQUAL_AREAS = 1.07
# CIELAB distance between two colours that read as one.
SAME_COLOUR = 8
# CIELAB lightness.
PALE = 80


class Divided(Record):
    parts: Annotated[Count, Field(ge=1)]
    shaded: Count | None = None

    @model_validator(mode="after")
    def _shades_what_it_has(self) -> Self:
        if (self.shaded or 0) > self.parts:
            raise ValueError("a whole cannot have more shaded parts than parts. List each whole")
        return self


class Parts(Measure):
    measure: Literal["parts"]
    wholes: Annotated[tuple[Divided, ...], Field(min_length=1)]
    colour: ColourName | None = None
    equal: bool = True
    same_size: bool = False
    in_order: bool = False

    @property
    def wanted(self) -> str:
        noun, shade = "equal part" if self.equal else "part", f"shaded {self.colour or ''}".strip()
        each = (
            f"a whole in {counted(whole.parts, noun)}" + ("" if whole.shaded is None else f", {whole.shaded} {shade}")
            for whole in self.wholes
        )
        return ("; then " if self.in_order else "; ").join(each) + ("; all of one size" if self.same_size else "")

    def check(self, sketch: Sketch) -> None:
        readings = list(self._readings(read_wholes(sketch)))
        if not readings:
            raise Unreadable("no lines that enclose an area were found")
        fitting = [wholes for wholes in readings if len(wholes) == len(self.wholes)]
        if fitting:
            require_one(fitting, self._faults)
            return
        found = readings[0]
        if len(found) > len(self.wholes) and {w.parts for w in self.wholes} <= {len(whole) for whole in found}:
            raise Unreadable("there are more divided shapes than the description names")
        sizes = listed(counted(len(whole), "part") for whole in found)
        raise Wrong(f"there {'is' if len(found) == 1 else 'are'} {counted(len(found), 'whole')}, of {sizes}")

    def _readings(self, wholes: list[Whole]) -> Iterator[list[Whole]]:
        """The ways to see wholes in the drawing, the plainest first."""
        divided = [whole for whole in wholes if len(whole) > 1]
        single = [whole for whole in wholes if len(whole) == 1 and not _frames_or_fills(whole, wholes)]
        if divided:
            with_single = any(whole.parts == 1 for whole in self.wholes)
            plain = [whole for whole in wholes if whole in divided or (with_single and whole in single)]
            yield plain
            # Bars that touch, as in a fraction wall.
            if all(part.is_rectangle for whole in divided for part in whole):
                yield [row for whole in plain for row in rows_of(whole, own_box)]
        elif single:
            # Parts with gaps between them, or a set of things.
            rows = rows_of([whole[0] for whole in single], own_box)
            yield [tuple(part for row in rows for part in row)]
            yield rows

    def _faults(self, wholes: list[Whole]) -> Iterator[str]:
        wholes = [whole for row in rows_of(wholes, box_of) for whole in row]
        shading = self._shading([part.colour for whole in wholes for part in whole])
        found = [(len(whole), sum(part.colour in shading for part in whole), n) for n, whole in enumerate(wholes)]
        wanted = list(self.wholes)
        if not self.in_order:
            found.sort()
            wanted.sort(key=lambda whole: (whole.parts, whole.shaded or 0))
        for (parts, shaded, place), want in zip(found, wanted, strict=True):
            name = "the whole" if len(wholes) == 1 else f"whole {place + 1} in reading order"
            areas = [part.area for part in wholes[place]]
            if parts != want.parts:
                yield f"{name} shows {counted(parts, 'part')}, not {want.parts} (shading may hide or add a line)"
            elif want.shaded not in (None, shaded):
                yield f"{name} has {shaded} shaded {self.colour or ''}".strip() + f", not {want.shaded}"
            elif self.equal and max(areas) > EQUAL_AREAS * min(areas):
                large, small = (areas.index(area) + 1 for area in (max(areas), min(areas)))
                ratio = max(areas) / min(areas)
                yield f"the parts of {name} are not equal: part {large} is {ratio:.2f} times the size of part {small}"
        widths = [box_of(whole).width for whole in wholes]
        if self.same_size and not (are_equal(widths) and are_equal([box_of(whole).height for whole in wholes])):
            sizes = (f"{box.width / max(widths):.2f} by {box.height / max(widths):.2f}" for box in map(box_of, wholes))
            yield f"the wholes differ in size: they are {listed(sizes)}, with the widest as 1"

    def _shading(self, colours: Sequence[Colour]) -> set[Colour]:
        """The colours that count as shaded."""
        tints = [colour for colour in colours if not is_paper(colour)]
        if self.colour:
            names = families_named(self.colour, tints)
            tints = [colour for colour in tints if family(colour) in names]
        if not tints or len(tints) < len(colours):
            return set(tints)
        # With no white part, the palest colour is the ground: a pizza's crust, or a light grey bar.
        ground = min(tints, key=lambda colour: distance(colour, WHITE))
        others = {colour for colour in tints if distance(colour, ground) > SAME_COLOUR}
        if not others:
            # One pale colour throughout is a ground or a shading, whichever the description calls for.
            return set() if lab(ground)[0] > PALE and not any(whole.shaded for whole in self.wholes) else set(tints)
        is_a_shading = family(ground) not in ("grey", *map(family, others))
        return set(tints) if is_a_shading and all(whole.shaded == whole.parts for whole in self.wholes) else others


def _frames_or_fills(whole: Whole, wholes: Sequence[Whole]) -> bool:
    """A frame around other things, or a counter in a cell of a divided whole."""
    box = box_of(whole)
    others = [(box_of(other), len(other)) for other in wholes if other is not whole]
    return any(box.contains(other) or (parts > 1 and other.contains(box)) for other, parts in others)
