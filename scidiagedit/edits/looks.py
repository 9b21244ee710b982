"""How a new object is to look, in words and as conditions. What is usual in the figure goes unsaid."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import shapely

from scidiagedit.edits.conditions.base import Condition
from scidiagedit.edits.conditions.being import Has, Present
from scidiagedit.edits.conditions.joining import Runs
from scidiagedit.edits.conditions.placing import Along
from scidiagedit.edits.courses import manner_of
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import Trait, differing, is_rough, other_ink
from scidiagedit.edits.words import an, counted, exactly, form_noun, listed, noun, tapering
from scidiagedit.geometry import colours
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.witness import look_alike

BLACK = (0, 0, 0)
# Out of 255. A reader takes a darker ink for black.
NEARLY_BLACK = 75
# A shape with no words and less than this share of a new one's area may be a part of an icon.
SMALLEST_MODEL = 0.2
STYLE: set[Trait] = {"form", "fill", "stroke", "dashed", "layers"}


@dataclass(frozen=True)
class Look:
    phrase: str
    """Such as “dashed red arrow”."""
    clause: str
    """Such as “, styled like the “X” box”. It may be empty."""
    conditions: tuple[Condition, ...]
    has_model: bool = False
    """Whether it is said to be styled like another object."""


def look_of_node(node: Node, revision: Revision) -> Look:
    role, word = (revision.role(node),), noun(node, revision.after).replace("panel", "frame")
    peers = sorted((x for x in revision.after.nodes if x in revision.found.back), key=lambda x: x.box.gap(node.box))
    unlike = [
        (differing(x, node, 1) & STYLE, x) for x in peers if noun(x, revision.after) == noun(node, revision.after)
    ]
    # The key of a legend has the style of a bar, and would pass its size on too.
    for traits, peer in sorted(unlike, key=lambda each: (len(each[0]), not 0.3 < each[1].box.area / node.box.area < 3))[
        :8
    ]:
        old = revision.found.back[peer]
        name = revision.names.short(old)
        is_handy = name and len(name) < 45 and name not in revision.names.roundabout
        is_a_model = revision.after.captions(peer) or peer.box.area > SMALLEST_MODEL * node.box.area
        if is_handy and is_a_model and traits <= {"fill"} and not revision.found.changed.get(old, set()) & STYLE:
            but = f" but filled {exactly(node.fill, node)}" if traits else ""
            alike: list[Condition] = [Has(roles=role, trait=trait) for trait in sorted(STYLE)]
            alike += _with(_trimmings_like(node, peer, revision), node, revision)
            return Look(word, f", styled like {name}{but}", tuple(alike), has_model=True)
    conditions: list[Condition] = [
        Has(roles=role, trait="form", roughly=node.form != "rounded" and form_noun(node) != "shape")
    ]
    words, extras = ["dashed"] * node.dashed + ["rounded"] * (node.form == "rounded"), []
    conditions += [Has(roles=role, trait="dashed")] * node.dashed
    if node.filled:
        extras.append(f"{an(exactly(node.fill, node))} fill")
        conditions.append(Has(roles=role, trait="fill"))
    if node.stroke is None or other_ink(node.stroke, BLACK, rough=True):
        extras.append(f"{an(exactly(node.stroke, node))} outline" if node.stroke else "no outline")
        conditions.append(Has(roles=role, trait="stroke"))
    phrase = " ".join([*words, word])
    if node.layers > 1:
        phrase = f"stack of {counted(node.layers, ' '.join([*words, form_noun(node)]))}"
        conditions.append(Has(roles=role, trait="layers"))
    way = tapering(node).replace(" that", ", turned so that it")
    is_odd = form_noun(node) == "shape" and not node.traced  # a face of a traced solid is one too
    names = (revision.names.short(revision.found.back[x]) for traits, x in unlike if is_odd and "form" not in traits)
    if model := next((x for x in names if x and x.startswith("“")), None):
        way = f", of the same form as {model}"
    clause = way + (f", with {listed(extras)}" if extras else "")
    return Look(phrase, clause, tuple(conditions), has_model=model is not None)


def _with(trimmings: Iterable[Thing], node: Node, revision: Revision) -> list[Condition]:
    roles = revision.roles(x for x in trimmings if revision.is_open(x, "new"))
    return [Present(roles=roles), Along(roles=roles, anchors=(revision.role(node),))] if roles else []


def _trimmings_like(node: Node, peer: Node, revision: Revision) -> list[Thing]:
    """Its icon, its fold or its lid, if the peer has the same."""
    scene = revision.after
    own, theirs = (_trimmings(each, scene) for each in (node, peer))

    def is_like(x: Thing, y: Thing) -> bool:
        is_same = look_alike(x, scene, y, scene) if isinstance(x, Picture) else True
        return type(x) is type(y) and is_same and not differing(x, y, 1) - {"size"}

    are_alike = len(own) == len(theirs) and all(any(is_like(x, y) for y in theirs) for x in own)
    return own if are_alike else []


def _trimmings(node: Node, scene: Scene) -> list[Thing]:
    """A lid may be a shape of its own, half of which stands out."""
    lids = (
        x
        for x in scene.things
        if x is not node and x.box.grown(1).overlap(node.box) and x.box.height < node.box.height / 2
        if max(abs(x.box.x0 - node.box.x0), abs(x.box.x1 - node.box.x1)) < 3
    )
    return [x for x in dict.fromkeys((*scene.children(node), *lids)) if _is_trimming(x, scene)]


def _is_trimming(thing: Thing, scene: Scene) -> bool:
    return not (isinstance(thing, Label) or scene.captions(thing) or (isinstance(thing, Edge) and thing.heads))


def look_of_line(line: Edge | Node, revision: Revision) -> Look:
    """For an edge or a brace."""
    role, colour = (revision.role(line),), line.stroke or BLACK
    is_usual = _is_usual(colour, line, (edge.stroke for edge in revision.before.edges))
    words = [colours.name(colour)] * (not is_usual) + ["dashed"] * line.dashed
    is_arc = isinstance(line, Edge) and _is_arc(line, revision.after) and not line.block
    is_arc = is_arc and 2 * sum(_is_arc(x, revision.before) for x in revision.before.edges) <= len(
        revision.before.edges
    )
    if isinstance(line, Edge):
        words += (
            ["curved"] * is_arc
            + ["block"] * line.block
            + ["two-headed"] * (line.heads == 2)
            + [noun(line, revision.after)]
        )
    else:
        words.append(f"curly {form_noun(line)}")
    traits: list[Trait] = ["dashed"] if is_usual else ["dashed", "stroke"]
    if not line.dashed and revision.before.edges and all(edge.dashed for edge in revision.before.edges):
        words.insert(0, "solid")
    conditions: list[Condition] = [Has(roles=role, trait=trait) for trait in traits]
    conditions += [Runs(roles=role, manner="curved", sides=(None, None))] * is_arc
    return Look(" ".join(words), "", tuple(conditions))


def _is_arc(line: Edge, scene: Scene) -> bool:
    """One smooth bow between two things."""
    start, end = (x.target for x in scene.ends[line])
    bow = line.geometry.hausdorff_distance(shapely.LineString(line.points[[0, -1]]))
    is_smooth = len(line.geometry.simplify(1).coords) > 5 and not line.traced
    return (
        bool(start and end and start is not end and bow > scene.em and is_smooth)
        and manner_of(line, scene.em) == "curved"
    )


def look_of_label(label: Label, revision: Revision, like: Iterable[Label] = ()) -> Look:
    """`like` are the labels whose style it would have if nothing were said."""
    peers, line, role = list(like) or revision.before.labels, label.main, (revision.role(label),)
    said: dict[Trait, str] = {}
    is_code = line.font == "monospaced" and revision.line_numbers  # its colours follow from its syntax
    if not is_code and not _is_usual(line.colour, label, (peer.main.colour for peer in peers)):
        said["colour"] = colours.name(line.colour)
    faces: list[Trait] = ["bold", "italic"] if label.live and len(label.glyphs) > 3 else []
    for trait in faces:
        if getattr(line, trait) and 2 * sum(getattr(peer.main, trait) for peer in peers) <= len(peers):
            said[trait] = trait
    turned = {90: ", reading downwards", 270: ", reading upwards"}.get(round(line.angle), "")
    traits: list[Trait] = ["text", *said]
    if turned:
        traits.append("angle")
    return Look(" ".join([*said.values(), "label"]), turned, tuple(Has(roles=role, trait=trait) for trait in traits))


def _is_usual(colour: Colour, thing: Thing, others: Iterable[Colour]) -> bool:
    usual, _ = max(Counter(others).items(), key=lambda each: each[1], default=(BLACK, 0))
    return (
        not other_ink(colour, usual, rough=is_rough(thing))
        or colours.name(colour) == colours.name(usual)
        or max(*colour, *usual) < NEARLY_BLACK
    )
