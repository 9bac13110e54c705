"""What a check starts with `trial.in_notebook` is there for the next check, for a learner and in grading."""

import json
import os

from nbformat.v4 import new_code_cell, new_notebook

from etl_workbook.checks import exercise
from etl_workbook.checks.checker import run_check
from etl_workbook.checks.trial import Trial

MANIFEST = 'id = "warm"\ntitle = "Warm"\n[[parts]]\ntitle = "All"\nlessons = ["01_warm"]\n'
PARAMETERS = '# %% tags=["parameters"]\nsource = "practice"\nstrict = False\ndatabase = ""\n'
EXERCISE = '\n# %% exercise="{0}"\n### BEGIN SOLUTION\n{0} = 1\n### END SOLUTION\n'
CHECKS = """import os
from etl_workbook.checks import exercise

def warm_up():
    os.environ["WARM"] = "yes"

@exercise
def first(trial, answer):
    trial.in_notebook(warm_up)
    assert "WARM" not in os.environ, "It ran in the marker."

@exercise
def second(trial, answer):
    assert trial.inside(os.getenv)("WARM") == "yes"
"""


def test_for_a_learner_it_runs_in_the_kernel_and_not_with_the_answer(server_url, tmp_path):
    @exercise
    def first(trial, answer):
        assert trial.in_notebook(os.getpid) == os.getpid() != trial.inside(os.getpid)()

    with Trial(first, server_url) as trial:
        assert run_check(first.check, trial, {"first": 1}, tmp_path).verdict == "right"


def test_in_grading_it_runs_in_the_submissions_kernel(grade, tmp_path):
    notebook = new_notebook(cells=[new_code_cell("first = second = 1")], metadata={"workbook": {"lesson": "lesson_01"}})
    files = {
        "course/course.toml": MANIFEST,
        "course/lessons/01_warm/lesson.py": PARAMETERS + EXERCISE.format("first") + EXERCISE.format("second"),
        "course/lessons/01_warm/hidden_checks.py": CHECKS,
        "in/ana.ipynb": json.dumps(notebook),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    [row] = grade(tmp_path / "in", tmp_path / "out", "--isolation", "none", cwd=tmp_path / "course")
    assert row["score"] == "2"
