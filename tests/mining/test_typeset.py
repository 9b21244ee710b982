"""Invented papers that pdflatex typesets, mined as a user would."""

import gzip
import hashlib
import subprocess
from dataclasses import replace

import pytest

from scidiagedit import rebuild
from scidiagedit.mining import artwork
from scidiagedit.mining.archive import Archive
from scidiagedit.mining.compare import compare
from scidiagedit.mining.job import Job, NeedsPdfsToo
from scidiagedit.mining.latex.figures import read_source
from scidiagedit.mining.ledger import Row, read_ledger
from scidiagedit.mining.mine import mine
from scidiagedit.mining.paper import Selection
from scidiagedit.mining.pdf.figures import read_pdf
from tests.support.papers import PROSE, chain_pdf, document, tar_of
from tests.support.programs import needs_tex

pytestmark = needs_tex

TEXT = "\n\n".join(f"Paragraph {word} begins here. {PROSE * 7}" for word in ("one", "two", "three", "four")) + "\n\n"
FILES = {"a.pdf": chain_pdf(["Read", "Sort"]), "b.pdf": chain_pdf(["Sum", "Print"])}
CAPTION = "How the records are read and sorted, told at such length that it needs more than one line. The end."
HEADING = Row(paper="0000.00001", arxiv_id="0000.00001", old_version=1, new_version=2)


def figure(content, kind="figure", caption=CAPTION):
    return rf"\begin{{{kind}}}\centering {content}\caption{{{caption}}}\end{{{kind}}}"


def typeset(folder, source, files=FILES):
    for name, data in (files | {"main.tex": source.encode()}).items():
        (folder / name).write_bytes(data)
    subprocess.run(["pdflatex", "-interaction=batchmode", "main"], cwd=folder, check=True, capture_output=True)
    return (folder / "main.pdf").read_bytes()


def test_nothing_of_the_page_gets_into_a_figure_and_a_new_design_is_no_edit(tmp_path, monkeypatch):
    panel = r"\begin{minipage}{.4\linewidth}\includegraphics[width=\linewidth]{%s}\\%s\end{minipage}"
    drawn = r"\tikz{\node[draw,minimum size=1cm](a){%s};\node[draw,minimum size=1cm](b)at(4,0){Out};\draw[->](a)--(b);}"
    floats = (
        figure(panel % ("a", "(a) As told in Section~NUMBER above") + r"\hfill" + panel % ("b", "(b) Later")),
        figure(drawn % "Level"),
        figure(drawn % "Turned", "sidewaysfigure"),
    )
    body = TEXT + TEXT.join(floats) + TEXT
    plain = document(body.replace("NUMBER", "2"), r"\usepackage{tikz,rotating}")
    design = r"""\usepackage{tikz,rotating,lineno,fancyhdr,eso-pic}\linenumbers\linespread{1.7}\pagestyle{fancy}
        \fancyhead[L]{Under review}
        \AddToShipoutPictureBG{\AtPageCenter{\rotatebox{45}{\makebox(0,0){\color{lightgray}\scalebox{8}{DRAFT}}}}}"""
    draft = document(TEXT + body.replace("NUMBER", "3"), design).replace("{article}", "[12pt]{article}")
    old, new = typeset(tmp_path, plain), typeset(tmp_path, draft)

    figures = read_pdf(new).figures
    assert {each.caption for each in figures} == {CAPTION}
    assert [" ".join(each.artwork.words) for each in figures] == [
        "Read Sort (a) As told in Section 3 above Sum Print (b) Later", "Level Out", "Turned Out",
    ]  # fmt: skip
    monkeypatch.delattr(artwork, "vectorize_page")
    assert [row.verdict for row in compare(Job(HEADING, old, new, Selection())).rows] == ["cosmetic"] * 3


def test_a_graphic_that_only_moved_in_the_paper_is_unchanged_with_no_drawing(tmp_path, monkeypatch):
    shown = figure(r"\includegraphics[width=8cm]{a}")
    old, new = (typeset(tmp_path, document(x, r"\usepackage{graphicx}")) for x in (shown + TEXT, TEXT * 2 + shown))
    monkeypatch.delattr(artwork.PageArt, "picture")
    (row,) = compare(Job(HEADING, old, new, Selection())).rows
    assert (row.new, row.verdict, row.task_id) == ("figure:1", "unchanged", "0000.00001_a_1_2")


