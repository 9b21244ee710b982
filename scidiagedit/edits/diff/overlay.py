"""Two figures on one canvas, at the scale of the smaller, so that they can be compared point by point."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scidiagedit.edits.diff.align import Outline
from scidiagedit.edits.diff.frame import Frame
from scidiagedit.edits.diff.look import Look, paper_of
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.elements import Label
from scidiagedit.scene.ink import Picture, commonest, erase_text

# However badly two figures align, the shared canvas stays this small.
MAX_SIDE = 2000


@dataclass(frozen=True, eq=False)
class View:
    """One figure on the shared canvas."""

    frame: Frame
    """From the figure's own picture to the canvas."""
    picture: Picture
    labels: tuple[Label, ...]
    canvas: Box
    ink: Box

    @property
    def text_boxes(self) -> list[Box]:
        return [line.box.grown(2) for label in self.labels for line in label.lines]

    def lies_as(self, other: "View") -> bool:
        return self.frame == other.frame and self.picture.shape == other.picture.shape

    @cached_property
    def look(self) -> Look:
        """Of the picture without its labels."""
        lines = (line for label in self.labels for line in label.lines)
        return Look(erase_text(self.picture, ((line.box, line.background) for line in lines)))


def overlay(a: Outline, b: Outline, a_to_b: Frame) -> tuple[View, View]:
    # The figure that is drawn smaller keeps its pixels, as enlarging it would blur it.
    frames = (Frame(), a_to_b.inverse) if a_to_b.scale >= 1 else (a_to_b, Frame())
    whole = Box.union(frame.box(side.canvas) for frame, side in zip(frames, (a, b), strict=True))
    left, top = math.floor(whole.x0 + 0.01), math.floor(whole.y0 + 0.01)
    shrink = min(1.0, MAX_SIDE / max(whole.width, whole.height))
    placed = Frame(shrink, shrink, -left * shrink, -top * shrink)
    width, height = (max(1, math.ceil(edge - 0.01)) for edge in placed.box(whole)[2:])
    # A dark figure that is cropped has not gained a frame.
    grounds = {find(side.picture[::4, ::4]) for side in (a, b) for find in (paper_of, commonest)}
    paper = grounds.pop() if len(grounds) == 1 else (255, 255, 255)
    first, second = (
        View(
            frame,
            _warped(side.picture, frame, width, height, paper),
            tuple(map(frame.label, side.labels)),
            frame.box(side.canvas),
            frame.box(side.ink),
        )
        for frame, side in zip((frame.then(placed) for frame in frames), (a, b), strict=True)
    )
    return first, second


def _warped(picture: Picture, frame: Frame, width: int, height: int, paper: Colour) -> Picture:
    """`picture` in `frame`, on a canvas of the colour `paper`."""
    sx, sy, source = frame.sx, frame.sy, picture
    if (width, height) == picture.shape[1::-1] and np.allclose((sx, sy, frame.dx, frame.dy), (1, 1, 0, 0)):
        return picture
    if frame.scale < 0.8:
        size = max(1, round(picture.shape[1] * sx)), max(1, round(picture.shape[0] * sy))
        source = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
        sx, sy = sx * picture.shape[1] / size[0], sy * picture.shape[0] / size[1]
    matrix = np.array([[sx, 0, frame.dx + (sx - 1) / 2], [0, sy, frame.dy + (sy - 1) / 2]])
    return np.asarray(cv2.warpAffine(source, matrix, (width, height), borderValue=paper), np.uint8)
