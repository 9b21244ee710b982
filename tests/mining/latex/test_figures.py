import json
from contextlib import suppress

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import png_bytes
from scidiagedit.mining.archive import Archive, is_pdf
from scidiagedit.mining.latex import tokens
from scidiagedit.mining.latex.figures import read_source
from tests.support.papers import chain_pdf, document
from tests.support.programs import needs_tex

GRAPHICS = ("a.pdf", "b.pdf", "b.png", "figs/c.PNG", "figs/d.eps", "run1.pdf", "run2.pdf", "run3.pdf")


def read(files):
    everything = {name: name for name in GRAPHICS} | files
    return read_source(Archive({k: v.encode() if isinstance(v, str) else v for k, v in everything.items()}))


def names(files):
    return [figure.name for figure in read(files).figures]


@pytest.mark.parametrize(
    ("preamble", "body", "expected"),
    [
        ("", r"\includegraphics[width=\linewidth] {b}", ["b.pdf"]),
        ("", "% \\includegraphics{a}\n50\\% \\includegraphics{b.png}", ["b.png"]),
        ("", r"\iffalse\includegraphics{a}\else\includegraphics{b}\fi", ["b.pdf"]),
        (r"\newif\iflong\longtrue", r"\iflong\includegraphics{a}\else\includegraphics{b}\fi", ["a.pdf"]),
        ("", r"\begin{comment}\includegraphics{a}\end{comment}\verb|\includegraphics{b}|", []),
        (r"\newcommand{\hide}[1]{}", r"\hide{\includegraphics{a}}", []),
        ("", r"\end{document}\includegraphics{a}", []),
        (r"\graphicspath{{none/}{./figs/}}", r"\includegraphics{c}", ["figs/c.PNG"]),
        ("", r"\epsfig{file=figs/d.eps ,width=5cm}", ["figs/d.eps"]),
        ("", r"\plottwo{a.pdf}{b.pdf}", ["a.pdf", "b.pdf"]),
        (r"\def\dir{figs}\newcommand{\pic}[2][1]{\includegraphics[scale=#1]{\dir/#2}}", r"\pic{d}", ["figs/d.eps"]),
        (r"\let\old\includegraphics\newcommand\pic[1]{\old{#1}}", r"\pic a", ["a.pdf"]),
        (r"\newenvironment{pic}[1]{\includegraphics{#1}}{}", r"\begin{pic}{a}\end{pic}", ["a.pdf"]),
        ("", r"\foreach \n in {1,...,3}{\includegraphics{run\n}}", ["run1.pdf", "run2.pdf", "run3.pdf"]),
        (r"\def\n#1{\expandafter\def\csname p#1\endcsname{#1}}\n b", r"\includegraphics{\pb}", ["b.pdf"]),
        ("", r"\FPeval{\n}{clip(1+1)}\includegraphics{run\n}", ["run2.pdf"]),
        (r"\DeclareGraphicsExtensions{.png,.pdf}", r"\includegraphics{b}", ["b.png"]),
        ("", r"\includegraphics{A.pdf}", ["a.pdf"]),
        ("", r"\IfFileExists{a.pdf}{\includegraphics{a}}{\includegraphics{b}}", ["a.pdf"]),
        ("", r"\includestandalone{a}", ["a.pdf"]),
        ("", r"\begin{overpic}[width=5cm]{a}\end{overpic}", ["a.pdf"]),
        ("", r"\begin{center}\begin{tikzcd}A\end{tikzcd}\captionof{figure}{A.}\label{x}\end{center}", ["tikz:x"]),
        ("", r"\begin{figure}\xymatrix{A\ar[r]&B}\caption{A.}\label{x}\end{figure}", ["tikz:x"]),
        ("", r"An icon \includegraphics[height=1em]{a} in a line.", []),
        ("", r"\includegraphics{a}\includegraphics{a}\includegraphics[page=2]{a}", ["a.pdf", "a.pdf#2"]),
        ("", r"\begin{figure}\includegraphics{a}\begin{tikzpicture}\node[x={1;2}]{};\end{tikzpicture}", ["a.pdf"]),
    ],
)
def test_the_figures_are_those_that_tex_would_place(preamble, body, expected):
    assert names({"main.tex": document(body, preamble)}) == expected


