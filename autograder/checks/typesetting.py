"""Numbers and formulas as TeX, for questions whose values vary."""


def number(value):
    """Braces keep a minus sign from being spaced as a subtraction."""
    return f"{{{value:g}}}" if value < 0 else f"{abs(value):g}"


def row(values):
    return ", ".join(map(number, values))


def listed(formulas):
    *first, last = (f"${formula}$" for formula in formulas)
    return f"{', '.join(first)} and {last}"


def points(x, y):
    return listed(f"({row(point)})" for point in zip(x, y, strict=True))


def weighted_sum(weights, symbols):
    """Such as `5 - x^2`. Zero terms and factors of 1 are left out."""
    terms = [
        f"{'-' if weight < 0 else '+'} {'' if symbol and abs(weight) == 1 else abs(weight)}{symbol}"
        for weight, symbol in zip(weights, symbols, strict=False)
        if weight
    ]
    text = " ".join(terms) or "+ 0"
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


def model(coeffs):
    return rf"$h_\theta(x) = {weighted_sum(coeffs, ['', 'x', 'x^2', 'x^3'])}$"


def equation(weights, right_side):
    """A linear one in θ₀, θ₁ and θ₂."""
    thetas = [rf"\theta_{j}" for j in range(3)]
    return f"{weighted_sum(weights, thetas)} = {right_side}"


def matrix(rows):
    body = r" \\ ".join(" & ".join(map(str, entries)) for entries in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def table(header, rows):
    """In Markdown. The first column has labels, and the others numbers."""
    lines = [header, [":--", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
