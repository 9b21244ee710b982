"""Text that runs into other text, leaves the canvas, or is too small to read."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from scipy.spatial import KDTree

from scidiagedit.geometry.box import Box
from scidiagedit.scene.lint.page import Finding, Page, named
from scidiagedit.scene.lint.texts import Letter, Text
from scidiagedit.scene.words import MIN_SIZE

# The share of the smaller letter's rectangle that the other must cover. Kerning and italics stay below it.
COLLISION = 0.4
# Ems. A letter drawn twice this close is a halo, a shadow or imitated bold.
SAME_PLACE = 0.2
# A letter is compared with this many of its nearest, so that a heap of them costs no more than a page.
NEIGHBOURS = 6
# Ems. A tight crop shaves less than this off a letter.
SHAVED = 0.15
# The text area of a journal's page in points, and the smallest type that can be read on it.
PAGE = (504, 648)
MIN_POINTS = 3.5


def overlapping_texts(page: Page) -> Iterator[Finding]:
    """Only letters and digits count: accents, roots and fraction bars are meant to lie over them."""
    letters = [(text, letter) for text in page.texts if text.seen for letter in text.letters if _is_plain(letter)]
    if len(letters) < 2:
        return
    centres = np.array([letter.corners for _, letter in letters]).mean(axis=1)
    distances, nearest = KDTree(centres).query(centres, k=min(NEIGHBOURS, len(letters)))
    near = distances < 0.6 * np.array([letter.size for _, letter in letters])[:, None]
    pairs = {(min(i, j), max(i, j)) for i, j in zip(np.nonzero(near)[0], np.asarray(nearest)[near], strict=True)}
    places: dict[tuple[Text, Text], list[Box]] = {}
    for i, j in sorted(pairs):
        (under, first), (over, second) = letters[i], letters[j]
        if j - i > (under is over) and _collide(first, second):
            places.setdefault((over, under), []).append(Box.around((*first.corners, *second.corners)))
    for (over, under), boxes in places.items():
        box, subject = Box.union(boxes), named(over.wording, over.id)
        message = (
            f"{subject} runs over itself at {page.place(box.centre)}. Space its lines further apart."
            if over is under
            else f"{subject} overlaps {named(under.wording, under.id)} at {page.place(box.centre)}. "
            "Move one of them, or shorten or wrap it."
        )
        yield page.finding("overlap", (over.id, under.id), message, box)


def texts_off_canvas(page: Page) -> Iterator[Finding]:
    canvas = page.scene.canvas
    for text in page.texts:
        side, beyond = furthest_beyond(text.box, canvas)
        if beyond <= SHAVED * text.size or (text.clipped and not text.seen):
            continue
        fault = "runs" if text.box.overlap(canvas) else "cannot be seen: it reaches"
        message = (
            f"{named(text.wording, text.id)} {fault} {page.units(beyond)} past the {side} edge of the canvas. "
            "Move it in, shorten or wrap it, or enlarge the viewBox."
        )
        yield page.finding("off_canvas", (text.id,), message, text.box)


def small_texts(page: Page) -> Iterator[Finding]:
    """A lone mark or script may be small. A word or a number may not."""
    canvas = page.scene.canvas
    points = min(PAGE[0] / canvas.width, PAGE[1] / canvas.height)
    for text in page.texts:
        shown = text.seen or (text.size < MIN_SIZE and canvas.contains(text.box))
        if shown and text.size * points < MIN_POINTS and sum(map(_is_plain, text.letters)) > 1:
            printed = text.size * points
            message = (
                f"{named(text.wording, text.id)} would print at {math.floor(10 * printed) / 10} pt across a whole "
                f"page. Make it at least {math.ceil(10 * MIN_POINTS / printed) / 10} times as large."
            )
            yield page.finding("small_text", (text.id,), message, text.box)


def furthest_beyond(inner: Box, outer: Box) -> tuple[str, float]:
    """The side of `outer` that `inner` passes most, and by how much. It is negative if `inner` is inside."""
    sides = {"left": outer.x0 - inner.x0, "right": inner.x1 - outer.x1}
    sides |= {"top": outer.y0 - inner.y0, "bottom": inner.y1 - outer.y1}
    return max(sides.items(), key=lambda side: side[1])


def _is_plain(letter: Letter) -> bool:
    # Unicode counts the spacing accents that TeX puts over letters (ˆ, ˇ) as letters.
    return letter.character.isalnum() and not "\u02b0" <= letter.character <= "\u02ff"


def _collide(first: Letter, second: Letter) -> bool:
    if first.character == second.character and math.dist(first.corners[0], second.corners[0]) < SAME_PLACE * first.size:
        return False
    one, other = (np.subtract(letter.corners, first.corners[0]).astype(np.float32) for letter in (first, second))
    shared, _ = cv2.intersectConvexConvex(one, other)
    # A narrow letter counts as a third of an em wide, or an italic f would swallow the i after it.
    least = max(min(cv2.contourArea(one), cv2.contourArea(other)), 0.2 * min(first.size, second.size) ** 2)
    return shared > COLLISION * least
