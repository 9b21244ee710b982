"""A task's supplied pictures, as a model is shown them."""

from scidiagedit.core.pictures import decode, on_white, open_picture, png_bytes
from scidiagedit.editors.protocol import EditRequest
from scidiagedit.llm.messages import Part
from scidiagedit.llm.prompts import Prompts

PROMPTS = Prompts("scidiagedit.editors")
# A model only has to recognise the picture, and pays by its area.
LONGEST_SIDE = 768


def preview(data: bytes) -> bytes:
    """A PNG on white."""
    picture = on_white(decode(data))
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return png_bytes(picture)


def supplied_parts(request: EditRequest, *, shown: bool) -> list[Part]:
    """For each picture, its name, its size and how to place it; and if `shown`, the picture."""
    parts: list[Part] = []
    for name in request.supplied:
        data = request.figure.panels[name]
        width, height = open_picture(data).size
        parts.append(PROMPTS.fill("supplied", picture=name, width=str(width), height=str(height)))
        parts += [preview(data)] if shown else []
    return parts


def supplied_notes(request: EditRequest) -> list[str]:
    """For a model that is sent the pictures after the figure, with no text between them."""
    numbered = enumerate(request.supplied, start=2)
    return [PROMPTS.fill("supplied_image", number=str(number), picture=name) for number, name in numbered]
