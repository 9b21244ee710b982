"""The verdict on a matched pair, by the cheapest test that settles it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from scidiagedit.edits.describe import describe
from scidiagedit.edits.types import Verdict
from scidiagedit.edits.verdict import is_describable, verdict_of
from scidiagedit.mining import look, sameness
from scidiagedit.mining.found import Found
from scidiagedit.mining.kinds import kind_of
from scidiagedit.mining.ledger import Kind
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.figure import Figure

# A crop's edges are known to a point or so, which is less than this share of a figure.
SAME_SIZE = 0.015


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    pictures: tuple[Image.Image, Image.Image] | None = None
    """Set if they had to be looked at."""
    figures: tuple[Figure, Figure] | None = None
    """Set if they had to be vectorized."""
    describable: bool = False
    kind: Kind | None = None


def examine(old: Found, new: Found, *, thorough: bool = False) -> Finding:
    """With `thorough`, even a pair that has not changed is vectorized. Raises `ItemError`."""
    plain = by_file(old, new)
    if plain == "unchanged" and not thorough:
        return Finding(plain)
    before, after = old.artwork, new.artwork
    pictures = before.picture(look.CLOSE), after.picture(look.CLOSE)
    plain = plain or by_eye(old, new, pictures)
    if plain and not thorough:
        return Finding(plain, pictures)
    figures = before.figure(), after.figure()
    if plain:
        return Finding(plain, pictures, figures, kind=kind_of(read_scene(figures[1])))
    revision = describe(read_scene(figures[0]), read_scene(figures[1]))
    return Finding(verdict_of(revision), pictures, figures, is_describable(revision), kind_of(revision.after))


def by_file(old: Found, new: Found) -> Verdict | None:
    if old.identity == new.identity:
        return "unchanged"
    return "cosmetic" if old.uncropped and old.uncropped == new.uncropped else None


def by_eye(old: Found, new: Found, pictures: tuple[Image.Image, Image.Image]) -> Verdict | None:
    """A version with no words may be the other one outlined or rasterised."""
    letters, new_letters = (sorted("".join(figure.artwork.words)) for figure in (old, new))
    same_letters = letters == new_letters
    if letters and new_letters and not same_letters:
        return None
    before, after = map(np.asarray, pictures)
    if enlarged := sameness.enlargement(before, after, rasterised=not same_letters):
        same_size = abs(enlarged * new.artwork.extent / old.artwork.extent - 1) < SAME_SIZE
        # A printed figure's margins are ours; a file's are its author's.
        same_margins = old.is_printed or before.shape == after.shape
        return "unchanged" if same_letters and same_size and same_margins else "cosmetic"
    return "cosmetic" if old.is_printed and sameness.same_panels(before, after) else None
