"""Write the grades: a table, Gradescope's results, a page for each student and one for the class."""

import csv
import hashlib
import importlib.metadata
import json
import re
import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.judging import graded_exercises
from etl_workbook.course.showing import inline
from etl_workbook.grading.marking import Grade, Settings
from etl_workbook.templates import TEMPLATES

VERSION = importlib.metadata.version("etl-workbook")


@dataclass
class Tally:
    """How the class did on one exercise."""

    name: str
    verdicts: Counter[str]
    mistakes: list[tuple[int, str]]  # how many students, and the feedback; commonest first


def write_reports(course: Course, grades: list[Grade], settings: Settings, out: Path) -> None:
    students: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        students[grade.submission.student].append(grade)
    _write_table(grades, out / "grades.csv")
    shared = {"settings": settings, "version": VERSION, "inline": inline, "file_name": file_name, "replay": replay}
    for student, own in students.items():
        page = TEMPLATES.get_template("feedback.html").render(shared, title=f"Feedback for {student}", grades=own)
        _write(out / "feedback" / f"{file_name(student)}.html", page)
        results = json.dumps(_gradescope(own, settings), indent=1)
        _write(out / "gradescope" / file_name(student) / "results.json", results)
        if len(students) == 1:  # as in Gradescope's autograder, which looks here
            _write(out / "results.json", results)
    lessons = {entry: tallies for entry in course.entries if (tallies := _tallies(entry, grades))}
    page = TEMPLATES.get_template("class.html").render(shared, title="The class", grades=grades, lessons=lessons)
    _write(out / "index.html", page)


def file_name(student: str) -> str:
    """Safe on every system, and different for each student even where letter case is not."""
    plain = re.sub(r"\W+", "-", student.lower()).strip("-")[:50]
    if plain == student and not re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", plain):
        return plain
    return f"{plain}-{hashlib.sha256(student.encode('utf-8', 'backslashreplace')).hexdigest()[:8]}"


def replay(grade: Grade, settings: Settings) -> str:
    parameters = [word for name, value in grade.parameters.items() for word in ("-p", name, value)]
    limits = ["--cell-seconds", f"{settings.cell_seconds:g}", "--total-seconds", f"{settings.total_seconds:g}"]
    limits += ["--memory-mb", str(settings.memory_mb)]
    start = ["workbook", "grade", f"./{grade.submission.file}", "--seed", str(settings.seed)]
    return shlex.join([*start, *parameters, *limits, "--out", "../replay"])


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="replace")


def _write_table(grades: list[Grade], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(["student", "lesson", "score", "max_score", "status"])
        for grade in grades:
            student, entry = grade.submission.student, grade.submission.entry
            lesson = entry.name if entry else ""
            table.writerow([_as_text(student), lesson, grade.score, grade.max_score, _as_text(grade.status)])


def _as_text(value: str) -> str:
    """A spreadsheet would run a value that starts like a formula. Some also start a new value at a semicolon."""
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+@-])", r"\1'", value)


def _gradescope(grades: list[Grade], settings: Settings) -> dict[str, Any]:
    lines = [f"{grade.submission.file}: {line}" for grade in grades for line in [grade.status, *grade.notes]]
    tests = [
        {
            "name": f"{grade.submission.entry.label}: {name}",
            "score": int(result.verdict == "right"),
            "max_score": 1,
            "status": "passed" if result.verdict == "right" else "failed",
            "output": f"{result.verdict.capitalize()}. {result.summary}\n{result.details}".strip(),
            "output_format": "text",
        }
        for grade in grades
        if grade.submission.entry
        for name, result in grade.results.items()
    ]
    output = "\n".join([*lines, f"Workbook {VERSION}, seed {settings.seed}."])
    scored = {"score": sum(grade.score or 0 for grade in grades), "tests": tests} if tests else {}
    return {"output": output, "output_format": "text", **scored}


def _tallies(entry: Entry, grades: list[Grade]) -> list[Tally]:
    own = [grade for grade in grades if grade.submission.entry == entry and grade.results]
    tallies = []
    for name, exercise in graded_exercises(entry).items() if own else ():
        results = [grade.results[name] for grade in own if name in grade.results]
        named = Counter(result.mistake for result in results if result.mistake in exercise.mistakes)
        mistakes = [(count, exercise.mistakes[str(mistake)]) for mistake, count in named.most_common()]
        if results:
            tallies.append(Tally(name, Counter(result.verdict for result in results), mistakes))
    return tallies
