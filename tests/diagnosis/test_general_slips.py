"""Slips are named in exercises that have no catalogue, on subjects other than the workbook's."""

import functools
import json

import numpy as np
import pandas as pd
import pytest

from diagnosed import frozen, self_check, verdict_on
from polygrade.checks import Function
from polygrade.grader.judge import leash, lineup


def balance(deposits, rate):
    total = 0
    for deposit in deposits:
        total = total * (1 + rate) + deposit
    return total


def shares(table):
    table = np.asarray(table, dtype=float)
    return table / table.sum(axis=0)


def damped(A, b, weight):
    return np.linalg.solve(A.T @ A + weight * np.eye(A.shape[1]), A.T @ b)


def centre_and_spread(values):
    return float(np.mean(values)), float(np.std(values))


def collatz(n):
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def initials(names):
    return [name[0] for name in names]


def opening_means(values, counts):
    return [float(np.mean(values[:n])) for n in counts]


def moments(values, orders):
    if min(orders) < 0:
        raise ValueError
    return [float(np.mean(values**n)) for n in orders]


WORDS = ["ada", "bo", "cy", "dee", "eve", "fay", "gus"]
CASES = {
    balance: lambda rng, n: (rng.uniform(1, 99, n).tolist(), rng.uniform(0.01, 0.2)),
    shares: lambda rng, n: (rng.uniform(1, 9, (n + 1, n)),),
    damped: lambda rng, n: (rng.normal(size=(n + 2, n)), rng.normal(size=n + 2), rng.uniform(2, 5)),
    centre_and_spread: lambda rng, n: (rng.normal(3, 2, n + 1),),
    opening_means: lambda rng, n: (rng.normal(size=n + 5), [n + 2, 2, n + 3]),
    moments: lambda rng, n: (rng.normal(size=5), [n + 1, 0, 2]),
    collatz: lambda rng, n: (int(rng.integers(5, 90)),),
    initials: lambda rng, n: (rng.permutation(WORDS)[:n].tolist(),),
}


def cases(reference, seed):
    rng = np.random.default_rng(seed)
    return [CASES[reference](rng, size) for size in (2, 3, 4)]


@functools.cache
def declared(reference):
    exercise = Function(reference.__name__, examples=cases(reference, 0))
    return exercise, frozen(exercise, reference)


def verdict(reference, answer, seed=1):
    return verdict_on(answer, declared(reference)[0], reference, [cases(reference, seed)])


def gram(A, weight):
    return A.T @ A + weight * np.eye(A.shape[1])


SLIPS = [
    (opening_means, lambda v, c: [sum(v[:n]) / len(v) for n in c], "result_over_wrong_size"),
    (moments, lambda v, o: moments(v, [max(n - 1, 0) for n in o]), "orders_minus_one"),
    (moments, lambda v, o: moments(v, range(1, len(o) + 1)), "orders_counted_from_one"),
    (shares, lambda t: shares(t).T, "result_transposed"),
    (shares, lambda t: shares(t)[:, ::-1], "columns_reversed"),
    (shares, lambda t: 100 * shares(t), "result_times_100"),
    (shares, lambda t: shares(t)[1:], "first_row_missing"),
    (shares, lambda t: shares(t).round(2), "rounded_to_2"),
    (shares, lambda t: t / t.sum(), "axis_missing"),
    (shares, lambda t: t, "returns_table"),
    (balance, lambda d, r: -balance(d, r), "result_negated"),
    (balance, lambda d, r: int(balance(d, r)), "result_truncated"),
    (balance, lambda d, r: balance(d, r) + 1, "too_high_by_1"),
    (balance, lambda d, r: sum(d), "rate_ignored"),
    (balance, lambda d, r: balance(d[::-1], r), "deposits_reversed"),
    (balance, lambda d, r: [balance(d, r)], "result_wrapped"),
    (balance, lambda d, r: None, "no_return"),
    (balance, lambda d, r: 5, "constant_result"),
    (damped, lambda A, b, w: damped(A, b, 2 * len(b) * w), "weight_times_twice_size"),
    (damped, lambda A, b, w: np.roll(damped(A, b, w), 1), "items_shifted_late"),
    (damped, lambda A, b, w: damped(A, b, w)[:, None], "result_not_flat"),
    (damped, lambda A, b, w: np.linalg.lstsq(gram(A, w), A.T @ b, rcond=None), "result_in_a_tuple"),
    (damped, lambda A, b, w: np.linalg.solve(A.T @ A + w, A.T @ b), "ones_for_identity"),
    (damped, lambda A, b, w: np.linalg.solve(gram(A, w), A.T * b), "star_for_matrix_product"),
    (damped, lambda A, b, w: A.T @ A + w * np.eye(len(A)), "squares_of_two_sizes"),
    (centre_and_spread, lambda v: (v.std(), v.mean()), "parts_swapped"),
    (centre_and_spread, lambda v: (v.mean(), v.var()), "second_part_squared"),
    (centre_and_spread, lambda v: (v.mean(), v.std(ddof=1)), "mean_over_one_less"),
    (centre_and_spread, lambda v: (v.sum(), v.std()), "first_part_times_size"),
    (collatz, lambda n: collatz(n) + 1, "too_high_by_1"),
    (initials, lambda names: initials(names)[::-1], "items_reversed"),
    (initials, lambda names: [name[-1] for name in names], "wrong_entry"),
]


