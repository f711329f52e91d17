"""Three small plots side by side, as SVG. A handout carries one for every variant."""

import html

import numpy as np

WIDTH, HEIGHT, GAP, TOP = 720, 560, 60, 90  # of a panel, at three units to a pixel
MINT, CORAL, INK = "#1fa67f", "#e8604c", "#444"


def panels(description, curves, limits, dots=(), colour=MINT):
    """`curves` has, by title, heights at evenly spaced inputs. So has `dots`, for every panel."""
    width, height = 3 * (WIDTH + GAP) + GAP, TOP + HEIGHT + GAP
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width // 3}" fill="none" stroke-linecap="round" stroke-linejoin="round">',
        f"<title>{html.escape(description)}</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        f'<clipPath id="frame"><rect x="-20" width="{WIDTH + 40}" height="{HEIGHT}"/></clipPath>',
    ]
    for place, (title, heights) in enumerate(curves.items()):
        marks = "".join(f"M{x} {y}h0" for x, y in _placed(dots, limits))
        parts += [
            f'<g transform="translate({GAP + place * (WIDTH + GAP)} {TOP})">',
            f'<text x="{WIDTH // 2}" y="-25" font-size="45" font-family="sans-serif" '
            f'text-anchor="middle" fill="{INK}">{title}</text>',
            f'<path d="M-20 0V{HEIGHT}H{WIDTH + 20}" stroke="#bbb" stroke-width="3"/>',
            f'<path d="{_line(heights, limits)}" stroke="{colour}" stroke-width="6" '
            'clip-path="url(#frame)"/>',
            f'<path d="{marks}" stroke="{CORAL}" stroke-width="22"/>' * bool(marks),
            "</g>",
        ]
    return "".join(parts) + "</svg>"


def _placed(heights, limits):
    low, high = limits
    y = np.clip(HEIGHT * (high - np.array(heights)) / (high - low), -2 * HEIGHT, 3 * HEIGHT)
    return np.column_stack([np.linspace(0, WIDTH, len(y)), y]).round().astype(int)


def _line(heights, limits):
    """As steps, which repeat and so pack well."""
    places = _placed(heights, limits)
    return f"M0 {places[0, 1]}l" + " ".join(map(str, np.diff(places, axis=0).ravel().tolist()))
