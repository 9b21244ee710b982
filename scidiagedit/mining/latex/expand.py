"""Flatten a document: follow its inputs, and replace the author's macros by what they stand for."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from scidiagedit.core.errors import ItemError
from scidiagedit.mining.archive import Archive
from scidiagedit.mining.latex.conditions import Conditions
from scidiagedit.mining.latex.loops import unrolled, whole_number
from scidiagedit.mining.latex.macros import DEFINERS, Macro, built_in, read_definition
from scidiagedit.mining.latex.tokens import Allowance, Stream, Token, spelled, tokenize

# Real macros nest fewer than ten deep.
MAX_DEPTH = 40
MAX_NAME = 100
MAX_SOURCE_BYTES = 10_000_000

_INPUTS = ("\\input", "\\include", "\\subfile", "\\InputIfFileExists")
_IMPORTS = ("\\import", "\\inputfrom", "\\includefrom", "\\subimport", "\\subinputfrom", "\\subincludefrom")
_SUMS = ("\\FPeval", "\\pgfmathtruncatemacro", "\\pgfmathsetmacro")
_END_OF_FILE = "\\end of file"
PICTURE_FILE = "\\picture file"
"""Stands for the last of `open_files`, if a drawing program wrote it. Its own definitions are left to TeX."""
_PICTURE = re.compile(r"\\begin\{(?:pgf)?picture\}")
_WRITTEN_BY_HAND = re.compile(r"\\(?:caption|(?:sub)*section|begin\{(?:figure|document|tikzpicture))")


class Expander:
    """Its reader takes arguments from `stream` between the tokens that `tokens()` yields."""

    def __init__(self, archive: Archive, main: str, reserved: frozenset[str], allowance: Allowance) -> None:
        """`reserved` commands keep LaTeX's meaning, however the author redefines them."""
        self.archive = archive
        self.stream = Stream((), allowance)
        self.macros: dict[str, Macro] = {}
        self.problems: list[str] = []
        self.open_files: list[str] = []
        self._imported: list[str] = []
        """For each open file, the folder that `\\import` has put first."""
        self._root = posixpath.dirname(main)
        self._reserved = reserved | DEFINERS | {*_INPUTS, "\\begin", "\\end"}
        self._conditions = Conditions()
        self._enter(main, self._root)

    @property
    def folders(self) -> list[str]:
        """Where TeX starts a relative path."""
        return list(dict.fromkeys((*reversed(self._imported), self._root)))

    @property
    def other_folders(self) -> list[str]:
        """Where its author may have run TeX, or have made it look by means that are not followed here."""
        return list(dict.fromkeys(("", *map(posixpath.dirname, reversed(self.open_files)))))

    def tokens(self) -> Iterator[Token]:
        while self.stream:
            token = self.stream.pop()
            if token.text[0] != "\\":
                yield token
            elif not self._acted_on(token):
                yield Token(built_in(token.text), token.depth)

    def expanded(self, tokens: Sequence[Token]) -> str:
        """An argument as text, with its macros replaced."""
        outer, self.stream = self.stream, Stream(tokens, self.stream.allowance)
        try:
            return spelled(list(self.tokens())).strip()
        finally:
            self.stream = outer

    def read_package(self, name: str) -> None:
        """Take an author's plain definitions from a package in the archive. Those with `@` are a publisher's."""
        if path := self.locate(name + ".sty"):
            stream = Stream(self.tokens_of(path), self.stream.allowance)
            while stream:
                if (text := stream.pop().text) in DEFINERS:
                    made = read_definition(text, stream, self.macros)
                    self._define({key: macro for key, macro in made.items() if "@" not in key + spelled(macro.body)})

    def _acted_on(self, token: Token) -> bool:
        command, stream = token.text, self.stream
        if command in ("\\begin", "\\end"):
            environment = stream.argument()
            command = f"{command}{{{spelled(environment).strip()}}}"
            if command not in self.macros:
                stream.push([Token("{"), *environment, Token("}")])
        if command in self.macros:
            self._call(command, token.depth)
            return True
        command = built_in(command)
        if command in DEFINERS:
            made = read_definition(command, stream, self.macros)
            if command in ("\\edef", "\\xdef"):
                made = {name: Macro(tuple(tokenize(self.expanded(m.body))), m.parameters) for name, m in made.items()}
            self._define(made)
        elif command in _INPUTS or command in _IMPORTS:
            self._input(command)
        elif command == _END_OF_FILE:
            del self.open_files[-1:], self._imported[-1:]
        elif command == "\\IfFileExists":
            name, yes, no = self.expanded(stream.argument()), stream.argument(), stream.argument()
            # A package may well be installed, though it is not in the archive.
            stream.push(yes if self.locate(name + ".tex", name) or name.endswith(".sty") else no)
        elif command == "\\endinput":
            while stream and stream.peek() != _END_OF_FILE:
                stream.pop()
        elif command in ("\\csname", "\\expandafter"):
            self._spell_command(command, token.depth)
        elif command == "\\foreach":
            self._loop()
        elif command in _SUMS:
            name, value = stream.word(), whole_number(self.expanded(stream.argument()))
            self._define({} if value is None else {name: Macro(tuple(tokenize(str(value))))})
        else:
            return self._conditions.handle(command, stream)
        return True

    def _define(self, made: dict[str, Macro]) -> None:
        self.macros |= {name: macro for name, macro in made.items() if name not in self._reserved}

    def _call(self, name: str, depth: int) -> None:
        if depth < MAX_DEPTH:
            self.stream.push(self.macros[name].call(self.stream, depth))
        # A macro that tests something may well end under TeX, which follows only one branch.
        elif not any(text.lower().startswith(("\\if", "\\@if")) for text, _ in self.macros.pop(name).body):
            self.problems.append(f"the macro {name} expands without end")

    def _spell_command(self, command: str, depth: int) -> None:
        """`\\csname name\\endcsname`, also as the name in a definition. No other `\\expandafter` matters here."""
        stream = self.stream
        before = stream.argument() if command == "\\expandafter" and stream.peek() != "{" else []
        if command == "\\csname" or stream.accept("\\csname"):
            name = self.expanded(stream.until("\\endcsname", "}", "\n\n"))
            before += [Token(f"\\{name[:MAX_NAME]}", depth)] * stream.accept("\\endcsname")
        stream.push(before)

    def _input(self, command: str) -> None:
        stream = self.stream
        stream.accept("*")
        stream.optional()
        folder = self.expanded(stream.argument()) if command in _IMPORTS else ""
        written = stream.between("{", "}")
        if written is None:
            written = stream.argument() + stream.until(" ", "\n\n", "}", "\\relax", _END_OF_FILE)
        name = posixpath.join(folder, self.expanded(written).strip('"'))
        # \import starts from the main file, and \subimport from the folder that is imported already.
        start = [self._root] if command in _IMPORTS and not command.startswith("\\sub") else []
        path = self.locate(name + ".tex", name, first=start)
        if path and command in _IMPORTS:
            depth = posixpath.normpath(posixpath.relpath(name or ".", folder or ".")).count("/")
            self.read(path, posixpath.normpath(posixpath.join(posixpath.dirname(path), *[".."] * depth)))
        elif path:
            self.read(path, posixpath.dirname(path) if command == "\\subfile" else None)
        elif name.endswith(("_tex", "_t", ".pgf", ".tikz")):
            self.problems.append(f"the drawing {name} is not in the archive")

    def read(self, path: str, imported: str | None = None) -> None:
        """Go on in another file."""
        if path in self.open_files:
            self.problems.append(f"\\input cycle: {path} is read from within itself")
        elif len(self.open_files) >= MAX_DEPTH:
            self.problems.append(f"{path} is not read: inputs nest more than {MAX_DEPTH} deep")
        elif path.endswith(".sty"):
            self.read_package(posixpath.relpath(path, self._root or ".").removesuffix(".sty"))
        else:
            self._enter(path, self.folders[0] if imported is None else imported)

    def _enter(self, path: str, imported: str) -> None:
        tokens = self.tokens_of(path)
        if self.open_files and b"picture}" in self.archive.files[path] and _is_generated(spelled(tokens)):
            tokens = [Token(PICTURE_FILE)]
        self.open_files.append(path)
        self._imported.append(imported)
        self.stream.push([*tokens, Token(_END_OF_FILE)])

    def tokens_of(self, path: str) -> list[Token]:
        if len(self.archive.files[path]) > MAX_SOURCE_BYTES:
            raise ItemError(f"{path} is larger than {MAX_SOURCE_BYTES // 1_000_000} MB")
        return tokenize(self.archive.text(path))

    def locate(self, *names: str, first: Sequence[str] = ()) -> str | None:
        folders = (*first, *self.folders, *self.other_folders)
        paths = (posixpath.normpath(posixpath.join(folder, name)) for folder in folders for name in names)
        return next((path for path in paths if path in self.archive.files), None)

    def _loop(self) -> None:
        head = self.stream.until("in", "\n\n", "}")
        if not self.stream.accept("in"):
            return
        variables = [text for text, _ in Stream(head).until("[") if text[0] == "\\"]
        values = self.expanded(self.stream.argument())
        body = self.stream.argument() if self.stream.peek() == "{" else self.stream.until(";", "}", "\n\n")
        if self._includes_graphics(body):
            self.stream.push(unrolled(variables, values, body, self.stream.allowance))

    def _includes_graphics(self, tokens: Sequence[Token]) -> bool:
        bodies = (tokens, *(macro.body for macro in self.macros_used(tokens).values()))
        return any(text in ("\\includegraphics", "\\input") for body in bodies for text, _ in body)

    def macros_used(self, tokens: Sequence[Token]) -> dict[str, Macro]:
        """The macros that `tokens` call, directly or not."""
        used: dict[str, Macro] = {}
        waiting = list(tokens)
        while waiting:
            name = waiting.pop().text
            if name in self.macros and name not in used:
                used[name] = self.macros[name]
                waiting += used[name].body
        return used


def _is_generated(code: str) -> bool:
    """A file of macros may hold a picture too, but inside a definition."""
    start = _PICTURE.search(code)
    before = code[: start.start()] if start else ""
    return bool(start) and before.count("{") == before.count("}") and not _WRITTEN_BY_HAND.search(code)
