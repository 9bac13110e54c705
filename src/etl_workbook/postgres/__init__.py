"""A private PostgreSQL that needs no set-up, or the one that WORKBOOK_DATABASE_URL names."""

from etl_workbook.postgres.choice import chosen_url, default_url, learner_server, short_lived_url, temporary_server
from etl_workbook.postgres.databases import (
    connect,
    create_database,
    drop_database,
    settings,
    sqlalchemy_url,
    unique_name,
    with_database,
)
from etl_workbook.postgres.scratch import scratch_database, tidying_later
from etl_workbook.postgres.server import PostgresServer

__all__ = [
    "PostgresServer",
    "chosen_url",
    "connect",
    "create_database",
    "default_url",
    "drop_database",
    "learner_server",
    "scratch_database",
    "settings",
    "short_lived_url",
    "sqlalchemy_url",
    "temporary_server",
    "tidying_later",
    "unique_name",
    "with_database",
]
