import csv
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def classroom():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("classroom.py"))))


@pytest.fixture(scope="session")
def grade(workbook):
    """Run `workbook grade`, and return the rows of grades.csv."""

    def run(submissions, out, *options, **how):
        finished = workbook("grade", submissions, "--out", out, *options, **how)
        assert finished.returncode == 0 and not finished.stderr, finished.stderr
        with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return run
