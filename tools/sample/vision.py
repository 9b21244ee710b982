"""The figures of the papers on vision and robots. `new` asks for the second version."""

from sample.micrograph import micrograph
from sample.sheet import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, WHITE, YELLOW, Sheet, bottom, left, right, top
from scidiagedit.geometry.box import Box


def segmentation(new: bool) -> Sheet:
    """A relabel and a new colour, beside raster panels."""
    s = Sheet(600, 215)
    s.group(Box(120, 10, 480, 160), "Segmentation network")
    tile = s.picture(56, 100, 88, micrograph(mask=False))
    mask = s.picture(544, 100, 88, micrograph(mask=True))
    s.text(56, 44, "Stained tile")
    s.text(544, 44, "Nuclei")
    encoder = s.funnel(182, 100, 86, (96, 48), "Image\nencoder", BLUE)
    memory = s.box(300, 100, 86, 42, "Shape\nmemory", ORANGE if new else PURPLE)
    decoder = s.funnel(418, 100, 86, (48, 96), "Mask\ndecoder", GREEN)
    s.chain(tile, encoder, memory, decoder, mask)
    s.arrow((200, 69), (200, 52), (400, 52), (400, 69), dashed=True)
    s.note(300, 43, "skip connections")
    loss = s.box(418, 190, 96, 28, "Boundary loss" if new else "Dice loss", RED)
    s.arrow(bottom(mask), (544, 190), right(loss))
    s.chain(s.box(282, 190, 110, 28, "Expert outlines", WHITE), loss)
    return s


def augmentation(new: bool) -> Sheet:
    """A branch is removed."""
    s = Sheet(480, 225)
    s.group(Box(128, 10, 308, 215), "Random augmentation")
    tile = s.stack(50, 122, 72, 44, "Training\ntiles", GREY)
    batch = s.box(412, 122, 108, 44, "Mixed batch", GREEN)
    branches = [(56, "Stain jitter"), (100, "Elastic warp"), (144, "Random crop"), (188, "Motion blur")]
    for y, name in branches[:3] if new else branches:
        step = s.box(218, y, 124, 28, name, BLUE)
        s.arrow((tile.x1, 120 + (y - 122) / 5), left(step))
        s.arrow(right(step), (batch.x0, 122 + (y - 122) / 5))
    s.note(412, 158, "64 tiles a step")
    return s


def control(new: bool) -> Sheet:
    """The legend moves."""
    s = Sheet(560, 250)
    s.group(Box(100, 52, 436, 138), "On the robot")
    planner = s.box(160, 102, 88, 40, "Footstep\nplanner", BLUE)
    policy = s.box(270, 102, 88, 40, "Balance\npolicy", ORANGE)
    motors = s.box(380, 102, 88, 40, "Joint\ncontroller", BLUE)
    ground = s.box(508, 102, 80, 40, "Rough\nterrain", GREY)
    s.chain(s.box(42, 102, 62, 32, "Goal", WHITE), planner, policy, motors, ground)
    sensors = s.box(400, 182, 104, 30, "Depth camera", BLUE)
    estimator = s.box(270, 182, 104, 30, "State estimator", ORANGE)
    s.arrow(bottom(ground), (508, 182), right(sensors))
    s.chain(sensors, estimator, policy)
    s.arrow(left(estimator), (160, 182), bottom(planner), dashed=True)
    s.note(153, 162, "height map", anchor=1)
    s.text(280, 22, "Walking with a learned balance policy", 12, font="hebo")
    for row, (name, tint) in enumerate((("learned", ORANGE), ("hand-built", BLUE))):
        x, y = 482 if new else 20, 216 + 18 * row
        s.box(x, y, 16, 11, "", tint, 2)
        s.text(x + 14, y, name, 9, anchor=0)
    return s


def curriculum(new: bool) -> Sheet:
    """Two relabels."""
    s = Sheet(540, 175)
    stages = (
        ("Stage 1", "Flat ground", "2M steps", GREEN),
        ("Stage 2", "Loose gravel" if new else "Gentle slopes", "5M steps", YELLOW),
        ("Stage 3", "Stairs and gaps", "12M steps" if new else "8M steps", ORANGE),
    )
    frames = []
    for place, (title, ground, steps, tint) in enumerate(stages):
        x = 86 + 184 * place
        frames.append(s.group(Box(x - 76, 10, x + 76, 165), title))
        s.box(x, 115, 116, 30, ground, tint)
        s.note(x, 147, steps)
        rises = ((0, 0, 0, 0, 0, 0), (0, 4, 10, 14, 10, 4), (0, 10, 20, 30, 20, 10))[place]
        for column, rise in enumerate(rises):
            s.box(x - 47.5 + 19 * column, 81 - rise / 2, 19, 10 + rise, "", GREY, 0)
    s.chain(*frames)
    return s


def rewards(new: bool) -> Sheet:
    """Only exported again."""
    s = Sheet(400, 170)
    total = s.node(230, 85, "+", WHITE)
    for y, name, tint in ((30, "Forward speed", GREEN), (85, "Upright torso", BLUE), (140, "Energy used", RED)):
        term = s.box(72, y, 120, 32, name, tint)
        s.arrow(right(term), *([left(total)] if y == 85 else [(230, y), top(total) if y < 85 else bottom(total)]))
    s.chain(total, s.box(340, 85, 92, 36, "Reward", YELLOW))
    return s.exported_again(1.25, 8) if new else s
