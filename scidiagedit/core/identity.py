"""What a piece of this package does, as a digest of its code. Whatever is stored or compared is keyed by one.

It covers every module that the piece imports, so no change to its behaviour can leave it the same. It is made from
the text alone, less comments, docstrings and blank lines, so every Python gives the same one, installed or not.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from scidiagedit.core.files import digest

PACKAGE = Path(__file__).parents[1]
# The libraries that draw pixels. pyproject.toml pins them; others' versions differ between machines.
PINNED = ("coloraide", "resvg_py", "uharfbuzz")
LENGTH = 12

_COMMENT_OR_STRING = re.compile(
    r"""(\#[^\n]*|"{3}(?:[^"\\]+|\\.|"(?!""))*+"{3}|'{3}(?:[^'\\]+|\\.|'(?!''))*+'{3}"""
    r"""|"(?:[^"\\]+|\\.)*+"|'(?:[^'\\]+|\\.)*+')""",
    re.DOTALL,
)
_IMPORT = re.compile(r"^ *(?:from scidiagedit\.([\w.]+) import (\([^)]*|.*)|import scidiagedit\.([\w.]+))", re.M)


@cache
def code_id(*modules: str) -> str:
    """Changes with the code of `modules`, named as in `svg.render`, or with anything of ours or pinned that it uses."""
    paths = files_of(*modules)
    users = [_code(path) for path in paths if path.suffix == ".py" and path != _path("core.identity")]
    libraries = {name: version(name) for name in PINNED if any(name in code for code in users)}
    return digest({path.relative_to(PACKAGE).as_posix(): _content(path) for path in paths}, libraries)[:LENGTH]


def files_of(*modules: str) -> list[Path]:
    """The modules, all that they import, their prompts, and the files beside them that they name."""
    waiting, found = [_path(module) for module in modules], set()
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _used_by(path) if path.suffix == ".py" else ()
    return sorted(found, key=Path.as_posix)


def bare(source: str) -> str:
    """Python without its comments, docstrings and blank lines. Each string is on one line."""
    pieces, depth = _COMMENT_OR_STRING.split(source), 0
    kept: list[str] = []
    for before, piece, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        depth += sum(map(before.count, "([{")) - sum(map(before.count, ")]}"))
        starts_line = before.rstrip(" ").endswith("\n") or not (kept or before)
        is_docstring = not depth and starts_line and after.lstrip(" ")[:1] in ("\n", "")
        kept += [before, "" if is_docstring or piece.startswith("#") else piece.replace("\n", "\0")]
    lines = "".join([*kept, pieces[-1]]).split("\n")
    return "\n".join(filter(None, map(str.rstrip, lines)))


@cache
def _code(path: Path) -> str:
    return bare(path.read_text(encoding="utf-8"))


def _content(path: Path) -> str:
    """Text is read as text, since a checkout may have changed its line ends."""
    if path.suffix == ".py":
        return _code(path)
    return path.read_text(encoding="utf-8") if path.suffix == ".txt" else digest(path.read_bytes())


def _path(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _used_by(path: Path) -> Iterator[Path]:
    code = _code(path)
    for origin, names, whole in _IMPORT.findall(code):
        yield (imported := _path(origin or whole))
        if imported.name == "__init__.py":
            yield from filter(Path.is_file, (_path(f"{origin}.{name}") for name in re.findall(r"\w+", names)))
    yield path.with_name("__init__.py")
    for package in re.findall(r'Prompts\("scidiagedit\.([\w.]+)"\)', code):
        yield from _path(package).parent.glob("prompts/*.txt")
    yield from filter(Path.is_file, map(path.with_name, re.findall(r'"([\w-]+\.(?!py")\w+)"', code)))
