"""Draw docs/demo.png from the demo's dataset: python tools/make_readme_picture.py demo-output/dataset"""

import base64
import sys
import textwrap
from html import escape
from pathlib import Path

from scidiagedit import Dataset, Figure
from scidiagedit.core.pictures import decode
from scidiagedit.svg.render import render_png

TASK = "0000.00001_figures_retrieval_1_2"
WIDTH, MARGIN, LEADING = 700, 24, 28


def main():
    task = next(task for task in Dataset.open(sys.argv[1]).tasks("all") if task.task_id == TASK)
    size = decode(task.target_image).size
    height = WIDTH * size[1] / size[0]
    parts = []
    for column, (title, png) in enumerate((("Input", task.input_image), ("The author's revision", task.target_image))):
        place = f'x="{MARGIN + column * (WIDTH + MARGIN)}"'
        frame = f'{place} y="50" width="{WIDTH}" height="{height}"'
        parts += [
            f'<text {place} y="36" font-weight="bold">{title} (an invented paper)</text>',
            f'<image {frame} href="data:image/png;base64,{base64.b64encode(png).decode()}"/>',
            f'<rect {frame} fill="none" stroke="#c8ccd2"/>',
        ]
    lines = textwrap.wrap(f"Instruction: {task.annotation.instruction}", 150)
    parts += [f'<text x="{MARGIN}" y="{height + 90 + LEADING * n}">{escape(x)}</text>' for n, x in enumerate(lines)]
    view = f"0 0 {2 * WIDTH + 3 * MARGIN} {height + 86 + LEADING * len(lines)}"
    root = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" font-family="Arial" font-size="20">'
    picture = render_png(Figure.from_svg(f"{root}{''.join(parts)}</svg>"), 1600)
    (Path(__file__).parents[1] / "docs" / "demo.png").write_bytes(picture)


if __name__ == "__main__":
    main()
