"""A teacher's course of one lesson, and a learner's copy of it."""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from etl_workbook import postgres
from etl_workbook.course import editions
from etl_workbook.course.catalog import Course

MANIFEST = 'id = "{}"\ntitle = "Market"\n\n[[parts]]\ntitle = "Week one"\nlessons = ["01_fruit"]\n'


class Copy:
    def __init__(self, folder):
        self.root, self.home = folder / "mes leçons", folder / "home"
        course_id = f"market-{secrets.token_hex(3)}"  # so that it has its own databases on the tests' server
        lesson = self.root / "lessons/01_fruit"
        lesson.mkdir(parents=True)
        for name in ("lesson.py", "checks.py"):
            shutil.copy(Path(__file__).with_name(f"{name}.txt"), lesson / name)
        (self.root / "course.toml").write_text(MANIFEST.format(course_id), encoding="utf-8")
        self.notebook = self.root / "notebooks/01_fruit.ipynb"
        self.state = self.home / "courses" / course_id
        self.files = self.state / "files/lesson_01"
        self.environment = os.environ | {"WORKBOOK_HOME": str(self.home)}
        editions.write(editions.learner_edition(Course(self.root).entries[0]), self.notebook)

    def code(self):
        return [cell.source for cell in nbformat.read(self.notebook, 4).cells if cell.cell_type == "code"]

    def write(self, exercise, code):
        notebook = nbformat.read(self.notebook, 4)
        next(cell for cell in notebook.cells if cell.metadata.get("exercise") == exercise).source = code
        nbformat.write(notebook, self.notebook)
        return code

    def workbook(self, *arguments, cwd=None):
        environment = self.environment | {"PWD": str(cwd or self.root)}
        command = [sys.executable, "-m", "etl_workbook", *arguments]
        return subprocess.run(command, env=environment, cwd=cwd or self.root, capture_output=True, encoding="utf-8")

    def sql(self, statement):
        with postgres.connect(self.workbook("db", "url", "01").stdout.strip()) as cursor:
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path)


@pytest.fixture(scope="module")
def shared_copy(tmp_path_factory):
    return Copy(tmp_path_factory.mktemp("copy"))
