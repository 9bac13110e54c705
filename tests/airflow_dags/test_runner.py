import subprocess
import sys
import textwrap
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote, urlsplit

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.errors import WorkbookError
from etl_workbook.scheduler.environment import environment, supplied
from etl_workbook.scheduler.graph import draw_graph
from etl_workbook.scheduler.masking import hide, secrets_in
from etl_workbook.scheduler.results import DagFileError

pytestmark = pytest.mark.xdist_group("airflow")

HEAD = """\
import time
from datetime import datetime, timedelta
from airflow.sdk import DAG, Variable, task
with DAG("mine", start_date=datetime(2026, 1, 1), schedule="@daily", {options}):
"""


@pytest.fixture
def write(tmp_path):
    def write(body, options=""):
        file = tmp_path / "my_dag.py"
        file.write_text(HEAD.format(options=options) + textwrap.indent(textwrap.dedent(body), "    "), encoding="utf-8")
        return file

    return write


def one_task(*lines):
    return "@task\ndef only(**context):\n" + "".join(f"    {line}\n" for line in lines) + "only()"


def is_running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def test_a_run_reports_each_task(airflow, write):
    file = write("""\
        @task(retries=2, retry_delay=timedelta(hours=3), retry_exponential_backoff=2)
        def first(ti=None, ds=None):
            print("try", ti.try_number)
            assert ti.try_number == 3
            return {"day": ds}
        @task
        def second(found):
            return found["night"]
        second(first()) >> task(lambda: 1, task_id="third")()
        """)
    run = airflow.run(file, "2026-02-15")
    assert (run.state, run.states) == ("failed", {"first": "success", "second": "failed", "third": "upstream_failed"})
    first = run.tasks["first"]
    assert (first.tries, first.returned, first.error) == (3, {"day": "2026-02-15"}, "")
    assert [line for line in first.log.splitlines() if line.startswith("try")] == ["try 1", "try 2", "try 3"]
    assert run.error.count("File ") == 1
    assert 'File "my_dag.py", line 12, in second' in run.error and run.error.endswith("KeyError: 'night'")
    assert (run.dag.tasks["first"].retry_delay, run.dag.tasks["first"].operator) == (timedelta(hours=3), "@task")
    assert run.dag.edges == [("first", "second"), ("second", "third")]
    assert "airflow" not in sys.modules

    [ax] = draw_graph(run).axes
    x = {text.get_text(): text.get_position()[0] for text in ax.texts}
    assert x["first"] == x["success"] < x["second"] == x["failed"] < x["third"]


def test_a_log_is_the_same_each_time(airflow, write):
    log = airflow.run(write(one_task('print("hello")', "return 1"))).tasks["only"].log
    assert log == "hello\nINFO - Done. Returned value was: 1\n"


def test_a_mapped_task_returns_a_list(airflow, write):
    file = write('task(lambda n: n * 2, task_id="double").expand(n=[1, 2, 3])')
    assert airflow.run(file).tasks["double"].returned == [2, 4, 6]


def test_edits_are_seen_in_the_file_and_beside_it(airflow, write, tmp_path):
    for number in (1, 2):
        (tmp_path / "helper.py").write_text(f"VALUE = {number}", encoding="utf-8")
        file = write("import helper\n" + one_task(f"return [{number}, helper.VALUE]"))
        assert airflow.run(file, "2026-02-15").tasks["only"].returned == [number, number]


def test_an_import_error_shows_only_the_learners_line(airflow, write):
    file = write("pass", options='schedule_interval="@daily"')
    lines = airflow.parse(file).error.splitlines()
    assert [line for line in lines if "File" in line] == ['  File "my_dag.py", line 4, in <module>']
    assert lines[-1].endswith("unexpected keyword argument 'schedule_interval'")
    with pytest.raises(DagFileError, match="cannot import my_dag.py"):
        airflow.run(file)


def test_an_import_error_hides_secrets(airflow, write):
    file = write('import os; int(os.environ["AIRFLOW_VAR_APIKEY"])')
    assert airflow.parse(file, variables={"apikey": "not-for-logs"}).error.endswith("base 10: '***'")


def test_a_deprecation_is_reported_every_time(airflow, write):
    file = write("from airflow.operators.python import PythonOperator")
    for _ in range(2):
        [warning] = airflow.parse(file).warnings
        assert "airflow.providers.standard.operators.python" in warning


