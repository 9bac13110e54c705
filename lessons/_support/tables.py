"""Make and read tables in the scratch database, and run a learner's SQL on them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import sqlalchemy

from etl_workbook.checks import Causes, Trial

Row = tuple[Any, ...]


def create(trial: Trial, table: str, columns: str, rows: Sequence[Row] = ()) -> None:
    trial.sql(f"CREATE TABLE {table} ({columns})")
    fill(trial, table, rows)


def fill(trial: Trial, table: str, rows: Sequence[Row]) -> None:
    """Put these rows in place of those that the table holds."""
    with trial.engine.begin() as connection:
        connection.exec_driver_sql(f"DELETE FROM {table}")
        for row in rows:
            connection.exec_driver_sql(f"INSERT INTO {table} VALUES %s", (row,))


def exists(trial: Trial, table: str) -> bool:
    return trial.sql("SELECT to_regclass(:table)", table=table).iat[0, 0] is not None


def rows_of(trial: Trial, query: str) -> list[Row]:
    return list(trial.sql(query).itertuples(index=False, name=None))


def require_sql(trial: Trial, answer: Any) -> None:
    if not isinstance(answer, str | sqlalchemy.TextClause):
        trial.fail(f"`{trial.exercise.name}` should be a string that holds the SQL. The check runs it for you.")


def run_statement(
    trial: Trial, statement: Any, if_raises: Causes | None = None, summary: str = "PostgreSQL refused the statement."
) -> pd.DataFrame:
    """Run SQL that the learner wrote, and show PostgreSQL's own words if it is refused."""
    try:
        return trial.run_sql(str(statement))
    except sqlalchemy.exc.DBAPIError as error:
        message = str(error.orig).strip()
        trial.name_cause(error.orig, if_raises, message)
        trial.fail(summary, message)
