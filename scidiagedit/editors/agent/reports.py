"""Making an edit, and telling the agent what it visibly did. All of it runs native code: call it in a worker."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from scidiagedit.core.errors import ItemError
from scidiagedit.editors.agent.actions import carry_out
from scidiagedit.editors.agent.arguments import Action, Restyle
from scidiagedit.editors.agent.changes import differences
from scidiagedit.editors.agent.elements import Change, changed
from scidiagedit.editors.agent.faults import new_findings
from scidiagedit.editors.agent.listing import canvas_of, heading, written
from scidiagedit.editors.agent.overlay import NOTICED, overlay_of
from scidiagedit.editors.sheet.survey import Survey
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.scene.ink import Pixels
from scidiagedit.scene.lint import Finding
from scidiagedit.svg.document import by_id, parse
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import render, render_warnings

MOST_LINES = 40
UNSEEN = "changes nothing that can be seen"
GROUPS = "A group has no x, y or size, and passes no style to a member that has its own. Try the object tools."


def acted(figure: Figure, action: Action) -> tuple[Figure, str]:
    """The changed figure, and the report. Raises `ItemError`."""
    before = survey_of(figure, ocr=True)
    after = survey_of(carry_out(figure, action), ocr=True)
    if not (lines := differences(overlay := overlay_of(before, after))):
        raise ItemError(f"that {UNSEEN}, so it was not done. The figure is like that already, or it is hidden there.")
    for thing in before.find_all(action.objects) if isinstance(action, Restyle) else ():
        if not overlay.shows(before.parts(thing, *before.scene.captions(thing)), canvas_of(after.root)):
            lines.append(f"Did not change: {heading(thing, before)}, which is like that already, or is hidden")
    return after.figure, _report(lines, before, after)


def edited(figure: Figure, changes: Sequence[Change], panels: Mapping[str, bytes]) -> tuple[Figure, str]:
    """An edit may show only together with another, as a marker does. It is idle if it shows neither way."""

    def drawn(some: Sequence[Change]) -> Pixels:
        return np.asarray(render(Figure.from_svg(changed(figure.svg, some), panels)))

    result = Figure.from_svg(changed(figure.svg, changes), panels)
    before, after = survey_of(figure, ocr=True), survey_of(result, ocr=True)
    last, final = drawn([]), drawn(changes)
    for at, change in enumerate(changes):
        was, last = last, drawn(changes[: at + 1])
        is_idle = False
        # Without it, a later edit may have nothing to work on.
        with suppress(ItemError):
            is_idle = _are_alike(was, last) and _are_alike(final, drawn([*changes[:at], *changes[at + 1 :]]))
        if is_idle:
            advice = GROUPS if change.attributes else "It is hidden or off the canvas. Leave that edit out."
            raise ItemError(f"nothing was changed, because edit {at + 1} ({change.id}) {UNSEEN}. {advice}")
    if not (lines := differences(overlay_of(before, after))):
        raise ItemError(f"nothing was changed, because the whole of it {UNSEEN}.")
    known = by_id(parse(figure.svg))
    new = [name for name in reversed(by_id(parse(result.svg))) if name not in known][:MOST_LINES]
    warnings = [each for each in render_warnings(result) if each not in render_warnings(figure)]
    return result, "\n".join([_report(lines, before, after), *[f"New ids: {', '.join(new)}."] * bool(new), *warnings])


def review(original: Figure, figure: Figure) -> str:
    before, after = survey_of(original, ocr=True), survey_of(figure, ocr=True)
    new, old = new_findings(before, after)
    parts = [_findings("New faults", new), _listed("Changes from the input", differences(overlay_of(before, after)))]
    return "\n".join([*parts, *[_findings("The input has these too, and may mean them", old)] * bool(old)])


def _report(lines: Sequence[str], before: Survey, after: Survey) -> str:
    new = new_findings(before, after)[0]
    return "\n".join([_listed("Changes", lines), *[_findings("Faults that this brought", new)] * bool(new)])


def _are_alike(one: Pixels, other: Pixels) -> bool:
    return one.shape == other.shape and bool(np.abs(one.astype(np.int16) - other).max() < NOTICED)


def _findings(heading: str, findings: Sequence[Finding]) -> str:
    return _listed(heading, [f"{x.kind} ({', '.join(x.ids)}) at {written(x.box)}: {x.message}" for x in findings])


def _listed(heading: str, lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_LINES} more"] if len(lines) > MOST_LINES else []
    return "\n- ".join([f"{heading}:{'' if lines else ' none.'}", *lines[:MOST_LINES], *more])
