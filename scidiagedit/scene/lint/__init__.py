"""Faults of layout that a reader would notice: the untidiness that the score counts, and what keeps text from view."""

from scidiagedit.scene.lint.bands import blank_bands
from scidiagedit.scene.lint.page import Finding, Kind, Page, Suspect
from scidiagedit.scene.lint.texts import overprints, unreadable_texts
from scidiagedit.scene.lint.untidiness import untidiness
from scidiagedit.svg.figure import Figure

__all__ = ["Finding", "Kind", "Page", "Suspect", "lint", "suspects"]


def lint(figure: Figure) -> list[Finding]:
    """Those of one kind stand together. Text that is outlines or pixels is not checked. Raises `ItemError`."""
    return [each.finding for each in suspects(Page(figure)) if each.is_plain]


def suspects(page: Page) -> list[Suspect]:
    """Each fault once, and also what is nearly one."""
    told: set[str] = set()
    kept = []
    for each in sorted(
        [*unreadable_texts(page), *overprints(page), *untidiness(page)], key=lambda x: x.finding.kind == "obscured"
    ):
        # A label that leaves its box or the canvas, or lies on another, is hard to read for that reason.
        if each.finding.kind not in ("obscured", "off_canvas") or told.isdisjoint(each.finding.ids):
            kept.append(each)
            told.update(each.finding.ids if each.is_plain and each.finding.kind != "small_text" else ())
    return sorted([*kept, *blank_bands(page)], key=lambda each: each.finding.kind)