def test_inputs_and_own_packages_are_followed_from_a_main_file_in_a_subfolder():
    files = {
        "paper/ms.tex": document(r"\input{parts/one}\input two ", r"\usepackage{own}\graphicspath{{../figs/}}"),
        "paper/own.sty": r"\newcommand{\pic}[1]{\includegraphics{#1}}",
        "paper/parts/one.tex": r"\pic{c}\endinput\pic{../a}",
        "paper/two.tex": r"\pic{d}",
        "paper/unused.tex": r"\pic{../b}",
    }
    assert names(files) == ["figs/c.PNG", "figs/d.eps"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\import{x/}{outer}\includegraphics{a}", ["x/y/a.pdf", "a.pdf"]),
        (r"\subfile{x/y/inner}", ["x/y/a.pdf"]),
        (r"\input{x/y/inner}", ["a.pdf"]),
        (r"\import{x/}{y/inner}", ["a.pdf"]),
        (r"\graphicspath{{figs/}}\input{x/other}", ["figs/c.PNG"]),
    ],
)
def test_of_two_files_with_one_name_tex_s_choice_is_taken(body, expected):
    files = {"x/outer.tex": r"\subimport*{y/}{inner}", "x/y/inner.tex": r"\includegraphics{a}", "x/y/a.pdf": "deep"}
    files |= {"inner.tex": r"\includegraphics{b}", "x/other.tex": r"\includegraphics{c}", "x/c.pdf": "unused"}
    assert names(files | {"main.tex": document(body)}) == expected


def test_what_is_no_figure_here_or_is_not_there_is_reported():
    body = r"""\includegraphics{a}\begin{figure}\begin{tabular}{l}1\end{tabular}\caption{Only text.}\end{figure}
    \begin{tikzcd}A\end{tikzcd}\includeinkscape{lost}\input{gone.pdf_tex}"""
    assert read({"main.tex": document(body)}).problems == (
        "the graphic lost is not in the archive",
        "the drawing gone.pdf_tex is not in the archive",
        "the figure “Only text.” has no graphic or drawing",
        "drawings with no caption, outside any float: 1",
    )


@pytest.mark.parametrize(
    "hint",
    [
        {"00README.json": json.dumps({"sources": [{"filename": "z.tex"}, {"filename": "a.tex", "usage": "ignore"}]})},
        {"00README.XXX": "nostamp\r\nz.tex toplevelfile\r\n"},
        {"00README.XXX": "a.tex ignore"},
        {"z.bbl": ""},
    ],
)
def test_the_main_file_is_told_from_a_template_beside_it(hint):
    template = document(r"\includegraphics{b}\includegraphics{run1}")
    files = {"a.tex": template, "anc/talk.tex": template, "z.tex": document(r"\includegraphics{a}")}
    assert names(files | hint) == ["a.pdf"]


def test_a_panel_has_its_captions_and_the_sentences_that_cite_it():
    body = r"""First. As Fig.~\ref{fig:all} shows, \model{} works~\cite{x}. Last. See \cref{fig:right}.
    \begin{figure*}
      \subfloat[Left.]{\includegraphics{a}}
      \begin{subfigure}{5cm}\includegraphics{b}\caption{Right.}\label{fig:right}\end{subfigure}
      \caption[Short]{The \textbf{whole} of \model.}\label{fig:all}
    \end{figure*}"""
    source = document(body, r"\newcommand{\model}{Net}").encode() + "% caf\xe9".encode("cp1252")
    left, right = read({"main.tex": source}).figures
    assert (left.caption, right.caption) == ("Left. The whole of Net.", "Right. The whole of Net.")
    assert left.citing == ("As Fig. [ref] shows, Net works [citation].",)
    assert right.citing == ("See [ref].", *left.citing)


def shown(options, data, name="a.pdf"):
    return read({"main.tex": document(f"\\includegraphics[{options}]{{{name}}}"), name: data}).figures[0].artwork


def test_trim_clip_page_and_angle_decide_what_is_seen():
    pages = pymupdf.open(stream=chain_pdf(["One", "Two"]))
    pages.insert_pdf(pymupdf.open(stream=chain_pdf(["Three"])))
    data = pages.tobytes()
    assert shown("trim=0 0 6.5cm 0", data).words == ["One", "Two"]
    assert shown("trim={0 0 6.5cm 0}, clip", data).words == ["One"]
    assert shown("page=2", data).words == ["Three"]
    assert shown("angle=90", data).picture(360).size == (90, 360)

    # As plotting programs in physics write it: on its side, in a corner of a sheet of A4.
    sheet = pymupdf.open()
    page = sheet.new_page()
    page.show_pdf_page(pymupdf.Rect(30, 40, 120, 400), pages, rotate=90)
    page.set_cropbox((30, 40, 120, 400))
    page.set_rotation(90)
    assert shown("", sheet.tobytes()).picture(360).size == (360, 90)
    turned = shown("trim=0 0 6.5cm 0,clip,angle=180", sheet.tobytes())
    assert (turned.words, turned.picture(176).size) == (["One"], (176, 91))

    halves = Image.new("RGB", (200, 100), "red")
    halves.paste("blue", (100, 0, 200, 100))
    assert shown("trim=100 0 0 0,clip", png_bytes(halves), "b.png").picture(10).getcolors() == [(100, (0, 0, 255))]
    assert shown("angle=90", png_bytes(halves), "b.png").picture(20).getpixel((5, 2)) == (0, 0, 255)


