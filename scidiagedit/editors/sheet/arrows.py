"""Arrows: what they join, and drawing one along a new course in the manner of an old one."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

import numpy as np
import shapely
from fontTools.misc.transform import Identity, Transform
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.sheet.markup import number, part_name, path_data, set_style
from scidiagedit.editors.sheet.routes import Ground, Shape, Terminal, is_square, route
from scidiagedit.editors.sheet.sheet import Sheet
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.edits.reliability import TOUCHING, is_bent, joins_boxes
from scidiagedit.geometry.box import Point
from scidiagedit.geometry.colours import distance, to_hex
from scidiagedit.geometry.paths import (
    Points,
    Vector,
    along_and_aside,
    as_points,
    distances_along,
    heading,
    points_at,
    transformed,
    unit,
)
from scidiagedit.scene.ends import JUNCTION, REACH
from scidiagedit.scene.marks import SAME_INK, Mark, Patch, Stroke
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.rims import SLACK
from scidiagedit.scene.sampling import inked_along
from scidiagedit.scene.walk import paint
from scidiagedit.svg.document import SVG, name_of
from scidiagedit.svg.markers import MARKER
from scidiagedit.svg.typeset import inherited
from scidiagedit.svg.units import numbers

# Dash and gap, in widths of the line, where the figure has none to copy.
DASHES = (4, 3)
# A dash no longer than this many widths is a dot.
DOT = 1.5
# A stroke under a line is a halo or a band if it is this many times as wide.
BAND = 1.8
# In widths of its pen, for a head of the usual sharpness.
MITRE = 1.0
# The straight stretch that a head needs, in its spreads.
HEAD_ROOM = 3.5


def joined(survey: Survey, edge: Edge) -> list[Thing | None]:
    """What its start and its end touch: an object, the line that it branches from, or nothing."""
    if edge in survey.details:
        return [None, None]
    ends: list[Thing | None] = []
    for line, end in zip((edge.points[::-1], edge.points), survey.scene.ends[edge], strict=True):
        point, em = tuple(line[-1]), survey.scene.em
        near = (x for x in survey.scene.edges if x is not edge and x.box.grown(SLACK + edge.width).holds(point))
        hosts = (x for x in near if shapely.dwithin(x.geometry, shapely.Point(point), JUNCTION + edge.width))
        target = end.target if end.target in survey.things and end.point == point else None
        # An axis passes by a bar, and does not lead to it.
        ahead = shapely.LineString([line[-1], line[-1] + heading(line, em / 2) * REACH * em])
        if isinstance(target, Node) and not edge.heads and not target.geometry.intersects(ahead):
            target = target if target.geometry.distance(shapely.Point(point)) < TOUCHING * em else None
        ends.append(target or next(hosts, None))
    # Words at the end of a rule are its caption, and are not joined to it.
    is_rule = not edge.heads and None in ends
    return [None if is_rule and isinstance(x, Label) else x for x in ends]


def head_of(survey: Survey, edge: Edge, end: int = -1) -> list[Mark]:
    """The marks of its head at that end (0 or -1). There are none if the head is only a swelling of the line."""
    tip, reach = shapely.Point(edge.route[end]), edge.spread + edge.width + 1
    course = heading(edge.points if end else edge.points[::-1], 2 * reach)

    def is_part(mark: Mark) -> bool:
        points = shapely.points(mark.points)
        across = along_and_aside(mark.points, edge.points[end], course)[1]
        aside = min(shapely.distance(edge.geometry, points).max(), np.abs(across).max())
        is_beside = max(edge.width / 2 + 0.5, 0.4 * edge.spread) < aside < 1.3 * reach
        is_near = tip.distance(mark.geometry) < SLACK + 2 * edge.width and shapely.dwithin(tip, points, 6 * reach).all()
        is_swelling = isinstance(mark, Stroke) and mark.thinned and across[0] * across[-1] > -((reach / 3) ** 2)
        return bool(is_beside and is_near and not is_swelling)

    return list(filter(is_part, survey.marks(*edge.ids))) if edge.heads > (end == 0) else []


def head_areas(survey: Survey, edge: Edge, line: BaseGeometry) -> list[BaseGeometry]:
    """Where its heads are if it runs along that line, less the tips, at which arrows may meet."""
    if edge.block or not edge.heads:
        return []
    ways = [shapely.LineString(shapely.get_coordinates(line)[::way]) for way in (-1, 1)][: edge.heads]
    if edge in survey.barred:
        return [substring(ways[0], 0, 1).buffer(edge.spread, cap_style="flat")]
    corners = (point for mark in head_of(survey, edge) for point in mark.points)
    length = max((math.dist(point, edge.route[-1]) for point in corners), default=2 * edge.spread)
    return [substring(way, 0.6 * length, 0.85 * length).buffer(edge.spread / 2) for way in ways]


def bands_of(survey: Survey, edge: Edge) -> list[Stroke]:
    """Any halo or broader line that lies under it."""
    strokes = (mark for mark in survey.marks(*survey.parts(edge)) if isinstance(mark, Stroke))
    return [x for x in strokes if x.width > BAND * edge.width and x.length > edge.geometry.length / 2]


def dashes(sheet: Sheet, like: Node | Edge) -> str:
    """Its own pattern, or the figure's, for a line of its width."""
    for thing in (x for x in (like, *sheet.scene.edges, *sheet.scene.nodes) if x.dashed):
        # Another's dots are not what was asked for.
        if (pattern := _pattern_of(thing, sheet.survey)) and (thing.ids == like.ids or pattern[0] > DOT * thing.width):
            pattern = [each * like.width / (thing.width or 1) for each in pattern]
            break
    else:
        pattern = [each * max(like.width, 1.5) for each in DASHES]
    # A short line must still show a gap beside its heads.
    shaft = max(like.geometry.length - 3 * getattr(like, "spread", 0) * getattr(like, "heads", 0), 3 * like.width)
    return " ".join(sheet.units(each * min(1, shaft / (1.5 * sum(pattern)))) for each in pattern)


