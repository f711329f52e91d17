"""Say what shows when nothing says why: which inputs fail, and what is odd about the results."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .arrays import as_numbers
from .calls import Observed
from .inquiry import Explanation, Inquiry, Slip
from .suspects import Suspect, alike, shows
from .trials import Trial
from .typical import plain_arguments


def _holds(test: Callable[[Any], Any]) -> Callable[[Any], bool]:
    def holds(value: Any) -> bool:
        numbers = as_numbers(value)
        return numbers is not None and bool(test(numbers))

    return holds


# An answer that fails on just one of these has missed a case.
_CASES: dict[str, Callable[[Any], bool]] = {
    "is a list": lambda value: isinstance(value, list),
    "is an array": lambda value: isinstance(value, np.ndarray),
    "is empty": _holds(lambda n: n.size == 0),
    "is 0": _holds(lambda n: n.ndim == 0 and n == 0),
    "has one item": _holds(lambda n: n.ndim and len(n) == 1),
    "is of integer type": _holds(lambda n: n.dtype.kind == "i"),
    "is of float type": _holds(lambda n: n.dtype.kind == "f"),
    "has a negative value": _holds(lambda n: (n < 0).any()),
    "holds a zero": _holds(lambda n: n.ndim and (n == 0).any()),
    "holds a value twice": _holds(lambda n: n.ndim == 1 and len(set(n.tolist())) < len(n)),
    "is not in ascending order": _holds(lambda n: n.ndim == 1 and (n[1:] < n[:-1]).any()),
    "has more columns than rows": _holds(lambda n: n.ndim == 2 and n.shape[0] < n.shape[1]),
}
_ORDINARY = {
    "is not 0": _holds(lambda n: n.ndim == 0 and n != 0),
    "has several items": _holds(lambda n: n.ndim and len(n) > 1),
}
_SHORTCUTS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "": ("{}, as it was passed in", lambda value: value),
    "first_of_": ("the first item of {}", lambda value: value[0]),
    "last_of_": ("the last item of {}", lambda value: value[-1]),
    "smallest_of_": ("the smallest item of {}", min),
    "largest_of_": ("the largest item of {}", max),
    "length_of_": ("the length of {}", len),
    "last_index_of_": ("the length of {} less one", lambda value: len(value) - 1),
}


def _columns(inquiry: Inquiry) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Each parameter, with its value in each ordinary trial."""
    columns = zip(*map(plain_arguments, inquiry.ordinary), strict=False)
    return zip(inquiry.parameters, columns, strict=False)


def _failing_trait(inquiry: Inquiry) -> tuple[list[str], str] | None:
    """Parameters, and the one trait that they have where the answer fails and lack elsewhere."""
    failures = [trial.problem is not None for trial in inquiry.ordinary]
    if len(failures) < 6 or not 2 <= sum(failures) <= len(failures) - 2:
        return None
    # Most inputs share many traits by chance, such as that of having been drawn at random.
    traits = _CASES if 3 * sum(failures) <= 2 * len(failures) else _ORDINARY
    found: dict[str, list[str]] = {}
    for (name, values), (trait, has) in itertools.product(_columns(inquiry), traits.items()):
        if all(has(value) == fails for value, fails in zip(values, failures, strict=True)):
            found.setdefault(trait, []).append(name)
    return next((names, trait) for trait, names in found.items()) if len(found) == 1 else None


def failing_inputs(inquiry: Inquiry) -> str:
    if not (found := _failing_trait(inquiry)):
        return ""
    names = " or ".join(f"`{name}`" for name in found[0])
    return f"Of the inputs tried, it fails on just those where {names} {found[1]}."


def right_part(inquiry: Inquiry) -> str:
    """Of a result in two parts, the one that is always right."""
    for part, (right, wrong) in enumerate((("first", "second"), ("second", "first"))):
        if inquiry.wrong and all(_part_is_right(trial, part) for trial in inquiry.ordinary):
            return f"The {right} part of the result is right, and the {wrong} is not."
    return ""


def _part_is_right(trial: Trial, part: int) -> bool:
    expected, got = trial.expected.value, trial.got.value
    if not (type(expected) is tuple and type(got) in (tuple, list)):
        return False
    return len(expected) == len(got) == 2 and alike(
        Observed(expected[part]), Observed(got[part]), trial.rules
    )


