"""Environment variables that a check changes for a while."""

import os
from unittest import mock

from etl_workbook.checks import with_variables


def test_every_change_is_undone_and_no_other_variable_is_touched(monkeypatch):
    monkeypatch.setenv("CHANGED", "before")
    monkeypatch.setenv("REMOVED", "before")
    before = dict(os.environ)
    with mock.patch("os.putenv", wraps=os.putenv) as put, with_variables({"CHANGED": "during", "ADDED": "during"}):
        assert os.environ["CHANGED"] == os.environ["ADDED"] == "during"
        del os.environ["REMOVED"]
    assert dict(os.environ) == before
    assert {os.fsdecode(call.args[0]) for call in put.call_args_list} == {"CHANGED", "REMOVED", "ADDED"}
