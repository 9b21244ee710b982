"""Every request to arXiv goes through here: the pace, back-off, and a stop on a block."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import NoReturn, TypeVar
from urllib.parse import urljoin

import requests
from lxml import etree
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from scidiagedit.core.errors import ItemError, StopRun
from scidiagedit.mining.arxiv.limiter import LONGEST_PAUSE, Limiter
from scidiagedit.mining.arxiv.settings import Settings, site_of

T = TypeVar("T")

log = logging.getLogger(__name__)

# arXiv answers 406, as well as 429 and 503, when it wants a client to slow down.
THROTTLES = (406, 429, 503)
BANS = (401, 403)
# Waits, in paces of the APIs. Throttling can last for hours: these go from 15 s to 30 min, and add up to 6 h.
BACK_OFF = (5, 10, 20, 40, 80, 160, 320, *[600] * 11)
# Where another service can answer, only so many of those waits are sat through, and none longer than this.
WAITS_WHEN_IMPATIENT = 2
LONGEST_WAIT_WHEN_IMPATIENT = 60
# Seconds. A mirror that is asked with no pause at all still gets one when it throttles.
LEAST_UNIT = 0.01
# A server error or a damaged body may belong to one file for good, so it gets few tries.
TRIES = 3
# So many files failing in a row is an outage, and going on would only fill the ledger with errors.
FAILURES_IN_A_ROW = 10
MOST_REDIRECTS = 5
# Seconds to connect, and between two reads. arXiv may build a PDF before it sends the first byte.
TIMEOUT = (20, 180)
# Several times arXiv's limit on the size of a submission.
LARGEST_BODY = 300 * 2**20
# Shorter waits are routine.
SECONDS_WORTH_A_WARNING = 10


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes


class Refused(ItemError):
    """arXiv answered that it has no such thing to give."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(f"arXiv answered {reply.status}")
        self.reply = reply


class Damaged(Exception):
    """The answer was cut short or is garbled. Asking again may help."""


class Blocked(Exception):
    """The answer is a page, such as a captcha, in place of what was asked for."""


class Busy(Exception):
    """A service is not answering, and the caller has another to ask."""

    def __init__(self, why: str, *, passing: bool = False) -> None:
        super().__init__(why)
        self.passing = passing
        """True if it is throttling, and so is worth asking again later."""


