"""Which of a figure's faults an edit brought. Objects are matched as the score matches them, and not by their ids."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

import numpy as np
import shapely

from scidiagedit.editors.agent.changes import JITTER, PARTLY, WHOLLY, few, gap_to
from scidiagedit.editors.agent.listing import heading
from scidiagedit.editors.agent.overlay import Overlay, overlay_of
from scidiagedit.editors.sheet.arrows import head_areas, joined
from scidiagedit.editors.sheet.markup import owner_of
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.edits.comparison import compare
from scidiagedit.edits.reliability import LOOSER, is_known, joins_boxes
from scidiagedit.edits.words import capital
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import unit
from scidiagedit.scene.lint import Finding, Suspect, suspects
from scidiagedit.scene.lint.texts import HIDDEN
from scidiagedit.scene.lint.untidiness import called
from scidiagedit.scene.objects import Edge, Label, Node, Thing

# A fault that has grown by less than this, as a factor and as an amount, is the old one read anew.
WORSE, SLIGHTLY = 1.5, 0.3
# The cosine of the angle up to which two heads in one place look like one.
ALIKE = 0.98
# Ems from what it points at, within which a new arrow has reached it.
REACHED = 1.5
# The share of a label's ink that a thin line through it hides.
STRUCK = 0.04
# The amount at which a line or a shape cuts the corner of a box.
GRAZED = 0.5
# Ems from words to the side of their shape, within which they touch it.
CRAMPED = 0.08
# A new canvas can bring these where no pixel has changed.
OF_THE_CANVAS = ("blank_band", "off_canvas", "small_text")
# These depend on places alone, so neither new paint nor a move of both things brings them.
OF_PLACES = ("run_through", "collision")


def new_findings(before: Survey, after: Survey) -> tuple[list[Finding], list[Finding]]:
    """The faults that an edit brought, and those that the original had too."""
    overlay, olds = overlay_of(before, after), _olds(before, after)

    def is_brought(finding: Finding, about: Sequence[Thing | str] = ()) -> bool:
        """A figure may be read anew where nothing has changed."""
        if finding.kind == "loose_arrow" and _is_still_joined(finding.ids, overlay):
            return False
        things = [x for x in about if not isinstance(x, str)]
        have_stayed = len(things) == 2 and overlay.touched.isdisjoint(after.parts(*things))
        is_near = overlay.differs(finding.box.grown(REACHED * after.scene.em / after.reading.scale))
        # What is put under something changes no pixel there.
        is_edited = not overlay.touched.isdisjoint(finding.ids)
        if finding.kind in OF_PLACES and len(things) == 2 and overlay.are_as_placed(after.parts(*things)):
            return False
        return finding.kind in OF_THE_CANVAS or is_edited or (is_near and not have_stayed)

    known: dict[object, float] = {}
    # Nothing is known of what crosses a label in pixels, so that excuses nothing.
    proven = (x for x in _suspects(before) if x.finding.kind != "obscured" or getattr(x.about[0], "live", True))
    for each in (*proven, *_crossings(before)):
        known[_key(each, {})] = max(each.amount, known.get(_key(each, {}), 0))
    new: list[Finding] = []
    old: list[Finding] = []
    for each in (*_suspects(after), *_crossings(after)):
        was = known.get(_key(each, olds))
        # What an author may have meant is a fault if the edit did it: hidden words, or a cut corner.
        is_spoilt = each.finding.kind == "obscured" and each.amount >= HIDDEN and getattr(each.about[0], "live", True)
        is_spoilt = is_spoilt or (each.finding.kind in ("run_through", "collision") and each.amount > GRAZED)
        if is_spoilt or each.amount >= 1:
            is_worse = was is None or each.amount > WORSE * was + SLIGHTLY
            if is_worse and is_brought(each.finding, each.about):
                new.append(each.finding)
            elif each.is_plain:
                old.append(each.finding)
    new += [*filter(is_brought, _stranded(before, after, olds)), *_covered(overlay), *_cramped(before, after, olds)]
    # Both ends of an arrow may be loose.
    return list({(x.kind, x.ids, x.kind == "loose_arrow" and x.box): x for x in reversed(new)}.values())[::-1], old


def _olds(before: Survey, after: Survey) -> dict[Thing, Thing]:
    """The tools keep names, which saves matching. A rewritten file may give an old name to another object."""
    named = {(before.names[x], type(x)): x for x in before.things}
    olds = {x: named[key] for x in after.things if (key := (after.names[x], type(x))) in named}
    came_and_went = len(olds) < min(len(before.things), len(after.things))
    texts = {label.text for label in before.scene.labels}
    is_reworded = any(x.text != getattr(olds.get(x, x), "text", "") for x in after.scene.labels if x.text in texts)
    return dict(compare(before.scene, after.scene).matching.back) if came_and_went or is_reworded else olds


def _is_still_joined(ids: Sequence[str], overlay: Overlay) -> bool:
    """Whether the line that these elements draw, and what it joined, have stayed or have moved as one."""
    before = overlay.before
    edges = [x for name in ids for x in before.owners.get(name, ()) if isinstance(x, Edge)]
    things = [x for edge in edges for x in (edge, *joined(before, edge)) if x]
    return bool(things) and not any(map(before.is_pixels, things)) and overlay.offset(before.parts(*things)) is not None


def _covered(overlay: Overlay) -> Iterator[Finding]:
    """The scene holds only what is seen, so it takes a line that runs under a box for a shorter one."""
    before, after = overlay.before, overlay.after
    born = [x for x in after.things if after.names[x] not in before.leaves and not after.is_pixels(x)]
    for survey, thing in (*((before, x) for x in before.things), *((after, x) for x in born)):
        parts = [x for x in survey.own(thing) or survey.parts(thing) if x in after.leaves]
        # A cell's rules are not its own, and its new outline is meant to lie on them.
        if not parts or survey.sharers(thing):
            continue
        place = after.place_of(parts)
        share, covers = overlay.covers(parts, place, holds=not isinstance(thing, Label | Edge))
        least = STRUCK if isinstance(thing, Label) else PARTLY
        # Boxes that stand side by side share a border.
        is_bordered = isinstance(thing, Node) and all(_is_an_outline(name, after) for name in covers)
        is_bordered = is_bordered or (isinstance(thing, Edge) and all(_joins_in(x, parts[0], after) for x in covers))
        if share > least and set(map(owner_of, covers)) != {survey.names[thing]} and not is_bordered:
            how = "covered" if share > WHOLLY else "partly covered"
            now = next((x for x in after.owners.get(parts[0], ()) if isinstance(x, Label)), None)
            title = heading(now, after) if now else heading(thing, survey)
            yield Finding("obscured", (parts[0],), f"{title} is {how} by {few(covers)}.", place)


def _cramped(before: Survey, after: Survey, olds: Mapping[Thing, Thing]) -> Iterator[Finding]:
    """New words that are still in their shape, and touch its outline where the old ones did not."""

    def clearance(label: Label, survey: Survey) -> float:
        box = survey.scene.whole(label)
        is_inside = isinstance(box, Node) and box.stroke and box.box.contains(label.box)
        return min(label.box.x0 - box.box.x0, box.box.x1 - label.box.x1) / label.size if is_inside else math.inf

    for label in (x for x in after.scene.labels if x.live and clearance(x, after) < CRAMPED):
        if isinstance(was := olds.get(label), Label) and was.text != label.text and clearance(was, before) >= CRAMPED:
            message = (
                f"{capital(called(label, after))} touches the outline of its shape. Widen that, or wrap the words."
            )
            yield after.finding("overflow", after.own(label)[:1], message, label.box)


def _joins_in(name: str, line: str, survey: Survey) -> bool:
    """Whether it is a part of an arrow that runs into the same head as that line, or leaves by the same trunk."""
    ours, theirs = ([x for x in survey.owners.get(each, ()) if isinstance(x, Edge)] for each in (name, line))
    return any(math.dist(x.route[at], y.route[at]) < JITTER for x in ours for y in theirs for at in (0, -1))


def _is_an_outline(name: str, survey: Survey) -> bool:
    return any(isinstance(x, Node) for x in survey.owners.get(name, ())) and not survey.paint(name, "fill")


def _key(suspect: Suspect, olds: Mapping[Thing, Thing]) -> object:
    return suspect.finding.kind, frozenset(x if isinstance(x, str) else olds.get(x, x) for x in suspect.about)


def _suspects(survey: Survey) -> Iterator[Suspect]:
    """Those of lint, for which a bar is no head, and each line that runs through the head of another."""
    yield from (x for x in suspects(survey) if x.finding.kind != "loose_arrow" or x.about[0] not in survey.barred)
    edges = [x for x in survey.scene.edges if survey.own(x) and not x.block]
    tree = shapely.STRtree([x.geometry for x in edges])
    for arrow, head in ((x, head) for x in edges for head in head_areas(survey, x, x.geometry)):
        for line in (edges[at] for at in tree.query(head, "intersects") if edges[at] is not arrow):
            # Arrows may share a head.
            tips = shapely.points(line.points[[-1] if line.heads == 1 else [0, -1]])
            is_shared = math.dist(line.route[-1], arrow.route[-1]) < arrow.spread
            ways = (unit(x.points[-1] - x.points[-2]) for x in (line, arrow))
            if is_shared and line.heads and np.dot(*ways) < ALIKE:
                message = f"the heads of {called(line, survey)} and {called(arrow, survey)} overlap. Part them."
            elif not (is_shared or shapely.dwithin(head, tips, arrow.spread).any()):
                message = f"{called(line, survey)} runs through the head of {called(arrow, survey)}. Lead it around."
            else:
                continue
            ids = sorted((line.ids[0], arrow.ids[0]))
            yield Suspect(survey.finding("run_through", ids, capital(message), Box(*head.bounds)), (line, arrow))


def _crossings(survey: Survey) -> Iterator[Suspect]:
    """Of a connection with a line or a brace, away from their ends. One may be needed, so only a new one is told."""
    scene = survey.scene
    lines: list[Thing] = [*scene.edges, *(x for x in scene.nodes if x.form == "brace")]
    lines = [
        x for x in lines if is_known(x, scene) and (survey.own(x) or survey.is_pixels(x)) and x not in survey.details
    ]
    order = {x: survey.order[own[0]] if (own := survey.own(x)) else -1 for x in lines}
    tree = shapely.STRtree([x.geometry for x in lines])
    links = [x for x in lines if isinstance(x, Edge) and x.ids and (x.heads or joins_boxes(x, scene))]
    for arrow in links:
        for line in (lines[at] for at in tree.query(arrow.geometry, "crosses")):
            met = shapely.get_parts(arrow.geometry.intersection(line.geometry))[0]
            ends = [arrow.geometry.boundary, line.geometry.boundary]
            # Lines that merge run on together to the end of one of them.
            shared = arrow.geometry.intersection(line.geometry.buffer(JITTER))
            stretch = min(shapely.get_parts(shared), key=met.distance)
            if (line not in links or order[arrow] > order[line]) and not shapely.dwithin(
                ends, stretch, scene.em / 2
            ).any():
                message = f"{called(arrow, survey)} crosses {called(line, survey)}. Lead it around, if there is a way."
                found = survey.finding("run_through", (arrow.ids[0], *line.ids[:1]), capital(message), Box(*met.bounds))
                yield Suspect(found, (arrow, line), may_be_meant=True)


def _stranded(before: Survey, after: Survey, olds: Mapping[Thing, Thing]) -> Iterator[Finding]:
    """A figure may well have a free end. It is a fault if the edit freed it, or if it is the head of a new arrow."""
    news, named = {old: new for new, old in olds.items()}, {before.names[x]: x for x in before.scene.edges}
    tips = [end for x, (_, end) in before.scene.ends.items() if x.heads and isinstance(end.target, Node)]
    gaps = [gap_to(end.target, end.point, before) for end in tips]
    usual = min(REACHED, median(gaps or [0]) + LOOSER)
    for edge in (edge for edge in after.scene.edges if after.own(edge) and edge not in after.details):
        # Matching takes an arrow that has come loose for a new one.
        was = olds.get(edge) or named.get(after.names[edge])
        for at, target in enumerate(joined(after, edge)):
            point, aim = edge.route[-at], target
            limit = math.inf if edge.heads <= 1 - at else usual if isinstance(target, Node) else REACHED
            # A new arrow may keep the gap that the author left at that box.
            kept = (gap for end, gap in zip(tips, gaps, strict=True) if target and end.target is olds.get(target))
            limit = max([limit, *(gap + LOOSER / 2 for gap in kept)])
            if isinstance(was, Edge):
                same = at if (was.points[-1] - was.points[0]) @ (edge.points[-1] - edge.points[0]) > 0 else 1 - at
                old = joined(before, was)[same]
                aim = min(target, news.get(old) if old else None, key=lambda x: gap_to(x, point, after))
                limit = own + LOOSER if (own := gap_to(old, was.route[-same], before)) < REACHED else math.inf
            if (gap := gap_to(aim, point, after)) > limit:
                what = f"{called(edge, after)} {'ends' if at else 'starts'} at {after.place(point)}"
                far, where = after.units(gap * after.scene.em), "where there is nothing"
                if aim and aim.geometry.contains(shapely.Point(point)) and not after.scene.is_frame(aim):
                    where = f"{far} inside {after.names[aim]}"
                elif aim:
                    where += f", {far} short of {after.names[aim]}"
                message = f"{capital(what)}, {where}. Join it to something, or remove it."
                yield after.finding("loose_arrow", edge.ids[:1], message, Box(*point, *point).grown(after.scene.em))
