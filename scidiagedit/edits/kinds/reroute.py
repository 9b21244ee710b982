"""A line that takes another course between the same two things, though nothing has made it."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from scidiagedit.edits.arrangement import NEIGHBOURS, STILL
from scidiagedit.edits.comparison import Comparison
from scidiagedit.edits.conditions.joining import Runs
from scidiagedit.edits.courses import is_message, manner_of, side_met
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.reference import Fact
from scidiagedit.edits.reliability import is_bent, joins_boxes
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import PARTS, listed
from scidiagedit.geometry.paths import Points, resampled, transformed, transformed_box
from scidiagedit.scene.objects import Edge, Label

# Ems between two courses: from which a difference that has words is seen, and from which any is.
SEEN, PLAIN = 0.8, 3.0
AS_WORDS = {"straight": "as a straight line", "elbowed": "with right-angled bends", "curved": "as a curve"}


def facts(revision: Revision) -> Iterator[Fact]:
    found = revision.found
    for old in (x for x in revision.before.edges if not revision.shows_data and x not in found.changed):
        if isinstance(new := found.pairs.get(old), Edge) and not old.block and _are_known(old, new, found):
            apart = _strayed(old, new, found)
            is_plain = min(apart, new.geometry.length / found.b.em) > PLAIN
            # A straight line snaps to other sides of its boxes at a nudge.
            least = SEEN if is_bent(old) or is_bent(new) else 2 * SEEN
            if is_plain or _is_out_of_turn(old, found) or (apart > least and _runs(old, new, revision)):
                yield revision.role(old), "route"


def detect(revision: Revision) -> Iterator[Edit]:
    for old in (x for x in revision.before.edges if revision.is_open(x, "route") and not revision.shows_data):
        new = revision.found.pairs[old]
        if not (isinstance(new, Edge) and (runs := _runs(old, new, revision)) and (name := revision.names.of(old))):
            continue
        verbs = ("leaves", "enters") if new.heads == 1 else ("meets", "meets")
        ends = zip(verbs, revision.after.ends[new], runs.sides, strict=True)
        meetings = [(verb, revision.landmark(end.target), side) for verb, end, side in ends if side]
        if all(box for _, box, _ in meetings):
            deeds = [f"{verb} {box} at the {PARTS[side]}" for verb, box, side in meetings]
            clauses = [runs.manner and AS_WORDS[runs.manner], deeds and f"so that it {listed(deeds)}"]
            sentence = f"Redraw {name} {', '.join(str(x) for x in clauses if x)}."
            question = Asked(f"Is it true that {revision.shown(new)} {runs.course()}?")
            yield Edit("reroute", "connection", sentence, [runs], question)


def _runs(old: Edge, new: Edge, revision: Revision) -> Runs | None:
    """All in which the new course can be said to differ."""
    before, after = revision.before, revision.after
    manner = manner_of(new, after.em)
    olds = before.ends[old][:: -1 if revision.found.is_turned(old, new) else 1]
    were, are = [side_met(x, before.em) for x in olds], [side_met(x, after.em) for x in after.ends[new]]
    start, end = (now if was and now != was else None for was, now in zip(were, are, strict=True))
    is_restyled = manner != manner_of(old, before.em) and all(x.target for x in after.ends[new])
    runs = Runs(roles=(revision.role(old),), manner=manner if is_restyled else None, sides=(start, end))
    return runs if is_restyled or start or end else None


def _are_known(old: Edge, new: Edge, found: Comparison) -> bool:
    """Tracing may lose a part of a line, or go on along another."""
    sides = ((old, found.a), (new, found.b))
    return all(not x.traced or (x.heads and (joins_boxes(x, scene) or is_message(x, scene))) for x, scene in sides)


def _is_out_of_turn(message: Edge, found: Comparison) -> bool:
    """Whether it has passed another message of a sequence chart."""
    if not is_message(message, found.a):
        return False
    others = (x for x in found.a.edges if x in found.pairs and is_message(x, found.a))
    steps = ((x.box.y0 - message.box.y0, found.pairs[x].box.y0 - found.pairs[message].box.y0) for x in others)
    return any(was * now < -(found.a.em**2) for was, now in steps)


def _apart(one: Points, other: Points) -> float:
    """A line that is only drawn on further has not left its course."""
    pairs = ((one, other), (other, one))
    gaps = (shapely.distance(shapely.LineString(x), shapely.points(resampled(y, 15))) for x, y in pairs)
    return float(min(map(np.max, gaps)))


def _strayed(old: Edge, new: Edge, found: Comparison) -> float:
    """In ems, how far its course has moved. It is 0 if that follows from anything that changed around it."""
    frame, em = found.matching.frame, found.b.em
    route = shapely.LineString(transformed(old.points, frame))
    if route.hausdorff_distance(new.geometry) < SEEN * em:
        return 0.0
    # It may have gone along with what is next to it.
    near = sorted((x for x in found.pairs if not isinstance(x, Edge)), key=lambda x: x.box.gap(old.box))[:NEIGHBOURS]
    steps = [(0, 0), *(np.subtract(found.pairs[x].box.centre, frame.transformPoint(x.box.centre)) for x in near)]
    apart = min(_apart(transformed(old.points, frame) + step, new.points) for step in steps) / em
    is_onto_another = old.heads == 1 and bool(found.a.ends[old][1].host) != bool(found.b.ends[new][1].host)
    apart = math.inf if is_onto_another and apart > SEEN else apart
    swept = shapely.union(route, new.geometry).convex_hull.buffer(em)
    ends = {end.target for end in (*found.a.ends[old], *found.b.ends[new])}
    causes = [*(transformed_box(x.box, frame) for x in found.lost), *(y.box for y in found.new)]
    for x, y in ((x, y) for x, y in found.pairs.items() if not isinstance(x, Edge)):
        was = transformed_box(x.box, frame)
        has_moved = np.abs(np.subtract(was, y.box)).max() > STILL * em
        if has_moved and not ends.isdisjoint((x, y)):
            return 0.0
        causes += [was, y.box] * bool(has_moved and not (isinstance(x, Label) and found.a.whole(x) is not x))
    return 0.0 if any(swept.intersects(shapely.box(*box)) for box in causes) else apart
