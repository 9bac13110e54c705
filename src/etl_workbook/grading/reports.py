"""Make the reports: tables of marks, Gradescope's results, a page for each student and one for the class."""

import hashlib
import json
import re
import shlex
from collections import Counter
from dataclasses import dataclass

from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.judging import graded_exercises
from etl_workbook.course.showing import inline
from etl_workbook.grading.assignment import Assignment
from etl_workbook.grading.gradebooks import encoded, feedback_zips
from etl_workbook.grading.record import VERSION
from etl_workbook.grading.scores import Mark, Standing, tidy
from etl_workbook.grading.similarity import similar_pairs
from etl_workbook.grading.tables import as_csv
from etl_workbook.templates import fill

UNNAMED = "No cause was named. Their feedback pages show the input that failed."


@dataclass
class Outcome:
    assignment: Assignment
    seed: int
    standings: list[Standing]
    missing: list[str]  # students
    unmatched: list[str]  # files
    notes: list[str]  # about the whole class, so for the teacher alone
    gradebook: dict[str, str]

    @property
    def marks(self) -> list[Mark]:
        return [mark for standing in self.standings for mark in standing.marks]


@dataclass
class Tally:
    """How the class did on one exercise."""

    name: str
    verdicts: Counter[str]
    mistakes: Counter[str]  # by what the students were told


def reports(course: Course, outcome: Outcome) -> dict[str, bytes]:
    """Each file's content, by its path in the folder of marks."""
    files: dict[str, str | bytes] = {
        "grades.csv": _grades(outcome),
        "totals.csv": _totals(outcome),
        **outcome.gradebook,
    }
    shared = {"assignment": outcome.assignment, "version": VERSION, "tidy": tidy, "inline": inline, "replay": replay}
    feedback = []
    for standing in outcome.standings:
        name = file_name(standing.student.name)
        page = fill("feedback.html", **shared, title=f"Feedback for {standing.student.name}", standing=standing)
        results = _gradescope(standing, outcome)
        feedback.append((standing, page, fill("feedback.txt", **shared, standing=standing)))
        files |= {f"feedback/{name}.html": page, f"gradescope/{name}/results.json": results}
        if len(outcome.standings) == 1:
            files["results.json"] = results
    files |= feedback_zips(feedback)
    files["index.html"] = fill(
        "class.html",
        **shared,
        title=outcome.assignment.title or "The class",
        outcome=outcome,
        file_name=file_name,
        downloads=[name for name in files if name.endswith((".csv", ".zip"))],
        lessons={entry: tallies for entry in course.entries if (tallies := _tallies(entry, outcome.marks))},
        pairs=similar_pairs([mark.grade.submission for mark in outcome.marks]),
    )
    return {name: encoded(content) for name, content in files.items()}


def file_name(student: str) -> str:
    """Safe on every system, and different for each student even where letter case is not."""
    plain = re.sub(r"\W+", "-", student.lower()).strip("-")[:50]
    if plain == student and not re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", plain):
        return plain
    return f"{plain}-{hashlib.sha256(student.encode('utf-8', 'backslashreplace')).hexdigest()[:8]}"


def replay(mark: Mark) -> str:
    submission, settings = mark.grade.submission, mark.settings
    parameters = [word for name, value in mark.grade.parameters.items() for word in ("-p", name, value)]
    limits = ["--cell-seconds", f"{settings.cell_seconds:g}", "--total-seconds", f"{settings.total_seconds:g}"]
    limits += ["--memory-mb", str(settings.memory_mb)]
    limits += ["--isolation", settings.isolation] if settings.isolation != "full" else []
    file = re.sub(r"(?i)(?<=\.zip)/.*", "", submission.file)
    out = f"../replay/{file_name(submission.student)}-{mark.entry.slug if mark.entry else ''}"
    return shlex.join(
        ["workbook", "grade", f"./{file}", "--seed", str(settings.seed), *parameters, *limits, "--out", out]
    )


def _grades(outcome: Outcome) -> str:
    rows = [
        [
            mark.grade.submission.student,
            mark.entry.name if mark.entry else "",
            mark.score,
            mark.out_of,
            mark.grade.status,
        ]
        for mark in outcome.marks
    ]
    return as_csv([["student", "lesson", "score", "max_score", "status"], *rows])


def _totals(outcome: Outcome) -> str:
    rows = [
        [one.student.name, one.student.person.id if one.student.person else "", one.total, one.out_of, one.status]
        for one in outcome.standings
    ]
    return as_csv([["student", "id", "score", "max_score", "status"], *rows])


def _gradescope(standing: Standing, outcome: Outcome) -> str:
    lines = [
        f"{mark.grade.submission.file or mark.entry and mark.entry.label}: {line}"
        for mark in standing.marks
        for line in [mark.grade.status, *mark.grade.notes]
    ]
    tests = [
        {
            "name": f"{mark.entry.label}: {name}",
            "score": tidy(mark.points[name]),
            "max_score": tidy(outcome.assignment.worth(mark.entry, name)),
            "status": "passed" if result.verdict == "right" else "failed",
            "output": "\n".join(filter(None, [verdict, result.details, mark.comments.get(name)])),
            "output_format": "text",
        }
        for mark in standing.marks
        if mark.entry
        for name, result in mark.grade.results.items()
        for verdict in [f"{result.verdict.capitalize()}. {result.summary}".strip()]
    ]
    output = "\n".join([*lines, *standing.comments, f"Workbook {VERSION}, seed {outcome.seed}."])
    score = tidy(sum(mark.score or 0 for mark in standing.marks)) if standing.total is None else standing.total
    # Gradescope shows an error, and not our reason, for results with no score.
    scored = {"score": score, "tests": tests} if tests or outcome.assignment.lessons else {}
    return json.dumps({"output": output, "output_format": "text", **scored}, indent=1)


def _tallies(entry: Entry, marks: list[Mark]) -> list[Tally]:
    own = [mark.grade for mark in marks if mark.entry == entry and mark.grade.results]
    tallies = []
    for name, exercise in graded_exercises(entry).items() if own else ():
        results = [grade.results[name] for grade in own if name in grade.results]
        told = [
            exercise.mistakes.get(result.mistake or "", UNNAMED) for result in results if result.verdict == "not yet"
        ]
        if results:
            tallies.append(Tally(name, Counter(result.verdict for result in results), Counter(told)))
    return tallies
