"""Small whole numbers for the questions that are worked by hand."""


def between(rng, low, high):
    """A whole number from low to high, both included."""
    return int(rng.integers(low, high + 1))


def signed(rng, low, high):
    return between(rng, low, high) * (2 * between(rng, 0, 1) - 1)


def different(rng, choices, count):
    """In rising order."""
    return sorted(rng.permutation(list(choices))[:count].tolist())
