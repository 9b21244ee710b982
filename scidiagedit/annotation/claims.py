"""A revision's edits, and what they leave over, as the claims that are stored."""

from collections.abc import Iterable, Mapping, Sequence

from scidiagedit.benchmark.checks import Check
from scidiagedit.benchmark.task import Claim
from scidiagedit.edits.edit import Edit
from scidiagedit.edits.leftover import kind_of, open_facts
from scidiagedit.edits.reference import Aspect, Fact, Reference
from scidiagedit.edits.revision import Revision
from scidiagedit.edits.terms import terms_of
from scidiagedit.edits.types import EditType
from scidiagedit.edits.words import capital, mention, state
from scidiagedit.geometry.box import Box
from scidiagedit.scene.objects import Edge, Thing
from scidiagedit.scene.scene import Scene

# A claim lists at most this many places, and a pair this many leftovers: the largest.
MAX_PLACES, MAX_LEFTOVERS = 12, 60
TYPES: dict[Aspect, EditType] = {
    "new": "add_element", "gone": "remove_element", "place": "move", "text": "relabel", "heads": "connection",
    "direction": "connection", "look": "other", "route": "other",
}  # fmt: skip


def claims_of(edits: Sequence[Edit], revision: Revision) -> tuple[Claim, ...]:
    return tuple(
        Claim(
            id=f"c{number}",
            type=edit.type,
            kind=edit.kind,
            sentence=edit.sentence,
            old_text=edit.old_text,
            new_text=edit.new_text,
            **_places(edit.roles, revision),
        )
        for number, edit in enumerate(edits, start=1)
    )


def checks_of(claim: Claim, edit: Edit, reference: Reference) -> list[Check]:
    return [
        Check(
            id=f"{claim.id}.{number}",
            role="change",
            claim=claim.id,
            statement=condition.expected(reference),
            test=condition.model_dump(mode="json"),
            terms=terms_of(condition, edit, reference),
        )
        for number, condition in enumerate(edit.conditions, start=1)
    ]


def listed_facts(revision: Revision) -> list[Fact]:
    roles = revision.reference.roles
    return sorted(sorted(open_facts(revision), key=lambda fact: -roles[fact[0]].thing.box.area)[:MAX_LEFTOVERS])


def leftovers_of(revision: Revision, offered: Mapping[Fact, str] | None = None) -> tuple[Claim, ...]:
    """Each way in which an object differs that no edit states. Its sentence describes it, and is no instruction."""
    reference, claims = revision.reference, []
    for at, (number, aspect) in enumerate(listed_facts(revision), start=1):
        role = reference.roles[number]
        name = mention(role.before, reference.before) if role.before else mention(role.thing, reference.after)
        if aspect in ("new", "gone", "place"):
            news = {"new": "is new", "gone": "is gone", "place": "has moved"}[aspect]
        else:
            news = f"now {state(role.thing, aspect, reference.after)}"
        if name_of_file := (offered or {}).get((number, aspect)):
            news += f". It can be supplied as `{name_of_file}`"
        is_joining = isinstance(role.thing, Edge) and aspect in ("new", "gone") and role.thing.heads
        old, new = revision.words_of(role.before), revision.words_of(role.after)
        claims.append(
            Claim(
                id=f"x{at}",
                type="connection" if is_joining else TYPES.get(aspect, "restyle"),
                kind=kind_of(role.thing, aspect),
                sentence=f"{capital(name)} {news}.",
                old_text=old,
                new_text=new if aspect in ("new", "text") else None,
                **_places([number], revision),
            )
        )
    return tuple(claims)


def _places(numbers: Sequence[int], revision: Revision) -> dict[str, tuple[Box, ...]]:
    roles = [revision.reference.roles[number] for number in numbers]
    return {
        "before": _fractions((role.before for role in roles), revision.before),
        "after": _fractions((role.after for role in roles), revision.after),
    }


def _fractions(things: Iterable[Thing | None], scene: Scene) -> tuple[Box, ...]:
    present = [thing for thing in things if thing]
    boxes = [thing.box for thing in present if scene.parents.get(thing) not in present]
    boxes = boxes if len(boxes) <= MAX_PLACES else [Box.union(boxes)]
    return tuple(Box(*(round(edge, 4) for edge in box.scaled(1 / scene.width, 1 / scene.height))) for box in boxes)
