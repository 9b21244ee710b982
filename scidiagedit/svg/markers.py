"""Markers drawn out as ordinary groups. CairoSVG scales, clips and turns many arrowheads wrongly."""

import copy
import math

from scidiagedit.geometry.box import Point
from scidiagedit.svg.document import LOCAL_URL, SVG, Element, by_id, elements
from scidiagedit.svg.paths import points_of
from scidiagedit.svg.typeset import inherited
from scidiagedit.svg.units import length, numbers

# An attribute of each group that stands for a marker.
MARKER = "data-marker"

_LINES = tuple(f"{SVG}{name}" for name in ("path", "line", "polyline", "polygon"))
_ENDS = ("marker-start", "marker-end")
# A marker inherits from where it is defined, not from the line that it is put on.
_INITIAL = {"fill": "black", "stroke": "none", "stroke-width": "1", "stroke-dasharray": "none"}
_INITIAL |= dict.fromkeys(("fill-opacity", "stroke-opacity"), "1") | dict.fromkeys(_ENDS, "none")


def expand_markers(root: Element) -> None:
    """Replace the markers at the ends of each line of a prepared tree."""
    ids = by_id(root)
    for line in list(root.iter(*_LINES)):
        markers = {end: ids.get(found[1]) for end in _ENDS if (found := LOCAL_URL.search(inherited(line, end)))}
        points = list(dict.fromkeys(points_of(line))) if markers else []
        for end, marker in markers.items():
            line.set(end, "none")
            if marker is None or marker.tag != f"{SVG}marker" or len(points) < 2 or line.get("display") == "none":
                continue
            (x0, y0), (x1, y1) = points[:2] if end == "marker-start" else points[-2:]
            angle = math.degrees(math.atan2(y1 - y0, x1 - x0))
            orient = marker.get("orient", "0")
            if not orient.startswith("auto"):
                angle = next(iter(numbers(orient)), 0)
            elif orient == "auto-start-reverse" and end == "marker-start":
                angle += 180
            line.addnext(_group(marker, line, (x0, y0) if end == "marker-start" else (x1, y1), angle))


def _group(marker: Element, line: Element, at: Point, angle: float) -> Element:
    scale = 1 if marker.get("markerUnits") == "userSpaceOnUse" else length(inherited(line, "stroke-width", "1")) or 0
    box = numbers(marker.get("viewBox"))
    if len(box) == 4 and min(box[2:]) > 0:
        width, height = (length(marker.get(name)) or 3 for name in ("markerWidth", "markerHeight"))
        scale *= min(width / box[2], height / box[3])
    x, y = (length(marker.get(name)) or 0 for name in ("refX", "refY"))
    place = f"translate({at[0]} {at[1]}) rotate({angle}) scale({scale or 1e-9}) translate({-x} {-y})"
    group = line.makeelement(f"{SVG}g", {name: inherited(marker, name, value) for name, value in _INITIAL.items()})
    group.attrib.update({"transform": f"{line.get('transform', '')} {place}", "opacity": line.get("opacity", "1")})
    group.set(MARKER, "")
    group.extend(map(copy.deepcopy, marker))
    for part in elements(group):
        for name in ("fill", "stroke"):
            if (paint := part.get(name, "")).startswith("context-"):
                source = paint.removeprefix("context-")
                part.set(name, inherited(line, source, _INITIAL.get(source, "none")))
    return group
