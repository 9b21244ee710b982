"""What an editor might hand in for the diagram after: one with a defect, or one that differs fairly."""

import re
from dataclasses import replace
from itertools import permutations

import numpy as np
import shapely

from tests.support.planted.compose import Author, Impossible
from tests.support.planted.edits import in_line, other_form, out_of_line, unattached
from tests.support.planted.layout import arrange
from tests.support.planted.model import SIDES, Item, around
from tests.support.planted.tidy import faults

TRIES = 6
LOOSE = 15  # an arrow that ends this far from everything points at nothing


class _Editor(Author):
    def __init__(self, seed, planted):
        super().__init__(seed, planted.before)
        self.before, self.d = planted.before, planted.after
        self.edited = {id for edit in planted.edits for id in edit.ids}
        self.old = {part.id: part for part in self.past}

    def new(self, *kinds):
        return [part for part in self.d.all(*kinds) if part.id not in self.old]

    def changed(self, field, *kinds):
        """Parts that are new, or whose `field` an edit changed."""
        return [p for p in self.d.all(*kinds) if getattr(self.old.get(p.id), field, None) != getattr(p, field)]

    def victim(self, parts):
        """One that an edit touched, if there is one."""
        parts = list(parts)
        return self.one([part for part in parts if part.id in self.edited] or parts)

    def arrow(self):
        """One whose head no other arrow shares."""
        edges = self.d.all("edge")
        tips = [(edge, shapely.Point(edge.points[-1])) for edge in edges if edge.heads == 1]
        return self.victim(edge for edge, tip in tips if sum(tip.dwithin(other.shape, 2) for other in edges) == 1)

    def written(self):
        return self.one(part for part in self.changed("text", "node", "label", "frame", "brace", "title"))


class _Sloppy(_Editor):
    def wrong_form(self):
        node = self.one(self.changed("form", "node"))
        return arrange(self.d.change(node, form=other_form(node, self)))

    def wrong_colour(self):
        return self.d.change(self.victim(self.changed("fill", "node") or self.d.all("node")), fill="#8a8a8a")

    def wrong_dashes(self):
        edge = self.victim(self.d.all("edge"))
        return self.d.change(edge, dashed=not edge.dashed)

    def lost_head(self):
        return self.d.change(self.arrow(), heads=0)

    def reversed_arrow(self):
        edge = self.arrow()
        return self.d.change(edge, source=edge.target, target=edge.source, points=edge.points[::-1])

    def arrow_left_behind(self):
        cells = {part.id: part.cell for part in self.d.all("node")}
        stayed = {node.id for node in self.before.all("node") if cells.get(node.id) == node.cell}
        edges = [edge for edge in self.before.all("edge") if self.before[edge.source].kind == "node"]
        edge, end = self.one((e, i) for e in edges for i in (0, -1) if stayed & set(e.of) == {e.of[i]})
        edge = edge.shifted(*np.subtract(self.d[edge.of[end]].at, self.old[edge.of[end]].at).tolist())
        tip = shapely.Point(edge.points[-1 - end])
        if any(tip.dwithin(part.shape, LOOSE) for part in self.d.all("node", "picture")):
            raise Impossible
        # The editor kept the room that the box took, so the arrow stays on the canvas.
        x, y = (max(0, round(LOOSE - low)) for low in edge.shape.bounds[:2])
        canvas = np.maximum(self.d.canvas, np.add(edge.shape.bounds[2:], LOOSE)) + np.array([x, y])
        parts = tuple(part.shifted(x, y) for part in self.d.put(edge).parts)
        return replace(self.d, parts=parts, canvas=tuple(map(round, canvas)))

    def overflow(self):
        node = self.victim(node for node in self.d.all("node") if node.text_size[0] > 45 and node.ink != "#ffffff")
        share = 0.72 * node.text_size[0] / (node.box[2] - node.box[0])
        return arrange(replace(self.d, margin=24).change(node, stretch=(share * node.stretch[0], node.stretch[1])))

    def line_through_label(self):
        """An arrow overshoots, through the label of its box."""
        edge = self.victim(e for e in self.d.all("edge") if not e.curved and self.d[e.target].kind == "node")
        node = self.d[edge.target]
        heading = np.subtract(node.at, edge.points[-1])
        tip = node.at + heading / max(abs(heading) / node.text_size) / 2
        return self.d.change(edge, points=(*edge.points[:-1], tuple(tip.tolist())))

    def covered_label(self):
        labels = self.d.all("label")
        label = self.victim(label for label in labels if self.d[label.of[0]].fill != "none")
        node = self.d[label.of[0]]
        rim = np.add(node.at, np.multiply(SIDES[label.side], np.subtract(node.box[2:], node.at) + 1))
        return self.d.put(label.shifted(*(rim - label.at).tolist()))

    def collision(self):
        pairs = [
            (a, b) for a, b in permutations(self.d.all("node"), 2) if a.panel == b.panel and not self.d.joined(a, b)
        ]
        node = self.victim(a for a, _ in pairs)
        other = min((b for a, b in pairs if a is node), key=lambda b: b.shape.distance(node.shape))
        start, end = np.array(shapely.shortest_line(node.shape, other.shape).coords)
        nudge = (end - start) * (1 + 10 / np.hypot(*(end - start)))
        return arrange(self.d.change(node, nudge=tuple(nudge.tolist())))

    def out_of_line(self):
        nodes = self.d.all("node")
        return arrange(self.d.put(out_of_line(self.d, self, self.choice([self.new("node") or nodes, nodes]))))

    def odd_size(self):
        part = self.written()
        return self.d.change(part, size=part.size * 0.6)

    def odd_font(self):
        return arrange(self.d.change(self.written(), odd_font=True))

    def stray_object(self):
        used = shapely.union_all([area for part in self.d.parts for area in (part.shape, part.text_area)])
        places = [tuple(self.uniform(20, side - 20) for side in self.d.canvas) for _ in range(30)]
        at = self.one(at for at in places if used.distance(shapely.Point(at)) > 28)
        return self.d.put(Item(id="stray", fill=self.one(self.d.spare)[0], at=at, box=around(at, (30, 22))))

    def lost_object(self):
        parts = [*unattached(self.d, self.d.all("node")), *self.d.all("label", "picture", "brace", "edge", "title")]
        return self.d.without(self.one(part for part in parts if part.id not in self.edited))

    def typo(self):
        part = self.one(self.changed("text", "node", "label", "frame", "brace", "title") or self.d.all("node"))
        at = self.one(match.start() for match in re.finditer(r"(?<=\w)([a-zA-Z])(?!\1)[a-zA-Z]", part.text))
        return self.d.change(part, text=part.text[:at] + part.text[at + 1] + part.text[at] + part.text[at + 2 :])


