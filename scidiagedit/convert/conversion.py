"""What a conversion gives back."""

from dataclasses import dataclass
from typing import Literal

from scidiagedit.geometry.fidelity import Fidelity
from scidiagedit.svg.figure import Figure

Form = Literal["live", "redrawn", "outlines", "pixels"]
"""`live` is the author's own drawing, with its text as text; `redrawn` is a model's drawing of a raster figure. In
`outlines` the text is shapes. `pixels` is one picture, though labels that OCR recovered may stand on it as text."""


@dataclass(frozen=True)
class Conversion:
    figure: Figure
    form: Form
    fidelity: Fidelity
    """Against the original, outside the live labels. Those are set in other fonts, and are checked one by one."""
    words_kept: float | None
    """The share of the original's words that are live text; None if it has none that can be read without OCR."""
    notes: tuple[str, ...] = ()
    """What a user should know: why it fell back, and what could not be made editable."""
