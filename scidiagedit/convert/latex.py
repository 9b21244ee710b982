"""The LaTeX documents that draw one picture of a paper, and what their logs say."""

import re

MARK = "ScidiageditPicture"
"""A key of the page that holds the picture, since a paper's preamble may typeset pages of its own."""

MAX_QUOTED = 200  # characters of a message or a line

# They need another engine or a shell, and stop pdflatex outright.
UNUSABLE_PACKAGES = ("fontspec", "unicode-math", "xeCJK", "polyglossia", "luacode", "minted", "svg", "auto-pst-pdf")
EMPTY_PACKAGE = r"\DeclareOption*{}\ProcessOptions\relax" + "\n"

_CLASS = re.compile(r"^[^%\n]*?\\document(?:class|style)\s*(?:\[([^\]]*)\])?\s*\{([^}]*)\}", re.MULTILINE)
_BEGIN = re.compile(r"^([^%\n]*?)\\begin\s*\{document\}", re.MULTILINE)
_END = re.compile(r"^([^%\n]*?)\\end\s*\{document\}", re.MULTILINE)
_STARTED, _FINISHED = "scidiagedit: picture starts", "scidiagedit: picture ends"

# What publishers' classes load, and what a picture copied out of its paper takes for granted.
USUAL_PREAMBLE = r"""
\usepackage[dvipsnames,svgnames,x11names,table]{xcolor}
\usepackage{amsmath,amssymb,graphicx,tikz}
\usetikzlibrary{arrows,arrows.meta,automata,backgrounds,calc,chains,decorations.markings,decorations.pathmorphing,
  decorations.pathreplacing,fit,matrix,patterns,positioning,shadows,shapes,trees}
"""
_PACKAGE_FOR = {
    r"\\begin\{(?:\w*axis|groupplot)\}": "pgfplots",
    r"\\begin\{tikzcd\}": "tikz-cd",
    r"\\begin\{circuitikz\}": "circuitikz",
    r"\\bm\b": "bm",
    r"\\(?:top|mid)rule": "booktabs",
    r"\\begin\{subfigure\}": "subcaption",
}

# The page is far wider than the text, because pictures stick out of it. It is cut to the ink afterwards.
_PICTURE = r"""
\makeatletter
\@ifpackageloaded{tikz}{}{\usepackage{tikz}}
\makeatother
\begin{document}
\clearpage
\csname tikzexternaldisable\endcsname
\csname nolinenumbers\endcsname
\expandafter\def\csname @captype\endcsname{figure}
\newbox\scidiageditbox
\typeout{<started>}
\setbox\scidiageditbox\hbox{\begin{minipage}{\textwidth}
<code>
\end{minipage}}
\begingroup
\pdfpageattr{/<mark> true}
\hoffset=0pt \voffset=0pt \pdfhorigin=600pt \pdfvorigin=100pt
\pdfpagewidth=3000pt \pdfpageheight=\dimexpr\ht\scidiageditbox+\dp\scidiageditbox+200pt\relax
\pdfprimitive\shipout\box\scidiageditbox
\endgroup
\typeout{<finished>}
\end{document}
""".replace("<started>", _STARTED).replace("<finished>", _FINISHED).replace("<mark>", MARK)  # fmt: skip


def documents(code: str, preamble: str) -> list[str]:
    """Documents to try in turn: the paper's own class and preamble, then its preamble in a well-stocked article."""
    if begin := _BEGIN.search(code):
        preamble, code = code[: begin.end(1)], code[begin.end() :]
    elif not preamble and (start := re.search(r"^[^%\n]*\\begin\s*\{", code, re.MULTILINE)):
        head = code[: start.start()]
        if re.search(r"\\(?:usepackage|documentclass)", head):
            preamble, code = head, code[start.start() :]
    if end := _END.search(code):
        code = code[: end.end(1)]
    if begin := _BEGIN.search(preamble):
        preamble = preamble[: begin.end(1)]
    code = re.sub(r"\\begin\{figure\*?\}(?:\[[^\]]*\])?|\\end\{figure\*?\}", "", code)
    picture = _PICTURE.replace("<code>", code)
    # An externalized picture would need a shell.
    preamble = re.sub(r"\\tikzexternalize\b(?:\s*\[[^\]]*\])?", "", preamble)

    declared = _CLASS.search(preamble)
    size = re.search(r"\b1[012]pt\b", declared[1] or "") if declared else None
    needed = "".join(rf"\usepackage{{{package}}}" for use, package in _PACKAGE_FOR.items() if re.search(use, code))
    article = rf"\documentclass[{size[0] if size else '10pt'}]{{article}}\textwidth=469pt{USUAL_PREAMBLE}"
    stocked = f"{article}{_CLASS.sub('', preamble)}\n{needed}{picture}"
    # `standalone` would put each picture on a page of its own.
    return [preamble + picture, stocked] if declared and declared[2].strip() != "standalone" else [stocked]


def missing_package(log: str) -> str | None:
    """The file of the preamble for want of which the run stopped."""
    found = re.search(r"^! LaTeX Error: File `(\w[\w.+-]*\.(?:sty|tex))' not found", log, re.MULTILINE)
    return found[1] if found and _STARTED not in log else None


def missing_font(log: str) -> str | None:
    """TeX sets nothing at all in a font that it cannot load, and says so only once, perhaps in the preamble."""
    found = re.search(r"^! Font \S+=(\S+) .*not loadable", log, re.MULTILINE)
    return found[1] if found else None


def in_default_fonts(document: str) -> str:
    families = r"\def\rmdefault{cmr}\def\sfdefault{cmss}\def\ttdefault{cmtt}"
    return document.replace("\n\\begin{document}\n\\clearpage", f"{families}\n\\begin{{document}}\n\\clearpage")


def picture_fault(log: str, document: str, code: str) -> str | None:
    """The first error in the picture itself, or the one that ended the run, with the line of `code` that caused it."""
    drawing = log.partition(_STARTED)[2].partition(_FINISHED)[0]
    errors = list(re.finditer(r"^!(?! ==>| Emergency) ?(.*)\n(.*)", drawing or log, re.MULTILINE))
    if not errors or (_FINISHED in log and not drawing):
        return None if _FINISHED in log and "Output written" in log else "it stopped before the picture's end"
    error = errors[0 if drawing else -1]
    message, context = error.groups()
    if message.startswith("Undefined control sequence") and (names := re.findall(r"\\[A-Za-z@]+", context)):
        message = f"{names[-1]} is not defined"
    return message.rstrip(". ")[:MAX_QUOTED] + _place(error.string[error.start() :], document, code)


def _place(report: str, document: str, code: str) -> str:
    """TeX counts the lines of the whole document, which its author never saw."""
    number = re.search(r"^l\.(\d+) ", report, re.MULTILINE)
    before = document.split("\n")[: int(number[1]) if number else 0]
    line = before[-1].strip() if before else ""
    same = [at for at, own in enumerate(code.split("\n"), start=1) if line and own.strip() == line]
    earlier = sum(other.strip() == line for other in before[:-1])
    return f", in line {same[earlier]}: {line[:MAX_QUOTED]}" if earlier < len(same) else ""
