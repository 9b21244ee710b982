"""An arXiv on the loopback interface, with the faults that the real one is known for."""

import gzip
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import date, timedelta
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, parse_qsl, quote, unquote, urlencode, urlsplit
from xml.sax.saxutils import escape

CC_BY = "http://creativecommons.org/licenses/by/4.0/"
ARXIV_ONLY = "http://arxiv.org/licenses/nonexclusive-distrib/1.0/"
HTML = {"Content-Type": "text/html"}
NAMESPACES = (
    'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom" '
    'xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/"'
)


@dataclass
class Answer:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    hang_up: bool = False
    """Close the connection half way through the body."""


@dataclass
class ServedVersion:
    source: bytes | None = None
    """With a PDF and no source, it is a PDF-only submission."""
    pdf: bytes | None = None
    licence: str = ARXIV_ONLY
    hidden: bool = False
    withdrawn: bool = False
    day: date | None = None
    kilobytes: int | None = None
    """The size that the metadata gives, if not that of the file."""


@dataclass
class ServedPaper:
    arxiv_id: str
    versions: list
    categories: tuple = ("cs.LG",)
    title: str = "An invented paper"
    comment: str = ""

    @property
    def changed(self):
        """The date by which OAI-PMH lists it."""
        return max(self.day(len(self.versions)), date(2005, 9, 16))

    def day(self, number):
        """By default the first of the id's month, and 100 days later for each further version."""
        if day := self.versions[number - 1].day:
            return day
        year, month = (int(part) for part in re.search(r"(\d\d)(\d\d)", self.arxiv_id).groups())
        first = date(year + (1900 if year > 90 else 2000), month, 1)
        return first + timedelta(100 * (number - 1))


# A fault turns the right answer into the one that is sent.
def status(code, body=b"Rate exceeded.", **headers):
    return lambda answer: Answer(code, body, {name.replace("_", "-"): value for name, value in headers.items()})


def captcha(answer):
    return Answer(200, b"<!DOCTYPE html><html><title>arXiv reCAPTCHA</title><body>Are you human?</body></html>", HTML)


def hang_up(answer):
    return Answer(answer.status, answer.body, answer.headers, hang_up=True)


def no_answer(answer):
    return None


