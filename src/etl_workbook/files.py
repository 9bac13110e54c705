"""Write files so that a crash or a power cut leaves the old one or the new one, and never a part."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from etl_workbook.errors import WorkbookError


def write_whole(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(mode)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_json(path: Path) -> dict[str, Any]:
    """What a state file holds. One that is missing or damaged holds nothing."""
    try:
        saved = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return saved if isinstance(saved, dict) else {}


def write_json(path: Path, state: Mapping[str, object], mode: int = 0o666) -> None:
    write_whole(path, json.dumps(state, indent=1), mode)


def require_empty(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise WorkbookError(f"{folder} already holds files, and none will be overwritten. Name a new or empty folder.")
