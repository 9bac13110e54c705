"""Prepare a kernel for a lesson: its folder and environment, its kinds of cell, and a watch over each cell."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from etl_workbook import paths, postgres
from etl_workbook.course import file_cells, showing, sql_cells, untried
from etl_workbook.course.catalog import Entry
from etl_workbook.course.locks import LockWatch
from etl_workbook.disks import full_disk_message
from etl_workbook.errors import WorkbookError


@contextlib.contextmanager
def prepared(shell: InteractiveShell, entry: Entry, database_url: str, folder: Path, is_kept: bool) -> Iterator[None]:
    os.environ["WORKBOOK_HOME"] = str(paths.home())  # a relative one would change its meaning in the lesson's folder
    os.environ["WORKBOOK_COURSE"] = str(entry.root)  # for `!workbook` in a cell, which runs outside the course
    os.environ["PATH"] = paths.search_path()  # for `!python` in a cell
    os.environ.update(postgres.settings(database_url))
    sql_cells.register(shell, database_url)
    file_cells.register(shell)
    if is_kept:
        file_cells.protect_edits(shell, entry, folder)
    showing.use_figure_style()
    with contextlib.chdir(folder), _watching_cells(shell, database_url):
        yield


@contextlib.contextmanager
def _watching_cells(shell: InteractiveShell, database_url: str) -> Iterator[None]:
    """Note which cells have run, and give a message in place of a traceback for a lock or a full disk."""
    locks = LockWatch(database_url)

    def before(_cell: ExecutionInfo) -> None:
        locks.begin_cell()

    def after(result: ExecutionResult | None) -> None:
        locks.end_cell()
        if result and result.info and result.info.raw_cell:
            untried.cells_run[result.info.raw_cell.strip()] = result.success
        if message := locks.take_message(shell.user_ns):  # the cell caught the error, as a check does
            showing.show_note("error", "Locked.", message)

    def on_error(_: object, _kind: type, error: BaseException, trace: TracebackType, tb_offset: int | None) -> None:
        if message := locks.take_message(shell.user_ns) or full_disk_message(error):
            error = WorkbookError(message)
        shell.showtraceback((type(error), error, trace), tb_offset=tb_offset, running_compiled_code=True)

    locks.start()
    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", after)
    shell.set_custom_exc((Exception,), on_error)
    try:
        yield
    finally:
        shell.set_custom_exc((), None)
        shell.events.unregister("post_run_cell", after)
        shell.events.unregister("pre_run_cell", before)
        locks.ended.set()
