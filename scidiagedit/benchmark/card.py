"""The dataset card: the header that `load_dataset` reads, and the page that people do."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from huggingface_hub import DatasetCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from scidiagedit.benchmark.folder import CARD_FILE
from scidiagedit.benchmark.info import Info
from scidiagedit.benchmark.licences import licence_name
from scidiagedit.benchmark.listing import LISTINGS_FILE, read_listings
from scidiagedit.benchmark.profile import Profile
from scidiagedit.core.pages import markdown, one_line

# The Hub links a card to a licence file of this name only.
LICENCE_FILE = "LICENSE.md"


def write_card(info: Info, folder: Path, repo: str | None) -> None:
    """Describe the tasks that `folder` lists. The card shows no figure, so that it can always be published."""
    profile = Profile()
    for listing in read_listings(folder / LISTINGS_FILE):
        profile.add(listing)
    charts = {
        "edit-types": profile.edit_type_shares(),
        "subjects": profile.subject_shares(),
        "years": profile.year_shares(),
    }
    for name, shares in charts.items():
        if shares:
            longest = max(max(row.share, row.paper or 0) for row in shares)
            _write("chart.svg", folder / "charts" / f"{name}.svg", shares=shares, longest=longest)
    _write("licence.md", folder / LICENCE_FILE, info=info, listings=read_listings(folder / LISTINGS_FILE))
    _write("card.md", folder / CARD_FILE, header=_header(info), info=info, profile=profile, charts=charts, repo=repo)


def _header(info: Info) -> str:
    # `datasets` keys its cache by this entry and not by the data, so the files' names carry the content hash.
    files = [{"split": split, "path": path} for split, path in info.data.items()]
    return DatasetCardData(
        pretty_name=one_line(info.name),
        language=["en"],
        license="other",
        license_name="per-figure",
        license_link=LICENCE_FILE,
        task_categories=["image-to-image"],
        tags=["scidiagedit", "svg", "scientific-figures"],
        configs=[{"config_name": "default", "data_files": files or [{"split": "withheld", "path": LISTINGS_FILE}]}],
    ).to_yaml()


def _code(text: str) -> str:
    """A fenced block that nothing in `text` can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _write(template: str, path: Path, **values: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(_TEMPLATES.get_template(template).generate(**values))


_TEMPLATES = Environment(
    loader=PackageLoader("scidiagedit.benchmark"),
    autoescape=lambda name: str(name).endswith(".svg"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "text": markdown,
    "code": _code,
    "licence": licence_name,
    "url": quote,
    "number": "{:,}".format,
    "percent": "{:.1%}".format,
}