@needs_tex
def test_inline_tikz_is_drawn_with_the_papers_macros_and_styles():
    preamble = r"\usetikzlibrary{positioning}\tikzset{part/.style={draw}}\newcommand{\name}{Encoder}"
    preamble += r"\usepackage{times}"
    picture = r"\begin{tikzpicture}\node[part](a){\name};\node[part,right=of a]{Head \cref{sec}};\end{tikzpicture}"
    body = rf"\begin{{figure}}{picture}\caption{{Ours.}}\label{{fig:net}}\end{{figure}}"
    (figure,) = read({"main.tex": document(body, preamble)}).figures
    assert (figure.name, figure.artwork.words) == ("tikz:fig:net", ["Encoder", "Head", "??"])


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (r"\input{main}", "cycle"),
        (r"\def\x{\x}\x", "expands without end"),
        (r"\def\x{\x\x}\x", "expands without end"),
        (r"\includegraphics{/outside/secret.pdf}", "not in the archive"),
    ],
)
def test_a_part_that_cannot_be_read_is_reported_and_the_rest_is_found(body, problem):
    reading = read({"main.tex": document(body + r"\includegraphics{a}")})
    assert [figure.name for figure in reading.figures] == ["a.pdf"]
    assert problem in reading.problems[0]


def test_inputs_that_nest_too_deeply_are_not_called_a_cycle():
    chain = {f"part{n}.tex": rf"\input{{part{n + 1}}}" for n in range(45)}
    reading = read(chain | {"main.tex": document(r"\input{part0}\includegraphics{a}")})
    assert "nest more than 40 deep" in reading.problems[0]


@pytest.mark.parametrize(
    "body",
    [
        r"\def\x#1{\x{" + "#1" * 1000 + r"}}\x{a b}",
        r"\def\x{a}" + r"\edef\x{\x\x}" * 60,
        r"\foreach \i in {1,...,99}{" * 5 + r"\input{none}" + "}" * 5,
        r"\iftoggle{t}{" * 900,
        r"\input{" * 900,
    ],
    ids=["arguments", "letters", "loops", "toggles", "nesting"],
)
def test_every_way_of_growing_without_end_is_cut_off(body, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 30_000)
    with pytest.raises(ItemError, match=r"endless macro|too deeply"):
        read({"main.tex": document(body)})


COMMANDS = r"""
\def \x \let \newcommand \begin \end {figure} {tikzpicture} {document} \includegraphics \caption \label \input \iffalse
{picture} {overpic} {minipage} \put \unitlength \import \IfFileExists \includesvg \hspace \captionof
\else \fi \foreach in \subfloat \epsfig \tikzstyle \setlength \newlength \edef \FPeval \csname \endcsname \expandafter
"""
PIECES = [*"{}[]%#1 a=,;*", *COMMANDS.split()]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), min_size=10, max_size=10))
def test_broken_markup_is_read_or_refused_but_never_crashes(bodies):
    for body in bodies:
        with suppress(ItemError):
            assert all(figure.name.startswith(("a.pdf", "tikz:")) for figure in read({"m.tex": document(body)}).figures)


def test_every_real_form_of_eprint_is_read(corpus):
    found = {}
    for path in (corpus / "eprint-forms").iterdir():
        if not is_pdf(data := path.read_bytes()):
            try:
                found[path.name[:10]] = len(read_source(Archive.read(data)).figures)
            except ItemError as error:
                found[path.name[:10]] = str(error)
    assert "no TeX document" in found.pop("1604.01763")
    assert {name: count for name, count in found.items() if count} == {
        "1410.1214v": 9, "1508.03176": 22, "1703.09986": 4, "2307.04657": 10, "2403.01477": 3, "2504.10814": 3,
    }  # fmt: skip
