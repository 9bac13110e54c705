"""Read the results: survivors, diagnoses that are not proved, and feedback that shows the solution."""

import itertools
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from etl_workbook.course import markers
from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Entry
from etl_workbook.publishing.mutants.making import short_hash, squeezed
from etl_workbook.publishing.mutants.planning import Try, solution_lines
from etl_workbook.publishing.mutants.watching import Seen

SHORTEST_SECRET = 20  # a shorter line, such as `seen = set()`, gives nothing away
Results = Mapping[Try, list[Seen]]


@dataclass(frozen=True)
class Finding:
    kind: str  # "survivor", "diagnosis" or "leak"
    exercise: str
    name: str  # under which equivalents.toml can explain it; empty if nothing can
    text: str


def findings(entry: Entry, results: Results) -> Iterator[Finding]:
    for one, seen in results.items():
        exercise, verdict = one.answer.exercise, seen[0].verdict
        if not one.mutant:
            if other := next((each.verdict for each in seen if each.verdict != one.answer.verdict), None):
                text = _at(one, f"This answer should be `{one.answer.verdict}`, and is `{other}`.")
                yield Finding("diagnosis", exercise, "", text)
        elif verdict == "right":
            yield Finding("survivor", exercise, one.mutant.name, _at(one, "This mutant passes."))
        elif verdict != "wrong" and (doubt := _doubt(one, results)):
            text = _at(one, f"This mutant is told `{verdict}`, but {doubt}")
            yield Finding("diagnosis", exercise, f"{one.mutant.name} is {verdict}", text)
    yield from _leaks(entry, results)


def _doubt(one: Try, results: Results) -> str:
    """Nothing, if a listed answer with that mistake does just the same at every step, on every seed."""
    label, own = (one.answer.exercise, results[one][0].verdict), _steps(results[one])
    doubts = []
    for listed in (other for other in results if (other.answer.exercise, other.answer.verdict) == label):
        pairs = itertools.zip_longest(own, _steps(results[listed]), fillvalue=("the check has ended", ""))
        differences = [(mine, its) for mine, its in pairs if mine[0] != its[0]]
        if not differences:
            return ""
        (mine, place), (its, its_place) = differences[0]
        shared = max(0, len(os.path.commonprefix([mine, its])) - 40)
        text = f"the check can tell it from that answer on line {listed.line} of answers.py."
        text += f"\n    at:          {place or its_place}"
        text += f"\n    the mutant:  {mine[shared:][:120]}\n    that answer: {its[shared:][:120]}"
        doubts.append((len(differences), text))
    return min(doubts)[1] if doubts else "answers.py has no answer with that mistake."


def _steps(seen: list[Seen]) -> list[tuple[str, str]]:
    """What happened at each step, and the check's line there."""
    return [step.partition("\n")[::2] for each in seen for step in each.steps or [each.verdict]]


def _leaks(entry: Entry, results: Results) -> Iterator[Finding]:
    public = squeezed(" ".join(map(markers.blanked, entry.cells)))
    for cell in entry.cells:
        for number, line, _ in solution_lines(cell) if cell.exercise else ():
            secret = squeezed(line).removeprefix("return ").rstrip(",:")
            if len(secret) < SHORTEST_SECRET or secret in public:
                continue
            for one, seen in results.items():
                # A traceback shows the answer's own lines, which is no leak.
                shown = seen[0].summary + ("" if secret in squeezed(one.code) else f" {seen[0].details}")
                if one.answer.exercise == cell.exercise and secret in squeezed(shown):
                    problem = f"The feedback for `{seen[0].verdict}` prints this line of the solution.\n    {secret}"
                    text = str(MistakeInFile(entry.source, number, problem))
                    yield Finding("leak", cell.exercise, f"{short_hash(secret)} shown in feedback", text)
                    break


def _at(one: Try, problem: str) -> str:
    first, *rest = problem.split("\n")
    change = [f"    - {one.mutant.before[:200]}", f"    + {one.mutant.after[:200]}"] if one.mutant else []
    return str(MistakeInFile(one.answer.path, one.line, "\n".join([first, *change, *rest])))
