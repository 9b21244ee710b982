"""EPS and TikZ to PDF, by Ghostscript and pdflatex. Both are programming languages, so both run on a short lead."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from types import MappingProxyType

import numpy as np
import pymupdf

from scidiagedit.convert import latex
from scidiagedit.convert.programs import Program, find_program
from scidiagedit.core.errors import ItemError

# Seconds for one figure. Large pgfplots surfaces take about 20.
TIME_LIMIT = 60.0
# Each run names only the first file that it cannot find.
MAX_MISSING_PACKAGES = 12
BORDER = 2  # points of white around a TikZ picture
SOURCE = "scidiagedit-figure"
# A document may not open hidden files, so it cannot rewrite TeX's record of what it read.
JOB = ".scidiagedit"

_GHOSTSCRIPT_OPTIONS = (
    "-q -dSAFER -dBATCH -dNOPAUSE -dEPSCrop -sDEVICE=pdfwrite -dAutoRotatePages=/None"
    # Without these, pictures are recompressed as JPEG.
    " -dAutoFilterColorImages=false -dAutoFilterGrayImages=false"
    " -dColorImageFilter=/FlateEncode -dGrayImageFilter=/FlateEncode"
)
_TEX_OPTIONS = f"-no-shell-escape -no-parse-first-line -interaction=batchmode -recorder -jobname={JOB}"
_TEX_VARIABLES = {
    "openin_any": "p",
    "openout_any": "p",
    "shell_escape": "f",
    "max_print_line": "1000",
    "SOURCE_DATE_EPOCH": "0",
    "FORCE_SOURCE_DATE": "1",
}


class BadPicture(ItemError):
    """The fault is in the TikZ code. `fault` says what it is, for whoever wrote the code."""

    def __init__(self, fault: str, advice: str = "Correct it, or supply a PDF.") -> None:
        super().__init__(fault, advice)
        self.fault, self.advice = fault, advice

    def __str__(self) -> str:
        return f"pdflatex cannot draw this TikZ picture ({self.fault}). {self.advice}"


def eps_to_pdf(data: bytes, *, time_limit: float = TIME_LIMIT) -> bytes:
    """A PDF cut to the EPS's bounding box."""
    path = find_program("gs", "EPS needs Ghostscript (gs), which is not installed. Install it, or supply a PDF.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # TeX goes by the bounding box whatever the first line says. Ghostscript crops only what says that it is EPS.
        unmarked = data.startswith(b"%!") and b"%%BoundingBox:" in data and b"EPSF" not in data[:40]
        (folder / "figure.eps").write_bytes(b"%!PS-Adobe-3.0 EPSF-3.0\n" + data if unmarked else data)
        arguments = [*_GHOSTSCRIPT_OPTIONS.split(), "-o", "figure.pdf", "figure.eps"]
        done = _ghostscript(path).run(arguments, folder, time_limit, {})
        if done.passed:
            raise ItemError(f"Ghostscript passed its limit of {done.passed} on this EPS. Supply the figure as a PDF.")
        if done.status != 0 or not (folder / "figure.pdf").exists():
            reason = next(iter(done.printed.strip().splitlines()), "it gave no reason")[:200]
            raise ItemError(f"Ghostscript cannot read this EPS ({reason}). Export the figure again.")
        return (folder / "figure.pdf").read_bytes()


def tikz_to_pdf(
    code: str, preamble: str = "", files: Mapping[str, bytes] = MappingProxyType({}), *, time_limit: float = TIME_LIMIT
) -> bytes:
    """A one-page PDF cut to the picture. Raises `BadPicture` if the code is at fault, and `ItemError` if TeX is.

    `code` is a picture, the body of a figure, or a whole document. `files` are what it may read, by relative path.
    Faults in the preamble, and packages and text fonts that are not installed, are passed over; a fault in the picture
    never is.
    """
    path = find_program("pdflatex", "TikZ needs pdflatex, which is not installed. Install TeX Live, or supply a PDF.")
    tex, deadline = pdflatex(path), time.monotonic() + time_limit
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        _write_support(folder, files)
        for package in latex.UNUSABLE_PACKAGES:
            (folder / f"{package}.sty").write_text(latex.EMPTY_PACKAGE)
        absent: list[str] = []
        for document in latex.documents(code, preamble):
            log = _typeset(tex, document, folder, deadline)
            while (missing := latex.missing_package(log)) and len(absent) < MAX_MISSING_PACKAGES:
                absent.append(missing)
                (folder / missing).write_text(latex.EMPTY_PACKAGE)
                log = _typeset(tex, document, folder, deadline)
            if latex.missing_font(log):
                log = _typeset(tex, latex.in_default_fonts(document), folder, deadline)
            if font := latex.missing_font(log):
                raise BadPicture(f"the font {font} is not installed", "Install it, or supply a PDF.")
            fault = latex.picture_fault(log, document, code)
            if fault is None:
                return _picture_page(folder / f"{JOB}.pdf")
        advice = f"Install {', '.join(absent)}" if absent else "Correct it"
        advice = "Save it as UTF-8" if "U+FFFD" in str(fault) else advice
        raise BadPicture(str(fault), f"{advice}, or supply a PDF.")


@cache
def _ghostscript(path: Path) -> Program:
    return Program(path, tuple(map(Path, ("/etc/fonts", "/etc/ghostscript", "/var/lib/ghostscript"))))


@cache
def pdflatex(path: Path) -> Program:
    command = [str(path.with_name("kpsewhich")), "-expand-path=$TEXMF:$TEXMFCNF"]
    listed = subprocess.run(command, capture_output=True, text=True, check=False, env={"HOME": os.devnull}).stdout
    return Program(path, tuple(Path(name) for name in listed.strip().split(os.pathsep) if Path(name).is_absolute()))


def _write_support(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = PurePosixPath(name)
        # TeX may not read hidden files, and would take a format or a configuration file for its own.
        hidden = any(part.startswith(".") for part in path.parts)
        if path.is_absolute() or hidden or path.suffix in (".fmt", ".cnf") or path.stem == SOURCE:
            continue
        with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)


def _typeset(tex: Program, document: str, folder: Path, deadline: float) -> str:
    """Run pdflatex once, and return its log."""
    for name in (f"{JOB}.pdf", f"{JOB}.log", f"{JOB}.fls", f"{SOURCE}.aux"):
        (folder / name).unlink(missing_ok=True)
    (folder / f"{SOURCE}.tex").write_text(rf"\def\jobname{{{SOURCE}}}{document}", "utf-8", errors="replace")
    seconds = max(0, deadline - time.monotonic())
    done = tex.run([*_TEX_OPTIONS.split(), f"{SOURCE}.tex"], folder, seconds, _TEX_VARIABLES)
    if done.passed:
        raise BadPicture(f"it was stopped at its limit of {done.passed}", "Simplify it, or supply a PDF.")
    if not (folder / f"{JOB}.log").exists():
        raise ItemError(f"pdflatex did not start ({' '.join(done.printed.split())[:200]}). Check the TeX installation.")
    # `openin_any` does not cover every primitive, so TeX's own record of what it opened is checked as well.
    own = tex.name_for(folder)
    for name in re.findall(r"^INPUT (.*)$", (folder / f"{JOB}.fls").read_text(errors="replace"), re.MULTILINE):
        if not any(Path(os.path.normpath(own / name)).is_relative_to(tree) for tree in (own, *tex.data)):
            raise BadPicture("it reads a file outside its own folder", "Put its files beside it.")
    return (folder / f"{JOB}.log").read_text(errors="replace")


def _picture_page(pdf: Path) -> bytes:
    """Only the page that holds the picture, cut to its ink."""
    nothing = BadPicture("it draws nothing", "Check that the file holds a tikzpicture.")
    with pymupdf.open(pdf) as document:
        marked = [n for n in range(len(document)) if document.xref_get_key(document[n].xref, latex.MARK)[0] != "null"]
        if not marked:
            raise nothing
        document.select(marked[:1])
        page = document[0]
        grey = page.get_pixmap(colorspace=pymupdf.csGRAY)
        ink = np.frombuffer(grey.samples, np.uint8).reshape(grey.h, grey.w) < 255
        rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
        if not rows.size:
            raise nothing
        drawn = pymupdf.Rect(columns[0] - BORDER, rows[0] - BORDER, columns[-1] + 1 + BORDER, rows[-1] + 1 + BORDER)
        page.set_cropbox(drawn & page.rect)
        return bytes(document.tobytes(garbage=3, deflate=True, no_new_id=True))