def _pattern_of(thing: Node | Edge, survey: Survey) -> list[float]:
    """As it is stated, or as it shows where each dash is drawn by itself."""
    for drawn in (survey.leaves[name][0] for name in survey.own(thing)):
        if any(pattern := numbers(drawn.style.get("stroke-dasharray"))):
            return [each * drawn.scale for each in pattern]
    # What is being given another course is not in the picture yet.
    original = next((x for x in survey.scene.edges if x.dashed and x.ids == thing.ids), None)
    inked = inked_along(original, survey.scene.picture).tolist() if original else []
    runs = [(is_dash, len(list(run))) for is_dash, run in groupby(inked)][1:-1]
    return [median(n for is_dash, n in runs if is_dash == kind) for kind in (True, False)] if runs[3:] else []


def draw(sheet: Sheet, like: Edge, look: Edge, name: str, behind: str | None = None) -> None:
    """A line with the route, the heads and the pen of `look`, and the form of head and the shadow of `like`."""
    for core in sheet.survey.marks(*like.ids[:1])[:1]:
        # The scene gives an arrow that lies on a band the pen of the band.
        if isinstance(core, Stroke) and BAND * core.width < like.width:
            stroke = core.colour if look.stroke == like.stroke else look.stroke
            look = replace(look, stroke=stroke, width=look.width * core.width / like.width)
            like = replace(like, stroke=core.colour, width=core.width)
    sheet.taken.add(name)
    points, heads = corners_of(look), list[list[Mark]]()
    for band in bands_of(sheet.survey, like):
        pen = {"stroke": to_hex(band.colour), "stroke-width": sheet.units(band.width)}
        sheet.add_path(points, pen, part_name(name, "band", sheet.taken), behind, closed=False)
    for _ in range(2):
        if look.heads > len(heads):
            marks, depth = _placed_head(sheet.survey, like, look, points)
            corners = distances_along(points)
            end = max(corners[-1] - depth, 0.55 * corners[-1])
            points = points_at(points, [*corners[corners < end], end])
            heads.append(marks)
        points = points[::-1]
    pen = {"stroke": to_hex(look.stroke), "stroke-width": sheet.units(look.width), "stroke-linejoin": "round"}
    paths = [(points, pen | ({"stroke-dasharray": dashes(sheet, look)} if look.dashed else {}), name, False)]
    is_recoloured = look.stroke != like.stroke
    for mark in (mark for marks in heads for mark in marks):
        fill, outline = (mark.fill, mark.stroke) if isinstance(mark, Patch) else (None, mark.colour)
        style = {
            part: to_hex(look.stroke if is_recoloured and distance(colour, like.stroke) < SAME_INK else colour)
            for part, colour in (("fill", fill), ("stroke", outline))
            if colour
        }
        source = sheet.survey.prepared.get(mark.ids[0]) if mark.ids and mark.ids[0] != MARKER else None
        style["stroke-linejoin"] = "miter" if source is None else inherited(source, "stroke-linejoin", "miter")
        style["stroke-miterlimit"] = "4" if source is None else inherited(source, "stroke-miterlimit", "4")
        style["stroke-width"] = sheet.units(mark.width * look.width / like.width)
        paths.append((mark.points, style, part_name(name, "head", sheet.taken), isinstance(mark, Patch)))
    if shadow := sheet.survey.shadow_of(like):
        for points, style, _, closed in paths:
            part = "fill" if "fill" in style else "stroke"
            grey = style | {"stroke": "none", part: shadow.ink.colour, f"{part}-opacity": number(shadow.ink.opacity)}
            sheet.add_path(points + shadow.offset, grey, part_name(name, "shadow", sheet.taken), behind, closed=closed)
    for points, style, own, closed in paths:
        sheet.add_path(points, style, own, behind, closed=closed)


