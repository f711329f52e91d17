"""What stops code that may be right: its kinds, the words for each, and the remedy."""

from enum import StrEnum

from msgspec import Struct

SHARED_SETTING = "c.Polygrade.shared_folders"


class Cause(StrEnum):
    """Why code that may be right could not run here."""

    MODULE = "module"
    VERSION = "version"
    PROGRAM = "program"
    FILE = "file"
    ABSENT_FILE = "absent file"
    SPELLING = "spelling"
    VARIABLE = "variable"
    NETWORK = "network"
    REFUSAL = "refusal"
    RESERVATION = "reservation"
    TIMING = "timing"
    KERNEL = "kernel"
    GRADER = "grader"
    NO_ID = "no id"
    OTHER_ID = "other id"
    FIXED_NUMBERS = "fixed numbers"
    UNKNOWN_SET = "unknown set"


class Obstacle(Struct, frozen=True, omit_defaults=True):
    cause: Cause
    subject: str  # the module, the path, the host or the error
    certain: bool = True  # otherwise it matters only if the grader's machine has that thing


_AGAIN = "and grade again, or mark by hand."
_WORDS = {
    Cause.MODULE: (
        "uses {}, a module that the grader does not have",
        f"Install it if you know it, or put the student's own file in submitted/, {_AGAIN}",
    ),
    Cause.VERSION: (
        "may work with another version of NumPy ({})",
        f"Install the version that your students have {_AGAIN}",
    ),
    Cause.PROGRAM: ("runs `{}`, a program that the grader does not have", f"Install it {_AGAIN}"),
    Cause.FILE: (
        "uses `{}`, which is outside its own folder",
        f"If that is data to be read, add its folder to {SHARED_SETTING} in nbgrader_config.py "
        f"{_AGAIN}",
    ),
    Cause.ABSENT_FILE: (
        "uses `{}`, which is not on the grader's machine",
        f"Mark by hand. If it is the course's data, bring it here and add it to {SHARED_SETTING}.",
    ),
    Cause.SPELLING: (
        "names a file `{}`, a spelling that works only on Windows or macOS",
        f"Correct the name in the notebook in submitted/ {_AGAIN}",
    ),
    Cause.VARIABLE: (
        "reads the environment variable {}, which notebooks are not given",
        f"Set it in the `env` of the master's kernel {_AGAIN}",
    ),
    Cause.NETWORK: (
        "needs the network{}, which is closed during grading",
        "Mark by hand. If the whole class fetches one file, put it beside the master instead.",
    ),
    Cause.REFUSAL: (
        "does something that the sandbox refused ({})",
        "Mark by hand. Temporary files and local sockets work where user namespaces are allowed.",
    ),
    Cause.RESERVATION: (
        "reserves more memory than the limit, though it may use less{}",
        f"Raise c.Polygrade.memory_mb {_AGAIN}",
    ),
    Cause.TIMING: ("ran out of time inside `%timeit`{}", f"Raise c.Execute.timeout {_AGAIN}"),
    Cause.KERNEL: (
        "was run without its kernel, {}",
        f"Install polygrade in that kernel's environment, with Python 3.11 or later, {_AGAIN}",
    ),
    Cause.GRADER: ("met a fault in the grader's own code ({})", "Mark by hand, and report it."),
    Cause.NO_ID: (
        "is in a notebook that does not say whose numbers it had{}",
        'Ask which id the student typed, add polycheck.my_id("that id") to the notebook in '
        f"submitted/ {_AGAIN}",
    ),
    Cause.OTHER_ID: (
        "fits the numbers of another id that this notebook has had{}",
        "The feedback names that id. If it is the student's own, give the mark by hand.",
    ),
    Cause.FIXED_NUMBERS: (
        "is in a notebook with the fixed numbers, whose answers are not secret{}",
        f"If you gave that notebook out, turn own_numbers off for this assignment {_AGAIN}",
    ),
    Cause.UNKNOWN_SET: (
        "has numbers from set {}, which this course does not have",
        f"If the handout is yours, restore own_numbers/ from the course that built it {_AGAIN}",
    ),
}


def what_happened(obstacle: Obstacle) -> str:
    """The end of a sentence that begins with the answer."""
    subject = obstacle.subject
    if obstacle.cause is Cause.NETWORK and subject:
        subject = f" to reach {subject}"
    return _WORDS[obstacle.cause][0].format(subject)


def remedy(obstacle: Obstacle) -> str:
    return _WORDS[obstacle.cause][1]


def told_to_student(obstacle: Obstacle) -> str:
    return (
        f"This answer {what_happened(obstacle)}. It may be right, so its mark waits for a person."
    )
