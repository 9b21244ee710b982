"""A tree with outlined text, drawn by CairoSVG, which also says where each run of that text falls on the page."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

import pymupdf
from cairosvg.colors import color
from cairosvg.parser import Tree
from cairosvg.surface import PDFSurface
from fontTools.misc.transform import Transform

from scidiagedit.svg.glyphs import RUN, Placed
from scidiagedit.svg.pdf_text import Run

DPI = 96


def draw_page(
    svg: bytes, glyphs: Sequence[Sequence[Placed]], as_outlines: Callable[[Run], bool]
) -> tuple[pymupdf.Document, list[Run]]:
    """Only the runs that `as_outlines` chooses are drawn. `glyphs` is from `outline_text`."""
    runs: list[Run] = []

    class Surface(PDFSurface):  # type: ignore[misc]
        opacity = 1.0

        def draw(self, node: Any) -> None:
            outer = self.opacity
            self.opacity *= float(node.get("opacity", 1))
            # While it follows a clipping path, it paints nothing.
            if RUN in node and self.stroke_and_fill and node.get("visibility", "visible") == "visible":
                number = int(node[RUN])
                fill = node.get("fill", "black")
                is_plain = "url(" not in fill and node.get("stroke", "none") == "none"
                paint = color(fill, self.opacity * float(node.get("fill-opacity", 1))) if is_plain else None
                runs.append(Run(number, glyphs[number], Transform(*self.context.get_matrix().as_tuple()), paint))
                if as_outlines(runs[-1]):
                    super().draw(node)
            else:
                super().draw(node)
            self.opacity = outer

    tree, pdf = Tree(bytestring=svg), io.BytesIO()
    Surface(tree, pdf, DPI, background_color=tree.get("background-color")).finish()
    # A span's own paths are drawn after those of the spans in it. Text that is used again comes after its first use.
    uses: dict[int, Iterator[int]] = defaultdict(count)
    return pymupdf.open(stream=pdf.getvalue()), sorted(runs, key=lambda run: (next(uses[run.number]), run.number))
