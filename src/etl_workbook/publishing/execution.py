"""Run notebooks, several at once, on a server that ends with the run."""

import contextlib
import logging
import math
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output

from etl_workbook import postgres, processes
from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import solved_edition

CELL_SECONDS = 1800
SILENT = logging.Logger("kernels", logging.CRITICAL)  # failures are reported once, by the caller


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
def running(jobs: Mapping[Entry, Mapping[str, Any]], keep: bool = False) -> Iterator[Iterator[Run]]:
    """Start each entry's solved edition with its parameters, and a server. The results come in the same order."""
    url: Future[str] = Future()
    # Lessons that keep their tables are told to share one database, so they take turns.
    with contextlib.ExitStack() as server, side_by_side(together=not keep) as pool:
        try:
            runs = pool.map(lambda entry: run_one(entry, jobs[entry], url), jobs)
            server.enter_context(server_for_run(keep))  # while the first kernels start
            url.set_result(os.environ["WORKBOOK_DATABASE_URL"])
        finally:
            url.cancel()  # or, with no server, they would wait for ever
        yield runs


@contextlib.contextmanager
def side_by_side(together: bool = True) -> Iterator[ThreadPoolExecutor]:
    """Threads that each drive a kernel. None is left running afterwards."""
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


def run_one(entry: Entry, parameters: Mapping[str, Any], url: Future[str] | None = None) -> Run:
    run = Run(entry, solved_edition(entry))
    if entry.needs and (obstacle := _obstacle(entry, url)):
        run.status, run.reason = "skipped", obstacle
        return run
    started = time.monotonic()
    run.notebook, run.reason = execute(run.notebook, parameters, url)
    run.status, run.seconds = "failed" if run.reason else "passed", time.monotonic() - started
    return run


def _obstacle(entry: Entry, url: Future[str] | None) -> str | None:
    from etl_workbook.course import lesson_code  # here, since it takes half a second to import

    refusal = lesson_code.server_obstacle(entry, url.result()) if url and lesson_code.server_needs(entry) else None
    return lesson_code.obstacle(entry) or refusal


def execute(
    notebook: NotebookNode, parameters: Mapping[str, Any], url: Future[str] | None = None
) -> tuple[NotebookNode, str]:
    """The notebook as far as it ran, and why it stopped if it did not finish. No cell runs before `url` is known."""
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    after = next((place + 1 for place, cell in enumerate(notebook.cells) if "parameters" in cell.metadata.tags), 0)
    notebook.cells.insert(after, _parameters_cell(parameters))
    ensure_event_loop(prefer_selector_loop=True)  # which ZeroMQ needs on Windows
    # papermill drives this same client. Used directly, it starts sooner and does not save after each cell.
    client = NotebookClient(
        notebook,
        kernel_manager_class=OwnKernel,
        timeout=CELL_SECONDS,
        raise_on_iopub_timeout=True,
        record_timing=False,
        log=SILENT,
        # Stopping a kernel interrupts it first, which it would sometimes log as an error.
        extra_arguments=["--log-level=CRITICAL"],
    )
    cell = next(cell for cell in notebook.cells if cell.cell_type == "code")
    try:
        with client.setup_kernel(), contextlib.suppress(CellExecutionError):
            if url and client.kc:
                setting = f"__import__('os').environ['WORKBOOK_DATABASE_URL'] = {url.result()!r}"
                client.wait_for_reply(client.kc.execute(setting, silent=True))
            for place, cell in enumerate(notebook.cells):
                started = time.monotonic()
                client.execute_cell(cell, place)
                cell.metadata["seconds"] = round(time.monotonic() - started, 3)
    except (RuntimeError, TimeoutError) as error:  # the kernel died or hung, so it could not say so itself
        name, message = type(error).__name__, str(error).partition("\n")[0]
        cell.setdefault("outputs", []).append(new_output("error", ename=name, evalue=message, traceback=[message]))
    failure = first_failure(notebook)
    return notebook, failure.reason if failure else ""


def _parameters_cell(parameters: Mapping[str, Any]) -> NotebookNode:
    """As papermill writes it, since a lesson knows the cell by its first line."""
    lines = [
        f"{name} = float('{value}')" if isinstance(value, float) and not math.isfinite(value) else f"{name} = {value!r}"
        for name, value in parameters.items()
    ]
    return new_code_cell("\n".join(["# Parameters", *lines, ""]), metadata={"tags": ["injected-parameters"]})


@dataclass
class Failure:
    number: int  # among the code cells, from 1
    reason: str


def first_failure(notebook: NotebookNode) -> Failure | None:
    """The first cell that ended in an error, or that should have run and did not."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for number, cell in enumerate(code, start=1):
        errors = [f"{output.ename}: {output.evalue}" for output in cell.outputs if output.output_type == "error"]
        tags = cell.metadata.get("tags", [])
        is_due = cell.source.strip() and "skip-execution" not in tags
        if (errors and "raises-exception" not in tags) or (is_due and not cell.execution_count):
            first_line = cell.source.strip().partition("\n")[0]
            return Failure(number, f"cell [{number}], which begins `{first_line}`\n{[*errors, 'It did not run.'][0]}")
    return None
