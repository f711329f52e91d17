"""Wait for what another process or thread is doing."""

import time

PATIENCE_SECONDS = 90


def eventually(condition):
    """Returns its first true value. It is asked less and less often, to leave the cores free."""
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.01
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause := min(1.5 * pause, 0.2))
    return found
