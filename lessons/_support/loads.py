"""Run a learner's load in the scratch database, and watch its transactions."""

import functools
import os
from typing import Any
from unittest import mock

from etl_workbook import postgres
from etl_workbook.checks import Causes, Check, Trial

NOT_COMMITTED = (
    "Nothing was changed, and there was no error. `engine.connect()` rolls back at the end of its block: "
    "use `engine.begin()`, on the `engine` that your function is given."
)
SEVERAL_TRANSACTIONS = (
    "The changes were made in more than one transaction, so a failure between them would leave the job half done. "
    "Use one `engine.begin()` block, and give `to_sql` its `connection`, not the engine."
)
TABLE_DROPPED = (
    'Your function tried to drop a table that a view depends on, as `if_exists="replace"` does. '
    "Keep the table: `DELETE` its rows, then append."
)
# What PostgreSQL or SQLAlchemy says, and the mistake behind it.
LOAD_ERRORS = {"lock timeout": "several_transactions", "other objects depend on it": "table_dropped"}
ERROR_HIDDEN = "The load failed, and your function returned as if all were well. Let the error be raised."


def in_scratch_database(check: Check) -> Check:
    """While the check runs, the POSTGRES_ variables name its scratch database, and never the lesson's own."""

    @functools.wraps(check)
    def isolated(trial: Trial, answer: Any) -> None:
        # An answer that waits for its own uncommitted transaction gets an error that we can name.
        trial.sql(f"ALTER DATABASE \"{trial.engine.url.database}\" SET lock_timeout = '1s'; CREATE SCHEMA raw")
        trial.engine.dispose()
        with mock.patch.dict(os.environ, postgres.settings(trial.database_url)):
            check(trial, answer)

    return isolated


def watch(trial: Trial, *tables: str) -> None:
    """Put a view on each table, and from now on note each committed transaction that writes to one."""
    trial.sql("""
        CREATE TABLE writes (transaction_id bigint);
        CREATE FUNCTION note_write() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO writes VALUES (txid_current()); RETURN NULL; END'""")
    for table in tables:
        trial.sql(f"""
            CREATE VIEW {table}_view AS SELECT * FROM {table};
            CREATE TRIGGER noted AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
            EXECUTE FUNCTION note_write()""")


def call_load(trial: Trial, answer: Any, *arguments: Any, if_raises: Causes = LOAD_ERRORS) -> Any:
    """Call a load that should succeed, and should write to the watched tables in one transaction at most."""
    trial.sql("DELETE FROM writes")
    value = trial.call(answer, trial.engine, *arguments, if_raises=if_raises)
    if trial.sql("SELECT count(DISTINCT transaction_id) > 1 FROM writes").iat[0, 0]:
        trial.mistake("several_transactions")
    return value
