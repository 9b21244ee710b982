"""Flatten a document: follow its inputs, and replace the author's macros by what they stand for."""

import posixpath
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

_INPUTS = ("\\input", "\\include", "\\subfile", "\\InputIfFileExists", "\\includestandalone")
_IMPORTS = ("\\import", "\\subimport", "\\inputfrom", "\\subinputfrom")
_SUMS = ("\\FPeval", "\\pgfmathtruncatemacro", "\\pgfmathsetmacro")
_END_OF_FILE = "\\end of file"


class Expander:
    """Its reader takes arguments from `stream` between the tokens that `tokens()` yields."""

    def __init__(self, archive: Archive, main: str, reserved: frozenset[str], allowance: Allowance) -> None:
        """`reserved` commands keep LaTeX's meaning, however the author redefines them."""
        self.archive = archive
        self.stream = Stream((), allowance)
        self.macros: dict[str, Macro] = {}
        self.problems: list[str] = []
        self.open_files: list[str] = []
        self._root = posixpath.dirname(main)
        self._reserved = reserved | DEFINERS | {*_INPUTS, "\\begin", "\\end"}
        self._conditions = Conditions()
        self._enter(main)

    @property
    def folders(self) -> list[str]:
        """Where a relative path may start."""
        return list(dict.fromkeys((self._root, "", *map(posixpath.dirname, reversed(self.open_files)))))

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
        if path := self._locate(name + ".sty"):
            stream = Stream(self._tokens_of(path), self.stream.allowance)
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
            del self.open_files[-1:]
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
        stream.optional()
        folder = self.expanded(stream.argument()) if command in _IMPORTS else ""
        written = stream.between("{", "}")
        if written is None:
            written = stream.argument() + stream.until(" ", "\n\n", "}", "\\relax", _END_OF_FILE)
        name = posixpath.join(folder, self.expanded(written).strip('"'))
        path = self._locate(name + ".tex") or self._locate(name)
        if path in self.open_files:
            self.problems.append(f"\\input cycle: {path} is read from within itself")
        elif path and len(self.open_files) >= MAX_DEPTH:
            self.problems.append(f"{path} is not read: inputs nest more than {MAX_DEPTH} deep")
        elif path and path.endswith(".sty"):
            self.read_package(name.removesuffix(".sty"))
        elif path:
            self._enter(path)

    def _enter(self, path: str) -> None:
        self.open_files.append(path)
        self.stream.push([*self._tokens_of(path), Token(_END_OF_FILE)])

    def _tokens_of(self, path: str) -> list[Token]:
        if len(self.archive.files[path]) > MAX_SOURCE_BYTES:
            raise ItemError(f"{path} is larger than {MAX_SOURCE_BYTES // 1_000_000} MB")
        return tokenize(self.archive.text(path))

    def _locate(self, name: str) -> str | None:
        paths = (posixpath.normpath(posixpath.join(folder, name)) for folder in self.folders)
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
