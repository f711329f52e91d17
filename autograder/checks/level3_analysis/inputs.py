import numpy as np


def spread_out(rng, count, low=-1.0, high=1.0):
    """Shuffled x values that never crowd together, so every sound solver agrees on a fit."""
    slots = (np.arange(count) + rng.uniform(0.25, 0.75, count)) / count
    return rng.permutation(low + (high - low) * slots)


def powers(x, degree):
    return np.vander(x, degree + 1, increasing=True)
