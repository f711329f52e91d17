from pathlib import Path

import numpy as np

from polygrade.checks import Function

CARS = np.loadtxt(
    Path(__file__).parents[3] / "exercises/data/auto_mpg.csv", delimiter=",", skiprows=1
)

predict_mpg = Function(
    "predict_mpg",
    examples=[
        (CARS[::20], np.array([[70.0, 2000.0], [150.0, 4000.0], [110.0, 2600.0]])),
        (CARS[5::25], np.array([[100.0, 3000.0]])),
    ],
    # Sound solvers differ in the later digits when the inputs are left unscaled.
    atol=1e-4,
)


def known_and_new(rng, known, new):
    cars = rng.permutation(CARS)
    return cars[:known], cars[known : known + new, :2].copy()


@predict_mpg.check()
def test_unseen_cars(student, rng):
    """Cars that the fit has not seen"""
    student.agrees(known_and_new(rng, *sizes) for sizes in [(60, 8), (25, 25)])


@predict_mpg.check()
def test_few_cars(student, rng):
    """One new car, and two"""
    student.agrees(known_and_new(rng, 30, new) for new in (1, 2))


@predict_mpg.check()
def test_unusual_cars(student, rng):
    """New cars that are unlike the known ones"""
    cars, _ = known_and_new(rng, 50, 0)
    cars = cars[np.argsort(cars[:, 1])]
    corners = [[40, 1400], [40, 5500], [260, 1400], [260, 5500]] * rng.uniform(0.9, 1.1, (4, 2))
    student.agrees([(cars[:44], np.vstack([cars[44:, :2], corners]))])


def features(rows):
    a, b = rows.T
    return np.column_stack([a**0, a, b, a**2, b**2, a * b])


def scaled(rows, like):
    with np.errstate(invalid="ignore"):
        return (rows[:, :2] - like[:, :2].mean(axis=0)) / like[:, :2].std(axis=0)


def fitted(cars, columns=6):
    return np.linalg.lstsq(features(scaled(cars, cars))[:, :columns], cars[:, 2])[0]


@predict_mpg.mistake(
    "The new cars are scaled by their own mean and σ. θ only understands the scale it learnt on."
)
def scaled_by_their_own_statistics(cars, new_cars):
    return features(scaled(new_cars, new_cars)) @ fitted(cars)


@predict_mpg.mistake("The fit saw scaled inputs, but the new cars go in unscaled.")
def new_cars_unscaled(cars, new_cars):
    return features(new_cars) @ fitted(cars)


@predict_mpg.mistake("This model has no interaction. The full quadratic has six features.")
def no_interaction(cars, new_cars):
    return features(scaled(new_cars, cars))[:, :5] @ fitted(cars, 5)


@predict_mpg.mistake("This model is a flat plane. The full quadratic has six features.")
def plane(cars, new_cars):
    return features(scaled(new_cars, cars))[:, :3] @ fitted(cars, 3)


@predict_mpg.mistake("These are predictions for the known cars. Predict for the new ones.")
def predicts_known_cars(cars, new_cars):
    return features(scaled(cars, cars)) @ fitted(cars)


@predict_mpg.mistake("Horsepower and weight change places between the fit and the prediction.")
def inputs_swapped(cars, new_cars):
    return features(scaled(new_cars, cars)[:, ::-1]) @ fitted(cars)


@predict_mpg.mistake(
    "This learns from the whole of auto_mpg. Use only the cars that are passed in."
)
def learns_from_every_car(cars, new_cars):
    return features(scaled(new_cars, CARS)) @ fitted(CARS)


@predict_mpg.mistake(
    "On raw inputs ΦᵀΦ is so ill-conditioned that pinv takes it for singular. Scale the inputs."
)
def pseudo_inverse_of_raw_gram(cars, new_cars):
    Phi = features(cars[:, :2])
    return features(new_cars) @ np.linalg.pinv(Phi.T @ Phi) @ Phi.T @ cars[:, 2]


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
