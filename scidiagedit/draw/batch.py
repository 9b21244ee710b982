"""`draw`: descriptions to a folder of diagrams and a report. Running it again resumes it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import locked, write_atomic
from scidiagedit.core.output_folder import require_free
from scidiagedit.core.pages import render_page
from scidiagedit.core.parallel import Workers, thread_map
from scidiagedit.core.progress import track
from scidiagedit.draw.descriptions import Description, distinct
from scidiagedit.draw.folder import DrawingFolder, require_no_foreign_diagram
from scidiagedit.draw.labels import SHEET, Stored, compare, read_labels, write_sheet
from scidiagedit.draw.loop import Loop
from scidiagedit.draw.picture import require_tex
from scidiagedit.draw.records import Drawing, Setup
from scidiagedit.draw.summary import Result, Summary, result_of, round_figures
from scidiagedit.llm.concurrency import DEFAULT_CONCURRENCY
from scidiagedit.llm.model import Model
from scidiagedit.llm.usage import Usage

DEFAULT_ROUNDS = 4
SUMMARY, REPORT = "summary.json", "report.html"


def draw(
    descriptions: Iterable[str | Description],
    out: Path,
    generator: Model,
    judge: Model,
    *,
    rounds: int = DEFAULT_ROUNDS,
    labels: Path | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    jobs: int | None = None,
) -> Summary:
    """`generator` writes the TikZ. `judge` writes, answers and verifies the questions, and must take pictures."""
    wanted, setup = to_draw(descriptions, rounds), Setup.of(generator.settings, judge.settings)
    require_tex()
    _require_ours(out, wanted)
    with locked(out), Workers(jobs) as workers:
        # Labels are about what is already drawn, so a mistake in them is found before anything is spent.
        stored = stored_drawings(wanted, out, setup)
        verdicts = read_labels(labels, stored) if labels else None
        loop = Loop(generator, judge, setup, rounds, workers)

        def finish(description: Description) -> Stored:
            if description.problem:
                raise ItemError(description.problem)
            folder = DrawingFolder(out, description, setup)
            return Stored(folder, loop.run(description.text, folder))

        ended = dict(track(thread_map(finish, wanted, concurrency), "drawing", len(wanted)))
        finished = {each.id: done for each in wanted if isinstance(done := ended[each], Stored)}
        drawings = [drawing for _, drawing in finished.values()]
        summary = Summary(
            setup=setup,
            results=tuple(_result(each, ended[each], rounds) for each in wanted),
            rounds=round_figures(drawings),
            agreement=compare(verdicts, stored, judge, concurrency) if verdicts else None,
            usage=sum((drawing.usage for drawing in drawings), Usage()),
        )
        # The summary goes first, as it marks the other two as ours.
        summary.save(out / SUMMARY)
        write_sheet(out / SHEET, finished)
        write_atomic(out / REPORT, render_page(__package__, REPORT, summary=summary, drawings=finished))
    return summary


def to_draw(descriptions: Iterable[str | Description], rounds: int) -> list[Description]:
    if isinstance(descriptions, str):
        descriptions = [descriptions]
    wanted = distinct(Description.of(each) if isinstance(each, str) else each for each in descriptions)
    if not wanted or rounds < 1:
        raise UserError("there is nothing to draw. Give a description, and one round or more.")
    return wanted


def stored_drawings(descriptions: Sequence[Description], out: Path, setup: Setup) -> dict[str, Stored]:
    """By id: the drawings, finished or not, that these descriptions have under this setup."""
    folders = {each.id: DrawingFolder(out, each, setup) for each in descriptions if not each.problem}
    return {name: Stored(folder, drawing) for name, folder in folders.items() if (drawing := _readable(folder))}


def _require_ours(out: Path, descriptions: Sequence[Description]) -> None:
    """Refuse to replace files that `draw` did not write, such as the summary and the report of a run of `eval`."""
    if (out / SUMMARY).exists():
        try:
            Summary.load(out / SUMMARY)
        except UserError as error:
            raise UserError(f"draw would replace a file that it cannot read. Choose another --out. {error}") from None
    else:
        require_free(out, "a folder of drawings", [REPORT])
    for each in descriptions:
        require_no_foreign_diagram(out / each.id)


def _readable(folder: DrawingFolder) -> Drawing | None:
    """A damaged record is reported when its description's turn comes."""
    try:
        return folder.load()
    except ItemError:
        return None


def _result(description: Description, ended: Stored | ItemError, rounds: int) -> Result:
    if isinstance(ended, ItemError):
        return Result(id=description.id, description=description.text, ending="failed", problem=str(ended))
    return result_of(description.id, ended.drawing, rounds)
