"""The benchmark's classes and its check of the marks. Nothing here is timed."""

import ast
from dataclasses import replace

import pytest

from benchmarks.graders import ours
from benchmarks.levels import LEVELS, level_class
from benchmarks.marks import Invalid, all_or_nothing, check_marks
from benchmarks.peer_rows import scaled
from benchmarks.plain import plain_cohort

STUDENTS = 40


@pytest.fixture(scope="module", params=["plain", "level2"])
def cohort(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "plain":
        return plain_cohort(folder, STUDENTS)
    return level_class(folder, LEVELS[request.param], STUDENTS).cohort


def test_no_answer_cell_is_shared_between_students(cohort):
    trees = [
        ast.dump(ast.parse(student.code(cell)))
        for student in cohort.students
        for cell in student.answers
    ]
    assert len(set(trees)) == len(trees) >= STUDENTS * len(cohort.points)


def test_every_exercise_has_full_marks_and_zeros(cohort):
    for name, points in cohort.points.items():
        assert {0, points} <= {student.marks[name] for student in cohort.students}


def test_grading_gives_no_time_when_one_mark_is_wrong(cohort, tmp_path):
    first, second = cohort.students[:2]
    name, mark = next(iter(second.marks.items()))
    misjudged = replace(second, marks=second.marks | {name: mark + 0.5})
    with pytest.raises(Invalid, match=rf"has 1 of \d+ marks wrong.*{second.id}, {name}"):
        ours(replace(cohort, students=[first, misjudged]), tmp_path)


@pytest.mark.parametrize("found", [{}, {("a", "f"): None}, {("a", "f"): float("nan")}])
def test_a_missing_mark_is_not_a_zero(found):
    with pytest.raises(Invalid, match="a, f"):
        check_marks("the peer", found, {("a", "f"): 0})


def test_part_marks_count_as_a_failed_cell():
    marks = {("a", "f"): 1.5, ("b", "f"): 2}
    assert all_or_nothing(marks, {"f": 2}) == {("a", "f"): 0, ("b", "f"): 2}


def test_scaling_counts_the_start_up_once():
    assert scaled(1, 7 + 2, 5, 7 + 5 * 2, 200) == 7 + 200 * 2


def test_noise_is_not_scaled_into_a_result():
    with pytest.raises(Invalid, match="cannot be scaled"):
        scaled(1, 9, 2, 8, 200)
