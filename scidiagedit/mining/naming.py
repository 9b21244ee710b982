"""The task id of each matched pair, and the pair that a listed task id stands for."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from scidiagedit.benchmark.ids import figure_slug, parse_task_id, safe_name
from scidiagedit.mining.latex.graphics import EXTENSIONS
from scidiagedit.mining.match import Match, match
from scidiagedit.mining.paper import Wanted
from scidiagedit.mining.paper_figure import PaperFigure, Reading


def task_slugs(figures: Sequence[PaperFigure]) -> dict[str, str]:
    """By name. A printed figure that is one file, which no other shows, goes by that file, as in a source."""
    uses = Counter(path for figure in figures for path in figure.paths)
    files = {figure.name: figure.setting.file for figure in figures if figure.setting}
    names = {x.name: file if (file := files.get(x.name)) and uses[file] == 1 else x.name for x in figures}
    slugs = slugs_of(names.values())
    return {name: slugs[known_as] for name, known_as in names.items()}


def slugs_of(names: Iterable[str]) -> dict[str, str]:
    """Where two names give one slug, as `a/b.pdf` and `a_b.png` do, the later in sorted order gets a number."""
    taken: set[str] = set()
    slugs: dict[str, str] = {}
    for name in sorted(names):
        slug, copies = figure_slug(name), 1
        while slugs.setdefault(name, slug).casefold() in taken:
            copies += 1
            slugs[name] = safe_name(f"{slug}-{copies}")
        taken.add(slugs[name].casefold())
    return slugs


def locate(task: Wanted, old: Reading, new: Reading, matches: Sequence[Match]) -> Match:
    """The figures that `task` names: by the new version's name, or else by the old one's. Either may be None."""
    parsed = parse_task_id(task.task_id)
    before, after = (_named(parsed.figure, reading) if parsed else None for reading in (old, new))
    if after:
        # A listed hash settles it, even if matching has changed since the list was made.
        listed = [figure for figure in old.figures if figure.sha256 == task.old_sha256]
        partner = listed[0] if len(listed) == 1 else next((a for a, b in matches if b is after), None)
        if partner := partner or before:
            return partner, after
    elif before and (partner := next((b for a, b in matches if a is before), None)):
        return before, partner
    if after and after not in new.figures:
        return match([a for a, b in matches if a and not b], [after])[0]
    if before and before not in old.figures:
        return next(pair for pair in match([before], [b for a, b in matches if b and not a]) if pair[0])
    return before, after


def _named(slug: str, reading: Reading) -> PaperFigure | None:
    """Another miner's ids may name a file that the paper does not place, or leave out its first folders."""
    placed = {figure.name: figure for figure in reading.figures}
    slugs, by_file = slugs_of(placed), task_slugs(reading.figures)
    ways: tuple[Callable[[], list[str]], ...] = (
        lambda: [name for name in placed if slug in (slugs[name], by_file[name])],
        lambda: sorted((path for path in reading.unused if figure_slug(path) == slug), key=_preference)[:1],
        lambda: [name for name in placed if slug in _tails(name)],
    )
    match next((names for way in ways if (names := way())), []):
        case [name]:
            return placed.get(name) or PaperFigure.of_file(name, reading.unused[name])
    return None


def _preference(path: str) -> int:
    return next(place for place, ending in enumerate(EXTENSIONS) if path.lower().endswith(ending))


def _tails(name: str) -> list[str]:
    parts = name.split("/")
    return [figure_slug("/".join(parts[start:])) for start in range(1, len(parts))]
