"""What a student's code wrote to stderr while it was being tested, made fit to show."""

import re

from polygrade.model.assignment import MasterCell
from polygrade.sandbox.wire import CellRan, Stream

_WARNING = re.compile(
    r"^(?P<file>[^\n]{1,300}?):(?P<line>\d+): (?P<said>\w*Warning: .*)(?:\n  (?P<code>.*))?",
    re.MULTILINE,
)
_MOST, _LONGEST, _MOST_READ = 5, 300, 10_000


def warnings_in(stderr: str) -> list[str]:
    """Each warning or other line once, without the grader's file names."""
    lines = _WARNING.sub(_in_words, stderr[:_MOST_READ]).splitlines()
    return [line[:_LONGEST] for line in dict.fromkeys(map(str.strip, lines)) if line][:_MOST]


def warnings_in_test(test: MasterCell, ran: CellRan) -> list[str]:
    """A hidden test may print its secrets, so it passes on only warnings about other code."""
    streams = (output for output in ran.outputs if isinstance(output, Stream))
    stderr = "".join(stream.text for stream in streams if stream.name == "stderr")[:_MOST_READ]
    if test.graded_source != test.released.source:
        stderr = "\n".join(
            warning[0]
            for warning in _WARNING.finditer(stderr)
            if not (warning["code"] and warning["code"].strip() in test.graded_source)
        )
    return warnings_in(stderr)


def _in_words(warning: re.Match[str]) -> str:
    if warning["code"] and warning["file"].startswith("<ipython-input"):
        return f"{warning['said']} (line {warning['line']}: {warning['code'].strip()})"
    return warning["said"]
