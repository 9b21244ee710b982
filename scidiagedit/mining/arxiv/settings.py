"""Where arXiv is and how fast it may be asked, from the environment."""

import os
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from scidiagedit.core.errors import UserError

# The host that arXiv sets aside for programs.
DEFAULT_URL = "https://export.arxiv.org"
# arXiv's terms: one request every three seconds, over all of a user's machines.
ARXIV_PACE = 3.0
SLOWEST_PACE = 600.0
ARXIV_SITE = "arxiv.org"


@dataclass(frozen=True)
class Settings:
    url: str = DEFAULT_URL
    """The base of `/src`, `/pdf` and `/abs`."""
    api_url: str = f"{DEFAULT_URL}/api/query"
    pace: float = ARXIV_PACE
    """Seconds from the end of one request to the start of the next. Back-off is a multiple of it."""
    contact: str = ""

    def __post_init__(self) -> None:
        sites = {site_of(self.url), site_of(self.api_url)}
        least = ARXIV_PACE if ARXIV_SITE in sites else 0
        if not least <= self.pace <= SLOWEST_PACE:
            why = " arXiv's terms forbid a faster pace." if least else ""
            raise UserError(f"SCIDIAGEDIT_ARXIV_PACE must be from {least:g} to {SLOWEST_PACE:g} seconds.{why}")
        if not (self.contact.isascii() and self.contact.isprintable()):
            raise UserError("SCIDIAGEDIT_ARXIV_CONTACT must be one line of ASCII, such as an e-mail address.")

    @classmethod
    def from_environment(cls) -> Self:
        url = _variable("URL").rstrip("/") or DEFAULT_URL
        if url.lower() == "off":
            raise UserError("this needs arXiv, but SCIDIAGEDIT_ARXIV_URL is `off`. Unset it, or use local files.")
        try:
            pace = float(_variable("PACE") or ARXIV_PACE)
        except ValueError:
            raise UserError("SCIDIAGEDIT_ARXIV_PACE must be a number of seconds, such as 5.") from None
        return cls(url, _variable("API_URL") or f"{url}/api/query", pace, _variable("CONTACT"))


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
