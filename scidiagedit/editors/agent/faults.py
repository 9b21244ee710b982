"""Which of a figure's faults an edit brought. Objects are matched as the score matches them, and not by their ids."""

import math
from collections.abc import Iterator, Mapping, Sequence

import shapely

from scidiagedit.editors.agent.changes import PARTLY, WHOLLY, few
from scidiagedit.editors.agent.listing import heading
from scidiagedit.editors.agent.overlay import Overlay, overlay_of
from scidiagedit.editors.sheet.arrows import joined
from scidiagedit.editors.sheet.markup import owner_of
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.edits.comparison import compare
from scidiagedit.edits.correspondence import LOOSER
from scidiagedit.edits.words import capital
from scidiagedit.geometry.box import Box, Point
from scidiagedit.scene.lint import Finding, Suspect, suspects
from scidiagedit.scene.lint.texts import HIDDEN
from scidiagedit.scene.lint.untidiness import called
from scidiagedit.scene.objects import Edge, Label, Thing

# A fault that has grown by less than this, as a factor and as an amount, is the old one read anew.
WORSE, SLIGHTLY = 1.5, 0.3
# Ems from what it points at, within which a new arrow has reached it.
REACHED = 1.5
# The share of a label's ink that a thin line through it hides.
STRUCK = 0.04
# A new canvas can bring these where no pixel has changed.
OF_THE_CANVAS = ("blank_band", "off_canvas", "small_text")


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
        return finding.kind in OF_THE_CANVAS or is_edited or (is_near and not have_stayed)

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
            (new if is_worse and is_brought(each.finding, each.about) else old).append(each.finding)
    new += [*filter(is_brought, _stranded(before, after, olds)), *_covered(overlay)]
    return list({(each.kind, each.ids): each for each in reversed(new)}.values())[::-1], old


def _olds(before: Survey, after: Survey) -> dict[Thing, Thing]:
    """The tools keep names, which saves matching. A rewritten file may give an old name to another object."""
    named = {(before.names[x], type(x)): x for x in before.things}
    olds = {x: named[key] for x in after.things if (key := (after.names[x], type(x))) in named}
    came_and_went = len(olds) < min(len(before.things), len(after.things))
    texts = {label.text for label in before.scene.labels}
    is_reworded = any(x.text != getattr(olds.get(x, x), "text", "") for x in after.scene.labels if x.text in texts)
    return dict(compare(before.scene, after.scene).matching.back) if came_and_went or is_reworded else olds


def _is_still_joined(ids: Sequence[str], overlay: Overlay) -> bool:
    """Whether neither the line that these elements draw has changed, nor what it joined."""
    before = overlay.before
    edges = [x for name in ids for x in before.owners.get(name, ()) if isinstance(x, Edge)]
    things = [x for edge in edges for x in (edge, *joined(before, edge)) if x]
    return bool(things) and not any(map(before.is_pixels, things)) and overlay.touched.isdisjoint(before.parts(*things))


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
        if share > least and set(map(owner_of, covers)) != {survey.names[thing]}:
            how = "covered" if share > WHOLLY else "partly covered"
            yield Finding("obscured", (parts[0],), f"{heading(thing, survey)} is {how} by {few(covers)}.", place)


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
