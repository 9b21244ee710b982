"""Finding the SVG in what a model wrote."""

import re

# Markup follows a real opening tag, and not one that prose mentions.
_SVG_TAG = re.compile(r"<!--.*?(?:-->|\Z)|(?P<close></svg\s*>)|(?P<open><svg(?:\s[^<>]*)?(?<!/)>(?=\s*<))", re.DOTALL)


def svg_in(text: str) -> str | None:
    """The last whole SVG in a reply that may also hold prose, code fences and drafts."""
    found, opened = None, list[re.Match[str]]()
    for tag in _SVG_TAG.finditer(text):
        if tag["open"]:
            opened.append(tag)
        elif tag["close"] and opened:
            start = opened.pop().start()
            found = found if opened else text[start : tag.end()]
    return found
