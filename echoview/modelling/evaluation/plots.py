"""Plots as SVG, which needs no plotting library."""

from collections.abc import Sequence

_LEFT, _TOP, _WIDTH, _HEIGHT = 60, 20, 400, 260


def coverage_plot(curve: Sequence[tuple[float, float]]) -> str:
    def place(coverage: float, accuracy: float) -> tuple[float, float]:
        return round(_LEFT + coverage * _WIDTH, 1), round(_TOP + (1 - accuracy) * _HEIGHT, 1)

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for tick in (0, 0.25, 0.5, 0.75, 1):
        (x, y), bottom = place(tick, tick), _TOP + _HEIGHT
        parts += [
            f'<path d="M{_LEFT} {y}h{_WIDTH}M{x} {_TOP}v{_HEIGHT}" stroke="#ddd"/>',
            f'<text x="{x}" y="{bottom + 16}">{tick:.0%}</text>',
            f'<text x="{_LEFT - 20}" y="{y + 4}">{tick:.0%}</text>',
        ]
    points = " ".join("{},{}".format(*place(*point)) for point in curve)
    parts += [
        f'<polyline points="{points}" fill="none" stroke="#0b7285" stroke-width="2"/>',
        '<text x="260" y="318">Coverage: the share of clips answered, surest first</text>',
        '<text transform="translate(14 150) rotate(-90)">Accuracy</text>',
    ]
    style = 'font-family="sans-serif" font-size="12" text-anchor="middle"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="490" height="330" {style}>'
    return opening + "".join(parts) + "</svg>\n"
