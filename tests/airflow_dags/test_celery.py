"""The schools DAG, unchanged, on two workers that share only S3, Redis and PostgreSQL."""

import shutil
import socket
import subprocess
import time

import pytest

from etl_workbook import postgres
from etl_workbook.scheduler.environment import supplied, url_variables
from etl_workbook.scheduler.server import AirflowServer

pytestmark = pytest.mark.opt_in


@pytest.fixture
def redis_url(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", "for-this-test", "--save", ""]
    with subprocess.Popen(["redis-server", *options], cwd=tmp_path, stdout=subprocess.DEVNULL) as redis:
        yield f"redis://:for-this-test@127.0.0.1:{port}/0"
        redis.terminate()


def test_two_workers_load_the_schools(
    installed, tmp_path, monkeypatch, server_url, database_url, query, api, s3, redis_url
):
    pytest.importorskip("celery")
    monkeypatch.setenv("WORKBOOK_HOME", str(tmp_path))
    workers = [tmp_path / "worker-1", tmp_path / "worker-2"]
    settings = {
        "core.executor": "CeleryExecutor",
        "celery.broker_url": redis_url,
        # Each worker has its own home, so the keys that a home would hold are given to all.
        "api_auth.jwt_secret": "a key for this test " * 4,
        "core.fernet_key": "",
    }
    server = AirflowServer(
        server_url, supplied(database_url, s3.connections, url_variables(api.url) | s3.variables), settings
    )
    with server.running(port=0):
        for folder in workers:
            folder.mkdir()
            arguments = ["celery", "worker", "--skip-serve-logs", "--concurrency", "1", "-H", folder.name]
            server.start_part(folder.name, arguments, folder, {"AIRFLOW_HOME": str(folder), "TMPDIR": str(folder)})

        def wait_for(find):
            deadline = time.monotonic() + 300
            while not (found := find()):
                assert server.processes.are_running()
                assert time.monotonic() < deadline
                time.sleep(1)
            return found

        def ask(sql):
            with postgres.connect(server.metadata_url) as cursor:
                cursor.execute(sql)
                return cursor.fetchall()

        logs = [server.home / f"{folder.name}.log" for folder in workers]
        wait_for(lambda: all(b" ready." in log.read_bytes() for log in logs))
        wait_for(lambda: ask("SELECT 1 FROM dag WHERE dag_id = 'api_to_database_dag'"))
        assert server.command("dags", "unpause", "api_to_database_dag") == 0
        assert wait_for(lambda: ask("SELECT state FROM dag_run WHERE end_date IS NOT NULL")) == [("success",)]

    assert sorted(query("SELECT id FROM schools")) == sorted((school["id"],) for school in api.records("schools"))
    tasks_run = [{task.name for task in folder.glob("logs/*/*/task_id=*")} for folder in workers]
    assert all(tasks_run) and sum(map(len, tasks_run)) == 4, tasks_run
    assert not list(tmp_path.rglob("manifest.json"))
