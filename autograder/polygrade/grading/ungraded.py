"""Marks and a notebook for work that could not be run, so that a person can take it over."""

import html

import msgspec

from polygrade.grading.jobs import Graded, Job
from polygrade.master import Master, MasterNotebook
from polygrade.notebook import Cell, notebook_json
from polygrade.results import Mark, Note, Outcome, Result, Verdict


def unreadable_verdict(cause: str) -> Verdict:
    return Verdict(Outcome.UNREADABLE, None, f"Not graded, and left for a person: {cause}.")


def ungraded(job: Job, master: Master, verdict: Verdict, kind: str) -> Graded:
    marks = [
        mark for notebook in master.notebooks for mark in uniform_marks(notebook, verdict, job)
    ]
    grader_digest = "" if verdict.outcome is Outcome.GRADER_FAULT else job.grader_digest
    notes = [Note(kind, verdict.message)]
    result = Result(
        job.student, job.assignment, marks, notes, [], "", job.work_digest, grader_digest
    )
    return Graded(result, {n.name: placeholder_notebook(n, verdict) for n in master.notebooks})


def uniform_marks(notebook: MasterNotebook, verdict: Verdict, job: Job) -> list[Mark]:
    return [
        Mark(notebook.name, cell.grade_id, cell.points, verdict.share, verdict, job.work_digest)
        for cell in notebook.graded
    ]


def placeholder_notebook(notebook: MasterNotebook, verdict: Verdict) -> bytes:
    """The graded cells, blank, under a notice: formgrader needs them to take marks."""
    text = html.escape(" ".join(verdict.message.split())).replace("\\", "/")
    cells = [Cell("markdown", f"<div><b>{text}</b></div>", "notice")]
    cells += [cell.released for cell in notebook.graded]
    return msgspec.json.encode(notebook_json([c.as_json() for c in cells], notebook.metadata))
