"""What is to be drawn: one description, a list of them, or a table."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest
from scidiagedit.core.tabular import read_table, read_text

EXAMPLES = Path(__file__).with_name("examples.csv")
# A description is a few sentences. Anything longer is a worksheet, or the wrong file.
LONGEST = 4000
# The report is one page.
MOST = 2000
LONGEST_ID = 60
ALIASES = {"name": "id", "prompt": "description", "descriptions": "description"}
HEADER = re.compile(r"""(?:^|[\t,;|])[ "]*(?:descriptions?|prompt)[ "]*(?:$|[\t,;|])""", re.I | re.M)
NOT_TEXT = re.compile(r"[\x00-\x1f\ud800-\udfff]")
# "1. A clock" is an item of a list, but "1.5 on a number line" and "-3 on a number line" are not.
BULLET = re.compile(r"(?:[-*•]|\d{1,4}[.)])\s+")


@dataclass(frozen=True)
class Description:
    id: str
    """The name of its folder."""
    text: str
    problem: str | None = None
    """Why it cannot be drawn. The rest of its batch can."""

    @classmethod
    def of(cls, text: str, name: str = "") -> "Description":
        """Without a name, the id comes from the words, so that it does not change when a list is reordered."""
        text = " ".join(NOT_TEXT.sub(" ", unicodedata.normalize("NFC", text)).split())
        made_up = f"{id_of(' '.join(text.split()[:5]))[:40]}-{digest(text)[:6]}".lstrip("-")
        problem = None
        if not re.search(r"\w", text):
            problem = "its description is empty. Write one."
        elif len(text) > LONGEST:
            problem = f"its description is longer than {LONGEST:,} characters. Describe one diagram, briefly."
        return cls(id_of(name) or made_up, text[:LONGEST], problem)


def id_of(name: str) -> str:
    """Safe as a folder's name, whatever the file system does about letter case."""
    return "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).casefold()))[:LONGEST_ID]


def read_descriptions(path: Path) -> list[Description]:
    """A table with the column `description` and perhaps `id`, or text with one description a line."""
    text = read_text(path)
    if path.suffix.lower() in (".csv", ".tsv") or HEADER.search(text):
        rows = read_table(path, ["description"], ["id"], ALIASES)
        found = [Description.of(row.cells["description"], row.cells["id"]) for row in rows]
    else:
        found = [Description.of(line) for line in _lines(path, text)]
    if not 1 <= len(found) <= MOST:
        raise UserError(f"{path} holds {len(found):,} descriptions. Give from 1 to {MOST:,}.")
    return found


def distinct(descriptions: Iterable[Description]) -> list[Description]:
    """Repeats are drawn once. Different descriptions with one id are all set aside, as none has the better claim."""
    by_id: dict[str, Description] = {}
    for each in descriptions:
        if by_id.setdefault(each.id, each).text != each.text:
            problem = "two different descriptions have this id. Give each its own."
            by_id[each.id] = Description(each.id, by_id[each.id].text, problem)
    return list(by_id.values())


def _lines(path: Path, text: str) -> Iterator[str]:
    previous = ""
    for number, written in enumerate(text.split("\n"), start=1):
        line = written.strip()
        if line[:1].islower() and previous[:1].isupper() and not previous.endswith(tuple(".!?")):
            raise UserError(
                f"{path}, line {number}: this seems to go on from the line above. "
                "Write each description on one line, starting with a capital."
            )
        bullet = BULLET.match(line)
        previous = line = line[bullet.end() :] if bullet else line
        if re.search(r"\w", line) and not line.startswith("#"):
            yield line
