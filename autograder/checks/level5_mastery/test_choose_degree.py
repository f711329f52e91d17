import numpy as np

from polygrade.checks import Function

choose_degree = Function(
    "choose_degree",
    examples=[
        ([1, 2, 3, 4], [0.9, 0.4, 0.2, 0.7]),
        ([2, 4, 6, 8, 10], [0.5, 0.3, 0.6, 0.1, 0.4]),
        ([1, 2, 3], [0.8, 0.3, 0.3]),
        ([5, 3, 1], [0.2, 0.2, 0.9]),
        ([2, 3], [0.500001, 0.5]),
    ],
)


def errors(rng, count, *lowest):
    """Validation errors whose minimum stands at each position in `lowest`."""
    # The others rise and fall in a fixed pattern, so a faulty search always ends in the same place.
    values = (np.array([4, 2, 6, 3, 7, 5]) + rng.uniform(0, 0.9, 6))[:count]
    values[list(lowest)] = rng.uniform(0.1, 1.9)
    return values.tolist()


def rising_degrees(rng, count):
    return (1 + np.cumsum(rng.integers(1, 4, count))).tolist()


@choose_degree.check(weight=2)
def test_one_minimum(student, rng):
    """One lowest error: first, last, in the middle or after a false dip"""
    student.agrees((rising_degrees(rng, 6), errors(rng, 6, best)) for best in (0, 2, 5))
    student.agrees([(rising_degrees(rng, 5), (rng.uniform(1, 2) * np.r_[5, 2, 3, 1, 4]).tolist())])


@choose_degree.check(weight=2)
def test_ties(student, rng):
    """Ties go to the lower degree, in whatever order the degrees come"""
    a, b, c, d, e = rising_degrees(rng, 5)
    student.agrees(
        [
            ([a, b, c, d, e], errors(rng, 5, 1, 3)),
            ([e, d, c, b, a], errors(rng, 5, 1, 3)),
            ([d, a, b, e, c], errors(rng, 5, 0, 2, 4)),
        ]
    )


@choose_degree.check()
def test_extremes(student, rng):
    """One candidate, degree 0, and errors that are zero, huge or very close"""
    low, middle, high = degrees = rising_degrees(rng, 3)
    close = rng.uniform(0.2, 0.3)
    student.agrees(
        [
            ([middle], errors(rng, 1, 0)),
            ([low, 0, high], errors(rng, 3, 1)),
            (degrees, [3e-9, 0.0, 2e-9]),
            (degrees, [9e12, 4e12, 3e12]),
            (degrees, [close + 2e-6, close, close + 1e-6]),
            (degrees, [close + 2e-15, close + 1e-15, close]),
            (degrees, [9e40, 3e40, 4e40]),
        ]
    )


@choose_degree.mistake(
    "This is the position of the lowest error. Which degree stands there?", credit=0.5
)
def returns_position(degrees, val_errors):
    return int(np.argmin(val_errors))


@choose_degree.mistake(
    "You assume that the degrees are 1, 2, 3, …. They can be any list.", credit=0.5
)
def assumes_one_two_three(degrees, val_errors):
    return int(np.argmin(val_errors)) + 1


@choose_degree.mistake("This is the lowest error itself. Which degree earned it?", credit=0.25)
def returns_error(degrees, val_errors):
    return min(val_errors)


@choose_degree.mistake(
    "A tie goes to whichever comes first in the list. That is the lower degree only when the "
    "list is sorted."
)
def tie_goes_to_first(degrees, val_errors):
    return degrees[np.argmin(val_errors)]


@choose_degree.mistake("A tie goes to whichever comes last in the list, not to the lower degree.")
def tie_goes_to_last(degrees, val_errors):
    return degrees[::-1][np.argmin(val_errors[::-1])]


@choose_degree.mistake(
    "This is the degree with the highest error. Is a high error good?", credit=0.25
)
def highest_error(degrees, val_errors):
    return degrees[np.argmax(val_errors)]


@choose_degree.mistake(
    "You stop as soon as the error rises. A real validation curve is bumpy, and may dip again.",
    credit=0.25,
)
def stops_at_first_dip(degrees, val_errors):
    i = 0
    while i + 1 < len(degrees) and val_errors[i + 1] < val_errors[i]:
        i += 1
    return degrees[i]


@choose_degree.mistake(
    "You go up through the degrees and stop when the error no longer falls. A real validation "
    "curve is bumpy, and may dip again."
)
def first_dip_in_sorted_order(degrees, val_errors):
    return stops_at_first_dip(*zip(*sorted(zip(degrees, val_errors, strict=True)), strict=True))


@choose_degree.mistake(
    "A tie goes to the higher degree. Of two equally good models, which is safer?"
)
def tie_goes_to_higher(degrees, val_errors):
    return -by_lexsort([-degree for degree in degrees], val_errors)


@choose_degree.mistake("Errors that are merely close count as a tie. Only exactly equal ones do.")
def near_ties(degrees, val_errors):
    return np.array(degrees)[np.isclose(val_errors, min(val_errors))].min()


@choose_degree.mistake(
    "This is always the lowest degree. If you compare pairs, which entry is compared first?"
)
def lowest_degree(degrees, val_errors):
    return min(degrees)


@choose_degree.mistake(
    "Every error is compared with the first. When a better one turns up, remember it too.",
    credit=0.25,
)
def best_never_updated(degrees, val_errors):
    best = degrees[0]
    for degree, error in zip(degrees, val_errors, strict=True):
        if (error, degree) < (val_errors[0], best):
            best = degree
    return best


@choose_degree.mistake(
    "You return the error along with the degree. Only the degree is asked for.", credit=0.75
)
def returns_both(degrees, val_errors):
    return min(zip(val_errors, degrees, strict=True))


@choose_degree.correct
def by_mask(degrees, val_errors):
    return np.array(degrees)[np.array(val_errors) == np.min(val_errors)].min()


@choose_degree.correct
def by_scanning(degrees, val_errors):
    best, lowest = None, float("inf")
    for degree, error in zip(degrees, val_errors, strict=True):
        if error < lowest or (error == lowest and degree < best):
            best, lowest = degree, error
    return best


@choose_degree.correct
def by_lexsort(degrees, val_errors):
    return degrees[np.lexsort((degrees, val_errors))[0]]
