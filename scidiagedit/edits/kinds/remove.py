"""Things that go: a label, a box with its arrows, a line, or a whole part of the figure."""

from collections.abc import Iterator, Sequence

from scidiagedit.edits.conditions.being import Gone
from scidiagedit.edits.edit import Edit, denied
from scidiagedit.edits.reliability import joins_boxes
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.words import PARTS, all_quoted, an, listed, main_colour, noun, part_of, quoted, side_of, title_of
from scidiagedit.geometry.box import Box
from scidiagedit.geometry.groups import grouped
from scidiagedit.geometry.paths import transformed_box
from scidiagedit.scene.objects import Edge, Label, Node, Picture, Thing
from scidiagedit.scene.scene import Scene
from scidiagedit.scene.spelling import key

# A part of the figure has at least this many things, which are at most this many ems apart.
FEWEST_IN_PART, TOGETHER = 6, 2.0
# So few things are named one by one, if they can be.
MOST_LISTED = 3
# Ems. A mark this near to a label that goes, such as its bullet, goes with it.
BULLET = 1.5
PANELS = {(0, -1): "top", (0, 1): "bottom", (-1, 0): "left-hand", (1, 0): "right-hand"}


def detect_parts(revision: Revision) -> Iterator[Edit]:
    lost, scene = [x for x in revision.found.lost if (revision.role(x), "gone") in revision.open], revision.before
    groups = grouped(lost, lambda a, b: a.box.gap(b.box) < TOGETHER * scene.em) if len(lost) < 400 else []
    strays = [group[0] for group in groups if len(group) == 1 and isinstance(group[0], Label)]
    for group in (lost, *([*each, *_subtitles(each, strays, scene.em)] for each in groups)):
        plain = [x for x in group if getattr(x, "pictorial", True) and not (isinstance(x, Edge) and x.traced)]
        # One box with its arrows and their labels is no part, but a box.
        boxes = [x for x in group if isinstance(x, Node) and not any(y in group for y in scene.ancestors(x))]
        boxes = [x for x in boxes if scene.hosts.get(x) not in boxes]
        loose = [x for x in group if isinstance(x, Label | Picture) and scene.parents.get(x) not in group]
        if len(boxes) == 1 and revision.names.of(boxes[0]) and all(x in scene.lines_under for x in loose):
            continue
        few: list[Thing] = [*boxes, *loose]
        if len(few) <= MOST_LISTED and all(
            revision.names.of(x) not in (None, *revision.names.roundabout) and not scene.is_frame(x) for x in few
        ):
            continue
        if len(plain) >= FEWEST_IN_PART and all((revision.role(x), "gone") in revision.open for x in group):
            yield from _part(group, revision)


def _subtitles(part: Sequence[Thing], labels: Sequence[Thing], em: float) -> list[Thing]:
    box = Box.union(x.box for x in part)
    return [x for x in labels if side_of(x.box, box) in ((0, 1), (0, -1)) and x.box.gap(box) < 2 * TOGETHER * em]


def detect(revision: Revision) -> Iterator[Edit]:
    for kind in (Node, Picture, Label, Edge):
        for thing in sorted(revision.lost(kind), key=lambda x: -x.box.area if kind is Node else 0):
            is_data = (
                revision.shows_data
                and (not isinstance(thing, Label) or thing in revision.ticks)
                and not revision.before.captions(thing)
            )
            if revision.is_open(thing, "gone") and not is_data:
                yield from _removing(thing, revision)


