"""The faults that the score counts, each with its elements, its place and a remedy."""

from collections.abc import Iterator

from scidiagedit.geometry.box import Box
from scidiagedit.scene import faults
from scidiagedit.scene.lint.page import Page, Suspect, furthest_beyond, named
from scidiagedit.scene.objects import Edge, Label, Node, Thing

MESSAGES: dict[faults.Kind, str] = {
    "overflow": "{0} runs {beyond}past the {side} edge of {1}. Enlarge the box, or wrap, move or shrink the text.",
    "overlap": "{0} overlaps {1} at {place}. Move one of them, or shorten or wrap it.",
    "obscured": "{0} is crossed by a line or an outline, or is covered. Give it room, or move what lies on it.",
    "collision": "{0} collides with {1} at {place}. Move them apart.",
    "run_through": "{0} runs through {1} at {place}. Lead it around.",
    "loose_arrow": "{0} ends at {place}, where there is nothing. Extend it to its target, or remove it.",
    "cut_off": "{0} is cut off at the edge of the canvas. Move it in, shorten or wrap it, or enlarge the viewBox.",
}


def untidiness(page: Page) -> Iterator[Suspect]:
    for fault in (*faults.faults(page.scene), *_leaving(page)):
        if any(getattr(thing, "traced", False) for thing in fault.things):
            continue  # tracing may have cut it short
        side, beyond = furthest_beyond(fault.things[0].box, fault.things[-1].box)
        message = MESSAGES[fault.kind].format(
            *(called(thing, page) for thing in fault.things),
            place=page.place(fault.box.centre),
            side=side,
            beyond=f"{page.units(beyond)} " if beyond > 0 else "",
        )
        ids = (name for thing in fault.things for name in thing.ids[:1])
        kind = "off_canvas" if fault.kind == "cut_off" else fault.kind
        finding = page.finding(kind, ids, message[0].upper() + message[1:], fault.box)
        yield Suspect(finding, fault.things, fault.amount, _may_be_meant(fault, page))


def _may_be_meant(fault: faults.Fault, page: Page) -> bool:
    """A box that no line joins may stand on one: as its label, as a gain, or as a legend on a grid."""
    if fault.kind == "run_through":
        return not page.scene.edges_at(fault.things[1])
    return fault.kind == "collision" and _is_one_drawing(fault, page)


def _is_one_drawing(collision: faults.Fault, page: Page) -> bool:
    """A stack, a badge, a cylinder and a port on a frame are shapes on each other. Two unlike boxes are not."""
    shapes = [x for x in collision.things if isinstance(x, Node) and not page.scene.is_frame(x)]
    fills = {x.fill for x in shapes if x.stroke and x.form in ("rectangle", "rounded")}
    return len(fills) < 2 and sum(bool(page.scene.captions(x)) for x in shapes) < 2


def _leaving(page: Page) -> Iterator[faults.Fault]:
    """The scene has an arrow whose head is off the canvas as a plain line."""
    headed = {each.id for each in page.drawn if each.style.get("marker-end", "none") != "none"}
    for edge in page.scene.edges:
        if not page.scene.canvas.holds(tip := edge.route[-1]) and not headed.isdisjoint(edge.ids):
            yield faults.Fault("loose_arrow", (edge,), Box(*tip, *tip).grown(page.scene.em), 1)


def called(thing: Thing, page: Page) -> str:
    name = thing.ids[0] if thing.ids else f"at {page.place(thing.box.centre)}"
    if isinstance(thing, Label):
        return named(thing.text, name)
    if isinstance(thing, Edge):
        return f"the {'arrow' if thing.heads else 'line'} {name}"
    return f"the {'shape' if isinstance(thing, Node) else 'picture'} {name}"
