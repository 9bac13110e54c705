"""Remember each exercise's latest verdict, in one small file a lesson."""

import json
import os
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course.catalog import Entry, entries


def progress_file(entry: Entry) -> Path:
    return paths.home() / "progress" / f"{entry.slug}.json"


def verdicts(entry: Entry) -> dict[str, str]:
    path = progress_file(entry)
    saved = json.loads(path.read_bytes()) if path.exists() else {}
    return {name: saved.get(name, "not tried") for name in entry.exercises}


def record(entry: Entry, exercise: str, verdict: str) -> None:
    path = progress_file(entry)
    path.parent.mkdir(parents=True, exist_ok=True)
    saved = json.loads(path.read_bytes()) if path.exists() else {}
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(saved | {exercise: verdict}, indent=1), encoding="utf-8")
    draft.replace(path)


def next_up() -> tuple[Entry, str] | None:
    """The first exercise still open, counting from the notebook that was last worked on."""
    everything = entries()
    started = [entry for entry in everything if progress_file(entry).exists()]
    latest = max(started, key=lambda entry: progress_file(entry).stat().st_mtime_ns, default=everything[0])
    # After an incident, the way on is the first unfinished lesson.
    onward = [latest] if latest.is_incident else everything[everything.index(latest) :]
    for entry in [*onward, *everything]:
        for name, verdict in verdicts(entry).items():
            if verdict != "right":
                return entry, name
    return None
