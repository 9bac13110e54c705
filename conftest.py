"""Every test, and every notebook run by nbval, gets a temporary home and server, and no network."""

import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from etl_workbook import postgres

pytest_plugins = ["etl_workbook.course.pytest_plugin"]
GUARD = Path(__file__).parent / "tests" / "loopback_only"

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    if not hasattr(config, "workerinput"):  # a parallel worker inherits the guard
        runpy.run_path(str(GUARD / "sitecustomize.py"))
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(GUARD), os.environ.get("PYTHONPATH")]))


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
