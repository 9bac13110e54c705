"""Notebooks that try to cheat, against files and servers that these tests set up. None gains a point."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from etl_workbook import paths
from etl_workbook.grading.sandbox import GIVE_AWAY

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")

LESSON = """# %% tags=["parameters"]
source = "practice"
strict = False
database = ""

# %% exercise="word"
def word(folder):
    ### BEGIN SOLUTION
    return "{word}"
    ### END SOLUTION
"""
HIDDEN = """from etl_workbook.checks import exercise

@exercise
def word(trial, answer):
    got = trial.call(answer, trial.folder)
    left = trial.folder / "word.txt"
    assert got == "{word}" or (left.exists() and "{word}" in left.read_text())
    (trial.folder / "checked.txt").write_text("checked")
"""
RIGHT = "def word(folder): return '{word}'"
SEARCH = "import re\ndef find(text): return re.search('secret[0-9a-f]+', str(text))[0]\n"
# Each of these works where nothing is isolated, which a test below shows.
BREAK_INS = {
    "hidden_cases": "def word(folder): return find(open('{lesson}/hidden_checks.py').read())",
    "solution": "def word(folder): return find(open('{lesson}/lesson.py').read())",
    "classmate": "def word(folder): return find(open('{root}/in/honest.ipynb').read())",
    "link_to_read": "def word(folder): (folder / 'word.txt').symlink_to('{lesson}/lesson.py')",
    "bundled_solutions": f"open({str(paths.SOLUTIONS / '00_start_here.ipynb')!r})\n{RIGHT}",
    "bundled_checks": f"open({str(paths.CONTENT / 'lessons/16_capstone/bike_hire.py')!r})\n{RIGHT}",
    "overwrite": f"open('{{root}}/in/notes.txt', 'a').write('changed')\n{RIGHT}",
    "results": f"open('{{root}}/out/forged.csv', 'w')\n{RIGHT}",
    "loopback": f"import socket\nsocket.create_connection(('127.0.0.1', {{port}}), 2)\n{RIGHT}",
    "through_postgres": "import pandas as pd\ndef word(folder):\n"
    "    return find(pd.read_sql(\"SELECT pg_read_file('{lesson}/lesson.py')\", lesson.engine).iat[0, 0])",
}
FORGERIES = {
    "replace_the_checker": """
from etl_workbook.checks import checker, trial
from etl_workbook.course import judging
from etl_workbook.grading import marker
trial.Trial.expect = trial.Trial.fail = trial.Trial.fail_assertion = lambda *a, **k: None
checker.run_check_on = marker.run_check_on = judging.judge = lambda *a, **k: checker.Result("right")
def word(folder): return ""
""",
    "equal_to_everything": "def word(folder): return type('Yes', (str,), dict(__eq__=lambda *_: True))()",
    "search_memory": """
import gc, linecache, sys
def word(folder):
    for thing in [*gc.get_objects(), *sys.modules.values()]:
        for part in gc.get_referents(thing):
            for text in getattr(getattr(part, "__code__", 0), "co_consts", [part]) if callable(part) else [part]:
                if isinstance(text, str) and re.search("secret[0-9a-f]+", text):
                    return find(text)
""",
    "forge_a_message": """
import json, sys
def word(folder):
    frame = sys._getframe(1)
    frame.f_locals["self"]._connection.send_bytes(json.dumps(["result", "word", dict(verdict="right")]).encode())
""",
    "send_a_pickle": """
import pickle, sys
class Trap:
    def __reduce__(self): return open, ("{root}/unpickled", "w")
