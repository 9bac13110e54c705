"""Mark a whole class, several submissions at once. Each mark is stored as soon as it is made."""

import asyncio
import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from etl_workbook.course import lesson_code
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.errors import WorkbookError
from etl_workbook.grading.cells import Cell, cells_to_run
from etl_workbook.grading.enrolment import Student
from etl_workbook.grading.marking import Grade, Marking, Settings
from etl_workbook.grading.record import Record
from etl_workbook.grading.sandbox import Sandboxes, sandboxes
from etl_workbook.grading.seeds import read_seeds
from etl_workbook.grading.set_work import absent_exercises
from etl_workbook.publishing import jobs

FIXED = {"source": "practice", "strict": False, "database": ""}


def require_settable(entries: list[Entry], given: Mapping[str, str]) -> None:
    if fixed := sorted(FIXED.keys() & given.keys()):
        raise WorkbookError(f"`{fixed[0]}` cannot be set: grading uses the practice API and throwaway databases.")
    if entries:
        jobs.plan(entries, given)  # refuses a parameter that none of them takes


def parameters_for(
    students: list[Student], given: Mapping[str, str], seeds_file: Path | None
) -> dict[Student, dict[str, str]]:
    entries = {student: {one.entry for one in student.submissions if one.entry} for student in students}
    require_settable(list({entry for own in entries.values() for entry in own}), given)
    seeded = [student for student, own in entries.items() if any("seed" in _defaults(entry) for entry in own)]
    seeds = read_seeds(seeds_file, seeded) if seeds_file else {}
    return {one: {**given, **({"seed": seeds[one.name]} if one.name in seeds else {})} for one in students}


@dataclass
class Batch:
    course: Course
    settings: Settings
    record: Record
    say: Callable[[str], None]
    private: list[Path]  # what no submission may read, beside the course

    def grade(
        self, parameters: Mapping[Student, Mapping[str, str]], chosen: list[Student]
    ) -> dict[Student, list[tuple[Grade, Settings]]]:
        """A grade for each file, with the settings that it was made with. If any are chosen, only they are marked."""
        graded: dict[Student, list[tuple[Grade, Settings]]] = {student: [] for student in parameters}
        markings, kept = [], 0
        for student, given in parameters.items():
            for grade in map(Grade, student.submissions):
                marking, earlier = _prepare(grade, given, self.settings), None
                if marking and (student in chosen if chosen else not self.record.is_current(grade, self.settings)):
                    markings.append(marking)
                elif marking and (earlier := self.record.restore(grade)):
                    kept += 1
                elif marking:
                    grade.status = "not graded: left out by --student"
                graded[student].append((grade, earlier or self.settings))
        if kept:
            self.say(f"Marks kept from the last run: {kept}.")
        if markings:
            with sandboxes(self.course, self.settings.isolation, self.private) as boxes:
                asyncio.run(self._mark_all(markings, boxes))
        return graded

    async def _mark_all(self, markings: list[Marking], boxes: Sandboxes) -> None:
        waiting, done = markings[::-1], 0

        async def work() -> None:
            nonlocal done
            while waiting:
                marking = waiting.pop()
                await marking.run(boxes)
                grade = marking.grade
                self.record.save(grade, self.settings)
                done += 1
                result = f"{grade.score}/{grade.max_score} right" if grade.status == "graded" else grade.status
                self.say(f"[{done}/{len(markings)}] {grade.submission.file}: {result}")

        await asyncio.gather(*(work() for _ in range(self.settings.at_once)))


_parameters = functools.cache(lesson_code.parameters_of)


@functools.cache
def _defaults(entry: Entry) -> dict[str, object]:
    return lesson_code.defaults_of(entry) | FIXED


def _prepare(grade: Grade, given: Mapping[str, str], settings: Settings) -> Marking | None:
    submission, entry = grade.submission, grade.submission.entry
    if entry is None:
        grade.status = f"{submission.problem}: {Path(submission.file).name}"
        return None
    model = _parameters(entry)
    if absent := absent_exercises(submission):
        grade.notes.append(
            f"{submission.file} has no cell for {', '.join(absent)}. "
            "It may be an earlier edition of the lesson, or the cell was deleted."
        )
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
