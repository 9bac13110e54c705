"""Run notebooks with papermill, several at once, on a server that ends with the run."""

import contextlib
import logging
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from papermill.engines import papermill_engines
from papermill.parameterize import parameterize_notebook

from etl_workbook import postgres, processes
from etl_workbook.course import lesson_code
from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import solved_edition

CELL_SECONDS = 1800


@dataclass
class Run:
    entry: Entry
    notebook: NotebookNode
    status: Literal["passed", "failed", "skipped"] = "passed"
    reason: str = ""
    seconds: float = 0


class OwnKernel(AsyncKernelManager):
    """Always this Python, whatever kernels are installed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"kernel_name": "python3"})
        self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        if sys.platform != "win32":
            # Socket files, because kernels that start together can pick the same TCP port.
            self.transport, self.ip = "ipc", str(Path(tempfile.gettempdir(), f"workbook-{secrets.token_hex(6)}"))


@contextlib.contextmanager
def server_for_run(keep: bool = False) -> Iterator[None]:
    """Point every kernel at the chosen server, at the learner's if tables are kept, or else at a temporary one."""
    with contextlib.ExitStack() as stack:
        if keep or os.environ.get("WORKBOOK_DATABASE_URL"):
            url = stack.enter_context(postgres.short_lived_url())
        else:
            url = stack.enter_context(postgres.temporary_server()).url
        if not os.environ.get("WORKBOOK_DATABASE_URL"):
            stack.callback(os.environ.pop, "WORKBOOK_DATABASE_URL")
            os.environ["WORKBOOK_DATABASE_URL"] = url
        yield


@contextlib.contextmanager
def running(jobs: Mapping[Entry, Mapping[str, Any]], together: bool = True) -> Iterator[Iterator[Run]]:
    """Start each entry's solved edition with its parameters. The results come in the same order."""
    with side_by_side(together) as pool:
        yield pool.map(run_one, jobs, jobs.values())


@contextlib.contextmanager
def side_by_side(together: bool = True) -> Iterator[ThreadPoolExecutor]:
    """Threads that each drive a kernel. None is left running afterwards."""
    logging.getLogger("papermill").disabled = True  # failures are reported once, by the caller
    # One more than the cores, because a lesson spends part of its time waiting.
    pool = ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, 8) if together else 1)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        end_kernels()
        pool.shutdown()


def end_kernels() -> None:
    """After an interruption: end our kernels and whatever they started. The server is not our child."""
    processes.kill(processes.descendants(psutil.Process()))


def run_one(entry: Entry, parameters: Mapping[str, Any]) -> Run:
    run = Run(entry, solved_edition(entry))
    if obstacle := lesson_code.obstacle(entry):
        run.status, run.reason = "skipped", obstacle
        return run
    started = time.monotonic()
    run.notebook, run.reason = execute(run.notebook, parameters)
    run.status, run.seconds = "failed" if run.reason else "passed", time.monotonic() - started
    return run


def execute(notebook: NotebookNode, parameters: Mapping[str, Any]) -> tuple[NotebookNode, str]:
    """The notebook as far as it ran, and why it stopped if it did not finish."""
    notebook.metadata["papermill"] = {}
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    notebook = parameterize_notebook(notebook, parameters)
    crash = ""
    try:
        # With no output path, papermill does not save the whole notebook again after each cell.
        papermill_engines.execute_notebook_with_engine(
            None,
            notebook,
            kernel_name="python3",
            progress_bar=False,
            execution_timeout=CELL_SECONDS,
            kernel_manager_class=OwnKernel,
            # Stopping a kernel interrupts it first, which it would sometimes log as an error.
            extra_arguments=["--log-level=CRITICAL"],
        )
    except (RuntimeError, TimeoutError) as error:
        crash = str(error).splitlines()[0]
    return notebook, _first_failure(notebook, crash)


def _first_failure(notebook: NotebookNode, crash: str) -> str:
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for number, cell in enumerate(code, start=1):
        errors = [f"{output.ename}: {output.evalue}" for output in cell.outputs if output.output_type == "error"]
        if errors or (crash and cell.metadata.get("papermill", {}).get("status") != "completed"):
            first_line = cell.source.strip().partition("\n")[0]
            return f"cell [{number}], which begins `{first_line}`\n{errors[0] if errors else crash}"
    return crash
