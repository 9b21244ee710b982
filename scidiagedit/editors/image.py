"""The paper's raster baseline: an image model edits the picture, padded to a size that it takes and cropped back."""

import math
import re
from dataclasses import dataclass

from PIL import Image

from scidiagedit.core.errors import UserError
from scidiagedit.core.pictures import decode, on_white, png_bytes
from scidiagedit.editors.prompted import Prompted
from scidiagedit.editors.protocol import EditRequest
from scidiagedit.editors.supplied import preview, supplied_notes
from scidiagedit.llm.calls import LIKELY_TOKENS_PER_MEGAPIXEL
from scidiagedit.llm.messages import likely_tokens
from scidiagedit.llm.model import Model
from scidiagedit.llm.usage import Usage

Size = tuple[int, int]

# What `images.edit` allows: sides in steps of 16, no more than 3 to 1, and an area within limits.
STEP = 16
WIDEST = 3
LEAST_PIXELS = 655_360
# At this length a square is still within the greatest area, of 8,294,400 pixels.
LONGEST_SIDE = 2880


def legal_size(size: Size) -> Size:
    """The smallest allowed canvas that is as near as can be to the picture's shape."""
    width, height = max(size[0], size[1] / WIDEST), max(size[1], size[0] / WIDEST)
    scale = min(max(1, math.sqrt(LEAST_PIXELS / (width * height))), LONGEST_SIDE / max(width, height))
    across, down = (min(math.ceil(side * scale / STEP), LONGEST_SIDE // STEP) for side in (width, height))
    return STEP * max(across, math.ceil(down / WIDEST)), STEP * max(down, math.ceil(across / WIDEST))


@dataclass(frozen=True)
class Padding:
    """A picture, as large as fits, in the middle of a white canvas."""

    picture: Size
    canvas: Size

    @property
    def box(self) -> tuple[int, int, int, int]:
        scale = min(outer / inner for outer, inner in zip(self.canvas, self.picture, strict=True))
        width, height = (max(1, round(side * scale)) for side in self.picture)
        left, top = (self.canvas[0] - width) // 2, (self.canvas[1] - height) // 2
        return left, top, left + width, top + height

    def add(self, picture: Image.Image) -> Image.Image:
        left, top, right, bottom = self.box
        canvas = Image.new("RGB", self.canvas, "white")
        canvas.paste(picture.resize((right - left, bottom - top), Image.Resampling.LANCZOS), (left, top))
        return canvas

    def remove(self, padded: Image.Image) -> Image.Image:
        """A server may answer at another size than was asked for."""
        return padded.resize(self.canvas, Image.Resampling.LANCZOS).crop(self.box)


class ImageModel(Prompted):
    """The model option `size` fixes the canvas, for a model that takes only a few sizes."""

    def __init__(self, model: Model) -> None:
        super().__init__("image", model)
        self._canvas: Size | None = None
        if size := model.settings.parameters.get("size"):
            if not (sides := re.fullmatch(r"([1-9]\d{1,3})x([1-9]\d{1,3})", str(size))):
                raise UserError(f"the image editor cannot pad to the size {size}. Give one like 1536x1024, or none.")
            self._canvas = int(sides[1]), int(sides[2])

    def ask(self, model: Model, request: EditRequest) -> tuple[bytes, str]:
        padding, padded = self._padded(request)
        prompt, supplied = self._asked(request)
        edited = model.edit_image(padded, prompt, size=padding.canvas, references=supplied)
        return png_bytes(padding.remove(on_white(decode(edited)))), ""

    def estimate(self, request: EditRequest) -> Usage:
        padding, padded = self._padded(request)
        drawn = round(math.prod(padding.canvas) / 1e6 * LIKELY_TOKENS_PER_MEGAPIXEL)
        prompt, supplied = self._asked(request)
        return self.one_call(likely_tokens([padded, prompt, *supplied]), drawn)

    def _asked(self, request: EditRequest) -> tuple[str, list[bytes]]:
        """The prompt, and the pictures that are sent after the figure."""
        pictures = [preview(request.figure.panels[name]) for name in request.supplied]
        return "\n\n".join([self.prompt + request.instruction, *supplied_notes(request)]), pictures

    def _padded(self, request: EditRequest) -> tuple[Padding, bytes]:
        picture = on_white(request.image)
        padding = Padding(picture.size, self._canvas or legal_size(picture.size))
        return padding, png_bytes(padding.add(picture))
