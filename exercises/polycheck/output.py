"""Keep what tried code prints out of sight."""

import contextlib
import io
from collections.abc import Iterator


@contextlib.contextmanager
def without_output() -> Iterator[None]:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        yield
