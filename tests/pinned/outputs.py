"""Invented tasks, each with careful and sloppy outputs. They are parts of `tests.support.diagrams`."""

from tests.support.diagrams import arrow, diagram, label, node

RENAMED = {"encoder": node("Backbone", 100, 120), "note": None, "loss": node("Loss", 500, 240, fill="#a8dba8")}
DASHED = {"colour": "#888888", "extra": 'stroke-dasharray="5 3"'}
ADDED = {"memory": node("Memory", 300, 240), "link": arrow((300, 140), (300, 219), **DASHED)}
REMOVED = {"tokens": None, "up": None}
OVAL = '<ellipse cx="300" cy="240" rx="55" ry="20" fill="#cfe2f7" stroke="#333333"/>' + label("Memory", 300, 245)
STRIKE = '<path d="M470 120H530" stroke="#333333" stroke-width="2"/>'
HEADLESS = '<path d="M155 120H244" stroke="#333333" stroke-width="1.4"/>'

# For each task, the author's changes to the diagram, and each output's changes to the author's.
TASKS = {
    "rename": (
        RENAMED,
        {
            "another font": {"font": "Carlito"},
            "a margin": {"view": "-30 -30 660 360"},
            "a close colour": {"loss": node("Loss", 500, 240, fill="#a0d8a4")},
            "misspelt": {"encoder": node("Backbones", 100, 120)},
            "the wrong colour": {"loss": node("Loss", 500, 240, fill="#f4a6a6")},
            "the title lost": {"title": None},
            "an arrowhead lost": {"first": HEADLESS},
            "a label struck through": {"strike": STRIKE},
            "a label in small print": {"encoder": node("", 100, 120) + label("Backbone", 100, 123, 7)},
            "a stray label and a box recoloured": {
                "stray": label("Draft", 300, 270),
                "decoder": node("Decoder", 500, 120, fill="#f4a6a6"),
            },
        },
    ),
    "add": (
        ADDED,
        {
            "a nearby place": {"memory": node("Memory", 308, 240), "link": arrow((305, 140), (305, 219), **DASHED)},
            "an oval": {"memory": OVAL},
            "a solid red arrow": {"link": arrow((300, 140), (300, 219), colour="#dd2222")},
            "the arrow reversed": {"link": arrow((300, 220), (300, 141), **DASHED)},
            "no arrow": {"link": None},
            "too narrow a box": {"memory": node("Memory", 300, 240, width=36)},
        },
    ),
    "remove": (REMOVED, {"the arrow left behind": {"up": arrow((100, 220), (100, 141))}}),
}


def outputs(task):
    """Each output's figure, and whether it is handed in as a PNG."""
    changes, variants = TASKS[task]
    return {
        "the input": (diagram(), False),
        "the author's": (diagram(**changes), False),
        "the author's as a PNG": (diagram(**changes), True),
    } | {name: (diagram(**changes | variant), False) for name, variant in variants.items()}
