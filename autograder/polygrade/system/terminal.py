"""Print for people. Students' names and messages pass through here, and stay text."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO, TypeVar

T = TypeVar("T")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(text: str = "", file: TextIO | None = None) -> None:
    print(_CONTROL.sub(" ", text), file=file or sys.stdout)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def first_few(names: list[str], most: int = 4) -> str:
    return ", ".join(names[:most]) + (", …" if names[most:] else "")


def shortest(path: Path) -> str:
    return min(str(path), os.path.relpath(path), key=len)


def with_progress_bar(items: Iterable[T], total: int) -> Iterable[T]:
    if not sys.stderr.isatty():
        yield from items
        return
    from rich import progress
    from rich.console import Console

    columns = (
        *progress.Progress.get_default_columns()[:2],
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    # No refresh thread: workers are forked while the bar is up.
    with progress.Progress(*columns, console=Console(stderr=True), auto_refresh=False) as bar:
        task = bar.add_task("Grading", total=total)
        bar.refresh()
        for item in items:
            bar.update(task, advance=1, refresh=True)
            yield item
