"""Where arXiv is and how fast it may be asked, from the environment."""

import os
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from scidiagedit.core.errors import UserError

# The host that arXiv sets aside for programs.
DEFAULT_URL = "https://export.arxiv.org"
DEFAULT_OAI_URL = "https://oaipmh.arxiv.org/oai"
# Seconds between requests, over all of a user's machines: arXiv's terms for its APIs, and its advice for files.
API_PACE = 3.0
FILE_PACE = 1.0
SLOWEST_PACE = 600.0
ARXIV_SITE = "arxiv.org"


@dataclass(frozen=True)
class Settings:
    url: str = DEFAULT_URL
    """The base of `/src`, `/pdf` and `/abs`."""
    api_url: str = f"{DEFAULT_URL}/api/query"
    oai_url: str = DEFAULT_OAI_URL
    pace: float | None = None
    """Seconds from the end of one request to the start of the next, in place of arXiv's two paces."""
    contact: str = ""

    def __post_init__(self) -> None:
        sites = {site_of(self.url), site_of(self.api_url), site_of(self.oai_url)}
        least = API_PACE if ARXIV_SITE in sites else 0
        if self.pace is not None and not least <= self.pace <= SLOWEST_PACE:
            why = " arXiv's terms forbid a faster pace for its APIs." if least else ""
            raise UserError(f"SCIDIAGEDIT_ARXIV_PACE must be from {least:g} to {SLOWEST_PACE:g} seconds.{why}")
        if not (self.contact.isascii() and self.contact.isprintable()):
            raise UserError("SCIDIAGEDIT_ARXIV_CONTACT must be one line of ASCII, such as an e-mail address.")

    @property
    def api_pace(self) -> float:
        return API_PACE if self.pace is None else self.pace

    @property
    def file_pace(self) -> float:
        return FILE_PACE if self.pace is None else self.pace

    @classmethod
    def from_environment(cls) -> Self:
        url = _variable("URL").rstrip("/") or DEFAULT_URL
        if url.lower() == "off":
            raise UserError("this needs arXiv, but SCIDIAGEDIT_ARXIV_URL is `off`. Unset it, or use local files.")
        try:
            pace = float(_variable("PACE")) if _variable("PACE") else None
        except ValueError:
            raise UserError("SCIDIAGEDIT_ARXIV_PACE must be a number of seconds, such as 5.") from None
        oai_url = _variable("OAI_URL") or (DEFAULT_OAI_URL if site_of(url) == ARXIV_SITE else f"{url}/oai")
        return cls(url, _variable("API_URL") or f"{url}/api/query", oai_url, pace, _variable("CONTACT"))


def site_of(url: str) -> str:
    """What a pace applies to: all of arXiv's hosts together, or one other server."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        host = ""
    if not host or parts.scheme not in ("http", "https"):
        raise UserError(f"{url!r} is not an address for arXiv. Write it like {DEFAULT_URL}.")
    if host == ARXIV_SITE or host.endswith(f".{ARXIV_SITE}"):
        return ARXIV_SITE
    return f"{host}:{port}" if port else host


def _variable(name: str) -> str:
    return os.environ.get(f"SCIDIAGEDIT_ARXIV_{name}", "").strip()
