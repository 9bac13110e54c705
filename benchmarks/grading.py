"""Grade a generated class, beside running papermill on each submission in turn with the same time-out.

python benchmarks/grading.py [STUDENTS]
"""

import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import print_table, seconds

from etl_workbook import paths, postgres

CELL_SECONDS = "5"
make_class = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "grading" / "classroom.py"))["make_class"]


def papermill_each(folder: Path, server_url: str) -> None:
    """It gives no marks, and stops at a notebook's first error, so it does less work than grading."""
    environment = os.environ | {
        "WORKBOOK_HOME": str(folder / "home"),
        "WORKBOOK_DATABASE_URL": server_url,
        "PATH": paths.search_path(),
    }
    for notebook in sorted((folder / "class").rglob("*.ipynb")):
        options = ["--kernel", "python3", "--execution-timeout", CELL_SECONDS, "-r", "database", ""]
        command = [sys.executable, "-m", "papermill", notebook, folder / "ran.ipynb", *options]
        subprocess.run(command, env=environment, cwd=folder, capture_output=True, check=False)


def grade(folder: Path) -> None:
    options = ["--out", folder / "grades", "--cell-seconds", CELL_SECONDS]
    command = [sys.executable, "-m", "etl_workbook", "grade", folder / "class", *options]
    subprocess.run(command, capture_output=True, check=True)


def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as name, postgres.temporary_server() as server:
        folder = Path(name)
        make_class(folder / "class", students)
        theirs = seconds(lambda: papermill_each(folder, server.url))
        ours = seconds(lambda: grade(folder))
    print_table(
        [f"{students} students, {os.cpu_count()} cores", "seconds", "times faster", "at least"],
        [["papermill on each in turn", theirs, "", ""], ["workbook grade", ours, f"{theirs / ours:.2f}x", "2.5x"]],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)  # the smallest class with one accident a student
