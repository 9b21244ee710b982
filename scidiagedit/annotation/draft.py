"""One pair's annotation, made with no model: claims from the diff, and checks that are proved on both figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from scidiagedit.annotation.describe import kept
from scidiagedit.annotation.describe.checklist import checklist
from scidiagedit.annotation.describe.ground import Ground
from scidiagedit.annotation.describe.naming import Namer
from scidiagedit.annotation.describe.statement import Demand
from scidiagedit.annotation.describe.statements import Described, describe
from scidiagedit.benchmark.checks import Check, Landmarks, Liveness
from scidiagedit.benchmark.task import Annotation, Claim, Pair
from scidiagedit.core.files import digest
from scidiagedit.edits.diff.compare import Diff, diff
from scidiagedit.judge.checks.editable import liveness
from scidiagedit.judge.checks.inspection import Inspection
from scidiagedit.judge.checks.score import checks_id, passes
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.render import renderer_id

# Raise it when a change here, in `describe` or in the diff can alter an annotation.
REVISION = 3
# An instruction that accounts for less than this of the visible change misdescribes the revision.
MIN_EXPLAINED = 0.97
# Ems. Separate labels stand further apart than this.
TOUCHING = 0.2
# A longer list of edits is a redesign.
MAX_SENTENCES, MAX_LENGTH = 14, 1500
UNEXPLAINED = "the claims leave much of the change unexplained"
UNPROVED = "no change check could be proved"
MISREAD = "a changed label may be misread"
TOO_MANY = "too many separate changes"
# Pixels by which the author's drawing may reach past the old canvas before the instruction says so.
CANVAS_SLACK = 4
# Pixels by which a move in round percentages can overshoot.
ROUNDING = 20
ORDER_NOTE = "Labels are named as they read before any of these changes."
CANVAS_NOTE = "Enlarge the canvas if that is needed to show everything."
SCRIPTS_NOTE = "In these labels, _ starts a subscript and ^ a superscript."


@dataclass(frozen=True)
class Drafted:
    annotation: Annotation
    held_back: str | None
    dropped: dict[str, int]
    supplied: Mapping[str, bytes] = field(default_factory=dict)
    """The PNG or JPEG files that `annotation.supplied` names."""
    leftovers: tuple[Claim, ...] = ()
    """What no edit explains, if it is held back."""


def proved_with() -> str:
    return digest(REVISION, renderer_id(), checks_id())


def draft(pair: Pair) -> Drafted:
    scenes = read_scene(pair.before), read_scene(pair.after)
    ground = Ground(diff(*scenes))
    namer = Namer(ground)
    asked = [each for each in describe(namer, ground) if each.is_asked]
    was, now = liveness(pair.before, scenes[0]), liveness(pair.after, scenes[1])
    live = Liveness(characters=min(was.characters, now.characters), vectors=min(was.vectors, now.vectors))
    to_target = ground.to_input.inverse.then(ground.to_target)
    landmarks = Landmarks(marks=ground.marks(), zones=kept.zones(ground), live=live, to_target=to_target)
    before, after = (Inspection([scene.picture for scene in scenes], landmarks, scene) for scene in scenes)

    candidates = [
        _check(f"{each.claim.id}.{number}", each.claim.id, demand)
        for each in asked
        for number, demand in enumerate(each.statement.demands, start=1)
    ]
    left_alone = (*kept.kept_labels(namer, ground), *kept.kept_ink(namer, ground))
    candidates += [_check(f"p{number}", None, demand) for number, demand in enumerate(left_alone, start=1)]
    proved = [c for c in candidates if passes(c, after) and passes(c, before) == (c.role == "preserve")]
    dropped = Counter(f"{check.role} check not proved" for check in candidates if check not in proved)
    checked = {check.claim for check in proved}
    questions = [(x.claim.id, x.statement.question) for x in asked if x.statement.question and x.claim.id in checked]
    annotation = Annotation(
        instruction=_instruction(asked, ground),
        instruction_by="diff",
        claims=tuple(each.claim for each in asked),
        checks=tuple(proved),
        checklist=checklist(questions, namer),
        explained=round(ground.diff.explained, 3),
        landmarks=landmarks,
    )
    return Drafted(annotation, _held_back(annotation, ground), dict(dropped))


def _check(name: str, claim: str | None, demand: Demand) -> Check:
    role: Literal["change", "preserve"] = "change" if claim else "preserve"
    return Check(id=name, role=role, claim=claim, statement=demand.statement, test=demand.test, terms=demand.terms)


def _instruction(asked: Sequence[Described], ground: Ground) -> str:
    instruction = " ".join(dict.fromkeys(each.claim.sentence for each in asked))
    labels = (label for pair in ground.pairs for label in pair if label)
    has_scripts = any(label.text != label.glyphs and f"“{label.text}”" in instruction for label in labels)
    before, after = ground.diff.before.view, ground.diff.after.view
    moved = (box for change in ground.diff.changes if change.aspect == "position" for box in change.boxes("after"))
    outgrows = not before.canvas.grown(CANVAS_SLACK).contains(after.ink)
    outgrows |= not all(before.canvas.contains(box.grown(ROUNDING)) for box in moved)
    olds, news = ({getattr(each.claim, side) for each in asked} for side in ("old_text", "new_text"))
    is_chained = bool(olds & news - {None})
    return " ".join([instruction, *[ORDER_NOTE] * is_chained, *[CANVAS_NOTE] * outgrows, *[SCRIPTS_NOTE] * has_scripts])


def _may_be_misread(found: Diff) -> bool:
    """Whether a new label is OCR's guess, or a shred of a formula that could not be read as one line."""
    for label in (label for change in found.changes if change.new_text for label in change.labels("after")):
        is_formula = label.text != label.glyphs or sum(map(str.isalpha, label.glyphs)) < 2
        others = (other for other in found.after.view.labels if other is not label)
        is_shred = is_formula and any(other.box.gap(label.box) < TOUCHING * label.size for other in others)
        if is_shred or not all(line.sure for line in label.lines):
            return True
    return False


def _held_back(annotation: Annotation, ground: Ground) -> str | None:
    if (annotation.explained or 0) < MIN_EXPLAINED:
        return UNEXPLAINED
    if not any(check.role == "change" for check in annotation.checks):
        return UNPROVED
    if _may_be_misread(ground.diff):
        return MISREAD
    sentences = {claim.sentence for claim in annotation.claims}
    is_long = len(sentences) > MAX_SENTENCES or len(annotation.instruction) > MAX_LENGTH
    return TOO_MANY if is_long else None
