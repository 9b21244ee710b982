"""TikZ to a PDF, an SVG and a PNG, and what can be measured in them. It all runs in a worker process."""

import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scidiagedit.convert.convert import vectorize_page
from scidiagedit.convert.external import BadPicture, pdflatex, tikz_to_pdf
from scidiagedit.convert.latex import USUAL_PREAMBLE
from scidiagedit.convert.pdf import open_pdf
from scidiagedit.core.errors import ItemError, UserError
from scidiagedit.draw.evidence import measure
from scidiagedit.svg.render import render_png

# Seconds for pdflatex, which needs about one, and for the whole of `make_picture`.
TEX_LIMIT, TIME_LIMIT = 30.0, 180.0
EXTRA = r"\usetikzlibrary{angles,intersections,quotes}"
PLOTS = r"\usepackage{pgfplots}\pgfplotsset{compat=1.16}"
PREAMBLE = "\n".join((USUAL_PREAMBLE.strip(), EXTRA, PLOTS))
# `standalone` is not in the two packages that are required, so the page is cut to the picture by hand.
DOCUMENT = r"""\documentclass{article}
<preamble>
\begin{document}
\begin{lrbox}{0}
<code>
\end{lrbox}
\pdfhorigin=2pt \pdfvorigin=2pt \pdfpagewidth=\dimexpr\wd0+4pt \pdfpageheight=\dimexpr\ht0+\dp0+4pt
\shipout\box0
\end{document}
"""


@dataclass(frozen=True)
class Picture:
    files: Mapping[str, bytes]
    """By suffix."""
    measurements: str


def require_tex() -> None:
    program = shutil.which("pdflatex")
    finder = program and shutil.which("kpsewhich", path=Path(program).parent)
    if not finder or any(
        subprocess.run([finder, name], capture_output=True, check=False).returncode
        for name in ("article.cls", "tikz.sty", "pgfplots.sty")
    ):
        raise UserError("draw needs pdflatex with TikZ. On Debian: apt install texlive-latex-base texlive-pictures")
    pdflatex(Path(str(program))).require_confinement()


def make_picture(code: str) -> Picture:
    """Raises `BadPicture` if the code is at fault."""
    # Loading pgfplots takes as long as all the rest.
    extra = f"{EXTRA}\n{PLOTS}" if "axis}" in code or "pgfplots" in code else EXTRA
    pdf = tikz_to_pdf(code, extra, time_limit=TEX_LIMIT)
    try:
        with open_pdf(pdf) as document:
            figure = vectorize_page(document[0], None, ocr=False, count_words=False, split_fractions=True).figure
        measurements = measure(figure)
    except ItemError as error:
        # It passes a limit on size. The same code would do so on every resume, so the generator has to hear of it.
        raise BadPicture(f"the drawing is too intricate to check ({error})") from None
    document = DOCUMENT.replace("<preamble>", f"{USUAL_PREAMBLE.strip()}\n{extra}").replace("<code>", code)
    files = {"tex": document.encode(), "pdf": pdf, "svg": figure.self_contained().encode(), "png": render_png(figure)}
    return Picture(files, measurements)
