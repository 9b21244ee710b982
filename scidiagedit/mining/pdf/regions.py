"""Share out the ink of a page among its captions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from scidiagedit.geometry.box import Box
from scidiagedit.mining.pdf.captions import Caption
from scidiagedit.mining.pdf.ink import RULE, Ink, Piece
from scidiagedit.mining.pdf.layout import Span
from scidiagedit.mining.pdf.text import Line, shared

Side = Literal["above", "below"]

# All in points. LaTeX leaves about 12 or more between floats, and between a float and the text.
FLOAT_GAP = 11
# A caption sits no further than this from its table.
TABLE_REACH = 25
# About five lines.
LONGEST_NOTE = 80
# Text covers more than this share of a table, and less of a drawing.
TABLE_TEXT = 0.15
# Less than this is a stray rule or a symbol.
SMALLEST = 12


@dataclass
class Sheet:
    """One page, ready to be shared out."""

    pieces: list[Piece]
    walls: list[Box]
    """The paper's own text and every caption. No figure reaches across one."""
    columns: dict[Caption, Span]
    fonts: frozenset[str]
    """Those of the paper's own text."""
    typeface: tuple[str, float]
    notes: list[Box]
    """The walls that are in small type: footnotes and references, but also paragraphs within a figure."""
    foreign: list[Line]
    """The lines that are no figure's."""
    ruled: list[Box]
    """The spaces between the rules of tables."""
    ink: Ink
    """The page's pixels, without the graphics that are among its pieces."""
    claims: dict[Caption, list[Piece]] = field(default_factory=dict)

    def share_out(self, usual: Side) -> dict[Caption, list[Piece]]:
        """Each figure's pieces. `usual` is the side of their captions that the paper's figures are on."""
        for table in (caption for caption in self.columns if not caption.is_figure):
            self._claim_table(table, usual)
        waiting = [caption for caption in self.columns if caption.is_figure]
        for caption in waiting if usual == "above" else ():
            self._adopt_notes(caption)
        while waiting:
            # A caption with only one choice goes first, which may leave the next with only one.
            caption = min(
                waiting, key=lambda each: (len(self.sides(each)) != 1, each.box.y0 * (usual == "above" or -1))
            )
            waiting.remove(caption)
            self._claim(caption, self._figure_of(caption, usual, waiting))
        for caption in (each for each in self.columns if each.is_figure and each not in self.claims):
            self._claim(caption, self._beyond_note(caption))
        figures = [caption for caption in self.claims if caption.is_figure]
        for caption in figures:
            self._absorb(caption)
        return {caption: self.claims[caption] for caption in figures}

    def sides(self, caption: Caption) -> list[Side]:
        """Where there is a drawing that could be the caption's."""
        return [side for side in ("above", "below") if _is_drawing(self._shaft(caption, side))]

    def _claim(self, caption: Caption, pieces: list[Piece]) -> None:
        if pieces:
            self.claims.setdefault(caption, []).extend(pieces)
            taken = set(pieces)
            self.pieces = [piece for piece in self.pieces if piece not in taken]

    def _adopt_notes(self, caption: Caption) -> None:
        """Small type is the figure's if it is all there is above the caption, or if the drawing goes on beyond it."""
        notes = [Piece(box, drawn=False) for box in self.notes]
        opened = replace(self, pieces=[*self.pieces, *notes], walls=[w for w in self.walls if w not in self.notes])
        for row in _rows(opened._shaft(caption, "above"), "above")[:1]:
            if _around(row).gap(caption.box) < TABLE_REACH and (row[0] not in notes or not _is_drawing(row)):
                adopted = [piece for piece in row if piece in notes]
                boxes = {piece.box for piece in adopted}
                self.pieces += adopted
                self.foreign = [line for line in self.foreign if line.box not in boxes]
                self.walls, self.notes = ([b for b in each if b not in boxes] for each in (self.walls, self.notes))

    def _figure_of(self, caption: Caption, usual: Side, others: Sequence[Caption]) -> list[Piece]:
        sides = self.sides(caption)
        if (beside := self._beside(caption, others)) and not any(self._close(caption, side) for side in sides):
            return beside
        side = usual if usual in sides or not sides else sides[0]
        if side == "below" and not self._close(caption, side):
            side = usual
        rows = _rows(self._shaft(caption, side), side)
        # Text alone at the far end, set off by a gap, is an equation, a heading or an author list.
        while len(rows) > 1 and not _is_drawing(rows[-1]) and any(map(_is_drawing, rows)) and not self._is_title(rows):
            rows.pop()
        pieces = _without_strays([piece for row in rows for piece in row])
        return pieces if pieces and min(_around(pieces).width, _around(pieces).height) > SMALLEST / 2 else []

    def _beyond_note(self, caption: Caption) -> list[Piece]:
        """Graphics that nobody claimed, parted from a caption with no drawing by a note in the body's type."""
        left, right = self._slot(caption)
        free = [x for x in self.pieces if x.graphic and x.drawn and shared(left, right, x.box.x0, x.box.x1) > 0]
        rows = _rows([piece for piece in free if piece.box.y1 < caption.box.y0], "above")
        return rows[0] if rows and _around(rows[0]).gap(caption.box) < LONGEST_NOTE else []

    def _is_title(self, rows: Sequence[Sequence[Piece]]) -> bool:
        """Whether the last row is near the drawing, and in its typeface rather than the paper's."""
        last, before = (
            {piece.font.partition("-")[0] for piece in row if piece.font and piece.font not in self.fonts}
            for row in (rows[-1], [piece for row in rows[:-1] for piece in row])
        )
        return bool(last & before) and _around(rows[-1]).gap(_around(rows[-2])) < TABLE_REACH

    def _close(self, caption: Caption, side: Side) -> bool:
        return _around(self._shaft(caption, side)).gap(caption.box) < 2 * TABLE_REACH

    def _slot(self, caption: Caption) -> Span:
        """A caption of several lines is as wide as its float. A short one is widened as far as there is room."""
        box = caption.box
        if box.height > 1.8 * caption.lines[0].size:
            return box.x0, box.x1
        left, right = self.columns[caption]
        for other in (*self.walls, *(piece.box for piece in self.pieces)):
            if shared(box.y0, box.y1, other.y0, other.y1) > 1:
                left = max(left, (other.x1 + box.x0) / 2) if left < other.x1 <= box.x0 else left
                right = min(right, (other.x0 + box.x1) / 2) if box.x1 <= other.x0 < right else right
        room = max(0, min(box.x0 - left, right - box.x1))
        return (
            (left, right) if box.x0 - left < 2 and left == self.columns[caption][0] else (box.x0 - room, box.x1 + room)
        )

    def _shaft(self, caption: Caption, side: Side) -> list[Piece]:
        """The free pieces straight above or below a caption, as far as the next wall."""
        left, right = self._slot(caption)
        box = caption.box
        claimed = (_around(pieces) for pieces in self.claims.values())
        across = [wall for wall in (*self.walls, *claimed) if shared(left, right, wall.x0, wall.x1) > 4]
        if side == "above":
            top, bottom = max((wall.y1 for wall in across if wall.centre[1] < box.y0), default=0), box.y0
        else:
            top, bottom = box.y1, min((wall.y0 for wall in across if wall.centre[1] > box.y1), default=float("inf"))
        return [
            piece
            for piece in self.pieces
            if top < piece.box.centre[1] < bottom
            and shared(left, right, piece.box.x0, piece.box.x1) > min(piece.box.width, right - left) / 2
        ]

    def _beside(self, caption: Caption, others: Sequence[Caption]) -> list[Piece]:
        box = caption.box
        spoken_for = {piece for other in others for side in self.sides(other)[:1] for piece in self._shaft(other, side)}
        level = [
            piece
            for piece in self.pieces
            if piece.drawn and piece not in spoken_for and shared(box.y0, box.y1, piece.box.y0, piece.box.y1) > 0
            if not self._walled(Box.union((piece.box, box)), but=box)
        ]
        if not _is_drawing(level):
            return []
        # The figure may be taller than its caption.
        found = _around(level)
        column = [
            piece
            for piece in self.pieces
            if piece not in spoken_for and found.x0 < piece.box.centre[0] < found.x1
            if not self._walled(Box.union((found, piece.box)), known=found)
        ]
        return list(
            dict.fromkeys([*level, *(piece for row in _rows(column, "below") if _is_drawing(row) for piece in row)])
        )

    def _claim_table(self, caption: Caption, usual: Side) -> None:
        """A table ends where a figure's picture begins. It may be a picture itself, but not a figure's only one."""
        shafts = [self._shaft(other, usual) for other in self.columns if other.is_figure]
        drawings = [{piece for piece in shaft if piece.drawn} for shaft in shafts]
        options = []
        for side in ("above", "below"):
            shaft = self._shaft(caption, side)
            pictures = [piece for piece in set().union(*drawings) if piece in shaft and self._is_picture(piece)]
            for pieces in (_short_of(pictures, shaft, side), shaft):
                rows = _rows(pieces, side)
                # Further parts of the table follow as long as they too are text and rules.
                count = next((n for n, row in enumerate(rows) if n and _pictorial(row)), len(rows))
                table = [piece for row in rows[:count] for piece in row]
                robs = any(drawing & set(pictures) and drawing <= set(table) for drawing in drawings)
                if table and not robs and (gap := _around(rows[0]).gap(caption.box)) < TABLE_REACH:
                    is_plain = pieces is not shaft and _is_tabular(rows[0])
                    empties = any(own and set(own) <= set(table) for own in shafts)
                    options.append((empties, not is_plain, _pictorial(rows[0]), gap, table))
        if options:
            self._claim(caption, min(options, key=lambda option: option[:4])[4])

    def _is_picture(self, piece: Piece) -> bool:
        """Rather than a table's grid, or something in one of its cells."""
        if any(space.contains(piece.box) for space in self.ruled):
            return False
        is_large = min(piece.box.width, piece.box.height) > TABLE_REACH
        return bool(piece.graphic) or (
            is_large and not _is_tabular([x for x in self.pieces if piece.box.contains(x.box)])
        )

    def _absorb(self, caption: Caption) -> None:
        """Take in what nobody claimed beside or just around a figure: further panels, axis labels, a legend.

        Text in another column is taken only if it is close: it may be that column's equation.
        """
        left, right = self.columns[caption]
        while True:
            box = _around(self.claims[caption])
            others = [_around(pieces) for other, pieces in self.claims.items() if other is not caption]
            # A figure beside its caption was found by its drawings alone, without the labels above and below them.
            reach = FLOAT_GAP if box.y0 < caption.box.centre[1] < box.y1 else FLOAT_GAP / 2
            near = [
                piece
                for piece in self.pieces
                if piece.box.gap(box) < reach or box.y0 < piece.box.centre[1] < box.y1
                if piece.box.gap(box) < reach or piece.drawn or left - SMALLEST < piece.box.centre[0] < right + SMALLEST
                if not self._walled(grown := Box.union((box, piece.box)), known=box)
                if all(
                    other.overlap(grown) <= other.overlap(box) and other.gap(piece.box) >= box.gap(piece.box)
                    for other in others
                    if shared(other.y0, other.y1, piece.box.y0, piece.box.y1) > 0
                )
            ]
            if not near:
                return
            self._claim(caption, near)

    def _walled(self, box: Box, *, but: Box | None = None, known: Box | None = None) -> bool:
        cores = (wall.grown(-2) for wall in self.walls if wall != but)
        return any(core.overlap(box) and not (known and core.overlap(known)) for core in cores)