def _removing(thing: Thing, revision: Revision) -> Iterator[Edit]:
    scene = revision.before
    if getattr(thing, "traced", False) and not any(
        (
            scene.children(thing),
            isinstance(thing, Edge) and thing.heads and _leads_somewhere(thing, scene),
            getattr(thing, "filled", False),
            getattr(thing, "form", None) == "brace",
            joins_boxes(thing, scene),
        )
    ):
        return  # pixels show the space between two lines as a box, and the rim of an icon as a line
    title = thing if isinstance(thing, Label) else title_of(thing, scene)
    title = title if title and revision.is_open(title, "gone") else None
    twins = [
        x
        for x in revision.lost(type(thing))
        if x is thing
        or (
            title
            and (other := x if isinstance(x, Label) else title_of(x, scene))
            and key(other.text) == key(title.text)
        )
    ]
    twins = twins if title else _class_of(thing, revision)
    name = revision.names.all(twins)
    if not name:
        twins, name = [thing], revision.names.of(thing)
    if not name and isinstance(thing, Picture) and not _is_overwritten(thing, revision):
        name = revision.names.of_symbols(thing)
    if not name:
        return
    inside = [x for twin in twins for x in scene.contents(twin)]
    going = list(dict.fromkeys([*twins, *(x for x in inside if x in revision.found.lost)]))
    lines = [
        edge
        for x in going
        for edge in scene.edges_at(x)
        if (revision.role(edge), "gone") in revision.open and edge not in going
        if revision.is_open(edge, "gone") or not any(y in revision.found.pairs for y in scene.contents(x))
        if not (edge.traced and isinstance(x, Label) and not all(end.target for end in scene.ends[edge]))
    ]
    marks = [
        x
        for x in revision.lost(Picture)
        if max(x.box.width, x.box.height) < 2 * BULLET * scene.em
        and not x.pictorial
        and any(x.box.gap(each.box) < BULLET * scene.em for each in going)
    ]
    captions = [
        x
        for x in revision.lost(Label)
        if x not in going and any(_is_caption(x, each, revision) for each in (*twins, *lines))
    ]
    staying = [x for x in inside if x in revision.found.pairs]
    if staying and len(going) > len(twins) + bool(title):
        going = [*twins, *([title] if title else [])]
    extras = ["everything in it"] * (scene.is_frame(thing) and not staying)
    if lines:
        words = sorted({noun(line, scene) for line in lines})
        extras.append(
            f"{'their' if twins[1:] else 'its'} {listed([word + 's' * (len(lines) > len(words)) for word in words])}"
        )
    if captions:
        extras.append(f"the label{'s' * (len(captions) > 1)} {all_quoted(captions)}")
    is_text = all(isinstance(x, Label) for x in staying) and not scene.is_frame(thing)
    keeping = f", but keep {'its text' if is_text else 'what is in it'}" if staying else ""
    opening = "the label " if isinstance(thing, Label) and name.startswith("“") else ""
    sentence = f"Remove {opening}{name}{', with ' + listed(extras) if extras else ''}{keeping}."
    is_line = isinstance(thing, Edge) and all(end.target for end in scene.ends[thing])
    kind = "disconnect" if is_line else "remove" if lines else f"remove_{type(thing).__name__.lower()}"
    gone = Gone(roles=revision.roles(dict.fromkeys([*going, *lines, *captions, *marks])))
    question = denied(f"Does the figure have {an(name.removeprefix('the ')) if name.startswith('the ') else name}?")
    yield Edit(
        kind, "connection" if is_line else "remove_element", sentence, [gone], question, title.text if title else None
    )


def _leads_somewhere(arrow: Edge, scene: Scene) -> bool:
    return bool(scene.ends[arrow][1].target) or arrow.geometry.length > 3 * scene.em


def _class_of(thing: Thing, revision: Revision) -> list[Thing]:
    """The things of its look that go too, if one phrase names them all."""
    scene = revision.before

    def look(x: Thing) -> object:
        return noun(x, scene), main_colour(x), getattr(x, "dashed", False)

    alike = [x for x in revision.lost(type(thing)) if look(x) == look(thing) and not scene.children(x)]
    name = revision.names.all(alike) if len(alike) > 2 else None
    return alike if name and name.startswith("all the") and " and the " not in name else [thing]


