"""Each submission has a PostgreSQL of its own, copied from one that is set up once. So it may be the superuser."""

import secrets
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from etl_workbook import postgres
from etl_workbook.errors import WorkbookError
from etl_workbook.grading.isolation.room import Room
from etl_workbook.paths import readable_path
from etl_workbook.postgres.databases import local_url
from etl_workbook.postgres.programs import account, find_programs

USER = "workbook"
START_SECONDS = 120
CONFIGURATION = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
timezone = 'UTC'
fsync = off
full_page_writes = off
autovacuum = off
shared_buffers = 16MB
dynamic_shared_memory_type = mmap
max_wal_size = 64MB
wal_level = logical
"""


@dataclass(frozen=True)
class Template:
    programs: Path
    password: str


def make_template(shared: Path) -> Template:
    template = Template(find_programs(), secrets.token_hex(16))
    with tempfile.TemporaryDirectory(prefix="workbook-grade-") as name:
        folder, owner = readable_path(Path(name)), account()
        (folder / "password").write_text(template.password, encoding="utf-8")
        for path in (folder, folder / "password") if owner else ():
            shutil.chown(path, owner["user"], owner["group"])
        options = ["--username", USER, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync"]
        command = [str(template.programs / "initdb"), *options, "--wal-segsize=1", "--pwfile=password", "data"]
        made = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", check=False, **owner)
        if made.returncode:
            raise WorkbookError(f"PostgreSQL could not be set up for grading. It said:\n{made.stderr}")
        with (folder / "data" / "postgresql.conf").open("a", encoding="utf-8") as configuration:
            configuration.write(CONFIGURATION)
        shutil.move(folder / "data", shared / "postgres")
    return template


def launch(room: Room, programs: Path) -> None:
    """In the room, as the submission's user."""
    data = shutil.copytree(room.shared / "postgres", room.folder / "postgres", copy_function=shutil.copyfile)
    for folder in [data, *(path for path in data.rglob("*/") if path.is_dir())]:
        folder.chmod(0o700)
    if room.holder:  # nobody else is on this network, and checking a password takes longer than most queries
        rules = data / "pg_hba.conf"
        rules.write_bytes(f"host all,replication {USER} 127.0.0.1/32 trust\n".encode() + rules.read_bytes())
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        [programs / "postgres", "-D", readable_path(data), "-p", str(room.port)],
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
    )


def claim(room: Room, template: Template) -> str:
    """Wait for the server, and give its URL, with a password that opens no other submission's."""
    deadline, password = time.monotonic() + START_SECONDS, secrets.token_hex(16)
    while True:
        try:
            with postgres.connect(local_url(USER, template.password, room.port)) as cursor:
                cursor.execute("ALTER ROLE CURRENT_USER PASSWORD %s", [password])
            return local_url(USER, password, room.port)
        except WorkbookError:
            if time.monotonic() > deadline:
                raise WorkbookError("its PostgreSQL did not start") from None
            time.sleep(0.01)
