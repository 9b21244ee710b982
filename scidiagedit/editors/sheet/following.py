"""Keeping lines on what they join, when that moves."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from fontTools.misc.transform import Identity
from shapely.geometry.base import BaseGeometry

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.sheet.arrows import along, corners_of, course, head_of, joined, redraw
from scidiagedit.editors.sheet.routes import Shape, is_square, slid
from scidiagedit.editors.sheet.sheet import Sheet, Warp
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.editors.sheet.terminals import terminal
from scidiagedit.geometry.paths import (
    Points,
    distances_along,
    unit,
)
from scidiagedit.scene.ends import JUNCTION
from scidiagedit.scene.objects import Edge, Thing
from scidiagedit.scene.rims import SLACK
from scidiagedit.scene.scene import BY_A_LINE
from scidiagedit.svg.markers import MARKER


def follow(sheet: Sheet, moved: Mapping[Thing, Warp], ends: Mapping[Thing, Warp]) -> dict[Edge, Points]:
    """Keep every line on what it joins, and return the new routes.

    `moved` takes things and lines to their new places, and `ends` the points at which lines meet those things.
    """
    survey, routes = sheet.survey, dict[Edge, Points]()
    joins = {edge: joined(survey, edge) for edge in sheet.scene.edges if not survey.is_pixels(edge)}
    # A branch follows its trunk, so trunks come first.
    for edge in sorted(joins, key=lambda edge: sum(isinstance(x, Edge) for x in joins[edge])):
        old = corners_of(edge)
        points = moved[edge](old) if edge in moved else old
        goals = points[[0, -1]]
        for at, target in enumerate(joins[edge]):
            if isinstance(target, Edge) and target in routes:
                trunk = shapely.LineString(routes[target])
                if not shapely.dwithin(trunk, shapely.Point(goals[at]), JUNCTION + edge.width):
                    goals[at] = trunk.interpolate(trunk.project(shapely.Point(goals[at]))).coords[0]
            elif target and not isinstance(target, Edge):
                goals[at] = ends[target](old[[-at]])[0] if target in ends else old[-at]
        is_torn = np.ptp(points - old, axis=0).max() > 0.5 and not (
            (is_square(old) and is_square(points)) or _keeps_its_bearings(old, points)
        )
        if is_torn or np.abs(goals - points[[0, -1]]).max() > 0.5:
            points = _refitted(survey, edge, old, goals, joins[edge], moved, routes)
        if points.shape != old.shape or np.abs(points - old).max() > 0.5:
            routes[edge] = points
    movable = (edge for edge in routes if all(isinstance(other, Edge) for other in survey.sharers(edge)))
    redraw(sheet, {edge: along(edge, routes[edge]) for edge in movable if not _bend(sheet, edge, routes)})
    return routes


def _keeps_its_bearings(old: Points, new: Points) -> bool:
    """Whether its legs are only longer or shorter."""
    was, now = (np.array([unit(step) for step in np.diff(each, axis=0)]) for each in (old, new))
    return bool(np.abs(now - was).max() < 0.03)


def _bend(sheet: Sheet, edge: Edge, routes: Mapping[Edge, Points]) -> bool:
    """Whether its own elements could be given its route, which keeps all of their detail."""
    survey, old = sheet.survey, corners_of(edge)
    # Lines that one element draws can only shift together.
    shared: list[Thing] = [edge]
    while others := survey.sharers(*shared):
        shared += others
    group = [x for x in routes if x in shared and routes[x].shape == corners_of(x).shape]
    if len(group) < len(shared):
        return False
    points, shifts = routes[edge], np.vstack([routes[x] - corners_of(x) for x in group])
    if np.ptp(shifts, axis=0).max() < 0.5:
        if edge is group[0]:
            sheet.transform(survey.parts(*group), Identity.translate(*shifts[0]))
        return True
    if group[1:]:
        return False

    def warp(some: Points) -> Points:
        return np.asarray(some + shifts[np.linalg.norm(some[:, None] - old[None], axis=2).argmin(axis=1)])

    heads = [np.vstack([edge.points[[end]], *(x.points for x in head_of(survey, edge, end))]) for end in (-1, 0)]
    keeps_heads = MARKER in edge.ids or all(
        len(x) > 1 and np.ptp(warp(x) - x, axis=0).max() < 0.5 for x in heads[: edge.heads]
    )
    is_whole = not edge.dashed or len(survey.marks(*survey.own(edge))) < 6
    if not (keeps_heads and is_whole and _keeps_its_bearings(old, points)):
        return False
    for name in survey.parts(edge):
        sheet.warp(name, warp)
    return True


def _is_free(edge: Edge, joins: Sequence[Thing | None], survey: Survey) -> bool:
    """Whether it has an end with nothing before it. An icon of thin lines is no target, and yet holds an end."""
    others = [x.geometry for x in survey.things if x is not edge and not survey.scene.children(x)]
    loose = (shapely.Point(edge.route[-at]) for at, target in enumerate(joins) if target is None)
    return any(not shapely.dwithin(others, end, BY_A_LINE * survey.scene.em).any() for end in loose)


def _refitted(
    survey: Survey,
    edge: Edge,
    points: Points,
    goals: Points,
    joins: Sequence[Thing | None],
    moved: Mapping[Thing, Warp],
    routes: Mapping[Edge, Points],
) -> Points:
    """The route with its ends at `goals`: as near to what it was as can be, and else one clear of the new `routes`."""
    shifts, em = goals - points[[0, -1]], survey.scene.em
    is_straight = shapely.LineString(points).length < math.dist(points[0], points[-1]) + 2
    if np.ptp(shifts, axis=0).max() < 0.5 or (is_square(points) and is_straight and _is_free(edge, joins, survey)):
        return np.asarray(points + max(shifts, key=np.linalg.norm))
    ends = []
    for at, (thing, goal) in enumerate(zip(joins, map(tuple, goals), strict=True)):
        if thing is None or isinstance(thing, Edge):
            ends.append(terminal(survey, goal, edge, at))
        else:
            end = terminal(survey, thing, edge, at, goal)
            ends.append(replace(end, area=shapely.transform(end.area, moved[thing])) if thing in moved else end)
    if is_square(points):
        kept = slid(points, {0: shifts[0], -1: shifts[1]}, em)
    else:
        gone = distances_along(points)[:, None]
        kept = points + shifts[0] + (shifts[1] - shifts[0]) * gone / gone[-1]
    is_aimed = is_straight and not is_square(points) and any(getattr(x, "form", "") == "ellipse" for x in joins)

    def depth(line: Points, area: BaseGeometry) -> float:
        return float(shapely.LineString(line).intersection(area.buffer(-SLACK)).length)

    were = [depth(edge.points, x.geometry) if x else 0 for x in joins]
    if (
        kept is not None
        and not is_aimed
        and all(depth(kept, x.area) < was + SLACK for x, was in zip(ends, were, strict=True))
    ):
        return kept
    shape: Shape | None = (
        "straight" if edge.block or is_aimed else None if is_straight else "elbow" if is_square(points) else "curve"
    )
    places = {thing: shapely.transform(thing.geometry, warp) for thing, warp in moved.items()}
    places |= {other: shapely.LineString(route) for other, route in routes.items()}
    try:
        return course(survey, ends, edge, [edge, *joins], shape, moved=places)
    except ItemError:
        return goals