class Connection:
    """Any thread may use it. Once it has stopped, it sends nothing more.

    The lanes `files`, `search` and `oai` each back off by themselves. The last two share the pace of the APIs.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        every, apis = {"clock": settings.file_pace}, {"apis": settings.api_pace}
        self._limiters = {
            "files": Limiter(site_of(settings.url), every | {"files": settings.file_pace}),
            "search": Limiter(site_of(settings.api_url), every | apis | {"search": settings.api_pace}),
            "oai": Limiter(site_of(settings.oai_url), every | apis | {"oai": settings.api_pace}),
        }
        agent = f"scidiagedit/{version('scidiagedit')}" + (f" ({settings.contact})" if settings.contact else "")
        self._headers = {"User-Agent": agent, "Accept": "*/*"}
        self._answered: set[str] = set()
        self._impatient: set[str] = set()
        self._waits: Counter[str] = Counter()
        self._failures = 0
        self._stopped: str | None = None

    def close(self) -> None:
        self._stopped = self._stopped or "the run has ended."

    def is_paused(self, lane: str) -> bool:
        return self._limiters[lane].seconds_to_wait() > self.settings.api_pace + SECONDS_WORTH_A_WARNING

    @contextmanager
    def impatient(self, lane: str) -> Iterator[None]:
        """Within the block, trouble in this lane raises `Busy` rather than being sat through."""
        self._impatient.add(lane)
        try:
            yield
        finally:
            self._impatient.remove(lane)

    def get(self, url: str, read: Callable[[Reply], T], lane: str = "files") -> T:
        """What `read` makes of a 200. It may raise `Damaged` or `Blocked`.

        Raises `ItemError` if this one thing cannot be had, and `StopRun` if nothing can.
        """
        limiter = self._limiters[lane]
        if self.is_paused(lane) and not self._stopped:
            log.warning("arXiv asked for a pause; waiting %.0f s", limiter.seconds_to_wait())
        unreached = damaged = redirects = 0
        while not self._stopped:
            # The answer is judged within the turn, so that no other thread sends anything after a block.
            with limiter.turn():
                if self._stopped:
                    break
                try:
                    reply = self._send(url)
                    self._answered.add(lane)
                    if reply.status in THROTTLES:
                        self._back_off(lane, f"arXiv answered {reply.status}", _retry_after(reply))
                    elif 300 <= reply.status < 400 and redirects < MOST_REDIRECTS:
                        url = self._redirected(reply)
                        redirects += 1
                    else:
                        self._waits[lane] = 0
                        return self._read(reply, read)
                except requests.ConnectionError as error:
                    why = f"cannot reach {site_of(url)} ({type(error).__name__})"
                    # A network that has never worked is a mistake in the set-up, not an outage to sit through.
                    if lane in self._answered or (self._answered and lane == "files"):
                        self._back_off(lane, why, 0)
                    elif unreached and lane in self._impatient:
                        raise Busy(why) from None
                    elif unreached:
                        self._stop(f"{why}. Check the network and SCIDIAGEDIT_ARXIV_URL.")
                    unreached += 1
                except Damaged as problem:
                    damaged += 1
                    if damaged == TRIES:
                        self._give_up(lane, problem)
                    limiter.pause(damaged * self.settings.api_pace)
                except Blocked as problem:
                    self._stop(f"arXiv sent {problem} for {url}, which may be a block. Wait some hours.")
        raise StopRun(self._stopped)

    def _send(self, url: str) -> Reply:
        try:
            response = requests.get(url, headers=self._headers, timeout=TIMEOUT, stream=True, allow_redirects=False)
        except requests.ReadTimeout:
            raise Damaged("arXiv did not answer in time") from None
        body = bytearray()
        with response:
            try:
                for chunk in response.iter_content(2**16):
                    body += chunk
                    if len(body) > LARGEST_BODY:
                        raise ItemError(f"the file is larger than {LARGEST_BODY >> 20} MiB")
            except requests.RequestException:
                # A ban or a throttle holds, whatever became of its page.
                if response.status_code not in (*BANS, *THROTTLES):
                    raise Damaged("the download was cut short") from None
        return Reply(url, response.status_code, response.headers, bytes(body))

    def _read(self, reply: Reply, read: Callable[[Reply], T]) -> T:
        if reply.status in BANS and b"source not public" not in reply.body.lower():
            self._stop(
                f"arXiv refused {reply.url} with status {reply.status}, which may be a block. "
                "Send nothing more until arXiv's help desk has lifted it."
            )
        if reply.status >= 500:
            raise Damaged(f"arXiv answered {reply.status}")
        if reply.status != 200:
            self._failures = 0
            raise Refused(reply)
        result = read(reply)
        self._failures = 0
        return result

    def _redirected(self, reply: Reply) -> str:
        target = urljoin(reply.url, reply.headers.get("Location", ""))
        if not target.startswith(("http://", "https://")) or site_of(target) != site_of(reply.url):
            self._stop(f"{reply.url} redirects to another site, {target}. If that is right, set SCIDIAGEDIT_ARXIV_URL.")
        return target

    def _back_off(self, lane: str, why: str, asked: float) -> None:
        waits, impatient = self._waits[lane], lane in self._impatient
        if asked > LONGEST_PAUSE or waits >= len(BACK_OFF):
            if impatient:
                raise Busy(why)
            if asked > LONGEST_PAUSE:
                self._stop(f"{why}, and asks for a pause of {asked / 3600:.1f} hours or more. Wait that long.")
            self._stop(f"{why}, {waits + 1} times in a row. Try later.")
        seconds = max(asked, min(BACK_OFF[waits] * max(self.settings.api_pace, LEAST_UNIT), LONGEST_PAUSE))
        self._waits[lane] += 1
        self._limiters[lane].pause(seconds)
        if impatient and (waits >= WAITS_WHEN_IMPATIENT or seconds > LONGEST_WAIT_WHEN_IMPATIENT):
            raise Busy(why, passing=True)
        if seconds >= SECONDS_WORTH_A_WARNING:
            log.warning("%s; waiting %.0f s", why, seconds)

    def _give_up(self, lane: str, problem: Damaged) -> NoReturn:
        if lane in self._impatient:
            raise Busy(f"{problem}, {TRIES} times") from None
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            self._stop(f"{self._failures} requests in a row have failed (the last: {problem}). Try later.")
        raise ItemError(f"{problem}, {TRIES} times") from None

    def _stop(self, why: str) -> NoReturn:
        self._stopped = f"{why} Finished work is kept, and the same command goes on from here."
        raise StopRun(self._stopped) from None


def read_xml(reply: Reply, root: str) -> etree._Element:
    """The answer of an API, which must be a whole document with this root."""
    if f"<{root}".encode() not in reply.body[:1000]:
        raise Blocked("a web page in place of papers' records") if reply.body else Damaged("the answer was empty")
    try:
        return etree.fromstring(reply.body, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise Damaged("the answer arrived damaged") from None


def _retry_after(reply: Reply) -> float:
    try:
        return Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
