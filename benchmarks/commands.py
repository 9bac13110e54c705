"""Time the commands that have no benchmark of their own, as whole processes, in a fresh copy and home."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from timing import compile_the_workbook, medians, print_table, process

WORKBOOK = [sys.executable, "-m", "etl_workbook"]
REPEAT = 5
# Each command on little work and, where it can be given more, on much. DIR is a new folder.
COMMANDS = [
    "--help",
    "progress",
    "db url 01",
    "doctor",
    "new DIR",
    "reset 05",
    "handout DIR 00",
    "handout DIR",
    "build --check 00",
    "build --check",
    "verify 00",
    "update",
    "restore",
    "ingest countries",
    "ingest persons",
    "ingest schools",
    "ingest universities",
    "runs",
    "quarantine",
    "stop",
    "db url",  # after `stop`, so it starts the server
]
NOTEBOOKS = ["00_start_here.ipynb", "08_safe_to_run_twice.ipynb"]
# Each server, and what it prints once it is ready.
SERVERS = {
    "api": "Ctrl-C",
    "api --schools 215372": "Ctrl-C",
    "lab --no-browser --allow-root": "is running at",
    "airflow --port 0": "Ctrl-C",
}


def until_done(line: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return process([*WORKBOOK, *(folder if word == "DIR" else word for word in line.split())]).seconds


def until_ready(line: str) -> float:
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen([*WORKBOOK, *line.split()], **pipes) as server:
        try:
            assert any(SERVERS[line] in said for said in server.stdout), f"`{line}` ended before it was ready"
            return time.perf_counter() - start
        finally:
            server.terminate()
            server.communicate()


def report(heading: str, lines: list[str], timed: Callable[[str], float]) -> None:
    rounds = [[timed(line) for line in lines] for _ in range(REPEAT)]
    rows = [[f"`{line}`", times[0], median(times)] for line, *times in zip(lines, *rounds, strict=True)]
    print_table([heading, "first time, seconds", f"median of {REPEAT}, seconds"], rows)


def one_lesson(notebook: str) -> list[object]:
    """`workbook run` also writes the site. The server that papermill uses is up already."""
    papermill = [sys.executable, "-m", "papermill", Path("solutions", notebook), "ran.ipynb"]
    times = medians({"ours": lambda: until_done(f"run {notebook[:2]} --out DIR"), "theirs": lambda: process(papermill)})
    return [notebook, times["ours"], times["theirs"]]


def main() -> None:
    compile_the_workbook()
    # `reset` must find this copy's notebooks, and not the checkout's.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ.pop("WORKBOOK_DATABASE_URL", None)
        os.environ["WORKBOOK_HOME"] = str(Path(folder, "home"))
        process([*WORKBOOK, "new", "."])
        try:
            report("until done", COMMANDS, until_done)
            print_table(["notebook", "`workbook run`, seconds", "papermill, seconds"], map(one_lesson, NOTEBOOKS))
            report("until ready", list(SERVERS), until_ready)
        finally:
            process([*WORKBOOK, "stop"])


if __name__ == "__main__":
    main()
