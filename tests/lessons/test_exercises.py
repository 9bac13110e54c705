"""What `workbook verify` proves of any lesson, and the standard that this course adds to it."""

import pytest

from etl_workbook.course import catalog
from etl_workbook.course.lesson_code import defaults_of, exercises_of
from etl_workbook.publishing import verify
from etl_workbook.publishing.answers import other_answers
from etl_workbook.publishing.sittings import CLASS_MINUTES, minutes_of_sittings

ENTRIES = [
    pytest.param(entry, id=entry.slug, marks=pytest.mark.xdist_group(entry.slug)) for entry in catalog.current().entries
]
# Their answers start programs or wait for retries. By default only their solutions are tried, by nbval.
SLOW = {"lesson_13", "lesson_14", "lesson_15", "lesson_16", "lesson_21", "lesson_24", "lesson_26", "incident_2"}
TO_PROVE = [
    pytest.param(
        *entry.values,
        seed,
        id=f"{entry.id}-{seed}",
        marks=[*entry.marks, *([pytest.mark.opt_in] if seed != 1 or entry.id in SLOW else [])],
    )
    for entry in ENTRIES
    for seed in (1, 0, 100, 200, 300)
]


@pytest.mark.parametrize(("entry", "first_seed"), TO_PROVE)
def test_blanks_solutions_and_mistakes(entry, first_seed):
    proof = verify.prove(verify.prepare(entry), first_seed)
    if proof.skipped:
        pytest.skip(proof.skipped)
    assert not proof.problems, "\n".join(proof.problems)


@pytest.mark.parametrize("entry", ENTRIES)
def test_each_exercise_has_hints_mistakes_and_a_second_solution(entry):
    exercises = exercises_of(entry)
    assert list(exercises) == entry.exercises
    assert {answer.exercise for answer in other_answers(entry) if answer.verdict == "right"} == set(exercises)
    for name, exercise in exercises.items():
        assert 2 <= len(exercise.hints) <= 3, name
        assert len(exercise.mistakes) >= 2, name


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_solved_notebook_keeps_nothing_and_a_lesson_has_a_figure(entry):
    assert defaults_of(entry)["database"] == ""
    assert not entry.part.in_order or any("lesson.show(" in cell.text for cell in entry.cells)


@pytest.mark.parametrize("entry", ENTRIES)
def test_each_sitting_fits_a_class(entry):
    assert max(minutes_of_sittings(entry)) <= CLASS_MINUTES
