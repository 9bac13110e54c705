"""Read a lesson's answers.py: other people's answers, one a cell, each headed `# %% EXERCISE: VERDICT`."""

import re
from dataclasses import dataclass
from pathlib import Path

from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Entry
from etl_workbook.course.judging import graded_exercises
from etl_workbook.course.source import code_of, read_blocks


@dataclass(frozen=True)
class Answer:
    exercise: str
    verdict: str  # "right", the name of a mistake, "wrong" for one that has no name, or "not tried"
    code: str
    path: Path
    line: int


def other_answers(entry: Entry) -> list[Answer]:
    path, exercises = entry.folder / "answers.py", graded_exercises(entry)
    answers = []
    for block in read_blocks(path) if path.exists() else []:
        header = re.fullmatch(r"([^\s:]+)\s*:\s*(\w+)", block.header)
        if not header:
            raise MistakeInFile(
                path, block.line, "Head each answer with its exercise and verdict: `# %% total: right`."
            )
        name, verdict = header.groups()
        if name not in exercises:
            raise MistakeInFile(path, block.line, f"There is no exercise {name}. Choose from: {', '.join(exercises)}.")
        if verdict not in (verdicts := ["right", "wrong", *exercises[name].mistakes]):
            raise MistakeInFile(
                path, block.line, f"{name} has no verdict {verdict}. Choose from: {', '.join(verdicts)}."
            )
        code = code_of(block.lines)
        if exercises[name].is_file and not code.startswith("%%writefile"):
            code = f"%%writefile {name}\n{code}"
        answers.append(Answer(name, verdict, code, path, block.line))
    return answers
