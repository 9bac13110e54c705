"""The `%%sql` cell: SQL that goes to the lesson's database exactly as it is written."""

import keyword
import re
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING

import psutil
import psycopg2
from IPython.core.interactiveshell import InteractiveShell
from psycopg2 import extensions
from psycopg2.extensions import cursor as Cursor

from etl_workbook import postgres
from etl_workbook.course import showing
from etl_workbook.disks import full_disk_message
from etl_workbook.errors import WorkbookError

if TYPE_CHECKING:  # slow to import, and most cells keep no frame
    from pandas import DataFrame

USAGE = "The first line is `%%sql [NAME] [--into FRAME] [--no-run] [--expect-error]`. The SQL starts on the next line."
COMMENT = re.compile(r"--.*")
ROWS_SHOWN = 20
LARGEST_RESULT_MB = 500
BOOLEAN = 16  # PostgreSQL's number for the type
NUMBERS = {20, 21, 23, 700, 701, 1700}


class SqlError(WorkbookError):
    """PostgreSQL refused a cell's SQL."""


@dataclass
class Options:
    name: str = ""
    into: str = ""
    run: bool = True
    expect_error: bool = False


def register(shell: InteractiveShell, database_url: str) -> None:
    def sql(line: str, cell: str) -> None:
        """Run the cell as SQL, in one transaction: %%sql [NAME] [--into FRAME] [--no-run] [--expect-error]"""
        options, statements = _read_options(line), cell.rstrip()
        is_blank = COMMENT.sub("", statements).strip() in ("", "...")
        if options.name:
            shell.user_ns[options.name] = ... if is_blank else statements
        if is_blank or not options.run:
            return
        try:
            with postgres.connect(database_url) as cursor:
                _execute(cursor, statements)
                _show(cursor)
                if options.into:
                    shell.user_ns[options.into] = _as_frame(cursor)
        except SqlError as error:
            if not options.expect_error:
                raise
            showing.show_note("error", "This failed, as it was meant to.", details=str(error))
        else:
            if options.expect_error:
                showing.show_note("hint", "No error this time.")

    shell.register_magic_function(sql, "cell")


def _read_options(line: str) -> Options:
    options, words = Options(), iter(line.split())
    for word in words:
        if word == "--no-run":
            options.run = False
        elif word == "--expect-error":
            options.expect_error = True
        elif word == "--into":
            options.into = _variable(next(words, ""))
        elif options.name:
            raise WorkbookError(USAGE)
        else:
            options.name = _variable(word)
    return options


def _variable(word: str) -> str:
    if not word.isidentifier() or keyword.iskeyword(word) or word.upper() == "SELECT":
        raise WorkbookError(USAGE)
    return word


def _execute(cursor: Cursor, statements: str) -> None:
    # Values stay as PostgreSQL spells them.
    extensions.register_type(extensions.new_type(tuple(extensions.string_types), "TEXT", lambda text, _: text), cursor)
    with ThreadPoolExecutor(1) as thread:  # psycopg2 cannot be interrupted, so this thread only waits
        try:
            _wait_for(thread.submit(cursor.execute, statements), cursor)
        except KeyboardInterrupt:
            cursor.connection.cancel()
            raise SqlError("You interrupted this cell, and PostgreSQL has stopped running it.") from None
        except psycopg2.Error as error:
            raise SqlError(full_disk_message(error) or _explain(error, statements)) from None
    if cursor.connection.info.transaction_status != extensions.TRANSACTION_STATUS_IDLE:
        raise SqlError("This cell has a BEGIN with no COMMIT, so its changes were undone. End it in the same cell.")


def _wait_for(running: Future[None], cursor: Cursor) -> None:
    """A join with no condition can give more rows than the computer has memory for."""
    kernel = psutil.Process()
    limit = kernel.memory_info().rss + LARGEST_RESULT_MB * 2**20
    while wait([running], timeout=0.1).not_done:
        if kernel.memory_info().rss > limit:
            cursor.connection.cancel()
            raise SqlError(f"The result is over {LARGEST_RESULT_MB} MB. Check each JOIN's condition, or add a LIMIT.")
    running.result()


def _explain(error: psycopg2.Error, statements: str) -> str:
    facts = error.diag
    lines = [facts.message_primary or str(error).strip()]
    if facts.statement_position:
        before = statements[: int(facts.statement_position) - 1].split("\n")
        label = f"LINE {len(before) + 1}: "  # the cell's first line is `%%sql`
        lines.append(label + statements.split("\n")[len(before) - 1].expandtabs(4))
        lines.append(" " * len(label + before[-1].expandtabs(4)) + "^")
    notes = {"DETAIL": facts.message_detail, "HINT": facts.message_hint}
    return "\n".join(lines + [f"{label}: {note}" for label, note in notes.items() if note])


def _as_frame(cursor: Cursor) -> "DataFrame":
    import pandas

    if not cursor.description:
        raise WorkbookError("The SQL ran, but its last statement gives no rows, so `--into` has nothing to keep.")
    if cursor.rownumber:
        cursor.scroll(0, "absolute")
    typed, types = cursor.connection.cursor(), [column.type_code for column in cursor.description]
    values = [[typed.cast(kind, text) for kind, text in zip(types, row, strict=True)] for row in cursor]
    return pandas.DataFrame.from_records(values, columns=[one.name for one in cursor.description], coerce_float=True)


def _show(cursor: Cursor) -> None:
    columns = cursor.description
    if not columns:
        print(f"Done: {cursor.statusmessage}")
    elif cursor.statusmessage == "EXPLAIN":
        print(*(row[0] for row in cursor), sep="\n")
    else:
        words = [{"t": "true", "f": "false"} if column.type_code == BOOLEAN else {} for column in columns]
        rows = cursor.fetchmany(ROWS_SHOWN)
        first = [[word.get(text, text) for word, text in zip(words, row, strict=True)] for row in rows]
        count = showing.count(cursor.rowcount, "row")
        showing.show_table(
            [column.name for column in columns],
            first,
            footer=f"The first {ROWS_SHOWN} of {count}" if cursor.rowcount > ROWS_SHOWN else count,
            on_the_right={place for place, column in enumerate(columns) if column.type_code in NUMBERS},
        )
