"""What the Coach is shown of one training task."""

import re
from collections.abc import Collection, Iterator, Sequence

from scidiagedit.benchmark.task import Task
from scidiagedit.core.errors import ItemError
from scidiagedit.core.parallel import Workers
from scidiagedit.editors.agent.tools import DRAW_SECONDS
from scidiagedit.eval.edits import StoredEdit
from scidiagedit.eval.findings import findings
from scidiagedit.eval.records import Run, TaskResult
from scidiagedit.eval.stored_checks import StoredChecks
from scidiagedit.eval.verdicts import stored_judgement
from scidiagedit.evolve.evidence import authors_edits, mistakes_in
from scidiagedit.judge.judgement import Judgement
from scidiagedit.llm.messages import Part
from scidiagedit.llm.prompts import Prompts

PROMPTS = Prompts("scidiagedit.evolve")
# With these, a batch of eight is about 70,000 tokens at most, pictures included.
TRACE_CHARACTERS = 14_000
MOST_POINTS = 15
# Of each thing that a tool gave back. What the agent itself said and did matters more.
RESULT_LINES = 12


def case(
    task: Task, run: Run, result: TaskResult, workers: Workers, skill: Collection[str], *, demonstrations: bool
) -> list[Part]:
    """`skill` is the names of the skill's files."""
    folder = run.task(task.task_id)
    scores = ", ".join(f"{name} {score:.2f}" for name, score in result.scores.items())
    text = [f"Instruction: {task.annotation.instruction}", f"Scores: {scores}"]
    parts: list[Part] = ["The input:", task.input_image]
    if result.failure:
        text.append(f"The agent failed ({result.failure.category}): {result.failure.detail}")
    elif output := run.output(result):
        failed, picture = findings(StoredChecks.load(folder.checks).results), folder.picture("output")
        try:
            found = workers.call(mistakes_in, task, output.read_bytes(), failed, picture, timeout=DRAW_SECONDS)
            text += [
                _points("Mistakes", found.points),
                _points(f"The agent's edits, {found.edits.heading}", found.edits.points),
            ]
            parts += ["The agent's output, with each mistake outlined and numbered:", found.picture]
        except ItemError as error:
            text += [_points("Mistakes", list(map(str, failed))), f"Its edits could not be listed: {error}"]
            parts += ["The agent's output:", picture.read_bytes()]
    if demonstrations:
        text.append(_authors(task, workers))
        parts += ["The author's revision:", task.target_image]
    if judgement := stored_judgement(folder):
        text.append(_points("From the judge", list(_judged(judgement, demonstrations))))
    if result.edit:
        trace = _without_skill(StoredEdit.load(folder.path / result.edit).trace, skill)
        text.append(f"The agent's trace:\n{_abridged(trace)}")
    return ["\n\n".join(text), *parts]


def _authors(task: Task, workers: Workers) -> str:
    try:
        edits = workers.call(authors_edits, task.input, task.target, timeout=DRAW_SECONDS)
    except ItemError as error:
        return f"The author's edits could not be listed: {error}"
    return _points(f"The author's edits, {edits.heading}", edits.points)


def _without_skill(trace: str, files: Collection[str]) -> str:
    """The Coach has the skill's files already."""
    path = f"(?:[\\w./]*/)?(?:{'|'.join(map(re.escape, files))})"
    reading = rf'^(> read.file \{{[^\n]*"{path}"[^\n]*)(?:\n(?:    [^\n]*|(?=\n+    )))+'
    return re.sub(reading, r"\1\n    [that file of the skill]", trace, flags=re.MULTILINE)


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
