"""A drawing written as a figure, and held against the picture that it should give."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from scidiagedit.convert import selfcheck
from scidiagedit.convert.drawing import Drawing
from scidiagedit.convert.grouping import arrange
from scidiagedit.convert.labels import Label, join_labels
from scidiagedit.convert.lines import join_lines
from scidiagedit.convert.recover import consistent, find_text, with_text
from scidiagedit.convert.recovered_lines import RecoveredLine
from scidiagedit.convert.write import write_svg
from scidiagedit.geometry.fidelity import Fidelity, compare
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render


@dataclass(frozen=True)
class Draft:
    figure: Figure
    labels: list[Label]
    """Live or not."""

    @property
    def live(self) -> list[Label]:
        return [label for label in self.labels if label.live]


@dataclass(frozen=True)
class Checked:
    draft: Draft
    fidelity: Fidelity
    drifted: list[Label]
    strayed: list[Label]
    """Those that may be why the picture around them is wrong."""
    recovered: int = 0
    """Lines that OCR made live."""

    @property
    def notes(self) -> tuple[str, ...]:
        outlined = len(self.draft.labels) - len(self.draft.live)
        counts = {"lines of text recovered by OCR": self.recovered, "pieces of text left as outlines": outlined}
        return tuple(f"{what}: {count}" for what, count in counts.items() if count)


def draft(drawing: Drawing) -> Draft:
    labels = join_labels(join_lines(drawing.marks), drawing)
    return Draft(write_svg(drawing, arrange(drawing, labels)), labels)


def check(made: Draft, drawing: Drawing, wanted: Image.Image, recovered: int = 0) -> Checked:
    got = render(made.figure)
    fidelity = compare(wanted, got, selfcheck.label_mask(made.live, drawing.canvas, wanted))
    drifted = selfcheck.drifted_labels(made.live, drawing.canvas, wanted, got)
    strayed = [] if drifted or fidelity.ok else selfcheck.strayed_labels(made.live, drawing.canvas, wanted, got)
    return Checked(made, fidelity, drifted, strayed, recovered)


def with_recovered_text(
    drawing: Drawing, wanted: Image.Image, write: Callable[[list[RecoveredLine]], Draft] | None = None
) -> Checked | None:
    """A faithful draft with the lines that OCR can recover; None if there are none."""
    found = find_text(drawing, wanted)
    while found:
        checked = check(write(found) if write else draft(with_text(drawing, found)), drawing, wanted, len(found))
        drifted = {
            glyph for label in (*checked.drifted, *checked.strayed) for line in label.lines for glyph in line.glyphs
        }
        sound = [line for line in found if drifted.isdisjoint(line.glyphs)]
        if len(sound) == len(found):
            return checked if checked.fidelity.ok and not drifted else None
        found = consistent(sound)
    return None