def redraw(sheet: Sheet, looks: Mapping[Edge, Edge | None]) -> None:
    """Each keeps its name and its place in the order of painting, or with None is removed. Lines that one element
    draws together with it are drawn anew as they were."""
    edges = [x for x in (*looks, *sheet.survey.sharers(*looks)) if isinstance(x, Edge)]
    spent = set(sheet.parts(*edges))
    for edge in edges:
        look, parts, name = looks.get(edge, edge), sheet.survey.parts(edge), sheet.survey.names[edge]
        if look and edge.block:
            if len(look.route) > 2 or look.heads != edge.heads:
                raise ItemError("a broad arrow can only be turned and stretched. Draw another with edit-elements.")
            _lay(sheet, edge, look.points)
            spent -= set(parts)
        elif look and _is_as_long(sheet.survey, edge, look):
            sheet.transform(parts, _laid_on(edge, look.points))
            spent -= set(parts)
        elif look and _relay(sheet, edge, look):
            spent -= set(parts)
        elif look:
            draw(sheet, edge, look, name, behind=parts[-1])
    sheet.remove(spent)


def _can_be_kept(survey: Survey, edge: Edge, look: Edge) -> bool:
    """Whether its elements draw nothing else, and differ from that look in their course alone."""
    is_alike = all(getattr(look, key) == getattr(edge, key) for key in ("heads", "stroke", "width", "dashed"))
    return is_alike and not survey.sharers(edge)


def _is_as_long(survey: Survey, edge: Edge, look: Edge) -> bool:
    """Whether it is one filled outline that only needs shifting. No pen would draw its ends and its head alike."""
    if not _can_be_kept(survey, edge, look):
        return False
    was, now = (x.points[-1] - x.points[0] for x in (edge, look))
    is_outline = bool(survey.own(edge)) and not any(survey.paint(name, "stroke") for name in survey.own(edge))
    are_straight = all(x.detour < 0.02 * x.geometry.length for x in (edge, look))
    return bool(is_outline and are_straight and math.dist(was, now) < 0.15 * math.hypot(*was))


def _relay(sheet: Sheet, edge: Edge, look: Edge) -> bool:
    """Whether it is one stroke, with markers at most, that only needed another course."""
    survey, (name, *others) = sheet.survey, sheet.survey.parts(edge)
    drawn, marks = survey.leaves[name][0], survey.marks(name)
    if others or not _can_be_kept(survey, edge, look) or len(marks) != 1 or not paint(drawn.style, "stroke"):
        return False
    if isinstance(marks[0], Patch) or name_of(sheet.source[name]) == "use":
        return False
    own = np.array(survey.points[name])
    way = 1 if math.dist(own[0], edge.route[0]) < math.dist(own[0], edge.route[-1]) else -1
    # A marker may reach past the end of its line.
    before, beyond = (min(math.dist(own[::way][end], edge.route[end]), 3 * edge.spread) for end in (0, -1))
    line = shapely.LineString(corners_of(look))
    points = shapely.get_coordinates(
        substring(line, min(before, line.length / 3), line.length - min(beyond, line.length / 3))
    )
    element = sheet.source[name]
    if name_of(element) != "path":
        # Rules for its old tag no longer reach it.
        set_style(element, {key: value for key, value in drawn.style.items() if key.startswith(("stroke", "marker"))})
    for key in ("x1", "y1", "x2", "y2", "points"):
        element.attrib.pop(key, "")
    element.tag = f"{SVG}path"
    element.set("d", path_data(transformed(points[::way], drawn.transform.inverse())))
    set_style(element, {"fill": "none"})
    return True


