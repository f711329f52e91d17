"""Where a student stands: in this kernel, and in the file that they will hand in."""

import sys

from . import views
from .findings import DONE
from .locate import find_saved
from .output import without_output
from .public import frozen_level, levels
from .replay import replay
from .saved import Saved, has_code
from .selfcheck import being_graded, examine, is_unattended, stoppable

_NOT_FOUND = (
    "The saved notebook was not found or cannot be read, so nothing was checked. Save it, or give "
    'its file: `polycheck.fresh_run("{}", "my file.ipynb")`.'
)


def progress(level: str) -> None:
    """Show where each problem of the level stands."""
    if being_graded():
        return
    namespace, exercises = sys._getframe(1).f_globals, levels()[level]
    with stoppable():
        saved = None if is_unattended() else find_saved(level, namespace)
        if saved and not exercises.keys() & namespace.keys():  # as after a restart
            outcomes, where = replay(saved, level).outcomes, f" in {saved.name}"
        else:
            with without_output():
                here = (name for name in exercises if name in namespace)
                outcomes, where = {n: examine(n, exercises, namespace).outcome for n in here}, ""
        views.show_progress(level, outcomes | (saved.written_outcomes() if saved else {}), where)


def fresh_run(level: str, file: str | None = None) -> None:
    """Check the saved notebook from the top in a fresh Python, as the grader will."""
    if is_unattended():
        return
    with stoppable():
        if saved := find_saved(level, sys._getframe(1).f_globals, file):
            _report(saved, level, file)
        else:
            views.show_note("wrong", "Hand-in check", [_NOT_FOUND.format(level)])


def _report(saved: Saved, level: str, file: str | None) -> None:
    found, exercises = replay(saved, level), levels()[level]
    outcomes = {
        name: found.outcomes.get(name, "unknown") for name in exercises if exercises[name]["graded"]
    }
    tests = frozen_level(level)["tests"]
    outcomes |= {n: found.outcomes.get(n, "unknown") for n in tests if has_code(tests[n])}
    outcomes |= saved.written_outcomes()
    lacking = {name: outcome for name, outcome in outcomes.items() if outcome not in DONE}
    warnings = list(found.troubles)
    warnings += [
        f"Your `{name}` is not the one that the grader has. Move it away, and run the first cell."
        for name in found.altered
    ]
    if saved.lacks_its_questions:
        warnings.append(
            "This file does not show your own questions, so the grader cannot be sure of your "
            "numbers. Run the cell with your id and each question's cell, then save."
        )
    if not found.is_complete:
        warnings.append("The notebook could not be run to its end.")
    if unsaved := ", ".join(f"`{name}`" for name in saved.unsaved()):
        warnings.insert(
            0,
            f"This file does not hold what you last ran for {unsaved}. "
            "Save it, or run the saved cell again.",
        )
    lines = [
        *warnings,
        f"{len(outcomes) - len(lacking)} of {len(outcomes)} graded problems are ready.",
    ]
    if len(lacking) < len(outcomes):
        lines[-1] += (
            " That means that code passes the examples, and other answers have the right form."
        )
    if hidden := ", ".join(f"`{name}`" for name in tests if name not in outcomes):
        lines.append(f"Only the grader has the tests of {hidden}, so they were not tried.")
    lines += saved.age_in_words()
    if saved.others:
        lines.append(
            f'To check another file: `polycheck.fresh_run("{level}", "{saved.others[0]}")`.'
        )
    problems = {name: (outcome, found.messages.get(name, "")) for name, outcome in lacking.items()}
    which = f"file={str(file or saved.name)!r}" if file or saved.is_in_doubt else ""
    how = (
        f"This check hands nothing in. To do that, run `polycheck.hand_in({which})` in a new cell."
    )
    views.show_note(
        "wrong" if warnings or lacking else "passed",
        f"Hand-in check of {saved.name}",
        lines,
        problems,
        how if saved.download else "",
    )
