"""Walk a flattened document, and note its floats, pictures, captions and prose."""

import posixpath
import re
from dataclasses import dataclass, field

from scidiagedit.core.errors import ItemError
from scidiagedit.mining.archive import Archive
from scidiagedit.mining.artwork import Placement
from scidiagedit.mining.found import MAX_FIGURES
from scidiagedit.mining.latex import graphics, tikz
from scidiagedit.mining.latex.expand import Expander
from scidiagedit.mining.latex.tokens import PARAGRAPH, Allowance, Stream, Token, spelled, tokenize

_FLOAT = re.compile(r"(wrap|sideways|teaser|margin|SC|floating)?(figure|table)\*?")
_PANELS = ("subfigure", "subfloat", "minipage")
_PANEL_COMMANDS = ("\\subfloat", "\\subfigure", "\\subcaptionbox")
_CAPTIONS = ("\\caption", "\\subcaption", "\\captionof", "\\figcaption")
_PORTRAITS = ("IEEEbiography", "biography")
_RESERVED = frozenset((
    *graphics.RESERVED, *_CAPTIONS, *_PANEL_COMMANDS, "\\label", "\\ref", "\\cite", "\\section", "\\subsection",
    "\\paragraph", "\\begin{figure}", "\\end{figure}", "\\begin{document}",
))  # fmt: skip
_END_OF_PICTURE = "\\end of picture"
# Tokens between a picture and its `\captionof`: room for some spacing commands, not for a paragraph.
LOOSE_REACH = 60
MARK_TOKENS = 200


@dataclass
class Scope:
    """A float, or a panel inside one."""

    parent: "Scope | None" = None
    captions: list["Caption"] = field(default_factory=list)
    early_labels: list[str] = field(default_factory=list)
    """Those written before its caption."""


@dataclass
class Caption:
    position: int
    latex: str
    labels: list[str] = field(default_factory=list)


@dataclass
class Picture:
    position: int
    scope: Scope | None
    path: str | None = None
    placement: Placement = Placement()  # noqa: RUF009 (frozen)
    drawing: tikz.Drawing | None = None

    def captions(self) -> list[Caption]:
        """Its own, then its float's. Where a float has several, the one that follows it is its own."""
        found, scope = [], self.scope
        while scope:
            following = [caption for caption in scope.captions if caption.position > self.position]
            found += following[:1] or scope.captions[-1:]
            scope = scope.parent
        return found


