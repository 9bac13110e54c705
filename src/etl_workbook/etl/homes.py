"""Where the loader keeps its own tables: in the schema `etl`, or beside the data if the role may not use that."""

from typing import NamedTuple

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.database import Database, quote

# Found in the catalogue, since even naming a table in a schema that is closed to us is an error.
LEDGERS = """
    SELECT nspname::text, relname::text,
           has_table_privilege(pg_class.oid, 'INSERT') AND has_table_privilege(pg_class.oid, 'UPDATE')
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind = 'r' AND (relname = 'etl_runs' OR (nspname, relname) = ('etl', 'runs'))
      AND has_schema_privilege(pg_namespace.oid, 'USAGE') AND has_table_privilege(pg_class.oid, 'SELECT')
      AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = pg_class.oid AND attname = 'rows_before')
    ORDER BY 2 DESC, 1"""


class Home(NamedTuple):
    """The ledger is `etl.runs` in the shared home, and `SCHEMA.etl_runs` in a schema's own."""

    schema: str
    prefix: str = "etl_"

    def name(self, table: str) -> str:
        return f"{self.schema}.{self.prefix}{table}"

    def sql(self, table: str) -> str:
        return quote(self.schema, self.prefix + table)

    def has(self, database: Database, table: str) -> bool:
        return database.value(
            """SELECT count(*) > 0 FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
               WHERE nspname = $1 AND relname = $2""",
            self.schema,
            self.prefix + table,
        )

    def create(self, database: Database, table: str, columns: str) -> None:
        """Make one of the loader's tables if it is missing. Call inside a transaction."""
        if not self.has(database, table):
            create_schema(database, self.schema)
            database.execute(f"CREATE TABLE IF NOT EXISTS {self.sql(table)} ({columns})")


SHARED = Home("etl", "")


def readable(database: Database) -> dict[Home, bool]:
    """Each home whose ledger this role may read, and whether it may also write it."""
    return {Home(schema, name.removesuffix("runs")): writable for schema, name, writable in database.query(LEDGERS)}


def choose(database: Database, schema: str) -> Home:
    """The home for a load into a table of this schema."""
    existing = readable(database)
    for home in (SHARED, Home(schema)):
        if existing.get(home) or (_may_create_in(database, home.schema) and not home.has(database, "runs")):
            return home
    raise WorkbookError(
        f"Your database role cannot write the ledger of runs, either as etl.runs or as {schema}.etl_runs, so nothing "
        "was loaded. Load into a schema in which you may create tables (SCHEMA.NAME), or ask for: "
        f"GRANT USAGE, CREATE ON SCHEMA {quote(schema)} TO your_role"
    )


def _may_create_in(database: Database, schema: str) -> bool:
    return database.value(
        """SELECT coalesce(
               (SELECT has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE')
                FROM pg_namespace WHERE nspname = $1),
               has_database_privilege(current_database(), 'CREATE'))""",
        schema,
    )


def create_schema(database: Database, schema: str) -> None:
    """Call inside a transaction. IF NOT EXISTS alone fails when two first runs race, or without the right to create."""
    database.query("SELECT pg_advisory_xact_lock(hashtext('etl schema'), hashtext($1))::text", schema)
    if not database.value("SELECT count(*) FROM pg_namespace WHERE nspname = $1", schema):
        database.execute(f"CREATE SCHEMA {quote(schema)}")
