"""Serving the curator's page to this machine alone."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from scidiagedit.annotation.curate.review import Review
from scidiagedit.annotation.curate.routes import LOOPBACK, application
from scidiagedit.core.errors import UserError
from scidiagedit.core.parallel import Workers
from scidiagedit.llm.model import Model

USUAL_PORTS = range(7860, 7960)
# Seconds that a request under way has to finish when the server stops.
GRACE = 2


@contextmanager
def serving(review: Review, *, model: Model | None = None, port: int | None = None) -> Iterator[str]:
    """Yield the page's address. Port 0 takes any free one."""
    with _listening(port) as listener, Workers(1) as workers:
        app = application(review, model, workers)
        config = uvicorn.Config(app, log_config=None, log_level="error", ws="none", timeout_graceful_shutdown=GRACE)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def _listening(port: int | None) -> socket.socket:
    for number in USUAL_PORTS if port is None else [port]:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, number))
    raise UserError(f"cannot listen on port {port or '7860 or the next ones'}. Choose another with --port.")
