"""The kinds of edit. Each returns the changed diagram, the parts concerned, and any old and new text."""

import re
from dataclasses import dataclass, replace
from itertools import combinations

from tests.support.planted.compose import Author, Impossible, near, next_to, random_diagram
from tests.support.planted.layout import arrange
from tests.support.planted.model import FORMS, Diagram, moved
from tests.support.planted.tidy import faults, rerouted
from tests.support.planted.words import TOPICS

DIAGRAMS, TRIES = 300, 8
ACCENTS = ("#d62020", "#12903a", "#a020c0")
NUMBER = re.compile(r"^\d+(?=\. )")
DISTINCT = 30  # of 255, in one channel: nobody takes two such fills for the same
_KINDS = {}


@dataclass(frozen=True)
class Expected:
    kind: str
    type: str
    old_text: str | None
    new_text: str | None
    subjects: tuple
    ids: tuple = ()  # of the parts concerned, before or after


@dataclass(frozen=True)
class Planted:
    before: Diagram
    after: Diagram
    edits: list


def plant(seed, kinds):
    """A pair that differs by one edit of each of `kinds`, in that order, and by their consequences."""
    if unknown := set(kinds) - set(_KINDS):
        raise ValueError(f"no such kind of edit: {sorted(unknown)}. Choose from {KINDS}.")
    wanted = frozenset([*(_KINDS[kind][2] for kind in kinds), "large" if len(kinds) > 2 else None]) - {None}
    for attempt in range(DIAGRAMS):
        d = random_diagram(f"{seed}/{attempt}" if attempt else seed, wanted)
        author = Author(f"plant {seed} {attempt} {list(kinds)}", d)
        try:
            crooked = [_crooked(d, author) for _ in range(list(kinds).count("align"))]
            before = after = arrange(d.put(*crooked)) if crooked else d
            if faults(before):
                continue
            edits = {}
            # The kinds that need most of the diagram are defined first, and choose first.
            for index, kind in sorted(enumerate(kinds), key=lambda pair: KINDS.index(pair[1])):
                after, edits[index] = _apply(after, author, kind)
        except Impossible:
            continue
        return Planted(before, after, [edits[index] for index in range(len(kinds))])
    raise ValueError(f"no diagram takes all of {list(kinds)}. Ask for fewer edits.")


def _apply(d, author, kind):
    make, type, _ = _KINDS[kind]
    for _ in range(TRIES):
        try:
            after, parts, old, new = make(d, author)
        except Impossible:
            continue
        if not faults(after := arrange(after)) and not rerouted(d, after):
            ids = tuple(dict.fromkeys(id for part in parts for id in (part.id, *part.of)))
            author.taken.update(ids)
            known = after.put(*d.parts)
            subjects = tuple(known[id].label for id in ids if known[id].text and known[id].kind != "edge")
            return after, Expected(kind, type, old, new, subjects, ids)
    raise Impossible


def kind(type, needs=None):
    return lambda make: _KINDS.setdefault(make.__name__, (make, type, needs))[0]


def in_line(d, node, axis):
    """The nodes of its column (0) or row (1)."""
    return [other for other in d.all("node") if (other.panel, other.cell[axis]) == (node.panel, node.cell[axis])]


def out_of_line(d, author, nodes):
    node, axis = author.one((n, axis) for n in nodes for axis in (0, 1) if len(in_line(d, n, axis)) > 2)
    shift = author.choice([-1, 1]) * author.randint(16, 22)
    return replace(node, nudge=(0, shift) if axis else (shift, 0))


def _crooked(d, author):
    return out_of_line(d, author, author.free(d, "node"))


def unattached(d, nodes):
    """Those with no label, picture or group, and only plain edges to other nodes."""
    busy = [part for part in d.parts if part.kind != "edge" or part.text or d[part.source].kind != "node"]
    return [node for node in nodes if all(node.id not in part.of for part in busy)]


def _neighbours(d, *nodes):
    own = [node.id for node in nodes]
    return [d[id] for node in nodes for edge in d.edges_at(node) for id in edge.of if id not in own]


def _differ(*fills):
    a, b = (bytes.fromhex(fill.replace("none", "#ffffff")[1:]) for fill in fills)
    return any(abs(p - q) >= DISTINCT for p, q in zip(a, b, strict=True))


def _fresh_fill(d, author, node):
    return author.one(fill for fill, _ in d.spare if _differ(fill, node.fill))


def _added(d, part):
    return d.put(part), [part], None, part.label or None


def _removed(d, part):
    return d.without(part), [part], part.label or None, None


def _changed(d, part, **fields):
    return d.change(part, **fields), [part], None, None


