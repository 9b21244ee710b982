"""Telling, from the words of a plugin's or a command's error, that the fault lies with a service or the machine.

An editor gains nothing by such words: a run that has an unscored task is neither ranked nor submitted.
"""

import re
from collections.abc import Iterable, Sequence

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.core.pictures import is_raster
from scidiagedit.editors.protocol import EditRequest, Failure
from scidiagedit.llm.failures import BAD_KEY, NO_CREDIT

# An error from a server fits in this many bytes.
LONGEST_ERROR = 2000


def _status(codes: str, reasons: str) -> str:
    """An HTTP status as SDKs, curl and wget print it. A bare number may be a coordinate or a line of code."""
    before = r"\bHTTP(?:/[\d.]+| ?Error| status)?|(?:API|Server|Status|Limit|Client) ?Error|returned error|\bERROR"
    named = r"(?i:\b(?:status|(?:status|error)[ _]?code))|[\"']code"
    return rf"(?:{before}|{named})[\"':= ]+(?:{codes})\b|\b(?:{codes}):? (?i:{reasons})"


NO_ACCESS = re.compile(
    _status("401|402", "unauthori[sz]ed|payment required|client error")
    + r"|\bAuthenticationError|No space left on device|Disk quota exceeded"
    + r"|(?i:credit balance is too low|insufficient_quota|invalid.api.key)"
)
# These count only in a server's answer: an editor may have a budget of its own, which it is its failure to exceed.
ACCOUNT = re.compile(f"{BAD_KEY.pattern}|{NO_CREDIT.pattern}", re.IGNORECASE)
REFUSED = re.compile(_status(r"4\d\d", "client error|bad request|too many|forbidden"))
UNAVAILABLE = re.compile(
    _status(r"408|429|5\d\d", "(internal )?server error|client error|too many|bad gateway|gateway time|overloaded")
    + r"|(?i:service[ _]?unavailable|overloaded_error|resource_?exhausted)"
    + r"|(?i:rate[ _]?limit(ed|error|[ _](exceeded|reached)))"
    + r"|\bscidiagedit[\w.]*\.Unavailable\b|\b(InternalServerError|ThrottlingException|503 UNAVAILABLE)"
    # No answer, as the standard library, httpx, requests, aiohttp, the SDKs, Node and curl put it.
    + r"|(?<!BrokenPipeError builtins\.)\b(API|Client)?Connect(ion)?(Refused|Reset)?Error|\bAPITimeoutError"
    + r"|\b(ConnectTimeout|ReadTimeout|ReadError|RemoteDisconnected|RemoteProtocolError|ClientConnectorError|gaierror)"
    + r"|<urlopen error|TimeoutError.* timed out$|\b(ECONNREFUSED|ECONNRESET|ETIMEDOUT|ENOTFOUND|EAI_AGAIN)\b"
    + r"|\bcurl: \((6|7|28|52|56)\)"
)


def raise_if_outage(lines: Sequence[str], request: EditRequest, detail: str | None = None) -> None:
    """`lines` are what the editor said as it failed. `detail` is what to tell the user, if not the telling line."""
    figure = f"{request.svg}\n{request.instruction}".casefold()

    def telling(signs: re.Pattern[str], lines: Iterable[str]) -> str | None:
        # A figure may well be about servers or credit, and an error may quote it.
        found = (line for line in lines if any(sign[0].casefold() not in figure for sign in signs.finditer(line)))
        return next((detail or " ".join(line.split())[:LONGEST_ERROR] for line in found), None)

    if said := telling(NO_ACCESS, lines) or telling(ACCOUNT, filter(REFUSED.search, lines)):
        raise StopRun(f"the editor cannot go on ({said}). Put that right, and run this again.")
    if said := telling(UNAVAILABLE, lines):
        raise ItemError(f"the editor's service is unavailable ({said})")


def in_place_of_a_figure(outcome: bytes | Failure) -> list[str]:
    """An editor may hand on a server's error as its output, as `curl` does."""
    if isinstance(outcome, Failure) or len(outcome) > LONGEST_ERROR or is_raster(outcome):
        return []
    return [] if re.search(rb"<(\w+:)?svg", outcome) else [outcome.decode(errors="replace")]
