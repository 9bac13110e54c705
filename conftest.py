"""Every test, and every notebook run by nbval, gets a temporary home and server, and no network."""

import contextlib
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from etl_workbook import postgres

ROOT = Path(__file__).parent
GUARD = ROOT / "tests" / "loopback_only"

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    config.option.nbval_sanitize_with = config.option.nbval_sanitize_with or str(ROOT / "tests" / "nbval.cfg")
    if hasattr(config, "workerinput"):
        return  # a parallel worker inherits the environment below
    runpy.run_path(str(GUARD / "sitecustomize.py"))
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    for name in [name for name in os.environ if name.startswith(("WORKBOOK_", "POSTGRES_", "AIRFLOW"))]:
        del os.environ[name]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(GUARD), os.environ.get("PYTHONPATH")]))
    # So that a notebook's `python3` kernel is this Python, activated or not.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ["WORKBOOK_HOME"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="workbook-home-"))
    os.environ["IPYTHONDIR"] = str(Path(os.environ["WORKBOOK_HOME"], "ipython"))
    os.environ["WORKBOOK_DATABASE_URL"] = stack.enter_context(postgres.temporary_server()).url


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # A notebook's cells share a kernel, and a module's tests share fixtures: one worker takes each file.
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))


@pytest.fixture(scope="session")
def server_url():
    return os.environ["WORKBOOK_DATABASE_URL"]


@pytest.fixture
def database_url(server_url):
    with postgres.scratch_database(server_url) as url:
        yield url


@pytest.fixture
def api():
    from etl_workbook.practice_api import PracticeApi

    with PracticeApi() as api:
        yield api


@pytest.fixture(scope="session")
def workbook():
    """Run the command as a user would. In `env`, None unsets a variable."""

    def run(*arguments, env=None, cwd=None):
        environment = {name: str(value) for name, value in (os.environ | (env or {})).items() if value is not None}
        command = [sys.executable, "-m", "etl_workbook", *map(str, arguments)]
        return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600)

    return run
