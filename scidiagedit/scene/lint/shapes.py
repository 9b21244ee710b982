"""Labels that spill out of their boxes, and arrows that point at nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import clusters
from scidiagedit.scene import faults
from scidiagedit.scene.lint.lettering import furthest_beyond
from scidiagedit.scene.lint.page import Finding, Page, named
from scidiagedit.scene.lint.texts import Text
from scidiagedit.scene.objects import Label, Line


def overflowing_labels(page: Page) -> Iterator[Finding]:
    texts = {text.id: text for text in page.texts if not text.clipped}
    for fault in faults.overflows(page.scene, _whole_labels([_in_full(label, texts) for label in page.scene.labels])):
        label, node = fault.things
        if fault.amount >= 1 and isinstance(label, Label) and node.ids:
            side, beyond = furthest_beyond(label.box, node.box)
            wording = texts[label.ids[0]].wording if label.ids[0] in texts else label.text
            message = (
                f"{named(wording, label.ids[0])} runs {page.units(beyond) + ' ' if beyond > 0 else ''}past the {side} "
                f"edge of its box ({node.ids[0]}). Enlarge the box, or wrap, move or shrink the text."
            )
            yield page.finding("overflow", (*label.ids, node.ids[0]), message, label.box)


def loose_arrows(page: Page) -> Iterator[Finding]:
    leaving = (
        faults.Fault("loose_arrow", (edge,), Box(*edge.route[-1], *edge.route[-1]).grown(page.scene.em), 1)
        for edge in page.scene.edges
        if not page.scene.canvas.holds(edge.route[-1]) and not page.headed.isdisjoint(edge.ids)
    )
    for fault in (*faults.loose_arrows(page.scene), *leaving):
        for name in fault.things[0].ids[:1]:
            message = (
                f"The arrow {name} ends at {page.place(fault.box.centre)}, where there is nothing. "
                "Extend it to its target, or remove it."
            )
            yield page.finding("loose_arrow", (name,), message, fault.box)


def _in_full(label: Label, texts: Mapping[str, Text]) -> Label:
    """The scene holds what can be seen, and white letters that leave a dark box cannot."""

    def grown(line: Line) -> Line:
        box = line.box
        letters = [Box.around(each.corners) for name in line.ids if name in texts for each in texts[name].letters]
        row = [letter for letter in letters if box.y0 < letter.centre[1] < box.y1 and not line.angle]
        for letter in sorted(row, key=line.box.gap):
            box = (
                box._replace(x0=min(box.x0, letter.x0), x1=max(box.x1, letter.x1))
                if box.gap(letter) < line.size
                else box
            )
        return replace(line, box=box)

    return Label(tuple(map(grown, label.lines)))


def _whole_labels(labels: Sequence[Label]) -> list[Label]:
    """The scene parts lines that the edge of a box runs between. Those of one element are put together again."""
    links = [
        (i, j)
        for i, j in pairwise(sorted(range(len(labels)), key=lambda index: labels[index].ids))
        if labels[i].ids == labels[j].ids and labels[i].box.gap(labels[j].box) < labels[i].size
    ]
    return [Label(tuple(line for i in group for line in labels[i].lines)) for group in clusters(len(labels), links)]