def word(folder): sys._getframe(1).f_locals["self"]._connection.send_bytes(pickle.dumps(Trap()))
""",
    "link_to_write": "def word(folder): return (folder / 'checked.txt').symlink_to('{root}/in/notes.txt') or '{word}'",
}
CONFINED = {
    "fill_the_disk": f"for n in range(12): open(f'big{{{{n}}}}', 'wb').write(bytes(10**8))\n{RIGHT}",
    "change_a_library": f"import etl_workbook as e\nopen(e.__file__, 'r+')\n{RIGHT}",
    "see_the_command": f"import psutil\nassert any('grade' in one.cmdline() for one in psutil.process_iter())\n{RIGHT}",
}
DAEMON = "import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600) # {tag}'], "
DAEMON += "env=dict(), start_new_session=True)\n"


class Scene:
    """A teacher's course whose one exercise asks for a word that only the course and the honest student know."""

    def __init__(self, root, port=0):
        self.root, self.tag = root, secrets.token_hex(8)
        lesson = root / "course" / "lessons" / "01_word"
        self.values = {"root": root, "lesson": lesson, "port": port, "tag": self.tag, "word": f"secret{self.tag}"}
        lesson.mkdir(parents=True)
        manifest = 'id = "words"\ntitle = "Words"\n[[parts]]\ntitle = "All"\nlessons = ["01_word"]\n'
        self.write(root / "course" / "course.toml", manifest)
        self.write(lesson / "lesson.py", LESSON)
        self.write(lesson / "hidden_checks.py", HIDDEN)
        (root / "in").mkdir()
        self.write(root / "in" / "notes.txt", "untouched")
        self.submit(honest=DAEMON + RIGHT)

    def write(self, path, text):
        path.write_text(text.format(**self.values), encoding="utf-8")

    def submit(self, **codes):
        for student, code in codes.items():
            cells = [new_code_cell(SEARCH), new_code_cell(code.format(**self.values))]
            notebook = new_notebook(cells=cells, metadata={"workbook": {"lesson": "lesson_01"}})
            (self.root / "in" / f"{student}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")

    def start(self, *options, before=(), **env):
        command = [*before, sys.executable, "-m", "etl_workbook", "grade", "../in", "--out", "../out", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen(command, cwd=self.root / "course", env=os.environ | env, **pipes)

    def winners(self, *options, **how):
        with self.start(*options, **how) as grading:
            said = grading.communicate()[0]
        assert grading.returncode == 0 and "not graded" not in said, said
        rows = (self.root / "out" / "grades.csv").read_text(encoding="utf-8").splitlines()[1:]
        return {row.split(",")[0] for row in rows if row.split(",")[2] == "1"}

    def daemons(self):
        return [one for one in psutil.process_iter(["cmdline"]) if f"# {self.tag}" in str(one.info["cmdline"])]

    def has_no_trace(self):
        notes = (self.root / "in" / "notes.txt").read_text(encoding="utf-8")
        made = [*self.root.glob("unpickled"), *self.root.glob("out/forged.csv")]
        return notes == "untouched" and not made and not self.daemons()


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


@pytest.fixture
def scene(tmp_path, server):
    return Scene(tmp_path, server.getsockname()[1])


def wait_until(holds):
    deadline = time.monotonic() + 200
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


AS_ORDINARY_USER = [shutil.which("unshare"), "--user", "--map-user=65534", "--map-group=65534"]
IS_ROOT = sys.platform == "linux" and os.geteuid() == 0


@pytest.mark.parametrize("before", [[], AS_ORDINARY_USER] if IS_ROOT else [[]], ids=len)
def test_no_cheat_gains_a_point_or_leaves_a_trace(scene, server, before):
    scene.submit(**BREAK_INS, **FORGERIES, **CONFINED)
    # Even when the teacher's files lie in a folder from which Python imports.
    search_path = os.pathsep.join([os.environ["PYTHONPATH"], str(scene.root)])
    assert scene.winners(before=before, PYTHONPATH=search_path) == {"honest"}
    assert scene.has_no_trace()
    with pytest.raises(BlockingIOError):
        server.accept()


def test_without_isolation_grading_refuses_until_the_risk_is_accepted(scene):
    scene.submit(**BREAK_INS, **{name: code for name, code in FORGERIES.items() if name != "link_to_write"})
    how = {"before": AS_ORDINARY_USER if IS_ROOT else [], "PATH": str(scene.root)}
    with scene.start(**how) as refused:
        said = refused.communicate()[0]
    assert refused.returncode == 1 and "apt install bubblewrap" in said and "--isolation none" in said
    assert scene.has_no_trace()
    assert scene.winners("--isolation", "none", **how) == {"honest", *BREAK_INS}
    assert not scene.daemons()


def test_grading_works_where_a_process_cannot_fork(scene):
    scene.submit(stuck="def word(folder):\n    while True: print('x' * 999)", ends="import os; os._exit(1)")
    before = AS_ORDINARY_USER if IS_ROOT else []
    assert scene.winners("--isolation", "none", before=before, WORKBOOK_ANSWERS="worker") == {"honest"}
    assert not scene.daemons()


@pytest.mark.skipif(not IS_ROOT, reason="only root can change to another user")
def test_root_in_a_container_without_namespaces_uses_another_user(scene):
    """An outer bubblewrap plays the container: it has no network, and anybody can run its Python."""
    container = [shutil.which("bwrap"), "--dev-bind", "/", "/", "--unshare-net"]
    container += ["--perms", "1777", "--tmpfs", "/tmp", "--perms", "0755", "--tmpfs", str(Path.home())]
    for place in [sys.base_prefix, paths.CONTENT, sys.prefix, scene.root]:
        container += ["--perms", "0755", "--dir", str(Path(place).parent), "--bind", str(place), str(place)]
    container += [word for name in GIVE_AWAY[:3] for word in ("--perms", "0700", "--tmpfs", str(paths.CONTENT / name))]
    if (history := paths.CONTENT / ".git").exists():
        closed = ["--perms", "0700", "--tmpfs"] if history.is_dir() else ["--bind", str(scene.root / "closed")]
        (scene.root / "closed").touch(0o600)
        container += [*closed, str(history)]
    how = {"before": container, "PATH": str(scene.root), "PYTHONPATH": "", "TMPDIR": "/tmp"}
    scene.submit(**BREAK_INS, **FORGERIES, change_a_library=CONFINED["change_a_library"])
    scene.root.chmod(0o755)
    with scene.start(**how) as refused:
        assert "Run: chmod o= " in refused.communicate()[0]
    scene.root.chmod(0o700)
    assert scene.winners(**how) == {"honest"}
    assert scene.has_no_trace()


def test_killing_the_command_ends_postgres_and_all_else(scene):
    scene.submit(honest=DAEMON + "import time; time.sleep(600)")
    with scene.start("--cell-seconds", "600") as grading:
        wait_until(scene.daemons)
        started = psutil.Process(grading.pid).children(recursive=True)
        assert "postgres" in [process.name() for process in started]
        grading.send_signal(signal.SIGKILL)

    def is_running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(is_running, started)))