@kind("remove_element", "panels")
def remove_panel(d, author):
    caption = author.one(caption for caption in d.all("caption") if caption.panel)
    parts = [caption, *(part for part in d.parts if part.panel)]
    return d.without(*parts), parts, caption.label, None


@kind("relabel", "numbers")
def renumber(d, author):
    old, step = [node for node in d.all("node") if NUMBER.match(node.text)], author.choice([-1, 1, 2])
    first = author.one(node for node in old[:1] if node.id not in author.taken)
    new = [replace(node, text=NUMBER.sub(lambda match: str(int(match[0]) + step), node.text)) for node in old]
    return d.put(*new), old, first.label, new[0].label


@kind("restyle")
def restyle_class(d, author):
    free = author.free(d, "node")
    classes = ([node for node in d.all("node") if node.fill == one.fill != "none"] for one in free)
    nodes = author.one(nodes for nodes in classes if len(nodes) > 1 and all(node in free for node in nodes))
    fill = _fresh_fill(d, author, nodes[0])
    after = d.put(*(replace(node, fill=fill) for node in nodes))
    return replace(after, spare=tuple(look for look in d.spare if look[0] != fill)), nodes, None, None


@kind("layout")
def align(d, author):
    return _changed(d, author.one(node for node in author.free(d, "node") if any(node.nudge)), nudge=(0, 0))


@kind("remove_element", "brace")
def remove_brace(d, author):
    return _removed(d, author.one(author.free(d, "brace")))


@kind("remove_element", "label")
def remove_label(d, author):
    return _removed(d, author.one(author.free(d, "label")))


@kind("remove_element", "picture")
def remove_picture(d, author):
    return _removed(d, author.one(picture for picture in author.free(d, "picture") if picture.of))


@kind("move")
def move(d, author):
    """A frame with its nodes, or a node, goes to another side of a node that it is joined to."""
    free = author.free(d, "node")
    frames = [frame for frame in author.free(d, "frame") if author.random() < 0.8]
    lone = [node for node in unattached(d, free) if len(d.edges_at(node)) == 1]
    moving = author.one(frames or lone)
    nodes = [d[id] for id in moving.of] or [moving]
    anchor = author.one(node for node in _neighbours(d, *nodes) if node in free)
    if frames:
        axis = 1 - d.flow
        lane = author.one({node.cell[axis] for node in nodes} - {anchor.cell[axis]})
        by = 2 * (anchor.cell[axis] - lane)
        step = (0, by) if axis else (by, 0)
    else:
        away = [moving.cell[axis] - anchor.cell[axis] for axis in (0, 1)]
        cells = [c for c in next_to(anchor.cell) if sum((c[i] - anchor.cell[i]) * away[i] for i in (0, 1)) <= 0]
        step = moved(author.vacant(d, moving.panel, cells), -moving.cell[0], -moving.cell[1])
    return d.put(*(replace(node, cell=moved(node.cell, *step)) for node in nodes)), [moving, anchor], None, None


def _unlike(d, author):
    """Pairs of nodes that differ in look, so that a box which moved can be told from a label which did."""
    pairs = combinations(author.free(d, "node"), 2)
    return [(a, b) for a, b in pairs if a.panel == b.panel and _differ(a.fill, b.fill)]


@kind("layout")
def reorder(d, author):
    """Two branches from one node trade places, and keep their edges."""
    pairs = [(a, b) for a, b in _unlike(d, author) if a.cell[d.flow] == b.cell[d.flow] and not d.joined(a, b)]
    a, b = author.one((a, b) for a, b in pairs if set(_neighbours(d, a)) & set(_neighbours(d, b)))
    return d.change(a, cell=b.cell).change(b, cell=a.cell), [a, b], None, None


@kind("relabel")
def swap(d, author):
    a, b = author.one(_unlike(d, author))
    return d.change(a, text=b.text).change(b, text=a.text), [a, b], a.label, b.label


@kind("add_element")
def add_frame(d, author):
    return _added(d, author.frame(d))


@kind("add_element")
def add_brace(d, author):
    return _added(d, author.brace(d))


def _plain_edges(d, author):
    return [edge for edge in author.free(d, "edge") if not edge.text]


def _spare_at(d, id):
    """Whether the node would still be joined to something with one edge fewer."""
    return len(d.edges_at(d[id])) > 1


@kind("remove_element")
def remove_node(d, author):
    free = author.free(d, "node")
    nodes = [n for n in unattached(d, free) if all(o in free and _spare_at(d, o.id) for o in _neighbours(d, n))]
    node = author.one(node for node in nodes if len(d.edges_at(node)) == 1 or node.cell[1 - d.flow])
    return d.without(node), [node, *d.edges_at(node)], node.label, None


