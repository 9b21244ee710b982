"""The plainest SVG element that draws a path: a rectangle, an ellipse, a line, a polygon, or else a path."""

from scidiagedit.convert.paths import Path, short
from scidiagedit.geometry.box import Box

# Past this many corners, relative path data is shorter and no harder to read.
MAX_POLYGON = 8
# As a share of the radius. Drawing programs approximate arcs in several ways.
ROUND = 0.025


def primitive(path: Path, digits: int, *, dashed: bool = False) -> tuple[str, dict[str, str]]:
    """The tag and its geometry. Dashes start where the path does, so a dashed shape keeps its own corners."""
    box = path.box

    def element(tag: str, **values: float) -> tuple[str, dict[str, str]]:
        return tag, {name: short(value, digits) for name, value in values.items()}

    def rectangle(**radii: float) -> tuple[str, dict[str, str]]:
        # A rule that is thinner than the rounding would vanish.
        fine = digits + (min(box.width, box.height) < 10 ** (1 - digits))
        x0, y0, x1, y1 = (round(edge, fine) for edge in box)
        values = {"x": x0, "y": y0, "width": x1 - x0, "height": y1 - y0, **radii}
        return "rect", {name: short(value, fine) for name, value in values.items()}

    if path.steps == "ML":
        start, end = path.points
        return element("line", x1=start.real, y1=start.imag, x2=end.real, y2=end.imag)
    single, solid = path.steps.count("M") == 1, min(box.width, box.height) > 10 ** -(digits + 1)
    if single and solid and path.closed:
        starts_as_rect = path.points[:2] == Path.rectangle(box).points[:2]
        if path.as_rectangle and (starts_as_rect or not dashed):
            return rectangle()
        if "C" in path.steps and not dashed:
            if oval := _ellipse(path):
                (x, y), rx, ry = oval.centre, oval.width / 2, oval.height / 2
                if abs(rx - ry) < 10**-digits:
                    return element("circle", cx=x, cy=y, r=(rx + ry) / 2)
                return element("ellipse", cx=x, cy=y, rx=rx, ry=ry)
            if radii := _corner_radii(path):
                rx, ry = radii
                return rectangle(rx=rx) if abs(rx - ry) < 10**-digits else rectangle(rx=rx, ry=ry)
    if single and "C" not in path.steps and len(path.points) <= MAX_POLYGON:
        points = " ".join(f"{short(point.real, digits)},{short(point.imag, digits)}" for point in path.points)
        return "polygon" if path.steps.endswith("Z") else "polyline", {"points": points}
    return "path", {"d": path.svg(digits)}


def _ellipse(path: Path) -> Box | None:
    box = path.box
    if not 4 <= path.steps.count("C") <= 16 or path.steps.count("L") > 1:
        return None
    points = path.contours[0] - complex(*box.centre)
    unit = points.real / (box.width / 2) + 1j * points.imag / (box.height / 2)
    area = (unit[:-1].conjugate() * unit[1:]).imag.sum() / 2
    return box if abs(abs(unit) - 1).max() < ROUND / 2 and 2.9 < abs(area) < 3.2 else None


def _corner_radii(path: Path) -> tuple[float, float] | None:
    box = path.box
    if not 4 <= path.steps.count("C") <= 8 or len(path.steps) > 18:
        return None
    points = path.contours[0] - complex(*box.centre)
    x, y, w, h = abs(points.real), abs(points.imag), box.width / 2, box.height / 2
    slack = 2e-4 * (w + h)
    on_top, on_side = y > h - slack, x > w - slack
    if not (on_top.any() and on_side.any()):
        return None
    rx, ry = w - x[on_top].max(), h - y[on_side].max()
    if min(rx, ry) <= slack:
        return None
    reach = abs((x - (w - rx)).clip(0) / rx + 1j * (y - (h - ry)).clip(0) / ry)
    area = abs((points[:-1].conjugate() * points[1:]).imag.sum() + (points[-1].conjugate() * points[0]).imag) / 2
    whole = abs(area - (box.area - 0.94 * rx * ry)) < 0.15 * rx * ry + 1e-3 * box.area
    return (float(rx), float(ry)) if whole and abs(reach - 1).max() < 3 * ROUND else None
