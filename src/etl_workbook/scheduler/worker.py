"""The runner's other half: the process that imports Airflow once, then answers calls until its parent goes."""

import contextlib
import gc
import importlib
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest.mock import patch

from etl_workbook import processes
from etl_workbook.errors import WorkbookError
from etl_workbook.scheduler.masking import hide, secrets_in
from etl_workbook.scheduler.results import DagFile, DagFileError
from etl_workbook.variables import with_variables

HOME = Path(os.environ["AIRFLOW_HOME"])
OFTEN_IMPORTED = ["pandas", "requests", "airflow.providers.postgres.hooks.postgres", "etl_workbook.etl.pipeline"]
WARM_UP = """
from airflow.sdk import DAG, Variable, task

with DAG("warm_up"):
    task(lambda: Variable.get("warm", "up"), task_id="warm_up")()
"""


def main() -> None:
    pipe = Connection(int(sys.argv[1]))
    os.set_inheritable(pipe.fileno(), False)
    processes.adopt_orphans()
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # input() in a task fails, as it does under a scheduler
    threading.Thread(target=end_with_parent, args=[lifeline], daemon=True).start()
    gc.disable()  # Airflow's start makes millions of objects, and keeps them
    warm_up()
    gc.freeze()
    gc.enable()
    pipe.send(True)
    with contextlib.suppress(EOFError):
        while True:
            answer_call(pipe, *pipe.recv())
    threading.Event().wait()  # end_with_parent is tidying up


def end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    processes.kill(process for process in processes.session(os.getpid()) if process.pid != os.getpid())
    shutil.rmtree(HOME, ignore_errors=True)
    os._exit(1)


def warm_up() -> None:
    from etl_workbook.scheduler import dag_runs

    dag_runs.create_database()
    for module in OFTEN_IMPORTED:
        importlib.import_module(module)
    file = HOME / "warm_up" / "warm_up.py"
    file.parent.mkdir(exist_ok=True)
    file.write_text(WARM_UP, encoding="utf-8")
    dag_runs.warm_up(file)


def answer_call(pipe: Connection, action: str, file: Path, given: dict, timeout: float, options: dict) -> None:
    from etl_workbook.scheduler import dag_runs, parsing

    secrets = secrets_in(given)
    trial = dag_runs.Trial(file, secrets)

    def parse() -> DagFile:
        found = parsing.read(file)[0]
        return replace(found, error=hide(found.error, secrets), warnings=hide(found.warnings, secrets))

    actions: dict[str, Any] = {
        "parse": parse,
        "run": trial.run,
        "runs_between": lambda **dates: parsing.runs_between(file, **dates),
        "runs_when_unpaused": lambda **dates: parsing.runs_when_unpaused(file, **dates),
    }
    # Code that hangs cannot be trusted to stop, so the timer answers for it, and asks for a new process.
    timer = threading.Timer(timeout, lambda: pipe.send((trial.timed_out(timeout), False)))
    timer.start()
    try:
        with with_variables(given), in_folder(file.parent):
            answer = actions[action](**options)
    except WorkbookError as error:
        answer = DagFileError(hide(str(error), secrets))
    except (Exception, SystemExit) as error:
        answer = DagFileError(hide(f"Airflow cannot use {file.name}.\n{parsing.explain(error, file)}", secrets))
    timer.cancel()
    timer.join()
    pipe.send((answer, True))


@contextlib.contextmanager
def in_folder(folder: Path) -> Iterator[None]:
    """Work in the DAG's folder. What is imported from there is forgotten afterwards, so that edits are seen."""
    before = set(sys.modules)
    importlib.invalidate_caches()
    try:
        with contextlib.chdir(folder), patch.multiple(sys, path=[*sys.path, str(folder)], dont_write_bytecode=True):
            yield
    finally:
        for name in set(sys.modules) - before:
            source = vars(sys.modules[name]).get("__file__") or ""
            if source.startswith(f"{folder}{os.sep}") and "site-packages" not in source:
                del sys.modules[name]


if __name__ == "__main__":
    main()
