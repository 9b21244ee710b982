"""Telling, from a plugin's or a command's error or its waiting, that the fault lies with a service or the machine.

An editor gains nothing by it: a run that has an unscored task is neither ranked nor submitted.
"""

import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

import psutil

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.core.pictures import is_raster
from scidiagedit.editors.protocol import EditRequest, Failure
from scidiagedit.llm.failures import BAD_KEY, NO_CREDIT

# An error from a server fits in this many bytes.
LONGEST_ERROR = 2000
# A program that waits uses less than this share of a core, even if a stream trickles in. It is watched for so long.
IDLE_SHARE, WATCHED_SECONDS = 0.05, 0.5
WAITING = "it ran out of --timeout while it waited for a server"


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
    + r"|\bcurl: \((6|7|28|52|56)\)|\b(Connection error|Request timed out)\.|\bConnection refused"
)


def raise_if_outage(lines: Sequence[str], request: EditRequest, detail: str | None = None) -> None:
    """`lines` are what the editor said as it failed. `detail` is what to tell the user, if not the telling line."""
    if said := _no_access(lines, request):
        raise StopRun(f"the editor cannot go on ({detail or said}). Put that right, and run this again.")
    if said := _telling(UNAVAILABLE, lines, request):
        raise ItemError(f"the editor's service is unavailable ({detail or said})")


def _no_access(lines: Sequence[str], request: EditRequest) -> str | None:
    return _telling(NO_ACCESS, lines, request) or _telling(ACCOUNT, filter(REFUSED.search, lines), request)


def _telling(signs: re.Pattern[str], lines: Iterable[str], request: EditRequest) -> str | None:
    # A figure may well be about servers or credit, and an error may quote it.
    figure = f"{request.svg}\n{request.instruction}".casefold()
    found = (line for line in lines if any(sign[0].casefold() not in figure for sign in signs.finditer(line)))
    return next((" ".join(line.split())[:LONGEST_ERROR] for line in found), None)


def excuse_for(
    outcome: bytes | Failure, request: EditRequest, lines: Sequence[str], detail: str | None = None
) -> str | None:
    """The outage that `lines` tell of, if the editor went on from it only to give up or to hand back its input."""
    gave_up = isinstance(outcome, Failure) or in_place_of_a_figure(outcome) or _is_the_input(outcome, request)
    said = gave_up and (_no_access(lines, request) or _telling(UNAVAILABLE, lines, request))
    return f"it gave up after an outage ({(detail or said)[:LONGEST_ERROR]})" if said else None


def _is_the_input(output: bytes, request: EditRequest) -> bool:
    return output.partition(b"<svg")[2].strip() == request.svg.encode().partition(b"<svg")[2].strip() != b""


def waits_for_a_server(pid: int) -> bool:
    """Whether a process and those that it started are idle, with a connection open."""
    with suppress(psutil.Error):
        family = [first := psutil.Process(pid), *first.children(recursive=True)]
        states = {connection.status for process in family for connection in process.net_connections("tcp")}
        if states & {psutil.CONN_ESTABLISHED, psutil.CONN_SYN_SENT}:
            before = _cpu_seconds(family)
            time.sleep(WATCHED_SECONDS)
            return _cpu_seconds(family) - before < IDLE_SHARE * WATCHED_SECONDS
    return False


def _cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    return sum(times.user + times.system for times in map(psutil.Process.cpu_times, processes))


def in_place_of_a_figure(outcome: bytes | Failure) -> list[str]:
    """An editor may hand on a server's error as its output, as `curl` does."""
    if isinstance(outcome, Failure) or len(outcome) > LONGEST_ERROR or is_raster(outcome):
        return []
    return [] if re.search(rb"<(\w+:)?svg", outcome) else [outcome.decode(errors="replace")]
