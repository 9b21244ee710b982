import pickle
import shutil
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pymupdf
import pytest

from scidiagedit.convert import latex
from scidiagedit.convert.external import JOB, BadPicture, eps_to_pdf, pdflatex, tikz_to_pdf
from scidiagedit.convert.programs import Program
from scidiagedit.core.confinement import can_confine
from scidiagedit.core.errors import ItemError
from tests.support.programs import has_landlock, needs_gs, needs_tex

SECRET = "marmalade"
EPS = b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 10 10 130 60\n/Helvetica findfont 12 scalefont setfont 20 30 moveto\n"


@pytest.fixture(params=["bubblewrap", "landlock", None])
def either_way(request, monkeypatch):
    if request.param and not {"bubblewrap": can_confine, "landlock": has_landlock}[request.param]():
        pytest.skip(f"{request.param} does not work here")
    monkeypatch.setattr(Program, "_confinement", property(lambda _: request.param))
    monkeypatch.setenv("SCIDIAGEDIT_UNCONFINED", "0" if request.param else "1")


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "secret.tex").write_text(SECRET)
    return tmp_path / "secret.tex"


def quickly(code, preamble="", **options):
    """Without TikZ itself, which takes most of a run to load."""
    bare = r"\documentclass{minimal}\expandafter\def\csname ver@tikz.sty\endcsname{}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(latex, "documents", lambda *given, documents=latex.documents: documents(*given)[:1])
        return tikz_to_pdf(code, bare + preamble, **options)


def text_of(pdf):
    return pymupdf.open(stream=pdf)[0].get_text().strip()


@needs_tex
def test_a_picture_is_cut_to_its_ink_despite_packages_that_are_missing():
    code = "\\begin{tikzpicture}\\node[draw, minimum width=100pt] {\\word};\\end{tikzpicture}"
    pdf = tikz_to_pdf(code, r"\usepackage{not-installed,fontspec}\input{words}", {"words.tex": rb"\def\word{Encoder}"})
    assert text_of(pdf) == "Encoder"
    assert pymupdf.open(stream=pdf)[0].rect.width == pytest.approx(105, abs=2)


@needs_tex
def test_an_error_names_the_line_of_the_authors_own_code():
    with pytest.raises(BadPicture) as caught:
        tikz_to_pdf("\\begin{tikzpicture}\n\\node {a};\n  \\node {\\nonsense};\n\\end{tikzpicture}")
    assert caught.value.fault == r"\nonsense is not defined, in line 3: \node {\nonsense};"
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@needs_tex
def test_text_in_a_font_that_is_not_installed_is_never_dropped():
    absent = r"\DeclareFontFamily{OT1}{zzz}{}\DeclareFontShape{OT1}{zzz}{m}{n}{<->nosuchfont}{}"
    assert text_of(quickly("Encoder", absent + r"\def\rmdefault{zzz}")) == "Encoder"
    with pytest.raises(BadPicture, match="the font nosuchfont is not installed"):
        quickly(r"x \fontfamily{zzz}\selectfont Encoder", absent)


@needs_tex
def test_code_that_draws_nothing_is_refused():
    with pytest.raises(BadPicture, match="draws nothing"):
        quickly(r"\relax")


@needs_tex
def test_tex_runs_no_shell_command(either_way, tmp_path):
    pdf = quickly(rf"\immediate\write18{{touch {tmp_path}/ran}}shell \the\pdfshellescape")
    assert text_of(pdf) == "shell 0"
    assert not (tmp_path / "ran").exists()


@needs_tex
@pytest.mark.parametrize(
    "code",
    [
        r"\input{FILE}",
        r"\immediate\pdfobj stream file {FILE}\pdfrefobj\pdflastobj x",
        rf"\immediate\pdfobj stream file {{FILE}}\immediate\openout5={JOB}.fls \immediate\closeout5 x",
    ],
    ids=["as text", "as an object", "and clears the record"],
)
def test_tex_reads_nothing_outside_its_folder(either_way, secret, code):
    with pytest.raises(BadPicture) as caught:
        quickly(code.replace("FILE", str(secret)))
    assert SECRET not in str(caught.value)


@needs_tex
def test_tex_tells_no_size_of_a_file_outside_its_folder(either_way, secret):
    with suppress(BadPicture):
        assert text_of(quickly(rf"size \pdffilesize{{{secret}}}")) == "size"


