"""What the Coach is shown of one training task."""

from collections.abc import Collection, Iterator, Sequence

from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.parallel import Workers
from scidiagedit.editors.agent.elements import with_ids
from scidiagedit.editors.agent.looking import new_findings
from scidiagedit.editors.agent.tools import DRAW_SECONDS
from scidiagedit.editors.output import read_output
from scidiagedit.eval.checking import StoredChecks
from scidiagedit.eval.edits import StoredEdit
from scidiagedit.eval.findings import findings
from scidiagedit.eval.records import Run, TaskResult
from scidiagedit.eval.verdicts import stored_judgement
from scidiagedit.judge.judgement import Judgement
from scidiagedit.llm.messages import Part
from scidiagedit.llm.prompts import Prompts
from scidiagedit.svg.figure import Figure

PROMPTS = Prompts("scidiagedit.evolve")
# With these, a batch of eight is about 100,000 tokens at most, pictures included.
TRACE_CHARACTERS = 14_000
SVG_CHARACTERS = 10_000
MOST_POINTS = 15
# Of each thing that a tool gave back. What the agent itself said and did matters more.
RESULT_LINES = 12
# Where `lint` has another name for a kind of damage.
AS_DAMAGE = {"off_canvas": "cut_off"}


def case(task: Task, run: Run, result: TaskResult, workers: Workers, *, demonstrations: bool) -> list[Part]:
    folder = run.task(task.task_id)
    scores = ", ".join(f"{name} {score:.2f}" for name, score in result.scores.items())
    text = [f"Instruction: {task.annotation.instruction}", f"Scores: {scores}"]
    parts: list[Part] = ["The input:", task.input_image]
    if result.failure:
        text.append(f"The agent failed ({result.failure.category}): {result.failure.detail}")
    elif output := run.output(result):
        found = findings(StoredChecks.load(folder.checks).results)
        text.append(_points("Failed checks", [finding.line() for finding in found]))
        text.append(_lint(task, output.read_bytes(), {finding.first.kind for finding in found}, workers))
        parts += ["The agent's output:", folder.picture("output").read_bytes()]
    if judgement := stored_judgement(folder):
        text.append(_points("From the judge", list(_judged(judgement, demonstrations))))
    if result.edit:
        text.append(f"The agent's trace:\n{_abridged(StoredEdit.load(folder.path / result.edit).trace)}")
    if demonstrations:
        parts += ["The author's revision:", task.target_image, f"Its SVG:\n{_cut(task.target.svg, SVG_CHARACTERS)}"]
    return ["\n\n".join(text), *parts]


def _lint(task: Task, output: bytes, counted: Collection[str | None], workers: Workers) -> str:
    """Faults of the kinds that the checks have `counted` are listed there."""
    try:
        faults = workers.call(_new, task, output, timeout=DRAW_SECONDS)
    except ItemError as error:
        return f"The layout could not be checked: {error}"
    others = [f"({kind}) {message}" for kind, message in faults if AS_DAMAGE.get(kind, kind) not in counted]
    return _points("Other faults of layout that the edit brought", others)


def _new(task: Task, output: bytes) -> list[tuple[str, str]]:
    original = Figure(with_ids(task.input.svg), task.input.panels)
    return [(each.kind, each.message) for each in new_findings(original, read_output(output, task.input))[0]]


def _judged(judgement: Judgement, demonstrations: bool) -> Iterator[str]:
    for name, pair in (("Polish", judgement.aesthetic), ("Following the instruction", judgement.instruction)):
        yield f"{name}, against the author's revision: {' and '.join(each.outcome for each in pair)}."
        # The judge's reasons describe the author's figure.
        for each in pair if demonstrations else ():
            if each.outcome == "loss":
                yield f"Its reasons, with the output as {'A' if each.output_first else 'B'}: {each.reasoning[:800]}"
    for answer in judgement.answers:
        if not answer.correct:
            yield f"{answer.question} Expected: {answer.expected}. Seen: {answer.given or 'cannot tell'}."


def _points(heading: str, points: Sequence[str]) -> str:
    more = [f"- and {len(points) - MOST_POINTS} more"] if len(points) > MOST_POINTS else []
    return "\n".join([f"{heading}:{'' if points else ' none'}", *(f"- {p}" for p in points[:MOST_POINTS]), *more])


def _abridged(trace: str) -> str:
    if len(trace) <= TRACE_CHARACTERS:
        return trace
    kept, in_result = [], 0
    for line in trace.splitlines():
        in_result = in_result + 1 if line.startswith("    ") or (in_result and not line) else 0
        if in_result <= RESULT_LINES + 1:
            kept.append(line if in_result <= RESULT_LINES else "    [...]")
    return _cut("\n".join(kept), TRACE_CHARACTERS)


def _cut(text: str, longest: int) -> str:
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]}\n[{len(text) - longest:,} characters cut]\n{text[-half:]}"
