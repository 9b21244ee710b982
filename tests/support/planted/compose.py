"""Random tidy diagrams, and the additions that they are built up from."""

import colorsys
from dataclasses import replace
from functools import lru_cache
from itertools import count, pairwise, permutations
from random import Random

from tests.support.planted.layout import arrange
from tests.support.planted.model import FORMS, SIDES, Diagram, Edge, Item, moved
from tests.support.planted.tidy import crossings, faults, rerouted
from tests.support.planted.words import CAPTIONS, NOTES, ON_EDGES, TOPICS

HUES = (212, 24, 115, 275, 352, 52, 175)
CHANCES = {"panels": 0.2, "numbers": 0.1, "frame": 0.4, "brace": 0.25, "label": 0.5, "picture": 0.3, "loop": 0.4}
CHANCES["large"] = 0  # only when wanted, to leave room for several edits
CROSSED = 0.2  # the share of diagrams in which edges may cross
MAX_ASPECT = 5.5


class Impossible(Exception):
    """The diagram has nothing that suits."""


class Author(Random):
    """Makes additions beside the parts that are still free, in words that the diagram has never had."""

    def __init__(self, seed, diagram=None):
        super().__init__(seed)
        self.taken, self.prefix, self.ids = set(), "n" if diagram is None else "new", count()
        self.past = diagram.parts if diagram else ()

    def one(self, options):
        if not (options := list(options)):
            raise Impossible
        return self.choice(options)

    def id(self):
        return f"{self.prefix}{next(self.ids)}"

    def free(self, d, *kinds):
        """Parts that no edit has touched, and that their words name."""
        labels = [label for _, label in {(part.id, part.label) for part in (*d.parts, *self.past)}]
        named = {p.id for p in d.parts if p.id not in self.taken and (not p.text or labels.count(p.label) == 1)}
        nodes = named & {node.id for node in d.all("node")}
        return [part for part in d.all(*kinds) if part.id in named and nodes.issuperset(part.of)]

    def word(self, d, words):
        return self.one(word for word in words if not any(word in part.text for part in (*d.parts, *self.past)))

    def vacant(self, d, panel, cells):
        used = {p.cell for p in (*d.parts, *self.past) if p.kind != "edge" and p.panel == panel}
        return self.one(cell for cell in cells if cell not in used)

    def node(self, d, like, cell):
        return replace(like, id=self.id(), text=self.word(d, TOPICS[d.topic][2]), cell=cell, nudge=(0, 0))

    def edge(self, d, source, target, **fields):
        plain = {"text": "", "heads": 1, "dashed": False, "panel": source.panel} | fields
        return replace(d.all("edge")[0], id=self.id(), source=source.id, target=target.id, **plain)

    def link(self, d):
        pairs = [(a, b) for a, b in permutations(self.free(d, "node"), 2) if near(a, b)]
        a, b = self.one((a, b) for a, b in pairs if not d.joined(a, b))
        return self.edge(d, a, b, dashed=self.random() < 0.4, route=d.all("edge")[0].route)

    def label(self, d):
        return self._attached(d, kind="label", text=self.word(d, NOTES))

    def picture(self, d):
        return self._attached(d, kind="picture", form=self.choice(["photo", "icon"]), seed=self.randrange(10**6))

    def frame(self, d):
        look = self.choice([{"dashed": True}, {"dashed": True, "form": "rounded"}, {"fill": "#f3f3f3"}, {}])
        look = next(({"dashed": f.dashed, "form": f.form, "fill": f.fill} for f in d.all("frame")), look)
        return self._group(d, self._block(d), kind="frame", outline="#707070", **look)

    def brace(self, d):
        members = self._block(d)
        sides = [side for side, (x, _) in SIDES.items() if len({node.cell[not x] for node in members}) == 1]
        return self._group(d, members, kind="brace", side=self.one(sides))

    def _attached(self, d, **fields):
        node = self.one(n for n in self.free(d, "node") if all(n.id not in p.of for p in d.all("label", "picture")))
        side = self.choice([side for side, step in SIDES.items() if not step[d.flow]])
        return Item(id=self.id(), panel=node.panel, of=(node.id,), side=side, size=node.size - 2, **fields)

    def _block(self, d):
        """The two to four nodes of a rectangle of cells, none of them in a group yet."""
        free = [n for n in self.free(d, "node") if all(n.id not in group.of for group in d.all("frame", "brace"))]

        def between(a, b):
            spans = [sorted(span) for span in zip(a.cell, b.cell, strict=True)]
            nodes = (n for n in d.all("node") if n.panel == a.panel)
            return [n for n in nodes if all(low <= at <= high for at, (low, high) in zip(n.cell, spans, strict=True))]

        blocks = (between(a, b) for a, b in permutations(free, 2) if a.panel == b.panel and d.joined(a, b))
        longer = (
            between(a, b)
            for a, b in permutations(free, 2)
            if a.panel == b.panel and a.cell[1 - d.flow] == b.cell[1 - d.flow]
        )
        return self.one(b for b in (*blocks, *longer) if len(b) <= 4 and all(n in free for n in b))

    def _group(self, d, members, **fields):
        text, first = self.word(d, TOPICS[d.topic][1]), members[0]
        of = tuple(node.id for node in members)
        return Item(id=self.id(), panel=first.panel, text=text, size=first.size - 1, of=of, **fields)


