"""Convert files into a folder of self-contained SVGs. Running it again does only what is left."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scidiagedit.convert.conversion import Conversion, Form
from scidiagedit.convert.convert import format_of, read_figure, vectorize, with_model
from scidiagedit.convert.stems import map_files
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.core.files import Document, digest, locked, write_atomic
from scidiagedit.core.identity import code_id
from scidiagedit.core.parallel import Workers
from scidiagedit.svg.render import renderer_id

if TYPE_CHECKING:
    from scidiagedit.llm.model import Model

RECEIPTS = ".vectorized"
# Seconds for one figure: TeX's own limit, OCR and several renders, on a busy machine.
TIME_LIMIT = 300


class Receipt(Document):
    """How one SVG came out. It also tells our own file from one that the user made or edited."""

    key: str
    written: tuple[str, ...]
    """Digests of the SVG that we wrote, and of the one that it replaces."""
    form: Form
    ink: float
    words_kept: float | None
    notes: tuple[str, ...]


def vectorize_files(
    paths: Sequence[Path], out: Path, *, ocr: bool = True, model: "Model | None" = None, jobs: int | None = None
) -> Iterator[tuple[Path, Receipt | ItemError]]:
    """Write `out/<stem>.svg` for each figure, and yield what became of it."""
    with locked(out), Workers(jobs) as workers:
        run = partial(workers.call, timeout=TIME_LIMIT)

        def convert(path: Path) -> Receipt:
            data, target = read_figure(path), out / f"{path.stem}.svg"
            key = digest(data, ocr, model and model.settings.fingerprint, renderer_id(), code_id("convert.convert"))
            previous, present = _ours(target)
            # An SVG or TikZ picture may read other files, which the key does not cover.
            if (
                previous
                and previous.key == key
                and present == previous.written[:1]
                and format_of(data) not in ("svg", "tikz")
            ):
                return previous
            conversion = with_model(lambda ocr: run(partial(vectorize, ocr=ocr), path), ocr, model, run)
            return _save(conversion, run(conversion.figure.self_contained).encode(), target, key, present)

        yield from map_files(convert, paths, workers.jobs, "vectorizing")


def _receipt_of(target: Path) -> Path:
    return target.parent / RECEIPTS / f"{target.stem}.json"


def _ours(target: Path) -> tuple[Receipt | None, tuple[str, ...]]:
    """The receipt and the digest of what is at `target`, which must be nothing or our own file."""
    if not (target.exists() or target.is_symlink()):
        return None, ()
    if target.is_file() and _receipt_of(target).is_file():
        try:
            receipt, present = Receipt.load(_receipt_of(target)), digest(target.read_bytes())
        except UserError as error:
            raise ItemError(str(error)) from None
        if present in receipt.written:
            return receipt, (present,)
    raise ItemError(f"{target} exists, and is not as vectorize wrote it. Move it, or choose another --out folder.")


def _save(conversion: Conversion, svg: bytes, target: Path, key: str, replaced: tuple[str, ...]) -> Receipt:
    receipt = Receipt(
        key=key,
        written=(digest(svg), *replaced),
        form=conversion.form,
        ink=conversion.fidelity.ink,
        words_kept=conversion.words_kept,
        notes=conversion.notes,
    )
    receipt.save(_receipt_of(target))
    write_atomic(target, svg)
    return receipt