def along(edge: Edge, points: Points) -> Edge:
    return replace(edge, route=as_points(points))


def connect(sheet: Sheet, like: Edge, look: Edge, name: str) -> None:
    if like.block or _is_as_long(sheet.survey, like, look):
        copies = sheet.copy(sheet.parts(like), _laid_on(like, look.points), name)
        copies[sheet.survey.names[like]].set("id", name)
    else:
        draw(sheet, like, look, name)


def usual_arrow(survey: Survey, near: Point) -> Edge:
    """The nearest of the figure's commonest kind, or a plain one if it has none."""
    arrows = [x for x in survey.scene.edges if x.heads and x not in survey.barred]
    # Tracing finds arrows in icons and letters too.
    linking = [x for x in arrows if not x.traced or joins_boxes(x, survey.scene)]
    arrows = [x for x in linking if not x.block] or linking
    kinds = [(x.stroke, round(x.width), x.dashed, x.heads) for x in arrows]
    ranked = zip(arrows, kinds, strict=True)
    best = min(ranked, key=lambda x: (-kinds.count(x[1]), x[0].geometry.distance(shapely.Point(near))), default=None)
    return best[0] if best else Edge(((0, 0), (1, 0)), 1, (0, 0, 0), survey.scene.em / 12)


def course(
    survey: Survey,
    ends: Sequence[Terminal],
    like: Edge,
    without: Collection[Thing | Point | None],
    shape: Shape | None = None,
    via: Sequence[Point] = (),
    moved: Mapping[Thing, BaseGeometry] | None = None,
) -> Points:
    """A route that keeps clear of everything but `without`, with the `moved` things in their new places."""
    scene = survey.scene
    obstacles: list[BaseGeometry] = []
    lines: list[BaseGeometry] = []
    for thing in (x for x in survey.things if x not in without and survey.lines_under.get(x, x) not in without):
        geometry = (moved or {}).get(thing, thing.geometry)
        is_around = any(geometry.covers(end.area.centroid) for end in ends) or scene.is_page(thing)
        if isinstance(thing, Edge) or (isinstance(thing, Node) and is_around):
            lines.append(geometry if isinstance(thing, Edge) else geometry.boundary)
            heads = head_areas(survey, thing, geometry) if isinstance(thing, Edge) else []
            # A line that shares another's head may go on doing so.
            obstacles += [x for x in heads if not (like in without and x.intersects(like.geometry))]
        elif not is_around:
            obstacles.append(geometry.buffer(0.15 * scene.em, quad_segs=1))
    links = [x for x in scene.edges if joins_boxes(x, scene)]
    elbows = sum(is_square(x.points) and is_bent(x) for x in links)
    is_slanted = like.box.area > 4 * like.width and not is_square(like.points)
    slants = is_slanted or sum(not is_square(x.points) for x in links) > 2 * elbows
    return route(ends[0], ends[1], Ground(obstacles, lines, scene.em, slants, HEAD_ROOM * like.spread), shape, via)


def is_curved(edge: Edge) -> bool:
    """Whether it is one smooth bow."""
    chord = math.dist(edge.route[0], edge.route[-1])
    is_smooth = len(corners_of(edge)) > 4 and not is_square(edge.points)
    return is_smooth and not edge.block and 1.02 * chord < edge.geometry.length < 1.6 * chord


