"""The run ledger, `etl.runs`: what each load did, with every row accounted for."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import homes
from etl_workbook.etl.batch import storable
from etl_workbook.etl.database import Database, connect

ASKING_TIME = 10  # seconds for which the server is asked what became of a commit
OUTCOMES = ("inserted", "updated", "unchanged", "duplicates", "quarantined")
COUNTS = ("extracted", *OUTCOMES, "repaired", "deleted", "rows_before", "rows_after")
TABLES = {
    "runs": f"""
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        table_name text NOT NULL, mode text NOT NULL, origin text, source text, fingerprint text,
        status text NOT NULL DEFAULT 'unfinished', error text,
        started_at timestamptz NOT NULL DEFAULT now(), finished_at timestamptz,
        {", ".join(f"{count} bigint" for count in COUNTS)},
        CHECK (extracted = {" + ".join(OUTCOMES)}),
        CHECK (rows_after = rows_before + inserted - deleted)""",
    "quarantine": """
        table_name text NOT NULL, run_id bigint NOT NULL, reason text NOT NULL, original text NOT NULL,
        digest bytea NOT NULL, PRIMARY KEY (table_name, digest)""",
}


@dataclass
class Run:
    """One load. `status` is unfinished (running, or killed), succeeded, skipped or failed."""

    table_name: str
    mode: str
    origin: str | None = None
    source: str | None = None
    fingerprint: str | None = None
    id: int = 0
    status: str = "unfinished"
    extracted: int = 0
    inserted: int = 0
    updated: int = 0
    unchanged: int = 0
    duplicates: int = 0
    quarantined: int = 0
    repaired: int = 0
    deleted: int = 0
    rows_before: int = 0
    rows_after: int = 0
    watermark: str | None = field(default=None, repr=False)  # where an incremental load's next run starts
    home: homes.Home = field(default=homes.SHARED, repr=False)  # of its ledger and quarantine

    def __str__(self) -> str:
        origin = {None: "", "practice": " (practice data)"}.get(self.origin, f" (from {self.origin})")
        if self.status == "skipped":
            return f"{self.table_name}{origin}: skipped, as it already holds {self.source}; {self.rows_after:,} rows"
        outcomes = " + ".join(f"{getattr(self, name):,} {name}" for name in OUTCOMES)
        return (
            f"{self.table_name}{origin}: {self.extracted:,} extracted = {outcomes}; "
            f"{self.repaired:,} repaired, {self.deleted:,} deleted; {self.rows_after:,} rows now"
        ) + (f"; watermark {self.watermark}" if self.watermark else "")


class EarlierLoad(NamedTuple):
    """An earlier load whose rows went into the table, and have not been cleared out since."""

    source: str | None
    fingerprint: str | None


def start(database: Database, run: Run, schema: str) -> None:
    """Commit the run as unfinished, which is how it stays if the process is killed. `schema` is its table's."""
    with database.transaction():
        database.query("SELECT pg_advisory_xact_lock(hashtext('etl ledger'), 0)::text")  # two first runs may race
        run.home = homes.choose(database, schema)
        for name, columns in TABLES.items():
            run.home.create(database, name, columns)
        runs, names = run.home.sql("runs"), "table_name, mode, origin, source, fingerprint"
        run.id = database.value(
            f"""INSERT INTO {runs} ({names})
                SELECT {names} FROM json_populate_record(NULL::{runs}, $1::json) RETURNING id""",
            _as_json(run),
        )


def finish(database: Database, run: Run) -> int:
    """Record the counts, in the transaction that holds the data. Returns that transaction's id."""
    runs, names = run.home.sql("runs"), ", ".join(("status", "origin", *COUNTS))
    database.query(
        f"""UPDATE {runs} SET finished_at = clock_timestamp(),
            ({names}) = (SELECT {names} FROM json_populate_record(NULL::{runs}, $1::json))
            WHERE id = $2 RETURNING id""",
        _as_json(run),
        run.id,
    )
    return database.value("SELECT txid_current()")


def was_committed(database_url: str, transaction: int, run: Run) -> bool:
    """Ask on a new connection. A COMMIT can succeed and its reply be lost, and a rerun would then double an append."""
    deadline = time.monotonic() + ASKING_TIME
    while time.monotonic() < deadline:
        with suppress(WorkbookError), connect(database_url) as database:
            if database.value("SELECT txid_status($1)", transaction) != "in progress":
                return database.value(f"SELECT status FROM {run.home.sql('runs')} WHERE id = $1", run.id) == run.status
        time.sleep(0.5)
    raise WorkbookError(f"The connection to PostgreSQL was lost while the load committed. {how_to_tell(run)}") from None


def how_to_tell(run: Run) -> str:
    return (
        f"Its outcome is unknown. Before you run it again, ask: "
        f"SELECT status FROM {run.home.name('runs')} WHERE id = {run.id}. "
        "If that says 'succeeded', the rows are all loaded. If it stays 'unfinished', none is."
    )


def fail(database: Database, run: Run, error: Exception) -> None:
    database.query(
        f"""UPDATE {run.home.sql("runs")}
            SET status = 'failed', finished_at = clock_timestamp(), error = $1, origin = nullif($2, '')
            WHERE id = $3 AND status = 'unfinished' RETURNING id""",
        storable(str(error)),
        run.origin or "",
        run.id,
    )


def loads_in(database: Database, table_name: str) -> str:
    """SQL for the loads since the table $1 was last empty or refreshed, whichever role's ledger they are in."""
    own = [
        home for home in homes.readable(database) if home == homes.SHARED or table_name.startswith(home.schema + ".")
    ]
    names = "id, table_name, status, source, fingerprint, finished_at, rows_before, deleted"
    runs = " UNION ALL ".join(f"SELECT {names} FROM {home.sql('runs')}" for home in own)
    return f"""(
        WITH loads AS (SELECT * FROM ({runs}) AS runs WHERE table_name = $1 AND status = 'succeeded')
        SELECT * FROM loads
        WHERE finished_at >= (SELECT coalesce(max(finished_at), '-infinity') FROM loads WHERE rows_before = deleted))"""


def earlier_loads(database: Database, table_name: str) -> list[EarlierLoad]:
    """The loads since the table was last empty or refreshed, oldest first."""
    query = f"SELECT source, fingerprint FROM {loads_in(database, table_name)} AS loads ORDER BY finished_at"
    return [EarlierLoad(*row) for row in database.query(query, table_name)]


def _as_json(run: Run) -> str:
    return json.dumps({name: storable(v) if isinstance(v, str) else v for name, v in asdict(run).items()})
