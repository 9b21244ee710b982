"""The study's pages, on the loopback interface. Nothing that is sent names a run or a task."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from scidiagedit.core.errors import UserError
from scidiagedit.core.files import locked
from scidiagedit.core.pages import render_page
from scidiagedit.eval.study.differences import differences
from scidiagedit.eval.study.plan import CRITERIA, Study, Trial, Vote, Which

HOST = "127.0.0.1"
# Another site can point its own name at this address, and would then be allowed to read the pages.
LOCAL_NAMES = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
# A form holds a name, or two choices and where to go next.
MAX_FORM_BYTES = 4096
TRIAL_PATH = re.compile(
    r"/(?P<participant>\w+)/(?:(?P<place>[1-9][0-9]{0,5})(?:/(?P<picture>input|left|right)\.png)?)?"
)


@contextmanager
def study_server(study: Study, port: int = 0) -> Iterator[ThreadingHTTPServer]:
    """A server that is ready for `serve_forever`. Port 0 takes any free one."""

    class Handler(_Handler):
        served = study

    try:
        server = ThreadingHTTPServer((HOST, port), Handler)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise UserError(f"port {port} is in use. Choose another with --port.") from None
    with server, locked(study.folder):
        study.save()
        yield server


class _Refused(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        self.status, self.message = status, message


class _Handler(BaseHTTPRequestHandler):
    served: Study
    timeout = 60

    def do_GET(self) -> None:
        try:
            self._route()
        except _Refused as refusal:
            self._page("message.html", refusal.status, heading="That did not work", message=refusal.message)
        except ConnectionError:
            pass  # the browser has moved on to the next page
        except OSError as error:
            message = f"The study's folder cannot be used ({error.strerror}). Tell whoever runs it, then try again."
            self._page("message.html", HTTPStatus.INTERNAL_SERVER_ERROR, heading="Not saved", message=message)

    do_POST = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""

    def _route(self) -> None:
        form = self._form() if self.command == "POST" else None
        if not LOCAL_NAMES.fullmatch(self.headers.get("Host", "")):
            raise _Refused(HTTPStatus.FORBIDDEN, f"Open the study at {HOST} or localhost.")
        if self.path == "/":
            return self._start(form)
        found = TRIAL_PATH.fullmatch(self.path)
        place = int(found["place"] or 0) if found else 0
        if not found or not self.served.is_enrolled(found["participant"]) or place > len(self.served.plan.trials):
            raise _Refused(HTTPStatus.NOT_FOUND, "There is no such page.")
        participant = found["participant"]
        if not place:
            return self._next_trial(participant)
        trial, left = self.served.schedule(participant)[place - 1]
        sides: dict[str, Which] = {"left": left, "right": 0 if left else 1}
        if found["picture"]:
            picture = self.served.picture(trial, sides.get(found["picture"], "input"))
            return self._send(HTTPStatus.OK, picture.read_bytes(), {"Content-Type": "image/png"})
        if form is None:
            return self._trial(participant, place, trial, sides)
        if any(form.get(criterion) not in sides for criterion in CRITERIA):
            raise _Refused(HTTPStatus.BAD_REQUEST, "Go back, and choose A or B for both questions.")
        preferred = {criterion: sides[form[criterion]] for criterion in CRITERIA}
        vote = Vote(participant=participant, task_id=trial.task_id, left=left, preferred=preferred)
        vote.save(self.served.vote_file(participant, trial))
        return self._go(participant, next((n for n in self._places() if str(n) == form.get("then")), None))

    def _start(self, form: dict[str, str] | None) -> None:
        if form is None:
            self._page("start.html", trials=len(self.served.plan.trials))
        elif name := form.get("name", "").strip():
            self._go(self.served.enrol(name))
        else:
            raise _Refused(HTTPStatus.BAD_REQUEST, "Go back, and give a name.")

    def _next_trial(self, participant: str) -> None:
        answered = self.served.answered(participant)
        if place := next((place for place in self._places() if place not in answered), None):
            return self._go(participant, place)
        return self._page("done.html", answered=answered, place=None)

    def _trial(self, participant: str, place: int, trial: Trial, sides: dict[str, Which]) -> None:
        file = self.served.vote_file(participant, trial)
        preferred = Vote.load(file).preferred if file.exists() else {}
        self._page(
            "trial.html",
            place=place,
            trials=len(self.served.plan.trials),
            instruction=trial.instruction,
            answered=self.served.answered(participant),
            saved={criterion: "left" if run == sides["left"] else "right" for criterion, run in preferred.items()},
            differences=differences(*(self.served.picture(trial, run).read_bytes() for run in sides.values())),
        )

    def _places(self) -> range:
        return range(1, len(self.served.plan.trials) + 1)

    def _form(self) -> dict[str, str]:
        length = self.headers.get("Content-Length", "0")
        if not re.fullmatch("[0-9]{1,9}", length) or int(length) > MAX_FORM_BYTES:
            raise _Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A form may have up to {MAX_FORM_BYTES} bytes.")
        return dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace")))

    def _go(self, participant: str, place: int | None = None) -> None:
        """Each comparison has an address of its own, so that the browser's Back button leads to the one before."""
        self._send(HTTPStatus.SEE_OTHER, b"", {"Location": f"/{participant}/{place or ''}"})

    def _page(self, template: str, status: HTTPStatus = HTTPStatus.OK, **values: object) -> None:
        page = render_page("scidiagedit.eval.study", template, **values)
        self._send(status, page.encode(), {"Content-Type": "text/html; charset=utf-8"})

    def _send(self, status: HTTPStatus, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body)), "Cache-Control": "no-store"}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
