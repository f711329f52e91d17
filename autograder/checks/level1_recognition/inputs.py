"""Random inputs that are short enough to read in feedback."""


def between(rng, low, high):
    """A whole number from low to high, both included."""
    return int(rng.integers(low, high + 1))


def positive(rng, count):
    """Different whole numbers from 2 to 30, in any order."""
    return (2 + rng.permutation(29)[:count]).tolist()


def fraction(rng):
    """A number between 0.1 and 0.9 with two decimals, the last of them not 0."""
    return (10 * between(rng, 1, 8) + between(rng, 1, 9)) / 100
