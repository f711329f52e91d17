"""A rounding that nobody asked for costs the same in every exercise."""

import numpy as np

PLACES = (2, 3, 4, 6)
NUMBERS = {1: "one", 2: "two", 3: "three", 4: "four", 6: "six", 8: "eight", 10: "ten"}


def has_tie(values):
    """Whether `round` and `np.round` might part ways, so that only one would be recognised."""
    return bool((abs(np.outer(values, 10.0 ** np.array(PLACES)) % 1 - 0.5) < 1e-4).any())


def catalogue_rounding(exercise, right, places=PLACES, what="The result is", rounded=None):
    """Declare `right`, rounded to each number of places, as `two_decimals` and so on.

    A public example must show each of them, and the checks must cost it a quarter or more.
    """

    hint = f"{what} rounded. No rounding is asked for, so keep every digit."

    def declare(count):
        def mistake(*arguments):
            return (rounded or np.round)(right(*arguments), count)

        mistake.__name__ = f"{NUMBERS[count]}_decimal{'s' * (count > 1)}"
        exercise.mistake(hint, credit=0.75)(mistake)

    for count in places:
        declare(count)
