"""Run dbt in this process, where it starts in a tenth of the time: for a notebook's cells, and for checks."""

import os
import re
import shlex
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest import mock

from etl_workbook import postgres
from etl_workbook.checks import Causes, Trial, with_variables

OPTIONS = "--no-send-anonymous-usage-stats --no-version-check --no-use-colors --log-level none --log-level-file none"
OPTIONS += " --no-write-json"  # nothing here reads the manifest
OPTIONS += " --no-static-parser"  # it keeps threads, for which a forked check would wait for ever
# Events that say only what dbt is about to do, or how long it took.
CHATTER = re.compile(
    "MainReportVersion|AdapterRegistered|UnableToPartialParse|FoundStats|ConcurrencyLine|LogStartLine|Formatting"
    "|FinishedRunningStats|EndOfRunSummary|SQLCompiledPath"
)
# The schema is not the lessons' own, so that a table's name typed in full is not found.
CHECK_PROJECT = {
    "dbt_project.yml": "name: checking\nprofile: checking\n",
    "profiles.yml": """
checking:
  target: checking
  outputs:
    checking:
      type: postgres
      host: "{{ env_var('POSTGRES_HOST') }}"
      port: "{{ env_var('POSTGRES_PORT') | int }}"
      user: "{{ env_var('POSTGRES_USER') }}"
      password: "{{ env_var('POSTGRES_PASSWORD') }}"
      dbname: "{{ env_var('POSTGRES_DB') }}"
      schema: checking
""",
}


def invoke(command: str, folder: str, settings: Mapping[str, str]) -> dict[str, Any]:
    """Whether it succeeded, what it said without times or the database's name, and facts on each node that ran."""
    lines = []

    def note(event: Any) -> None:
        if event.info.level != "debug" and not CHATTER.fullmatch(event.info.name):
            lines.append(event.info.msg.rstrip())

    arguments = [*shlex.split(f"{command} {OPTIONS}"), "--project-dir", folder, "--profiles-dir", folder]
    # dbt works in threads. Its own locks are for processes: they start one, and a stopped check would leave them.
    with with_variables(settings), mock.patch("dbt.mp_context._MP_CONTEXT", threading):
        from dbt.cli.main import dbtRunner  # only here: it is slow, and it chooses one of those locks

        outcome = dbtRunner(callbacks=[note]).invoke(arguments)
        log = "\n".join(lines) or str(outcome.exception or "")
        log = log.replace(f'"{os.environ["POSTGRES_DB"]}".', '"your_database".')
    log = re.sub(r" in \d+\.\d+s\]", "]", re.sub(r" \.+ \[", " [", log))
    nodes = [_facts(one.node, str(one.status)) for one in getattr(outcome.result, "results", [])]
    return {"success": outcome.success, "log": re.sub(r"\n\s*\n", "\n", log).replace("\\", "/"), "nodes": nodes}


def _facts(node: Any, status: str) -> dict[str, Any]:
    return {
        "name": node.name,
        "kind": str(node.resource_type),
        "status": status,
        "parents": [parent.rpartition(".")[2] for parent in node.depends_on.nodes],
        "materialized": node.config.get("materialized"),
        "severity": str(node.config.get("severity")).lower(),
        "sql": getattr(node, "compiled_code", None),
    }


def dbt(command: str, folder: str = ".") -> None:
    """Do what `dbt COMMAND` does in a terminal, and print the main lines of its output."""
    run = invoke(command, str(Path(folder).resolve()), {})
    print(f"$ dbt {command}\n{run['log']}" + ("" if run["success"] else "\n[failed]"))


def write_project(trial: Trial, files: Mapping[str, str | Path]) -> None:
    """Add files to the check's own project. A `Path` is the learner's file, which is copied."""
    for name, content in (CHECK_PROJECT | dict(files)).items():
        place = trial.folder / name
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(content.read_bytes() if isinstance(content, Path) else content.encode())


def try_dbt(trial: Trial, command: str) -> dict[str, Any]:
    """A project is code, so it runs in the answer's process."""
    settings = postgres.settings(trial.database_url)
    return trial.inside(invoke)(command, str(trial.folder), settings)


def run_dbt(trial: Trial, command: str, if_fails: Causes | None = None) -> dict[str, Any]:
    """The same for a command that should succeed. `if_fails` maps words of dbt's message to a mistake."""
    run = try_dbt(trial, command)
    if not run["success"]:
        trial.name_cause(RuntimeError(run["log"]), if_fails, run["log"])
        trial.fail(f"`dbt {command}` failed on your file. Its own message is below.", run["log"])
    return run
