"""`workbook airflow --dags`: a project of one's own, with environments inside it."""

import subprocess
import sys
import time
import venv

import psutil
import pytest
import requests

from etl_workbook.scheduler.project import bundle
from etl_workbook.scheduler.server import AirflowServer

DAG = """
from datetime import datetime
from pathlib import Path
from airflow.sdk import DAG, task
from my_helpers import WORD

with DAG("mine", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    task(lambda: Path(__file__).with_name("done.txt").write_text(WORD), task_id="one")()
"""
ENVIRONMENTS = [".venv", "tools/env [3.11] #2"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my project"
    monkeypatch.setenv("WORKBOOK_HOME", str(folder / "state"))
    for name in ENVIRONMENTS:
        venv.create(folder / name, symlinks=True)
        (folder / name / "bin/tool.py").write_text("raise SystemError('airflow dag')", encoding="utf-8")
    (folder / "dags").mkdir()
    (folder / "dags/mine.py").write_text(DAG, encoding="utf-8")
    (folder / "my_helpers.py").write_text("WORD = 'loaded'", encoding="utf-8")
    (folder / "email.py").write_text("raise SystemError", encoding="utf-8")
    return folder


def test_environments_and_the_home_are_hidden_and_the_project_is_not_changed(installed, project, tmp_path):
    (project / "state").mkdir()
    before = sorted(project.rglob("*"))
    folder = bundle(project, tmp_path / "airflow")
    ignored = (folder / ".airflowignore").read_text(encoding="utf-8").splitlines()
    assert {".*", "/project/tools/env [[]3.11] ?2", "/project/state"} <= set(ignored)
    assert (folder / "project/dags/mine.py").exists() and sorted(project.rglob("*")) == before


@pytest.mark.opt_in
def test_the_scheduler_runs_the_projects_dags_and_no_others(installed, workbook, project, database_url, monkeypatch):
    monkeypatch.setenv("WORKBOOK_DATABASE_URL", database_url)
    done = project / "dags/done.txt"
    tested = workbook("airflow", "--dags", project.name, "dags", "test", "mine", cwd=project.parent)
    assert tested.returncode == 0 and done.read_text(encoding="utf-8") == "loaded", tested.stdout + tested.stderr
    done.unlink()
    command = [sys.executable, "-m", "etl_workbook", "airflow", "--port", "0", "--dags", project]
    with psutil.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = next(line.split()[-1] for line in process.stdout if line.startswith("Airflow is at"))
            login = {"username": "admin", "password": AirflowServer(database_url, {}).password}
            token = requests.post(f"{url}/auth/token", json=login).json()["access_token"]
            api = requests.Session()
            api.headers["Authorization"] = f"Bearer {token}"
            done.with_name("later.py").write_text(DAG.replace('"mine"', '"later"'), encoding="utf-8")
            deadline = time.monotonic() + 400
            while not done.exists():
                assert time.monotonic() < deadline
                api.patch(f"{url}/api/v2/dags/later", json={"is_paused": False})
                time.sleep(1)
            assert {dag["dag_id"] for dag in api.get(f"{url}/api/v2/dags").json()["dags"]} == {"mine", "later"}
            assert api.get(f"{url}/api/v2/importErrors").json()["import_errors"] == []
        finally:
            process.terminate()
