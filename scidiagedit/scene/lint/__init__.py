"""Faults of layout that a reader would notice, found from geometry and named by element."""

from scidiagedit.scene.lint.bands import blank_bands
from scidiagedit.scene.lint.lettering import overlapping_texts, small_texts, texts_off_canvas
from scidiagedit.scene.lint.page import Finding, Kind, Page
from scidiagedit.scene.lint.shapes import loose_arrows, overflowing_labels
from scidiagedit.svg.figure import Figure

__all__ = ["Finding", "Kind", "lint"]

RULES = (overlapping_texts, overflowing_labels, texts_off_canvas, loose_arrows, small_texts, blank_bands)


def lint(figure: Figure) -> list[Finding]:
    """The gravest kinds come first. Text that is outlines or pixels is not checked. Raises `ItemError`."""
    page = Page(figure)
    return [finding for rule in RULES for finding in rule(page)]
