"""Hand a learner's file to Airflow."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from _support.tables import exists, rows_of
from etl_workbook.checks import Trial
from etl_workbook.scheduler.results import Dag, DagFileError, DagRun

SECONDS = 30  # for one run of a DAG
IMPORTS = """
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator
from airflow.sdk import DAG, Variable
"""


def copy_in(trial: Trial, answer: Path) -> Path:
    """A copy of the file and the modules beside it, so that what it saves by `__file__` spares the learner's data."""
    for module in answer.parent.glob("*.py"):
        shutil.copy(module, trial.folder)
    return trial.folder / answer.name


def write_dag(trial: Trial, code: str) -> Path:
    """A DAG file of the check's own, for an answer that is only a part of one."""
    file = trial.folder / "dag_of_the_check.py"
    file.write_text(IMPORTS + code, encoding="utf-8")
    return file


@contextlib.contextmanager
def refusals_as_feedback(trial: Trial) -> Iterator[None]:
    try:
        yield
    except DagFileError as error:
        trial.fail("Airflow cannot use your answer.", str(error))


def parse(trial: Trial, file: Path, dag_id: str) -> Dag:
    with refusals_as_feedback(trial):
        dag = trial.airflow.parse(file).dag
    trial.expect(dag.dag_id, dag_id, "The DAG's id is not the one that the exercise asks for.")
    return dag


def run_dag(trial: Trial, file: Path, day: str, **options: Any) -> DagRun:
    with refusals_as_feedback(trial):
        return trial.airflow.run(file, day, timeout=trial.exercise.seconds, **options)


def describe(run: DagRun) -> str:
    return f"{run}\n{run.error}".strip()


def require_success(trial: Trial, run: DagRun) -> None:
    if run.state != "success":
        trial.fail("The run did not succeed. Read the last line of the error first.", describe(run))


def require_tasks(trial: Trial, dag: Dag, task_ids: list[str]) -> None:
    trial.expect(sorted(dag.tasks), sorted(task_ids), "The DAG's task ids are not those that the exercise asks for.")


def table_rows(trial: Trial, table: str, columns: str) -> list[tuple[Any, ...]]:
    if not exists(trial, table):
        trial.fail(f"The run has ended, and there is no table `{table}`. Was the transaction committed?")
    return rows_of(trial, f"SELECT {columns} FROM {table}")