def _around(pieces: Iterable[Piece]) -> Box:
    return Box.union(piece.box for piece in pieces)


def _is_drawing(pieces: Sequence[Piece]) -> bool:
    drawn = [piece for piece in pieces if piece.drawn]
    return bool(drawn) and min(_around(drawn).width, _around(drawn).height) > SMALLEST


def _is_tabular(pieces: Sequence[Piece]) -> bool:
    """Text between rules, or in a grid that it fills."""
    box = _around(pieces)
    is_ruled = sum(piece.box.height <= RULE and piece.box.width > 0.8 * box.width for piece in pieces) >= 2
    text = sum(piece.box.area for piece in pieces if piece.font)
    return is_ruled or (text > TABLE_TEXT * box.area and not all(piece.font for piece in pieces))


def _pictorial(pieces: Sequence[Piece]) -> bool:
    return _is_drawing(pieces) and not _is_tabular(pieces)


def _short_of(pictures: Sequence[Piece], shaft: Sequence[Piece], side: Side) -> list[Piece]:
    """The part of a table's shaft before the first picture, less the words that go with the picture."""
    if not pictures:
        return list(shaft)
    box = _around(pictures)
    before = [x for x in shaft if (x.box.centre[1] < box.y0 if side == "below" else x.box.centre[1] > box.y1)]
    rules = [piece for piece in before if not piece.font]
    return [x for x in before if not rules or _around(rules).gap(x.box) <= box.gap(x.box)]


def _without_strays(pieces: list[Piece]) -> list[Piece]:
    """A heading above a drawing and to one side of it is the page's, as is a lone rule that closes the float above."""
    if not _is_drawing(pieces):
        return pieces
    box = _around(piece for piece in pieces if piece.drawn)
    above = [piece for piece in pieces if piece.box.y1 <= box.y0]
    match [piece for piece in pieces if piece in above or piece.box.height <= RULE < box.width <= piece.box.width]:
        case [Piece(box=stray, font=font) as piece] if above and stray.width > 2 * SMALLEST:
            is_stray = stray.x1 < box.x0 if font else stray.width > box.width
            return [other for other in pieces if other is not piece or not is_stray]
    return pieces


def _rows(pieces: Sequence[Piece], side: Side) -> list[list[Piece]]:
    """Bands with a float's gap between them, the one next to the caption first."""
    rows: list[list[Piece]] = []
    bottom = float("-inf")
    for piece in sorted(pieces, key=lambda piece: piece.box.y0):
        if piece.box.y0 - bottom >= FLOAT_GAP:
            rows.append([])
        rows[-1].append(piece)
        bottom = max(bottom, piece.box.y1)
    return rows[::-1] if side == "above" else rows
