"""The expected plot beside the student's, as SVG: far quicker than rendering two figures."""

import base64

import numpy as np

from .values import Plot

_SIZE, _MARGIN = np.array([260.0, 150.0]), 10


def sketch(expected: Plot, got: Plot) -> str:
    """Two HTML images on the expected plot's scale."""
    everything = np.concatenate([expected.points, *expected.curves])
    low, extent = everything.min(axis=0), np.ptp(everything, axis=0) + 1e-12

    def place(rows: np.ndarray) -> list[list[float]]:
        x, y = ((rows[np.isfinite(rows).all(axis=1)][:1000] - low) / extent).clip(-9, 9).T
        return list((np.column_stack([x, 1 - y]) * _SIZE + [_MARGIN, 30]).round(1).tolist())

    def image(title: str, plot: Plot) -> str:
        shapes = [f'<text x="10" y="18" font-family="sans-serif" font-size="13">{title}</text>']
        for curve in plot.curves[:20]:
            path = " ".join(f"{x},{y}" for x, y in place(curve))
            shapes.append(f'<polyline points="{path}" fill="none" stroke="#8a75d6"/>')
        shapes += [
            f'<circle cx="{x}" cy="{y}" r="3" fill="#e8604c"/>' for x, y in place(plot.points)
        ]
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" width="280" height="190">'
            f'<rect width="280" height="190" fill="white"/>{"".join(shapes)}</svg>'
        )
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
        return f'<img alt="{title}: {repr(plot)[1:-1]}" src="{source}"> '

    return image("Expected", expected) + image("Yours", got)
