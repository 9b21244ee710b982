"""arXiv ids, and task ids in the published form `<arXiv id>_<figure path>_<old version>_<new version>`."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from scidiagedit.core.files import digest

# There was no month 00, so no real paper has such an id. Samples that are made up use it.
INVENTED_PREFIX = "0000."
# A task id names a folder, and file systems allow 255 bytes.
LONGEST_SLUG = 120

# The archives that gave out ids of the old form, which ended in March 2007.
_ARCHIVES = (
    "acc-phys|adap-org|alg-geom|ao-sci|astro-ph|atom-ph|bayes-an|chao-dyn|chem-ph|cmp-lg|comp-gas|cond-mat|cs|dg-ga|"
    "funct-an|gr-qc|hep-ex|hep-lat|hep-ph|hep-th|math|math-ph|mtrl-th|nlin|nucl-ex|nucl-th|patt-sol|physics|plasm-ph|"
    "q-alg|q-bio|quant-ph|solv-int|supr-con"
)
_ID = rf"(?:(?P<new>\d{{4}}\.\d{{4,5}})|(?P<archive>{_ARCHIVES})(?:\.[a-z-]+)?[/_]?(?P<old>\d{{7}}))"
_LINK = r"(?:https?://)?(?:(?:[\w-]+\.)*arxiv\.org/(?:abs|pdf|src|e-print|html|format)/|(?:dx\.)?doi\.org/)"
_REFERENCE = re.compile(
    rf"(?:{_LINK})?(?:10\.48550/)?(?:arxiv[:.\s-]*)?{_ID}(?:\s*v(?P<version>[1-9]\d{{0,3}}))?"
    r"(?:\.pdf)?/?(?:[?#]\S*)?(?:\s*\[[\w.-]+\])?",
    re.IGNORECASE | re.ASCII,
)
_TASK_ID = re.compile(
    rf"{_ID}_(?P<figure>[^/\\\x00-\x1f]+)_(?P<before>[1-9]\d{{0,3}})_(?P<after>[1-9]\d{{0,3}})",
    re.IGNORECASE | re.ASCII,
)
_EXTENSION = re.compile(r"\.(?:pdf|png|jpe?g|eps|ps|svg|gif|tiff?|bmp|webp|mps|tex|tikz|pgf)$", re.IGNORECASE)


@dataclass(frozen=True)
class ArxivRef:
    arxiv_id: str
    """As arXiv writes it: `2004.11145` or `hep-th/9901001`."""
    version: int | None = None


@dataclass(frozen=True)
class TaskId:
    arxiv_id: str
    figure: str
    """The `figure_slug` of the figure's name."""
    old_version: int
    new_version: int

    def __str__(self) -> str:
        return f"{file_stem(self.arxiv_id)}_{self.figure}_{self.old_version}_{self.new_version}"


def parse_arxiv(text: str) -> ArxivRef | None:
    """Read an id as people write it: bare, with `arXiv:`, as a link or a DOI, or as a file's stem."""
    match = _REFERENCE.fullmatch(unquote(text).strip())
    return match and ArxivRef(_arxiv_id(match), int(match["version"]) if match["version"] else None)


def parse_task_id(text: str) -> TaskId | None:
    match = _TASK_ID.fullmatch(text.strip())
    return match and TaskId(_arxiv_id(match), _plain(match["figure"]), int(match["before"]), int(match["after"]))


def figure_slug(name: str) -> str:
    """A ledger name as it stands in a task id: `figs/arch.pdf` is `figs_arch`, and `figure:3` is `figure-3`."""
    return _plain(_EXTENSION.sub("", name.removeprefix("./")).replace("/", "_"))


def safe_name(text: str) -> str:
    """Text as a file name of bounded length that stays inside its folder."""
    return _plain(re.sub(r"^\.", "-", text))


def file_stem(arxiv_id: str) -> str:
    """The id as file names and task ids spell it, with `_` for an old id's slash."""
    return arxiv_id.replace("/", "_")


def is_invented(arxiv_id: str) -> bool:
    return arxiv_id.startswith(INVENTED_PREFIX)


def why_impossible(arxiv_id: str) -> str | None:
    """Why arXiv cannot have this paper, if its id alone shows it."""
    digits = arxiv_id.rpartition("/")[2]
    if not "01" <= digits[2:4] <= "12":
        return f"arXiv has no such paper, as there is no month {digits[2:4]}"
    wanted = 5 if digits >= "1501" else 4
    if "." in digits and len(digits) - 5 != wanted:
        return f"ids of that year have {wanted} digits after the dot (spreadsheets drop final zeros unless it is text)"
    return None


def year_of(arxiv_id: str) -> int | None:
    """The year in which the first version was announced."""
    if why_impossible(arxiv_id):
        return None
    year = int(arxiv_id.rpartition("/")[2][:2])
    return year + (1900 if year > 90 else 2000)


def _arxiv_id(match: re.Match[str]) -> str:
    return match["new"] or f"{match['archive'].lower()}/{match['old']}"


def _plain(text: str) -> str:
    slug = re.sub(r"[^\w.+-]", "-", text)
    if len(slug.encode()) <= LONGEST_SLUG:
        return slug
    return f"{slug.encode()[: LONGEST_SLUG - 9].decode(errors='ignore')}-{digest(slug)[:8]}"
