"""The environment variables that set up an Airflow of our own: its home, settings, connections and variables."""

import importlib.util
import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import make_url

from etl_workbook import paths, postgres, services
from etl_workbook.errors import WorkbookError

# -P: an airflow.py or email.py in the working folder must not hide the real one.
AIRFLOW = [sys.executable, "-P", "-m", "airflow"]
ONE_COMMAND = [sys.executable, "-P", "-m", "etl_workbook.scheduler.command"]
POOLED = {"AIRFLOW__DATABASE__SQL_ALCHEMY_POOL_ENABLED": "True"}  # faster, for processes that stay up
NOT_INSTALLED = (
    'Airflow is not installed. On Linux or an Apple-silicon Mac, run pip install ".[airflow]" in a clone '
    "of the workbook's repository. On Windows use WSL or Docker Compose, and on an Intel Mac Docker Compose."
)
Connections = Mapping[str, str | Mapping[str, Any]]  # each is a URI, or the fields of Airflow's JSON form


def is_installed() -> bool:
    # A folder that happens to be called airflow has a spec too, but no origin.
    spec = importlib.util.find_spec("airflow")
    return bool(spec and spec.origin)


def require_airflow() -> None:
    if not is_installed():
        raise WorkbookError(NOT_INSTALLED)


def environment(home: Path, settings: Mapping[str, object]) -> dict[str, str]:
    """This process's environment, for an Airflow in `home`. Settings are named like "core.dags_folder"."""
    # Settings meant for the user's own Airflow would point ours at its database.
    # A notebook's kernel sets FORCE_COLOR, and the runner cannot filter coloured logs.
    theirs = ("AIRFLOW__", "AIRFLOW_CONFIG", "FORCE_COLOR")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    ours = {
        "api.host": "127.0.0.1",
        "core.load_examples": False,
        "core.hostname_callable": "socket.gethostname",  # the default asks DNS, which is slow offline
        "database.sql_alchemy_pool_enabled": False,  # closing the pool ends each command with a traceback
        "logging.colored_console_log": False,
        **settings,
    }
    return {
        **inherited,
        **{f"AIRFLOW__{name.replace('.', '__').upper()}": str(value) for name, value in ours.items()},
        "AIRFLOW_HOME": str(home),
        "NO_COLOR": "1",
        "PATH": paths.search_path(),
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
    }


def supplied(
    database_url: str | None = None, connections: Connections | None = None, variables: Mapping[str, Any] | None = None
) -> dict[str, str]:
    """Connections and variables, as Airflow reads them from the environment. `database_url` becomes my_postgres."""
    named = {f"AIRFLOW_CONN_{name.upper()}": value for name, value in (connections or {}).items()}
    named |= {f"AIRFLOW_VAR_{name.upper()}": value for name, value in (variables or {}).items()}
    if database_url:
        named["AIRFLOW_CONN_MY_POSTGRES"] = _postgres_connection(database_url)
    return {name: json.dumps(value) if isinstance(value, dict | list) else str(value) for name, value in named.items()}


def url_variables(url_of: Callable[[str], str]) -> dict[str, str]:
    """The variables countries_url, schools_url and so on. `url_of` is, for example, `api.url` or `lesson.url`."""
    return {f"{service}_url": url_of(service) for service in services.PATHS}


def _postgres_connection(database_url: str) -> dict[str, Any]:
    url = make_url(postgres.sqlalchemy_url(database_url))
    fields = {"host": url.host, "port": url.port, "login": url.username, "password": url.password}
    # PostgresHook reads options such as sslmode from one place for get_conn, and from another for get_uri.
    extra = {**url.query, "sqlalchemy_query": dict(url.query)}
    return {"conn_type": "postgres", **fields, "schema": url.database, "extra": extra}
