"""One figure of an author's, edited by the agent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import JsonValue

from scidiagedit.annotation.report import compare_files
from scidiagedit.benchmark.task import Claim
from scidiagedit.convert.convert import format_of, read_figure, vectorize
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import write_atomic
from scidiagedit.core.parallel import Workers
from scidiagedit.core.phrases import storable
from scidiagedit.core.pictures import open_picture
from scidiagedit.editors.agent.editor import open_agent
from scidiagedit.editors.agent.faults import new_findings
from scidiagedit.editors.output import read_output
from scidiagedit.editors.protocol import EditRequest, Failure
from scidiagedit.editors.secrets import Secrets
from scidiagedit.editors.settings import EditorSettings
from scidiagedit.editors.sheet.untangle import survey_of
from scidiagedit.llm.model import Model
from scidiagedit.pipeline.before_after import before_after
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import DEFAULT_SIZE, MAX_SIZE, render_png
from scidiagedit.svg.to_pdf import export_pdf

FORMATS = (".svg", ".pdf", ".png")
# Of a PNG made from a vector figure: 350 dpi across a page.
PNG_SIZE = 2 * DEFAULT_SIZE
# For each conversion. Reading the labels of a large picture takes the longest.
TIME_LIMIT = 600


@dataclass(frozen=True)
class EditedFigure:
    out: Path
    picture: Path
    report: Path
    """The changes, the warnings and the agent's whole trace, as text."""
    changes: tuple[Claim, ...]
    """Found by comparing the two figures, and not taken from the agent's word."""
    said: str
    warnings: tuple[str, ...]
    cost: float | None

    def lines(self) -> Iterator[str]:
        yield "What changed:" if self.changes else "No change could be put into words. See the picture."
        yield from (f"  {number}. {claim.sentence}" for number, claim in enumerate(self.changes, start=1))
        if self.said:
            yield f"The agent says: {self.said}"


def edit_figure(
    figure: Path,
    instruction: str,
    out: Path,
    model: Model,
    *,
    options: Mapping[str, JsonValue] | None = None,
    timeout: float | None = None,
    overwrite: bool = False,
) -> EditedFigure:
    """Write the edited figure to `out`, and a before/after picture and a report beside it."""
    if not (instruction := storable(instruction.strip())):
        raise UserError('the instruction is empty. Say what to change, like "Rename Encoder to Backbone".')
    picture, report = _files_beside(figure, out, overwrite)
    settings = EditorSettings.of("agent", options=dict(options or {}), timeout=timeout)
    with Workers(1) as workers, open_agent(settings, model, workers) as agent:
        try:
            before, png, size, notes = workers.call(_opened, figure, timeout=TIME_LIMIT)
        except ItemError as error:
            raise UserError(f"{figure}: {error}") from None
        out.parent.mkdir(parents=True, exist_ok=True)
        if out.is_file() and out.read_bytes() in before.panels.values():
            raise UserError(f"{out} is a picture within {figure}. Choose another name for --out.")
        attempt, loop = agent.work(EditRequest(figure.stem, before, instruction, png))
        trace = f"The agent's trace\n\n{Secrets('', {}).masked(attempt.trace)}\n"
        if isinstance(attempt.outcome, Failure):
            kept = report.with_name(f"{out.name}.failed.txt")
            write_atomic(kept, trace)
            raise UserError(f"the agent made no edit: {attempt.outcome.detail.rstrip('.')}. Its trace is in {kept}.")
        after, original = read_output(attempt.outcome, before), loop.tools.workspace.original
        content, drawn, more = workers.call(_exported, original, after, out.suffix.lower(), size, timeout=TIME_LIMIT)
        write_atomic(out, content)
        stopped = [f"the edit may be unfinished, since {loop.cut_short.detail}"] if loop.cut_short else []
        warnings = [*stopped, *notes, *more]
        try:
            changes = _changes(before, after, workers)
        except ItemError as error:
            changes = ()
            warnings.append(f"the changes could not be listed: {error}")
    said = " ".join("".join(c if c.isprintable() else " " for c in loop.last_words).split())
    edited = EditedFigure(out, picture, report, changes, said, tuple(warnings), attempt.cost)
    write_atomic(picture, before_after(png, drawn, changes))
    lines = [f"Instruction: {instruction}", *edited.lines(), *(f"Warning: {each}" for each in warnings), "", trace]
    write_atomic(report, "\n".join(lines))
    return edited


def _files_beside(figure: Path, out: Path, overwrite: bool) -> tuple[Path, Path]:
    if out.suffix.lower() not in FORMATS or out.is_dir():
        raise UserError(f"--out {out}: name a file that ends in {', '.join(FORMATS[:-1])} or {FORMATS[-1]}.")
    picture, report = (out.with_name(f"{out.name}.{ending}") for ending in ("before-after.png", "changes.txt"))
    for path in (out, picture, report):
        if path.resolve().exists() and figure.exists() and path.resolve().samefile(figure):
            raise UserError(f"{path} is the input, which is never overwritten. Choose another name for --out.")
    if out.resolve().exists() and not overwrite:
        raise UserError(f"{out} exists. Choose another name for --out, or add --overwrite.")
    return picture, report


def _opened(path: Path) -> tuple[Figure, bytes, int, tuple[str, ...]]:
    """The figure made editable, its picture, the size for a PNG of it, and what the conversion lost."""
    conversion, data = vectorize(path), read_figure(path)
    size = min(MAX_SIZE, max(open_picture(data).size)) if format_of(data) == "raster" else PNG_SIZE
    return conversion.figure, render_png(conversion.figure), size, conversion.notes


def _exported(before: Figure, after: Figure, suffix: str, size: int) -> tuple[bytes, bytes, list[str]]:
    """The file, the figure's picture, and what its author should look at."""
    faults = new_findings(survey_of(before, ocr=False), survey_of(after, ocr=False))[0]
    drawn, notes = render_png(after), [finding.message for finding in faults]
    if suffix == ".pdf":
        export = export_pdf(after)
        return export.pdf, drawn, [*notes, *export.notes]
    return after.self_contained().encode() if suffix == ".svg" else render_png(after, size), drawn, notes


def _changes(before: Figure, after: Figure, workers: Workers) -> tuple[Claim, ...]:
    with TemporaryDirectory(prefix="scidiagedit-") as name:
        paths = Path(name, "before.svg"), Path(name, "after.svg")
        for path, figure in zip(paths, (before, after), strict=True):
            path.write_text(figure.self_contained(), encoding="utf-8")
        return compare_files(*paths, workers)[0].claims
