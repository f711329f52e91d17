"""A confined, fast autograder for nbgrader courses."""

import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_CHECKOUT = PACKAGE.parent.parent

# The bundled course: inside the package in a wheel, around it in a checkout.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else _CHECKOUT

# The grader compares values with the same `polycheck` code that students get.
sys.path.append(str(TEMPLATE / "exercises"))
