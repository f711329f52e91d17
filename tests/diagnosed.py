"""Judge a function in this process, as the grader and the self-check would."""

import json

from polycheck.public import judge
from polygrade.course.freeze_examples import freeze_examples
from polygrade.grader.judge.diagnosis import diagnosis
from polygrade.grader.judge.local import LocalSubject
from polygrade.grader.judge.student import TriedStudent
from polygrade.grader.judge.suite import quietly
from polygrade.model.marks import Check


def verdict_on(answer, exercise, reference, checks):
    """`checks` holds the cases of each check. They weigh the same."""
    student = TriedStudent(exercise, reference, LocalSubject(answer))
    results, trials_by_check = [], []
    with quietly():
        for cases in checks:
            before = len(student.trials)
            try:
                student.agrees(cases, typed=exercise.rules.typed)
                results.append(Check("a check", 1, True))
            except AssertionError as failure:
                results.append(Check("a check", 1, False, str(failure)))
            trials_by_check.append(student.trials[before:])
        student.try_cases(exercise.examples, exercise.rules)
        return diagnosis(
            exercise, reference, student.trials, results, trials_by_check, LocalSubject(answer)
        )


def frozen(exercise, reference):
    with quietly():
        return json.loads(json.dumps(freeze_examples(exercise, reference)))


def self_check(answer, exercise, cases):
    with quietly():
        return judge(exercise.name, cases, {exercise.name: answer})
