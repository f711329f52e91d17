"""What the synthetic students write: several right and wrong answers to each function."""

RIGHT = {
    "poly_value": [
        "def poly_value(coeffs, x):\n    return sum(c * x**j for j, c in enumerate(coeffs))",
        "def poly_value(coeffs, x):\n    return np.polyval(np.array(coeffs, float)[::-1], x)",
    ],
    "horner_steps": [
        "def horner_steps(coeffs, x):\n"
        "    steps = [coeffs[-1]]\n"
        "    for c in coeffs[-2::-1]:\n"
        "        steps.append(steps[-1] * x + c)\n"
        "    return steps",
    ],
    "poly_mse": [
        "def poly_mse(coeffs, points):\n"
        "    if not points:\n"
        "        raise ValueError('no points')\n"
        "    errors = [poly_value(coeffs, x) - y for x, y in points]\n"
        "    return round(sum(e * e for e in errors) / len(errors), 4)",
    ],
    "design_matrix": [
        "def design_matrix(x, degree):\n"
        "    return np.vander(np.asarray(x, dtype=float), degree + 1, increasing=True)",
        "def design_matrix(x, degree):\n"
        "    return np.array([[float(v) ** j for j in range(degree + 1)] for v in x])",
    ],
    "standardize": [
        "def standardize(values):\n"
        "    v = np.array(values, dtype=float)\n"
        "    return (v - v.mean()) / v.std()",
    ],
}


def _changed(name: str, old: str, new: str) -> dict[str, str]:
    assert old in RIGHT[name][0]
    return {name: RIGHT[name][0].replace(old, new)}


SLIPS = {
    "root": _changed(
        "poly_mse", "sum(e * e for e in errors) / len(errors)", "np.mean(np.square(errors)) ** 0.5"
    ),
    "sum": _changed("poly_mse", " / len(errors)", ""),
    "unrounded": _changed("poly_mse", ", 4)", ", 99)"),
    "no return": _changed("poly_mse", "return round", "round"),
    "reversed": _changed("poly_value", "enumerate(coeffs)", "enumerate(coeffs[::-1])"),
    "no ones": _changed("design_matrix", "increasing=True)", "increasing=True)[:, 1:]"),
    "descending": _changed("design_matrix", ", increasing=True", ""),
    "sample sd": _changed("standardize", "std()", "std(ddof=1)"),
    "typo": _changed("standardize", "v.mean()", "v.average()"),
    "syntax": _changed("horner_steps", "-1]:", "-1]"),
    "crash": _changed("horner_steps", "    return", "    import os; os._exit(1)\n    return"),
    "memory": _changed("standardize", "    return", "    np.ones(10**11)\n    return"),
}
