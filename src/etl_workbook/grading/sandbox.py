"""What keeps submissions apart: a database role, a folder and an environment each.

This guards against accidents. The code still runs as the teacher's user: see docs/grading.md.
"""

import contextlib
import os
import secrets
import shutil
import socket
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import matplotlib.font_manager  # importing it makes the list of fonts

from etl_workbook import postgres
from etl_workbook.course.catalog import Course
from etl_workbook.postgres.databases import local_url

INHERITED = {"PATH", "PYTHONPATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "CONDA_PREFIX"}
INHERITED_ON_WINDOWS = {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE"}
CONNECTIONS = 190  # of the server's 200, shared equally so that nobody can take another's


@dataclass(frozen=True)
class Sandbox:
    folder: Path
    environment: dict[str, str]
    password: str


@dataclass(frozen=True)
class Sandboxes:
    course: Course
    admin_url: str
    dead_end: str  # a proxy that refuses every connection
    at_once: int

    @contextlib.contextmanager
    def new(self) -> Iterator[Sandbox]:
        role, password = f"student_{secrets.token_hex(6)}", secrets.token_hex(16)
        with postgres.connect(self.admin_url) as cursor:
            limit = CONNECTIONS // self.at_once
            cursor.execute(f"CREATE ROLE {role} LOGIN CREATEDB CONNECTION LIMIT {limit} PASSWORD %s", [password])
        try:
            with tempfile.TemporaryDirectory(prefix="workbook-grade-", ignore_cleanup_errors=True) as name:
                folder = Path(name).resolve()
                environment = self._environment(folder, _as_user(self.admin_url, role, password))
                yield Sandbox(folder, environment, password)
        finally:
            self._drop_databases(role)

    def _environment(self, folder: Path, database_url: str) -> dict[str, str]:
        # Without its list of fonts, matplotlib would spend seconds making one for each submission.
        for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
            shutil.copy(fonts, folder)
        homes = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR"]
        return {
            **{name: value for name, value in os.environ.items() if name in INHERITED | INHERITED_ON_WINDOWS},
            **dict.fromkeys([*homes, "WORKBOOK_HOME"], str(folder)),
            "WORKBOOK_COURSE": str(self.course.root),
            "WORKBOOK_DATABASE_URL": database_url,
            # A live address or a `%pip install` that was left in a cell fails at once.
            **dict.fromkeys(["http_proxy", "https_proxy"], self.dead_end),
            "no_proxy": "127.0.0.1,localhost",
            "PIP_NO_INDEX": "1",
            "PYTHONHASHSEED": "0",  # the order of a set is the same when a mark is replayed
            "PYTHONUTF8": "1",
            "OMP_NUM_THREADS": "1",
        }

    def _drop_databases(self, role: str) -> None:
        with postgres.connect(self.admin_url) as cursor:
            cursor.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = %s", [role])
            cursor.execute(
                "SELECT quote_ident(datname) FROM pg_database WHERE datdba = %s::regrole AND NOT datistemplate", [role]
            )
            for (database,) in cursor.fetchall():
                cursor.execute(f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")


@contextlib.contextmanager
def sandboxes(course: Course, at_once: int) -> Iterator[Sandboxes]:
    """Always on a temporary server, so that no student's code gets a login to one that holds anything."""
    with postgres.temporary_server() as server, socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        # The password in the server's folder stops working. This one is in our memory alone.
        password = secrets.token_hex(16)
        with postgres.connect(server.url) as cursor:
            cursor.execute("ALTER ROLE CURRENT_USER PASSWORD %s", [password])
        admin_url = _as_user(server.url, str(urlsplit(server.url).username), password)
        yield Sandboxes(course, admin_url, f"http://127.0.0.1:{unanswered.getsockname()[1]}", at_once)


def _as_user(url: str, user: str, password: str) -> str:
    return local_url(user, password, urlsplit(url).port or 0)
