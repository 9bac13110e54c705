#!/usr/bin/env python3
"""Replace one country's rows in raw.universities_bronze with what the Hipolabs universities API lists.

The database comes from POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_HOST, POSTGRES_PORT and POSTGRES_DB.
"""

import argparse
import json
import logging
import os
import sys
from urllib.parse import urlsplit

import pandas as pd
import requests
from sqlalchemy import URL, Engine, NullPool, create_engine, text
from sqlalchemy.exc import DBAPIError

API_URL = "http://universities.hipolabs.com/search"
COUNTRY = "United States"
LOCK_SECONDS = 15
FIELDS = ["name", "country", "alpha_two_code", "state-province", "domains", "web_pages"]

CREATE_TABLE = """
CREATE TABLE IF NOT EXISTS raw.universities_bronze (
    university_name text NOT NULL,
    country         text NOT NULL,
    alpha_two_code  text,
    state           text,
    domains         text[] NOT NULL,
    web_pages       text[] NOT NULL,
    source          text NOT NULL,
    loaded_at       timestamptz NOT NULL DEFAULT now()
)"""
INSERT = """
INSERT INTO raw.universities_bronze (university_name, country, alpha_two_code, state, domains, web_pages, source)
VALUES (:university_name, :country, :alpha_two_code, :state, :domains, :web_pages, :source)"""


class IngestionError(Exception):
    """The run cannot go on. The message says why."""


def extract(country: str = COUNTRY, url: str = API_URL) -> list[dict]:
    """Fetch one country's records, and add to each its `source`: the API's host, or "practice"."""
    country = country.strip()
    try:
        response = requests.get(url, params={"country": country}, timeout=60)
        response.raise_for_status()
    except requests.RequestException as error:
        raise IngestionError(f"The request failed. Check --url, or try again later: {error}") from None
    try:
        records = response.json()
    except (ValueError, RecursionError):  # not JSON, or nested too deeply to read
        records = None
    if not isinstance(records, list):  # an error page or error object can come with status 200
        raise IngestionError(f"The answer is not a list of universities. Check --url: {response.text!r:.300}")
    for record in records:
        if not is_university(record):
            raise IngestionError(f"Has the API changed? A record should have {', '.join(FIELDS)}: {record!r:.300}")
    source = "practice" if "X-Practice-Api" in response.headers else urlsplit(url).hostname
    records = [{**record, "source": source} for record in records if record["country"].lower() == country.lower()]
    if not records:
        raise IngestionError(f"The API lists no universities in {country!r}. Give the country's whole English name.")
    return records


def is_university(record: object) -> bool:
    """Whether a record has every field, with text and lists where the table needs them."""
    return (
        isinstance(record, dict)
        and all(field in record for field in FIELDS)
        and all(isinstance(record[field], str) for field in ["name", "country"])
        and all(isinstance(record[field], str | None) for field in ["alpha_two_code", "state-province"])
        and all(isinstance(record[field], list) for field in ["domains", "web_pages"])
        and all(isinstance(item, str) for item in record["domains"] + record["web_pages"])
    )


def transform(records: list[dict]) -> pd.DataFrame:
    """Give the columns the table's names, and drop exact repeats: after a reload the API sends every row twice."""
    distinct = {json.dumps([record[field] for field in FIELDS]): record for record in records}
    frame = pd.DataFrame(list(distinct.values()), columns=[*FIELDS, "source"])
    return frame.rename(columns={"name": "university_name", "state-province": "state"})


def load(frame: pd.DataFrame, engine: Engine) -> int:
    """Replace the rows of the frame's country in one transaction. Return how many it now has."""
    if frame.empty:
        raise IngestionError("There are no rows to load.")
    rows: list = frame.astype(object).where(frame.notna(), None).to_dict("records")  # missing is NULL, not NaN
    with engine.begin() as connection:
        connection.execute(text(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'"))  # or it could wait for ever
        # Runs take turns. Otherwise two could both delete, then both insert.
        connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('raw.universities_bronze'))"))
        connection.execute(text("CREATE SCHEMA IF NOT EXISTS raw"))
        connection.execute(text(CREATE_TABLE))
        other = connection.scalar(text("SELECT source FROM raw.universities_bronze WHERE source <> :source"), rows[0])
        if other:
            raise IngestionError(
                f"raw.universities_bronze holds rows from {other}, and these are from {rows[0]['source']}. "
                "Use another database, or empty the table first with TRUNCATE raw.universities_bronze."
            )
        countries = [{"country": country} for country in frame["country"].unique()]
        delete = text("DELETE FROM raw.universities_bronze WHERE lower(country) = lower(:country)")
        deleted = connection.execute(delete, countries).rowcount
        connection.execute(text(INSERT), rows)
    logging.getLogger(__name__).info(f"Deleted the country's {deleted:,} earlier rows, and inserted {len(rows):,}.")
    return len(rows)


def engine_from_environment() -> Engine:
    """The database that the POSTGRES_ variables name."""
    names = ["POSTGRES_USER", "POSTGRES_PASSWORD", "POSTGRES_HOST", "POSTGRES_PORT", "POSTGRES_DB"]
    if missing := [name for name in names if name not in os.environ]:
        raise IngestionError(f"Set these environment variables first: {', '.join(missing)}.")
    user, password, host, port, database = (os.environ[name] for name in names)
    if not port.strip().isdecimal():
        raise IngestionError("POSTGRES_PORT must be a number, such as 5432.")
    # URL.create takes each part as it is, so a password may hold @, / or %.
    url = URL.create("postgresql+psycopg2", user, password, host, int(port), database)
    return create_engine(url, poolclass=NullPool, connect_args={"connect_timeout": 10})


def run(country: str = COUNTRY, url: str = API_URL) -> int:
    """Extract, transform and load. Return the number of rows, or raise: this is the function for a scheduler."""
    engine = engine_from_environment()
    frame = transform(extract(country, url))
    count = load(frame, engine)
    print(f"Loaded {count} universities in {country} from {frame['source'].iloc[0]} into raw.universities_bronze.")
    return count


def explain(error: DBAPIError) -> str:
    """One line on what the database refused, and what to do."""
    cause = str(error.orig).strip().partition("\n")[0]
    if error.connection_invalidated:  # the COMMIT may have arrived, and only its reply been lost
        return f"The connection was lost, so the rows may or may not be loaded. It is safe to run again: {cause}"
    cures = {
        "55P03": f"Another connection held the table's lock for {LOCK_SECONDS} seconds. Close it, and run again",
        "53100": "The disk of the PostgreSQL server is full. Free some space there, and run again",
    }
    usual = "Check the POSTGRES_ variables, the server and the table's columns"
    return f"Nothing was loaded. {cures.get(getattr(error.orig, 'pgcode', ''), usual)}: {cause}"


def main() -> None:
    """Run from the command line, where a failure is one line and a non-zero exit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--country", default=COUNTRY, help="its whole English name (default: %(default)s)")
    parser.add_argument("--url", default=API_URL, help="the API's address (default: %(default)s)")
    args = parser.parse_args()
    try:
        run(args.country, args.url)
    except (IngestionError, ValueError) as error:  # psycopg2 raises ValueError for text that PostgreSQL cannot hold
        sys.exit(f"Nothing was loaded. {error}")
    except DBAPIError as error:
        sys.exit(explain(error))


if __name__ == "__main__":
    main()
