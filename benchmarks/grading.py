"""Grade a generated class, beside running papermill on each submission in turn with the same time-out.

python benchmarks/grading.py [STUDENTS]
uv run --with nbgrader python benchmarks/grading.py [STUDENTS]    # with nbgrader too
"""

import copy
import importlib.util
import os
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from timing import print_table, seconds

from etl_workbook import paths, postgres
from etl_workbook.course.editions import learner_edition

CELL_SECONDS = "5"
NBGRADER = [sys.executable, "-m", "nbgrader"]
QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
TEST_CELL = {"grade": True, "solution": False, "locked": True, "task": False, "points": 1, "schema_version": 3}
make_class = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "grading" / "classroom.py"))["make_class"]


def environment_for(folder: Path, server_url: str) -> dict[str, str]:
    home = str(folder / "home")
    return os.environ | {"WORKBOOK_HOME": home, "WORKBOOK_DATABASE_URL": server_url, "PATH": paths.search_path()}


def papermill_each(folder: Path, environment: dict[str, str]) -> None:
    """It gives no marks, and stops at a notebook's first error, so it does less work than grading."""
    for notebook in sorted((folder / "class").rglob("*.ipynb")):
        options = ["--kernel", "python3", "--execution-timeout", CELL_SECONDS, "-r", "database", ""]
        command = [sys.executable, "-m", "papermill", notebook, folder / "ran.ipynb", *options]
        subprocess.run(command, env=environment, cwd=folder, capture_output=True, check=False)


def prepare_for_nbgrader(course: Path, students: dict[str, Any], environment: dict[str, str]) -> list[str]:
    """One assignment for each lesson, whose tests are the notebook's own checks."""
    works = [work for work in students.values() if work]
    entries = {work.entry for work in works}
    for entry in entries:
        save_with_tests(learner_edition(entry), course / "source" / entry.slug)
    for number, work in enumerate(works):
        save_with_tests(work.notebook, course / "submitted" / f"student{number}" / work.entry.slug)
    settings = f"c.ExecutePreprocessor.timeout = {CELL_SECONDS}\nc.Execute.timeout = {CELL_SECONDS}\n"
    settings += "c.ClearSolutions.enabled = False\n"
    (course / "nbgrader_config.py").write_text(settings, encoding="utf-8")
    for entry in entries:
        subprocess.run([*NBGRADER, "generate_assignment", entry.slug], cwd=course, env=environment, **QUIET, check=True)
    return sorted(entry.slug for entry in entries)


def save_with_tests(notebook: nbformat.NotebookNode, folder: Path) -> None:
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = re.sub(r'^database = "\w+"', 'database = ""', cell.source, flags=re.MULTILINE)
        if check := re.fullmatch(r'lesson.check\("(\w+)"\)', cell.source):
            cell.source += f'\nassert lesson.is_right("{check[1]}")'
            cell.metadata.nbgrader = TEST_CELL | {"grade_id": check[1]}
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / "work.ipynb")


def nbgrader_each(course: Path, assignments: list[str], environment: dict[str, str]) -> None:
    """With no isolation. It gives up on a notebook whose kernel dies."""
    for name in assignments:
        subprocess.run([*NBGRADER, "autograde", name], cwd=course, env=environment, **QUIET, check=False)


def grade(folder: Path) -> None:
    options = ["--out", folder / "grades", "--cell-seconds", CELL_SECONDS, "--isolation", "full"]
    command = [sys.executable, "-m", "etl_workbook", "grade", folder / "class", *options]
    subprocess.run(command, capture_output=True, check=True)


def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as name, postgres.temporary_server() as server:
        folder = Path(name)
        works, environment = make_class(folder / "class", students), environment_for(folder, server.url)
        times = {"papermill on each in turn": seconds(lambda: papermill_each(folder, environment))}
        if importlib.util.find_spec("nbgrader"):
            course = folder / "nbgrader"
            assignments = prepare_for_nbgrader(course, works, environment)
            times["nbgrader autograde"] = seconds(lambda: nbgrader_each(course, assignments, environment))
        ours = seconds(lambda: grade(folder))
    print_table(
        [f"{students} students, {os.cpu_count()} cores", "seconds", "times as long", "at least"],
        [["workbook grade, isolated", ours, "", ""]]
        + [[way, taken, f"{taken / ours:.2f}x", "4x" * way.startswith("papermill")] for way, taken in times.items()],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)  # the smallest class with one accident a student
