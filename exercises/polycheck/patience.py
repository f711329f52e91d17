"""Stop code that runs too long, as Jupyter's stop button would."""

import _thread
import contextlib
import signal
import sys
import threading
from collections.abc import Iterator


class TooLong(Exception):
    pass


@contextlib.contextmanager
def within(seconds: float) -> Iterator[None]:
    """Raises TooLong, even if the code caught the interrupt."""
    rang = threading.Event()

    def ring() -> None:
        rang.set()
        if sys.platform == "win32":
            _thread.interrupt_main()
        else:  # this also ends a sleep
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    alarm = threading.Timer(seconds, ring)
    alarm.daemon = True
    # Only the main thread can be interrupted, and someone in a debugger is not stuck.
    if threading.current_thread() is threading.main_thread() and sys.gettrace() is None:
        alarm.start()
    try:
        try:
            yield
        finally:
            alarm.cancel()
    except KeyboardInterrupt:
        if not rang.is_set():
            raise
    if rang.is_set():
        raise TooLong
