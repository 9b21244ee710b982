"""Walk a flattened document, and note its floats, pictures, captions and prose."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scidiagedit.core.errors import ItemError
from scidiagedit.mining.archive import Archive
from scidiagedit.mining.artwork import Placement
from scidiagedit.mining.latex import graphics, main_file, overlays, tikz
from scidiagedit.mining.latex.expand import PICTURE_FILE, Expander
from scidiagedit.mining.latex.macros import Macro
from scidiagedit.mining.latex.tokens import PARAGRAPH, Allowance, Stream, Token, spelled, tokenize
from scidiagedit.mining.paper_figure import MAX_FIGURES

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
# Points. Authors take back less than this to trim white space, and more to lay a table over a plot.
PULLED_OVER = 40
_WIDTH = re.compile(r"[\d.\s]*(?:[a-z]{2}|\\(?:line|column|text)width)\s*")
_CODE = (".tex", ".tikz", ".pgf", ".pdf_tex")
_EMPTY_PICTURE = re.compile(r"\\begin\{picture\}\s*\(\s*0\s*,\s*0\s*\)")
_PAGE_LENGTH = re.compile(r"\\(?:(?:line|column|text)width|hsize|textheight)")


@dataclass
class Scope:
    """A float, or a panel inside one."""

    parent: "Scope | None" = None
    captions: list["Caption"] = field(default_factory=list)
    early_labels: list[str] = field(default_factory=list)
    """Those written before its caption."""
    start: int = 0
    """Where it begins among the tokens that were read."""
    width: str = ""
    is_overprinted: bool = False
    is_pulled_back: bool = False
    is_illustrated: bool = False
    """Whether it names a graphic or holds a drawing, even one that cannot be had."""
    code: str = ""
    """All in it but its captions and graphics, once it has ended."""

    def lineage(self) -> list["Scope"]:
        return [self, *(self.parent.lineage() if self.parent else ())]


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
    """With a `path` too, it is that file and what is laid over it."""
    host: "Picture | None" = None
    """The drawing that it is a part of."""

    @property
    def overprint(self) -> str:
        """The code that lays something over it from outside."""
        return "".join(scope.code for scope in (self.scope.lineage() if self.scope else ()) if scope.is_overprinted)

    def captions(self) -> list[Caption]:
        """Its own, then its float's. Where a float has several, the one that follows it is its own."""
        found = []
        for scope in self.scope.lineage() if self.scope else ():
            following = [caption for caption in scope.captions if caption.position > self.position]
            found += following[:1] or scope.captions[-1:]
        return found


