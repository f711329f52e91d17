"""Our own tables of marks. A mark that waits for a person is an empty cell, never a zero."""

from collections.abc import Iterable

from polygrade.model.standing import Standing
from polygrade.platforms.tables import write_table


def grades_table(standings: Iterable[Standing]) -> bytes:
    heading = "assignment student_id name timestamp duedate raw_score late_submission_penalty score"
    rows: list[list[str | float | None]] = [
        [*heading.split(), "max_score", "waiting_for", "sandbox"]
    ]
    for s in standings:
        raw = None if s.waiting else s.earned
        scores = [raw, s.penalty, s.total, s.max_score]
        rows.append(
            [
                s.assignment,
                s.student,
                s.name,
                s.submitted,
                s.due,
                *scores,
                " ".join(s.waiting),
                s.sandbox,
            ]
        )
    return write_table(rows)


def questions_table(standings: list[Standing]) -> bytes:
    columns = list(dict.fromkeys((m.notebook, m.exercise) for s in standings for m in s.lines))
    one_notebook = len({notebook for notebook, _ in columns}) == 1
    names = [name if one_notebook else f"{notebook}/{name}" for notebook, name in columns]
    rows: list[list[str | float | None]] = [["student_id", "name", *names, "late_penalty", "total"]]
    for s in standings:
        scores = {(line.notebook, line.exercise): line.score for line in s.lines}
        rows.append([s.student, s.name, *map(scores.get, columns), s.penalty, s.total])
    return write_table(rows)
