"""Small invented diagrams, built from parts that a test can add, drop or alter."""

from html import escape

from scidiagedit.svg.figure import Figure

BLUE = "#cfe2f7"


def label(text, x, y, size=14, extra=""):
    return f'<text x="{x}" y="{y}" font-size="{size}" text-anchor="middle" {extra}>{escape(text)}</text>'


def node(text, x, y, fill=BLUE, stroke="#333333", width=110, extra=""):
    """A box with its centre at (x, y)."""
    box = f'<rect x="{x - width / 2}" y="{y - 20}" width="{width}" height="40" rx="4" fill="{fill}" stroke="{stroke}"/>'
    return box + (label(text, x, y + 5, extra=extra) if text else "")


def arrow(*points, colour="#333333", extra=""):
    route = " ".join(f"{x},{y}" for x, y in points)
    style = f'fill="none" stroke="{colour}" stroke-width="1.4" marker-end="url(#head)"'
    return f'<polyline points="{route}" {style} {extra}/>'


def parts(**changes):
    """The parts of a three-stage pipeline. A keyword replaces or adds a part, and None drops it."""
    base = {
        "title": label("Training pipeline", 300, 36, 18),
        "encoder": node("Encoder", 100, 120),
        "attention": node("Attention", 300, 120),
        "decoder": node("Decoder", 500, 120),
        "tokens": node("Tokens", 100, 240, fill="#f1f1f1"),
        "loss": node("Loss", 500, 240, fill="#fde9c9"),
        "note": label("frozen weights", 300, 84, 11),
        "up": arrow((100, 220), (100, 141)),
        "first": arrow((155, 120), (244, 120)),
        "second": arrow((355, 120), (444, 120)),
        "down": arrow((500, 140), (500, 219)),
    }
    return [part for part in (base | changes).values() if part]


def svg(body, view="0 0 600 300", font="Arial"):
    head = (
        '<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">'
        '<path d="M0 0L8 4L0 8z" fill="context-stroke"/></marker>'
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" font-family="{font}">{head}{"".join(body)}</svg>'


def diagram(view="0 0 600 300", font="Arial", **changes):
    return Figure.from_svg(svg(parts(**changes), view, font))
