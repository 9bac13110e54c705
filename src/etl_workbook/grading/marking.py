"""Mark one submission in a sandbox. If its kernel is lost, start again without the cause."""

import asyncio
import json
import re
import time
from dataclasses import dataclass, field
from typing import Any

from etl_workbook.checks.boundary.starting import forks
from etl_workbook.checks.calling import without_run_details
from etl_workbook.checks.checker import Result
from etl_workbook.checks.task import MEGABYTES
from etl_workbook.course.catalog import Entry
from etl_workbook.course.judging import graded_exercises
from etl_workbook.grading.cells import Cell, other_name_for
from etl_workbook.grading.marker import Job
from etl_workbook.grading.planning import plan
from etl_workbook.grading.sandbox import Sandbox, Sandboxes
from etl_workbook.grading.submissions import Submission

LONGEST_TEXT = 6000
POLL_SECONDS, MEASURE_SECONDS = 0.02, 0.2
OWN_FAULTS = ("raised SyntaxError", "raised IndentationError", "raised TabError")  # no other cell can cause these


@dataclass(frozen=True)
class Settings:
    seed: int
    cell_seconds: float
    total_seconds: float
    memory_mb: int
    at_once: int
    isolation: str = "full"  # the least that the teacher accepts


@dataclass
class Grade:
    submission: Submission
    parameters: dict[str, str] = field(default_factory=dict)  # those that the teacher set
    results: dict[str, Result] = field(default_factory=dict)
    faults: dict[Cell, str] = field(default_factory=dict)  # what went wrong in which cell
    notes: list[str] = field(default_factory=list)  # what the teacher should know
    status: str = "graded"

    @property
    def max_score(self) -> int | None:
        return len(self.submission.entry.exercises) if self.submission.entry else None

    @property
    def score(self) -> int | None:
        """None, never 0, for work that was not looked at."""
        return sum(result.verdict == "right" for result in self.results.values()) if self.results else None


class GraderFailed(Exception):
    pass


class Marking:
    def __init__(self, grade: Grade, entry: Entry, cells: list[Cell], values: dict[str, Any], settings: Settings):
        self.grade, self.entry, self.cells, self.values, self.settings = grade, entry, cells, values, settings
        self.exercises = graded_exercises(entry)
        self._fatal: set[int] = set()
        self._runs_every_cell = False
        self._busy_with: int | str | None = None  # a cell's position, or an exercise's name
        self._results: dict[str, Result] = {}
        self._measured = time.monotonic()

    async def run(self, sandboxes: Sandboxes) -> None:
        reason = ""
        try:
            async with sandboxes.turn, asyncio.timeout(self.settings.total_seconds):
                is_finished = False
                while not is_finished:
                    with sandboxes.new() as sandbox:
                        is_finished = await self._follow(sandbox)
        except TimeoutError:
            reason = f"it took more than {self.settings.total_seconds:g} seconds in all"
        except Exception as error:  # whatever happened here, the rest of the class is still graded
            reason = f"the grader failed ({_tidy(str(error) or type(error).__name__)})"
        self.grade.results = {name: self._explained(name) for name in self.exercises if name in self._results}
        self.grade.faults = {cell: fault for cell, fault in self.grade.faults.items() if not cell.is_ours}
        if reason:
            self.grade.status = f"{'incomplete' if self._results else 'not graded'}: {reason}"

    async def _follow(self, sandbox: Sandbox) -> bool:
        """False if another sandbox is needed."""
        unmarked = [name for name in self.exercises if name not in self._results]
        chosen = plan(self.cells, unmarked, self._fatal, set(self.values), self._runs_every_cell)
        job = Job(self.entry, self.values, self.cells, chosen, self.settings.seed, self.settings.cell_seconds, forks())
        sandbox.marker.send(job)
        self._busy_with = None
        while True:
            match await self._next_event(sandbox):
                case ["cell" | "check", what]:
                    self._busy_with = what
                case ["fault", position, fault]:
                    self._note_fault(self.cells[position], fault)
                case ["cells done"] if chosen.skips and self._may_lack_a_cell():
                    self._runs_every_cell = True
                    return False
                case ["result", name, result]:
                    self._results[name] = Result(**result)
                case ["incomplete", reason]:
                    self.grade.status = f"incomplete: {reason}"
                case ["lost", cause]:
                    self._blame(cause)
                    return self._results.keys() == self.exercises.keys()
                case ["failed", error]:
                    raise GraderFailed(error)
                case ["finished"]:
                    return True

    async def _next_event(self, sandbox: Sandbox) -> list[Any]:
        # Airflow is several large processes.
        most = self.settings.memory_mb * (2 if "airflow" in self.entry.needs else 1)
        most += max(0, *(exercise.megabytes - MEGABYTES for exercise in self.exercises.values()))
        while not sandbox.marker.poll():
            await asyncio.sleep(POLL_SECONDS)
            if time.monotonic() - self._measured > MEASURE_SECONDS:
                if excess := sandbox.excess(most):
                    return ["lost", excess]
                self._measured = time.monotonic()
        return json.loads(sandbox.marker.recv_bytes())

    def _note_fault(self, cell: Cell, fault: str) -> None:
        self.grade.faults.pop(cell, None)
        if fault:
            self.grade.faults[cell] = _tidy(fault)

    def _may_lack_a_cell(self) -> bool:
        """A cell may have failed for want of a table or a file that one of the skipped cells makes."""
        faults = [self.grade.faults.get(cell, "") for place, cell in enumerate(self.cells) if place not in self._fatal]
        return any(fault.startswith("raised") and not fault.startswith(OWN_FAULTS) for fault in faults)

    def _blame(self, cause: str) -> None:
        if isinstance(self._busy_with, int):
            self._fatal.add(self._busy_with)
            self._note_fault(self.cells[self._busy_with], cause)
        elif self._busy_with:
            self._results.setdefault(self._busy_with, Result("not yet", f"During its check, your code {cause}."))
        else:
            raise GraderFailed(f"the lesson's set-up {cause}")

    def _explained(self, name: str) -> Result:
        result = self._results[name]
        if result.verdict != "not tried":
            return Result(result.verdict, _tidy(result.summary), _tidy(result.details), result.mistake)
        for cell in reversed(self.cells):
            if cell.answers(name) and cell in self.grade.faults:
                return Result("not yet", f"Its cell {self.grade.faults[cell]}")
        if other := other_name_for(name, self.cells, self.entry):
            return Result("not yet", f"The notebook defines `{other}`, but the exercise asks for the name `{name}`.")
        return Result("not tried", "The notebook holds no answer to this exercise.")


def _tidy(text: str) -> str:
    """Without the names that differ when a mark is replayed."""
    return without_run_details(re.sub(r"scratch_[0-9a-f]{12}", "scratch", text[:LONGEST_TEXT]))