@kind("add_element")
def insert(d, author):
    edges = [(edge, d[edge.source], d[edge.target]) for edge in _plain_edges(d, author) if edge.course == "direct"]
    edge, a, b = author.one((e, a, b) for e, a, b in edges if b.cell in next_to(a.cell) and e.heads == 1)
    node = author.node(d, author.choice([a, b]), tuple((p + q) / 2 for p, q in zip(a.cell, b.cell, strict=True)))
    groups = [replace(g, of=(*g.of, node.id)) for g in d.all("frame", "brace") if a.id in g.of and b.id in g.of]
    after = d.change(edge, target=node.id).put(*groups, node, replace(edge, id=author.id(), source=node.id))
    return after, [node, edge, after.parts[-1]], None, node.label


@kind("add_element")
def duplicate(d, author):
    node = author.one(node for node in unattached(d, author.free(d, "node")) if len(d.edges_at(node)) < 3)
    cells = [cell for cell in next_to(node.cell) if cell[d.flow] == node.cell[d.flow]]
    copy = replace(node, id=author.id(), cell=author.vacant(d, node.panel, cells))
    edges = [
        replace(edge, id=author.id(), **{"source" if edge.source == node.id else "target": copy.id})
        for edge in d.edges_at(node)
    ]
    if author.taken.intersection(id for edge in edges for id in edge.of):
        raise Impossible
    return d.put(copy, *edges), [node, copy, *edges], None, node.label


@kind("add_element")
def add_node(d, author):
    anchor = author.one(author.free(d, "node"))
    like = author.choice([node for node in d.all("node") if node.fill == anchor.fill and node.id not in author.taken])
    node = author.node(d, replace(like, panel=anchor.panel), author.vacant(d, anchor.panel, next_to(anchor.cell)))
    edge = author.edge(d, *sorted([anchor, node], key=lambda end: (end.cell[d.flow], author.random())))
    return d.put(node, edge), [node, edge], None, node.label


@kind("connection")
def reconnect(d, author):
    edge = author.one(edge for edge in _plain_edges(d, author) if _spare_at(d, edge.target) and edge.heads == 1)
    source = d[edge.source]
    new = author.one(n for n in author.free(d, "node") if near(source, n) and not d.joined(source, n))
    return d.without(edge).change(edge, target=new.id), [edge, new], None, None


@kind("connection")
def disconnect(d, author):
    return _removed(d, author.one(edge for edge in _plain_edges(d, author) if all(_spare_at(d, id) for id in edge.of)))


@kind("connection")
def connect(d, author):
    return _added(d, author.link(d))


@kind("connection")
def reverse(d, author):
    edge = author.one(edge for edge in author.free(d, "edge") if edge.heads == 1)
    return _changed(d, edge, source=edge.target, target=edge.source)


@kind("restyle")
def restyle_edge(d, author):
    edge = author.one(author.free(d, "edge"))
    return _changed(d, edge, **author.choice([{"dashed": not edge.dashed}, {"outline": author.choice(ACCENTS)}]))


@kind("add_element")
def add_label(d, author):
    return _added(d, author.label(d))


@kind("add_element")
def place_picture(d, author):
    return _added(d, author.picture(d))


@kind("layout")
def resize(d, author):
    return _changed(d, author.one(author.free(d, "node")), stretch=author.choice([(1.5, 1.5), (1.7, 1), (1, 1.9)]))


def other_form(node, author):
    """One that nobody would take for the node's own."""
    alike = FORMS[:2] if node.form in FORMS[:2] else [node.form]
    return author.choice([form for form in FORMS if form not in alike])


@kind("restyle")
def restyle_node(d, author):
    node = author.one(author.free(d, "node"))
    looks = {"fill": _fresh_fill(d, author, node), "outline": author.choice(ACCENTS), "form": other_form(node, author)}
    # A coloured outline is too like the accents for a new one to show.
    name = author.choice([name for name in looks if name != "outline" or node.outline == "#222222"])
    after = replace(d, spare=tuple(look for look in d.spare if look[0] != looks[name]))
    return _changed(after, node, **{name: looks[name]})


@kind("restyle")
def restyle_text(d, author):
    part = author.one(author.free(d, "node", "label"))
    ink = "#ffe45c" if part.ink == "#ffffff" else author.choice(ACCENTS)
    return _changed(d, part, **author.choice([{"bold": True}, {"ink": ink}]))


@kind("relabel")
def relabel(d, author):
    """It may hit one of two like labels."""
    parts = [part for part in d.all("node", "title", "frame") if part.id not in author.taken]
    part = author.one(part for part in parts if not NUMBER.match(part.text))
    new = replace(part, text=author.word(d, TOPICS[d.topic][["title", "frame", "node"].index(part.kind)]))
    return d.put(new), [replace(part, of=())], part.label, new.label


KINDS = tuple(_KINDS)
