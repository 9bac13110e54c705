"""Inside the worker: import a DAG file as Airflow does, and describe it."""

import itertools
import os
import re
import traceback
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from unittest.mock import patch

from airflow.dag_processing.dagbag import DagBag
from airflow.serialization.encoders import coerce_to_core_timetable
from airflow.serialization.serialized_objects import DagSerialization

from etl_workbook.scheduler.results import Dag, DagFile, DagFileError, Task

BUNDLE = "dags-folder"
MOST_RUNS = 10_000
TRACEBACK = "Traceback (most recent call last):\n"
FRAME = re.compile(r'^  File "(?P<file>.+)", line \d+.*\n(?:    .*\n)*', re.MULTILINE)


def read(file: Path) -> tuple[DagFile, DagBag]:
    bag = DagBag(file, bundle_path=file.parent, bundle_name=BUNDLE, collect_dags=False)
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        bag.process_file(str(file), safe_mode=False)
    error = own_frames("\n".join(bag.import_errors.values()), file)
    # Each is "path:line: module.Category: message".
    said = [re.sub(r"^.*?:\d+: (?:\w+\.)*", "", warning) for warning in bag.captured_warnings.get(str(file), ())]
    dags = {dag_id: _describe(dag) for dag_id, dag in sorted(bag.dags.items())}
    return DagFile(file.name, error, list(dict.fromkeys(said)), dags), bag


def explain(error: BaseException, file: Path) -> str:
    return own_frames("".join(traceback.format_exception(error, chain=False)), file)


def own_frames(text: str, file: Path) -> str:
    """The last traceback in the text, with only the frames from the file's folder."""
    text = own_log(text.rpartition(TRACEBACK)[2], file)
    return (TRACEBACK * bool(FRAME.search(text)) + text).strip()


def own_log(text: str, file: Path) -> str:
    """The text without the frames of libraries, and without this machine's paths."""
    folder = f"{file.parent}{os.sep}"

    def is_own(frame: re.Match) -> bool:
        return frame["file"].startswith(folder) and "site-packages" not in frame["file"]

    text = FRAME.sub(lambda frame: frame[0] if is_own(frame) else "", text)
    return re.sub(r" \(/[^()]*site-packages[^()]*\)", "", text).replace(folder, "")  # as an ImportError ends


def runs_between(file: Path, start: datetime, end: datetime, dag_id: str | None) -> list[datetime]:
    return _logical_dates(_as_scheduled(file, dag_id).iter_dagrun_infos_between(start, end))


def runs_when_unpaused(file: Path, now: datetime, dag_id: str | None) -> list[datetime]:
    dag = _as_scheduled(file, dag_id)

    def due() -> Iterator[Any]:
        run = None
        while (run := dag.next_dagrun_info(last_automated_run_info=run)) and run.run_after <= now:
            yield run

    # Timetables read the clock themselves.
    with (
        patch("airflow.timetables.trigger.utcnow", lambda: now),
        patch("airflow.timetables.interval.utcnow", lambda: now),
    ):
        return _logical_dates(due())


def _as_scheduled(file: Path, dag_id: str | None) -> Any:
    """The DAG as the scheduler sees it."""
    described, bag = read(file)
    dag: Any = bag.dags[described.find(dag_id).dag_id]
    return DagSerialization.deserialize_dag(DagSerialization.serialize_dag(dag))


def _logical_dates(runs: Iterable[Any]) -> list[datetime]:
    dates = [_plain(run.logical_date or run.run_after) for run in itertools.islice(runs, MOST_RUNS + 1)]
    if len(dates) > MOST_RUNS:
        raise DagFileError(f"That is over {MOST_RUNS:,} runs. Choose a shorter period, or a later start_date.")
    return dates


def _describe(dag: Any) -> Dag:
    schedule = dag.schedule if isinstance(dag.schedule, str | timedelta | None) else repr(dag.schedule)
    tasks = {task.task_id: _describe_task(task) for task in dag.topological_sort()}
    timetable = coerce_to_core_timetable(dag.timetable).summary
    start = dag.start_date and _plain(dag.start_date)
    return Dag(dag.dag_id, schedule, timetable, dag.catchup, start, dag.max_active_runs, tasks)


def _describe_task(task: Any) -> Task:
    return Task(
        task.task_id,
        task.operator_name,
        sorted(task.upstream_task_ids),
        sorted(task.downstream_task_ids),
        task.retries or 0,
        task.retry_delay,
        getattr(task.trigger_rule, "value", task.trigger_rule),
        task.execution_timeout,
    )


def _plain(moment: datetime) -> datetime:
    """Airflow's dates are pendulum's, which print at length."""
    return datetime.fromisoformat(moment.isoformat())
