"""Which files of an archive are compiled."""

import json
import posixpath
import re

from scidiagedit.mining.archive import Archive, is_pdf

_SOURCE = re.compile(r"\.(tex|ltx|latex)$", re.IGNORECASE)
_CLASS = re.compile(r"^[^%\n]*\\document(?:class|style)\s*(?:\[[^\]]*\])?\s*\{([^{}]*)\}", re.MULTILINE)
_SUPPLEMENT = re.compile(r"supp|appendix|(?<![a-z])(si|sm)(?![a-z])", re.IGNORECASE)


def declared(archive: Archive) -> list[str]:
    """The top-level files that a 00README names."""
    if "00README.json" in archive.files:
        try:
            sources = json.loads(archive.text("00README.json"))["sources"]
            names = [entry["filename"] for entry in sources if entry.get("usage", "toplevel") == "toplevel"]
        except (ValueError, KeyError, TypeError, AttributeError):
            names = []
    else:
        names = _marked(archive, "toplevelfile")
    paths = (posixpath.normpath(str(name)) for name in names)
    return [path for path in paths if path in archive.files and not is_pdf(archive.files[path])]


def goes_through_dvi(archive: Archive) -> bool:
    """Whether the 00README says that it is compiled by a TeX that reads only PostScript graphics."""
    readme = archive.text("00README.json") if "00README.json" in archive.files else ""
    return bool(re.search(r'"compiler"\s*:\s*"(?:la|e)?tex[+"]', readme))


def candidates(archive: Archive) -> list[str]:
    """The files that begin a document, or for plain TeX, which has no such mark, those that end one."""
    ignored = _marked(archive, "ignore")
    # arXiv offers the files in anc/ for download, and compiles none of them.
    paths = (path for path in sorted(archive.files) if path not in ignored and not path.startswith("anc/"))
    texts = {path: archive.text(path) for path in paths if _SOURCE.search(path)}
    classes = {path: match[1].strip() for path, text in texts.items() if (match := _CLASS.search(text))}
    whole = [path for path, name in classes.items() if name not in ("standalone", "subfiles")]
    ended = [path for path, text in texts.items() if re.search(r"\\(bye|end\s*\{document\}|end\s*$)", text)]
    return whole or ended


def has_bibliography(archive: Archive, path: str) -> bool:
    """arXiv asks for the `.bbl` of the main file, which a template left beside it lacks."""
    return _SOURCE.sub(".bbl", path) in archive.files


def is_supplement(path: str) -> bool:
    return bool(_SUPPLEMENT.search(posixpath.basename(path)))


def _marked(archive: Archive, usage: str) -> list[str]:
    if "00README.XXX" not in archive.files:
        return []
    return re.findall(rf"^\s*(\S+)[ \t]+{usage}\b", archive.text("00README.XXX"), re.MULTILINE)
