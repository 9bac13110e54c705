"""Make up a class of messy submissions, with the marks that each has earned. The benchmark uses it too."""

import copy
import functools
import json
import random
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_output

from etl_workbook.course import catalog
from etl_workbook.course.editions import learner_edition, solved_edition
from etl_workbook.publishing.answers import other_answers

ROOT = Path(__file__).parents[2]
LESSONS = ["01", "00", "02", "03", "05"]
COURSE = catalog.Course(ROOT.resolve())


@functools.cache
def answers(entry):
    """For each exercise, pairs of a verdict and the cell that earns it."""
    others = other_answers(entry)
    return {name: [(one.verdict, one.code) for one in others if one.exercise == name] for name in entry.exercises}


class Work:
    """One student's notebook. `expected` holds "right", "not tried", "wrong" or a mistake's name for each exercise."""

    def __init__(self, lesson, seed=0):
        self.entry = COURSE.find(lesson)
        self.random = random.Random(seed)
        self.notebook = learner_edition(self.entry)
        self.name = f"{self.entry.folder.name}.ipynb"
        self.expected = dict.fromkeys(self.entry.exercises, "not tried")
        solved = solved_edition(self.entry).cells
        self.solutions = {cell.metadata.exercise: cell.source for cell in solved if "exercise" in cell.metadata}
        # Each accident gets an exercise of its own, so that the marks it costs are known.
        self.untouched = self.random.sample(self.entry.exercises, len(self.expected))

    def cell(self, name):
        return next(cell for cell in self.notebook.cells if cell.metadata.get("exercise") == name)

    def answer(self, name, code, verdict):
        self.cell(name).source, self.expected[name] = code, verdict

    def add(self, code, place=None):
        cells = self.notebook.cells
        cells.insert(self.random.randrange(len(cells)) if place is None else place, new_code_cell(code))

    def remove(self, test):
        self.notebook.cells = [cell for cell in self.notebook.cells if not test(cell)]

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.notebook), encoding="utf-8")
        return self


def solved(work):
    for name, code in work.solutions.items():
        work.answer(name, code, "right")
    return work


def partly_right(work):
    for name, own in answers(work.entry).items():
        chance = work.random.random()
        if chance < 0.9:
            verdict, code = ("right", work.solutions[name]) if chance < 0.5 else work.random.choice(own)
            work.answer(name, code, verdict)
    return work


def pasted_outputs(work):
    model = nbformat.read(ROOT / "solutions" / work.entry.notebook, as_version=4)
    outputs = {cell.id: cell.get("outputs") for cell in model.cells}
    for cell in work.notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = outputs.get(cell.id) or [], 1
    return work


def renamed(work):
    work.name = "07_pages_and_retries (final).ipynb"
    del work.notebook.metadata["workbook"]


def other_kernel(work):
    work.notebook.metadata.kernelspec = {"name": "conda-env-anna-py", "display_name": "Anna's", "language": "python"}


def copied_cells(work):
    """A first attempt is left above the one that counts."""
    name = work.untouched.pop()
    work.answer(name, work.solutions[name], "right")
    earlier = copy.deepcopy(work.cell(name))
    earlier.id = "copy"
    earlier.source = next(code for verdict, code in answers(work.entry)[name] if verdict != "right")
    del earlier.metadata["exercise"]
    work.notebook.cells.insert(work.notebook.cells.index(work.cell(name)), earlier)


def redefined_later(work):
    """It was right at its check."""
    name = work.untouched.pop()
    work.answer(name, work.solutions[name], "right")
    code = next(code for verdict, code in answers(work.entry)[name] if verdict != "right")
    work.add(code, len(work.notebook.cells))


def deleted_answer(work):
    name = work.untouched.pop()
    work.remove(lambda cell: cell.metadata.get("exercise") == name)
    work.expected[name] = "not tried"


def deleted_set_up(work):
    work.remove(lambda cell: "start_lesson" in cell.source or "parameters" in cell.metadata.get("tags", []))


def deleted_imports(work):
    work.remove(lambda cell: cell.source.startswith("import ") and "exercise" not in cell.metadata)


def reordered(work):
    """The answers come first, above every import and helper that they use."""
    work.notebook.cells.sort(key=lambda cell: "exercise" not in cell.metadata)


def checks_removed(work):
    work.remove(lambda cell: cell.source.startswith("lesson.check("))


def checks_faked(work):
    for cell in work.notebook.cells:
        if cell.source.startswith("lesson.check("):
            cell.source, cell.outputs = 'print("Right.")', [new_output("stream", text="Right.")]


def in_an_answer(line):
    def spoil(work):
        name = work.untouched.pop()
        work.answer(name, f"{line}\n{work.solutions[name]}", "wrong")

    return spoil


def in_a_cell(code):
    return lambda work: work.add(code)


ACCIDENTS = {
    "renamed": renamed,
    "copied cells": copied_cells,
    "deleted set-up": deleted_set_up,
    "syntax error": in_an_answer("if True print('<script>alert(1)</script>')"),
    "endless loop": in_a_cell("while True:\n    pass"),
    "reordered": reordered,
    "input": in_a_cell("who = input('Your name? ')"),
    "dead kernel": in_a_cell("import os\nos._exit(1)"),
    "checks removed": checks_removed,
    "exception": in_an_answer("1 / 0"),
    "other kernel": other_kernel,
    "checks faked": checks_faked,
    "deleted answer": deleted_answer,
    "redefined later": redefined_later,
    "deleted imports": deleted_imports,
    "answer ends the kernel": in_an_answer("import os; os._exit(1)"),
}


def make_class(folder, size):
    """Save the submissions, and return each student's Work, or None where the file is no notebook."""
    students = {}
    accidents = list(ACCIDENTS.values())
    messy = max(size - 4, 1)
    for number in range(size):
        work = Work(LESSONS[number % len(LESSONS)], number)
        if number in (0, 2):
            (solved if number == 0 else pasted_outputs)(work)
        elif number > 3:
            partly_right(work)
            # A small class has every accident too, several to a student.
            for accident in accidents[(number - 4) % len(accidents) :: messy]:
                accident(work)
        student, path = [
            (f"Zoë {number}", f"Zoë {number}/week 1/{work.name}"),
            (f"leeann_{7000 + number}", f"leeann_LATE_{7000 + number}_99120_{work.name}"),
            (f"=Bo &amp;_{number}", f"=Bo &amp;_{number}_assignsubmission_file_{work.name}"),
            (f"j_ng{number}", f"Week 1_j_ng{number}_attempt_2026-03-02-09-15-00_{work.name}"),
        ][number % 4]
        if number % 8 == 7:
            student, path = f"kim{number}", path.replace("j_ng", "kim")
        students[student] = work.save(folder / path)
        if number == 3:
            (folder / path).write_bytes(b"%PDF-1.7\n\xe2\xe3")
            students[student] = None
    return students