def _is_overwritten(mark: Picture, revision: Revision) -> bool:
    """Ink that has not been read may only have been written anew, in the place of another label or beside it."""
    places = [transformed_box(mark.box, frame) for frame in revision.found.matching.frames_at(mark)]
    changed = [
        *(y for y in revision.after.things if y not in revision.found.back),
        *(revision.found.pairs[x] for x in revision.found.changed),
    ]
    near = (y for y in changed if isinstance(y, Label | Picture))
    return mark in revision.doubtful or any(y.box.gap(box) < revision.after.em / 2 for y in near for box in places)


def _is_caption(label: Label, thing: Thing, revision: Revision) -> bool:
    """Whether it is the label of a line or a brace."""
    is_by_brace = getattr(thing, "form", None) == "brace" and label.box.gap(thing.box) < BULLET * revision.before.em
    return label.sure and (is_by_brace or revision.before.lines_under.get(label) is thing)


def _part(things: Sequence[Thing], revision: Revision) -> Iterator[Edit]:
    scene = revision.before
    solid = [x for x in things if not isinstance(x, Edge)] or things
    box = Box.union(x.box for x in solid)
    # A line elsewhere, between two things that stay, does not go with it.
    things = [
        x
        for x in things
        if not isinstance(x, Edge)
        or not x.box.gap(box.grown(scene.em))
        or any(e.target in solid for e in scene.ends[x])
    ]
    staying = [
        x
        for x in scene.things
        if x in revision.found.pairs and not isinstance(x, Edge) and not x.box.grown(2).contains(box)
    ]
    outer = max(solid, key=lambda x: x.box.area)
    is_one_box = isinstance(outer, Node) and outer.box.grown(2).contains(box) and revision.names.of(outer)
    if (
        not staying
        or is_one_box
        or any(box.grown(-2).holds(x.box.centre) for x in staying)
        or sum(not isinstance(x, Label) for x in things) < 2
    ):
        return
    labels = sorted(
        (x for x in things if isinstance(x, Label) and x.sure),
        key=lambda x: (len(revision.names.twins(x)) > 1, -round(x.size), len(x.text) < 4),
    )
    telling = [x for x in labels if not any(key(y.text) == key(x.text) for y in revision.after.labels)]
    # Words that another part has too need their rank.
    ranked = (name for x in labels[:4] if (name := revision.names.short(x)) and name.endswith(quoted(x.text)))
    names = [quoted(x.text) for x in telling] or list(ranked)
    examples = listed(list(dict.fromkeys(names))[:2]) if names else ""
    side = side_of(box, Box.union(x.box for x in staying))
    is_across = any(
        box[at + 2] - box[at] > (scene.extent[at + 2] - scene.extent[at]) / 3 for at in (0, 1) if not side[at]
    )
    if side in PANELS and (is_across or not telling):
        where = f"the whole {PANELS[side]} part of the figure"
    elif part := revision.names.whole_part(solid):
        where = part.replace("the ", "the whole ", 1) if part.startswith("the ") else f"the whole of {part}"
    elif telling:
        where = f"the whole group at the {PARTS[part_of(box, scene.extent)]}"
    else:
        return
    # What is to go must be plain from where it ends.
    nearest = min(staying, key=lambda x: x.box.gap(box))
    if nearest.box.gap(box) < scene.em and (name := revision.names.short(nearest)):
        where += f", as far as {name}, which stays"
    had = (
        f"a label {quoted(telling[0].text)}"
        if telling
        else f"a separate part at its {PARTS[part_of(box, scene.extent)]}"
        if side in PANELS
        else f"{len(revision.names.parts)} separate parts"
    )
    question = denied(f"Does the figure have {had}?")
    sentence = f"Remove {where}{f' (the part with {examples})' if examples else ''}."
    yield Edit(
        "remove_part",
        "remove_element",
        sentence,
        [Gone(roles=revision.roles(things))],
        question,
        telling[0].text if telling else None,
    )