def cut_short(answer):
    return Answer(answer.status, answer.body[: len(answer.body) // 2], answer.headers)


def empty_page(answer):
    return Answer(200, re.sub(rb"<entry>.*</entry>", b"", answer.body), answer.headers)


def short_page(answer):
    return Answer(200, answer.body.partition(b"</entry>")[0] + b"</entry></feed>", answer.headers)


def oai_error(code):
    return lambda answer: _oai_page(f'<error code="{code}">Refused.</error>')


def unpacked(answer):
    return Answer(200, gzip.decompress(answer.body), answer.headers)


class Arxiv:
    def __init__(self, monkeypatch=None):
        """With `monkeypatch`, the product is pointed at this server for the rest of the test."""
        self.papers = {}
        self.requests = []
        """The path and query of every request, in order."""
        self.spans = []
        """When each request came, and when its answer was about to be sent."""
        self.headers = None
        self.records_per_page = 2500
        self._faults = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.arxiv = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"SCIDIAGEDIT_ARXIV_URL": self.url, "SCIDIAGEDIT_ARXIV_PACE": "0"}
        for name, value in self.environment.items() if monkeypatch else ():
            monkeypatch.setenv(name, value)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def add(self, arxiv_id, *versions, **details):
        self.papers[arxiv_id] = ServedPaper(arxiv_id, list(versions), **details)

    def fail(self, pattern, *faults):
        """The next requests whose address matches get these faults, one each."""
        self._faults.append((pattern, deque(faults)))

    @property
    def faults_left(self):
        return sum(len(faults) for _, faults in self._faults)

    def asked(self, pattern):
        return [request for request in self.requests if re.search(pattern, request)]

    def answer(self, target, headers):
        raw, target = target, unquote(target.replace("+", " "))
        self.requests.append(target)
        self.headers = headers
        answer = self._right_answer(raw) if "Accept" in headers else Answer(406)
        for pattern, faults in self._faults:
            if faults and re.search(pattern, target):
                return faults.popleft()(answer)
        return answer

    def _right_answer(self, target):
        address = urlsplit(target)
        parameters = {name: values[0] for name, values in parse_qs(address.query).items()}
        if address.path in ("/api/query", "/oai"):
            return self._oai(parameters) if address.path == "/oai" else self._search(parameters)
        match = re.fullmatch(r"/(src|pdf|abs)/(.+)v(\d+)", address.path)
        paper = match and self.papers.get(match[2])
        if not paper or int(match[3]) > len(paper.versions):
            return _page(404, f"No document for {address.path}")
        route, version = match[1], paper.versions[int(match[3]) - 1]
        if route == "abs":
            return _abstract_page(paper, version)
        if version.withdrawn:
            return _page(404, "This paper has been withdrawn")
        if route == "src" and version.hidden:
            return _page(403, "Source Not Public")
        if route == "src" and version.source:
            return Answer(200, version.source, {"Content-Type": "application/gzip"})
        if version.pdf:
            return Answer(200, version.pdf, {"Content-Type": "application/pdf"})
        return _page(404, "PDF Unavailable" if route == "pdf" else f"File unavailable for {paper.arxiv_id}")

    def _search(self, parameters):
        query = parameters.get("search_query", "")
        if query.count("(") != query.count(")") or re.search(r"submittedDate:(?!\[\d{12} TO \d{12}\])", query):
            return _rejection("Invalid query string")
        hits = sorted(filter(_matcher(query), self.papers.values()), key=lambda paper: paper.day(1))
        start = int(parameters.get("start", 0))
        return _feed(len(hits), "".join(map(_entry, hits[start : start + int(parameters.get("max_results", 10))])))

    def _oai(self, parameters):
        verb = parameters.pop("verb")
        if verb == "GetRecord":
            paper = self.papers.get(parameters["identifier"].removeprefix("oai:arXiv.org:"))
            return _oai_page(f"<GetRecord>{_record(paper)}</GetRecord>") if paper else oai_error("idDoesNotExist")(None)
        if token := parameters.pop("resumptionToken", None):
            if parameters:
                return oai_error("badArgument")(None)
            parameters = dict(parse_qsl(unquote(token)))
        first, last = (date.fromisoformat(parameters.get(end, str(date.today()))) for end in ("from", "until"))
        if not date(2005, 9, 16) <= first <= last <= date.today():
            return oai_error("badArgument")(None)
        wanted, start = parameters.get("set"), int(parameters.get("skip", 0))
        hits = [
            paper
            for paper in self.papers.values()
            if first <= paper.changed <= last and (not wanted or any(_in_set(c, wanted) for c in paper.categories))
        ]
        if not hits:
            return oai_error("noRecordsMatch")(None)
        end = start + self.records_per_page
        token = quote(urlencode(parameters | {"skip": end})) if end < len(hits) else ""
        deleted = '<record><header status="deleted"><identifier>oai:arXiv.org:0000.00000</identifier></header></record>'
        records = deleted + "".join(map(_record, hits[start:end]))
        return _oai_page(f"<ListRecords>{records}<resumptionToken>{token}</resumptionToken></ListRecords>")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        came = time.time()
        answer = self.server.arxiv.answer(self.path, self.headers)
        self.server.arxiv.spans.append((came, time.time()))
        if answer is None:
            self.close_connection = True
            return
        self.send_response(answer.status)
        # arXiv sends no length, so only the missing last chunk shows that a download was cut.
        for name, value in {**answer.headers, "Transfer-Encoding": "chunked", "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()
        body = answer.body[: len(answer.body) // 2] if answer.hang_up else answer.body
        self.wfile.write(
            (b"%x\r\n%s\r\n" % (len(body), body) if body else b"") + (b"" if answer.hang_up else b"0\r\n\r\n")
        )

    def log_message(self, *arguments):
        pass


def _matcher(query):
    """Categories are alternatives; the dates and every title word must fit."""
    categories, words = re.findall(r"cat:([\w.*-]+)", query), re.findall(r"ti:(\w+)", query)
    span = re.search(r"submittedDate:\[(\d{8})\d{4} TO (\d{8})\d{4}\]", query)
    first, last = map(date.fromisoformat, span.groups()) if span else (date.min, date.max)
    return lambda paper: (
        first <= paper.day(1) <= last
        and (not categories or any(fnmatchcase(own, wanted) for wanted in categories for own in paper.categories))
        and all(word.lower() in paper.title.lower() for word in words)
    )


def _in_set(category, wanted):
    archive = category.partition(".")[0]
    group = archive if archive in ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat") else "physics"
    return f"{group}:{category.replace('.', ':')}:".startswith(f"{wanted}:")


def _oai_page(content):
    text = f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{content}</OAI-PMH>'
    return Answer(200, text.encode(), {"Content-Type": "text/xml"})


def _record(paper):
    versions = "".join(
        f'<version version="v{number}"><date>{paper.day(number):%a, %d %b %Y} 12:00:00 GMT</date>'
        f"<size>{each.kilobytes or len(each.source or each.pdf or b'') // 1024}kb</size>"
        f"<source_type>{'I' * each.withdrawn}{'S' * each.hidden}</source_type></version>"
        for number, each in enumerate(paper.versions, start=1)
    )
    return (
        f'<record><metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>{paper.arxiv_id}</id>{versions}'
        f"<title>{escape(paper.title)}</title><authors>First Author and Second Author</authors>"
        f"<categories>{' '.join(paper.categories)}</categories><comments>{escape(paper.comment)}</comments>"
        f"<license>{paper.versions[-1].licence}</license></arXivRaw></metadata></record>"
    )


def _feed(total, entries, code=200):
    text = f"<feed {NAMESPACES}><opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"
    return Answer(code, text.encode(), {"Content-Type": "application/atom+xml"})


def _rejection(reason):
    entry = f"<id>https://arxiv.org/api/errors#bad</id><title>Error</title><summary>{reason}</summary>"
    return _feed(1, f"<entry>{entry}</entry>", 400)


def _entry(paper):
    newest = len(paper.versions)
    return (
        f"<entry><id>http://arxiv.org/abs/{paper.arxiv_id}v{newest}</id><title>{escape(paper.title)}</title>"
        f"<published>{paper.day(1)}T12:00:00Z</published><updated>{paper.day(newest)}T12:00:00Z</updated>"
        f'<arxiv:primary_category term="{paper.categories[0]}"/><arxiv:comment>{escape(paper.comment)}</arxiv:comment>'
        "<author><name>First Author</name></author><author><name>Second Author</name></author></entry>"
    )


def _page(code, body):
    return Answer(code, f"<!DOCTYPE html><html><body>{body}</body></html>".encode(), HTML)


def _abstract_page(paper, version):
    rights = "<div hidden>withdrawn</div>" if version.withdrawn else f'<a href="{version.licence}">view license</a>'
    history = "".join(
        f"<strong>[v{number}]</strong> {paper.day(number):%a, %d %b %Y} 12:00:00 UTC (100 KB)<br/>"
        for number in range(1, len(paper.versions) + 1)
    )
    about = (
        f'<h1 class="title mathjax"><span class="descriptor">Title:</span>{escape(paper.title)}</h1>'
        '<div class="authors"><span class="descriptor">Authors:</span><a>First Author</a>, <a>Second Author</a></div>'
        f'<span class="primary-subject">A Subject ({paper.categories[0]})</span>'
    )
    return _page(200, f'{about}<div class="abs-license">{rights}</div><div class="submission-history">{history}</div>')
