"""The diff of two scenes: a verdict, and the changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scidiagedit.edits.diff import drawing, movement, paint, plots, spelling, wiring, wording
from scidiagedit.edits.diff.align import Outline, align
from scidiagedit.edits.diff.changes import Change, Instance, Verdict
from scidiagedit.edits.diff.frame import Frame
from scidiagedit.edits.diff.matches import Pairing
from scidiagedit.edits.diff.overlay import overlay
from scidiagedit.edits.diff.pairing import pair_labels
from scidiagedit.edits.diff.residue import Side
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.ink import VISIBLE
from scidiagedit.scene.read import Scene

# A figure that keeps less than this of both its labels and its graphics was redrawn.
MIN_KEPT_LABELS, MIN_KEPT_GRAPHICS = 0.4, 0.4
# In a plot or a photograph, changes that are mostly unexplained are new data.
MIN_EXPLAINED_DATA = 0.6
# A figure that is stretched by more than this has new proportions.
MAX_STRETCH = 1.1


@dataclass(frozen=True)
class Diff:
    verdict: Verdict
    changes: tuple[Change, ...]
    explained: float
    """The share of the changed ink that an instruction can ask for."""
    describable: bool
    """False for new data or a new photograph."""
    before: Side
    after: Side
    pairing: Pairing


def diff(old: Scene, new: Scene) -> Diff:
    same_units = Frame(new.scale / old.scale, new.scale / old.scale)
    outlines = Outline(old.picture, old.labels), Outline(new.picture, new.labels)
    views = overlay(*outlines, align(*outlines, [same_units]))
    before, after = Side(views[0], _palette(old)), Side(views[1], _palette(new))
    pairing = pair_labels(*views, read_by_ocr=(old.used_ocr, new.used_ocr))
    shifts = movement.label_shifts(pairing.same + pairing.reworded)
    before.compare(after, shifts)
    after.compare(before, [shift.reverse for shift in shifts])
    shows_data = plots.shows_data(old) and plots.shows_data(new)
    changes = _changes(pairing, before, after, shows_data=shows_data)
    total = sum(change.weight for change in changes)
    explained = (
        sum(change.weight - change.vague for change in changes if change.aspect != "unknown") / total if total else 1.0
    )
    verdict: Verdict = "edited" if changes else "unchanged" if _looks_the_same(old, new) else "cosmetic"
    if changes and _is_redrawn(pairing, before, after, changes):
        verdict = "replaced"
    describable = not shows_data or explained >= MIN_EXPLAINED_DATA
    return Diff(verdict, tuple(changes), explained, describable, before, after, pairing)


def _changes(pairing: Pairing, before: Side, after: Side, *, shows_data: bool) -> list[Change]:
    """Each step takes the ink that it explains away from the next."""
    matches = pairing.same + pairing.reworded
    edits = wording.wording_changes(pairing, before, after)
    named = [Instance(before.thing(old), after.thing(new)) for old, new in matches]
    nodes = named + drawing.pair_cells(pairing, named, before, after)
    fills = list(paint.fill_changes(nodes, before, after))
    restyles = [*fills, *wording.type_changes(matches), *paint.stroke_changes(nodes, before, after)]
    paint.absorb_fill_edges(fills, before, after)
    makes_room = any(edit.aspect == "label" for edit in edits)
    placing = movement.moves(pairing.same, before, after, makes_room=makes_room)
    placing += movement.resizes(named, before, after, edits)
    movement.carry_cells(placing, before, after)
    edits += drawing.clearings(pairing, edits, before, after)
    if not shows_data:
        if edits or placing or restyles:
            before.forgive_nudges(after)
            after.forgive_nudges(before)
        edits += drawing.shape_changes(nodes, before, after)
        edits += wiring.line_changes([*placing, *edits, *restyles], before, after)
    changes = [*edits, *placing, *paint.nameable(restyles), *drawing.unknown_changes(before, after)]
    if shows_data:
        changes = plots.without_data(changes, (before.view.labels, after.view.labels))
    stretch = before.view.frame.then(after.view.frame.inverse).stretch
    if stretch > MAX_STRETCH:
        changes.append(Change("layout", "unknown", [], weight=len(before.points) * (stretch - 1)))
    return changes


def _palette(scene: Scene) -> set[Colour]:
    strokes = [shape.stroke for shape in scene.shapes] + [line.stroke for line in scene.connectors]
    return {colour for colour in strokes if colour}


def _looks_the_same(old: Scene, new: Scene) -> bool:
    if old.picture.shape != new.picture.shape:
        return False
    return bool((np.abs(old.picture.astype(np.int16) - new.picture) > 2 * VISIBLE).mean() < 1e-5)


def _is_redrawn(pairing: Pairing, before: Side, after: Side, changes: Sequence[Change]) -> bool:
    """Judged by the figure that has less, so that removing or adding a whole panel is still an edit."""
    repainted = (x for x in changes if x.type == "restyle" and x.aspect not in ("text_colour", "bold", "text_size"))
    restyled = sum(change.weight for change in repainted) / 2
    graphics = max((side.kept.sum() + restyled) / max(1, len(side.points)) for side in (before, after))
    if min(len(before.view.labels), len(after.view.labels)) < 3:
        return bool(graphics < MIN_KEPT_GRAPHICS) and not pairing.same
    alike = [m for m in pairing.reworded if spelling.similarity(m[0].glyphs, m[1].glyphs) >= 0.5]
    kept = len(pairing.same) + len(alike) + min(map(len, pairing.doubtful))
    labels = kept / min(len(before.view.labels), len(after.view.labels))
    return bool(graphics < MIN_KEPT_GRAPHICS and labels < MIN_KEPT_LABELS)
