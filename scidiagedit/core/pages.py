"""Pages in which text stays text: HTML templates that share one base and one stylesheet, and Markdown."""

import base64
import re
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

# As entities, since Markdown dialects differ on whether a backslash escapes these in a table.
MARKDOWN_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;", "~": "&#126;", "$": "&#36;"}
# The last two would turn an address into a link.
MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]#]|:(?=//)|(?<=www)\.")


def render_page(package: str, template: str, /, **values: object) -> str:
    """Fill `templates/<template>` of `package`. It may extend `base.html`. Every value is escaped."""
    return _environment(package).get_template(template).render(values)


def data_uri(content: bytes, media_type: str = "image/png") -> str:
    """An image as the `src` of a page that stands alone. Templates have it as a filter."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def one_line(text: str) -> str:
    """Without line breaks, terminal escapes, or the marks that reverse the direction of text."""
    return "".join(char for char in " ".join(text.split()) if char.isprintable()).strip()


def markdown(text: str) -> str:
    """Text that Markdown will not read as a link, a tag, a formula or the end of a table cell."""
    marked = MARKDOWN_MARKS.sub(r"\\\g<0>", one_line(text))
    return "".join(MARKDOWN_ENTITIES.get(char, char) for char in marked)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("scidiagedit.core")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data_uri"] = data_uri
    return environment
