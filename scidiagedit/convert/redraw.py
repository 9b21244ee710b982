"""The paper's route for a raster diagram: a model redraws it around crops of the original, with one repair round."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from scidiagedit.convert.conversion import Conversion
from scidiagedit.convert.from_svg import with_ids
from scidiagedit.convert.paths import meet
from scidiagedit.convert.photos import find_photos
from scidiagedit.core.errors import ItemError
from scidiagedit.core.pictures import decode, open_picture, png_bytes
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.fidelity import Fidelity, compare, wrong_pixels
from scidiagedit.geometry.masks import Mask, blots_in, spread
from scidiagedit.llm.failures import BadReply, Rejected
from scidiagedit.llm.messages import Message
from scidiagedit.llm.prompts import Prompts
from scidiagedit.ocr.read import OcrLine, read_text
from scidiagedit.svg.document import SVG, XLINK_HREF, parse, remove, serialize
from scidiagedit.svg.figure import Figure
from scidiagedit.svg.render import DEFAULT_SIZE, MAX_SIZE, render, render_warnings
from scidiagedit.svg.replies import svg_in
from scidiagedit.svg.units import length, view_box

if TYPE_CHECKING:
    from scidiagedit.llm.model import Model

Run = Callable[..., Any]
"""Calls a function with its arguments, perhaps in another process."""

# A model places things by eye, so pictures are compared at half size, which doubles the shift that is allowed.
REDUCTION = 2
# Past this share of the canvas, beyond the photographs that were found, crops are a copy and no redrawing.
MAX_EXTRA_CROPS = 0.25
SURE_READING = 0.9
MAX_LISTED = 12

_PROMPTS = Prompts("scidiagedit.convert")


class Drifted(ItemError):
    """The model's drawing cannot stand for the original."""


@dataclass(frozen=True)
class Original:
    figure: Figure
    picture: bytes
    size: tuple[int, int]
    photos: list[Box]
    lines: list[OcrLine]


@dataclass(frozen=True)
class Attempt:
    problems: list[str]
    picture: bytes | None = None
    conversion: Conversion | None = None


def redraw(figure: Figure, model: "Model", run: Run) -> Conversion:
    """Raises `Drifted` if the second attempt still differs from the original."""
    original: Original = run(study, figure)
    crop = '<image href="crop" x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{:.0f}"/>'
    prompt = _PROMPTS.fill(
        "redraw",
        width=str(original.size[0]),
        height=str(original.size[1]),
        panels="\n".join(crop.format(box.x0, box.y0, box.width, box.height) for box in original.photos) or "(none)",
        labels="\n".join(f"{line.text!r} at {_place(line.box)}" for line in original.lines) or "(nothing)",
    )
    question: list[str | bytes] = [prompt, original.picture]
    try:
        svg = model.ask(question, read=_svg_in)
        attempt: Attempt = run(assess, original, svg)
        if attempt.problems:
            repair = _PROMPTS.fill("repair", problems="\n".join(f"- {problem}" for problem in attempt.problems))
            history = [Message("user", question), Message("assistant", [svg])]
            svg = model.ask([repair, attempt.picture] if attempt.picture else [repair], read=_svg_in, history=history)
            attempt = run(assess, original, svg)
    except (BadReply, Rejected) as error:
        raise Drifted(str(error)) from None
    if attempt.problems or attempt.conversion is None:
        raise Drifted(attempt.problems[0])
    return attempt.conversion


def study(figure: Figure) -> Original:
    picture = render(figure)
    return Original(figure, png_bytes(picture), picture.size, find_photos(picture), read_text(picture))


def assess(original: Original, svg: str) -> Attempt:
    try:
        figure, crops = _with_crops(original, svg)
        got = render(figure)
    except ItemError as error:
        return Attempt([str(error)])
    wanted = decode(original.picture)
    drawn = read_text(got)
    # Text is compared by reading it, except where it cannot be read.
    ignore = _mask([line.box.grown(0.3 * line.height + 2) for line in (*original.lines, *drawn)], original.size)
    small = [picture.reduce(REDUCTION) for picture in (wanted, got.resize(wanted.size))]
    ignore = np.asarray(Image.fromarray(ignore).resize(small[0].size))
    fidelity = compare(small[0], small[1], ignore)
    problems = [*render_warnings(figure), *_text_problems(original.lines, drawn)]
    if not fidelity.ok:
        problems += _drawing_problems(wrong_pixels(small[0], small[1]) & ~ignore, fidelity)
    if (_mask(crops, original.size) & ~_mask(original.photos, original.size)).mean() > MAX_EXTRA_CROPS:
        problems.append("too much of the figure is cropped instead of drawn")
    kept = _words_kept([line for line in original.lines if not any(crop.contains(line.box) for crop in crops)], figure)
    return Attempt(problems, png_bytes(got), Conversion(figure, "redrawn", fidelity, kept))


