"""What Airflow found in a DAG file, and what happened in a run, as plain data."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from etl_workbook.errors import WorkbookError


class DagFileError(WorkbookError):
    """The file does not give the DAG that was asked for, or cannot be run as asked."""


@dataclass
class Task:
    task_id: str
    operator: str  # such as "PythonOperator" or "@task"
    upstream: list[str]
    downstream: list[str]
    retries: int
    retry_delay: timedelta
    trigger_rule: str
    execution_timeout: timedelta | None


@dataclass
class Dag:
    dag_id: str
    schedule: str | timedelta | None  # as written
    timetable: str  # as Airflow reads it: "0 0 * * *" for "@daily" too
    catchup: bool
    start_date: datetime | None
    max_active_runs: int
    tasks: dict[str, Task] = field(repr=False)  # upstream ones first

    @property
    def edges(self) -> list[tuple[str, str]]:
        return [(task.task_id, after) for task in self.tasks.values() for after in task.downstream]


@dataclass
class DagFile:
    name: str
    error: str  # empty if the file imports
    warnings: list[str]
    dags: dict[str, Dag]

    @property
    def dag(self) -> Dag:
        return self.find(None)

    def find(self, dag_id: str | None) -> Dag:
        """The DAG of this id, or else the file's only one."""
        if self.error:
            raise DagFileError(f"Airflow cannot import {self.name}.\n{self.error}")
        if not self.dags:
            raise DagFileError(
                f"{self.name} defines no DAG. Put the tasks under `with DAG(...):`, or call your @dag function."
            )
        matches = [dag for dag in self.dags.values() if dag_id in (None, dag.dag_id)]
        if len(matches) != 1:
            raise DagFileError(f"{self.name} defines {', '.join(self.dags)}. Keep one DAG, or name one with dag_id.")
        return matches[0]


@dataclass
class TaskRun:
    task_id: str
    state: str = "not run"  # or Airflow's: success, failed, skipped, upstream_failed; or "timed out"
    tries: int = 0
    log: str = field(default="", repr=False)  # of every try
    error: str = field(default="", repr=False)  # of the last try
    xcom: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def returned(self) -> Any:
        return self.xcom.get("return_value")


@dataclass(repr=False)
class DagRun:
    dag: Dag
    state: str  # success, failed or "timed out"
    tasks: dict[str, TaskRun]

    @property
    def states(self) -> dict[str, str]:
        return {task_id: task.state for task_id, task in self.tasks.items()}

    @property
    def error(self) -> str:
        """The error of the first task that has one."""
        return next((task.error for task in self.tasks.values() if task.error), "")

    def __repr__(self) -> str:
        width = max(map(len, self.tasks), default=0)
        lines = [f"{self.dag.dag_id}: {self.state}"]
        for task in self.tasks.values():
            lines.append(f"  {task.task_id:<{width}}  {task.state}" + f" ({task.tries} tries)" * (task.tries > 1))
        return "\n".join(lines)
