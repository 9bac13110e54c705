"""See how a learner's load reads its file and sends its rows, whichever table they go to first."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from unittest import mock

import pandas as pd
import psycopg2.extensions
import sqlalchemy

from etl_workbook.checks import Trial


@dataclass
class Seen:
    copied: list[int] = field(default_factory=list)  # the rows that each COPY sent
    read_whole: list[bool] = field(default_factory=list)  # for each read_csv, whether it read all the file at once


def watch_copies(trial: Trial) -> Seen:
    # An answer that waits for another connection of its own soon gets an error that we can name.
    trial.sql(f"ALTER DATABASE \"{trial.engine.url.database}\" SET lock_timeout = '1s'")
    trial.engine.dispose()
    seen = Seen()
    trial.inside(_listen)(lambda rows: seen.copied.append(rows), lambda whole: seen.read_whole.append(whole))
    return seen


def _listen(note_copy: Callable[[int], None], note_read: Callable[[bool], None]) -> None:
    """Runs in the answer's process. The patches end with the check."""

    class Cursor(psycopg2.extensions.cursor):
        def copy_expert(self, *arguments: Any, **options: Any) -> None:
            super().copy_expert(*arguments, **options)
            note_copy(self.rowcount)

        def copy_from(self, *arguments: Any, **options: Any) -> None:
            super().copy_from(*arguments, **options)
            note_copy(self.rowcount)

    def connect(*arguments: Any, **options: Any) -> Any:
        options.setdefault("cursor_factory", Cursor)
        return plain_connect(*arguments, **options)

    def read_csv(source: Any, *arguments: Any, **options: Any) -> Any:
        result = plain_read_csv(source, *arguments, **options)
        if not isinstance(source, io.StringIO) and options.get("nrows") is None:
            note_read(isinstance(result, pd.DataFrame))
        return result

    plain_connect, plain_read_csv = psycopg2.connect, pd.read_csv
    mock.patch.object(psycopg2, "connect", connect).start()
    mock.patch.object(pd, "read_csv", read_csv).start()


def rows_in(trial: Trial, table: str) -> pd.DataFrame:
    try:
        return trial.sql(f"SELECT * FROM {table}")
    except sqlalchemy.exc.OperationalError as error:
        trial.name_cause(error, {"lock timeout": "left_open"})
        raise
