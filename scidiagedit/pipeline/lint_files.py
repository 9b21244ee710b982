"""Linting a file, in a worker process."""

from pathlib import Path

from scidiagedit.core.errors import ItemError
from scidiagedit.core.parallel import Workers
from scidiagedit.scene.lint import Finding, lint
from scidiagedit.svg.document import SVG
from scidiagedit.svg.render import prepare_with_warnings

# Seconds to convert and draw one figure, on a busy machine.
TIME_LIMIT = 180


def lint_file(path: Path) -> tuple[list[Finding], list[str]]:
    """The findings, and warnings of what was not drawn or could not be checked."""
    with Workers(1) as workers:
        try:
            return workers.call(_lint, path, timeout=TIME_LIMIT)
        except ItemError as error:
            raise ItemError(f"{path}: {error}") from None


def _lint(path: Path) -> tuple[list[Finding], list[str]]:
    # Imported here, so that only the worker loads the PDF libraries.
    from scidiagedit.convert.render_files import open_figure

    figure, notes = open_figure(path)
    root, warnings = prepare_with_warnings(figure)
    if root.find(f".//{SVG}text") is None:
        warnings.append("it has no live text, so no label was checked. `scidiagedit vectorize` may recover some.")
    return lint(figure), [*notes, *warnings]
