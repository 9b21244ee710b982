"""Two pictures of a figure on one sheet, with each change outlined and numbered."""

from collections.abc import Iterable, Sequence

from PIL import Image, ImageDraw, ImageFont

from scidiagedit.benchmark.task import Claim
from scidiagedit.core.pictures import decode, on_white, png_bytes
from scidiagedit.geometry.box import Box

MARGIN = 28
HEADING = 44
PAPER, INK, FRAME = "#f7f6f2", "#1c2430", "#d5d3ca"
MARKS = {"Before": "#c62828", "After": "#17693f"}
# An outline stands this far off what changed, so that it hides none of it.
CLEARANCE = 6
BADGE = 11


def before_after(before: bytes, after: bytes, changes: Sequence[Claim]) -> bytes:
    """Wide figures go one above the other, and the rest side by side."""
    pictures = [on_white(decode(png)) for png in (before, after)]
    width, height = max(each.width for each in pictures), max(each.height for each in pictures)
    cell = width + MARGIN, height + HEADING + MARGIN
    step = (0, cell[1]) if width > 1.3 * height else (cell[0], 0)
    sheet = Image.new("RGB", (MARGIN + cell[0] + step[0], MARGIN // 2 + cell[1] + step[1]), PAPER)
    pen = ImageDraw.Draw(sheet)
    places = ([claim.before for claim in changes], [claim.after for claim in changes])
    for side, (title, picture, boxes) in enumerate(zip(MARKS, pictures, places, strict=True)):
        left, top = MARGIN + side * step[0], MARGIN // 2 + HEADING + side * step[1]
        pen.text((left, top - 14), title, INK, ImageFont.load_default(26), anchor="ls")
        sheet.paste(picture, (left, top))
        pen.rectangle((left - 1, top - 1, left + picture.width, top + picture.height), outline=FRAME)
        for number, fractions in enumerate(boxes, start=1):
            on_sheet = (box.scaled(*picture.size).shifted(left, top) for box in fractions)
            _mark(pen, on_sheet, str(number), MARKS[title])
    return png_bytes(sheet)


def _mark(pen: ImageDraw.ImageDraw, boxes: Iterable[Box], number: str, colour: str) -> None:
    for box in (each.grown(CLEARANCE) for each in boxes):
        pen.rounded_rectangle(box, CLEARANCE, outline=colour, width=2)
        centre = box.x0 - BADGE / 2, box.y0 - BADGE / 2
        pen.circle(centre, BADGE, colour)
        pen.text(centre, number, "white", ImageFont.load_default(15), anchor="mm")
