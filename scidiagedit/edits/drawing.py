"""Scenes drawn over their figures, for a reader who doubts how they were read and matched."""

from collections.abc import Mapping

import shapely
from PIL import Image, ImageDraw, ImageFont

from scidiagedit.core.pictures import png_bytes
from scidiagedit.edits.revision import Revision
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene

COLOURS = {Label: "#1a8f3c", Node: "#1f5fd6", Edge: "#e07b00", Picture: "#b02fc4"}
MARKED = "#e0001b"
# How much of the figure's own ink is left, so that what is drawn over it stands out.
FADED = 0.45
GAP = 20
KEY = "Matched objects share a number. A large dot is a head, and a hollow dot a loose end."


def draw_scene(scene: Scene, numbers: Mapping[Thing, str], marked: frozenset[Thing] = frozenset()) -> Image.Image:
    """Each object is outlined in the colour of its kind, or in red if it is `marked`, and has its number beside it."""
    page = Image.blend(Image.new("RGB", (scene.width, scene.height), "white"), Image.fromarray(scene.picture), FADED)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(11)
    for thing in sorted(scene.things, key=marked.__contains__):
        colour = MARKED if thing in marked else COLOURS[type(thing)]
        for part in shapely.get_parts(thing.geometry):
            pen.line(
                shapely.get_coordinates(part).ravel().tolist(),
                colour,
                2 if thing in marked else 1 + isinstance(thing, Edge),
            )
        if isinstance(thing, Edge):
            for end, point in zip(scene.ends[thing], (thing.route[0], thing.route[-1]), strict=True):
                pen.circle(point, 5 if end.headed else 2.5, colour if end.target else "white", colour)
        if number := numbers.get(thing):
            corner = thing.route[len(thing.route) // 2 - 1] if isinstance(thing, Edge) else thing.box[:2]
            pen.text(corner, number, colour, font, anchor="lb", stroke_width=1, stroke_fill="white")
    return page


def draw_revision(revision: Revision) -> bytes:
    """A PNG of both scenes. Matched objects have the same number, and those that differ are red."""
    roles = revision.reference.roles
    matched = (role for role in roles if role.before and role.after)
    numbers = {
        thing: str(at) for at, role in enumerate(matched, start=1) for thing in (role.before, role.after) if thing
    }
    differing = {at for at, _ in revision.open} | {at for edit in revision.edits for at in edit.roles}
    marked = frozenset(thing for at in differing for thing in (roles[at].before, roles[at].after) if thing)
    before, after = (draw_scene(scene, numbers, marked) for scene in (revision.before, revision.after))
    corner = (0, before.height + GAP) if before.width > before.height else (before.width + GAP, 0)
    size = max(before.width, corner[0] + after.width), max(before.height, corner[1] + after.height) + 2 * GAP
    sheet = Image.new("RGB", size, "#e8e8e8")
    sheet.paste(before)
    sheet.paste(after, corner)
    pen, font, left = ImageDraw.Draw(sheet), ImageFont.load_default(15), GAP / 2
    for words, colour in (
        *((kind.__name__.lower(), colour) for kind, colour in COLOURS.items()),
        ("differs", MARKED),
        (KEY, "black"),
    ):
        pen.text((left, size[1] - GAP), words, colour, font, anchor="lm")
        left += pen.textlength(words, font) + GAP
    return png_bytes(sheet)
