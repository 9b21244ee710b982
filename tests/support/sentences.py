"""What is said of a pair of invented figures."""

from scidiagedit.edits.proof import prove
from scidiagedit.edits.readings import Readings
from scidiagedit.svg.figure import Figure
from tests.support.diagrams import svg


def figure(*body):
    return Figure.from_svg(svg(body))


def said(before, after):
    """The sentences of a pair that becomes a task."""
    proof = prove(Readings(before, after).revision)
    assert proof.held_back is None
    return [edit.sentence for edit in proof.edits]


def held_back(before, after):
    return prove(Readings(before, after).revision).held_back
