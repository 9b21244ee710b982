"""How much larger one figure is drawn than the other. Only what departs from that has changed its size."""

import math
from collections.abc import Mapping
from statistics import median

from scidiagedit.edits.traits import growth
from scidiagedit.scene.match import Matching
from scidiagedit.scene.objects import Edge, Label, Node, Thing

# Shares by which two ratios may differ: if they are the same, and if a reader would not tell them apart.
SAME, ALIKE = 0.03, 0.06


def scale_of(matching: Matching, pairs: Mapping[Thing, Thing]) -> float:
    """Many small things that shrank together do not outweigh the whole figure and its large ones."""
    shapes: dict[Thing, Thing] = {x: y for x, y in pairs.items() if not isinstance(x, Edge)}
    scale, was, now = _commonest(matching, shapes), matching.a.extent, matching.b.extent
    wide, tall = (now.width + 1) / (was.width + 1), (now.height + 1) / (was.height + 1)
    if abs(wide / tall - 1) > SAME or abs(wide / scale - 1) < ALIKE:
        return scale

    def support(each: float) -> float:
        kept = [x for x, y in shapes.items() if all(abs(ratio - 1) < ALIKE for ratio in growth(x, y, each))]
        # A frame around everything gives the figure its size, and is no witness to it.
        return sum(math.sqrt(x.box.area) for x in kept) * (sum(not matching.a.is_frame(x) for x in kept) > 2)

    return max(scale, math.sqrt(wide * tall), key=support)


def _commonest(matching: Matching, shapes: Mapping[Thing, Thing]) -> float:
    """The scale of their places, unless many more things have grown by another."""
    ratios = {x: math.sqrt(math.prod(growth(x, y, 1))) for x, y in shapes.items() if not matching.a.is_frame(x)}
    frame = math.sqrt(matching.frame.xx * matching.frame.yy)
    usual = median(ratios.values() or [frame])
    as_frame, as_usual = ([x for x in ratios if abs(ratios[x] / each - 1) < SAME] for each in (frame, usual))
    # Where only text has another size, however much of it, it is the text that changed.
    is_text_alone = all(isinstance(x, Label) for x in as_usual) and sum(isinstance(x, Node) for x in as_frame) > 1
    return frame if is_text_alone or 2 * len(as_frame) >= len(as_usual) > 1 else usual
