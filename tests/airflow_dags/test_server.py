import contextlib
import itertools
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
import requests
from click.testing import CliRunner

from etl_workbook import paths, postgres
from etl_workbook.cli import main
from etl_workbook.errors import WorkbookError
from etl_workbook.scheduler.metadata import metadata_url
from etl_workbook.scheduler.server import AirflowServer

LEARNERS_DAG = """
from datetime import datetime
from airflow.sdk import DAG, task
with DAG("from_lesson_14", schedule="0 6 * * *", start_date=datetime(2026, 1, 1), catchup=False):
    task(lambda: 1, task_id="one")()
"""


def wait_for(find, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return found


def test_without_airflow_the_command_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "airflow", None)
    result = CliRunner().invoke(main, ["airflow"])
    assert result.exit_code == 1
    assert "Airflow is not installed" in result.output and "WSL" in result.output


def test_a_port_in_use_is_named(installed, workbook, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = workbook("airflow", "--port", taken.getsockname()[1], env={"WORKBOOK_HOME": tmp_path})
    assert done.returncode == 1
    assert "Choose another with --port" in done.stderr


def test_commands_that_listen_beyond_loopback_are_refused(server_url):
    with pytest.raises(WorkbookError, match="whole network"):
        AirflowServer(server_url, {}).command("standalone", "--help")


def test_each_home_and_each_user_has_a_metadata_database(server_url, tmp_path):
    with postgres.connect(server_url) as cursor:
        cursor.execute("CREATE ROLE airflow_student LOGIN CREATEDB PASSWORD 'theirs'")
    student = f"postgresql://airflow_student:theirs@{server_url.split('@')[1]}"
    (tmp_path / "other").mkdir()
    cases = [(server_url, tmp_path), (server_url, tmp_path), (student, tmp_path), (server_url, tmp_path / "other")]
    first, again, *others = (metadata_url(*case).rsplit("/")[-1] for case in cases)
    assert first == again and len({first, *others}) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGHUP")
def test_the_second_signal_of_a_closing_terminal_does_not_cut_the_stopping_short():
    script = (
        "import signal; from etl_workbook.cli import main\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL); main.callback()\n"
        "try: signal.raise_signal(signal.SIGHUP)\n"
        "finally: signal.raise_signal(signal.SIGHUP); print('stopped')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (128 + signal.SIGHUP, "stopped\n")


def test_stop_ends_the_parts_that_a_killed_command_left_and_no_other_program(installed, workbook, tmp_path):
    home = tmp_path / "airflow"
    home.mkdir()
    start = (
        "import os; from etl_workbook.scheduler.airflow_processes import AirflowProcesses\n"
        "parts = AirflowProcesses(); parts.start('part', ['sh', '-c', 'sleep 600 & wait'], os.environ, parts.home)"
    )
    subprocess.run([sys.executable, "-c", start], env=os.environ | {"WORKBOOK_HOME": str(tmp_path)}, check=True)
    part = psutil.Process(int((home / "parts.pid").read_bytes()))
    left = [part, *wait_for(part.children)]
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as stranger:
        try:
            (home / "parts.pid").write_text(f"{stranger.pid}\n{part.pid}\n", encoding="utf-8")  # an id used again
            assert "Airflow has stopped" in workbook("stop", env={"WORKBOOK_HOME": tmp_path}).stdout
            assert psutil.wait_procs(left, timeout=30)[1] == [] and stranger.poll() is None
        finally:
            stranger.kill()
    assert "Airflow" not in workbook("stop", env={"WORKBOOK_HOME": tmp_path}).stdout


@pytest.mark.opt_in
def test_a_start_replaces_a_killed_one_and_stop_ends_a_running_one(installed, workbook, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBOOK_HOME", str(tmp_path))
    command = [sys.executable, "-m", "etl_workbook", "airflow", "--port"]
    try:
        with psutil.Popen([*command, "0"], stdout=subprocess.PIPE, encoding="utf-8") as killed:
            port = next(line.split(":")[-1].strip() for line in killed.stdout if line.startswith("Airflow is at"))
            left = killed.children(recursive=True)
            killed.kill()
        second = psutil.Popen([*command, port], stdout=subprocess.PIPE, encoding="utf-8")
        assert any(line.startswith("Airflow is at") for line in second.stdout)
        assert left and psutil.wait_procs(left, timeout=30)[1] == []
        family = second.children(recursive=True)
    finally:
        workbook("stop")
    with second:
        assert second.stdout.read().endswith("Airflow has stopped.\n")
    assert second.returncode == 0 and psutil.wait_procs(family, timeout=30)[1] == []


@pytest.mark.opt_in
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_scheduler_runs_dags_by_itself_on_loopback(
    installed, workbook, tmp_path, monkeypatch, database_url, query, webhook, stop
):
    monkeypatch.setenv("WORKBOOK_HOME", str(tmp_path / "a home"))
    monkeypatch.setenv("WORKBOOK_DATABASE_URL", database_url)
    monkeypatch.setenv("AIRFLOW_VAR_SLACK_WEBHOOK_SECRET", webhook.url)
    server = AirflowServer(database_url, {})
    command = [sys.executable, "-m", "etl_workbook", "airflow", "--port", "0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True) as process:
        try:
            url = next(line.split()[-1] for line in process.stdout if line.startswith("Airflow is at"))
            (paths.home() / "files/lesson_14/mine.py").write_text(LEARNERS_DAG, encoding="utf-8")
            assert requests.get(f"{url}/api/v2/dags").status_code == 401
            assert (
                requests.post(f"{url}/auth/token", json={"username": "admin", "password": "admin"}).status_code == 401
            )
            token = requests.post(f"{url}/auth/token", json={"username": "admin", "password": server.password}).json()
            login = {"Authorization": f"Bearer {token['access_token']}"}

            def get(path, key):
                return requests.get(f"{url}/api/v2/{path}", headers=login).json()[key]

            ours = {"api_to_database_dag", "daily_etl_pipeline", "iss_report", "universities_ingestion"}
            wait_for(lambda: {dag["dag_id"] for dag in get("dags", "dags")} == ours | {"from_lesson_14"})
            assert get("importErrors", "import_errors") == get("dags/~/dagRuns", "dag_runs") == []
            for name in ours:
                requests.patch(f"{url}/api/v2/dags/{name}", json={"is_paused": False}, headers=login).raise_for_status()
            wait_for(lambda: sum(bool(run["end_date"]) for run in get("dags/~/dagRuns", "dag_runs")) == len(ours))
            runs = {run["dag_id"]: (run["run_type"], run["state"]) for run in get("dags/~/dagRuns", "dag_runs")}
            assert runs == dict.fromkeys(ours, ("scheduled", "success"))
            assert query("SELECT (SELECT count(*) FROM countries), (SELECT count(*) FROM schools)") == [(250, 5000)]
            assert "5,000 inserted" in wait_for(lambda: webhook.messages)[0]["text"]
            assert "already running" in workbook("airflow", "--port", "0").stderr

            assert workbook("airflow", "dags", "unpause", "from_lesson_14").returncode == 0
            dates = ["--from-date", "2026-02-16", "--to-date", "2026-02-19T12:00"]
            backfill = workbook("airflow", "backfill", "create", "--dag-id", "from_lesson_14", *dates)
            assert backfill.returncode == 0, backfill.stderr
            backfilled = "dags/from_lesson_14/dagRuns?run_type=backfill&state=success"
            wait_for(lambda: get(backfilled, "total_entries") == 4)

            family = [process, *process.children(recursive=True)]
            assert listening_addresses({member.pid for member in family}) == {"127.0.0.1"}
        finally:
            os.killpg(process.pid, stop)  # the whole group, as a terminal does
        said = process.stdout.read()
    assert psutil.wait_procs(family, timeout=30)[1] == []
    assert process.returncode == (0 if stop == signal.SIGINT else 128 + stop)
    files = [*server.home.rglob("*.log"), server.home / "airflow.cfg"]
    logs = said + backfill.stdout + backfill.stderr + "".join(file.read_text(encoding="utf-8") for file in files)
    assert "without encryption" not in logs
    for secret in (server.password, "not-for-logs", database_url.split(":")[2].split("@")[0]):
        assert secret not in logs
    assert os.stat(server.home).st_mode & 0o077 == 0


@contextlib.contextmanager
def serving(*options):
    """The command as a user runs it, ended by Ctrl-C. Gives a function for its REST API, and what it printed."""
    command = [sys.executable, "-m", "etl_workbook", "airflow", "--port", "0", *options]
    with psutil.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            said = "".join(itertools.takewhile(lambda line: "Ctrl-C" not in line, process.stdout))
            url = re.search(r"Airflow is at (\S+)", said)[1]
            password = json.loads((paths.home() / "airflow/passwords.json").read_bytes())["admin"]
            token = requests.post(f"{url}/auth/token", json={"username": "admin", "password": password}).json()
            login = {"Authorization": f"Bearer {token['access_token']}"}

            def ask(path, method="GET", **body):
                return requests.request(method, f"{url}/api/v2/{path}", headers=login, json=body or None).json()

            yield ask, said
        finally:
            process.send_signal(signal.SIGINT)


@pytest.mark.opt_in
def test_a_cued_fault_a_variable_of_ones_own_and_a_restart_with_a_run_due(
    installed, tmp_path, monkeypatch, webhook, api
):
    monkeypatch.setenv("WORKBOOK_HOME", str(tmp_path))
    monkeypatch.delenv("WORKBOOK_DATABASE_URL")
    monkeypatch.setenv("AIRFLOW_VAR_SLACK_WEBHOOK_SECRET", webhook.url)

    def finished(ask, dag):
        return wait_for(lambda: [run for run in ask(f"dags/{dag}/dagRuns")["dag_runs"] if run["end_date"]], 400)[0]

    with serving("--fail", "schools") as (ask, said):
        health = ask("monitor/health")
        assert {health[part]["status"] for part in ("scheduler", "dag_processor", "triggerer")} == {"healthy"}
        assert "You have set" not in said
        wait_for(lambda: ask("dags")["total_entries"] == 4)
        ask("dags/api_to_database_dag", "PATCH", is_paused=False)
        run = finished(ask, "api_to_database_dag")
        tasks = ask(f"dags/api_to_database_dag/dagRuns/{run['dag_run_id']}/taskInstances")["task_instances"]
        states = {task["task_id"]: (task["state"], task["try_number"]) for task in tasks}
        assert states["fetch_data_from_api"] == ("failed", 3) and states["transform_data"][0] == "skipped"
        assert run["state"] == "failed" and "503" in wait_for(lambda: webhook.messages)[0]["text"]
        ask("variables/universities_url", "PATCH", key="universities_url", value=api.url("universities"))
    assert not postgres.learner_server().pid

    with postgres.short_lived_url() as url, postgres.connect(AirflowServer(url, {}).metadata_url) as cursor:
        cursor.execute("UPDATE dag SET is_paused = dag_id NOT IN ('universities_ingestion', 'daily_etl_pipeline')")
    with serving() as (ask, said):
        assert re.findall(r"You have set the variable (\w+)", said) == ["universities_url"]
        assert finished(ask, "universities_ingestion")["state"] == "success" and api.log
        assert finished(ask, "daily_etl_pipeline")["state"] == "success"


def listening_addresses(pids):
    """What `ss -ltnp` shows for these processes."""
    return {one.laddr.ip for one in psutil.net_connections() if one.status == "LISTEN" and one.pid in pids}