class Outline:
    def __init__(self, archive: Archive, main: str, allowance: Allowance) -> None:
        self.main = main
        self.pictures: list[Picture] = []
        self.prose: list[Token] = []
        self.embeds_pdf = False
        self._source = Expander(archive, main, _RESERVED, allowance)
        self.problems = self._source.problems
        self.without_graphics: list[Caption] = []
        """Those of figures that are only text or tables."""
        self._setup = tikz.Setup()
        self._graphics_path: list[str] = []
        self._svg_path: list[str] = []
        self._endings = list(graphics.POSTSCRIPT) if main_file.goes_through_dvi(archive) else []
        self._overpic_options = ""
        self._read: list[Token] = []
        self._unit_set_at: list[int] = []
        self._scope: Scope | None = None
        self._in_preamble = False
        self._in_picture: Picture | None = None
        self._position = 0
        for token in self._source.tokens():
            self._position += 1
            if len(self.pictures) > MAX_FIGURES:
                raise ItemError(f"the source places more than {MAX_FIGURES} pictures")
            if token.text[0] != "\\" or not self._acted_on(token.text):
                self._read.append(token)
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
            options = spelled(stream.optional() or ())
            for name in map(str.strip, stream.word().split(",")):
                source.read_package(name)
                self._overpic_options += options * (name == "overpic")
                self._setup.packages += [name] * (name in tikz.PACKAGES)
        elif command in ("\\graphicspath", "\\svgpath"):
            folders = self._graphics_path if command == "\\graphicspath" else self._svg_path
            folders[:] = re.findall(r"[^{}\s][^{}]*", source.expanded(stream.argument()))
        elif command == "\\DeclareGraphicsExtensions":
            # Templates declare one list for pdfTeX and then another for DVI, and both branches are read.
            self._endings += re.findall(r"\.\w+", stream.word())
        elif command == PICTURE_FILE:
            self._compose(spelled(source.tokens_of(source.open_files[-1])))
            source.macros.pop("\\svgwidth", None)  # Inkscape's file uses it up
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
            setting = self._setup.read(command, source)
            if "\\unitlength" in (token.text for token in setting[:3]):
                self._unit_set_at.append(len(self._read))
                self._read += setting
        elif command == _END_OF_PICTURE:
            if self._in_picture:  # a `\captionof` follows its end
                self._in_picture.position = self._position
            self._in_picture = None
        else:
            self._note(command)
            return False
        return True

    def _note(self, command: str) -> None:
        """Commands that stay in the text, but tell how a picture is composed."""
        stream, scope = self._source.stream, self._scope
        if command == "\\unitlength":
            self._unit_set_at.append(len(self._read))
        elif scope and not self._in_picture and command in overlays.OVERPRINTING:
            scope.is_overprinted = True
        elif scope and scope.is_illustrated and command in ("\\hspace", "\\vspace"):
            stream.accept("*")
            length = stream.argument()
            scope.is_pulled_back |= any(points < -PULLED_OVER for points in graphics.lengths_in(spelled(length)))
            stream.push([Token("{"), *length, Token("}")])

    def _begin(self, name: str) -> None:
        source, stream = self._source, self._source.stream
        if name == "document":
            self._in_preamble = False
        elif _FLOAT.fullmatch(name) or (name in _PANELS and self._scope):
            while stream.optional() is not None:
                pass
            width = stream.argument() if name in _PANELS and stream.peek() == "{" else []
            if not _WIDTH.fullmatch(spelled(width)):  # the old subfigure package has no such argument
                stream.push(width)
                width = []
            self._scope = Scope(self._scope, start=len(self._read), width=spelled(width))
        elif name in _PORTRAITS:
            stream.optional()
        elif name == "overpic" and self._in_picture:
            self._include("\\includegraphics")
        elif name == "overpic":
            (inclusion,) = graphics.read_inclusions("\\includegraphics", source)
            body = source.expanded(stream.environment(name))
            self._compose(self._unit() + overlays.overpic(inclusion, body, self._overpic_options))
        elif name == "picture" and not self._in_picture:
            self._compose(rf"{self._unit()}\begin{{picture}}{source.expanded(stream.environment(name))}\end{{picture}}")
        elif name in tikz.ENVIRONMENTS and not self._in_picture:
            self._read_drawing(name)
        else:
            self._read += tokenize(f"\\begin{{{name}}}")
            if name == "tabular" and self._scope:
                self._scope.is_overprinted |= self._scope.is_pulled_back
        self.prose.append(Token(PARAGRAPH))

    def _end(self, name: str) -> None:
        if name == "document" and len(self._source.open_files) == 1:
            while self._source.stream:
                self._source.stream.pop()
        elif self._scope and (_FLOAT.fullmatch(name) or name in _PANELS):
            self._close(self._scope, is_figure="figure" in name and name not in _PANELS)
        else:
            self._read += tokenize(f"\\end{{{name}}}")
        self.prose.append(Token(PARAGRAPH))

    def _close(self, scope: Scope, is_figure: bool) -> None:
        tokens = self._read[scope.start :]
        scope.code = spelled(tokens)
        if is_figure and not scope.is_illustrated:
            if overlays.DRAWING.search(scope.code):
                drawing = tikz.Drawing(scope.code, self._preamble(tokens), {}, needs_page=True)
                self.pictures.append(Picture(0, scope, drawing=drawing))
            else:
                self.without_graphics += scope.captions
        self._unit_set_at = [place for place in self._unit_set_at if place < scope.start]
        self._scope = scope.parent

    def _read_caption(self, command: str) -> None:
        stream = self._source.stream
        stream.accept("*")
        is_table = command == "\\captionof" and stream.word() != "figure"
        stream.optional()
        caption = self._new_caption(stream.argument())
        if self._scope is None:
            # Outside a float, as in a teaser under the title: it belongs to the pictures just before it.
            loose, reached = Scope(captions=[caption]), self._position
            for picture in reversed(self.pictures):
                if picture.scope or (not picture.host and reached - picture.position > LOOSE_REACH):
                    break
                if not is_table or picture.path:
                    picture.scope, reached = loose, picture.position if not picture.host else reached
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
        self._scope = Scope(self._scope, start=len(self._read))
        self._new_caption(caption)
        stream.push([*stream.argument(), *tokenize("\\end{subfloat}")])

    def _places(self, extra: Sequence[str] = ()) -> list[list[str]]:
        """Where TeX looks for a graphic, and then where else it may be meant."""
        source, paths = self._source, ("", *extra, *self._graphics_path)
        starts = (source.folders, source.other_folders)
        return [[posixpath.join(start, path) for start in each for path in paths] for each in starts]

    def _locate(self, name: str) -> str | None:
        return graphics.locate(name, self._places(), self._source.archive.files, self._endings)

    def _preamble(self, code: Sequence[Token]) -> tuple[str, ...]:
        return self._setup.preamble(code, self._source, [folder for folders in self._places() for folder in folders])

    def _unit(self) -> str:
        given = (overlays.UNIT.search(spelled(self._read[at : at + 20])) for at in reversed(self._unit_set_at))
        return next((rf"\setlength\unitlength{{{match[match.lastindex or 0]}}}" for match in given if match), "")

    def _illustrate(self) -> None:
        for scope in self._scope.lineage() if self._scope else ():
            scope.is_illustrated = True

    def _include(self, command: str) -> None:
        source = self._source
        for inclusion in graphics.read_inclusions(command, source):
            name = inclusion.name
            if command in graphics.INKSCAPE:
                path = self._locate_inkscape(name)
            else:
                is_code = command == "\\includestandalone"
                path = (is_code and source.locate(name + ".tex", name)) or self._locate(name)
                path = path or source.locate(name + ".tikz")
            if path and path.endswith(_CODE):
                if width := inclusion.options.get("width") if command in graphics.INKSCAPE else None:
                    source.macros["\\svgwidth"] = Macro(tuple(tokenize(width)))
                source.read(path, posixpath.dirname(path) if command in graphics.INKSCAPE else None)
            elif path or command in (*graphics.RESERVED, *graphics.INKSCAPE, "\\includestandalone"):
                self._place(path, inclusion, self._in_picture)

    def _locate_inkscape(self, name: str) -> str | None:
        """The svg package shows what Inkscape exported, where the archive has that, with its text set by LaTeX."""
        stem = re.sub(r"\.(?:svg|pdf|pdf_tex)$", "", name)
        exported = f"{posixpath.basename(stem)}_svg"
        names = [f"{folder}{exported}-{form}" for folder in ("svg-inkscape/", "") for form in ("tex", "raw")]
        candidates = (each + ending for each in (*names, stem) for ending in (".pdf_tex", ".svg", ".pdf"))
        places, files = self._places((*self._svg_path, "svg-inkscape")), self._source.archive.files
        return next(filter(None, (graphics.locate(each, places, files) for each in candidates)), None)

    def _place(self, path: str | None, inclusion: graphics.Inclusion, host: Picture | None) -> None:
        self._illustrate()
        if path and host and host.drawing and host is self._in_picture:
            host.drawing.files[path] = self._source.archive.files[path]
        if self._scope is None and (inclusion.is_icon or (self._in_preamble and "logo" in inclusion.name.lower())):
            return
        if path:
            self.pictures.append(Picture(self._position, self._scope, path, inclusion.placement, host=host))
        elif "#" not in inclusion.name:
            self.problems.append(f"the graphic {inclusion.name} is not in the archive")

    def _compose(self, code: str) -> None:
        """A `picture` goes by the name of its first file. Any others are parts of it."""
        composition = overlays.Composition.of(code, self._locate, self._source.archive.files)
        first = next((path for path, _ in composition.graphics if path), None)
        scope, host = self._scope, self._in_picture
        if scope and not composition.graphics and (scope.is_illustrated or _EMPTY_PICTURE.search(code)):
            scope.is_overprinted |= not host
            self._read += tokenize(code)
        elif not host and not composition.is_one_file and (first or not composition.graphics):
            preamble = self._preamble(tokenize(code))
            needs_page = bool(_PAGE_LENGTH.search(" ".join((code, *(x for x in preamble if "\\svgwidth" in x)))))
            drawing = tikz.Drawing(composition.code, preamble, composition.files, needs_page)
            self.pictures.append(host := Picture(self._position, scope, first, drawing=drawing))
            self._illustrate()
        for path, inclusion in composition.graphics:
            if not (host and path and path == host.path):
                self._place(path, inclusion, host)

    def _read_drawing(self, name: str) -> None:
        source = self._source
        body = source.stream.environment(name)
        picture = self._in_picture = Picture(self._position, self._scope)
        # With one statement, TikZ draws a legend's mark.
        statements = Stream(body)
        options = spelled(statements.optional() or ())
        statements.until(";")
        is_mark = name == "tikzpicture" and len(body) < MARK_TOKENS and "axis" not in spelled(body)
        is_mark &= statements.accept(";") and not statements.peek().strip()
        if self._scope and self._scope.is_illustrated and re.search(r"\boverlay\b", options):
            self._scope.is_overprinted = True
        if not is_mark and not self._in_preamble:
            code = [*tokenize(f"\\begin{{{name}}}"), *body, *tokenize(f"\\end{{{name}}}")]
            needs_page = "remember picture" in options
            picture.drawing = tikz.Drawing(
                spelled(code), self._preamble(code), tikz.data_files(code, source), needs_page
            )
            self.pictures.append(picture)
            self._illustrate()
        source.stream.push([*body, Token(_END_OF_PICTURE)])
