"""A figure's visible structure as code. It is made from the scene, so no comment, id or hidden text is in it."""

import json
from collections.abc import Callable, Sequence
from typing import TypeVar

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour, name, to_hex
from scidiagedit.scene.objects import Edge, Label, Node
from scidiagedit.scene.scene import Scene

Element = TypeVar("Element", Label, Node, Edge)

# A scatter plot has thousands of marks. The largest of each kind carry the structure, and fit a small context.
MOST_OF_A_KIND = 200
# Enough to follow an elbow or a curve.
MOST_POINTS = 6


def describe(scene: Scene) -> str:
    """JSON Lines, with each kind of element in reading order."""
    rows: list[dict[str, object]] = [
        {"canvas": _box(scene.canvas)},
        *_listed(scene.labels, _label, "labels"),
        *_listed(scene.nodes, _node, "shapes"),
        *_listed(scene.edges, _edge, "lines"),
    ]
    for picture in scene.pictures[:MOST_OF_A_KIND]:
        rows.append({"picture": _box(picture.box)})
    present = ({key: value for key, value in row.items() if value} for row in rows)
    return "\n".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in present)


def _listed(
    elements: Sequence[Element], row: Callable[[Element], dict[str, object]], plural: str
) -> list[dict[str, object]]:
    largest = sorted(elements, key=lambda each: -(each.box.width + each.box.height))[:MOST_OF_A_KIND]
    rows: list[dict[str, object]] = [
        row(each) for each in sorted(largest, key=lambda each: (round(each.box.y0), each.box.x0))
    ]
    left_out = len(elements) - len(largest)
    return [*rows, {f"smaller_{plural}_not_listed": left_out}] if left_out else rows


def _label(label: Label) -> dict[str, object]:
    line = label.main
    style = {"size": round(line.size), "colour": _colour(line.colour), "bold": line.bold, "angle": round(line.angle)}
    return {"text": label.text, "box": _box(label.box), **style}


def _node(node: Node) -> dict[str, object]:
    paint = {
        "fill": _colour(node.fill if node.filled else None),
        "outline": _colour(node.stroke),
        "dashed": node.dashed,
    }
    return {"shape": node.form, "box": _box(node.box), **paint}


def _edge(edge: Edge) -> dict[str, object]:
    last = len(edge.route) - 1
    steps = sorted({round(last * step / (MOST_POINTS - 1)) for step in range(MOST_POINTS)})
    points = [[round(value) for value in edge.route[step]] for step in steps]
    kind = ("line_through", "arrow_from_tail_to_head", "two_headed_arrow_through")[edge.heads]
    return {kind: points, "colour": _colour(edge.stroke), "dashed": edge.dashed}


def _box(box: Box) -> list[int]:
    return [round(edge) for edge in box]


def _colour(colour: Colour | None) -> str | None:
    return None if colour is None else f"{name(colour)} {to_hex(colour)}"
