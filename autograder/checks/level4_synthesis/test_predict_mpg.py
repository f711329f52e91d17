from functools import lru_cache
from pathlib import Path

import numpy as np

from checks.rounding import catalogue_rounding
from polygrade.checks import Function

CARS = np.loadtxt(
    Path(__file__).parents[3] / "exercises/data/auto_mpg.csv", delimiter=",", skiprows=1
)

predict_mpg = Function(
    "predict_mpg",
    examples=[
        (CARS[::20], np.array([[70.0, 2000.0], [150.0, 4000.0], [110.0, 2600.0]])),
        (CARS[5::25], np.array([[100.0, 3000.0]])),
        (CARS[3::25], np.array([[40.0, 5500.0], [260.0, 1400.0], [40.0, 1400.0]])),
    ],
    # Sound solvers differ in the later digits when the inputs are left unscaled.
    atol=1e-4,
)


def known_and_other(rng, known):
    """Known cars whose raw ΦᵀΦ is well past what pinv can invert, and the inputs of the rest."""
    while True:
        cars = rng.permutation(CARS)
        if np.linalg.cond(features(cars[:known, :2])) > 1e8:
            return cars[:known], cars[known:, :2]


def known_and_new(rng, known, new):
    """New cars within the range of the known ones, so that clamping changes nothing."""
    cars, others = known_and_other(rng, known)
    rows = np.column_stack([others, predicted(cars, others)])
    is_inside = ((rows > cars.min(axis=0)) & (rows < cars.max(axis=0))).all(axis=1)
    return cars, others[is_inside][:new]


def unusual_cars(rng):
    """One prediction is negative and one above any real car's, so that clamping always shows."""
    while True:
        cars, others = known_and_other(rng, 44)
        corners = [[40, 1400], [40, 5500], [260, 1400], [260, 5500]] * rng.uniform(0.9, 1.1, (4, 2))
        if min(mpg := predicted(cars, corners)) < -1 and max(mpg) > 51:
            return cars, np.vstack([others[:6], corners])


@lru_cache(maxsize=32)
def searched(seed, search, *sizes):
    """The class shares its inputs, so the search for them is made once."""
    return search(np.random.default_rng(seed), *sizes)


def case(rng, search, *sizes):
    return searched(rng.integers(2**63), search, *sizes)


@predict_mpg.check()
def test_unseen_cars(student, rng):
    """Cars that the fit has not seen"""
    student.agrees(case(rng, known_and_new, *sizes) for sizes in [(60, 8), (25, 25)])


@predict_mpg.check()
def test_few_cars(student, rng):
    """One new car, and two"""
    one, (cars, two) = (case(rng, known_and_new, 30, new) for new in (1, 2))
    student.agrees([one, (cars, two[np.argsort(-predicted(cars, two))])])


@predict_mpg.check()
def test_unusual_cars(student, rng):
    """New cars that are unlike the known ones"""
    student.agrees([case(rng, unusual_cars)])


def features(rows):
    a, b = rows.T
    return np.column_stack([a**0, a, b, a**2, b**2, a * b])


def scaled(rows, like):
    with np.errstate(invalid="ignore"):
        return (rows[:, :2] - like[:, :2].mean(axis=0)) / like[:, :2].std(axis=0)


def fitted(cars, columns=6):
    return np.linalg.lstsq(features(scaled(cars, cars))[:, :columns], cars[:, 2])[0]


def predicted(cars, new_cars):
    return features(scaled(new_cars, cars)) @ fitted(cars)


@predict_mpg.mistake(
    "The new cars are scaled by their own mean and σ. θ only understands the scale it learnt on.",
    credit=0.5,
)
def scaled_by_their_own_statistics(cars, new_cars):
    return features(scaled(new_cars, new_cars)) @ fitted(cars)


@predict_mpg.mistake("The fit saw scaled inputs, but the new cars go in unscaled.", credit=0.5)
def new_cars_unscaled(cars, new_cars):
    return features(new_cars) @ fitted(cars)


@predict_mpg.mistake(
    "This model has no interaction. The full quadratic has six features.", credit=0.5
)
def no_interaction(cars, new_cars):
    return features(scaled(new_cars, cars))[:, :5] @ fitted(cars, 5)


@predict_mpg.mistake(
    "This model is a flat plane. The full quadratic has six features.", credit=0.25
)
def plane(cars, new_cars):
    return features(scaled(new_cars, cars))[:, :3] @ fitted(cars, 3)


@predict_mpg.mistake(
    "These are predictions for the known cars. Predict for the new ones.", credit=0.5
)
def predicts_known_cars(cars, new_cars):
    return predicted(cars, cars)


@predict_mpg.mistake(
    "Horsepower and weight change places between the fit and the prediction.", credit=0.5
)
def inputs_swapped(cars, new_cars):
    return features(scaled(new_cars, cars)[:, ::-1]) @ fitted(cars)


