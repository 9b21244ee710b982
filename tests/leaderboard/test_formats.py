import csv
import json
import shutil
import subprocess

import pytest
from lxml import html
from markdown_it import MarkdownIt

from scidiagedit.core.pages import one_line
from scidiagedit.leaderboard.escaping import LATEX_ACCENTS, LATEX_SYMBOLS, latex
from scidiagedit.leaderboard.site import build_leaderboard
from tests.support.made_up_runs import JUDGE, made_up_run

NAMES = [
    "<script>alert(1)</script><img src=x onerror=alert(1)>",
    "=cmd|' /C calc'!A0",
    "a | b \\| c \\",
    r"\input{secret} 100% $x_1^2$ & #1 ~ } {",
    "[link](http://localhost/) **bold** `code` ![i](x) ~~gone~~ &amp;",
    '*star "quoted"; =1+1, --flag',
    "Ünïcödé α→β 模型 Модель 🙂",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("formats")
    shared = {
        "judge": JUDGE.model_copy(update={"model": "<i>judge_1</i>"}),
        "dataset": {"name": "@set_1|<b>%", "tasks": 2},
        "each": lambda _: {"subject": "<u>cs|LG</u>"},
    }
    runs = [made_up_run(root / str(n), [0.9 - n / 10] * 2, name=name, **shared) for n, name in enumerate(NAMES)]
    runs.append(made_up_run(root / "partial", [1], name="[1em]", **shared))
    return build_leaderboard(runs, root / "site")


def read(site, suffix):
    return site.index.with_name(f"leaderboard.{suffix}").read_text(encoding="utf-8")


def column(table, number):
    return [row[number].text_content().strip() for row in table.findall("tbody/tr")]


def test_names_stay_text_in_html(site):
    assert column(html.parse(site.index).find(".//table"), 1) == NAMES
    for path in site.index.parent.rglob("*.html"):
        page = html.parse(path)
        assert len(page.findall(".//script")) == 1 + len(page.findall(".//dialog"))
        assert not page.xpath("//u | //*[@onerror]")


def test_names_stay_text_in_markdown(site):
    page = html.fromstring(MarkdownIt().enable(["table", "strikethrough"]).render(read(site, "md")))
    assert column(page.find("table"), 1) == NAMES
    assert column(page.find("table"), 2)[0] == "0.900 [0.142, 0.984]"
    assert {element.tag for element in page.iterdescendants()} == {
        "h1", "h2", "h3", "p", "table", "thead", "tbody", "tr", "th", "td",
    }  # fmt: skip


def test_no_cell_of_the_csv_is_a_formula(site):
    rows = list(csv.DictReader(read(site, "csv").splitlines()))
    assert [row["editor"].removeprefix("'") for row in rows] == [*NAMES, "[1em]"]
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]
    wanted = {"rank_best": "1", "rank_worst": "7", "composite": "0.9", "semantic": "", "origin": "invented"}
    assert wanted.items() <= rows[0].items()


def test_json_keeps_names_as_they_are_and_the_reported_rows_apart(site):
    document = json.loads(read(site, "json"))
    assert [row["name"] for row in document["boards"][0]["rows"]] == [*NAMES, "[1em]"]
    reported = {row["editor"]: row["scores"] for row in document["reported"]["rows"]}
    assert reported["GPT-Image-2"] == {
        "checklist": 0.882, "instruction_win": 0.778, "aesthetic_win": 0.637, "iaa": 49.6, "ista": 45.78,
    }  # fmt: skip
    assert reported["Author's revision"] == {"iaa": 48.25, "ista": 46.49}
    assert "GPT-Image-2" not in read(site, "csv") + str(site)


def test_every_measured_table_names_its_tasks(site):
    for text, tables in ((read(site, "md"), 5), (read(site, "tex"), 2), (site.index.read_text(), 5), (str(site), 2)):
        assert " ".join(text.split()).count("hash abcdef012345, split test, 2 tasks: invented sample tasks") == tables


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and poppler")
@pytest.mark.parametrize("packages", ["", r"\usepackage{booktabs,graphicx}"])
def test_the_latex_compiles_and_shows_names_as_text(site, tmp_path, packages):
    letters = latex("".join(LATEX_SYMBOLS) + " ".join("a" + accent for accent in LATEX_ACCENTS))
    wide = r"\pdfpagewidth=60cm"
    body = f"{letters}\n{read(site, 'tex')}"
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}{packages}\begin{{document}}{wide} {body}\end{{document}}"
    )
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "paper.pdf", "-"], text=True)
    for shown in ("<script>alert(1)</script>", r"\input{secret} 100%", "--flag", "[U+6A21]", "[1em]", "0.882"):
        assert shown.replace(" ", "") in text.replace(" ", "")


def test_line_breaks_and_terminal_escapes_are_taken_out():
    assert one_line(" a\r\nb\t\x1b[2Jc\u202e ") == "a b [2Jc"
