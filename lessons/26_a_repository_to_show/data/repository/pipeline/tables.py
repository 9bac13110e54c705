"""The two tables that Python writes. dbt makes all the others."""

from sqlalchemy import Engine, text

CREATE = """
CREATE SCHEMA IF NOT EXISTS raw;
CREATE TABLE IF NOT EXISTS raw.answers (
    answer_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    loaded_at timestamptz NOT NULL DEFAULT now(),
    body jsonb NOT NULL
);
CREATE TABLE IF NOT EXISTS raw.runs (
    run_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    status text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'succeeded', 'failed')),
    error text
)
"""


def create_tables(engine: Engine) -> None:
    with engine.begin() as connection:
        connection.execute(text(CREATE))
