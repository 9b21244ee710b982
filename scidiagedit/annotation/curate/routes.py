"""The page's addresses."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from scidiagedit.annotation.curate.chat import Chats
from scidiagedit.annotation.curate.review import Entry, Review
from scidiagedit.annotation.curate.views import SIDES, Json, rows, view
from scidiagedit.benchmark.pictures import SECONDS_PER_TASK
from scidiagedit.benchmark.work import Work
from scidiagedit.core.errors import UserError
from scidiagedit.core.files import digest, first_problem
from scidiagedit.core.pages import render_page
from scidiagedit.core.parallel import Workers
from scidiagedit.llm.model import Model
from scidiagedit.svg.render import render_png

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
    ),
}
# Pixels on the longer side: enough to read small print when it is enlarged.
PICTURE_SIZE = 2200


class Sent(BaseModel):
    entries: list[Entry] = []
    message: str = ""


def application(review: Review, model: Model | None, workers: Workers) -> Starlette:
    chats = Chats(review, model, workers)

    def page(task_id: str, side: str, sent: Sent) -> Response:
        # Typing that is not saved yet is kept in the browser under this key, which is the work folder's own.
        key = digest(str(review.work.folder.resolve()), str(review.path.resolve()))[:12]
        values = {"key": key, "path": review.path, "model": model and model.settings.name}
        return HTMLResponse(render_page("scidiagedit.annotation.curate", "page.html", **values), headers=HEADERS)

    def pair(task_id: str, side: str, sent: Sent) -> Json:
        saved = review.save(task_id, sent.entries, chats.proposed(task_id))
        if sent.message.strip():
            chats.say(task_id, sent.message.strip())
        return view(review, review.item(task_id)) | asdict(saved) | {"chat": chats.view(task_id)}

    def picture(task_id: str, side: str, sent: Sent) -> Response:
        review.item(task_id)
        if side in SIDES:
            data = workers.call(_drawn, review.work, task_id, side, timeout=SECONDS_PER_TASK)
        elif side.removesuffix(".source") in SIDES:
            data = (review.work.pair_folder(task_id) / f"{side}.png").read_bytes()
        else:
            raise UserError("there is no such picture.")
        # Its address holds the figures' fingerprint.
        return Response(data, media_type="image/png", headers={"Cache-Control": "private, max-age=3600"})

    routes = [
        _route("/", page),
        _route("/pairs", lambda *_: {"rows": rows(review)}),
        _route("/pair", pair),
        _route("/picture", picture),
        Mount("/scripts", StaticFiles(directory=Path(__file__).with_name("scripts"))),
    ]
    # Another site could otherwise point its own name at this address, and read the figures.
    return Starlette(routes=routes, middleware=[Middleware(TrustedHostMiddleware, [LOOPBACK, "localhost"])])


def _route(path: str, answer: Callable[[str, str, Sent], Response | Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            # A page of another site cannot send this type without asking first.
            if request.method == "POST" and request.headers.get("Content-Type") != "application/json":
                raise UserError("only the review page may save.")
            sent = Sent.model_validate_json(await request.body()) if request.method == "POST" else Sent()
            task_id, side = (request.query_params.get(name, "") for name in ("id", "side"))
            result = await run_in_threadpool(answer, task_id, side, sent)
        except (UserError, OSError, ValidationError) as error:
            problem = first_problem(error) if isinstance(error, ValidationError) else str(error)
            return JSONResponse({"problem": problem}, 400, HEADERS)
        return result if isinstance(result, Response) else JSONResponse(result, headers=HEADERS)

    return Route(path, endpoint, methods=["GET", "POST"])


def _drawn(work: Work, task_id: str, side: str) -> bytes:
    return render_png(getattr(work.pair(task_id), side), PICTURE_SIZE)