def _svg_in(reply: str) -> str:
    if (svg := svg_in(reply)) is None:
        raise ValueError("it holds no whole <svg> element")
    return svg


def _place(box: Box) -> str:
    return "({:.0f}, {:.0f}, {:.0f}, {:.0f})".format(*box)


def _with_crops(original: Original, svg: str) -> tuple[Figure, list[Box]]:
    """Every `<image>` gets the original's pixels at its own place, whatever it asked for."""
    root, canvas = parse(svg), Box(0, 0, *original.size)
    if view_box(root) != canvas:
        raise ItemError(f'the viewBox must be "0 0 {canvas.x1} {canvas.y1}"')
    finest = max((max(open_picture(data).size) for data in original.figure.panels.values()), default=DEFAULT_SIZE)
    source = render(original.figure, min(finest, MAX_SIZE))
    zoom = source.width / canvas.width
    panels: dict[str, bytes] = {}
    crops = []
    for image in list(root.iter(f"{SVG}image")):
        x, y, width, height = (length(image.get(name)) or 0 for name in ("x", "y", "width", "height"))
        box = meet(Box(x, y, x + width, y + height), canvas)
        if box is None or min(box.width, box.height) * zoom < 2:
            remove(image)
            continue
        x0, y0, x1, y1 = (round(edge * zoom) for edge in box)
        name = f"panel-{len(panels) + 1}.png"
        panels[name] = png_bytes(source.crop((x0, y0, x1, y1)))
        crops.append(box)
        image.attrib.pop(XLINK_HREF, "")
        place = {"x": x0, "y": y0, "width": x1 - x0, "height": y1 - y0}
        image.attrib.update([("href", name), *((key, f"{value / zoom:.5g}") for key, value in place.items())])
    return with_ids(Figure.from_svg(serialize(root), panels)), crops


def _mask(boxes: list[Box], size: tuple[int, int]) -> Mask:
    mask = np.zeros(size[::-1], bool)
    for box in boxes:
        mask[box.pixels()] = True
    return mask


def _letters(text: str) -> str:
    # OCR cannot tell these apart.
    return re.sub(r"[\W_]", "", text).translate(str.maketrans("I1O", "ll0")).casefold()


def _text_problems(wanted: list[OcrLine], drawn: list[OcrLine]) -> list[str]:
    def absent(lines: list[OcrLine], others: list[OcrLine]) -> list[OcrLine]:
        def near(line: OcrLine) -> Counter[str]:
            reach = line.box.grown(line.height / 2)
            return Counter("".join(_letters(other.text) for other in others if other.box.overlap(reach)))

        sure = (line for line in lines if line.confidence >= SURE_READING and len(_letters(line.text)) > 1)
        return [line for line in sure if Counter(_letters(line.text)) - near(line)][:MAX_LISTED]

    missing = [
        f"{line.text!r} at {_place(line.box)} is missing, misspelt or misplaced" for line in absent(wanted, drawn)
    ]
    return missing + [f"{line.text!r} at {_place(line.box)} is not in the original" for line in absent(drawn, wanted)]


def _drawing_problems(wrong: Mask, fidelity: Fidelity) -> list[str]:
    largest = sorted(blots_in(spread(wrong, 2))[1], key=lambda blot: -blot.area)[:MAX_LISTED]
    boxes = (blot.box.scaled(REDUCTION, REDUCTION) for blot in largest)
    return [f"{fidelity.ink:.0%} of the drawing agrees; it differs at {', '.join(map(_place, boxes))}"]


def _words_kept(lines: list[OcrLine], figure: Figure) -> float | None:
    live = " ".join(_letters("".join(map(str, text.itertext()))) for text in parse(figure.svg).iter(f"{SVG}text"))
    words = [letters for line in lines for word in line.text.split() if len(letters := _letters(word)) > 1]
    return sum(word in live for word in words) / len(words) if words else None