class Outline:
    def __init__(self, archive: Archive, main: str, allowance: Allowance) -> None:
        self.main = main
        self.pictures: list[Picture] = []
        self.prose: list[Token] = []
        self.embeds_pdf = False
        self._source = Expander(archive, main, _RESERVED, allowance)
        self.problems = self._source.problems
        self._setup = tikz.Setup()
        self._graphics_path: list[str] = []
        self._scope: Scope | None = None
        self._in_preamble = False
        self._in_picture: Picture | None = None
        self._position = 0
        for token in self._source.tokens():
            self._position += 1
            if len(self.pictures) > MAX_FIGURES:
                raise ItemError(f"the source places more than {MAX_FIGURES} pictures")
            if token.text[0] != "\\" or not self._acted_on(token.text):
                self.prose += [token] * (self._scope is None and not self._in_preamble and not self._in_picture)

    def _acted_on(self, command: str) -> bool:
        source, stream = self._source, self._source.stream
        if command == "\\begin":
            self._begin(stream.word())
        elif command == "\\end":
            self._end(stream.word() if stream.peek() == "{" else "")
        elif command in ("\\documentclass", "\\documentstyle"):
            self._in_preamble = len(source.open_files) == 1
        elif command in ("\\usepackage", "\\RequirePackage"):
            stream.optional()
            for name in map(str.strip, stream.word().split(",")):
                source.read_package(name)
                self._setup.packages += [name] * (name in tikz.PACKAGES)
        elif command == "\\graphicspath":
            self._graphics_path = re.findall(r"[^{}\s][^{}]*", source.expanded(stream.argument()))
        elif command in graphics.COMMANDS:
            self._include(command)
        elif command in _CAPTIONS:
            self._read_caption(command)
        elif command in _PANEL_COMMANDS and self._scope:
            self._read_panel(command)
        elif command == "\\label" and self._scope:
            captions = self._scope.captions
            (captions[-1].labels if captions else self._scope.early_labels).append(source.expanded(stream.argument()))
        elif command == "\\includepdf":
            self.embeds_pdf = True
        elif command in tikz.SETTINGS and not self._in_picture:
            self._setup.read(command, source)
        elif command == _END_OF_PICTURE:
            self._in_picture = None
        else:
            return False
        return True

    def _begin(self, name: str) -> None:
        if name == "document":
            self._in_preamble = False
        elif _FLOAT.fullmatch(name) or (name in _PANELS and self._scope):
            self._scope = Scope(self._scope)
        elif name == "overpic":
            self._include("\\includegraphics")
        elif name in _PORTRAITS:
            self._source.stream.optional()
        elif name in tikz.ENVIRONMENTS and not self._in_picture:
            self._read_drawing(name)
        self.prose.append(Token(PARAGRAPH))

    def _end(self, name: str) -> None:
        if name == "document" and len(self._source.open_files) == 1:
            while self._source.stream:
                self._source.stream.pop()
        elif self._scope and (_FLOAT.fullmatch(name) or name in _PANELS):
            self._scope = self._scope.parent
        self.prose.append(Token(PARAGRAPH))

    def _read_caption(self, command: str) -> None:
        stream = self._source.stream
        stream.accept("*")
        if command == "\\captionof":
            stream.argument()
        stream.optional()
        caption = self._new_caption(stream.argument())
        if self._scope is None:
            # Outside a float, as in a teaser under the title: it belongs to the pictures just before it.
            loose = Scope(captions=[caption])
            for picture in reversed(self.pictures):
                if picture.scope or self._position - picture.position > LOOSE_REACH:
                    break
                picture.scope = loose
            if stream.accept("\\label"):
                caption.labels.append(self._source.expanded(stream.argument()))

    def _new_caption(self, tokens: list[Token]) -> Caption:
        latex = self._source.expanded(tokens)
        caption = Caption(self._position, latex, re.findall(r"\\label\s*\{([^{}]*)\}", latex))
        if self._scope:
            caption.labels += self._scope.early_labels * (not self._scope.captions)
            self._scope.captions.append(caption)
        return caption

    def _read_panel(self, command: str) -> None:
        stream = self._source.stream
        caption = stream.argument() if command == "\\subcaptionbox" else []
        while (given := stream.optional()) is not None:
            caption = caption if command == "\\subcaptionbox" else given
        self._scope = Scope(self._scope)
        self._new_caption(caption)
        stream.push([*stream.argument(), *tokenize("\\end{subfloat}")])

    def _folders(self) -> list[str]:
        starts = self._source.folders
        return [*starts, *(posixpath.join(start, folder) for start in starts for folder in self._graphics_path)]

    def _include(self, command: str) -> None:
        files = self._source.archive.files
        for inclusion in graphics.read_inclusions(command, self._source):
            path = graphics.locate(inclusion.name, self._folders(), files)
            if path and self._in_picture and self._in_picture.drawing:
                self._in_picture.drawing.files[path] = files[path]
            if self._scope is None and (inclusion.is_icon or (self._in_preamble and "logo" in inclusion.name.lower())):
                continue
            if path:
                self.pictures.append(Picture(self._position, self._scope, path, inclusion.placement))
            elif command in graphics.RESERVED and not re.search(r"[\\#]", inclusion.name):
                self.problems.append(f"the graphic {inclusion.name} is not in the archive")

    def _read_drawing(self, name: str) -> None:
        source = self._source
        body = source.stream.environment(name)
        picture = self._in_picture = Picture(self._position, self._scope)
        # Outside a float, TikZ mostly draws displayed formulas. With one statement, it draws a legend's mark.
        statements = Stream(body)
        statements.until(";")
        is_mark = name == "tikzpicture" and len(body) < MARK_TOKENS and "axis" not in spelled(body)
        is_mark &= statements.accept(";") and not statements.peek().strip()
        if self._scope and not is_mark:
            code = [*tokenize(f"\\begin{{{name}}}"), *body, *tokenize(f"\\end{{{name}}}")]
            preamble = self._setup.preamble(code, source, self._folders())
            picture.drawing = tikz.Drawing(spelled(code), preamble, tikz.data_files(code, source))
            self.pictures.append(picture)
        source.stream.push([*body, Token(_END_OF_PICTURE)])
