"""The figures of the papers on language and speech. `new` asks for the second version."""

from sample.sheet import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, WHITE, YELLOW, Sheet, bottom, left, right, top
from scidiagedit.geometry.box import Box


def retrieval(new: bool) -> Sheet:
    """A relabel, and a new box with its arrow."""
    s = Sheet(560, 235)
    s.group(Box(100, 10, 330, 225), "Retrieve")
    s.group(Box(344, 10, 472, 225), "Generate")
    question = s.box(46, 70, 72, 34, "Question", WHITE)
    encoder = s.funnel(155, 70, 74, (60, 36), "Query\nencoder", BLUE)
    search = s.box(268, 70, 94, 38, "Dense search" if new else "Keyword search", BLUE)
    passages = s.box(268, 135, 94, 30, "Top passages", YELLOW)
    reader = s.box(408, 135, 96, 44, "Language\nmodel", GREEN)
    s.chain(question, encoder, search, passages, reader, s.box(520, 135, 62, 34, "Answer", WHITE))
    s.chain(s.box(408, 70, 96, 30, "Prompt template", GREY), reader)
    s.chain(s.stack(151, 190, 68, 36, "Corpus", GREY), s.box(268, 190, 94, 30, "Passage index", GREY), passages)
    if new:
        s.chain(reader, s.box(408, 198, 96, 28, "Citation check", RED))
    return s


def self_training(new: bool) -> Sheet:
    """A new arrow."""
    s = Sheet(520, 200)
    s.group(Box(116, 10, 510, 122), "One round of self-training")
    seeds = s.stack(52, 76, 76, 42, "Seed\nquestions", GREY)
    sample = s.box(180, 76, 96, 42, "Sample\nanswers", BLUE)
    verify = s.box(313, 76, 96, 42, "Verify\nsources", ORANGE)
    tune = s.box(446, 76, 96, 42, "Fine-tune\nthe reader", GREEN)
    s.chain(seeds, sample, verify, tune)
    rejected = s.box(313, 170, 96, 30, "Rejected pool", RED)
    s.chain(verify, rejected)
    s.chain(tune, s.box(446, 170, 96, 30, "Checkpoint", WHITE))
    s.note(320, 139, "unsupported", anchor=0)
    if new:
        s.arrow(left(rejected), (180, 170), bottom(sample))
    return s


def chunking(new: bool) -> Sheet:
    """The same in both versions."""
    s = Sheet(420, 160)
    document = s.box(50, 80, 76, 56, "Document", GREY, 2)
    for y, name, tint in ((30, "Title", BLUE), (80, "Section", GREEN), (130, "Table", ORANGE)):
        part = s.box(190, y, 84, 30, name, tint)
        s.arrow((document.x1, 80 + (y - 80) / 4), left(part))
        s.chain(part, s.cells(340, y, [tint] * 7))
    s.note(340, 11, "one vector for each part")
    return s


def speech_block(new: bool) -> Sheet:
    """One of two like labels changes, and a number."""
    s = Sheet(330, 380)
    s.group(Box(52, 50, 278, 296), "Encoder block")
    s.text(302, 173, "×18" if new else "×12", 12, font="hebo")
    rows = (
        (358, "Log-mel frames", WHITE), (320, "Strided convolution", GREY), (270, "LayerNorm", YELLOW),
        (228, "Chunked attention", ORANGE),
    )  # fmt: skip
    lower = [s.box(175, y, 128, 24, name, tint) for y, name, tint in rows]
    first = s.node(175, 192, "+", WHITE, 8)
    norm = s.box(175, 154, 128, 24, "RMSNorm" if new else "LayerNorm", YELLOW)
    forward = s.box(175, 114, 128, 24, "Feed-forward", BLUE)
    second = s.node(175, 80, "+", WHITE, 8)
    s.chain(*lower, first, norm, forward, second, s.box(175, 22, 128, 24, "Token classifier", GREEN))
    s.arrow((175, 291), (88, 291), (88, 192), left(first))
    s.arrow((175, 177), (260, 177), (260, 80), right(second))
    return s


def distillation(new: bool) -> Sheet:
    """A box changes colour."""
    s = Sheet(520, 190)
    audio = s.box(48, 95, 76, 36, "Utterance", WHITE)
    loss = s.box(462, 95, 92, 40, "Distillation\nloss", RED)
    for y, name, tint, output in (
        (45, "Offline teacher", BLUE, "soft targets"),
        (145, "Streaming student", GREEN if new else BLUE, "predictions"),
    ):
        model = s.box(190, y, 124, 46, name, tint)
        s.arrow(top(audio) if y < 95 else bottom(audio), (48, y), left(model))
        cells = s.cells(345, y, [PURPLE, GREY, PURPLE, PURPLE, GREY, PURPLE])
        s.chain(model, cells)
        s.note(345, y - 17, output)
        s.arrow(right(cells), (462, y), top(loss) if y < 95 else bottom(loss))
    s.note(190, 12, "sees the whole recording")
    s.note(190, 179, "sees the past only")
    return s


def latency(new: bool) -> Sheet:
    """Redrawn: a timeline becomes a tree."""
    if new:
        s = Sheet(400, 230)
        root = s.box(200, 30, 130, 32, "Perceived delay", PURPLE)
        for x, branch, leaves in ((105, "Algorithmic", ("Framing", "Future")), (295, "Hardware", ("Compute", "Radio"))):
            middle = s.box(x, 112, 110, 32, branch, ORANGE)
            s.arrow(bottom(root), top(middle))
            for offset, leaf in zip((-47, 47), leaves, strict=True):
                s.arrow(bottom(middle), top(s.box(x + offset, 198, 80, 30, leaf, GREY)))
        return s
    s = Sheet(545, 140)
    for row, (name, tint) in enumerate((("Record", BLUE), ("Encode", GREEN), ("Emit", YELLOW))):
        s.text(58, 22 + 32 * row, name, font="hebo", anchor=1)
        for chunk in range(4):
            s.box(118 + 92 * chunk + 46 * row, 22 + 32 * row, 86, 22, f"chunk {chunk + 1}", tint, 2)
    s.arrow((74, 112), (532, 112))
    s.note(292, 126, "time since the speaker began")
    return s