def by_lazy_result(inquiry: Inquiry) -> Explanation | None:
    """Results that were not computed. Many slips end in these, so none of them can be named."""
    trials = inquiry.ordinary
    if len(inquiry.wrong) < 2 or len(trials) < 3 or any(trial.got.error for trial in trials):
        return None
    if all(alike(trials[0].got, trial.got, trial.rules) for trial in trials):
        hint = "The result is the same for every input that was tried."
        return Explanation([Slip("constant_result", hint)])
    for name, values in _columns(inquiry):
        for label, (text, take) in _SHORTCUTS.items():
            if all(_gives(take, value, t) for value, t in zip(values, trials, strict=True)):
                hint = f"For every input tried, the result is just {text.format(f'`{name}`')}."
                return Explanation([Slip(f"returns_{label}{name}", hint)])
    return None


def _gives(take: Callable[[Any], Any], value: Any, trial: Trial) -> bool:
    try:
        taken = take(value)
    except (LookupError, TypeError, ValueError):
        return False
    taken = taken.item() if isinstance(taken, np.generic) else taken
    return alike(Observed(taken), trial.got, trial.rules)


def by_symptom(inquiry: Inquiry) -> Explanation | None:
    return next((Explanation([slip], is_symptom=True) for slip in _symptoms(inquiry)), None)


def _symptoms(inquiry: Inquiry) -> Iterator[Slip]:
    shown, has_gap = inquiry.shown, _holds(lambda n: not np.isfinite(n).all())
    if not (shown and shown.problem):
        return
    if has_gap(shown.got.value) and not has_gap(shown.expected.value):
        hint = "The result holds NaN or infinity. Is something divided by zero, empty or too large?"
        yield Slip("result_not_finite", hint)
    if names := _failing_only_for_integers(inquiry):
        hint = (
            f"It fails only where `{names[0]}` is of integer type. An array of integers cuts off "
            "the decimals of whatever is stored in it, and its powers can overflow."
        )
        yield Slip("fails_for_integers", hint)
    if (found := _failing_trait(inquiry)) and found[1] in _CASES:
        yield Slip(
            "_".join(["fails_where", found[0][0], *found[1].split()]), failing_inputs(inquiry)
        )
    if inquiry.wrong and any(_is_only_unstable(inquiry, s) for s in inquiry.catalogue):
        hint = "The result is right but for inputs on which rounding errors can grow very large."
        yield Slip("loses_accuracy", hint)
    if len(inquiry.wrong) > 1 and all(map(_has_twin_parts, inquiry.wrong)):
        hint = "The two parts of the result are the same. `a = b = []` gives one list two names."
        yield Slip("parts_identical", hint)
    yield from _miscounts(inquiry)


def _failing_only_for_integers(inquiry: Inquiry) -> list[str]:
    """The parameters that are integers in every failure, and floats in half of all trials."""
    fails = [trial in inquiry.wrong for trial in inquiry.ordinary]
    is_whole = _holds(lambda n: n.ndim and n.dtype.kind == "i")
    is_real = _holds(lambda n: n.ndim and n.dtype.kind == "f")
    return [
        name
        for name, values in _columns(inquiry)
        if sum(fails) > 1
        and all(map(is_whole, itertools.compress(values, fails)))
        and 2 * sum(map(is_real, values)) >= len(values)
    ]


def _has_twin_parts(trial: Trial) -> bool:
    got = trial.got.value
    is_pair = type(trial.expected.value) is type(got) is tuple and len(got) == 2
    return (
        is_pair and type(got[0]) is list and alike(Observed(got[0]), Observed(got[1]), trial.rules)
    )


def _is_only_unstable(inquiry: Inquiry, suspect: Suspect) -> bool:
    """A mistake that only loses accuracy tells which inputs are badly conditioned."""
    failures = (t for t in inquiry.ordinary if shows(t, t.got) or shows(t, suspect.behave(t)))
    right = [t for t in inquiry.ordinary if not (shows(t, t.got) or shows(t, suspect.behave(t)))]
    return 3 * len(right) >= len(inquiry.ordinary) and all(map(suspect.is_arbitrary, failures))


def _miscounts(inquiry: Inquiry) -> Iterator[Slip]:
    pairs = [inquiry.pairs[trial] for trial in inquiry.wrong]
    shapes = [(getattr(p.base, "shape", ()), getattr(p.got, "shape", ())) for p in pairs]
    if len(shapes) < 2 or any(len(expected) != len(got) for expected, got in shapes):
        return
    gaps = {tuple(np.subtract(got, expected).tolist()) for expected, got in shapes}
    if len(gaps) == 1 and sum(map(abs, gap := gaps.pop())) == 1:
        is_flat = len(gap) == 1 or type(inquiry.wrong[0].expected.value) is tuple
        item, way = (
            "item" if is_flat else "row" if gap[0] else "column",
            "few" if sum(gap) < 0 else "many",
        )
        yield Slip(f"one_{item}_too_{way}", f"The result has one {item} too {way}.")
