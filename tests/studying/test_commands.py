import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and links")

COMMAND = """
import sys, time
import click
from etl_workbook import __main__, cli

@click.command()
def command():
    import awkward
    time.sleep(30)

cli.Commands.get_command = lambda *_: command
sys.argv = ["workbook", "any"]
try:
    __main__.run()
finally:
    print("cleared up")
"""
SWALLOWERS = {
    "an import that catches everything": "try:\n    signal.raise_signal({})\nexcept BaseException:\n    pass",
    "a __del__": "class Late:\n    def __del__(self): signal.raise_signal({})\nlate = Late()",
}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("where", SWALLOWERS)
def test_a_signal_is_not_swallowed(tmp_path, where, number):
    (tmp_path / "awkward.py").write_text("import signal\n" + SWALLOWERS[where].format(int(number)), encoding="utf-8")
    script = COMMAND.replace("    time.sleep", "    vars(awkward).pop('late', None)\n    time.sleep")
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=20)
    assert ended.returncode != 0 and ended.stdout == "cleared up\n" and "Traceback" not in ended.stderr


@pytest.mark.parametrize("content", [b"", b"\0" * 40, b'{"double": "ri', b"[]", b'{"double": [], "cell": null}'])
def test_damaged_state_files_are_passed_over(copy, content):
    for name in ("progress/lesson_01.json", "files/lesson_01/.place.json", "../../airflow/parts.pid"):
        (copy.state / name).parent.mkdir(parents=True, exist_ok=True)
        (copy.state / name).write_bytes(content)
    assert "3 not tried" in copy.workbook("progress").stdout
    assert copy.workbook("stop").returncode == 0


def test_reset_from_inside_my_files_resets_this_copy(copy):
    copy.write("double", "double = 'mine'")
    copy.files.mkdir(parents=True)
    os.symlink(copy.files.parent, copy.root / "my-files")
    reset = copy.workbook("reset", "01", cwd=copy.root / "my-files")
    assert f"{copy.notebook} is blank again" in reset.stdout
    assert "double = 'mine'" not in copy.code()
