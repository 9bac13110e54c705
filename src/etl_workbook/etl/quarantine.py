"""The quarantine, `etl.quarantine`: each record that could not be loaded, once, with its reason."""

import tempfile
from contextlib import AbstractContextManager, suppress

import pyarrow as pa

from etl_workbook.disks import writing_to
from etl_workbook.errors import WorkbookError
from etl_workbook.etl.batch import Rejected
from etl_workbook.etl.database import Database
from etl_workbook.etl.ledger import Run

SCHEMA = pa.schema([(name, pa.string()) for name in Rejected._fields])
FEW = 2  # bad records
DIGEST = "sha256(convert_to(r.original, 'UTF8'))"


def as_table(rejected: list[Rejected]) -> pa.Table:
    return pa.Table.from_pylist([record._asdict() for record in rejected], SCHEMA)


def _writing() -> AbstractContextManager[None]:
    return writing_to(f"the temporary folder {tempfile.gettempdir()}")


def _is_ordinary_night(database: Database, run: Run) -> bool:
    """A share says little of a handful of records. And the overlap brings old bad records back, which is no news."""
    return run.quarantined <= min(FEW, run.extracted / 2) or not database.value(
        f"""SELECT count(*) FROM {database.scratch("rejected")} AS r WHERE NOT EXISTS (
                SELECT FROM {run.home.sql("quarantine")} WHERE table_name = $1 AND digest = {DIGEST})""",
        run.table_name,
    )


class Quarantine:
    """Collects a run's rejected records in a file, so that a source gone wholly bad cannot fill the memory."""

    def __init__(self) -> None:
        with _writing():
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._writer = pa.ipc.new_stream(self._spool, SCHEMA)

    def close(self) -> None:
        with suppress(OSError):  # what could not be written is no longer needed
            self._spool.close()

    def add(self, rejected: list[Rejected]) -> None:
        if rejected:
            with _writing():
                self._writer.write(as_table(rejected))

    def save(self, database: Database, run: Run, limit: float, is_incremental: bool = False) -> None:
        """Write the records, also to the scratch table `rejected`. Fails if their share is over the limit."""
        if not run.quarantined:
            return
        with _writing():
            self._writer.close()
            self._spool.seek(0)
        database.create_scratch("rejected", "(original text, reason text, key text)")
        rejected = database.scratch("rejected")
        for records in pa.ipc.open_stream(self._spool):
            database.copy(pa.table(records), database.scratch_schema, database.scratch_name("rejected"))
        if run.quarantined > limit * run.extracted and not (is_incremental and _is_ordinary_night(database, run)):
            commonest = database.query(
                f"""SELECT min(reason), count(*) FROM {rejected}
                   GROUP BY split_part(reason, ' (got ', 1) ORDER BY 2 DESC, 1 LIMIT 3"""
            )
            raise WorkbookError(
                f"{run.quarantined:,} of {run.extracted:,} records are bad, which is over {limit:.0%}, "
                f"so {run.table_name} was left as it was. See whether the source has changed. The commonest reasons:"
                + "".join(f"\n  {count:,} x {reason}" for reason, count in commonest)
            )
        database.query(
            f"""WITH saved AS (
                   INSERT INTO {run.home.sql("quarantine")} (table_name, run_id, reason, original, digest)
                   SELECT $1, $2, reason, original, {DIGEST} FROM {rejected} AS r
                   ON CONFLICT DO NOTHING)
               SELECT 1""",
            run.table_name,
            run.id,
        )
