"""The two lines that enclose a solution. Whatever cannot be read with certainty is refused, and never published."""

import re
from pathlib import Path

from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.source import SourceCell

MARKER = re.compile(r"\s*(?:#|--)[#\s-]*(BEGIN|END)[\s_-]*SOLUTIONS?[\s#:.-]*", re.IGNORECASE)
NEAR_MARKER = re.compile(r"(BEGIN|START|END)\W*SOL|SOLUTION\W*(BEGIN|START|END)|(?i:#\W*(begin|end)[\W_]*solu)")
BLANK = re.compile(r"your (code|SQL) here")


def require_pairs(path: Path, cell: SourceCell) -> None:
    opened_at = 0
    for number, line in enumerate(cell.text.split("\n"), start=cell.line):
        word = _word(line)
        if not word and NEAR_MARKER.search(line):
            cure = "Write `### BEGIN SOLUTION` or `### END SOLUTION` on a line of its own."
            raise MistakeInFile(path, number, f"This looks like a solution's marker, but is not one. {cure}")
        if word == "END" and not opened_at:
            raise MistakeInFile(path, number, "This solution has no beginning. Add `### BEGIN SOLUTION` above it.")
        if word == "BEGIN" and opened_at:
            break
        if word:
            opened_at = number if word == "BEGIN" else 0
    if opened_at:
        raise MistakeInFile(path, opened_at, "This solution has no end. Add `### END SOLUTION` in the same cell.")
    if cell.exercise and not has_solution(cell) and not BLANK.search(cell.text):
        cure = "Put it between `### BEGIN SOLUTION` and `### END SOLUTION`."
        raise MistakeInFile(path, cell.line, f"Learners would see the answer to {cell.exercise}. {cure}")


def has_solution(cell: SourceCell) -> bool:
    return any(map(_word, cell.text.split("\n")))


def solved(cell: SourceCell) -> str:
    return "\n".join(line for line in cell.text.split("\n") if not _word(line)).rstrip()


def blanked(cell: SourceCell) -> str:
    kept: list[str] = []
    solution: list[str] | None = None
    for line in cell.text.split("\n"):
        if _word(line) == "BEGIN":
            solution = []
        elif solution is None:
            kept.append(line)
        elif _word(line) == "END":
            kept.append(_placeholder(cell, solution))
            solution = None
        else:
            solution.append(line)
    return "\n".join(kept)


def _word(line: str) -> str:
    marker = MARKER.fullmatch(line)
    return marker[1].upper() if marker else ""


def _placeholder(cell: SourceCell, solution: list[str]) -> str:
    if cell.kind == "markdown":
        return "*Your answer here.*"
    if cell.text.startswith("%%sql") or cell.exercise.endswith(".sql"):
        return "-- your SQL here"
    if cell.exercise.endswith((".yml", ".yaml")):
        return "# your code here"
    first = next((line for line in solution if line.strip() and not line.lstrip().startswith("#")), "")
    indent = first[: len(first) - len(first.lstrip())]
    # Where the answer is a variable, its name stays.
    assigned = any(re.match(rf"{re.escape(cell.exercise)}\s*=", line) for line in solution if cell.exercise)
    return f"{indent}{f'{cell.exercise} = ' if assigned else ''}...  # your code here"
