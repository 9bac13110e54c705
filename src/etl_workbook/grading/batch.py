"""Grade a whole class, several submissions at once."""

import asyncio
import functools
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from etl_workbook.course import lesson_code
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.errors import WorkbookError
from etl_workbook.grading.cells import Cell, cells_to_run
from etl_workbook.grading.marking import Grade, Marking, Settings
from etl_workbook.grading.sandbox import Sandboxes, sandboxes
from etl_workbook.grading.seeds import read_seeds
from etl_workbook.grading.submissions import Submission, find_submissions
from etl_workbook.publishing import jobs

FIXED = {"source": "practice", "strict": False, "database": ""}


def grade_all(
    course: Course,
    place: Path,
    settings: Settings,
    given: Mapping[str, str],
    seeds_file: Path | None,
    report: Callable[[Grade], None],
    folders: str | None = None,
) -> list[Grade]:
    """One grade for each student and lesson, and one for each file that is no lesson. `report` hears of each file."""
    submissions = find_submissions(course, place, folders)
    if not submissions:
        raise WorkbookError(f"{place} holds no files.")
    if fixed := sorted(FIXED.keys() & given.keys()):
        raise WorkbookError(f"`{fixed[0]}` cannot be set: grading uses the practice API and throwaway databases.")
    entries = list({submission.entry for submission in submissions if submission.entry})
    if entries:
        jobs.plan(entries, given)  # refuses a parameter that none of them takes
    seeded = {one.student for one in submissions if one.entry and "seed" in _defaults(one.entry)}
    seeds = read_seeds(seeds_file, seeded) if seeds_file else {}

    grades = [Grade(submission) for submission in submissions]
    markings = []
    for grade in grades:
        own = {"seed": seeds[grade.submission.student]} if grade.submission.student in seeds else {}
        if marking := _prepare(grade, {**given, **own}, settings):
            markings.append(marking)
        else:
            report(grade)
    if markings:
        with sandboxes(course, settings.at_once) as boxes:
            asyncio.run(_mark_all(markings, boxes, report))
    return _best_of_each(grades)


@functools.cache
def _defaults(entry: Entry) -> dict[str, object]:
    return lesson_code.defaults_of(entry) | FIXED


def _prepare(grade: Grade, given: Mapping[str, str], settings: Settings) -> Marking | None:
    submission, entry = grade.submission, grade.submission.entry
    if entry is None:
        grade.status = f"{submission.problem}: {Path(submission.file).name}"
        return None
    model = lesson_code.parameters_of(entry)
    if obstacle := lesson_code.obstacle(entry):
        grade.status = f"not graded: {obstacle.partition('. ')[0]}"
        grade.notes.append(obstacle)
        return None
    grade.parameters = {name: value for name, value in given.items() if name in model.model_fields}
    values = model.read(_defaults(entry) | grade.parameters).model_dump(mode="json")
    cells = cells_to_run(entry, submission.cells, set(values))
    if "seed" in values and (saved := _saved_seed(cells)) not in (None, str(values["seed"])):
        # Right answers to another seed's task would score 0, and only the teacher knows which was set.
        if model.seed_sets_the_task and "seed" not in grade.parameters:
            grade.status = f"not graded: it was written for seed {saved}. Give --student-seeds, or -p seed {saved}"
            return None
        grade.notes.append(f"{submission.file} was saved with seed = {saved}, and graded with {values['seed']}.")
    return Marking(grade, entry, cells, values, settings)


def _saved_seed(cells: list[Cell]) -> str | None:
    code = "\n".join(cell.source for cell in cells if cell.sets_parameters)
    found = re.findall(r"""^seed *(?::.*)?= *["']?(\d+)""", code, re.MULTILINE)
    return found[-1] if found else None


async def _mark_all(markings: list[Marking], boxes: Sandboxes, report: Callable[[Grade], None]) -> None:
    places = asyncio.Semaphore(boxes.at_once)

    async def mark(marking: Marking) -> None:
        async with places:
            await marking.run(boxes)
        report(marking.grade)

    await asyncio.gather(*map(mark, markings))


def _best_of_each(grades: list[Grade]) -> list[Grade]:
    """Of a student's files for one lesson the best counts. Dates would not do: unpacking an archive changes them."""
    groups: dict[tuple[str, str], list[Grade]] = defaultdict(list)
    for grade in grades:
        groups[_key(grade.submission)].append(grade)
    counted = []
    for _, group in sorted(groups.items()):
        best = max(group, key=lambda grade: -1 if grade.score is None else grade.score)
        for other in group:
            if other is not best:
                outcome = f"scored {other.score}" if other.status == "graded" else other.status
                best.notes.append(f"{best.submission.file} counts, and {other.submission.file} ({outcome}) does not.")
        counted.append(best)
    return counted


def _key(submission: Submission) -> tuple[str, str]:
    return submission.student, submission.entry.name if submission.entry else f"~{submission.file}"
