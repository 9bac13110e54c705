"""Lesson 11's bronze, silver and gold tables, and a way to run a learner's SQL on them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import pandas as pd
import psycopg2
from sqlalchemy import Engine

from _support.tables import Row, create
from etl_workbook.checks import Causes, Trial

TABLES = {
    "bronze.countries": "code text, name text, region text, subregion text, population text, load_number bigint",
    "silver.universities": "main_domain text, name text, country_code text",
    "silver.signups": "main_domain text, day date, students integer",
    "gold.dim_country": "code text PRIMARY KEY, name text, region text, population bigint",
    "gold.fact_signup": "main_domain text, country_code text, day date, students integer",
    "gold.fact_advert": "country_code text, day date, pounds integer",
}
WRONG_ROWS = "The query ran, but its rows are not right."


def make_table(trial: Trial, name: str, rows: Sequence[Row]) -> None:
    """Make one of the lesson's tables with the check's own rows, and show it if the answer fails."""
    trial.sql(f"CREATE SCHEMA IF NOT EXISTS {name.split('.')[0]}")
    create(trial, name, TABLES[name], rows)
    show_table(trial, name)


def show_table(trial: Trial, name: str) -> None:
    table = trial.sql(f"TABLE {name}")
    trial.given = (*(trial.given or ()), table)
    trial.situation += f"The check's {name} held:\n{table.to_string(index=False)}\n"


def execute(engine: Engine, statement: str) -> pd.DataFrame | None:
    with engine.begin() as connection:
        # Straight to psycopg2, and with no parameters, so that % and : mean only what they mean in SQL.
        cursor = connection.connection.cursor()
        cursor.execute(statement)
        if cursor.description is None:
            return None
        rows = [[float(one) if isinstance(one, Decimal) else one for one in row] for row in cursor.fetchall()]
        return pd.DataFrame(rows, columns=[one[0] for one in cursor.description], dtype=object)


def run_sql(trial: Trial, answer: Any, if_raises: Causes | None = None) -> pd.DataFrame | None:
    """Run the learner's SQL and commit. Gives the rows, if it is a query."""
    if not isinstance(answer, str) or not answer.strip():
        trial.situation, name = "", trial.exercise.name
        trial.fail(f"`{name}` should be the SQL itself. Start its cell with `%%sql {name}`.")
    try:
        return trial.inside(execute)(trial.engine, answer)
    except psycopg2.Error as error:
        tables = ", ".join(name for name in TABLES if f"{name} held" in trial.situation)
        trial.situation = f"The check's tables: {tables}."
        message = (error.pgerror or str(error)).rstrip()
        trial.name_cause(error, if_raises, message)
        trial.fail("PostgreSQL could not run your SQL. Its own message is below.", message)


def run_query(trial: Trial, answer: Any, if_raises: Causes | None = None) -> pd.DataFrame:
    got = run_sql(trial, answer, if_raises)
    if got is None:
        trial.situation = ""
        trial.fail("Your SQL ran, but is not a query. Give the `SELECT` alone, with no `CREATE` in front of it.")
    return got


def select(trial: Trial, answer: Any, columns: list[str], if_raises: Causes | None = None) -> pd.DataFrame:
    got = run_query(trial, answer, if_raises)
    if sorted(got.columns) != sorted(columns):
        trial.situation = ""
        details = f"Expected:  {', '.join(columns)}\nCame back: {', '.join(got.columns)}"
        trial.fail("The columns are not the ones asked for. `AS` gives a column its name.", details)
    return got[columns]


def expect_rows(trial: Trial, got: pd.DataFrame, expected: list[Any], mistakes: Mapping[str, list[Any]]) -> None:
    def table(rows: list[Any]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=got.columns, dtype=object)

    wrong = {name: table(rows) for name, rows in mistakes.items()}
    trial.expect(got, table(expected), WRONG_ROWS, ordered=False, mistakes=wrong)
