"""Whether a figure was edited at all, and whether it is still the same figure."""

import numpy as np

from scidiagedit.edits.conditions.being import Has
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.types import Verdict
from scidiagedit.scene.ink import VISIBLE
from scidiagedit.scene.objects import Label, Thing
from scidiagedit.scene.spelling import similarity

# A figure that keeps less than this of both its labels and its graphics was redrawn.
MIN_KEPT = 0.4
# In a plot or a photograph, changes that are mostly unexplained are new data.
MIN_EXPLAINED_DATA = 0.6


def verdict_of(revision: Revision) -> Verdict:
    conditions = (each for edit in revision.edits for each in edit.conditions)
    is_retypeset = all(isinstance(each, Has) and each.trait == "font" for each in conditions)
    if is_retypeset and all(aspect == "font" for _, aspect in revision.open):
        before, after = revision.before.picture, revision.after.picture
        is_same = before.shape == after.shape and (np.abs(before.astype(np.int16) - after) > 2 * VISIBLE).mean() < 1e-5
        return "unchanged" if is_same else "cosmetic"
    return "replaced" if _is_redrawn(revision) else "edited"


def is_describable(revision: Revision) -> bool:
    """False for new data or a new photograph."""
    return not revision.shows_data or revision.explained >= MIN_EXPLAINED_DATA


def _is_redrawn(revision: Revision) -> bool:
    """Judged by the figure that has less, so that removing or adding a whole panel is still an edit."""
    found = revision.found

    def is_kept(thing: Thing) -> bool:
        old = found.back.get(thing, thing)
        new, traits = found.pairs.get(old), found.changed.get(old, set())
        if isinstance(old, Label) and isinstance(new, Label):
            return similarity(old.glyphs, new.glyphs) >= 0.5
        return thing in found.misread or (new is not None and not traits & {"look", "route"})

    def share(things: list[Thing]) -> float:
        weights = [1 if isinstance(x, Label) else x.box.width + x.box.height for x in things]
        return float(np.average([is_kept(x) for x in things], weights=weights)) if sum(weights) else 0.0

    sides = (revision.before, revision.after)
    labels = max(share(list(scene.labels)) for scene in sides)
    graphics = max(share([x for x in scene.things if not isinstance(x, Label)]) for scene in sides)
    return labels < MIN_KEPT and graphics < (MIN_KEPT if labels else 2 * MIN_KEPT)
