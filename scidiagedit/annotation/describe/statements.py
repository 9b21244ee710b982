"""Each change of a diff as a claim."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from scidiagedit.annotation.describe import graphics, placing, text
from scidiagedit.annotation.describe.ground import Ground
from scidiagedit.annotation.describe.naming import Namer, listed
from scidiagedit.annotation.describe.statement import Statement
from scidiagedit.benchmark.task import Claim
from scidiagedit.edits.diff.changes import Aspect, Change

Describer = Callable[[Change, Namer, Ground], Statement]

DESCRIBERS: dict[Aspect, Describer] = {
    "wording": text.reworded,
    "text_colour": text.typeset,
    "bold": text.typeset,
    "text_size": text.typeset,
    "position": placing.moved,
    "size": placing.resized,
    "fill": graphics.refilled,
    "stroke": graphics.restroked,
    "stroke_width": graphics.restroked,
    "shape": graphics.shape,
    "line": graphics.line,
}
# An instruction takes things away first, and names labels as they read before any is changed.
ORDER = ("remove_element", "restyle", "layout", "move", "add_element", "connection", "relabel", "other")
UNKNOWN = {
    "add_element": "Something is added",
    "remove_element": "Something is removed",
    "relabel": "Numbers on an axis change",
    "restyle": "Colours or line weights change",
    "layout": "The figure is rearranged",
}
# An unexplained piece that is a smaller share of the whole change gets no claim. It still counts as unexplained.
MIN_UNKNOWN_SHARE = 0.1


@dataclass(frozen=True)
class Described:
    claim: Claim
    statement: Statement
    is_asked: bool
    """False for a change that no instruction can ask for. Its claim only says where it is."""


def describe(namer: Namer, ground: Ground) -> list[Described]:
    changes = sorted(ground.diff.changes, key=_order)
    least = MIN_UNKNOWN_SHARE * sum(change.weight for change in changes)
    changes = [change for change in changes if change.aspect != "unknown" or change.weight >= least] or changes
    statements = {change: _statement(change, namer, ground) for change in changes}
    described = []
    for number, (change, statement) in enumerate(statements.items(), start=1):
        if clearing := next((other for other in changes if other.clears(change)), None):
            statement = replace(statement, sentence=statements[clearing].sentence)
        claim = Claim(
            id=f"c{number}",
            type=change.type,
            sentence=statement.sentence,
            old_text=change.old_text,
            new_text=change.new_text,
            before=tuple(ground.fraction(box, "before") for box in change.boxes("before")),
            after=tuple(ground.fraction(box, "after") for box in change.boxes("after")),
        )
        described.append(Described(claim, statement, change.aspect != "unknown"))
    return described


def _statement(change: Change, namer: Namer, ground: Ground) -> Statement:
    if change.aspect == "label":
        return (text.added if change.type == "add_element" else text.removed)(change, namer, ground)
    if change.aspect != "unknown":
        return DESCRIBERS[change.aspect](change, namer, ground)
    places = [namer.position(instance.things[0].box.centre) for instance in change.instances]
    where = f" {listed(places)}" if 0 < len(places) <= 2 else f" in {len(places)} places" if places else ""
    return Statement(f"{UNKNOWN.get(change.type, 'The drawing changes')}{where}.")


def _order(change: Change) -> tuple[int, tuple[float, float]]:
    kind = "remove_element" if change.aspect == "line" and not change.boxes("after") else change.type
    places = ((thing.box.y0 // 40, thing.box.x0) for instance in change.instances for thing in instance.things)
    return ORDER.index(kind), min(places, default=(0, 0))
