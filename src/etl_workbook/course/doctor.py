"""Try each thing that the lessons need, and say what is wrong and how to cure it."""

import contextlib
import importlib
import importlib.metadata
import platform
import socket
import tempfile
from collections.abc import Callable, Iterator

from etl_workbook import paths
from etl_workbook.course import catalog
from etl_workbook.errors import WorkbookError

LIBRARIES = ["pandas", "pydantic", "sqlalchemy", "psycopg2", "requests", "matplotlib", "jupyterlab", "papermill"]


def python() -> str:
    version = importlib.metadata.version("etl-workbook")
    return f"{platform.python_version()} on {platform.system()} {platform.machine()}, workbook {version}"


def libraries() -> str:
    try:
        return ", ".join(f"{name} {importlib.import_module(name).__version__.split()[0]}" for name in LIBRARIES)
    except ImportError as error:
        raise WorkbookError(f"{error}. Install the workbook again, as the README says.") from None


def home() -> str:
    try:
        paths.home().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=paths.home()).close()
    except OSError as error:
        raise WorkbookError(f"{error}. Set WORKBOOK_HOME to a folder that you may write to.") from None
    return str(paths.home())


def database() -> str:
    from etl_workbook import postgres

    with (
        postgres.short_lived_url() as url,
        postgres.scratch_database(url) as scratch,
        postgres.connect(scratch) as cursor,
    ):
        cursor.execute("CREATE TABLE doctor AS SELECT current_setting('server_version'); TABLE doctor")
        version = cursor.fetchall()[0][0].split()[0]
    place = postgres.settings(url)
    whose = "from WORKBOOK_DATABASE_URL" if postgres.chosen_url() else "the workbook's own"
    return f"version {version} at {place['POSTGRES_HOST']}:{place['POSTGRES_PORT']}, {whose}"


def port_5432() -> str:
    with contextlib.suppress(OSError):
        socket.create_connection(("127.0.0.1", 5432), timeout=1).close()
        return (
            "in use, probably by another PostgreSQL. The workbook's own server does not need it. If psql or DBeaver "
            "refuses your password, it has reached that other server: give it the port that `workbook db url` prints"
        )
    return "free, and not needed"


def practice_api() -> str:
    import requests

    from etl_workbook.practice_api import PracticeApi

    with PracticeApi() as api:
        try:
            countries = requests.get(api.url("countries"), params={"fields": "cca3"}, timeout=10).json()
        except requests.RequestException as error:
            raise WorkbookError(f"{type(error).__name__}. Let your firewall allow Python to use 127.0.0.1.") from None
    return f"answered with {len(countries)} countries"


def course() -> str:
    found = catalog.current()
    return f"{found.manifest.title}, with {len(found.entries)} notebooks, in {found.root}"


def needs() -> str:
    from etl_workbook.course.lesson_code import is_installed, obstacle

    entries = catalog.current().entries
    installed = sorted({need for entry in entries for need in entry.needs if is_installed(need)})
    skipped = [f"{entry.label} will be skipped. {reason}" for entry in entries if (reason := obstacle(entry))]
    return f"\n{'':9}".join([f"installed: {', '.join(installed) or 'none'}.", *skipped])


EXAMINATIONS: dict[str, Callable[[], str]] = {
    "Python": python,
    "Libraries": libraries,
    "Home": home,
    "PostgreSQL": database,
    "Port 5432": port_5432,
    "Practice API": practice_api,
    "Course": course,
    "Its needs": needs,
}


def examine() -> Iterator[tuple[str, bool, str]]:
    """Each thing's name, whether it is in order, and what was found."""
    for name, examination in EXAMINATIONS.items():
        try:
            yield name, True, examination()
        except (WorkbookError, OSError, ImportError) as error:
            yield name, False, str(error)
