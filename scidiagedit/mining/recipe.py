"""A recipe: a TOML file that says which papers to mine, in what proportions, and when to stop."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import Record, first_problem
from scidiagedit.core.settings_file import read_settings
from scidiagedit.mining.arxiv.entry import ARCHIVES
from scidiagedit.mining.paper import Selection

FIRST_YEAR = 1991
# Several days of downloading. arXiv asks that nobody crawl all of it, so more has to be asked for.
DEFAULT_MAX_PAPERS = 20_000
# Only spellings in which the day and the month cannot be mistaken for each other.
DATE_SPELLINGS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y")


def _day(value: object) -> date:
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    for spelling in DATE_SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime(str(value).strip(), spelling).date()
    raise ValueError(f"write the date {value} as year-month-day, like 2026-01-31")


def _fraction(value: object) -> Fraction:
    """Exact, so that 0.29 of 100 tasks is 29."""
    text = str(value).strip()
    with suppress(ValueError, ZeroDivisionError):
        share = Fraction(text.removesuffix("%").strip()) / (100 if text.endswith("%") else 1)
        if 0 <= share <= 1:
            return share
    raise ValueError(f'write the share {value} as a number from 0 to 1, like 0.2, or like "20%"')


Day = Annotated[date, BeforeValidator(_day)]
Count = Annotated[int, Field(gt=0)]
Share = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Recipe(Record):
    tasks: Count | None = None
    """Stop at this many. Without it, every paper that is found is mined."""
    max_papers: Count = DEFAULT_MAX_PAPERS
    subjects: dict[tuple[str, ...], Share] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Groups of primary categories, each with its share of the tasks."""
    years: dict[Annotated[int, Field(ge=FIRST_YEAR, lt=FIRST_YEAR + 100)], Share] = {}  # noqa: RUF012
    """Years of first submission, each with its share."""
    query: str = ""
    submitted_from: Day | None = None
    submitted_until: Day | None = None
    revised_after: Day | None = None
    """Only revisions submitted later than this day."""
    snapshot: Path | None = None
    seed: int = 0
    per_paper: Count | None = None
    distinct: bool = True
    kinds: Annotated[frozenset[Literal["diagram", "plot", "photo", "mixed"]], Field(min_length=1)] | None = None
    max_labels_only: Annotated[Fraction, BeforeValidator(_fraction)] = Fraction(1)
    """The greatest share of the tasks that may be of the tier `labels`."""
    published: str | None = None
    """A dataset whose tasks are to be rebuilt, in place of a search."""
    mapping: Path | None = None
    resplit: bool = False

    @property
    def selection(self) -> Selection:
        return Selection(per_paper=self.per_paper, distinct=self.distinct, kinds=self.kinds)

    def periods(self) -> list[tuple[date, date, float]]:
        """The spans of first submission, each with its share."""
        first = self.submitted_from or date(FIRST_YEAR, 1, 1)
        last = self.submitted_until or date(date.today().year, 12, 31)
        spans = [(date(year, 1, 1), date(year, 12, 31), share) for year, share in sorted(self.years.items())]
        clipped = [(max(start, first), min(end, last), share) for start, end, share in spans or [(first, last, 1.0)]]
        return [span for span in clipped if span[0] <= span[1]]

    @field_validator("subjects", mode="before")
    @classmethod
    def _groups(cls, value: object) -> dict[tuple[str, ...], object]:
        shares = _flat(value) if isinstance(value, dict) else [(" ".join(_words(value)), 1)]
        groups = [(tuple(map(_category, _words(names))), share) for names, share in shares]
        named = [name for group, _ in groups for name in group]
        if twice := [name for name in named if named.count(name) > 1]:
            raise ValueError(f"{twice[0]} is named twice")
        return {group: share for group, share in groups if group}

    @field_validator("years", mode="before")
    @classmethod
    def _equal_shares(cls, value: object) -> object:
        return value if isinstance(value, dict) else dict.fromkeys(_words(value), 1)

    @field_validator("kinds", mode="before")
    @classmethod
    def _kinds(cls, value: object) -> list[str]:
        return [word.lower() for word in _words(value)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        importing = {"published", "mapping", "resplit"}
        if self.published and (others := self.model_fields_set - importing):
            raise ValueError(f"`published` takes every task of that dataset, so remove `{min(others)}`")
        if not self.published and (others := self.model_fields_set & importing):
            raise ValueError(f"`{min(others)}` needs `published` to name a dataset")
        if self.snapshot and self.query:
            raise ValueError("a `snapshot` cannot answer a `query`, so remove one of them")
        if not self.periods():
            raise ValueError("no day fits `years`, `submitted_from` and `submitted_until` together")
        narrowing = (self.subjects, self.years, self.query, self.submitted_from, self.revised_after, self.snapshot)
        if not (self.published or self.tasks or any(narrowing) or "max_papers" in self.model_fields_set):
            raise ValueError("it would mine all of arXiv, so give `tasks`, `subjects`, `years` or a `query`")
        return self


def load_recipe(path: Path) -> Recipe:
    """Paths in a recipe are relative to the recipe."""
    fields = read_settings(path, Recipe.model_fields, "tasks = 50")
    for name, value in fields.items():
        if isinstance(value, dict) and (strays := value.keys() & Recipe.model_fields):
            raise UserError(f"{path}: `{min(strays)}` is below [{name}], so TOML puts it there. Move it to the top.")
    for name in ("snapshot", "mapping", "published"):
        if isinstance(fields.get(name), str) and fields[name]:
            beside = path.parent / Path(fields[name]).expanduser()
            if beside.exists():
                fields[name] = str(beside)
            elif name != "published":
                raise UserError(f"{path}: there is no `{name}` file at {beside}. Paths are relative to the recipe.")
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error).replace('Value error, ', '')}") from None


def _flat(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """TOML reads `cs.LG = 20`, without quotation marks, as a table within a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _words(value: object) -> list[str]:
    return re.findall(r"[^\s,;]+", " ".join(map(str, value)) if isinstance(value, list) else str(value))


def _category(name: str) -> str:
    match = re.fullmatch(r"([a-z-]+)(?:\.([a-z-]+))?", name.lower().removesuffix(".*"))
    if not match or match[1] not in ARCHIVES:
        raise ValueError(f"{name} is not an arXiv category, such as cs.LG or hep-th, or an archive, such as cs")
    archive, part = match.groups()
    return f"{archive}.{part.upper() if len(part) == 2 else part}" if part else archive
