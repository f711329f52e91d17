"""Random inputs that are short enough to read in feedback."""

from checks.values import between


def positive(rng, count):
    """Different whole numbers from 2 to 30, in any order."""
    return (2 + rng.permutation(29)[:count]).tolist()


def fraction(rng):
    """A number between 0.1 and 0.9 with two decimals, the last of them not 0.

    Nor is it 5, whose powers are on a tie when they are rounded.
    """
    return (10 * between(rng, 1, 8) + int(rng.choice([1, 2, 3, 4, 6, 7, 8, 9]))) / 100
