import sys

import pytest

from etl_workbook.checks import Trial
from etl_workbook.checks.checker import run_check


@pytest.fixture(params=["fork", "worker"] if sys.platform == "linux" else ["worker"])
def way(request, monkeypatch):
    monkeypatch.setenv("WORKBOOK_ANSWERS", request.param)
    return request.param


@pytest.fixture
def check(way, server_url, tmp_path):
    def run(code, exercise, **names):
        exec(compile(code, "<cell>", "exec"), names)
        with Trial(exercise, server_url) as trial:
            return run_check(exercise.check, trial, names, tmp_path), trial

    return run
