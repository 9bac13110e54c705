"""`workbook verify --mutants`, as a teacher meets it."""

import re

import pytest

SOLUTION = "return 0 if number < 0 else number + number"
CHECKS = """
from etl_workbook.checks import exercise

@exercise(mistakes={{"negative": {feedback!r}}})
def double(trial, answer):
    trial.expect(trial.call(answer, 21), 42)
    trial.expect(trial.call(answer, 1), 2)
    got = trial.call(answer, -1)
    {last}
"""
HONEST = 'trial.expect(got, 0, mistakes={"negative": -2})'
GUESSING = 'got == 0 or trial.mistake("negative"); trial.expect(got, 0)'
ANSWERS = "# %% double: negative\ndef double(number):\n    return number * 2\n"


@pytest.fixture
def verify(checkout, server_url):
    source = checkout.source.read_text(encoding="utf-8")
    checkout.source.write_text(source.replace("return number + number", SOLUTION), encoding="utf-8")

    def run(*options, last=HONEST, feedback="Below zero, give 0.", reasons="", answers=ANSWERS):
        files = {"checks.py": CHECKS.format(last=last, feedback=feedback), "answers.py": answers}
        for name, text in (files | {"equivalents.toml": reasons}).items():
            checkout.source.with_name(name).write_text(text, encoding="utf-8")
        finished = checkout.workbook("verify", "--mutants", *options, WORKBOOK_DATABASE_URL=server_url)
        return finished.returncode, finished.stdout + finished.stderr

    return run


def test_a_survivor_is_reported_until_it_is_explained(verify, checkout):
    status, report = verify()
    line = checkout.source.read_text(encoding="utf-8").split("\n").index(f"    {SOLUTION}") + 1
    assert status == 1
    assert "survived: 2, doubtful diagnoses: 0, leaks: 0" in report
    assert f"lesson.py, line {line}: This mutant passes.\n    - {SOLUTION}\n    + return 0 if number <= 0" in report

    pasted = "\n".join(["[double]", *re.findall(r'".*" = ""', report)])
    assert "line 2: This entry has no reason" in verify(reasons=pasted)[1]
    explained = pasted.replace('= ""', '= "Twice 0 is 0."')
    status, report = verify(reasons=explained)
    assert status == 0
    assert "equivalent: 2, survived: 0, doubtful diagnoses: 0, leaks: 0, answers run: 0" in report

    status, report = verify(reasons=explained + '\n"00000 a -> b" = "Long gone."')
    assert status == 1
    assert "equivalents.toml, line 4: This entry explains nothing now" in report
    assert "mutants: 3," in verify("--sample", "3", reasons=explained)[1]


def test_a_false_diagnosis_and_a_printed_solution_are_reported(verify):
    _, report = verify(last=GUESSING, feedback=f"Write `{SOLUTION}`.")
    # This mutant gives 1 below zero, so the first failure is the same as the listed answer's.
    doubted = re.findall(r"is told `negative`.*\n.*\n +\+ (.*)", report)
    assert doubted == ["return 1 if number < 0 else number + number"]
    assert "The feedback for `negative` prints this line of the solution." in report


def test_an_endless_mutant_is_stopped_and_spoils_no_other(verify):
    looping = "def for_later(number):\n    return number + 1\n"
    looping += "def double(number):\n    total = 0\n    while number > 0:\n        number -= 1\n        total += 2\n"
    _, report = verify("--exercise", "double", answers=f"{ANSWERS}# %% double: right\n{looping}    return total\n")
    survivors = re.findall(r"answers.py, line \d+: This mutant passes.\n.*\n +\+ (.*)", report)
    assert survivors == ["for _ in range(100): if not (number > 0): break"]


def test_an_unknown_exercise_is_refused(verify):
    assert "There is no exercise triple. Choose from: double." in verify("--exercise", "triple")[1]


SQL_CELL = """
# %% exercise="adults"
# %%sql adults --no-run
# -- BEGIN SOLUTION
# SELECT age FROM people WHERE age >= 18
# -- END SOLUTION

# %%
lesson.check("adults")
"""
SQL_CHECK = """
@exercise
def adults(trial, answer):
    trial.sql("CREATE TABLE people AS SELECT unnest(ARRAY[5, 19]) AS age")
    trial.expect(list(trial.sql(answer)["age"]), [19])
"""


def test_a_cell_of_sql_is_damaged_too(verify, checkout):
    checkout.source.write_text(checkout.source.read_text(encoding="utf-8") + SQL_CELL, encoding="utf-8")
    _, report = verify("--exercise", "adults", last=HONEST + SQL_CHECK)
    assert "mutants: 3, killed: 1," in report
    assert re.findall(r"\+ SELECT age FROM people (.*)", report) == ["WHERE age > 18", "WHERE age >= 19"]
