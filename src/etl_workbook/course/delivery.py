"""The files of a course that go from one copy to another, and a record of them by which a learner's edit shows."""

import hashlib
import json
import os
from pathlib import Path

from etl_workbook.files import write_whole

OURS = ".workbook"  # a folder in each copy
RECORD = f"{OURS}/delivered.json"
FOLDERS = ["lessons", "solutions", "data", "docs", "src"]
FILES = ["course.toml", "conftest.py", "README.md", "LICENSE", "pyproject.toml", "uv.lock"]
IN_A_COPY = ("course.toml", "lessons/", "solutions/", "data/", "docs/")  # a copy uses the installed package


def files_under(folder: Path) -> list[Path]:
    """Without what tools leave behind, such as __pycache__ and .ipynb_checkpoints, and without links."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        found += [Path(parent, name) for name in names if name != ".DS_Store"]
    return sorted(path for path in found if not path.is_symlink())


def course_files(root: Path) -> dict[str, Path]:
    """By their paths within the course. Notebooks are not among them: each copy makes its own from lessons/."""
    files = [root / name for name in FILES if (root / name).is_file()]
    files += [path for folder in FOLDERS for path in files_under(root / folder)]
    return {path.relative_to(root).as_posix(): path for path in files}


def digest(content: bytes) -> str:
    """The same for a file that git or an editor has given Windows' line ends."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def digests(files: dict[str, Path]) -> dict[str, str]:
    return {name: digest(path.read_bytes()) for name, path in files.items()}


def read_record(root: Path) -> dict[str, str]:
    try:
        return dict(json.loads((root / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):  # with no record, an update backs up each file that it replaces
        return {}


def record_text(record: dict[str, str]) -> bytes:
    return json.dumps(record, indent=0, sort_keys=True).encode()


def write_record(root: Path) -> None:
    write_whole(root / RECORD, record_text(digests(course_files(root))))
