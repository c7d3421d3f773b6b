"""Draws panels of horizontal bars as one SVG, which reads on a light or a dark page."""

from collections.abc import Mapping
from html import escape

_LABELS, _PANEL, _ROW = 150, 290, 28


def bars(panels: Mapping[str, Mapping[str, float]], highlighted: str) -> str:
    names = list(next(iter(panels.values())))
    width, height = _LABELS + _PANEL * len(panels), 50 + _ROW * len(names)
    parts = [
        f"<title>{escape('; '.join(panels))}</title>",
        f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>',
    ]
    for row, name in enumerate(names):
        parts.append(
            f'<text x="{_LABELS - 10}" y="{55 + _ROW * row}" text-anchor="end">{escape(name)}</text>'
        )
    for place, (title, values) in enumerate(panels.items()):
        left = _LABELS + _PANEL * place
        parts.append(f'<text x="{left}" y="26" font-weight="bold">{escape(title)}</text>')
        for row, name in enumerate(names):
            length, top = (_PANEL - 75) * values[name] / max(values.values()), 41 + _ROW * row
            colour = "#1f6feb" if name == highlighted else "#afb8c1"
            parts.append(f'<rect x="{left}" y="{top}" width="{length:.1f}" height="19" fill="{colour}"/>')
            parts.append(f'<text x="{left + length + 6:.1f}" y="{top + 14}">{values[name]:.1f} ms</text>')
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="13" fill="#1f2328">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
