"""Tell somebody if the data is stale. Schedule this apart from the pipeline, which cannot report that it never ran."""

import os
import sys
from datetime import UTC, datetime, timedelta

import requests
from sqlalchemy import create_engine
from sqlalchemy.exc import DBAPIError

from pipeline.freshness import is_fresh
from pipeline.settings import database_url

HOURS = 26  # a daily run, and two hours for it to be late


def find_problem() -> str | None:
    try:
        if is_fresh(create_engine(database_url()), datetime.now(UTC), timedelta(hours=HOURS)):
            return None
    except DBAPIError as error:
        return f"The universities pipeline's runs cannot be read: {type(error.orig).__name__}."
    return f"The universities pipeline has not succeeded in the last {HOURS} hours."


def main() -> int:
    problem = find_problem()
    print(problem or "The data is fresh.")
    if problem and (url := os.environ.get("ALERT_URL")):
        try:
            requests.post(url, json={"text": problem}, timeout=10).raise_for_status()
        except requests.RequestException as error:  # its message holds the URL, which is a secret
            print(f"The alert could not be sent: {type(error).__name__}.")
    return 1 if problem else 0


if __name__ == "__main__":
    sys.exit(main())
