"""Write the files that Canvas and Moodle take back: a gradebook, and a zip of feedback."""

import io
import re
import textwrap
import zipfile
from collections.abc import Mapping

import nbformat

from etl_workbook.grading.assignment import Assignment
from etl_workbook.grading.roster import Roster
from etl_workbook.grading.scores import Standing, tidy
from etl_workbook.grading.students import Owner
from etl_workbook.grading.tables import Row, as_csv, spelling

MOODLE_COLUMNS = {"identifier", "full name", "grade", "maximum grade", "last modified (grade)"}


def gradebook(roster: Roster, assignment: Assignment, standings: list[Standing]) -> tuple[dict[str, str], list[str]]:
    """The file by its name, and notes on it. A student with no total has no row, so a mark given by hand stays."""
    if roster.platform not in ("Canvas", "Moodle"):
        return {}, []
    if not assignment.lessons:
        return {}, [f"For a gradebook that {roster.platform} can import, give --assignment too."]
    out_of, notes = tidy(assignment.worth_of(assignment.lessons)), []
    if roster.platform == "Canvas":
        column = canvas_column(roster, assignment)
        header = [*roster.header[: [name.lower() for name in roster.header].index("section") + 1], column]
        # Canvas changes the assignment's points to those in this row, so its own are given back.
        possible = next((row for row in roster.rows if row[header[0].lower()] == "Points Possible"), {})
        theirs = _number(possible.get(column.lower(), "")) or out_of
        rows: list[list[object]] = [["Points Possible", *[""] * (len(header) - 2), theirs]]
        if column not in roster.header:
            notes.append(f"The roster has no assignment {column!r}, so Canvas will ask whether to make a new one.")
    else:
        column, rows = "grade", []
        header = [name for name in roster.header if name.lower() in MOODLE_COLUMNS]
        theirs = _number(roster.rows[0].get("maximum grade", "")) or out_of
    if theirs != out_of:
        notes.append(f"The gradebook is scaled from {out_of} points to the {theirs} that {roster.platform} has.")
    for standing in standings:
        if standing.student.person and standing.total is not None:
            points = tidy(standing.total * theirs / out_of) if out_of else 0
            rows.append(_filled(standing.student.person.row, header, column, points))
    return {f"{roster.platform.lower()}-grades.csv": as_csv([header, *rows])}, notes


def canvas_column(roster: Roster, assignment: Assignment) -> str:
    """Canvas adds the assignment's number to its title, as in `Week 1 (5012)`."""
    title = spelling(assignment.title)
    found = [name for name in roster.header if title in (spelling(name), spelling(re.sub(r"\(\d+\)$", "", name)))]
    if len(found) > 1:
        assignment.refuse(f"Canvas has several of this title. Write {' or '.join(map(repr, found))}.", "title")
    return found[0] if found else assignment.title


def _filled(row: Row, header: list[str], column: str, points: float) -> list[object]:
    return [points if name.lower() == column.lower() else row[name.lower()] for name in header]


def _number(text: str) -> float:
    return tidy(float(text.replace(",", "."))) if re.fullmatch(r"\d+([.,]\d+)?", text) else 0


def feedback_zips(feedback: list[tuple[Standing, str, str]]) -> dict[str, bytes]:
    """From each student's standing, page and plain text."""
    zips: dict[str, dict[str, str | bytes]] = {}
    for standing, page, text in feedback:
        marks = sorted(standing.marks, key=lambda mark: mark.entry is None)
        owners = [mark.grade.submission.owner for mark in marks]
        owner = next((owner for owner in owners if owner.platform), None)
        if owner and (named := owner.platform):
            if named.platform == "Moodle":  # which takes the number after the first underscore
                name = f"{named.name.replace('_', ' ')}_{named.id}_assignsubmission_file_feedback.html"
                zips.setdefault("moodle-feedback.zip", {})[name] = page
            elif named.platform.endswith("Canvas") and (content := _like_the_submission(owner, page, text)):
                zips.setdefault("canvas-feedback.zip", {})[owner.place.name] = content
    return {name: _zipped(files) for name, files in zips.items()}


def _like_the_submission(owner: Owner, page: str, text: str) -> str | bytes:
    """Canvas gives the file the name of the student's own, so it must be of the same kind to open."""
    if owner.place.suffix.lower() == ".zip":
        return _zipped({"feedback.html": page})
    # Markdown shows indented lines as they are.
    cell = nbformat.v4.new_markdown_cell(textwrap.indent("\n".join(text.splitlines()), "    ", lambda _: True))
    return nbformat.writes(nbformat.v4.new_notebook(cells=[cell])) if owner.place.suffix.lower() == ".ipynb" else ""


def _zipped(files: Mapping[str, str | bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(encoded(name).decode(), encoded(content))
    return stream.getvalue()


def encoded(content: str | bytes) -> bytes:
    """A file's name, or a student's output, may hold what is no valid text."""
    return content.encode(errors="replace") if isinstance(content, str) else content
