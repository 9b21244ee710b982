"""The stored form of a task's two scenes. Geometry is in pixels of its input and target pictures."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field

from scidiagedit.core.files import Record
from scidiagedit.edits.liveness import Liveness
from scidiagedit.edits.reference import Reference, Role
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.colours import Colour
from scidiagedit.geometry.forms import Form
from scidiagedit.scene.ink import Pixels
from scidiagedit.scene.objects import Edge, Font, Label, Line, Node, Picture, Span, Thing
from scidiagedit.scene.scene import Scene


class StoredLine(Record):
    text: str
    glyphs: str
    box: Box
    size: float
    colour: Colour
    background: Colour
    angle: float = 0.0
    bold: bool = False
    stem: float = 0.0
    italic: bool = False
    font: Font | None = None
    live: bool = True
    spans: tuple[tuple[float, float, Colour, bool, bool], ...] = ()
    """Of each word: where it starts and ends along the line, its colour, and whether it is bold and italic."""
    sure: bool = True
    obscured: float = 0.0
    cut_off: bool = False

    def line(self) -> Line:
        return replace(Line(**dict(self)), spans=tuple(map(Span._make, self.spans)))


class StoredLabel(Record):
    lines: tuple[StoredLine, ...]


class StoredNode(Record):
    outline: tuple[Point, ...]
    form: Form
    fill: Colour
    filled: bool
    stroke: Colour | None
    width: float = 0.0
    dashed: bool = False
    traced: bool = False
    facets: tuple[Colour, ...] = ()


class StoredEdge(Record):
    route: tuple[Point, ...]
    heads: Literal[0, 1, 2]
    stroke: Colour
    width: float
    dashed: bool = False
    block: bool = False
    spread: float = 0.0
    head_colour: Colour | None = None
    traced: bool = False


class StoredPicture(Record):
    outline: tuple[Point, ...]
    pictorial: bool
    source: str = ""


class StoredScene(Record):
    """Its objects are numbered in the order labels, nodes, pictures, edges."""

    labels: tuple[StoredLabel, ...]
    nodes: tuple[StoredNode, ...]
    pictures: tuple[StoredPicture, ...]
    edges: tuple[StoredEdge, ...]
    rasters: tuple[Box, ...]
    grain: float = 1.0

    def scene(self, picture: Pixels) -> Scene:
        labels = tuple(Label(tuple(line.line() for line in label.lines)) for label in self.labels)
        nodes, edges = tuple(Node(**dict(x)) for x in self.nodes), tuple(Edge(**dict(x)) for x in self.edges)
        return Scene(
            picture, labels, nodes, edges, tuple(Picture(**dict(x)) for x in self.pictures), self.rasters, self.grain
        )


class Landmarks(Record):
    before: StoredScene
    after: StoredScene
    roles: tuple[tuple[int | None, int | None, bool], ...]
    """For each object, its number in each scene, and whether its ink is in both though only one scene has it."""
    scale: Annotated[float, Field(gt=0)]
    live: tuple[int, float]
    """The live characters and the share of vectors that both figures have."""

    @classmethod
    def of(cls, reference: Reference, live: Liveness) -> Self:
        scenes = reference.before, reference.after
        numbers: dict[Thing | None, int] = {thing: at for scene in scenes for at, thing in enumerate(scene.things)}
        before, after = (StoredScene.model_validate(scene, from_attributes=True) for scene in scenes)
        roles = tuple((numbers.get(role.before), numbers.get(role.after), role.steady) for role in reference.roles)
        return cls(before=before, after=after, roles=roles, scale=reference.scale, live=(live.characters, live.vectors))

    def reference(self, input_picture: Pixels, target_picture: Pixels) -> Reference:
        before, after = self.before.scene(input_picture), self.after.scene(target_picture)
        roles = (
            Role(None if old is None else before.things[old], None if new is None else after.things[new], steady)
            for old, new, steady in self.roles
        )
        return Reference(before, after, tuple(roles), self.scale)

    def texts(self) -> list[str]:
        lines = (line for scene in (self.before, self.after) for label in scene.labels for line in label.lines)
        return [text for line in lines for text in (line.text, line.glyphs)]
