"""Prove each exercise in a real kernel: the blank is not tried, solutions are right, and each mistake is named.

tests/answers/ holds other people's answers, one cell each, headed `# %% EXERCISE: VERDICT`.
VERDICT is `right`, the name of a mistake, or `wrong` for an answer that fails with no name.
"""

import itertools
import json
import re
import runpy
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

from etl_workbook.course import catalog
from etl_workbook.course.editions import learner_edition, solved_edition
from etl_workbook.course.execution import execute
from etl_workbook.exercises.exercise import checks_of, exercises_of

answers = runpy.run_path(str(Path(__file__).with_name("answers.py")))["answers"]
ENTRIES = [pytest.param(entry, id=entry.slug, marks=pytest.mark.xdist_group(entry.slug)) for entry in catalog.entries()]
# Runs a check as grading does, on a seed of our choice.
CHECK = """
from etl_workbook.exercises import checker as _checker, trial as _trials
with _trials.Trial(lesson.exercises[{name!r}], lesson.server_url, {seed}) as _trial:
    _result = _checker.run_check(_trial, globals(), lesson.folder)
display({{"application/json": vars(_result)}}, raw=True)
"""


# A learner's checks all use seed 0. With any other first seed, each case has one of its own.
@pytest.mark.parametrize(
    "first_seed", [1, *(pytest.param(seed, marks=pytest.mark.opt_in) for seed in (0, 100, 200, 300))]
)
@pytest.mark.parametrize("entry", ENTRIES)
def test_blanks_solutions_and_mistakes(entry, first_seed):
    if obstacle := checks_of(entry.slug).Parameters.obstacle():
        pytest.skip(obstacle)
    notebook = learner_edition(entry)
    blanks = {cell.metadata.exercise: cell.source for cell in notebook.cells if "exercise" in cell.metadata}
    solutions = {cell.metadata.exercise: cell for cell in solved_edition(entry).cells if "exercise" in cell.metadata}
    # After the whole blank notebook has run, so that a later cell which gives an answer away is noticed.
    cases = [(name, "not tried", new_code_cell("")) for name in blanks]
    for name, solution in solutions.items():
        cases += [(name, verdict, new_code_cell(code)) for verdict, code in answers(entry)[name]]
        cases += [(name, "right", new_code_cell(solution.source))]
    seeds = itertools.count(first_seed, 1 if first_seed else 0)
    checks = [new_code_cell(CHECK.format(name=name, seed=next(seeds))) for name, _, _ in cases]
    notebook.cells += [cell for (_, _, answer), check in zip(cases, checks, strict=True) for cell in (answer, check)]

    notebook, failure = execute(notebook, {"database": ""})

    assert not failure
    cells = {cell.id: cell for cell in notebook.cells}
    surprises = []
    for (name, expected, _), check in zip(cases, checks, strict=True):
        result = cells[check.id].outputs[-1].data["application/json"]
        if (result["mistake"] or result["verdict"].replace("not yet", "wrong")) != expected:
            surprises.append(f"{name} should be {expected}: {json.dumps(result, indent=1)}".replace("\\n", "\n"))
    assert not surprises, "\n".join(surprises)


@pytest.mark.parametrize("entry", ENTRIES)
def test_each_exercise_has_hints_mistakes_and_a_second_solution(entry):
    exercises = exercises_of(entry.slug)
    assert list(exercises) == entry.exercises
    for name, exercise in exercises.items():
        assert 2 <= len(exercise.hints) <= 3, name
        assert len(exercise.mistakes) >= 2, name
        assert {verdict for verdict, _ in answers(entry)[name]} - {"wrong"} == {"right", *exercise.mistakes}, name


@pytest.mark.parametrize("entry", ENTRIES)
def test_the_notebook_has_a_lessons_parts(entry):
    cells = learner_edition(entry).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    [parameters] = [cell for cell in code if "parameters" in cell.metadata.get("tags", [])]
    defaults = {}
    exec(parameters.source, {}, defaults)
    assert checks_of(entry.slug).Parameters.read(defaults).database == entry.slug
    assert not any(re.search("(BEGIN|END) SOLUTION", cell.source) for cell in cells)
    for name in entry.exercises:
        assert any(cell.source == f'lesson.check("{name}")' for cell in code), name
    assert entry.is_incident or any("lesson.show(" in cell.source for cell in code)
