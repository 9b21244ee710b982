"""Draw docs/demo.png from the demo's dataset: python tools/make_readme_picture.py demo-output/dataset"""

import base64
import sys
import textwrap
from html import escape
from pathlib import Path

from scidiagedit import Dataset, EditRequest, Figure, score
from scidiagedit.core.pictures import decode
from scidiagedit.pipeline import sloppy
from scidiagedit.svg.render import render_png

TASK = "0000.00001_figures_retrieval_1_2"
WIDTH, MARGIN, LEADING = 700, 24, 28


def lines(texts, x, y):
    return [f'<text x="{x}" y="{y + LEADING * n}">{escape(text)}</text>' for n, text in enumerate(texts)]


def main():
    task = next(task for task in Dataset.open(sys.argv[1]).tasks("all") if task.task_id == TASK)
    output = sloppy.edit(EditRequest(task.task_id, task.input, task.annotation.instruction, task.input_image))
    scored = score(task, output)
    size = decode(task.target_image).size
    height = WIDTH * size[1] / size[0]
    second = height + 2 * MARGIN + 3 * LEADING + 30
    parts = []
    for x, y, title, png in (
        (MARGIN, 50, "Input (an invented paper)", task.input_image),
        (2 * MARGIN + WIDTH, 50, "The author's revision", task.target_image),
        (MARGIN, second + 50, "A sloppy editor's output", render_png(Figure.from_svg(output))),
    ):
        frame = f'x="{x}" y="{y}" width="{WIDTH}" height="{height}"'
        parts += [
            f'<text x="{x}" y="{y - 14}" font-weight="bold">{title}</text>',
            f'<image {frame} href="data:image/png;base64,{base64.b64encode(png).decode()}"/>',
            f'<rect {frame} fill="none" stroke="#c8ccd2"/>',
        ]
    parts += lines(textwrap.wrap(f"Instruction: {task.annotation.instruction}", 150), MARGIN, height + 90)
    notes = [f"verified {scored.verified:.2f}, preserved {scored.preserved:.2f}, solved {scored.solved:.0f}"]
    for finding in scored.findings:
        box = finding.first.box.scaled(WIDTH, height).shifted(MARGIN, second + 50).grown(4)
        place = f'x="{box.x0}" y="{box.y0}" width="{box.width}" height="{box.height}"'
        parts.append(f'<rect {place} fill="none" stroke="#d21c2c" stroke-width="1.5"/>')
        notes += textwrap.wrap(f"• Expected: {finding.expected} Found: {finding.found}", 76, subsequent_indent="\u2002")
    parts += lines(notes, 2 * MARGIN + WIDTH, second + 68)
    view = f"0 0 {2 * WIDTH + 3 * MARGIN} {second + 50 + max(height, LEADING * len(notes)) + MARGIN}"
    root = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" font-family="Arial" font-size="20">'
    picture = render_png(Figure.from_svg(f"{root}{''.join(parts)}</svg>"), 1600)
    (Path(__file__).parents[1] / "docs" / "demo.png").write_bytes(picture)


if __name__ == "__main__":
    main()