@needs_tex
@pytest.mark.skipif(not has_landlock(), reason="needs Landlock")
def test_without_bubblewrap_landlock_stops_a_tex_that_ignores_openin_any(monkeypatch, secret, tmp_path):
    monkeypatch.setattr("scidiagedit.convert.programs.can_confine", lambda: False)
    monkeypatch.delenv("SCIDIAGEDIT_UNCONFINED", raising=False)
    tex, folder = pdflatex.__wrapped__(Path(shutil.which("pdflatex"))), tmp_path / "own"
    folder.mkdir()
    (folder / "own.tex").write_text(r"\message{toast}")
    secret.write_text(rf"\message{{{SECRET}}}")
    done = tex.run(["-interaction=nonstopmode", rf"\input own \input {secret}"], folder, 30, {"openin_any": "a"})
    assert "toast" in done.printed and SECRET not in done.printed and done.status


@needs_tex
def test_tex_writes_nothing_outside_its_folder(either_way, secret):
    with pytest.raises(BadPicture):
        quickly(rf"\immediate\openout5={secret} \immediate\write5{{gone}}\immediate\closeout5 x")
    assert secret.read_text() == SECRET


@needs_tex
def test_files_that_would_leave_the_folder_are_not_written(tmp_path):
    assert text_of(quickly("fine", files={str(tmp_path / "planted.tex"): b"x", "texmf.cnf": b"x"})) == "fine"
    assert not list(tmp_path.iterdir())


@needs_tex
def test_a_loop_in_tex_is_stopped(either_way):
    with pytest.raises(BadPicture, match="limit of"):
        quickly(r"\def\again{\again}\again", time_limit=0.5)


@needs_gs
def test_an_eps_keeps_its_bounding_box_and_text(either_way):
    pdf = eps_to_pdf(EPS + b"(Detector) show showpage\n")
    assert text_of(pdf) == "Detector"
    assert tuple(pymupdf.open(stream=pdf)[0].rect) == (0, 0, 120, 50)


@needs_gs
def test_postscript_that_does_not_call_itself_eps_is_cut_to_its_bounding_box_too():
    pdf = eps_to_pdf(EPS.replace(b" EPSF-3.0", b"") + b"(Detector) show showpage\n")
    assert tuple(pymupdf.open(stream=pdf)[0].rect) == (0, 0, 120, 50)


@needs_gs
def test_an_eps_reads_nothing_outside_its_folder(either_way, secret):
    with pytest.raises(ItemError, match="Ghostscript cannot read"):
        eps_to_pdf(EPS + f"({secret}) (r) file 99 string readstring pop show showpage\n".encode())


@needs_gs
def test_a_loop_in_an_eps_is_stopped(either_way):
    with pytest.raises(ItemError, match=r"limit of 0\.4 s"):
        eps_to_pdf(EPS + b"{} loop", time_limit=0.4)


@pytest.mark.parametrize(("convert", "source", "program"), [(eps_to_pdf, EPS, "gs"), (tikz_to_pdf, "x", "pdflatex")])
def test_a_missing_program_is_named_and_is_not_the_pictures_fault(monkeypatch, tmp_path, convert, source, program):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ItemError, match=f"{program}.* not installed") as caught:
        convert(source)
    assert not isinstance(caught.value, BadPicture)


@needs_tex
def test_a_full_disk_is_not_blamed_on_the_picture(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    with pytest.raises(OSError, match="No space left"):
        tikz_to_pdf(r"\tikz \nosuchcommand;")


@pytest.mark.parametrize(
    ("convert", "source"),
    [pytest.param(eps_to_pdf, EPS, marks=needs_gs), pytest.param(quickly, "Words", marks=needs_tex)],
    ids=["EPS", "TikZ"],
)
def test_nothing_runs_unconfined_unless_the_user_asks(convert, source, monkeypatch):
    monkeypatch.setattr(Program, "_confinement", property(lambda _: None))
    monkeypatch.delenv("SCIDIAGEDIT_UNCONFINED", raising=False)
    with pytest.raises(ItemError, match="Install bubblewrap, or set SCIDIAGEDIT_UNCONFINED=1") as refusal:
        convert(source)
    assert not isinstance(refusal.value, BadPicture)
