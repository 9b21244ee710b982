"""Sentences about labels: their words, their presence and their type."""

from scidiagedit.annotation.describe.graphics import erasure
from scidiagedit.annotation.describe.ground import Ground
from scidiagedit.annotation.describe.naming import Namer, listed, quoted
from scidiagedit.annotation.describe.statement import (
    Asked,
    Demand,
    Statement,
    capitalised,
    colour_phrase,
    colour_question,
    colour_terms,
    percent,
    with_article,
    yes_or_no,
)
from scidiagedit.benchmark import checks
from scidiagedit.edits.diff import spelling
from scidiagedit.edits.diff.changes import Change, Thing
from scidiagedit.geometry import colours
from scidiagedit.geometry.colours import Colour
from scidiagedit.scene.elements import Label

# With more labels than this, a sentence names them by what they have in common, or by those that it spares.
MAX_NAMED = 6


def reworded(change: Change, namer: Namer, ground: Ground) -> Statement:
    olds, new = change.labels("before"), change.labels("after")[0]
    demands = [
        Demand(
            f"{capitalised(namer.label(old))} now reads {quoted(new)}.",
            checks.Reworded(mark=ground.mark(old)),
            ((new.text,),),
        )
        for old in olds
    ]
    place = namer.place(change.labels("after")[0].box, after=True, unless=olds[0])
    question = _presence(new, ground)
    if place.where.anchor is not None and ground.pairs[place.where.anchor][0] in namer.still:
        question = Asked(
            f"Which label stands {place.phrase}?", quoted(new), (quoted(olds[0]), "some other label, or none")
        )
    return Statement(f"Change {namer.several(olds)} to {quoted(new)}.", demands, question)


def added(change: Change, namer: Namer, ground: Ground) -> Statement:
    things = [instance.after for instance in change.instances if instance.after]
    label = change.labels("after")[0]
    places = [namer.place(thing.box, after=True) for thing in things]
    enclosed = all(thing.cell for thing in things)
    what = f"{_cell_phrase(things[0])} labelled {quoted(label)}" if enclosed else f"the label {quoted(label)}"
    fill = _named_fill(things[0]) if enclosed else None
    demands = [
        Demand(
            f"There is {what} {place.phrase}.",
            checks.Added(mark=ground.mark(own), where=place.where, enclosed=enclosed, fill=fill),
            ((label.text,), *place.terms, *([colour_terms(fill)] if fill else [])),
        )
        for own, place in zip(change.labels("after"), places, strict=True)
    ]
    where = listed(list(dict.fromkeys(place.phrase for place in places)))
    times = f"{len(places)} times: " if len(places) > 1 else ""
    question = _presence(label, ground) or yes_or_no(f"Is there a label {quoted(label)} {places[0].phrase}?", True)
    return Statement(f"Add {what} {times}{where}.", demands, question)


def removed(change: Change, namer: Namer, ground: Ground) -> Statement:
    things = [instance.before for instance in change.instances if instance.before]
    labels = change.labels("before")
    terms = ((labels[0].text,),)
    demands = [
        Demand(f"{capitalised(namer.label(label))} is gone.", checks.Removed(mark=ground.mark(label)), terms)
        for label in labels
    ]
    ending = ""
    if (cell := things[0].cell) and all(thing.cell for thing in things):
        ending = f", with its {cell.kind}"
        demands += [
            demand for thing in things for demand in erasure(thing, capitalised(namer.thing(thing)), terms, ground)
        ]
    if any(each.before and each.before.stroke and not each.after for each in change.companions):
        ending += " and the lines that lead to it" if ending else ", with the line beside it"
    return Statement(f"Remove {namer.several(labels)}{ending}.", demands, _presence(labels[0], ground))


def typeset(change: Change, namer: Namer, ground: Ground) -> Statement:
    labels = change.labels("before")
    subject, question = _subject(change, namer), None
    first = next((label for label in labels if namer.is_unique(label)), None)
    if change.colours:
        wanted, terms = colour_phrase(change.colours[1]), colour_terms(change.colours[1])
        sentence = f"Colour the text of {subject} {wanted}."
        if first:
            question = colour_question(f"What colour is the text {quoted(_current(first, ground))}?", *change.colours)
        test = checks.Typeset(mark=0, aspect="text_colour")
    elif change.aspect == "bold":
        wanted, terms = "bold" if change.amount[0] > 1 else "not bold", ("bold", "weight")
        sentence = f"Set {subject} in {'bold' if change.amount[0] > 1 else 'regular weight instead of bold'}."
        if first:
            question = yes_or_no(f"Is the text {quoted(_current(first, ground))} bold?", change.amount[0] > 1)
        test = checks.Typeset(mark=0, aspect="bold")
    else:
        grows = change.amount[0] > 1
        wanted = f"about {percent(change.amount[0] - 1)} {'larger' if grows else 'smaller'}"
        terms = ("larger", "bigger", "enlarge", "increase") if grows else ("smaller", "shrink", "reduce", "decrease")
        sentence = f"Make the text of {subject} {wanted}."
        test = checks.Typeset(mark=0, aspect="text_size")
    demands = [
        Demand(
            f"The text of {namer.label(label)} is {wanted}.",
            test.model_copy(update={"mark": ground.mark(label)}),
            (terms,) if change.everywhere else (terms, (label.text, _current(label, ground).text)),
        )
        for label in labels[:: -(-len(labels) // MAX_NAMED)]
    ]
    return Statement(sentence, demands, question)


def _subject(change: Change, namer: Namer) -> str:
    labels = change.labels("before")
    kind = f"{colours.name(change.colours[0])} " if change.colours else ""
    if change.everywhere:
        return f"every {kind}label"
    spared = [old for old in namer.labels if old not in labels]
    if len(labels) > MAX_NAMED and 0 < len(spared) < len(labels):
        return f"every label except {namer.several(spared)}"
    return namer.several(labels)


def _current(label: Label, ground: Ground) -> Label:
    return ground.pairs[ground.mark(label)][1] or label


def _cell_phrase(thing: Thing) -> str:
    kind, fill = thing.cell.kind if thing.cell else "box", _named_fill(thing)
    return with_article(f"{colours.name(fill)} {kind}" if fill else kind)


def _named_fill(thing: Thing) -> Colour | None:
    return thing.cell.fill if thing.cell and colours.family(thing.cell.fill) != "white" else None


def _presence(label: Label, ground: Ground) -> Asked | None:
    """A question about how often a text appears."""
    wording = spelling.key(label.glyphs)
    was, now = (
        sum(x is not None and spelling.key(x.glyphs) == wording for x in side)
        for side in zip(*ground.pairs, strict=True)
    )
    if was == now or max(was, now) > 8:
        return None
    if 0 in (was, now):
        return yes_or_no(f"Does the figure have a label that reads exactly {quoted(label)}?", now > 0)
    others = [count for count in range(max(0, min(was, now) - 1), 12) if count not in (was, now)][:2]
    return Asked(f"How many labels read exactly {quoted(label)}?", str(now), tuple(map(str, (was, *others))))