def corners_of(edge: Edge) -> Points:
    """Its route without the small jogs where its pieces meet."""
    fine, coarse = (shapely.get_coordinates(edge.geometry.simplify(slack)) for slack in (0.2, 1 + edge.width / 2))
    is_polygonal = np.linalg.norm(fine[:, None] - coarse[None], axis=2).min(axis=1).max() < 2 + edge.width
    return coarse if is_polygonal or (is_square(fine) and len(coarse) == 2) else fine


def _placed_head(survey: Survey, like: Edge, look: Edge, points: Points) -> tuple[list[Mark], float]:
    """A head with its tip at the last point, and how far short of that the line must stop."""
    model = like if like.heads else usual_arrow(survey, tuple(points[-1]))
    marks, tip = head_of(survey, model) if not model.block else [], model.points[-1]
    if not marks:
        spread = model.spread if model.spread and not model.block else max(2.5 * like.width, survey.scene.em / 4)
        spread += model.traced  # a head is fitted to pixels a little within its ink
        corners = np.array(((0, 0), (-2 * spread, spread), (-2 * spread, -spread)))
        marks, tip, model = [Patch(corners, like.stroke, None)], np.zeros(2), like
    ink = shapely.union_all([mark.geometry for mark in marks])
    is_bar = model in survey.barred
    axis = heading(model.points, survey.scene.em / 4) if is_bar else unit(tip - ink.convex_hull.centroid.coords[0])
    size = math.sqrt(look.width / model.width)
    inside = shapely.get_coordinates(ink.intersection(shapely.LineString([tip, tip - axis * ink.length])))
    depth = size * float(((tip - inside) @ axis).max(initial=0))
    is_solid = any(isinstance(x, Patch) and x.fill and distance(x.fill, model.stroke) < SAME_INK for x in marks)
    turn = _angle(heading(points, max(depth, 2))) - _angle(axis)
    # The outline of a head reaches past its point.
    is_as_it_was = math.dist(points[-1], tip) < 0.5
    mitre = 0 if is_bar or is_as_it_was else MITRE * size * max(mark.width for mark in marks)
    matrix = Identity.translate(*points[-1] - mitre * heading(points, 2)).rotate(turn).scale(size).translate(*-tip)
    if model is not like:
        marks = [
            replace(x, colour=like.stroke)
            if isinstance(x, Stroke)
            else replace(x, fill=x.fill and like.stroke, stroke=x.stroke and like.stroke)
            for x in marks
        ]
    # The line runs a little way into a solid head, so that no seam shows.
    short = 0 if is_bar else mitre + max(look.width / 2, depth * (0.8 if is_solid else 1))
    return [replace(x, points=transformed(x.points, matrix)) for x in marks], short


def _lay(sheet: Sheet, edge: Edge, points: Points) -> None:
    """Give a broad arrow those ends. Only its shaft stretches, so that its heads and its pen keep their size."""
    survey, start = sheet.survey, edge.points[0]
    old, new = edge.points[-1] - start, points[-1] - points[0]
    axis, length, growth = unit(old), math.hypot(*old), math.hypot(*new) - math.hypot(*old)
    ahead, aside = along_and_aside(np.array([p for x in survey.own(edge) for p in survey.points[x]]), start, axis)
    barbs = ahead[np.abs(aside) > edge.width / 2 + 1]
    shaft = (barbs.min(initial=length), barbs.max(initial=0)) if edge.heads == 2 else (0, barbs.min(initial=length))
    if shaft[1] - shaft[0] + min(growth, 0) < SLACK:
        shaft = (0, length)
    for name in survey.parts(edge):
        sheet.warp(name, lambda some: some + np.interp((some - start) @ axis, shaft, (0, growth))[:, None] * axis)
    sheet.transform(
        survey.parts(edge), _laid_on(along(edge, np.array([start, start + axis * (length + growth)])), points)
    )


def _laid_on(edge: Edge, points: Points) -> Transform:
    """What turns and stretches a straight arrow so that it has those ends."""
    old, new = edge.points[-1] - edge.points[0], points[-1] - points[0]
    stretch = math.hypot(*new) / math.hypot(*old)
    return (
        Identity.translate(*points[0])
        .rotate(_angle(new))
        .scale(stretch, 1)
        .rotate(-_angle(old))
        .translate(*-edge.points[0])
    )


def _angle(vector: Vector) -> float:
    return math.atan2(vector[1], vector[0])
