"""Take from the versions' PDFs the figures that their sources cannot give as the reader sees them."""

from dataclasses import replace
from functools import cached_property

from scidiagedit.core.errors import ItemError
from scidiagedit.mining.job import Job, NeedsPdfsToo
from scidiagedit.mining.match import printed_as
from scidiagedit.mining.paper_figure import PaperFigure, Reading
from scidiagedit.mining.pdf.figures import read_pdf


class Printed:
    def __init__(self, job: Job) -> None:
        self._pdfs = job.pdfs
        self._taken: dict[PaperFigure, str] = {}

    def stand_ins(self, old: PaperFigure, new: PaperFigure) -> tuple[PaperFigure, PaperFigure]:
        """Both from the PDFs, so that they are typeset alike. They keep their sources' names and hashes.

        Raises `ItemError` if they cannot be had.
        """
        before, after = (printed_as(x, pdf.figures) for x, pdf in zip((old, new), self._readings, strict=True))
        if not before or not after:
            raise ItemError("it was not found in the PDFs")
        if (first := self._taken.setdefault(after, new.name)) != new.name:
            after = replace(after, unfit=f"it is printed in one figure with {first}")
        return _standing_for(old, before), _standing_for(new, after)

    @cached_property
    def _readings(self) -> tuple[Reading, ...]:
        if self._pdfs is None:
            raise NeedsPdfsToo("LaTeX composes a figure")
        if isinstance(self._pdfs, str):
            raise ItemError(self._pdfs)
        return tuple(map(read_pdf, self._pdfs))


def needs_print(figure: PaperFigure) -> bool:
    if figure.by_tex != "exactly":
        return figure.by_tex == "roughly"
    try:
        return not figure.artwork
    except ItemError:
        return True


def _standing_for(source: PaperFigure, printed: PaperFigure) -> PaperFigure:
    return replace(printed, name=source.name, sha256=source.sha256, caption=source.caption, citing=source.citing)
