"""The PostgreSQL database in which `workbook airflow` records its DAGs and runs.

Airflow's default, SQLite, takes one writer at a time, and so refuses a backfill while the scheduler runs.
"""

import hashlib
import secrets
from pathlib import Path

from etl_workbook import postgres


def metadata_url(server_url: str, home: Path) -> str:
    """Made if need be. Each home has its own, as it holds the logs and keys, and so has each user of a server."""
    id_file = home / "id"
    if not id_file.exists():
        id_file.write_text(secrets.token_hex(8), encoding="utf-8")
    owner = id_file.read_text(encoding="utf-8") + postgres.settings(server_url)["POSTGRES_USER"]
    return postgres.create_database(server_url, f"airflow_{hashlib.sha256(owner.encode()).hexdigest()[:12]}")


def has_tables(url: str) -> bool:
    with postgres.connect(url) as cursor:
        cursor.execute("SELECT 1 FROM pg_tables WHERE tablename = 'alembic_version'")
        return bool(cursor.rowcount)
