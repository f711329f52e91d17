"""Random inputs that are short enough to read in feedback."""

from functools import wraps

import numpy as np

from checks.rounding import has_tie


def whole(rng, count, largest=9):
    """Different whole numbers of either sign, never 0 or ±1, which hide mistakes in powers."""
    pool = [*range(-largest, -1), *range(2, largest + 1)]
    return rng.permutation(pool)[:count].tolist()


def decimals(rng, count, largest=4):
    """Different numbers of either sign with two decimals, the last of them not 0."""
    tenths = (rng.permutation(20 * largest)[:count] - 10 * largest).tolist()
    digits = rng.integers(1, 10, count).tolist()
    return [(10 * tenth + digit) / 100 for tenth, digit in zip(tenths, digits, strict=True)]


def near_one(rng):
    """An x between 1 and 1.5, at which every term of a long polynomial matters."""
    return int(rng.integers(105, 150)) / 100


def negative(coeffs, x):
    """A case whose value is not above 0, whatever signs were drawn."""
    is_above = sum(c * x**j for j, c in enumerate(coeffs)) > 0
    return [-c if is_above else c for c in coeffs], x


def whole_cases(rng):
    """(coeffs, x) of degree 1 to 4 in whole numbers, with x positive."""
    cases = [(whole(rng, count), int(rng.integers(2, 6))) for count in (2, 3, 4, 5)]
    return [*(negative(*case) for case in cases[:3]), cases[3]]


def without_ties(draw):
    """Draw again until none of Horner's running values, the result among them, is on a tie."""

    @wraps(draw)
    def cases(rng):
        while True:
            found = draw(rng)
            steps = [np.polyval(c[j:][::-1], x) for c, x in found for j in range(len(c))]
            if not has_tie(steps):
                return found

    return cases


@without_ties
def signed_cases(rng):
    """(coeffs, x) with decimals, x of each sign, and sizes on both sides of 1."""
    small = abs(decimals(rng, 1, largest=1)[0])
    return [
        (decimals(rng, 2), small),
        (decimals(rng, 3), -small),
        (decimals(rng, 4), -near_one(rng)),
        negative(whole(rng, 3), 1 + small),
        (decimals(rng, 4), -int(rng.integers(2, 6))),
        ([c / 100 for c in whole(rng, 4)], 0.13),  # small, with eight decimals that all count
    ]


def special_cases(rng):
    """(coeffs, x) with a constant, x = 0, and zero or repeated coefficients."""
    a, b, c = whole(rng, 3)
    return [
        ([a], 7),
        (decimals(rng, 1), -near_one(rng)),
        ([a, b, c], 0),
        ([0, b, 0, 0, c], 2),
        negative([a, a, b, a], 3),
    ]


@without_ties
def long_cases(rng):
    """(coeffs, x) of degree 7 to 15. Two values are too small to survive rounding."""
    return [
        negative(decimals(rng, 8), near_one(rng)),
        (decimals(rng, 16), -near_one(rng)),
        ([0] * 8 + whole(rng, 2), 0.19),
        ([0] * 11 + whole(rng, 1, largest=4), 0.1),
    ]