@predict_mpg.mistake(
    "This learns from the whole of auto_mpg. Use only the cars that are passed in.", credit=0.5
)
def learns_from_every_car(cars, new_cars):
    return predicted(CARS, new_cars)


@predict_mpg.mistake(
    "On raw inputs ΦᵀΦ is so ill-conditioned that pinv takes it for singular. Scale the inputs.",
    credit=0.5,
)
def pseudo_inverse_of_raw_gram(cars, new_cars):
    Phi = features(cars[:, :2])
    return features(new_cars) @ np.linalg.pinv(Phi.T @ Phi) @ Phi.T @ cars[:, 2]


@predict_mpg.mistake(
    "Negative predictions are raised to 0. Report what the model says: an absurd value is the "
    "warning that a car is unlike the known ones.",
    credit=0.75,
)
def clamped_at_zero(cars, new_cars):
    return np.maximum(predicted(cars, new_cars), 0)


@predict_mpg.mistake(
    "The predictions are held within the range of the known cars' mpg. Report what the model "
    "says, even outside it.",
    credit=0.75,
)
def clamped_to_known_mpg(cars, new_cars):
    return predicted(cars, new_cars).clip(cars[:, 2].min(), cars[:, 2].max())


@predict_mpg.mistake(
    "New cars are moved into the range of the known ones. Predict for them as they are.",
    credit=0.75,
)
def inputs_clamped(cars, new_cars):
    return predicted(cars, new_cars.clip(cars[:, :2].min(axis=0), cars[:, :2].max(axis=0)))


@predict_mpg.mistake(
    "The predictions are right, but they stand in a column. The result must be 1-D.", credit=0.75
)
def as_a_column(cars, new_cars):
    return predicted(cars, new_cars)[:, None]


@predict_mpg.mistake(
    "These are the six parameters. Use them to predict for the new cars.", credit=0.5
)
def returns_theta(cars, new_cars):
    return fitted(cars)


@predict_mpg.mistake(
    "These are z-scores of mpg. If you standardise the target, turn the predictions back.",
    credit=0.5,
)
def target_left_standardised(cars, new_cars):
    return (predicted(cars, new_cars) - cars[:, 2].mean()) / cars[:, 2].std()


@predict_mpg.mistake(
    "This model has no intercept, so a car of average power and weight gets 0 mpg.", credit=0.5
)
def no_intercept(cars, new_cars):
    theta = np.linalg.lstsq(features(scaled(cars, cars))[:, 1:], cars[:, 2])[0]
    return features(scaled(new_cars, cars))[:, 1:] @ theta


@predict_mpg.mistake(
    "This model has the interaction but no squares. The full quadratic has six features.",
    credit=0.5,
)
def no_squares(cars, new_cars):
    known, new = (features(scaled(rows, cars))[:, [0, 1, 2, 5]] for rows in (cars, new_cars))
    return new @ np.linalg.lstsq(known, cars[:, 2])[0]


@predict_mpg.mistake(
    "Every prediction is nan, as after 0 / 0. Do you standardise the column of ones, whose σ is 0?"
)
def all_nan(cars, new_cars):
    return np.full(len(new_cars), np.nan)


TWO_SIGMAS = (
    "One set of cars is scaled with a σ that divides by m − 1, and the other with one that divides "
    "by m. Either will do, but θ only understands the scale it learnt on."
)


def rescaled(cars, new_cars, factor):
    return features(factor * scaled(new_cars, cars)) @ fitted(cars)


@predict_mpg.mistake(TWO_SIGMAS, credit=0.5)
def sample_deviation_for_known_cars(cars, new_cars):
    return rescaled(cars, new_cars, (1 - 1 / len(cars)) ** -0.5)


@predict_mpg.mistake(TWO_SIGMAS, credit=0.5)
def sample_deviation_for_new_cars(cars, new_cars):
    return rescaled(cars, new_cars, (1 - 1 / len(cars)) ** 0.5)


@predict_mpg.correct
def by_raw_inverse(cars, new_cars):
    Phi = features(cars[:, :2])
    return features(new_cars) @ np.linalg.inv(Phi.T @ Phi) @ Phi.T @ cars[:, 2]


@predict_mpg.correct
def by_raw_lstsq(cars, new_cars):
    def row(power, weight):
        return [power**i * weight**j for i in range(3) for j in range(3 - i)]

    theta = np.linalg.lstsq([row(p, w) for p, w, _ in cars], cars[:, 2])[0]
    return [float(np.dot(row(*car), theta)) for car in new_cars]


@predict_mpg.correct
def by_scaling_the_columns(cars, new_cars):
    X, new_X = features(cars[:, :2])[:, 1:], features(new_cars)[:, 1:]
    centre, spread, mpg = X.mean(axis=0), X.std(axis=0), cars[:, 2]
    return mpg.mean() + (new_X - centre) / spread @ np.linalg.pinv((X - centre) / spread) @ mpg


catalogue_rounding(predict_mpg, predicted, (1, 2), "The predictions are")
