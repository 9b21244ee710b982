"""Another colour, weight, font, dash or form for one object, or for a class of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scidiagedit.edits.conditions.being import Has
from scidiagedit.edits.edit import Asked, Edit
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.traits import OTHER_FILL, Trait, differing, heaviness, is_mixed
from scidiagedit.edits.words import an, exactly, form_noun, listed, noun, plural, quoted, state, tapering, title_of
from scidiagedit.geometry import colours
from scidiagedit.geometry.groups import grouped
from scidiagedit.scene.objects import Edge, Label, Node, Thing
from scidiagedit.scene.sampling import is_doubled
from scidiagedit.scene.spelling import key

TRAITS: tuple[Trait, ...] = ("form", "fill", "width", "dashed", "stroke", "colour", "bold", "italic", "font", "angle")
# A class that cannot be named at once may be named in up to this many sentences.
MAX_PARTS = 4
KINDS_OF_ARROW = ("plain thin arrow", "block arrow")


def detect(revision: Revision) -> Iterator[Edit]:
    changes: dict[tuple[str, tuple[Thing, ...]], list[Trait]] = defaultdict(list)
    for trait in TRAITS:
        things = [x for x in revision.found.changed if revision.is_open(x, trait) and _change(x, trait, revision)]
        for group in grouped(things, lambda a, b, trait=trait: _alike(a, b, trait, revision)):  # type: ignore[misc]
            for name, members in _named(group, trait, revision):
                changes[name, tuple(members)].append(trait)
    for (name, members), traits in changes.items():
        first, new = members[0], revision.found.pairs[members[0]]
        if (
            revision.shows_data
            and not isinstance(first, Label)
            and not name.startswith("all")
            and not revision.before.captions(first)
        ):
            continue
        conditions = [Has(roles=revision.roles(members), trait=trait) for trait in traits]
        telling = min(traits, key=lambda trait: trait == "width")
        fact = (
            state(new, telling, revision.after)
            if telling != "width"
            else f"is drawn with a {'thick' if _is_thicker(first, revision) else 'thin'} line"
        )
        question = Asked(f"Is it true that {revision.shown(new)} {re.sub(r' [(]#.{6}[)]', '', fact)}?")
        label = first if isinstance(first, Label) else next(iter(revision.before.captions(first)), None)
        yield Edit(
            "restyle",
            "restyle",
            _sentence(name, members, traits, revision),
            conditions,
            question,
            label.text if label and not members[1:] else None,
        )


def _named(group: Sequence[Thing], trait: Trait, revision: Revision) -> Iterator[tuple[str, Sequence[Thing]]]:
    pairs, model = revision.found.pairs, revision.found.pairs[group[0]]

    def harmless(thing: Thing) -> bool:
        """It goes anyway, or it is like that already."""
        return thing not in pairs or (type(thing) is type(model) and trait not in differing(model, pairs[thing], 1))

    if name := revision.names.all(group, harmless):
        yield name, group
        return
    parts = [group[start : start + 5] for start in range(0, len(group), 5)]
    names = [revision.names.all(part) for part in parts] if len(parts) <= MAX_PARTS else [None]
    yield from ((name, part) for name, part in zip(names, parts, strict=False) if name and all(names))


def _alike(one: Thing, other: Thing, trait: Trait, revision: Revision) -> bool:
    a, b = revision.found.pairs[one], revision.found.pairs[other]
    if type(a) is not type(b):
        return False
    if trait == "fill" and isinstance(a, Node) and isinstance(b, Node):
        return colours.distance(a.fill, b.fill) < OTHER_FILL
    is_colour = trait in ("stroke", "colour") and trait not in differing(a, b, 1)
    return is_colour or _change(one, trait, revision) == _change(other, trait, revision)


def _is_thicker(old: Thing, revision: Revision) -> bool:
    return bool(getattr(revision.found.pairs[old], "width", 0) > revision.found.scale * getattr(old, "width", 0))


def _change(old: Thing, trait: Trait, revision: Revision) -> str | None:
    """The word for what it becomes."""
    new = revision.found.pairs[old]
    if trait in ("stroke", "width") and (
        is_doubled(old, revision.before.picture) or is_doubled(new, revision.after.picture)
    ):
        return None
    match new, trait:
        case Label(), "colour" | "bold" | "italic" if is_mixed(new, trait):
            return None
        case Label(), "colour":
            return exactly(new.main.colour, new)
        case Label(), "bold":
            is_measured = isinstance(old, Label) and not (old.live and new.live)
            is_bold = (
                heaviness(old, new) > revision.found.blur if isinstance(old, Label) and is_measured else new.main.bold
            )
            return "bold" if is_bold else "regular weight"
        case Label(), "italic":
            return "italic" if new.main.italic else "upright"
        case Label(), "font":
            return new.main.font
        case Label(), "angle":
            return {0: "horizontal", 90: "read downwards", 270: "read upwards"}.get(round(new.main.angle))
        case Node(), "fill":
            is_shade = isinstance(old, Node) and colours.family(old.fill) == colours.name(new.fill)
            return "another shade of " * is_shade + exactly(new.fill, new)
        case Node(), "form" if new.form not in ("irregular", "polygon"):
            is_box = isinstance(old, Node) and form_noun(old) == form_noun(new) == "box"
            return (
                f"{'round' if new.form == 'rounded' else 'square'} corners"
                if is_box
                else f"the shape of {an('rounded ' * (new.form == 'rounded') + form_noun(new))}{tapering(new)}"
            )
        case Node() | Edge(), "stroke":
            return exactly(new.stroke, new) if new.stroke else "no"
        case Node() | Edge(), "dashed":
            return "dashed" if new.dashed else "solid"
        case Edge(), "width" if isinstance(old, Edge) and old.block != new.block and not (old.traced or new.traced):
            return KINDS_OF_ARROW[new.block]
        case Node() | Edge(), "width":
            return "thicker" if _is_thicker(old, revision) else "thinner"
    return None


def _by_new_words(box: Thing, revision: Revision) -> str | None:
    """If its old words have gone to another box, they would be taken to mean that one."""
    old = title_of(box, revision.before)
    new = revision.found.pairs.get(old) if old else None
    texts = [key(x.text) for x in revision.after.labels]
    if not (old and isinstance(new, Label) and key(old.text) in texts and key(old.text) != key(new.text)):
        return None
    return (
        f"the {noun(box, revision.before)} that is to read {quoted(new.text)}"
        if texts.count(key(new.text)) == 1
        else None
    )


def _sentence(name: str, olds: Sequence[Thing], traits: Sequence[Trait], revision: Revision) -> str:
    old, are_several = olds[0], bool(olds[1:])
    name = name if are_several else _by_new_words(old, revision) or name
    words = {trait: str(_change(old, trait, revision)) for trait in traits}
    if isinstance(old, Label) and "font" in words:
        font = f"in {an(words.pop('font'))} font"
        return f"Set {name} {font}" + (f", {listed(list(words.values()))}." if words else ".")
    if isinstance(old, Label) and name.startswith("“"):
        name = f"the text {name}"
    if words.get("width") in KINDS_OF_ARROW:
        kind = plural(words.pop("width")) if are_several else an(words.pop("width"))
        return f"Redraw {name} as {kind}" + (f", {listed(list(words.values()))}." if words else ".")
    if not isinstance(old, Node) or old.form == "brace":
        return f"Make {name} {listed(list(words.values()))}."
    if traits == ["fill"]:
        return f"Fill {name} with {words['fill']}."
    outline = " ".join(words[trait] for trait in ("width", "dashed", "stroke") if trait in words)
    if outline == "no" and len(traits) == 1:
        return f"Remove the outline from {name}."
    gifts = [
        words.get("form"),
        "fill" in words and f"{an(words['fill'].removeprefix('another shade of '))} fill",
        outline and ("no outline" if outline == "no" else f"{an(outline)} outline"),
    ]
    return f"Give {name} {listed([gift for gift in gifts if gift])}."
