"""Every measure that a question may name, and taking one."""

from typing import Annotated

from pydantic import Field

from scidiagedit.core.files import Record
from scidiagedit.draw.measure.charts import Bars, Points
from scidiagedit.draw.measure.clocks import Clock
from scidiagedit.draw.measure.counting import Array, Groups, Label, Position, Tally
from scidiagedit.draw.measure.fractions import Parts
from scidiagedit.draw.measure.geometry import Angle, Lengths, Polygon
from scidiagedit.draw.measure.number_lines import Dots, Jumps, NumberLine
from scidiagedit.draw.measure.sketch import Measure, Sketch, Unreadable, Wrong

# A hundred chart with a counter in each cell has 300 marks. Several measures compare marks in pairs.
MOST_MARKS = 2000

AnyMeasure = Annotated[
    Tally | Array | Groups | Label | Position | Parts | NumberLine | Dots | Jumps | Bars | Points | Clock | Polygon
    | Angle | Lengths,
    Field(discriminator="measure"),
]  # fmt: skip


class Reading(Record):
    wanted: str
    holds: bool | None
    """None if the drawing could not be measured for this."""
    found: str = ""
    """What is wrong, or why it could not be measured."""


def take(measure: Measure, sketch: Sketch) -> Reading:
    try:
        if len(sketch.marks) > MOST_MARKS:
            raise Unreadable(f"the drawing has more than {MOST_MARKS} lines and shapes")
        # What is pixels has no outlines, so a count of the rest would be short.
        if sketch.scene.vectors.panels and not isinstance(measure, Label):
            raise Unreadable("part of the drawing is pixels, as shadings and some patterns become")
        measure.check(sketch)
    except Wrong as wrong:
        return Reading(wanted=measure.wanted, holds=False, found=str(wrong))
    except Unreadable as reason:
        return Reading(wanted=measure.wanted, holds=None, found=str(reason))
    return Reading(wanted=measure.wanted, holds=True)
