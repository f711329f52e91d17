"""`%timeit` without its seconds: on its own it repeats any statement for 2 to 14 of them."""

import re
from typing import Any

from IPython.core.magic import needs_local_scope, no_var_expand

_OPTIONS = re.compile(r"\s*(?:-[a-z]*[nrpv]\s*\w+\s*|-[tcqo]+\s+)*")
_SECONDS, _REPEATS = 0.2, 7


def shorten_timeit(shell: Any) -> None:
    """A number of loops that the notebook gives is kept, since its code may count on it."""
    ipythons = shell.find_line_magic("timeit")

    @no_var_expand
    @needs_local_scope
    def timeit(line: str = "", cell: str | None = None, local_ns: Any = None) -> Any:
        found = _OPTIONS.match(f"{line} ")
        assert found

        def has(letters: str) -> bool:
            return bool(re.search(rf"-[tcqo]*[{letters}]", found[0]))

        if has("n"):
            return ipythons(line, cell, local_ns)
        loops = repeats = 1
        if has("ov"):  # the time is used, so it should be about right
            statement = line[found.end() :]
            once = ipythons(f"-q -o -n1 -r1 {statement}", cell, local_ns).best + 1e-6
            repeats = max(1, min(_REPEATS, int(_SECONDS / once)))
            loops = max(1, int(_SECONDS / repeats / once))
        options = f"-n{loops}" if has("r") else f"-n{loops} -r{repeats}"
        return ipythons(f"{options} {line}", cell, local_ns)

    timeit.__doc__ = ipythons.__doc__
    shell.register_magic_function(timeit, "line_cell")
