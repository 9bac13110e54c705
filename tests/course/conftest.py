import os
import shutil
import subprocess
import sys

import psutil
import pytest

from etl_workbook import paths, postgres

TINY_SOURCE = """# %% [markdown]
# # 98 · Tiny
#
# Back to [lesson 01](01_extract_from_an_api.ipynb). See [what has run](../docs/setup.md#what-has-been-run).
#
# <details><summary>One good answer</summary>
#
# Twice as **much**.
#
# </details>

# %% tags=["parameters"]
source = "practice"
strict = False
database = ""
code = "007"
size = 2

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("98")

# %% exercise="double"
def double(number):
    ### BEGIN SOLUTION
    return number + number
    ### END SOLUTION

# %%
lesson.check("double")

# %%
with lesson.engine.begin() as connection:
    connection.exec_driver_sql(f"DROP TABLE IF EXISTS tiny; CREATE TABLE tiny AS SELECT {size}")
print(repr(code), 84 // size)
"""
TINY_MANIFEST = """id = "etl-workbook"
title = "Tiny"

[[parts]]
title = "All"
lessons = ["98_tiny"]
"""
TINY_CHECKS = """
from etl_workbook.checks import LessonParameters, exercise

class Parameters(LessonParameters):
    services = ["universities"]
    code: str
    size: int

@exercise(hints=["Add.", "Add it to itself."], mistakes={})
def double(trial, answer):
    trial.expect(trial.call(answer, 21), 42)
"""


class Checkout:
    """A course with one quick lesson, that a test may change and run commands in."""

    def __init__(self, root):
        self.root = root
        self.source = root / "lessons/98_tiny/lesson.py"
        self.notebook = root / "notebooks/98_tiny.ipynb"
        self.solved = root / "solutions/98_tiny.ipynb"
        self.server = postgres.PostgresServer(root / "state/postgres")
        shutil.copytree(paths.CONTENT / "docs", root / "docs")
        shutil.copytree(paths.DATA / "screenshots", root / "data/screenshots")
        self.source.parent.mkdir(parents=True)
        (root / "course.toml").write_text(TINY_MANIFEST, encoding="utf-8")
        self.source.write_text(TINY_SOURCE, encoding="utf-8")
        self.source.with_name("checks.py").write_text(TINY_CHECKS, encoding="utf-8")
        self.environment = {name: value for name, value in os.environ.items() if name != "WORKBOOK_DATABASE_URL"} | {
            "WORKBOOK_HOME": str(root / "state"),
        }

    def python(self, *arguments, cwd=None, **env):
        command = [sys.executable, "-m", *map(str, arguments)]
        folder = cwd or self.root
        return subprocess.run(command, env=self.environment | env, cwd=folder, capture_output=True, encoding="utf-8")

    def workbook(self, *arguments, **env):
        return self.python("etl_workbook", *arguments, **env)

    def processes(self):
        """Whatever is still running with this copy's environment."""
        found = psutil.process_iter(["environ", "cmdline"])
        return [
            one.info["cmdline"]
            for one in found
            if str(self.root) in (one.info["environ"] or {}).get("WORKBOOK_HOME", "")
        ]


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("built"))
    built = checkout.workbook("build", "98")
    assert built.returncode == 0, built.stderr
    return checkout


@pytest.fixture
def checkout(tmp_path, built_once):
    checkout = Checkout(tmp_path / "mes leçons")
    shutil.copytree(built_once.root / "notebooks", checkout.root / "notebooks")
    shutil.copytree(built_once.root / "solutions", checkout.root / "solutions")
    yield checkout
    checkout.server.stop()
