"""Keeping the submitter's folders and keys out of what is published."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from scidiagedit.benchmark.local_paths import without_folders
from scidiagedit.editors.output import suffix_of
from scidiagedit.editors.secrets import Secrets
from scidiagedit.svg.document import elements, name_of, parse, serialize

UNDRAWN = frozenset({"metadata", "title", "desc"})
PNG_SIGNATURE_BYTES = 8
PNG_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
# A shorter folder, such as /root/, turns up by chance in an embedded picture.
SHORTEST_FOLDER = 8


def cleaned(output: bytes, secrets: Secrets) -> bytes:
    """An output that draws the same, without the paths and keys that programs leave in comments and metadata."""
    suffix = suffix_of(output)
    return _cleaned_svg(output, secrets) if suffix == ".svg" else _cleaned_png(output) if suffix == ".png" else output


def leak_in(data: bytes, secrets: Secrets, folders: Sequence[Path]) -> str | None:
    """What is private in `data`, without repeating a key."""
    text = data.decode(errors="replace")
    if secrets.masked(text) != text:
        return "a key from your environment"
    paths = (f"{folder.resolve()}/" for folder in folders)
    return next((f"the path {path}" for path in paths if len(path) >= SHORTEST_FOLDER and path in text), None)


def _cleaned_svg(output: bytes, secrets: Secrets) -> bytes:
    def clean(text: str) -> str:
        return text if text.lstrip().startswith("data:") else without_folders(secrets.masked(text))

    root = parse(output)
    as_it_was = etree.tostring(root.getroottree())
    for element in elements(root):
        for key, value in element.items():
            element.set(key, clean(str(value)))
    notes = (inner for element in elements(root) if name_of(element) in UNDRAWN for inner in element.iter())
    for note in (*notes, *root.iter(etree.Comment), *root.itersiblings(preceding=True), *root.itersiblings()):
        note.text = note.text and clean(note.text)
    return output if etree.tostring(root.getroottree()) == as_it_was else serialize(root).encode()


def _cleaned_png(output: bytes) -> bytes:
    return output[:PNG_SIGNATURE_BYTES] + b"".join(
        chunk for chunk in _chunks(output) if chunk[4:8] not in PNG_TEXT_CHUNKS
    )


def _chunks(png: bytes) -> Iterator[bytes]:
    """Each is its length, its type, its data and a checksum."""
    start = PNG_SIGNATURE_BYTES
    while start < len(png):
        end = start + 12 + int.from_bytes(png[start : start + 4])
        yield png[start:end]
        start = end
