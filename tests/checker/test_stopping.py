"""An answer that is past a limit, or interrupted, really stops."""

import contextlib
import subprocess
import sys
import textwrap
import time

import psutil
import pytest
from jupyter_client.manager import start_new_kernel

from etl_workbook import postgres
from etl_workbook.checks import exercise
from etl_workbook.scheduler.environment import is_installed
from etl_workbook.scheduler.results import DagFileError
from etl_workbook.scheduler.runner import Runner

RUNAWAYS = {
    "catches everything": ("while True:\n    try: sum(range(99))\n    except BaseException: pass", "did not finish"),
    "regular expression": ("import re\nre.match('(a+)+$', 'a' * 99 + 'b')", "did not finish"),
    "growing list": ("held = []\nwhile True: held.append('x' * 10**6 + str(len(held)))", "too much memory"),
    "printing": ("while True: print('x' * 1000)", "printed too much"),
}
NOTE_PID = "import os\nopen({path!r}, 'a').write(f'{{os.getpid()}} ')\n"


def limits_for(cause):
    return {"seconds": 2 if cause == "did not finish" else 30, "megabytes": 400}


def function(body):
    return "def job():\n" + textwrap.indent(body, "    ")


def job(trial, answer):
    trial.call(answer)


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.02)
    return holds()


def has_ended(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


class Pids:
    def __init__(self, path):
        self.path, self.note = path, NOTE_PID.format(path=str(path))
        path.touch()

    def noted(self):
        return [int(pid) for pid in self.path.read_text(encoding="utf-8").split()]

    def all_end(self, count=1):
        return len(self.noted()) == count and eventually(lambda: all(map(has_ended, self.noted())))


@pytest.fixture
def pids(tmp_path):
    return Pids(tmp_path / "pids")


@pytest.mark.parametrize(("body", "cause"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_function_is_stopped_with_its_cause(check, pids, body, cause):
    result, _ = check(function(pids.note + body), exercise(**limits_for(cause))(job))
    assert cause in result.summary
    assert pids.all_end()


@pytest.mark.parametrize(("body", "cause"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_script_is_stopped_with_its_cause(check, pids, tmp_path, body, cause):
    (tmp_path / "job.py").write_text(pids.note + body, encoding="utf-8")
    result, _ = check("", exercise(file="job.py", **limits_for(cause))(lambda trial, path: trial.run_script(path)))
    assert cause in result.summary
    assert pids.all_end()


def test_the_threads_and_daemons_of_a_right_answer_end_with_its_check(check, pids):
    daemon = pids.note + "print(flush=True); import time; time.sleep(600)"
    starter = f"import subprocess as s, sys; s.Popen([sys.executable, '-c', {daemon!r}], stdout=s.PIPE, "
    starter += "start_new_session=True).stdout.readline()"
    body = "import subprocess, sys, threading, time\nthreading.Thread(target=time.sleep, args=[600]).start()\n"
    result, _ = check(function(f"{pids.note}{body}subprocess.run([sys.executable, '-c', {starter!r}])"), exercise(job))
    assert result.verdict == "right"
    assert pids.all_end(2)


def test_a_check_does_not_loop_for_ever_over_an_endless_generator(check):
    @exercise(seconds=1)
    def job(answer):
        assert list(answer()) == [1]

    assert "did not finish" in check(function("while True: yield 1"), job)[0].summary


def test_a_query_ends_with_the_answer_that_sent_it(check, server_url):
    body = f"import psycopg2\npsycopg2.connect({server_url!r}).cursor().execute('SELECT pg_sleep(601)')"
    assert "did not finish" in check(function(body), exercise(seconds=2)(job))[0].summary

    def is_gone():
        with postgres.connect(server_url) as cursor:
            cursor.execute("SELECT FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(601)'")
            return not cursor.rowcount

    assert eventually(is_gone)


def test_sql_cannot_lift_its_own_limit(check):
    @exercise(seconds=1)
    def query(trial, answer):
        trial.run_sql(answer)

    assert "did not finish" in check("query = 'SET statement_timeout = 0; SELECT pg_sleep(600)'", query)[0].summary


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("import os; os._exit(0)", "ended Python itself"),
        ("return 'x' * 60_000_000", "larger than 50 MB"),
        ("loop = []; loop.append(loop); return loop", "holds itself"),
        ("return input()", "nobody types"),
    ],
)
def test_other_ends_are_named(check, body, words):
    result, _ = check(function(body), exercise(job))
    assert words in result.summary + result.details


def test_an_answer_ends_when_the_notebook_is_killed(way, pids):
    program = f"""
from etl_workbook.checks import Trial, exercise
from etl_workbook.checks.checker import run_check
{function(pids.note + RUNAWAYS["regular expression"][0])}
names = dict(job=job)
@exercise(seconds=600)
def job(answer): answer()
run_check(job.check, Trial(job, ""), names, None)
"""
    with subprocess.Popen([sys.executable, "-c", program]) as notebook:
        eventually(pids.noted)
        notebook.kill()
    assert pids.all_end()


def test_an_interrupt_gives_one_line_and_the_notebook_carries_on(way, pids):
    manager, client = start_new_kernel()
    try:
        start = "from etl_workbook.course.lesson import start_lesson\n"
        start += "source, strict, database, top = 'practice', False, '', 10\nlesson = start_lesson('00')\n"
        answer = function(pids.note + RUNAWAYS["regular expression"][0]).replace("job()", "in_millions(people)")
        request = client.execute(f"{start}{answer}\nlesson.check('in_millions')", stop_on_error=False)
        assert eventually(pids.noted)
        manager.interrupt_kernel()
        replies = iter(lambda: client.get_shell_msg(timeout=60), None)
        reply = next(one["content"] for one in replies if one["parent_header"]["msg_id"] == request)
        assert reply["traceback"] == ["The check was interrupted, and your code has stopped."]
        assert pids.all_end()
        again = """
def in_millions(people):
    with lesson.engine.connect() as connection:
        display(connection.exec_driver_sql("SELECT 1").all())
    return round(people / 1e6, 1)
lesson.engine.connect().close()
lesson.check("in_millions")
assert lesson.is_right("in_millions") and in_millions(1e6) == 1, lesson.results
"""
        reply = client.execute_interactive(again, timeout=60, output_hook=lambda message: None)["content"]
        assert reply["status"] == "ok", reply
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


@pytest.mark.skipif(not is_installed(), reason="needs Airflow")
@pytest.mark.parametrize("kind", ["printing", pytest.param("growing list", marks=pytest.mark.opt_in)])
def test_a_runaway_dag_file_is_stopped_with_its_cause(pids, tmp_path, kind):
    (tmp_path / "job.py").write_text(f"# An airflow DAG\n{pids.note}{RUNAWAYS[kind][0]}", encoding="utf-8")
    with Runner() as runner, pytest.raises(DagFileError, match="MB of output" if kind == "printing" else "of memory"):
        runner.parse(tmp_path / "job.py", timeout=120)
    assert pids.all_end()
