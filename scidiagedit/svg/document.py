"""SVG text to a tree and back, within limits of size and depth."""

import re
from collections.abc import Iterator

from lxml import etree

from scidiagedit.core.errors import ItemError

Element = etree._Element

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
SVG = f"{{{SVG_NAMESPACE}}}"
XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
PICTURES = (f"{SVG}image", f"{SVG}feImage")
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

# A dense scatter plot has some 100,000 elements and a poster 20 MB; drawing programs nest a few dozen levels.
MAX_BYTES = 100_000_000
MAX_ELEMENTS = 500_000
MAX_DEPTH = 200

LOCAL_URL = re.compile(r"""url\(\s*['"]?#([^'")\s]+)['"]?\s*\)""")


def parse(source: str | bytes) -> Element:
    """The root of an SVG. Entities that the document itself spells out are expanded; no other is looked up."""
    if len(source) > MAX_BYTES:
        raise ItemError(f"the SVG is larger than {MAX_BYTES // 10**6} MB. Simplify it, or save it as a PNG.")
    parser = etree.XMLParser(
        encoding="utf-8" if isinstance(source, str) else None,
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        huge_tree=True,  # an embedded photograph is one long attribute
        remove_pis=True,
    )
    data = source.encode(errors="replace") if isinstance(source, str) else source
    if data.count(b"<") - data.count(b"</") > MAX_ELEMENTS:
        raise ItemError(f"the SVG has more than {MAX_ELEMENTS:,} elements. Simplify it, or save it as a PNG.")
    too_deep = ItemError(f"the SVG nests more than {MAX_DEPTH} levels deep. Flatten its groups.")
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise too_deep from None
        if "amplification" in error.msg:
            raise ItemError("the SVG's entities expand to far more than its own size. Write them out.") from None
        raise ItemError(f"the SVG is not well-formed XML: {error.msg}. Correct it there, or export it again.") from None
    if root.tag not in ("svg", f"{SVG}svg"):
        raise ItemError(f"the document is not an SVG: its root is <{name_of(root)}>.")
    if root.xpath("boolean(" + "/".join(["*"] * MAX_DEPTH) + ")"):
        raise too_deep
    if root.tag == "svg":
        # Markup written for a web page has no namespace.
        root.set("xmlns", SVG_NAMESPACE)
        return etree.fromstring(etree.tostring(root), etree.XMLParser(huge_tree=True))
    return root


def serialize(root: Element) -> str:
    return etree.tostring(root, encoding="unicode", with_tail=False)


def elements(root: Element) -> Iterator[Element]:
    """Every element in document order, without comments."""
    return root.iter("{*}*")


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def href_of(element: Element) -> str:
    return (element.get("href") or element.get(XLINK_HREF) or "").strip()


def described(element: Element) -> str:
    """An element as a message names it."""
    name = element.get("id")
    return f"<{name_of(element)}> " + (f"#{name}" if name else f"on line {element.sourceline}")


def remove(element: Element) -> None:
    """Take an element out, and keep the text that follows it."""
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    if previous is not None:
        previous.tail = (previous.tail or "") + (element.tail or "")
    else:
        parent.text = (parent.text or "") + (element.tail or "")
    parent.remove(element)


def by_id(root: Element) -> dict[str, Element]:
    """Of elements that share an id, the first counts."""
    return {name: element for element in reversed(list(elements(root))) if (name := element.get("id"))}