def test_mistakes_in_the_call_are_named(airflow, write, tmp_path):
    with pytest.raises(DagFileError, match="no Python file absent.py"):
        airflow.run(tmp_path / "absent.py")
    with pytest.raises(DagFileError, match="before its start_date"):
        airflow.run(write(one_task("pass")), "2025-12-31")
    with pytest.raises(WorkbookError, match="not a date"):
        airflow.run(write(one_task("pass")), "yesterday")
    with pytest.raises(DagFileError, match="defines mine, other"):
        airflow.run(write('other = DAG("other")\nwith other: pass'))


def test_connections_and_variables_last_one_call_and_passwords_are_hidden(airflow, write, database_url):
    file = write(
        one_task(
            "from airflow.providers.postgres.hooks.postgres import PostgresHook",
            'hook = PostgresHook("my_postgres")',
            "print(hook.get_uri())",
            'return [hook.get_first("SHOW application_name")[0], Variable.get("colour"), hook.get_uri()]',
        )
    )
    task = airflow.run(file, database_url=f"{database_url}?application_name=x", variables={"colour": "red"}).tasks[
        "only"
    ]
    assert task.returned[:2] == ["x", "red"] and task.returned[2].endswith("?application_name=x")
    assert urlsplit(database_url).password not in f"{task.log} {task.xcom}"
    assert "my_postgres" in airflow.run(file).error


def test_the_timetable_says_which_runs_there_would_be(airflow, write):
    days = [datetime(2026, 1, day, tzinfo=UTC) for day in (1, 2, 3)]
    file = write(one_task("pass"), "catchup=False")
    assert airflow.runs_between(file, "2026-01-02", "2026-01-03") == days[1:]
    assert airflow.runs_when_unpaused(file, "2026-01-03 09:00") == days[2:]
    assert airflow.runs_when_unpaused(write(one_task("pass"), "catchup=True"), "2026-01-03 09:00") == days


def test_a_second_runner_ends_with_its_killed_parent_and_a_hang_is_survived(airflow, write, tmp_path):
    """In one test, so that the two Airflows that it needs start side by side."""
    # As BashOperator's commands do, the sleeper leaves the task's process group.
    start = 'import subprocess; sleeper = subprocess.Popen(["sleep", "600"], start_new_session=True)'
    file = write(one_task(start, "print(sleeper.pid)", "while True: time.sleep(1)"))
    quick = tmp_path / "quick.py"
    quick.write_text(
        HEAD.format(options="") + textwrap.indent(one_task(start, "return sleeper.pid"), "    "), encoding="utf-8"
    )
    script = (
        "import sys; from etl_workbook.scheduler.runner import runner\n"
        "print(runner.run(sys.argv[1]).tasks['only'].returned, runner.home, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with psutil.Popen([sys.executable, "-c", script, quick], **pipes) as parent:
        hung = airflow.run(file, timeout=5)
        assert (hung.state, hung.states) == ("timed out", {"only": "timed out"})
        assert "while True" in hung.error
        assert airflow.run(write(one_task("return 7"))).tasks["only"].returned == 7
        assert not is_running(int(hung.tasks["only"].log))

        sleeper, home = parent.stdout.readline().strip().split(" ", 1)
        assert is_running(int(sleeper)) and Path(home).is_dir() and Path(home) != airflow.home
        [worker] = parent.children()
        parent.kill()
    worker.wait(30)
    assert not Path(home).exists() and not is_running(int(sleeper))


@pytest.mark.opt_in
def test_a_crash_and_a_slow_import_are_survived(airflow, write):
    with pytest.raises(DagFileError, match="ended Airflow's process"):
        airflow.run(write(one_task("import os; os._exit(1)")))
    with pytest.raises(DagFileError, match="(?s)too slow to import.*time.sleep"):
        airflow.parse(write("time.sleep(600)"), timeout=2)
    assert airflow.run(write(one_task("pass"))).state == "success"


def test_the_users_own_airflow_is_left_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("AIRFLOW_HOME", "theirs")
    monkeypatch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "theirs")
    assert "theirs" not in environment(tmp_path, {}).values()


@given(st.text("abcXYZ019 @:/%+é\"'\\", min_size=6))
def test_a_password_is_hidden_plain_or_in_a_url(password):
    secrets = secrets_in(supplied(f"postgresql://u:{quote(password, safe='')}@127.0.0.1/d"))
    assert hide({"k": [password, quote(password, safe=" +"), 1]}, secrets) == {"k": ["***", "***", 1]}
