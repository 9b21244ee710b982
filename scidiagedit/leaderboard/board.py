"""A board: runs that can be compared, with their ranks."""

from collections.abc import Mapping
from statistics import mode

from scidiagedit.core.files import Record, digest
from scidiagedit.eval.records import DatasetUsed, JudgeUsed
from scidiagedit.leaderboard.escaping import slug
from scidiagedit.leaderboard.grouping import differing
from scidiagedit.leaderboard.ranking import compare_all, confidence_among, rank_range
from scidiagedit.leaderboard.row import Row
from scidiagedit.leaderboard.sources import Source


class Board(Record):
    dataset: DatasetUsed
    judge: JudgeUsed | None
    renderer: str
    checks_version: str
    ranked_by: str
    paired_confidence: float
    """The level of the intervals in each row's `against`."""
    differs_in: tuple[str, ...]
    """What keeps these runs off the first board."""
    rows: tuple[Row, ...]
    """The ranked runs and controls, best first, then the others by name."""

    @property
    def compared(self) -> list[Row]:
        return [row for row in self.rows if row.status != "unranked"]

    @property
    def unranked(self) -> list[Row]:
        return [row for row in self.rows if row.status == "unranked"]


def make_board(group: Mapping[str, Source], first_board: Source) -> Board:
    """`group` holds comparable runs by name, finished ones first. `first_board` is the first run of board 1."""
    member = next(iter(group.values()))
    head, score = member.head, member.head.ranked_by
    dataset_names = [each.head.dataset.name for each in group.values() if each.verified or not member.verified]
    compared = [name for name, source in group.items() if source.row.status != "unranked"]
    compared.sort(key=lambda name: (*_best_first(group[name].row, score), name))
    ranked = {name for name in compared if group[name].row.status == "ranked"}
    confidence = confidence_among(len(ranked))
    differences = compare_all({name: group[name].samples for name in compared}, confidence)

    def placed(name: str) -> Row:
        source, against = group[name], differences.get(name, {})
        rank = rank_range([against[rival] for rival in ranked - {name}]) if name in ranked else None
        page = f"editors/{slug(name)}-{digest(name, source.conditions)[:8]}.html"
        return source.row.model_copy(update={"name": name, "page": page, "rank": rank, "against": against})

    return Board(
        # Copies of one dataset may go by different names.
        dataset=head.dataset.model_copy(update={"name": mode(dataset_names)}),
        judge=head.judge,
        renderer=head.renderer,
        checks_version=head.checks_version,
        ranked_by=score,
        paired_confidence=confidence,
        differs_in=differing(member, first_board),
        rows=tuple(map(placed, (*compared, *sorted(group.keys() - compared)))),
    )


def _best_first(row: Row, score: str) -> list[float]:
    """Runs often solve equally many tasks. Partial credit then orders their lines, though not their ranks."""
    return [-row.scores[name].mean for name in (score, "structural") if name in row.scores]