class _Fair(_Editor):
    def other_route(self):
        route = self.choice(["straight", "elbow", "curved"])
        after = arrange(self.d.put(*(replace(edge, route=route) for edge in self.d.all("edge"))))
        self.one(e for e in after.all("edge") if (e.curved, e.course) != (self.d[e.id].curved, self.d[e.id].course))
        return after

    def nearby_place(self):
        """A node moves only where that takes it out of no row or column."""
        steps = [
            (p, np.multiply(SIDES[p.side], 5) + np.multiply(SIDES[p.side][::-1], 8))
            for p in self.new("label", "picture")
        ]
        steps += [
            (n, np.eye(2)[i] * self.choice([-12, 12]))
            for n in self.new("node")
            for i in (0, 1)
            if in_line(self.d, n, i) == [n]
        ]
        part, step = self.one(steps)
        return arrange(self.d.change(part, nudge=tuple(step.tolist())))

    def wider_spacing(self):
        return arrange(replace(self.d, gap=self.d.gap * self.uniform(1.3, 1.6)))

    def other_font(self):
        return replace(self.d, font=1)

    def close_colour(self):
        nodes = [node for node in self.changed("fill", "node") if node.fill != "none"]
        fill = self.one(nodes).fill
        close = "#" + bytes(max(0, part - self.randint(3, 8)) for part in bytes.fromhex(fill[1:])).hex()
        return self.d.put(*(replace(node, fill=close) for node in nodes if node.fill == fill))

    def blank_margin(self):
        return arrange(replace(self.d, margin=self.randint(40, 80)))

    def other_scale(self):
        return replace(self.d, scale=self.choice([0.6, 0.8, 1.5, 2]))


DEFECTS, VARIATIONS = (tuple(name for name in vars(editor) if name[0] != "_") for editor in (_Sloppy, _Fair))


def spoil(planted, seed, defect):
    """The diagram after with one of DEFECTS, or None if it has no place for it."""
    return next(_attempts(_Sloppy(f"{defect} {seed}", planted), defect), None)


def vary(planted, seed, variation):
    """The diagram after with one of VARIATIONS, still tidy, or None if it has no place for it."""
    return next((d for d in _attempts(_Fair(f"{variation} {seed}", planted), variation) if not faults(d)), None)


def _attempts(editor, name):
    for _ in range(TRIES):
        try:
            yield getattr(editor, name)()
        except Impossible:
            continue
