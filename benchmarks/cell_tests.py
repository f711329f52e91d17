"""Write an exercise's hidden checks as tests in a cell, which stock nbgrader can run."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from benchmarks.marks import Invalid
from benchmarks.standalone import standalone
from polygrade.checks import Function, Question
from polygrade.grader.judge.collect import Collected
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.student import TriedStudent
from polygrade.grader.judge.suite import Suite

# isort: split
from polycheck.calls import observe
from polycheck.packing import pack

# Where a check judges a result by its own assertion, the cell asks for the reference's, roughly.
_ROUGHLY = 1e-3

# The data is one string, because stock is slow to highlight a long literal.
_FUNCTION_TEST = """import json
from polycheck import calls, compare
recorded = json.loads({recorded!r})
for arguments, expected, rules in recorded:
    got = calls.unpack_result(calls.observe({name}, arguments, compare.Rules(**rules)))
    problem = compare.difference(calls.unpack_result(expected), got, compare.Rules(**rules))
    assert problem is None, problem.text"""
_READ_ANSWER = """from polycheck import answers, packing, unpacking
form = answers.Form(**{form!r})
given = form.read(unpacking.unpack(packing.pack({name})))"""


def function_test(exercise: Function, suite: Suite, collected: Collected, seed: str) -> str:
    """The calls that the checks make of the reference, with its results and their tolerances."""
    reference = suite.reference(exercise.name)
    student = TriedStudent(exercise, reference, LocalSubject(reference))
    for check in collected.checks[exercise.name]:
        if failure := collected.run(check, student, seed):
            raise Invalid(f'the reference fails "{check.label}": {failure!r}')
    recorded = []
    for trial in student.trials:
        rules = trial.rules
        if rules.form_only:
            rules = replace(rules, form_only=False, rtol=_ROUGHLY)
        expected = observe(reference, trial.arguments, rules)
        recorded.append([trial.arguments, expected, asdict(rules)])
    return _FUNCTION_TEST.format(name=exercise.name, recorded=json.dumps(recorded))


def question_test(question: Question, suite: Suite, collected: Collected, course: Path) -> str:
    lines = [_READ_ANSWER.format(name=question.name, form=asdict(suite.form(question)))]
    if not collected.checks[question.name]:
        wanted = pack(suite.reference(question.name))
        return f"{lines[0]}\nassert form.same(form.read(unpacking.unpack({wanted!r})), given)"
    values = question.varying.fixed.values if question.varying else {}
    student = f"student = types.SimpleNamespace(answer=lambda: given, values={values!r})"
    lines += ["import types", student]
    for check in collected.checks[question.name]:
        function: Any = check.item and check.item.function
        lines += [standalone("hidden_check", function, course), "hidden_check(student)"]
    return "\n".join(lines)
