import ast
import io
import shutil
import subprocess
import sys
import tokenize
import tomllib

import pytest

from scidiagedit.core import identity
from scidiagedit.core.identity import PACKAGE, PINNED, bare, code_id, files_of

SCORER = "eval.scoring"


@pytest.fixture
def changed(tmp_path, monkeypatch):
    """Whether a module's identity changes when a file of a copy of the package is rewritten."""

    def forget():
        code_id.cache_clear()
        identity._code.cache_clear()

    def change(module, name, rewrite):
        before = code_id(module)
        unread = shutil.ignore_patterns("__pycache__", "third_party")
        copy = shutil.copytree(PACKAGE, tmp_path / "é" / "scidiagedit", ignore=unread)
        (copy / name).write_bytes(rewrite((copy / name).read_bytes()))
        monkeypatch.setattr(identity, "PACKAGE", copy)
        forget()
        return code_id(module) != before

    yield change
    forget()


@pytest.mark.parametrize(
    ("module", "name"),
    [
        (SCORER, "edits/damage.py"),
        (SCORER, "edits/conditions/placing.py"),
        (SCORER, "ocr/networks.py"),
        (SCORER, "editors/output.py"),
        ("svg.render", "svg/no-fallback.ttf"),
        ("judge.verdict", "judge/prompts/aesthetic.txt"),
    ],
)
def test_a_change_to_anything_that_it_uses_changes_an_identity(changed, module, name):
    assert changed(module, name, lambda text: text + b"LIMIT = 2\n")


@pytest.mark.parametrize("name", ["eval/report.py", "llm/model.py", "edits/kinds/add.py"])
def test_code_that_scoring_does_not_use_leaves_its_identity(changed, name):
    assert not changed(SCORER, name, lambda text: text + b"LIMIT = 2\n")


def test_comments_docstrings_blank_lines_and_line_ends_leave_an_identity(changed):
    def reworded(text):
        return text.replace(b'"""', b'"""Now: ', 1).replace(b"\n\n\n", b"  # it's so\n\n").replace(b"\n", b"\r\n")

    assert not changed(SCORER, "edits/damage.py", reworded)


def test_another_version_of_a_pinned_library_changes_the_identities_that_use_it(monkeypatch):
    before, version = (code_id(SCORER), code_id("ocr.read")), identity.version
    monkeypatch.setattr(identity, "version", lambda name: "9" if name == "uharfbuzz" else version(name))
    assert code_id.__wrapped__(SCORER) != before[0] and code_id.__wrapped__("ocr.read") == before[1]


@pytest.mark.parametrize("piece", [SCORER, "svg.render", "ocr.read"])
def test_another_font_or_network_changes_an_identity(changed, piece):
    assert changed(piece, "core/bundled.txt", lambda text: text.replace(b"0", b"1"))


def test_the_libraries_in_an_identity_are_pinned():
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text())["project"]
    assert set(PINNED) <= {each.partition("==")[0].replace("-", "_") for each in project["dependencies"]}


@pytest.mark.parametrize("source", ['a = "# 1"', 'f(\n    """1"""\n)', 'a = """\n# 1\n"""', "a = '\\'#' + '1'"])
def test_what_only_looks_like_a_comment_or_a_docstring_counts(source):
    assert bare(source + "\n") != bare(source.replace("1", "2") + "\n")


def test_python_agrees_on_what_is_left_out_of_every_module():
    for path in PACKAGE.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        lines = source.split("\n")
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT:
                lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]]
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
                lines[node.lineno - 1 : node.end_lineno] = [""] * (node.end_lineno - node.lineno + 1)
        assert bare(source).replace("\0", "\n").split() == "\n".join(lines).split(), path


def test_every_module_that_scoring_loads_is_in_its_identity():
    program = f"import sys, scidiagedit.{SCORER}; print(*(m for m in sys.modules if m.startswith('scidiagedit.')))"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=PACKAGE.parent, text=True).split()
    assert {identity._path(name.removeprefix("scidiagedit.")) for name in loaded} <= set(files_of(SCORER))


def test_the_package_imports_itself_only_in_ways_that_are_followed():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            assert not (isinstance(node, ast.ImportFrom) and (node.level or node.module == "scidiagedit")), path
