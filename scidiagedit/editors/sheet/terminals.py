"""Where a new line stops at the thing that it leads to."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from scidiagedit.editors.sheet.routes import Terminal
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.geometry.box import Point
from scidiagedit.geometry.paths import area_of, hull_of
from scidiagedit.scene.ink import Pixels, contrast
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.sampling import FAINTEST, Surroundings

# Ems between a line's end and words, and the most that a new line keeps from a shape.
CLEARANCE = 0.35


def terminal(survey: Survey, thing: Thing | Point, like: Edge, at: int, near: Point | None = None) -> Terminal:
    """For the start (0) or the end (1) of a line, which keeps off a shape only as far as all lines do."""
    if isinstance(thing, tuple):
        return Terminal(shapely.Point(thing))
    if isinstance(thing, Edge):
        return Terminal(thing.geometry.interpolate(0.5, normalized=True))
    most = CLEARANCE * survey.scene.em
    if at and like in survey.barred:
        return Terminal(thing.geometry.buffer(most, join_style="mitre"), near=near)
    if isinstance(thing, Label) or (isinstance(thing, Node) and thing.form == "brace"):
        return Terminal(shapely.box(*thing.box.grown(most)), near=near)
    ends = [end for pair in survey.scene.ends.values() for end in pair]
    # An end that stays on its shape keeps its own gap.
    ends = [x for x in ends if near and x.target is thing and x.point == like.route[-at]] or ends
    shapes = ((x.target, shapely.Point(x.point)) for x in ends if isinstance(x.target, Node) or x.target is thing)
    gap = min((_body(survey, shape).distance(point) for shape, point in shapes if shape), default=0)
    margin = max(at * getattr(thing, "width", 0) / 2, min(most, gap))
    return Terminal(_body(survey, thing).buffer(margin, join_style="mitre"), near=near)


def _body(survey: Survey, thing: Thing) -> BaseGeometry:
    """The scene outlines a picture loosely, and its elements do so exactly."""
    if isinstance(thing, Picture) and thing.ids:
        return _inked(thing, survey.scene.picture)
    parts = survey.parts(thing) if isinstance(thing, Picture) else []
    hull = shapely.MultiPoint([point for name in parts for point in survey.points[name]]).convex_hull
    return hull if hull.area else thing.geometry


def _inked(raster: Picture, picture: Pixels) -> BaseGeometry:
    """Without the clear corners that a slanted photograph or a round icon has in its file."""
    window = raster.box.grown(-1).pixels()
    ground = Surroundings(picture, area_of(raster.outline)).ground()
    inked = np.argwhere(contrast(picture[window], ground) > FAINTEST)[:, ::-1] + (window[1].start, window[0].start)
    hull = hull_of(inked + 0.5).intersection(raster.geometry) if len(inked) > 2 else raster.geometry
    return hull if 0.3 < hull.area / raster.geometry.area < 0.9 else raster.geometry
