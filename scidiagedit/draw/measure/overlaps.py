"""Writing that cannot be read: what the lint finds, and labels that a line runs through."""

import re
from collections.abc import Iterator

import numpy as np

from scidiagedit.draw.measure.marks import Mark
from scidiagedit.draw.measure.sketch import Sketch
from scidiagedit.draw.measure.writing import Token
from scidiagedit.scene.ink import contrast
from scidiagedit.scene.lint import Finding, lint

# The lint's other kinds are no faults here: a ray points at nothing, and the page is cut to the drawing.
FAULTS = ("overlap", "overflow", "small_text")
# Ems. A line that only grazes a label, by less than this, leaves it readable.
GRAZE = 0.15
# Ems. A shorter line through a number strikes it out on purpose.
STRIKE = 2.5
# Out of 255, and the share of a line's course that must be that near its colour, for it not to lie under a patch.
SAME_INK, UNBROKEN = 90, 0.9


def overlaps(sketch: Sketch) -> list[str]:
    """Each fault as a sentence that names the label."""
    found = [_reworded(finding) for finding in lint(sketch.figure) if finding.kind in FAULTS]
    return list(dict.fromkeys([*found, *_crossed(sketch)]))


def _reworded(finding: Finding) -> str:
    """Without the ids and coordinates of the SVG, which whoever writes the TikZ never sees."""
    ids = "|".join(map(re.escape, finding.ids))
    return re.sub(rf" \((?:{ids})\)| at \([-\d.]+, [-\d.]+\)", "", finding.message).replace(" units ", " pt ")


def _crossed(sketch: Sketch) -> Iterator[str]:
    lines = [mark for mark in sketch.marks if mark.stroke and not mark.faint]
    for token in sketch.writing.tokens:
        long = (mark for mark in lines if mark.size > STRIKE * token.size and not mark.box.gap(token.box))
        is_plain = not token.angle % 90 and any(map(str.isalnum, token.text)) and "√" not in token.text
        if is_plain and any(_runs_through(mark, token, sketch) for mark in long):
            label = sketch.writing.phrase_of(token)
            yield f'A line runs through the label "{label}". Move the label off it, or give it a white ground.'


def _runs_through(mark: Mark, token: Token, sketch: Sketch) -> bool:
    core = token.box.grown(-GRAZE * token.size)
    course = np.concatenate([np.linspace(edge.start, edge.end, int(edge.length) + 1) for edge in mark.edges])
    x, y = course.real, course.imag
    inside = (core.x0 < x) & (x < core.x1) & (core.y0 < y) & (y < core.y1)
    if not inside.any():
        return False
    # Letters may happen to cover the course within the core, so it is followed a little way past them.
    around = token.box.grown(GRAZE * token.size)
    near = (around.x0 < x) & (x < around.x1) & (around.y0 < y) & (y < around.y1)
    picture = sketch.scene.picture
    seen = picture[y[near].astype(int).clip(0, len(picture) - 1), x[near].astype(int).clip(0, picture.shape[1] - 1)]
    shows = np.minimum(contrast(seen, mark.stroke or (0, 0, 0)), contrast(seen, (0, 0, 0))) < SAME_INK
    return bool(shows.mean() >= UNBROKEN)
