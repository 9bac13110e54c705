"""Inside the worker: run a DAG with `dag.test()`, and keep each task's log, error and XCom values."""

import os
import re
import sys
import threading
import time
import traceback
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from unittest.mock import patch

from airflow.api.common.delete_dag import delete_dag
from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.dag_processing.dagbag import sync_bag_to_db
from airflow.models.xcom import XComModel
from airflow.sdk import DAG
from airflow.sdk.execution_time import supervisor
from airflow.sdk.io import store
from airflow.utils import db
from airflow.utils.session import create_session
from sqlalchemy import select

from etl_workbook.scheduler import parsing
from etl_workbook.scheduler.masking import hide
from etl_workbook.scheduler.results import DagFileError, DagRun, TaskRun

OUTPUT = Path(os.environ["AIRFLOW_HOME"], "worker.log")  # where the runner sends our stdout and stderr
LONGEST_LOG = 100_000  # bytes, from the end of each try
# Lines of Airflow's own API, and those that its UI folds away.
BOOKKEEPING = re.compile(r"^INFO - (::(end)?group::|Pushing xcom |.* correlation_id=).*\n", re.MULTILINE)
run_task, sleep = supervisor.run_task_in_process, time.sleep


def create_database() -> None:
    (OUTPUT.parent / "dags").mkdir(exist_ok=True)
    db.initdb()
    DagBundlesManager().sync_bundles_to_db()


def warm_up(file: Path) -> None:
    """The first task that runs builds Airflow's in-process API, which takes seconds."""
    Trial(file, []).run(datetime.now(UTC), None, None)
    delete_dag(file.stem)


class Trial:
    """One run of one file."""

    def __init__(self, file: Path, secrets: list[str]) -> None:
        self.file, self.secrets = file, secrets
        self.result: DagRun | None = None
        self.current: TaskRun | None = None
        self.log_start = 0

    def run(self, logical_date: datetime, conf: dict | None, dag_id: str | None) -> DagRun:
        described, bag = parsing.read(self.file)
        outline = described.find(dag_id)
        dag: Any = bag.dags[outline.dag_id]
        for task in dag.tasks:
            # Airflow would leave the task out, and call the run a success.
            if logical_date < (task.start_date or logical_date) or logical_date > (task.end_date or logical_date):
                raise DagFileError(
                    f"{task.task_id} would not run for {logical_date:%Y-%m-%d %H:%M}, which is before its start_date "
                    "or after its end_date. Change that date, or run it for another."
                )
            task.retry_delay, task.retry_exponential_backoff = timedelta(0), 0
        # dag.test() looks for the DAG in the database, and only adds those in Airflow's own folder.
        sync_bag_to_db(bag, parsing.BUNDLE, None)
        # An earlier call may have given the same connection id another server.
        store._STORE_CACHE.clear()
        self.result = DagRun(outline, "running", {task_id: TaskRun(task_id) for task_id in outline.tasks})
        with patch.object(supervisor, "run_task_in_process", self._watch), patch("time.sleep", _sleep_less):
            run = dag.test(logical_date=logical_date, run_conf=conf)
        self.result.state = str(run.state)
        self._read_states_and_xcom(run, self.result.tasks)
        return self.result

    def timed_out(self, seconds: float) -> DagRun | DagFileError:
        """Called from another thread, while the run still hangs."""
        stack = traceback.format_stack(sys._current_frames()[threading.main_thread().ident or 0])
        error = parsing.own_frames(f"{''.join(stack)}Stopped after {seconds:g} seconds.", self.file)
        if not self.result:
            return DagFileError(f"{self.file.name} is too slow to import. Move its work into a task.\n{error}")
        self.result.state = "timed out"
        if self.current:
            self._end_try(self.current, "timed out", error)
        return self.result

    def _watch(self, ti: Any, task: Any) -> Any:
        assert self.result
        self.log_start = _flushed_size()
        record = self.current = self.result.tasks[ti.task_id]
        record.tries = max(record.tries, ti.try_number)
        try:
            outcome = run_task(ti=ti, task=task)
        except Exception as error:
            self._end_try(record, "failed", parsing.explain(error, self.file))
            raise
        self._end_try(record, outcome.state, parsing.explain(outcome.error, self.file) if outcome.error else "")
        return outcome

    def _end_try(self, record: TaskRun, state: Any, error: str) -> None:
        self.current = None
        with OUTPUT.open("rb") as output:
            output.seek(max(self.log_start, _flushed_size() - LONGEST_LOG))
            log = output.read(LONGEST_LOG).decode("utf-8", errors="replace")
        record.log += hide(parsing.own_log(BOOKKEEPING.sub("", log), self.file), self.secrets)
        record.state, record.error = getattr(state, "value", state), hide(error, self.secrets)

    def _read_states_and_xcom(self, run: Any, tasks: dict[str, TaskRun]) -> None:
        with create_session() as session:
            # A mapped task has many instances, and has failed if any has: so those come last.
            for ti in sorted(run.get_task_instances(session=session), key=lambda ti: ti.state == "failed"):
                if ti.task_id in tasks:
                    tasks[ti.task_id].state = str(ti.state or "not run")
            pushed = select(XComModel).filter_by(dag_id=run.dag_id, run_id=run.run_id).order_by(XComModel.map_index)
            for xcom in session.scalars(pushed):
                values, value = tasks[xcom.task_id].xcom, hide(xcom.value, self.secrets)
                values[xcom.key] = value if xcom.map_index < 0 else [*values.get(xcom.key, []), value]


def _flushed_size() -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    return OUTPUT.stat().st_size


def _sleep_less(seconds: float) -> None:
    """dag.test() sleeps for a second whenever a round finds no task to start. Tasks sleep as long as they ask to."""
    sleep(0.01 if sys._getframe(1).f_code is DAG.test.__code__ else seconds)
