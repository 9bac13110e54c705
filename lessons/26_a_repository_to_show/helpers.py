"""Lay out the project in the lesson's folder, run commands in it, and pack it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from _support.dbt_runs import dbt

__all__ = ["dbt", "pack", "run", "start_project"]

MADE_BY_CELLS = ["docs/finding.png", "warehouse/models/marts/unit_tests_of_kinds.yml"]
# The same output on every computer: no colours, and none of the workbook's plug-ins for pytest.
PLAIN = {
    "COLUMNS": "80",
    "PY_COLORS": "0",
    "PYTHONUTF8": "1",
    "PYTEST_ADDOPTS": "",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


def _given_files(lesson: Any) -> dict[str, Path]:
    """By their names in the project. Here `dot.gitignore` stands for `.gitignore`, which git would otherwise obey."""
    folder = lesson.data / "repository"
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    wanted = [name for name in found if not name.startswith(".") and "__pycache__" not in name]
    return {name.replace("dot.", ".", 1) if name.startswith("dot.") else name: found[name] for name in wanted}


def start_project(lesson: Any) -> None:
    """A file that is already there is kept, since the learner may have edited it."""
    folders: dict[str, list[str]] = {}
    for name, given in _given_files(lesson).items():
        place = Path(name)
        if not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_bytes(given.read_bytes())
        folders.setdefault(place.parent.as_posix(), []).append(place.name)
    for folder, names in sorted(folders.items()):
        print(f"{folder}/\n    {'  '.join(sorted(names))}")


def run(line: str, **settings: str) -> None:
    """Do what this line does in a terminal. Of a traceback, it prints only the line that names the error."""
    command = [sys.executable if word == "python" else word for word in shlex.split(line)]
    finished = subprocess.run(command, env=os.environ | PLAIN | settings, capture_output=True, encoding="utf-8")
    errors = finished.stderr.splitlines(keepends=True)[-1] if "Traceback" in finished.stderr else finished.stderr
    failure = f"[exit code {finished.returncode}]\n" if finished.returncode else ""
    print(f"$ {line}\n{finished.stdout}{errors}{failure}", end="")


def pack(lesson: Any, archive_name: str) -> None:
    """Only files that the lesson knows go in, so that a secret which lies in the folder does not."""
    names = [*_given_files(lesson), *MADE_BY_CELLS, *lesson.exercises]
    with ZipFile(archive_name, "w", ZIP_DEFLATED) as archive:
        for name in filter(os.path.exists, names):
            archive.write(name)
        print(f"{archive_name} holds {len(archive.namelist())} files.")
    for name in lesson.exercises:
        if not lesson.is_right(name):
            print(f"It is not ready to publish: {name} has not passed its check.")
