"""Run a learner's load in the scratch database, and watch its transactions."""

import functools
from typing import Any

from _support.tables import Row, rows_of
from etl_workbook import postgres
from etl_workbook.checks import Causes, Check, Trial, with_variables

NOT_COMMITTED = (
    "Your function made changes, but they were rolled back. That happens at the end of an `engine.connect()` block, "
    "and when an error inside a block is caught. Use `engine.begin()`, and let errors be raised."
)
PLAIN_STRING = "`execute` does not take a plain string. Wrap the SQL in `text()`."
ERROR_HIDDEN = "A statement failed, and your function returned as if all were well. Let the error be raised."
LOAD_MISTAKES = {
    "not_committed": NOT_COMMITTED,
    "several_transactions": "Your function used more than one transaction, so a failure between them would leave the "
    "job half done. Use one `engine.begin()` block, and do everything through its `connection`, `to_sql` included.",
    "table_dropped": 'Your function dropped a table that a view depends on, or tried to, as `if_exists="replace"` '
    "does. Keep the table, and change only its rows.",
    "table_exists": "The table exists already, and `to_sql` was not told what to do about that. Give it `if_exists`.",
    "index_loaded": "`to_sql` tried to load pandas' row numbers as a column. Give it `index=False`.",
    "plain_string": PLAIN_STRING,
}
# What PostgreSQL, SQLAlchemy or pandas says, and the mistake behind it.
LOAD_ERRORS = {
    "lock timeout": "several_transactions",
    "other objects depend on it": "table_dropped",
    "' already exists": "table_exists",
    'column "index" of relation': "index_loaded",
    "Not an executable object": "plain_string",
}


def in_scratch_database(check: Check) -> Check:
    """While the check runs, the POSTGRES_ variables name its scratch database, and never the lesson's own."""

    @functools.wraps(check)
    def isolated(trial: Trial, answer: Any) -> None:
        # An answer that waits for its own uncommitted transaction gets an error that we can name.
        trial.sql(f"ALTER DATABASE \"{trial.engine.url.database}\" SET lock_timeout = '1s'; CREATE SCHEMA raw")
        trial.engine.dispose()
        with with_variables(postgres.settings(trial.database_url)):
            check(trial, answer)

    return isolated


def watch(trial: Trial, *tables: str) -> None:
    """Put a view on each table, and from now on note each statement that writes to one."""
    # A rollback removes a note, but does not take back the number that it drew.
    trial.sql("""
        CREATE TABLE writes (number serial, transaction_id bigint, operation text, statement text);
        CREATE FUNCTION note_write() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO public.writes VALUES (DEFAULT, txid_current(), TG_OP, current_query()); RETURN NULL; END'
    """)
    for table in tables:
        trial.sql(f"""
            CREATE VIEW {table}_view AS SELECT * FROM {table};
            CREATE TRIGGER noted AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
            EXECUTE FUNCTION note_write()""")


def call_load(trial: Trial, answer: Any, *arguments: Any, if_raises: Causes = LOAD_ERRORS) -> Any:
    """Call a load that should succeed, and should write to the watched tables in one transaction at most."""
    count_views = "SELECT count(*) FROM pg_views WHERE schemaname IN ('raw', 'public')"
    views = trial.sql(f"DELETE FROM writes; SELECT setval('writes_number_seq', 1); {count_views}").iat[0, 0]
    value = trial.call(answer, trial.engine, *arguments, if_raises=if_raises)
    [(views_now, transactions)] = rows_of(trial, f"SELECT ({count_views}), count(DISTINCT transaction_id) FROM writes")
    if views_now < views:
        trial.mistake("table_dropped")
    if transactions > 1:
        trial.mistake("several_transactions")
    return value


def expect_loaded(trial: Trial, table: str, expected: list[Row], columns: str = "*", **mistakes: list[Row]) -> None:
    """Compare a watched table with the rows that it should hold, and with those that each mistake would leave."""
    got = rows_of(trial, f"SELECT {columns} FROM {table}")
    if trial.sql("SELECT last_value - 1 > (SELECT count(*) FROM writes) FROM writes_number_seq").iat[0, 0]:
        mistakes = {"not_committed": got}
    trial.expect(got, expected, f"`{table}` does not hold the expected rows.", ordered=False, mistakes=mistakes)


def expect_refused(trial: Trial, answer: Any, *arguments: Any, tables: list[str]) -> None:
    """Call a load whose last row the database refuses. It should raise, and leave the tables as they were."""
    trial.situation = "The database refuses the last row, because a value is missing. Nothing should change."
    before = [rows_of(trial, f"TABLE {table}") for table in tables]
    outcome = trial.attempt(answer, trial.engine, *arguments)
    for table, rows in zip(tables, before, strict=True):
        trial.expect(rows_of(trial, f"TABLE {table}"), rows, f"`{table}` has changed.", ordered=False)
    if not outcome.error:
        trial.mistake("error_hidden")
