"""Run a learner's query on a few small tables, and compare its rows. Feedback shows those tables."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pandas as pd

from etl_workbook.checks import Causes, Trial

from .tables import Row, create, require_sql, run_statement

WRONG_ROWS = "The query ran, but its rows are not right."


def readable(value: Any) -> Any:
    """A value as feedback should spell it. A time at midnight counts as its date."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    return value.isoformat() if isinstance(value, date) else value


def as_table(rows: Sequence[Row], columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame([[readable(value) for value in row] for row in rows], columns=list(columns), dtype=object)


def read(trial: Trial, query: str) -> pd.DataFrame:
    """The result of the check's own query."""
    got = trial.sql(query)
    return as_table(list(got.itertuples(index=False)), list(got.columns))


def make_table(trial: Trial, name: str, columns: str, rows: Sequence[Row]) -> None:
    """The rows are stored in a random order, so that no answer can depend on it."""
    create(trial, name, columns, trial.random.sample(rows, len(rows)))
    table = as_table(rows, list(trial.sql(f"TABLE {name} LIMIT 0").columns))
    trial.given = (*(trial.given or ()), table)
    trial.situation += f"The check's table {name} held:\n{table.to_string(index=False)}\n"


def run(trial: Trial, answer: Any, if_raises: Causes | None = None) -> pd.DataFrame:
    """If PostgreSQL refuses the SQL, its message is shown without the tables."""
    situation, trial.situation = trial.situation, ""
    require_sql(trial, answer)
    got = run_statement(trial, answer, if_raises, "PostgreSQL could not run your SQL. Its own message is below.")
    trial.situation = situation
    return got


def select(trial: Trial, answer: Any, columns: Sequence[str], if_raises: Causes | None = None) -> pd.DataFrame:
    got = run(trial, answer, if_raises)
    if got.columns.empty:
        trial.situation = ""
        trial.fail("Your SQL ran, but is not a query. Give the query alone, with no `CREATE` in front of it.")
    if sorted(got.columns) != sorted(columns):
        trial.situation = ""
        details = f"Expected:  {', '.join(columns)}\nCame back: {', '.join(got.columns)}"
        trial.fail("The columns are not the ones asked for. `AS` gives a column its name.", details)
    return as_table(list(got[list(columns)].itertuples(index=False)), columns)


def expect_rows(
    trial: Trial,
    got: pd.DataFrame,
    expected: Sequence[Row],
    mistakes: Mapping[str, Sequence[Row]],
    summary: str = WRONG_ROWS,
) -> None:
    """In any order. `mistakes` gives the rows that each named mistake leads to."""
    wrong = {name: as_table(rows, list(got.columns)) for name, rows in mistakes.items()}
    trial.expect(got, as_table(expected, list(got.columns)), summary, ordered=False, mistakes=wrong)
