"""Serving the curator's page to this machine alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from scidiagedit.annotation.curate.chat import Chats
from scidiagedit.annotation.curate.page import Page
from scidiagedit.annotation.curate.review import Review
from scidiagedit.core.errors import UserError
from scidiagedit.core.parallel import Workers
from scidiagedit.llm.model import Model

LOOPBACK = "127.0.0.1"


@contextmanager
def serving(review: Review, *, model: Model | None = None, port: int | None = None) -> Iterator[str]:
    """Yield the page's address. Every setting that a GRADIO_* variable could open up is given here."""
    # Gradio calls its own address while starting, and must not do so through a proxy.
    os.environ["no_proxy"] = ",".join(
        filter(None, (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), LOOPBACK))
    )
    with Workers(1) as workers:
        blocks = Page(review, Chats(review, model, workers) if model else None, workers).blocks
        try:
            _, url, _ = blocks.launch(
                server_name=LOOPBACK,
                server_port=port,
                share=False,
                ssr_mode=False,
                mcp_server=False,
                num_workers=0,
                enable_monitoring=False,
                run_history=False,
                footer_links=[],
                max_file_size=1,
                # Another site could otherwise point its own name at this address, and read the figures.
                app_kwargs={"middleware": [Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])]},
                theme=_theme(),
                css_paths=Path(__file__).with_name("templates") / "page.css",
                inline=False,
                quiet=True,
                prevent_thread_lock=True,
            )
        except OSError:
            raise UserError(
                f"cannot listen on port {port or '7860 or the next ones'}. Choose another with --port."
            ) from None
        try:
            yield url
        finally:
            blocks.close(verbose=False)


def _theme() -> gr.themes.Base:
    """The colours of the project's other pages, and no font that would be fetched."""
    theme = gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"], radius_size="lg")
    return theme.set(
        body_background_fill="#f7f6f2",
        body_text_color_subdued="#5c6674",
        block_title_text_weight="600",
        color_accent="#1f5fa8",
        button_primary_background_fill="#17693f",
        button_primary_background_fill_hover="#125332",
        button_primary_background_fill_dark="#17693f",
        button_cancel_background_fill="#a8281f",
        button_cancel_background_fill_hover="#872019",
        button_cancel_background_fill_dark="#a8281f",
        button_cancel_text_color="white",
        button_cancel_text_color_hover="white",
    )
