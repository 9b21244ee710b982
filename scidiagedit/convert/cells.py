"""Cut the ink of one line of text into a cell for each of its characters."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from scidiagedit.convert.letterforms import Form, Ink
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.masks import blots_in

INKED = 0.45
# Blobs that overlap this much from left to right are one character, like an i and its dot.
STACKED = 0.55
# So many letters may touch, and one letter may fall into so many pieces.
MAX_TOUCHING, MAX_PIECES = 8, 3
# What explaining a blob by two letters costs, beside an error in width of one em.
JOIN_COST = 0.04


@dataclass(frozen=True, eq=False)
class Cell:
    ink: Ink
    box: Box
    """In pixels of the line."""

    @cached_property
    def form(self) -> Form:
        return Form.of(self.ink)


def cut_cells(ink: Ink, expected: list[tuple[float, bool]]) -> list[Cell] | None:
    """For each character, `expected` has the width of its ink in ems, and whether it is in pieces side by side.

    None if the ink cannot be cut so. Other characters are one piece, or a letter that OCR skipped could hide in one.
    """
    widths = [width for width, _ in expected]
    owner, blots = blots_in(ink > INKED)
    blobs: list[tuple[int, int, list[int]]] = []
    for index, box, _ in sorted(blots, key=lambda blot: blot.box.x0):
        left, right = int(box.x0), int(box.x1)
        if blobs and min(right, blobs[-1][1]) - left > STACKED * min(right - left, blobs[-1][1] - blobs[-1][0]):
            blobs[-1] = blobs[-1][0], max(right, blobs[-1][1]), [*blobs[-1][2], index]
        else:
            blobs.append((left, right, [index]))
    cells: list[Cell] = []
    for some, characters in _align([blob[:2] for blob in blobs], widths, [broken for _, broken in expected]):
        own = np.isin(owner, [index for blob in blobs[some] for index in blob[2]]).astype(np.uint8)
        part = (ink * cv2.dilate(own, np.ones((3, 3), np.uint8))).astype(np.float32)
        left, right = blobs[some][0][0], max(blob[1] for blob in blobs[some])
        for start, end in pairwise(_cuts(part.sum(axis=0), left, right, widths[characters])):
            x, y, width, height = cv2.boundingRect(own[:, start:end]) if end > start else (0, 0, 0, 0)
            if not width:
                return None
            box = Box(start + x, y, start + x + width, y + height)
            cells.append(Cell(part[box.pixels()], box))
    return cells or None


def _align(blobs: list[tuple[int, int]], widths: list[float], in_pieces: list[bool]) -> list[tuple[slice, slice]]:
    """Which blobs are which characters, by their widths."""
    if not blobs:
        return []
    em = sum(right - left for left, right in blobs) / sum(widths)
    best: dict[tuple[int, int], tuple[float, list[tuple[slice, slice]]]] = {(0, 0): (0.0, [])}
    steps = [(1, n) for n in range(1, MAX_TOUCHING + 1)] + [(n, 1) for n in range(2, MAX_PIECES + 1)]
    for i in range(len(blobs)):
        for j in range(len(widths)):
            if (i, j) not in best:
                continue
            so_far, path = best[i, j]
            for pieces, letters in steps:
                if i + pieces <= len(blobs) and j + letters <= len(widths) and (pieces == 1 or in_pieces[j]):
                    width = (blobs[i + pieces - 1][1] - blobs[i][0]) / em
                    cost = so_far + abs(width - sum(widths[j : j + letters]))
                    cost += JOIN_COST * (letters - 1)
                    if cost < best.get((i + pieces, j + letters), (np.inf,))[0]:
                        best[i + pieces, j + letters] = cost, [*path, (slice(i, i + pieces), slice(j, j + letters))]
    return best.get((len(blobs), len(widths)), (0, []))[1]


def _cuts(columns: np.ndarray, left: int, right: int, widths: list[float]) -> list[int]:
    """Letters that touch are parted where the ink is thinnest, near where their widths say."""
    em = (right - left) / sum(widths)
    xs = np.arange(left, right)
    expected = left + em * np.cumsum(widths[:-1])
    inner = [int(xs[np.argmin(columns[xs] / em + 12 * ((xs - at) / em) ** 2)]) for at in expected]
    return [left, *inner, right]
