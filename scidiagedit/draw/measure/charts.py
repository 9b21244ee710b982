"""Bar charts and coordinate planes, read against their own axes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from scidiagedit.core.files import Record
from scidiagedit.draw.measure.marks import Mark
from scidiagedit.draw.measure.scales import Scale, all_scales, read_scales
from scidiagedit.draw.measure.shapes import dots, shape_of
from scidiagedit.draw.measure.sketch import (
    Measure,
    Number,
    Sketch,
    Text,
    Unreadable,
    Wrong,
    require,
    require_one,
    written,
)
from scidiagedit.draw.measure.writing import Token
from scidiagedit.geometry.box import Box

# Ems from a bar's end to the number that states its value, and from a dot to its name.
VALUE_REACH, NAME_REACH = 1.0, 2.0


class Bar(Record):
    label: Text
    value: Number


class Bars(Measure):
    measure: Literal["bars"]
    bars: Annotated[tuple[Bar, ...], Field(min_length=1)]

    @property
    def wanted(self) -> str:
        return "bars for " + ", ".join(f"{bar.label} {written(bar.value)}" for bar in self.bars)

    def check(self, sketch: Sketch) -> None:
        charts = [(scale, bars) for scale in all_scales(sketch) if (bars := _bars_on(scale, sketch))]
        if not charts:
            raise Unreadable("no bars that stand on a numbered axis were found")
        require_one(charts, lambda chart: _uneven(chart[0]) or self._faults(*chart, sketch))

    def _faults(self, scale: Scale, bars: Sequence[Mark], sketch: Sketch) -> Iterator[str]:
        if len(bars) > len(self.bars) and _has_series(bars):
            raise Unreadable("the chart has more bars than names, as a double bar chart does")
        foot = _ends(bars[0], scale)[0]
        own = {numeral.token for numeral in scale.numerals}
        unnamed = set(bars)
        for wanted in self.bars:
            # A title or a legend may hold the name too, and a bar's name is the one nearest to the bars' feet.
            names = [name for name in sketch.writing.find(wanted.label) if name not in own]
            if not names:
                yield f'no bar is labelled "{wanted.label}"'
                continue
            name = min(names, key=lambda name: abs(scale.turned(name.centre).real - foot))
            bar = next((bar for bar in bars if _stands_over(bar, name, scale, foot)), None)
            if bar is None:
                if wanted.value and not scale.is_at(foot, wanted.value):
                    if abs(scale.turned(name.centre).real - foot) > 4 * name.size + name.box.width:
                        raise Unreadable("the bars are named in a legend")
                    yield f'there is no bar at the label "{wanted.label}"'
                continue
            unnamed.discard(bar)
            tip = _ends(bar, scale)[1]
            if not scale.is_at(tip, wanted.value):
                yield f'the bar for "{wanted.label}" reaches {scale.reading(tip)}, not {written(wanted.value)}'
            for token, value in sketch.writing.numbers():
                at = scale.turned(token.centre)
                reach = VALUE_REACH * token.size + (0 if scale.vertical else token.box.width / 2)
                is_its = token not in own and token != name and _spans(bar, at.imag, scale)
                if is_its and abs(at.real - tip) < reach and value != wanted.value:
                    yield f'the bar for "{wanted.label}" is marked "{token.text}", not {written(wanted.value)}'
        for bar in (bar for bar in bars if bar in unnamed):
            yield f"a bar that reaches {scale.reading(_ends(bar, scale)[1])} stands at none of the names"


class Point(Record):
    x: Number
    y: Number
    label: Text | None = None

    @property
    def place(self) -> str:
        return f"({written(self.x)}, {written(self.y)})"


class Points(Measure):
    measure: Literal["points"]
    points: Annotated[tuple[Point, ...], Field(min_length=1)]

    @property
    def wanted(self) -> str:
        return "points plotted at " + ", ".join(f"{point.label or ''}{point.place}" for point in self.points)

    def check(self, sketch: Sketch) -> None:
        across, up = read_scales(sketch, vertical=False), read_scales(sketch, vertical=True)
        if not (across and up):
            raise Unreadable("no pair of numbered axes was found")
        if not (drawn := dots(sketch)):
            raise Unreadable("no round dots were found on the plane")
        x, y = across[0], up[0]
        require(_uneven(x) + _uneven(y))

        def place(dot: Mark) -> str:
            return f"({x.reading(dot.centre.real)}, {y.reading(dot.centre.imag)})"

        faults, unmatched = [], list(drawn)
        for point in self.points:
            dot = next((d for d in drawn if x.is_at(d.centre.real, point.x) and y.is_at(d.centre.imag, point.y)), None)
            if dot is None:
                faults.append(f"there is no dot at {point.place}")
                continue
            unmatched = [other for other in unmatched if other is not dot]
            names = sketch.labels(point.label) if point.label else ()
            if names and not any(name.box.gap(dot.box) < NAME_REACH * name.size for name in names):
                nearest = min(drawn, key=lambda other: names[0].box.gap(other.box))
                faults.append(f'the label "{point.label}" is not beside {point.place}: it is nearest {place(nearest)}')
        # Other dots, such as one at the origin, are no fault, but one of them may be the dot that went astray.
        if faults:
            raise Wrong("; ".join([*faults, *(f"there is a dot at {place(dot)}" for dot in unmatched[: len(faults)])]))


def _uneven(scale: Scale) -> list[str]:
    """The 0 of a plane stands in a corner, and that of a broken axis stands apart, so it is not held to the scale."""
    exact = any(numeral.on_tick for numeral in scale.numerals)
    return [fault for numeral, fault in scale.misplaced() if numeral.value and (numeral.on_tick or not exact)]


def _extent(bar: Mark, scale: Scale) -> tuple[complex, complex]:
    return scale.turned(complex(bar.box.x0, bar.box.y0)), scale.turned(complex(bar.box.x1, bar.box.y1))


def _ends(bar: Mark, scale: Scale) -> tuple[float, float]:
    """Its foot, which is the end nearer to 0, and its tip."""
    foot, tip = sorted((corner.real for corner in _extent(bar, scale)), key=lambda at: abs(at - scale.origin))
    return foot, tip


def _spans(bar: Mark, across: float, scale: Scale, slack: float = 0.0) -> bool:
    low, high = _extent(bar, scale)
    return low.imag - slack <= across <= high.imag + slack


def _stands_over(bar: Mark, name: Token, scale: Scale, foot: float) -> bool:
    at = scale.turned(name.centre)
    if name.angle % 90:
        # A slanted name points at its bar with the end that is nearer to the axis.
        rises = (name.angle % 180 > 90) == (at.real > foot)
        return _spans(bar, name.box.x1 if rises else name.box.x0, scale, name.size / 2)
    return _spans(bar, at.imag, scale)


def _has_series(bars: Sequence[Mark]) -> bool:
    return 1 < len({bar.fill for bar in bars}) <= len(bars) / 2


def _bars_on(scale: Scale, sketch: Sketch) -> list[Mark]:
    """The rectangles that stand on 0, or where the axis starts. A frame around the plot is none of them."""
    boxes = [mark for mark in sketch.marks if mark.closed and shape_of(mark) in ("square", "rectangle")]
    lowest = min(scale.numerals, key=lambda numeral: abs(numeral.value)).at
    start = min(scale.span, key=lambda at: abs(at - scale.origin))
    for foot in (scale.origin, lowest, start):
        standing = [box for box in boxes if abs(_ends(box, scale)[0] - foot) <= scale.slack]
        bars = [
            box
            for box in standing
            if not any(other is not box and box.box.grown(1).contains(other.box) for other in standing)
            and (box.tinted or not _spans(box, scale.across, scale, 1))
        ]
        if bars:
            return [_piled(bar, boxes, scale) for bar in bars]
    return []


def _piled(bar: Mark, boxes: Sequence[Mark], scale: Scale) -> Mark:
    """The bar with the blocks that are piled on it, as in a block graph."""
    for box in sorted(boxes, key=lambda box: abs(_ends(box, scale)[0] - scale.origin)):
        sides = zip(_extent(box, scale), _extent(bar, scale), strict=True)
        is_level = all(abs(its.imag - own.imag) <= scale.slack for its, own in sides)
        if box.tinted and is_level and abs(_ends(box, scale)[0] - _ends(bar, scale)[1]) <= scale.slack:
            bar = replace(bar, points=tuple(complex(*corner) for corner in Box.union((bar.box, box.box)).corners))
    return bar
