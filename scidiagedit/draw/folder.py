"""Where one description's files are.

    <id>/diagram.tex, .pdf, .svg, .png     the best round
    <id>/diagram.txt                       which round that is
    <id>/<key>/drawing.json, round-N.*     every round

The key comes from the description and the setup, so a change to either starts afresh and loses nothing.
"""

import logging
from collections.abc import Mapping
from pathlib import Path

from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import digest, write_atomic
from scidiagedit.core.output_folder import require_free
from scidiagedit.draw.descriptions import Description
from scidiagedit.draw.records import Drawing, Setup

log = logging.getLogger(__name__)

SUFFIXES = ("tex", "pdf", "svg", "png")


class DrawingFolder:
    def __init__(self, out: Path, description: Description, setup: Setup) -> None:
        self._out, self._id = out, description.id
        self._key = digest(description.text, setup.model_dump(mode="json"))[:10]
        self._record = out / self._id / self._key / "drawing.json"

    def address(self, round_number: int, suffix: str) -> str:
        """Of a round's file, from the top of the output."""
        return f"{self._id}/{self._key}/round-{round_number}.{suffix}"

    def read(self, round_number: int, suffix: str) -> bytes:
        return (self._out / self.address(round_number, suffix)).read_bytes()

    def load(self) -> Drawing | None:
        try:
            return Drawing.load(self._record) if self._record.exists() else None
        except UserError as error:
            raise ItemError(str(error)) from None

    def save(self, drawing: Drawing, last_round: Mapping[str, bytes] | None = None) -> None:
        """The record goes last, so that every round in it has its files."""
        for suffix, content in (last_round or {}).items():
            write_atomic(self._out / self.address(len(drawing.rounds), suffix), content)
        drawing.save(self._record)

    def publish(self, drawing: Drawing) -> None:
        """Copy the best round to `diagram.*`. Copies of that round are left alone, as they may have been edited."""
        best, marker = drawing.best, self._out / self._id / "diagram.txt"
        source = f"{self._key}/round-{best.number}\n" if best and best.drawn else ""
        is_current = marker.exists() and marker.read_text(encoding="utf-8") == source
        if not is_current:
            _set_edits_aside(marker)
            marker.unlink(missing_ok=True)
        for suffix in SUFFIXES:
            copy = marker.with_suffix(f".{suffix}")
            if best is None or not best.drawn:
                copy.unlink(missing_ok=True)
            elif not (is_current and copy.exists()):
                write_atomic(copy, self.read(best.number, suffix))
        if source and not is_current:
            write_atomic(marker, source)


def require_no_foreign_diagram(folder: Path) -> None:
    if not any(folder.glob("*/drawing.json")):
        require_free(folder, "a drawing", (f"diagram.{suffix}" for suffix in (*SUFFIXES, "txt")))


def _set_edits_aside(marker: Path) -> None:
    """Rename each `diagram.*` that is not a copy of any round."""
    for suffix in SUFFIXES:
        copy, rounds = marker.with_suffix(f".{suffix}"), marker.parent.glob(f"*/round-*.{suffix}")
        if copy.exists() and (content := copy.read_bytes()) not in map(Path.read_bytes, rounds):
            kept = copy.replace(copy.with_stem(f"diagram.edited-{digest(content)[:8]}"))
            log.warning("%s was edited, and another round is now the best. Your version is %s.", copy, kept)