def test_a_printed_figure_has_its_files_id_and_is_rebuilt_by_that_or_by_its_number(tmp_path):
    source = document(figure(r"\includegraphics[width=8cm]{a}") + TEXT, r"\usepackage{graphicx}")
    (papers := tmp_path / "papers").mkdir()
    for number, label in ((1, "Sort"), (2, "Merge")):
        pdf = typeset(tmp_path, source, {"a.pdf": chain_pdf(["Read", label])})
        (papers / f"0000.00001v{number}.pdf").write_bytes(pdf)
    assert list(mine([papers], tmp_path / "work", jobs=1).task_ids) == ["0000.00001_a_1_2"]

    job = Job(HEADING, *(path.read_bytes() for path in sorted(papers.iterdir())), Selection())
    assert list(compare(replace(job, known_ids={"0000.00001_figure-1_1_2"})).candidates) == ["0000.00001_figure-1_1_2"]

    for number in (1, 2):
        (papers / f"0000.00001v{number}.tar").write_bytes(
            tar_of({"main.tex": source, "a.pdf": chain_pdf([str(number)])})
        )
    old, new = (hashlib.sha256(data).hexdigest() for data in (job.old, job.new))
    (listed := tmp_path / "ids.csv").write_text(
        f"task_id,old_sha256,new_sha256\n0000.00001_a_1_2,{old},{new}\n0000.00001_figure-1_1_2,,\n"
    )
    rebuild(listed, out=tmp_path / "again", papers=papers, jobs=1)
    assert ["Merge" in path.read_text() for path in tmp_path.glob("again/pairs/*/after.svg")] == [True, True]


INKSCAPE = r"""%% Made up in Inkscape's manner. To use it: \includegraphics{<file>.pdf}
\begingroup\makeatletter\providecommand\color[2][]{\errmessage{No colour}}
\ifx\svgwidth\undefined\setlength{\unitlength}{360bp}\else\setlength{\unitlength}{\svgwidth}\fi\makeatother
\begin{picture}(1,0.25)\put(0,0){\includegraphics[width=\unitlength,page=1]{a.pdf}}
\put(0.05,0.1){\color[rgb]{0,0,0}\makebox(0,0)[lt]{WORD}}\end{picture}\endgroup"""
XFIG = r"""\begin{picture}(0,0)\includegraphics{art/a}\end{picture}%
\setlength{\unitlength}{1bp}\begin{picture}(360,90)\put(20,40){WORD}\end{picture}"""


def source_of(content, word, extra):
    files = {"main.tex": document(figure(content) + TEXT, r"\usepackage{graphicx}"), **extra}
    return gzip.compress(
        tar_of({name: text.replace("WORD", word) for name, text in files.items()} | {"art/a.pdf": FILES["a.pdf"]})
    )


@pytest.mark.parametrize(
    ("content", "extra"),
    [
        (r"\begin{overpic}[width=9cm,permil]{art/a}\put(50,100){WORD}\end{overpic}", {}),
        (r"\def\svgwidth{9cm}\import{art/}{a.pdf_tex}", {"art/a.pdf_tex": INKSCAPE}),
        (r"\includeinkscape[width=9cm]{art/a}", {"art/a.pdf_tex": INKSCAPE}),
        (r"\input{a.pdf_t}", {"a.pdf_t": XFIG}),
        (r"\unitlength=1bp\begin{picture}(360,90)\put(0,0){\includegraphics{art/a}}\put(20,40){WORD}\end{picture}", {}),
    ],
    ids=["overpic", "pdf_tex", "svg package", "xfig", "picture"],
)
def test_text_that_latex_lays_over_a_file_is_part_of_the_figure(content, extra):
    (found,) = read_source(Archive.read(source_of(content, "Input", extra))).figures
    assert (found.name, found.by_tex) == ("art/a.pdf", "exactly")
    art = found.artwork
    places = {word[4]: word[:4] for word in art.page.get_text("words")}
    assert sorted(places) == ["Input", "Read", "Sort"]
    assert places["Input"][2] < places["Read"][0] and abs(places["Input"][1] - places["Read"][1]) < 15
    assert found.identity != read_source(Archive.read(source_of(content, "Other", extra))).figures[0].identity


def test_what_the_source_cannot_give_comes_from_the_pdfs_or_has_a_row(tmp_path):
    content = r"\includegraphics[width=9cm]{art/a}\put(-245,28){WORD}"
    (papers := tmp_path / "papers").mkdir()
    (tmp_path / "art").mkdir()
    for number, word in ((1, "Input"), (2, "Source")):
        (papers / f"0000.00001v{number}.tar.gz").write_bytes(source_of(content, word, {}))
    with pytest.raises(NeedsPdfsToo):
        compare(Job(HEADING, *(path.read_bytes() for path in sorted(papers.iterdir())), Selection()))
    mine([papers], tmp_path / "work", jobs=1)
    (row,) = read_ledger(tmp_path / "work")
    assert (row.new, row.verdict) == ("art/a.pdf", None)
    assert row.reason == "passed over: LaTeX lays more over it, and there is no PDF of v1 to use instead"

    for number, word in ((1, "Input"), (2, "Source")):
        source = document(figure(content.replace("WORD", word)) + TEXT, r"\usepackage{graphicx}")
        (papers / f"0000.00001v{number}.pdf").write_bytes(typeset(tmp_path, source, {"art/a.pdf": FILES["a.pdf"]}))
    mine([papers], tmp_path / "work", jobs=1)
    (row,) = read_ledger(tmp_path / "work")
    assert (row.new, row.verdict, row.task_id) == ("art/a.pdf", "edited", "0000.00001_art_a_1_2")
    after = (tmp_path / "work/pairs" / row.task_id / "after.svg").read_text()
    assert ">Source<" in after and ">Sort<" in after and "records" not in after
