"""Whose annotations are being imported, how they ask to be cited, and on what terms."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml
from pylatexenc.latex2text import LatexNodes2Text

from scidiagedit.benchmark.dataset import Dataset
from scidiagedit.benchmark.folder import CARD_FILE, sha256
from scidiagedit.benchmark.importing.mapping import Mapping
from scidiagedit.benchmark.info import History
from scidiagedit.core.errors import UserError
from scidiagedit.core.pages import one_line

AUTHORS_DATASET = "yashengsun/SciDiagramRevision"
AUTHORS = "Sun et al., SciDiagramEdit (arXiv 2607.15272)"
AUTHORS_LICENCE = "CC BY-NC 4.0"
# Far more than a card says about its makers. The rest of a longer file is not searched.
LONGEST_TEXT = 200_000

# Braces within braces, as deep as an accent in a protected word of a title.
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
_FRONT_MATTER = re.compile(r"\s*---\s*\n(.*?)^---", re.S | re.M)
_BIBTEX = re.compile(rf"@[A-Za-z]+\s*(?=\{{[^\s,{{}}]*,){_BRACED}")
_BIBTEX_AUTHORS = re.compile(rf'\bauthor\s*=\s*({_BRACED}|"(?:\\.|[^"])*+")', re.I)
_NAMED = re.compile(r"^[-*+ ]*+(?:curated by|created by|authors?)\**+:[* ]*+(\S.*)", re.I | re.M)
_CITATION_SECTION = re.compile(r"^#+ .*\bcit(?:e|ation|ing)\b.*\n((?:(?!#).*\n?)*+)", re.I | re.M)
# What the Hub's template for cards leaves behind.
_UNFILLED = re.compile(r"<!--.*?(?:-->|\Z)|\[More Information Needed\]|\*\*(?:BibTeX|APA):\*\*", re.S)


@dataclass(frozen=True)
class Stated:
    """What a dataset's own files say about its makers."""

    header: dict[str, Any] | None
    """None if it is unreadable."""
    text: str
    authors: str | None
    citation: str | None

    @classmethod
    def read(cls, folder: Path) -> Self:
        card, cff = _text(folder / CARD_FILE), _text(folder / "CITATION.cff")
        front = _FRONT_MATTER.match(card)
        header, text = _fields(front[1]) if front else {}, _UNFILLED.sub("", card[front.end() if front else 0 :])
        saved = "\n".join(map(_saved_citation, sorted(folder.glob("**/dataset_info.json"))))
        entries = dict.fromkeys(_BIBTEX.findall("\n".join((text, _text(folder / "CITATION.bib"), saved))))
        section, line = _CITATION_SECTION.search(text), _NAMED.search(text)
        citation = "\n\n".join(entries) or (section and section[1].strip()) or cff or saved
        authors = (
            names((header or {}).get("authors"))
            or names((_fields(cff) or {}).get("authors"))
            or (line and re.sub(r"\[([^][]*)\]\([^()]*\)", r"\1", line[1]))
            or _bibtex_authors(citation)
        )
        return cls(header, text, one_line(authors) or None, citation.strip() or None)

    @property
    def licence(self) -> str | None:
        stated = (self.header or {}).get("license")
        licence = stated[0] if isinstance(stated, list) and len(stated) == 1 else stated
        return licence if isinstance(licence, str) and licence not in ("other", "unknown") else None


def credit_for(repo: str | None, folder: Path, mapping: Mapping) -> History:
    """A folder has no name, so it is taken for the authors' dataset unless its card or the mapping says otherwise."""
    stated = Stated.read(folder)
    if stated.header is None and not mapping.annotation_licence:
        card = folder / CARD_FILE
        raise UserError(f'the header of {card} is unreadable. Map its licence: annotation_licence = "...".')
    is_another = stated.authors and "scidiagram" not in f"{stated.header}{stated.text}".casefold()
    unnamed = (
        one_line(str((stated.header or {}).get("pretty_name") or stated.authors)) if is_another else AUTHORS_DATASET
    )
    source = mapping.source or repo or unnamed
    theirs = source.casefold() == AUTHORS_DATASET.casefold()
    return History(
        source=AUTHORS_DATASET if theirs else source,
        credit=mapping.credit or (AUTHORS if theirs else stated.authors or f"the makers of {source}"),
        annotation_licence=mapping.annotation_licence or stated.licence or (AUTHORS_LICENCE if theirs else None),
        authors=stated.authors,
        citation=stated.citation,
    )


def with_credit_from_card(dataset: Dataset) -> Dataset:
    """A dataset of ours, with the authors and the citation that its makers have added to its card."""
    card, history = dataset.folder / CARD_FILE, dataset.info.history
    if not card.is_file() or sha256(card) == dataset.info.files.get(CARD_FILE):
        return dataset
    stated = Stated.read(dataset.folder)
    earlier, now = history.citation or "", stated.citation or ""
    citation = now if earlier in now else f"{earlier}\n\n{now}".strip()
    added = {"authors": history.authors or stated.authors, "citation": citation or None}
    return replace(dataset, info=dataset.info.model_copy(update={"history": history.model_copy(update=added)}))


def names(people: object) -> str:
    """People as a card, a citation file or a column gives them: as text, or as a list of names or of records."""
    if isinstance(people, list):
        return ", ".join(filter(None, map(names, people)))
    if isinstance(people, dict):
        parts = ("name", "given-names", "name-particle", "family-names")
        return " ".join(str(people[part]) for part in parts if people.get(part))
    return people.strip() if isinstance(people, str) else ""


def _bibtex_authors(citation: str) -> str:
    """Those of the first entry."""
    found = _BIBTEX_AUTHORS.search(citation)
    people = re.split(r"\s+and\s+", LatexNodes2Text().latex_to_text(found[1][1:-1])) if found else []
    return ", ".join(" ".join(reversed(person.split(","))).strip() for person in people)


def _fields(text: str) -> dict[str, Any] | None:
    with suppress(yaml.YAMLError, ValueError):
        if isinstance(fields := yaml.safe_load(text) or {}, dict):
            return fields
    return None


def _saved_citation(path: Path) -> str:
    """`datasets` saves one beside Arrow files."""
    with suppress(ValueError, AttributeError):
        return str(json.loads(_text(path)).get("citation") or "")
    return ""


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")[:LONGEST_TEXT] if path.is_file() else ""
