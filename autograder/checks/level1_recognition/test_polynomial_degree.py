import numpy as np

from checks.level1_recognition.inputs import between, fraction, positive
from polygrade.checks import Function

polynomial_degree = Function(
    "polynomial_degree",
    examples=[
        ([2, -3, 1],),
        ([7],),
        ([4, 5, 0],),
        ([0, 1, 0, 6, 0, 0],),
        ([3, 9, 3],),
        ([1, 2, -0.5],),
        ([1.0, 2.0, 5e-20],),
    ],
)


@polynomial_degree.check()
def test_full_lists(student, rng):
    """Lists without zeros, from a constant to a high degree, some with repeated coefficients"""
    a, b, c = sorted(positive(rng, 3))
    student.agrees(
        [([a],), ([c, a],), ([a, c, b, a],), ([b] * 3,), (positive(rng, between(rng, 11, 20)),)]
    )


@polynomial_degree.check(weight=2)
def test_trailing_zeros(student, rng):
    """Trailing zeros do not count"""
    student.agrees(
        [
            ([*sorted(positive(rng, 3), reverse=True), 0],),
            ([*positive(rng, 1), 0, 0],),
            ([*positive(rng, between(rng, 4, 7)), *[0] * between(rng, 3, 12)],),
            ([fraction(rng) + 1, 2.0, 0.0, -0.0],),
        ]
    )


@polynomial_degree.check(weight=2)
def test_gaps(student, rng):
    """Zeros at the start or in the middle keep their places"""
    a, b, c = positive(rng, 3)
    student.agrees(
        [
            ([0, a],),
            ([a + b, 0, b],),
            ([a, 0, 0, b],),
            ([*[0] * between(rng, 4, 9), c],),
            ([0, a, 0, b, 0, 0, c, 0, 0],),
        ]
    )


@polynomial_degree.check()
def test_small_and_negative(student, rng):
    """A negative or a tiny coefficient counts like any other"""
    a, b = positive(rng, 2)
    student.agrees(
        [
            ([a, -b],),
            ([-a, b, a, -a, 0],),
            ([a, b, fraction(rng)],),
            ([*positive(rng, between(rng, 3, 6)), float(f"{between(rng, 2, 9)}e-20")],),
            ([a, float(f"-{b}e-200"), 0],),
        ]
    )


def last_position(flags):
    return max((power for power, flag in enumerate(flags) if flag), default=0)


@polynomial_degree.mistake(
    "You count trailing zeros. A term with coefficient 0 is not really there.", credit=0.25
)
def trailing_zeros_counted(coeffs):
    return len(coeffs) - 1


@polynomial_degree.mistake(
    "One too high: this counts parameters. Which power does the list start at?", credit=0.5
)
def counts_parameters(coeffs):
    return last_position(coeffs) + 1


@polynomial_degree.mistake("You drop every zero. A zero before the last term still holds a place.")
def all_zeros_dropped(coeffs):
    return np.count_nonzero(coeffs) - 1


@polynomial_degree.mistake("Only one trailing zero is dropped. There may be several.", credit=0.5)
def one_zero_dropped(coeffs):
    return len(coeffs) - 1 - (coeffs[-1] == 0)


@polynomial_degree.mistake(
    "The list is read backwards. Ours starts with the constant; np.poly1d's starts at the top.",
    credit=0.5,
)
def coefficients_reversed(coeffs):
    return last_position(coeffs[::-1])


@polynomial_degree.mistake("Negative coefficients are ignored. Only zero makes a term vanish.")
def negatives_ignored(coeffs):
    return last_position(c > 0 for c in coeffs)


@polynomial_degree.mistake("A tiny coefficient is taken for zero. For large x its term is large.")
def tiny_taken_for_zero(coeffs):
    return last_position(~np.isclose(coeffs, 0))


@polynomial_degree.mistake("With equal coefficients, list.index finds the first, not the last.")
def position_from_index(coeffs):
    return coeffs.index(coeffs[last_position(coeffs)])


@polynomial_degree.mistake(
    "A constant gives None. Does your loop ever reach position 0?", credit=0.75
)
def constant_gives_none(coeffs):
    return last_position(coeffs) or None


@polynomial_degree.mistake(
    "This is the list's length. Which power goes with its last term that is not 0?"
)
def length_of_the_list(coeffs):
    return len(coeffs)


@polynomial_degree.mistake(
    "This counts the terms that are not zero. The degree is the position of one of them."
)
def counts_terms(coeffs):
    return np.count_nonzero(coeffs)


@polynomial_degree.mistake(
    "This is the leading coefficient itself. Which power does it multiply?", credit=0.25
)
def returns_coefficient(coeffs):
    return coeffs[last_position(coeffs)]


@polynomial_degree.mistake(
    "This is the lowest power that is present. Does your search stop at its first find?",
    credit=0.25,
)
def lowest_power(coeffs):
    return np.flatnonzero(coeffs)[0]


@polynomial_degree.mistake(
    "This is where the largest coefficient stands. Size does not matter here."
)
def largest_coefficient(coeffs):
    return np.argmax(coeffs)


@polynomial_degree.mistake(
    "This counts the trailing zeros. Positions in a reversed list are not powers.", credit=0.25
)
def counts_from_the_end(coeffs):
    return np.flatnonzero(coeffs[::-1])[0]


@polynomial_degree.correct
def by_popping(coeffs):
    while len(coeffs) > 1 and not coeffs[-1]:
        coeffs.pop()
    return len(coeffs) - 1


@polynomial_degree.correct
def by_flatnonzero(coeffs):
    return np.flatnonzero(coeffs)[-1]


@polynomial_degree.correct
def by_trimming(coeffs):
    return np.polynomial.Polynomial(coeffs).trim().degree()
