"""The figures of the papers on molecules and on federated learning. `new` asks for the second version."""

from sample.sheet import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, WHITE, YELLOW, Sheet, bottom, left, right, top
from scidiagedit.geometry.box import Box


def molecule(new: bool) -> Sheet:
    """A third output."""
    s = Sheet(580, 205)
    graph = s.group(Box(10, 22, 160, 182), "Molecular graph")
    atoms = (
        (42, 82, "C", GREY),
        (86, 62, "C", GREY),
        (128, 86, "N", BLUE),
        (116, 134, "C", GREY),
        (60, 130, "C", GREY),
    )
    for one, other in zip(atoms, (*atoms[1:], atoms[0]), strict=True):
        s.line(one[:2], other[:2])
    s.line((60, 130), (34, 160))
    for x, y, name, tint in (*atoms, (34, 160, "S", YELLOW)):
        s.node(x, y, name, tint)
    layers = s.stack(238, 102, 88, 56, "Message\npassing", PURPLE)
    pool = s.funnel(358, 102, 74, (72, 34), "Attention\npooling", ORANGE)
    s.chain(graph, layers, pool)
    s.note(240, 146, "six layers")
    s.text(514, 16, "Predicted properties", font="hebo")
    heads = [(48, "Solubility"), (102, "Melting point"), (156, "Toxicity")]
    for y, name in heads if new else heads[:2]:
        s.arrow((pool.x1, 102 + (y - 102) / 6), left(s.box(514, y, 104, 32, name, GREEN)))
    return s


def screening(new: bool) -> Sheet:
    """A count changes, and a note is removed."""
    s = Sheet(400, 270)
    stages = (
        ("Catalogue compounds", "1,200,000", 270, GREY),
        ("Drug-like filter", "310,000", 226, BLUE),
        ("Model ranking", "5,000", 182, PURPLE),
        ("Docking", "400", 138, ORANGE),
        ("Lab assay", "48" if new else "32", 94, GREEN),
    )
    s.chain(*(s.box(148, 50 + 49 * row, width, 28, name, tint) for row, (name, _, width, tint) in enumerate(stages)))
    s.text(148, 17, "Screening stage", font="hebo")
    s.text(345, 17, "Remaining", font="hebo")
    for row, (_, count, _, _) in enumerate(stages):
        s.text(345, 50 + 49 * row, count)
    if not new:
        s.note(204, 246, "in progress", colour=RED[1], anchor=0)
    return s


def federation(new: bool) -> Sheet:
    """A client joins."""
    s = Sheet(500, 235)
    s.group(Box(70, 10, 430, 92), "Coordinator")
    average = s.box(250, 58, 104, 36, "Weighted\naverage", ORANGE)
    s.chain(s.box(128, 58, 88, 36, "Privacy\nbudget", YELLOW), average, s.box(372, 58, 88, 36, "Shared\nmodel", GREEN))
    clients = [(70, "Coastal station"), (190, "Alpine station"), (310, "Desert station"), (430, "Island station")]
    for x, name in clients if new else clients[:3]:
        client = s.box(x, 156, 102, 30, name, BLUE)
        s.arrow(top(client), (250 + (x - 250) / 5, average.y1))
        s.chain(s.cells(x, 208, [GREY] * 5), client)
    s.note(70, 226, "local readings")
    s.note(98, 114, "noisy updates", anchor=1)
    return s


def round_trip(new: bool) -> Sheet:
    """A relabel and a new colour."""
    s = Sheet(500, 170)
    train = s.box(70, 40, 112, 36, "Local training", BLUE)
    clip = s.box(250, 40, 112, 36, "Clip gradients", BLUE)
    noise = s.box(430, 40, 112, 36, "Add noise", RED if new else BLUE)
    pack = s.box(430, 130, 112, 36, "Quantize to 4 bits" if new else "Quantize to 8 bits", PURPLE)
    merge = s.box(250, 130, 112, 36, "Secure sum", ORANGE)
    update = s.box(70, 130, 112, 36, "Broadcast", WHITE)
    s.chain(train, clip, noise, pack, merge, update)
    s.arrow(top(update), bottom(train), dashed=True)
    s.note(78, 85, "next round", anchor=0)
    s.note((right(merge)[0] + left(pack)[0]) / 2, 120, "upload")
    return s
