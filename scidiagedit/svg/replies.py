"""Finding the SVG in what a model wrote."""

import re

# Markup follows a real opening tag, and not one that prose mentions.
_SVG_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|(?P<close></(?:\w+:)?svg\s*>)|(?P<open><(?:\w+:)?svg(?:\s[^<>]*)?(?<!/)>(?=\s*<))", re.DOTALL
)
# Illustrator's files cannot be read without the entities that they declare.
_ENTITIES = re.compile(r"<!DOCTYPE[^<>\[]*\[[^\]]*\]\s*>\s*")


def svg_in(text: str) -> str | None:
    """The last whole SVG in a reply that may also hold prose, code fences and drafts."""
    found, opened = None, list[re.Match[str]]()
    for tag in _SVG_TAG.finditer(text):
        if tag["open"]:
            opened.append(tag)
        elif tag["close"] and opened:
            start = opened.pop().start()
            found = found if opened else slice(start, tag.end())
    if found is None:
        return None
    entities = _ENTITIES.fullmatch(text, text.rfind("<!DOCTYPE", 0, found.start), found.start)
    return (entities[0] if entities else "") + text[found]
