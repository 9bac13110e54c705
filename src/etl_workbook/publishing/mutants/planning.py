"""Choose what to try: the mutants of each right answer, and the listed wrong answers to compare them with."""

import ast
import contextlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from etl_workbook.course import markers
from etl_workbook.course.catalog import Entry
from etl_workbook.course.source import SourceCell
from etl_workbook.publishing.answers import Answer, other_answers
from etl_workbook.publishing.mutants.cache import key_of, surroundings
from etl_workbook.publishing.mutants.making import Mutant, mutants_of


@dataclass(frozen=True)
class Try:
    answer: Answer  # a listed wrong answer, or the right one that was damaged
    mutant: Mutant | None
    line: int  # in the answer's file
    setup: tuple[str, ...]  # the earlier answers, whose names this one may use
    right: str  # code that must pass after the same set-up
    key: str

    @property
    def code(self) -> str:
        return self.mutant.code if self.mutant else self.answer.code


def plan(entry: Entry, exercises: Sequence[str]) -> list[Try]:
    """In the order of `workbook verify`: an exercise's listed answers, and then its solution."""
    others, setup, tries = other_answers(entry), tuple[str, ...](), list[Try]()
    for cell in (cell for cell in entry.cells if cell.exercise):
        solution = Answer(cell.exercise, "right", markers.solved(cell), entry.source, cell.line)
        around, made = surroundings(entry, cell.exercise), set[str]()
        for answer in [*(answer for answer in others if answer.exercise == cell.exercise), solution]:
            right = answer.code if answer.verdict == "right" else solution.code
            for mutant, line in _variants(answer, cell, answer is solution) if cell.exercise in exercises else ():
                if (key := key_of(around, setup, mutant.code if mutant else answer.code)) not in made or not mutant:
                    made.add(key)
                    tries.append(Try(answer, mutant, line, setup, right, key))
            if answer is solution or len(_statements(answer)) > 1:  # a lone definition is replaced by the next
                setup += (answer.code,)
    return tries


def sample(tries: Sequence[Try], size: int, seed: int) -> list[Try]:
    """Some of the mutants, with every listed answer. Those are run only if a mutant draws their mistake."""
    mutants = [one for one in tries if one.mutant]
    chosen = set(random.Random(seed).sample(mutants, min(size, len(mutants))))
    return [one for one in tries if one in chosen or not one.mutant]


def solution_lines(cell: SourceCell) -> Iterator[tuple[int, str, bool]]:
    """Each line of the solved cell: its number in lesson.py, its text, and whether learners must write it."""
    is_inside = False
    for number, line in enumerate(cell.text.split("\n"), start=cell.line):
        if markers.MARKER.fullmatch(line):
            is_inside = not is_inside
        else:
            yield number, line, is_inside


def _variants(answer: Answer, cell: SourceCell, is_solution: bool) -> list[tuple[Mutant | None, int]]:
    if answer.verdict != "right":
        return [(None, answer.line)]
    solved = list(solution_lines(cell))
    if is_solution:
        given = [place for place, (_, _, is_inside) in enumerate(solved) if not is_inside]
        return [(mutant, solved[mutant.line][0]) for mutant in mutants_of(answer.code, given)]
    scaffolding = {line for _, line, is_inside in solved if not is_inside}
    given = [place for place, line in enumerate(answer.code.split("\n")) if line in scaffolding]
    given += _unused_helpers(answer)
    first = answer.line + (not answer.code.startswith("%%writefile"))  # that line is not in answers.py
    return [(mutant, first + mutant.line) for mutant in mutants_of(answer.code, given)]


def _unused_helpers(answer: Answer) -> list[int]:
    """The lines of functions that are there only for later answers."""
    statements = _statements(answer)
    unused = {one.name: one for one in statements if isinstance(one, ast.FunctionDef) and one.name != answer.exercise}
    used = [one for one in statements if one not in unused.values()]
    while used:
        names = {node.id for node in ast.walk(used.pop()) if isinstance(node, ast.Name)}
        used += [unused.pop(name) for name in names & unused.keys()]
    return [line for one in unused.values() for line in range(one.lineno - 1, one.end_lineno or 0)]


def _statements(answer: Answer) -> list[ast.stmt]:
    with contextlib.suppress(SyntaxError):  # a file, or a cell of SQL
        return ast.parse(answer.code).body
    return []
