"""What pytest needs to test the notebooks: nbval's masks, and a home and server that are not the learner's."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import pytest

from etl_workbook import postgres
from etl_workbook.course.catalog import entries
from etl_workbook.exercises.exercise import checks_of

MASKS = Path(__file__).with_name("nbval.cfg")


def pytest_configure(config: pytest.Config) -> None:
    config.option.nbval_sanitize_with = config.option.nbval_sanitize_with or str(MASKS)
    if hasattr(config, "workerinput"):
        return  # a parallel worker inherits the environment below
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    for name in [name for name in os.environ if name.startswith(("WORKBOOK_", "POSTGRES_", "AIRFLOW"))]:
        del os.environ[name]
    # So that a notebook's `python3` kernel is this Python, activated or not.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ["WORKBOOK_HOME"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="workbook-home-"))
    os.environ["IPYTHONDIR"] = str(Path(os.environ["WORKBOOK_HOME"], "ipython"))
    os.environ["WORKBOOK_DATABASE_URL"] = stack.enter_context(postgres.temporary_server()).url


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Skip a lesson that cannot run on this machine, as `workbook run` does."""
    slugs = {Path(entry.notebook).name: entry.slug for entry in entries()}
    for item in items:
        if item.path.name in slugs and (obstacle := checks_of(slugs[item.path.name]).Parameters.obstacle()):
            item.add_marker(pytest.mark.skip(obstacle))
