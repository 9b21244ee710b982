"""An invented task whose author added a picture."""

from dataclasses import replace

from scidiagedit.svg.figure import Figure
from tests.support.plain_tasks import plain_task, png

NAME = "picture-1.png"
PICTURE = png("#00c000", (64, 48))
INSTRUCTION = f"Put the supplied picture `{NAME}` beside the label."


def placed(svg, href=NAME):
    return svg.replace("</svg>", f'<image href="{href}" x="100" y="0" width="80" height="60"/></svg>')


def supplied_task(number=1, picture=PICTURE, name=NAME, **provenance):
    task = plain_task(number, split="test", **provenance)
    panels = {**task.input.panels, name: picture}
    return replace(
        task,
        input=Figure(task.input.svg, panels),
        target=Figure.from_svg(placed(task.input.svg), panels),
        annotation=task.annotation.model_copy(update={"instruction": INSTRUCTION, "supplied": (name,)}),
    )
