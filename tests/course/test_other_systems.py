"""Defaults of Windows and macOS, imitated on any system."""

import subprocess
import sys

import pytest


def test_a_letter_that_the_console_lacks_is_printed_as_its_code(workbook, tmp_path):
    done = workbook("new", tmp_path / "Łukasz", "--empty", env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and "\\u0141ukasz" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_a_command_may_open_more_than_256_files():
    script = (
        "import os, resource; from etl_workbook.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1024)); main.callback()\n"
        "print(len([os.open(os.devnull, os.O_RDONLY) for _ in range(900)]))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8").stdout == "900\n"
