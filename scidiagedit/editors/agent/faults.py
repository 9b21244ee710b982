"""Which of a figure's faults an edit brought. Objects are matched as the score matches them, and not by their ids."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import shapely

from scidiagedit.editors.agent.listing import JITTER, place_of, touched_by, twins_of
from scidiagedit.editors.sheet.arrows import joined
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.edits.comparison import compare
from scidiagedit.edits.correspondence import LOOSER
from scidiagedit.edits.words import capital
from scidiagedit.geometry.box import Box, Point
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.lint import Finding, Suspect, suspects
from scidiagedit.scene.lint.texts import HIDDEN
from scidiagedit.scene.lint.untidiness import called
from scidiagedit.scene.objects import Edge, Thing

# A fault that has grown by less than this, as a factor and as an amount, is the old one read anew.
WORSE, SLIGHTLY = 1.5, 0.3
# Ems from what it points at, within which a new arrow has reached it.
REACHED = 1.5


def new_findings(before: Survey, after: Survey) -> tuple[list[Finding], list[Finding]]:
    """The faults that an edit brought, and those that the original had too."""
    olds = {new: old for old, new in twins_of(before, after).items()}
    if not _is_named_alike(before, after, olds):
        olds = dict(compare(before.scene, after.scene).matching.back)

    def has_stayed(thing: Thing | str) -> bool:
        if isinstance(thing, str) or thing not in olds:
            return False
        change = np.subtract(place_of(thing, after), place_of(olds[thing], before))
        return bool(np.abs(change).max() * before.reading.scale < JITTER)

    touched = touched_by(before, after)
    changed = [
        transformed_box(x.boxes[name].grown(JITTER), x.to_units)
        for x in (before, after)
        for name in touched & set(x.boxes)
    ]
    known: dict[object, float] = {}
    for each in suspects(before):
        known[_key(each, {})] = max(each.amount, known.get(_key(each, {}), 0))
    new: list[Finding] = []
    old: list[Finding] = []
    for each in suspects(after):
        was = known.get(_key(each, olds))
        # What an author may have meant is a fault if the edit did it: words hidden whole, or grazed by a line.
        is_spoilt = each.finding.kind == "obscured" and each.amount >= HIDDEN and getattr(each.about[0], "live", True)
        if (is_spoilt and was is None) or each.amount >= 1:
            is_worse = was is None or each.amount > WORSE * was + SLIGHTLY
            # Two things may be read anew, under other names, where nothing has changed.
            is_apart = all(box.gap(each.finding.box) for box in changed)
            is_as_it_was = len(each.about) == 2 and (is_apart or all(map(has_stayed, each.about)))
            (new if is_worse and not is_as_it_was else old).append(each.finding)
    once = {(each.kind, each.ids): each for each in reversed([*new, *_stranded(before, after, olds)])}
    return list(once.values())[::-1], old


def _is_named_alike(before: Survey, after: Survey, olds: Mapping[Thing, Thing]) -> bool:
    """The tools keep names, which saves matching. A rewritten file may give an old name to another object."""
    came_and_went = len(olds) < min(len(before.things), len(after.things))
    texts = {label.text for label in before.scene.labels}
    return not came_and_went and all(
        x.text == getattr(olds.get(x, x), "text", "") for x in after.scene.labels if x.text in texts
    )


def _key(suspect: Suspect, olds: Mapping[Thing, Thing]) -> object:
    return suspect.finding.kind, frozenset(x if isinstance(x, str) else olds.get(x, x) for x in suspect.about)


def _stranded(before: Survey, after: Survey, olds: Mapping[Thing, Thing]) -> Iterator[Finding]:
    """A figure may well have a free end. It is a fault if the edit freed it, or if it is the head of a new arrow."""
    news = {old: new for new, old in olds.items()}
    for edge in (edge for edge in after.scene.edges if after.own(edge)):
        was = olds.get(edge)
        for at, target in enumerate(joined(after, edge)):
            point = edge.route[-at]
            gap, limit = _gap(point, target, after), REACHED if edge.heads > 1 - at else math.inf
            if isinstance(was, Edge):
                same = at if (was.points[-1] - was.points[0]) @ (edge.points[-1] - edge.points[0]) > 0 else 1 - at
                old = joined(before, was)[same]
                gap = min(gap, _gap(point, news.get(old) if old else None, after))
                limit = own + LOOSER if (own := _gap(was.route[-same], old, before)) < REACHED else math.inf
            if gap > limit:
                what = f"{called(edge, after)} {'ends' if at else 'starts'} at {after.place(point)}"
                message = f"{capital(what)}, where there is nothing. Join it to something, or remove it."
                yield after.finding("loose_arrow", edge.ids[:1], message, Box(*point, *point).grown(after.scene.em))


def _gap(end: Point, target: Thing | None, survey: Survey) -> float:
    """In ems. A line ends on a frame, and not just somewhere in it."""
    if target is None:
        return math.inf
    outline = target.geometry.boundary if survey.scene.is_frame(target) else target.geometry
    return float(outline.distance(shapely.Point(end))) / survey.scene.em