@pytest.mark.parametrize(("reference", "answer", "name"), SLIPS, ids=[slip[2] for slip in SLIPS])
def test_the_grader_and_the_self_check_name(reference, answer, name):
    found = verdict(reference, answer)
    assert (found.mistake, found.share, found.unnamed) == (name, 0, None)
    assert self_check(answer, *declared(reference)).mistake == name


def test_a_return_inside_the_loop():
    def grow(amount, rate, years):
        for _ in range(years):
            amount += amount * rate
        return amount

    exercise = Function("grow", examples=[(100.0, 0.05, 3), (7.0, 0.5, 2)])
    found = verdict_on(lambda a, r, y: a + a * r, exercise, grow, [[(12.3, 0.031, 5)]])
    assert found.message.startswith("More than one slip gives just these results.")
    assert "`years` were always 1" in found.message
    assert "`return` is inside" in found.message


def test_two_slips_are_both_told():
    found = verdict(damped, lambda A, b, w: damped(A, b, w / 2)[::-1])
    assert list(found.named) == ["weight_halved", "items_reversed"]


@pytest.mark.parametrize("reference", [balance, shares, damped, centre_and_spread])
def test_results_that_follow_from_no_slip_get_no_name(reference):
    for seed in range(8):
        noise = np.random.default_rng(seed)

        def answer(*arguments, noise=noise):
            right = np.array(reference(*arguments))
            return right * noise.uniform(1.1, 3, right.shape)

        assert verdict(reference, answer, seed).mistake is None


def test_answers_that_behave_alike_group_under_any_secret():
    spellings = [
        lambda d, r: sum(d) * (1 + r) ** 7,
        lambda d, r: np.sum(d * (1 + r + np.zeros(1)) ** 7),
    ]
    alike = {verdict(balance, answer, seed).unnamed for seed, answer in enumerate(spellings, 1)}
    other = verdict(balance, lambda d, r: sum(d) * (1 + r) ** 8).unnamed
    assert len(alike) == 1
    assert other not in {None, *alike}


@pytest.mark.parametrize(
    "result",
    [10**400, float("nan"), [[1], [2, 3]], np.full((300, 300), np.inf), {"a": 1}, "1e999", (), len],
    ids=["huge", "nan", "ragged", "large", "dict", "text", "empty", "function"],
)
@pytest.mark.parametrize("reference", [balance, shares, centre_and_spread])
def test_hostile_results_are_only_wrong(reference, result):
    found = verdict(reference, lambda *_: result)
    assert (found.outcome, found.share) == ("wrong", 0)
    assert found.mistake in (None, "constant_result", "result_not_finite")


def test_a_fault_in_the_search_leaves_the_mark(monkeypatch):
    monkeypatch.setattr(lineup, "mutants", None)
    exercise = Function("balance", examples=cases(balance, 0))
    checks = [cases(balance, 1), [([5.0], 0.1)]]
    found = verdict_on(lambda d, r: sum(d), exercise, balance, checks)
    assert (found.share, found.mistake) == (0.5, None)


def test_a_derived_answer_that_never_ends_is_stopped_once():
    calls = []

    def endless():
        calls.append(1)
        collatz(0)

    limited = leash.limited(endless)
    for _ in range(2):
        with pytest.raises(TimeoutError):
            limited()
    assert calls == [1]


def test_the_failure_shown_is_not_a_square_that_hides_the_error():
    square, tall = np.array([[1.0, 2], [3, 5]]), np.array([[1.0, 2], [3, 5], [4, 4]])
    exercise = Function("shares", examples=[(square,), (tall[:1],), (tall,)])
    found = verdict_on(lambda t: (t / t.sum(0)).T * 3.1, exercise, shares, [[(square + 1,)]])
    assert found.example.call.count("[") == 4


def test_the_handout_quotes_nothing_of_the_reference():
    text = json.dumps(declared(damped)[1])
    assert "ones_for_identity" in text
    assert not any(word in text for word in ("linalg", "solve(", "eye", "A.T"))


def mean_by_team(table):
    return table.groupby("team")["goals"].mean()


def test_a_slip_in_a_table():
    def table(seed):
        goals = np.random.default_rng(seed).uniform(0, 9, 7)
        return (pd.DataFrame({"team": list("aaabbbb"), "goals": goals}),)

    exercise = Function("mean_by_team", examples=[table(0), table(1)])
    slips = {
        "median_for_mean": lambda t: t.groupby("team").goals.median(),
        "result_times_100": lambda t: 100 * mean_by_team(t),
    }
    for name, answer in slips.items():
        assert verdict_on(answer, exercise, mean_by_team, [[table(2)]]).mistake == name


class Tank:
    def __init__(self, litres):
        self.litres = litres

    def drain(self, share):
        self.litres -= self.litres * share
        return self.litres


def test_a_slip_in_a_class():
    class Filling(Tank):
        def drain(self, share):
            self.litres *= 1 + share
            return self.litres

    exercise = Function("Tank", examples=[lambda Tank: Tank(10).drain(0.3)])
    cases = [lambda Tank: Tank(7.1).drain(0.13), lambda Tank: Tank(2.9).drain(0.71)]
    assert verdict_on(Filling, exercise, Tank, [cases]).mistake == "sign_flipped"


def slope(f, x, step):
    return (f(x + step) - f(x)) / step


def test_a_slip_beside_a_function_argument():
    exercise = Function("slope", examples=[(np.sin, 0.3, 0.1), (np.exp, 1.3, 0.2)])
    found = verdict_on(lambda f, x, h: slope(f, x, -h), exercise, slope, [[(np.cos, 0.9, 0.07)]])
    assert found.mistake == "step_negated"
