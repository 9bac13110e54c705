"""Airflow's UI, scheduler and other parts, started one by one.

`airflow standalone` would also open two log servers, on every network interface.
"""

import contextlib
import json
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import filelock
import requests
from sqlalchemy import make_url

from etl_workbook import paths, postgres
from etl_workbook.errors import WorkbookError
from etl_workbook.scheduler import variables
from etl_workbook.scheduler.airflow_processes import AirflowProcesses
from etl_workbook.scheduler.environment import AIRFLOW, ONE_COMMAND, POOLED, environment, supplied
from etl_workbook.scheduler.masking import hide, secrets_in
from etl_workbook.scheduler.metadata import has_tables, metadata_url
from etl_workbook.scheduler.project import bundle, python_path

USER = "admin"
PARTS = {"dag-processor": [], "scheduler": ["--skip-serve-logs"], "triggerer": ["--skip-serve-logs"]}
START_SECONDS = 300


class AirflowServer:
    """Keeps its records on the PostgreSQL at `server_url`. `given` is what `environment.supplied` makes.

    `defaults` are variables that hold unless the user sets their own.
    """

    def __init__(
        self,
        server_url: str,
        given: Mapping[str, str],
        settings: Mapping[str, object] | None = None,
        dag_folders: Mapping[str, Path] | None = None,
        project: Path | None = None,  # served in place of all the other folders
        defaults: Mapping[str, str] | None = None,
    ) -> None:
        self.defaults = dict(defaults or {})
        self.processes = AirflowProcesses()
        self.home = self.processes.home
        self.password_file = self.home / "passwords.json"
        self.folders = {"workbook": paths.SOLUTIONS / "dags"} | dict(dag_folders or {})
        self._make_folders()
        if project:
            folder = bundle(project.resolve(), self.home)
            self.folders = {f"project_{folder.name}": folder}
            given = {**given, "PYTHONPATH": python_path(project.resolve())}
        with filelock.FileLock(self.home / "prepare.lock"):
            self.metadata_url = metadata_url(server_url, self.home)
        # Rendered again to escape any $ in the password, which Airflow would take for a variable.
        metadata = make_url(postgres.sqlalchemy_url(self.metadata_url)).render_as_string(hide_password=False)
        self.url = ""
        local = "airflow.dag_processing.bundles.local.LocalDagBundle"
        bundles = [
            {"name": name, "classpath": local, "kwargs": {"path": str(path)}} for name, path in self.folders.items()
        ]
        ours = {
            "core.parallelism": 4,  # each is a process, started ahead of need
            "core.simple_auth_manager_users": f"{USER}:admin",
            "core.simple_auth_manager_passwords_file": self.password_file,
            "database.sql_alchemy_conn": metadata,
            "database.sql_alchemy_pool_size": 2,  # a class may share the server's connections
            "dag_processor.dag_bundle_config_list": json.dumps(bundles),
            "dag_processor.refresh_interval": 10,  # seconds until a new file is seen
            "dag_processor.parsing_processes": 1,
            "api.enable_swagger_ui": False,  # its page loads scripts from the internet
        }
        self.env = environment(self.home, ours | dict(settings or {})) | dict(given)

    @property
    def password(self) -> str:
        return json.loads(self.password_file.read_text(encoding="utf-8"))[USER]

    def command(self, *arguments: str) -> int:
        """Run one `airflow` command in this home, whether or not the scheduler is running."""
        if arguments[0] in ("standalone", "scheduler", "triggerer"):
            raise WorkbookError(
                f"`airflow {arguments[0]}` opens a log server to your whole network. Run plain `workbook airflow`."
            )
        if not has_tables(self.metadata_url):
            self._prepare()
            self._run_quietly("dags", "reserialize")
        # Not stored, because a scheduler that is running has its own.
        theirs = self.replaced_defaults()
        ours = supplied(variables={name: value for name, value in self.defaults.items() if name not in theirs})
        return subprocess.run([*ONE_COMMAND, *arguments], env=self.env | ours).returncode

    def replaced_defaults(self) -> list[str]:
        return variables.set_by_user(self.metadata_url, self.defaults)

    @contextlib.contextmanager
    def running(self, port: int, host: str = "127.0.0.1") -> Iterator[None]:
        """Start every part, wait until all are well, and stop them afterwards. Port 0 is any free one."""
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(filelock.FileLock(self.home / "running.lock", timeout=0))
            except filelock.Timeout:
                raise WorkbookError("`workbook airflow` is already running. Use it, or run `workbook stop`.") from None
            self.processes.stop()  # those of a command that was killed
            port = _free_port(host, port)
            self.url = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
            self.env |= {
                "AIRFLOW__API__HOST": host,
                "AIRFLOW__API__PORT": str(port),
                "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            }
            self._prepare()
            variables.store(self.metadata_url, self.defaults)
            stack.callback(self.processes.stop)
            # Tasks report to the API server, so it must answer before the scheduler starts a run that is due.
            self.start_part("api-server", ["api-server"], self.home)
            self._wait_until_healthy("metadatabase")
            for name, options in PARTS.items():
                self.start_part(name, [name, *options], self.home)
            self._wait_until_healthy("scheduler", "dag_processor", "triggerer")
            yield

    def start_part(self, name: str, arguments: list[str], folder: Path, env: Mapping[str, str] | None = None) -> None:
        self.processes.start(name, [*AIRFLOW, *arguments], self.env | POOLED | dict(env or {}), folder)

    def _make_folders(self) -> None:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the password, and Airflow's keys
        for folder in self.folders.values():
            folder.mkdir(parents=True, exist_ok=True)

    def _prepare(self) -> None:
        with filelock.FileLock(self.home / "prepare.lock"):
            self._run_quietly("db", "migrate")
            if not self.password_file.exists():
                # Left to make one itself, Airflow would print it in its log.
                self.password_file.touch(mode=0o600)
                self.password_file.write_text(json.dumps({USER: secrets.token_hex(10)}), encoding="utf-8")

    def _run_quietly(self, *arguments: str) -> None:
        done = subprocess.run([*ONE_COMMAND, *arguments], env=self.env, capture_output=True, encoding="utf-8")
        if done.returncode:
            said = hide(done.stdout + done.stderr, secrets_in(supplied(self.metadata_url)))
            raise WorkbookError(
                f"`airflow {' '.join(arguments)}` failed. To start afresh, move the folder {self.home} away. "
                f"Airflow said:\n{said[-1500:]}"
            )

    def _wait_until_healthy(self, *parts: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            if not self.processes.are_running():
                raise WorkbookError("`workbook stop` ended Airflow before it was ready.")
            with contextlib.suppress(requests.RequestException):
                health = requests.get(f"{self.url}/api/v2/monitor/health", timeout=10).json()
                if all(health.get(part, {}).get("status") == "healthy" for part in parts):
                    return
            time.sleep(0.5)
        raise WorkbookError(f"Airflow did not start in {START_SECONDS} seconds. Its logs are in {self.home}.")


def _free_port(host: str, port: int) -> int:
    try:
        with socket.create_server((host, port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise WorkbookError(f"Airflow cannot listen on {host}:{port}. Choose another with --port. ({error})") from None
