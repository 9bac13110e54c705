"""Find pairs of answers that are alike in ways in which the rest of the class's are not."""

import ast
import itertools
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import solved_edition
from etl_workbook.grading.submissions import Submission

RUN = 6  # tokens in a row, which is what is compared
FEWEST_SHARED = 20  # runs: about three lines
LEAST_ALIKE = 0.7
LARGEST_CIRCLE = 20  # students. What more of them share, or over a third of the class, is usual
LONGEST_ANSWER = 10_000  # characters
Run = tuple[str, ...]


@dataclass(frozen=True)
class Likeness:
    entry: Entry
    exercise: str
    answers: tuple[str, str]
    weight: float  # the runs that they share, each counting for less the more students wrote it


def similar_pairs(submissions: list[Submission]) -> list[tuple[tuple[str, str], list[Likeness]]]:
    """Pairs of students, with the most unusual likeness first. Give one submission for each student and lesson."""
    pairs = defaultdict(list)
    for entry in dict.fromkeys(submission.entry for submission in submissions if submission.entry):
        given = {run for cell in solved_edition(entry).cells if cell.cell_type == "code" for run in _runs(cell.source)}
        for name in entry.exercises:
            answers = {one.student: code for one in submissions if one.entry == entry and (code := _answer(one, name))}
            for (first, second), weight in _alike(answers, given).items():
                pairs[first, second].append(Likeness(entry, name, (answers[first], answers[second]), weight))
    return sorted(pairs.items(), key=lambda pair: -sum(likeness.weight for likeness in pair[1]))


def _answer(submission: Submission, exercise: str) -> str:
    return next((cell.source[:LONGEST_ANSWER] for cell in reversed(submission.cells) if cell.answers(exercise)), "")


def _alike(answers: Mapping[str, str], given: set[Run]) -> dict[tuple[str, str], float]:
    writers = defaultdict(list)
    for student, code in answers.items():
        for run in _runs(code) - given:
            writers[run].append(student)
    most = min(max(len(answers) // 3, 2), LARGEST_CIRCLE)
    unusual = [students for students in writers.values() if len(students) <= most]
    own = Counter(student for students in unusual for student in students)
    shared = defaultdict(list)
    for students in unusual:
        for pair in itertools.combinations(students, 2):
            shared[pair].append(1 / (len(students) - 1))
    return {
        (first, second): sum(weights)
        for (first, second), weights in shared.items()
        if len(weights) >= max(FEWEST_SHARED, LEAST_ALIKE * (own[first] + own[second]) / 2)
    }


def _runs(code: str) -> set[Run]:
    """Without comments, layout or the names of variables, which are the easiest to change."""
    variables = _variables(code)
    words = re.findall(r"\.?\w+|[^\w\s'\"]", re.sub(r"#.*", "", code))
    tokens = ["x" if word in variables else word for word in words]
    return set(zip(*(tokens[start:] for start in range(RUN)), strict=False))


def _variables(code: str) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return assigned | {node.arg for node in nodes if isinstance(node, ast.arg)}
