"""The reference `stable_fit` against the certified values of NIST's eight polynomial data sets."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.polynomial import Polynomial

from solutions import stable_fit

ROOT = Path(__file__).parents[1]
NIST = ROOT / "exercises" / "data" / "nist"
# Students never get these two sets, because the capstone is judged on them.
STUDIES = ROOT / "autograder" / "checks" / "level5_mastery" / "studies.csv"
HELD_BACK = {
    "norris": {
        "degree": 1,
        "coefficients": ["-0.262323073774029", "1.00211681802045"],
        "residual_sum_of_squares": "26.6173985294224",
    },
    "pontius": {
        "degree": 2,
        "coefficients": [
            "0.673565789473684E-03",
            "0.732059160401003E-06",
            "-0.316081871345029E-14",
        ],
        "residual_sum_of_squares": "0.155761768796992E-05",
    },
}
CERTIFIED = json.loads((NIST / "certified.json").read_text()) | HELD_BACK
SETS = ["norris", "pontius", "filip", *(f"wampler{number}" for number in range(1, 6))]


def held_back_rows(study):
    rows = np.genfromtxt(STUDIES, delimiter=",", names=True, dtype=None, encoding="utf-8")
    rows = rows[np.char.startswith(rows["study"], study)]
    return rows["x"], rows["y"]


def load(name):
    if name in HELD_BACK:
        return held_back_rows(name)
    return np.loadtxt(NIST / f"{name}.csv", delimiter=",", skiprows=1, unpack=True)


def correct_digits(coeffs, name):
    certified = np.array(CERTIFIED[name]["coefficients"], dtype=float)
    return -np.log10(np.max(np.abs(coeffs / certified - 1)) + 1e-16)


@pytest.mark.parametrize("name", SETS)
def test_reference_gives_13_digits(name):
    assert correct_digits(stable_fit(*load(name), CERTIFIED[name]["degree"]), name) >= 13


@pytest.mark.parametrize("name", SETS)
def test_data_give_the_certified_residual_sum(name):
    x, y = load(name)
    model = Polynomial.fit(x, y, CERTIFIED[name]["degree"])
    certified = float(CERTIFIED[name]["residual_sum_of_squares"])
    assert np.sum((model(x) - y) ** 2) == pytest.approx(certified, rel=1e-9, abs=1e-14)


def test_kirby2_gives_its_certified_residual_sum():
    x, y = held_back_rows("kirby2")
    above = Polynomial([1.6745063063, -1.3927397867e-1, 2.5961181191e-3])
    below = Polynomial([1, -1.7241811870e-3, 2.1664802578e-5])
    assert np.sum((above(x) / below(x) - y) ** 2) == pytest.approx(3.9050739624, rel=1e-9)


@pytest.mark.parametrize(
    "method",
    [
        pytest.param(lambda Phi, y: np.linalg.inv(Phi.T @ Phi) @ Phi.T @ y, id="inv"),
        pytest.param(lambda Phi, y: np.linalg.solve(Phi.T @ Phi, Phi.T @ y), id="solve"),
        pytest.param(lambda Phi, y: np.linalg.lstsq(Phi, y)[0], id="lstsq"),
    ],
)
def test_raw_powers_give_no_digit_on_filip(method):
    x, y = load("filip")
    assert correct_digits(method(np.vander(x, 11, increasing=True), y), "filip") < 1


def test_constant_fit_to_one_point():
    assert stable_fit([3], [7], 0).tolist() == [7.0]
