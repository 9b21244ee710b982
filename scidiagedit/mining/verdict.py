"""The verdict on a matched pair, by the cheapest test that settles it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from scidiagedit.edits.readings import Readings
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.types import Verdict
from scidiagedit.edits.verdict import is_describable, verdict_of
from scidiagedit.mining import appearance, sameness
from scidiagedit.mining.artwork import PageArt
from scidiagedit.mining.kinds import kind_of
from scidiagedit.mining.ledger import Kind
from scidiagedit.mining.nudges import is_only_nudged, is_same_drawing
from scidiagedit.mining.paper_figure import PaperFigure
from scidiagedit.scene.ink import is_photograph
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure

# A crop's edges are known to a point or so, which is less than this share of a figure.
SAME_SIZE = 0.015
# A picture with more ink than this share has no paper for a diagram to stand on.
FILLED = 0.9
# The correlation of two ink maps. A photograph with new marks or labels on it stays well above this.
UNRELATED = 0.5


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    pictures: tuple[Image.Image, Image.Image] | None = None
    """Set if they had to be looked at."""
    figures: tuple[Figure, Figure] | None = None
    """Set if they had to be vectorized."""
    describable: bool = False
    kind: Kind | None = None
    readings: Readings | None = None
    """Set if their scenes had to be compared."""


def examine(old: PaperFigure, new: PaperFigure, *, thorough: bool = False) -> Finding:
    """With `thorough`, even a pair that has not changed is vectorized. Raises `ItemError`."""
    plain = by_file(old, new) or by_panels(old, new)
    if plain == "unchanged" and not thorough:
        return Finding(plain)
    before, after = old.artwork, new.artwork
    pictures = before.picture(appearance.CLOSE), after.picture(appearance.CLOSE)
    plain = plain or by_eye(old, new, pictures)
    if plain and not thorough:
        return Finding(plain, pictures)
    if not plain and not thorough and _are_other_photographs(old, new, pictures):
        return Finding("replaced", pictures, kind="photo")
    figures = before.figure(), after.figure()
    if plain:
        return Finding(plain, pictures, figures, kind=kind_of(read_scene(figures[1])))
    readings = Readings(*figures)
    revision = readings.revision
    verdict, describable = verdict_of(revision), is_describable(revision)
    if not describable and _is_rerun(revision, pictures):
        verdict = "cosmetic"
    return Finding(verdict, pictures, figures, describable, kind_of(revision.after), readings)


def _are_other_photographs(old: PaperFigure, new: PaperFigure, pictures: tuple[Image.Image, Image.Image]) -> bool:
    """Reading a photograph for its labels and shapes is slow, and two that have nothing in common make no task."""
    if old.artwork.words or new.artwork.words:
        return False
    both = [appearance.trimmed(picture) for picture in pictures]
    if not all(
        (pixels.min(axis=2) < appearance.INK_LEVEL).mean() > FILLED and is_photograph(pixels) for pixels in both
    ):
        return False
    return bool(np.min(np.corrcoef([appearance.ink_map(pixels).ravel() for pixels in both])) < UNRELATED)


def _is_rerun(revision: Revision, pictures: tuple[Image.Image, Image.Image]) -> bool:
    """Whether new data came out the same to the eye, under the same words."""
    old, new = (sorted("".join(label.glyphs for label in scene.labels)) for scene in (revision.before, revision.after))
    return old == new and sameness.only_jitters(*map(appearance.trimmed, pictures))


def by_file(old: PaperFigure, new: PaperFigure) -> Verdict | None:
    if old.identity == new.identity:
        return "unchanged"
    return "cosmetic" if old.uncropped and old.uncropped == new.uncropped else None


def by_panels(old: PaperFigure, new: PaperFigure) -> Verdict | None:
    """The same graphics with the same words are the same figure, however the page was typeset."""
    before, after = old.setting, new.setting
    if not before or not after or (before.wording, len(before.panels)) != (after.wording, len(after.panels)):
        return None
    is_renumbered = before.lines != after.lines and before.unnumbered == after.unnumbered
    is_reset = is_renumbered or before.typeface != after.typeface
    if not before.is_only_respaced(after) and not (is_reset and _is_refitted(old, new)):
        return None
    changed = [pair for pair in zip(before.panels, after.panels, strict=True) if not by_file(*pair)]
    if changed and len(before.panels) == 1 and not before.lines:  # it is the whole figure, which is looked at next
        return None
    is_same = before.lines == after.lines and (not before.lines or before.typeface == after.typeface)
    is_same &= np.allclose(before.size, after.size, rtol=SAME_SIZE)
    for a, b in changed:
        verdict = _may_be_alike(a, b) and by_eye(
            a, b, (a.artwork.picture(appearance.CLOSE), b.artwork.picture(appearance.CLOSE))
        )
        if not verdict:
            return None
        is_same &= verdict == "unchanged"
    return "unchanged" if is_same else "cosmetic"


def _is_refitted(old: PaperFigure, new: PaperFigure) -> bool:
    one, other = old.artwork, new.artwork
    return isinstance(one, PageArt) and isinstance(other, PageArt) and is_same_drawing(one, other)


def by_eye(old: PaperFigure, new: PaperFigure, pictures: tuple[Image.Image, Image.Image]) -> Verdict | None:
    if not _may_be_alike(old, new):
        return None
    same_letters = _letters(old) == _letters(new)
    before, after = map(np.asarray, pictures)
    if enlarged := sameness.enlargement(before, after, rasterised=not same_letters):
        same_size = abs(enlarged * new.artwork.extent / old.artwork.extent - 1) < SAME_SIZE
        # A printed figure's margins are ours; a file's are its author's.
        same_margins = old.is_printed or before.shape == after.shape
        return "unchanged" if same_letters and same_size and same_margins else "cosmetic"
    if old.is_printed and sameness.same_panels(before, after):
        return "cosmetic"
    one, other = old.artwork, new.artwork
    is_nudged = isinstance(one, PageArt) and isinstance(other, PageArt) and is_only_nudged(one, other, pictures)
    return "cosmetic" if is_nudged else None


def _may_be_alike(old: PaperFigure, new: PaperFigure) -> bool:
    """A version with no words may be the other one outlined or rasterised."""
    return not _letters(old) or not _letters(new) or _letters(old) == _letters(new)


def _letters(figure: PaperFigure) -> list[str]:
    return sorted("".join(figure.artwork.words))
