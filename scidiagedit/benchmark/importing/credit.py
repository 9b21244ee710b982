"""Whose annotations are being imported, and on what terms."""

from pathlib import Path

import yaml
from huggingface_hub import metadata_load

from scidiagedit.benchmark.importing.mapping import Mapping
from scidiagedit.benchmark.info import History
from scidiagedit.core.errors import UserError

AUTHORS_DATASET = "yashengsun/SciDiagramRevision"
AUTHORS = "Sun et al., SciDiagramEdit (arXiv 2607.15272)"
AUTHORS_LICENCE = "CC BY-NC 4.0"


def credit_for(repo: str | None, folder: Path, mapping: Mapping) -> History:
    """A folder has no name, so it is taken for a copy of the authors' dataset unless the mapping names another."""
    source = mapping.source or repo or AUTHORS_DATASET
    theirs = source.casefold() == AUTHORS_DATASET.casefold()
    return History(
        source=AUTHORS_DATASET if theirs else source,
        credit=mapping.credit or (AUTHORS if theirs else f"the makers of {source}"),
        annotation_licence=mapping.annotation_licence or _stated(folder) or (AUTHORS_LICENCE if theirs else None),
    )


def _stated(folder: Path) -> str | None:
    card = folder / "README.md"
    try:
        header = (metadata_load(card) if card.is_file() else None) or {}
    except (ValueError, yaml.YAMLError):
        raise UserError(f'the header of {card} is unreadable. Map its licence: annotation_licence = "...".') from None
    licence = header.get("license")
    return licence if isinstance(licence, str) and licence not in ("other", "unknown") else None
