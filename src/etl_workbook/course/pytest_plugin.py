"""What pytest needs to test the notebooks: nbval's masks, and a home and server that are not the learner's."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest

from etl_workbook import paths, postgres
from etl_workbook.course import catalog, lesson_code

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
    os.environ["PATH"] = paths.search_path()
    os.environ["WORKBOOK_HOME"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="workbook-home-"))
    os.environ["IPYTHONDIR"] = str(Path(os.environ["WORKBOOK_HOME"], "ipython"))
    os.environ["WORKBOOK_DATABASE_URL"] = stack.enter_context(postgres.temporary_server()).url


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Skip a lesson that cannot run on this machine, as `workbook run` does."""
    obstacles = {Path(entry.notebook).name: lesson_code.obstacle(entry) for entry in catalog.current().entries}
    for item in items:
        if obstacle := obstacles.get(item.path.name):
            item.add_marker(pytest.mark.skip(obstacle))
