"""Everything that differs from one computer to another comes from the environment."""

import os
import sys

from sqlalchemy import URL


def setting(name: str) -> str:
    return os.environ.get(name) or sys.exit(f"{name} is not set. See .env.example.")


def database_url() -> URL:
    return URL.create(
        "postgresql+psycopg2",
        username=setting("POSTGRES_USER"),
        password=os.environ.get("POSTGRES_PASSWORD"),  # some servers ask for none
        host=setting("POSTGRES_HOST"),
        port=int(setting("POSTGRES_PORT")),
        database=setting("POSTGRES_DB"),
    )
