"""A version's abstract page: the only place that gives an earlier version's licence."""

import re
from dataclasses import dataclass
from typing import Any

from lxml import html

from scidiagedit.mining.arxiv.connection import Blocked, Damaged
from scidiagedit.mining.arxiv.entry import Submission, submission_day


@dataclass(frozen=True)
class AbstractPage:
    licence: str | None
    history: tuple[Submission, ...]
    """The versions that there were when the page was fetched."""
    fields: dict[str, str]
    """As `entry_of` takes them."""


def read_abstract_page(body: bytes) -> AbstractPage:
    if b"<" not in body:
        raise Blocked("plain text in place of an abstract page") if body.strip() else Damaged("the page arrived empty")
    page: Any = html.document_fromstring(b"<html>" + body, html.HTMLParser(encoding="utf-8"))
    # Each fact is read only from its own part: a title, an abstract or a comment can say anything.
    rights, history = page.find_class("abs-license"), page.find_class("submission-history")
    if not rights and not history:
        raise Blocked("another page in place of an abstract page")
    links = [link.get("href") for part in rights for link in part.iter("a")]
    lines = re.findall(r"\[v(\d{1,3})\]\s*([^\[(]+)([^\[]*)", " ".join(part.text_content() for part in history))
    listed = {int(n): Submission(submission_day(day), withdrawn="withdrawn" in rest) for n, day, rest in lines}
    return AbstractPage(
        licence=next((link.strip() for link in links if link), None),
        history=tuple(listed.get(number, Submission()) for number in range(1, max(listed, default=0) + 1)),
        fields={
            "title": _text(page, "h1", "title").removeprefix("Title:"),
            "authors": _text(page, "div", "authors").removeprefix("Authors:"),
            "categories": _text(page, "span", "primary-subject").rpartition("(")[2].rstrip(")"),
        },
    )


def _text(page: Any, tag: str, name: str) -> str:
    return next((str(part.text_content()).strip() for part in page.find_class(name) if part.tag == tag), "")
