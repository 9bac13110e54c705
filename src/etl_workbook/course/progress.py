"""Remember each exercise's latest verdict, in one small file a lesson."""

from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.state import progress_file
from etl_workbook.files import read_json, write_json

# "answered" is for an exercise whose check is kept for grading.
VERDICTS = ("right", "answered", "not yet", "not tried")
DONE = ("right", "answered")


def verdicts(entry: Entry) -> dict[str, str]:
    saved = read_json(progress_file(entry))
    return {name: saved[name] if saved.get(name) in VERDICTS else "not tried" for name in entry.exercises}


def record(entry: Entry, exercise: str, verdict: str) -> None:
    write_json(progress_file(entry), read_json(progress_file(entry)) | {exercise: verdict})


def next_up(course: Course) -> tuple[Entry, str] | None:
    """The first exercise still open, counting from the notebook that was last worked on."""
    everything = course.select(())
    started = [entry for entry in everything if progress_file(entry).exists()]
    latest = max(started, key=lambda entry: progress_file(entry).stat().st_mtime_ns, default=everything[0])
    onward = everything[everything.index(latest) :] if latest.part.in_order else [latest]
    for entry in [*onward, *everything]:
        for name, verdict in verdicts(entry).items():
            if verdict not in DONE:
                return entry, name
    return None
