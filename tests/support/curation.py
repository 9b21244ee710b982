"""A small annotated work folder, with invented diagrams whose drafts come from the real annotator."""

from functools import cache

from scidiagedit.annotation.draft import draft, proved_with
from scidiagedit.benchmark.task import Pair
from scidiagedit.benchmark.work import Draft, Work
from scidiagedit.svg.figure import Figure
from tests.support.plain_tasks import plain_task

IDS = [plain_task(number).task_id for number in (1, 2, 3)]
ONLY_THE_FIRST = "Please call the “Encoder” block “Tokenizer”."


def diagram(*labels, extra=""):
    boxes = "".join(
        f'<rect x="{20 + 150 * place}" y="50" width="120" height="50" fill="#dbe9f6" stroke="#333"/>'
        f'<text x="{80 + 150 * place}" y="81" font-family="Arial" font-size="17" text-anchor="middle">{label}</text>'
        for place, label in enumerate(labels)
    )
    return Figure.from_svg(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 200">{boxes}{extra}</svg>')


BEFORE = diagram("Input", "Encoder", "Pooling", "Decoder", "Output")
AFTER = diagram("Input", "Tokenizer", "Pooling", "Classifier", "Output")
# The diff has no word for this shape, nor so for the arrow that ends at it.
CROSS = '<path d="M368 140h24v14h24v24h-24v14h-24v-14h-24v-24h24z" fill="#f0b000" stroke="#333"/>'
ARROW = '<path d="M380 100v30" stroke="#333" stroke-width="2"/><path d="M375 129h10l-5 10z" fill="#333"/>'
WITH_CROSS = diagram("Input", "Tokenizer", "Pooling", "Decoder", "Output", extra=CROSS + ARROW)
ADD_CROSS = "Add a yellow (#f0b000) cross below “Pooling”, with a dark grey arrow from that box to it."


@cache
def drafted(after):
    return draft(Pair("sample", BEFORE, Figure.from_svg(after), plain_task().provenance))


def annotation():
    """Two relabellings, each with its checks."""
    return drafted(AFTER.svg).annotation


def held_draft(figures="abc"):
    """One relabelling, c1, and two leftovers: a cross, x1, and an arrow to it, x2."""
    made = drafted(WITH_CROSS.svg)
    held = draft_of(figures, made.annotation, made.held_back)
    return held.model_copy(update={"leftovers": made.leftovers, "completion": made.completion})


def add_held_pair(work, number, **provenance):
    add_pair(work, number, after=WITH_CROSS, annotated=False, **provenance)
    task_id = plain_task(number).task_id
    work.save_draft(task_id, held_draft(work.pair_file(task_id).figures))
    return task_id


def draft_of(figures, annotation, held_back=None):
    return Draft(figures=figures, settings="", proved_with=proved_with(), annotation=annotation, held_back=held_back)


def add_pair(work, number, *, after=AFTER, annotated=True, held_back=None, **provenance):
    task = plain_task(number, **provenance)
    work.save_pair(Pair(task.task_id, BEFORE, after, task.provenance))
    if annotated:
        figures = work.pair_file(task.task_id).figures
        work.save_draft(task.task_id, draft_of(figures, annotation(), held_back))


def annotated_work(folder, pairs=3, **provenance):
    work = Work(folder)
    folder.mkdir(exist_ok=True)
    work.ledger.touch()
    for number in range(1, pairs + 1):
        add_pair(work, number, **provenance)
    return work


def redraft(work, task_id, **changes):
    """As if `annotate` had now written something else."""
    old = work.draft(task_id)
    work.save_draft(task_id, old.model_copy(update={"annotation": old.annotation.model_copy(update=changes)}))