@lru_cache(maxsize=256)
def random_diagram(seed, wanted=frozenset()):
    """A tidy diagram of 4 to 14 nodes. It is likely to have the `wanted` features, which are keys of CHANCES."""
    author = Author(f"diagram {seed}")
    features = [name for name, chance in CHANCES.items() if author.random() < chance or name in wanted]
    may_cross = author.random() < CROSSED

    def tidy(d):
        return not faults(d) and (may_cross or not any(crossings(edge, d.all("edge")) for edge in d.all("edge")))

    while True:
        d = arrange(_skeleton(author, features))
        if len(d.all("node")) >= 4 and max(d.canvas) < MAX_ASPECT * min(d.canvas) and tidy(d):
            break
    makers = {"frame": author.frame, "brace": author.brace, "label": author.label, "picture": author.picture}
    for name, make in (makers | {"loop": author.link}).items():
        missing = (name in features) * author.choice([1, 1, 2])
        for _ in range(8):
            try:
                if missing and tidy(more := arrange(d.put(make(d)))) and not rerouted(d, more):
                    d, missing = more, missing - 1
            except Impossible:
                break
    return d


def _skeleton(author, features):
    """For each panel a chain, with branches that leave it, feed it or run beside it."""
    looks, ink = _palette(author)
    size, flow, panels = author.choice([12, 13, 14, 16]), int(author.random() < 0.35), 1 + ("panels" in features)
    least = size * author.choice([4.5, 6, 7.5]), size * author.choice([2.4, 3, 3.5])
    d = Diagram((), author.randrange(len(TOPICS)), tuple(looks[3:]), flow, least, author.choice([40, 48, 58]))
    usual = author.choice(["rectangle", "rounded"])
    forms = [usual, author.choice([usual, usual, "ellipse"]), author.choice(FORMS)]
    roles = [
        Item(id="", form=form, fill=fill, outline=outline, ink=ink, size=size)
        for form, (fill, outline) in zip(forms, looks, strict=False)
    ]
    route, colour = (
        author.choice(["straight", "elbow", "elbow", "curved"]),
        author.choice(["#000000", "#444444", "#2f4b6e"]),
    )
    order, large = 1 - 2 * flow, "large" in features

    def add(d, panel, step, lane):
        role = replace(author.choices(roles, [4, 3, 2])[0], panel=panel)
        return d.put(node := author.node(d, role, (step, lane)[::order])), node

    def join(d, a, b):
        text = author.word(d, ON_EDGES) if author.random() < 0.12 and b.kind == a.kind else ""
        look = {"heads": author.choices([1, 2, 0], [16, 1, 1])[0], "dashed": author.random() < 0.1, "outline": colour}
        return d.put(
            Edge(id=author.id(), panel=a.panel, source=a.id, target=b.id, route=route, text=text, size=size - 2, **look)
        )

    for panel in range(panels):
        chain = []
        for step in range(6 - panels if large else author.randint(3, 6 - panels)):
            d, node = add(d, panel, step, 0)
            d = d.change(node, text=f"{step + 1}. {node.text}") if "numbers" in features and not panel else d
            chain.append(node)
        for a, b in pairwise(chain):
            d = join(d, a, b)
        if author.random() < 0.12:
            photo = Item(id=author.id(), kind="picture", form="photo", panel=panel, seed=author.randrange(10**6))
            d = join(d.change(photo, cell=(-1, 0)[::order]), photo, chain[0])
        for lane in author.sample([-1, 1], 3 - panels if large else author.randint(2 - panels, 3 - panels)):
            previous = None
            for step in sorted(author.sample(range(len(chain)), author.randint(1 + large, len(chain) - 1))):
                d, node = add(d, panel, step, lane)
                level = [chain[step]] * (author.random() < 0.4)
                ins = [previous] if previous and author.random() < 0.6 else level or chain[max(step - 1, 0) : step]
                outs = chain[step + 1 : step + 2] if not ins or author.random() < 0.3 else []
                for a, b in [(a, node) for a in ins] + [(node, b) for b in outs]:
                    d = join(d, *((b, a) if [a] == level and author.random() < 0.5 else (a, b)))
                previous = node
    if author.random() < 0.25:
        a, b = author.sample(d.all("node"), 2)
        if not d.joined(a, b) and "numbers" not in features:
            d = d.change(b, text=a.text, form=a.form, fill=a.fill, outline=a.outline)
    for panel, words in enumerate(author.choice(CAPTIONS) if panels > 1 else ()):
        text = f"({'ab'[panel]}) {words}"
        d = d.put(Item(id=author.id(), kind="caption", panel=panel, text=text, size=size + 1, side="below"))
    if author.random() < 0.35:
        d = d.put(Item(id="title", kind="title", text=author.choice(TOPICS[d.topic][0]), size=size + 4, bold=True))
    return d


def _palette(author):
    """Seven (fill, outline) pairs, the first three to be used, and a colour for text on them."""
    mood = author.choice(["pastel", "pastel", "inked", "inked", "deep", "bare"])
    light, strength = (0.4, 0.5) if mood == "deep" else (author.uniform(0.78, 0.87), author.uniform(0.55, 0.85))

    def colour(hue, light, strength):
        return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue / 360, light, strength)).hex()

    looks = [
        (colour(hue, light, strength), colour(hue, light * 0.55, 0.45) if mood in ("pastel", "deep") else "#222222")
        for hue in author.sample(HUES, len(HUES))
    ]
    if mood == "bare":
        looks[:2] = ("none", "#222222"), ("#dddddd", "#222222")
    return looks, "#ffffff" if mood == "deep" else "#000000"


def near(a, b):
    return a.panel == b.panel and sum(abs(p - q) for p, q in zip(a.cell, b.cell, strict=True)) <= 3


def next_to(cell):
    return [moved(cell, *step) for step in SIDES.values()]
