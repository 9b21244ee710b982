"""Outputs whose right verdicts are known, made from a task's own figures. This draws: call it in a worker."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from lxml import etree
from PIL import Image

from scidiagedit.benchmark.score import Structural, claims_made, score_output
from scidiagedit.benchmark.task import Claim, Task
from scidiagedit.core.files import digest
from scidiagedit.core.pictures import png_bytes
from scidiagedit.editors.output import read_output
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.judge import evidence as shown
from scidiagedit.judge.judgement import Criterion, Evidence, Outcome
from scidiagedit.scene.alignment import align
from scidiagedit.scene.ink import Pixels
from scidiagedit.scene.read import read_scene
from scidiagedit.svg.document import SVG_NAMESPACE, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.panels import data_uri
from scidiagedit.svg.render import pixel_size, prepare, render

KNOWN_CASES = ("author", "unedited", "undone", "damaged")
# Pixels around a claim's place that are restored with it, to take in outlines and soft edges.
MARGIN = 4
# Each try costs a scoring, and most first tries succeed.
CLAIMS_TRIED = 4
# Damage moves ink by this share of the figure's size: about a line of text, so that labels collide.
DAMAGE_SHIFT = 0.025


@dataclass(frozen=True)
class Case:
    name: str
    views: shown.Views
    questions: Mapping[str, bool] | None
    """Whether each question should be answered right, where that is known. None if the checklist is not asked."""
    comparisons: Mapping[Criterion, Outcome | None]
    """The comparisons that are asked, each with how it should end for this output, if that is known."""
    claims: Mapping[str, bool] = field(default_factory=dict)
    """Whether each claim's model-free checks pass."""


def make_cases(task: Task, outputs: Mapping[str, bytes], evidence: Evidence) -> list[Case]:
    """The known cases that the task's checks confirm, and one for each of the editors' `outputs`."""
    cases = [make(task, evidence) for make in (_author, _unedited, _undone, _damaged)]
    for name, data in outputs.items():
        figure = read_output(data, task.input)
        views = shown.prepare(task, figure, evidence)
        cases.append(Case(name, views, {}, {"instruction": None, "aesthetic": None}, _claims(_score(task, figure))))
    return [case for case in cases if case]


def _author(task: Task, evidence: Evidence) -> Case | None:
    claims = _claims(_score(task, task.target))
    if not all(claims.values()):
        return None
    right = {question.id: True for question in task.annotation.checklist}
    return Case("author", shown.prepare(task, task.target, evidence), right, {"aesthetic": "tie"}, claims)


def _unedited(task: Task, evidence: Evidence) -> Case | None:
    claims, views = _claims(_score(task, task.input)), shown.prepare(task, task.input, evidence)
    if any(claims.values()) or views.output == views.target:
        return None
    known = {question.id: question.about == "logic" for question in task.annotation.checklist if question.about}
    return Case("unedited", views, known, {"instruction": "loss"}, claims)


def _undone(task: Task, evidence: Evidence) -> Case | None:
    checked = {check.claim for check in task.annotation.checks if check.role == "change"}
    claims = [claim for claim in task.annotation.claims if claim.id in checked and (claim.before or claim.after)]
    # With a single edit, this case would be the unedited figure again.
    if len(checked) < 2:
        return None
    asked_about = {question.claim for question in task.annotation.checklist}
    claims.sort(key=lambda claim: (claim.id not in asked_about, digest(task.task_id, claim.id)))
    old, new = read_scene(task.input), read_scene(task.target)
    frame = align(old, new)
    back = frame.inverse()
    laid = Image.fromarray(old.picture).transform(
        (new.width, new.height),
        Image.Transform.AFFINE,
        (back.xx, 0, back.dx, 0, back.yy, back.dy),
        Image.Resampling.BICUBIC,
        fillcolor="white",
    )
    restored = np.asarray(laid)

    def undo(claim: Claim) -> Figure:
        places = [transformed_box(box.scaled(old.width, old.height), frame) for box in claim.before]
        places += [box.scaled(new.width, new.height) for box in claim.after]
        return _patched(task.target, restored, (place.grown(MARGIN) for place in places))

    for claim in claims[:CLAIMS_TRIED]:
        figure = undo(claim)
        score = score_output(task, figure)
        passed = _claims(score)
        # The rest must be whole, or the case would test more than that edit.
        if score.preserved == 1 and [name for name, is_made in passed.items() if not is_made] == [claim.id]:
            known = {q.id: q.claim != claim.id for q in task.annotation.checklist if q.claim in passed}
            return Case("undone", shown.prepare(task, figure, evidence), known, {"instruction": "loss"}, passed)
    return None


def _damaged(task: Task, evidence: Evidence) -> Case | None:
    """The author's figure with the middle half of its ink printed twice, and a strip of that torn out of line."""
    picture = np.asarray(render(task.target))
    rows = np.flatnonzero((picture < 200).any(axis=(1, 2)))
    if not len(rows):
        return None
    height, width = picture.shape[:2]
    top, middle, bottom = (int(row) for row in np.quantile(rows, (0.25, 0.6, 0.75)))
    step = round(DAMAGE_SHIFT * max(width, height))
    spoiled = np.minimum(picture, np.roll(picture, (step // 3, step), axis=(0, 1)))
    spoiled[middle:] = np.roll(spoiled[middle:], -2 * step, axis=1)
    figure = _patched(task.target, spoiled, [Box(0, top, width, bottom + 1)])
    score = _score(task, figure)
    if score and score.structural == 1:
        return None
    return Case("damaged", shown.prepare(task, figure, evidence), None, {"aesthetic": "loss"})


def _patched(figure: Figure, picture: Pixels, places: Iterable[Box]) -> Figure:
    """`figure`, covered in `places` by those parts of `picture`, which has the size of its render."""
    root = prepare(figure)
    left, top, width, height = map(float, root.get("viewBox", "").split())
    columns, rows = pixel_size(root, max(picture.shape[:2]))
    pixels = {"transform": f"translate({left} {top}) scale({width / columns} {height / rows})"}
    layer = etree.SubElement(root, f"{{{SVG_NAMESPACE}}}g", pixels)
    for place in places:
        down, across = place.pixels()
        if (patch := picture[down, across]).size:
            data = data_uri(png_bytes(Image.fromarray(patch)))
            box = {"x": across.start, "y": down.start, "width": patch.shape[1], "height": patch.shape[0]}
            attributes = {name: str(value) for name, value in box.items()} | {"href": data}
            etree.SubElement(layer, f"{{{SVG_NAMESPACE}}}image", attributes)
    return Figure.from_svg(serialize(root))


def _score(task: Task, figure: Figure) -> Structural | None:
    return score_output(task, figure) if task.annotation.checks else None


def _claims(score: Structural | None) -> dict[str, bool]:
    return claims_made(score.results) if score else {}
