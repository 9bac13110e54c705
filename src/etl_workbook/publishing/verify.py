"""Prove a lesson in a real kernel: each blank fails, each right answer passes, and each mistake is recognised."""

import itertools
from dataclasses import dataclass, field
from typing import Any

from nbformat.v4 import new_code_cell

from etl_workbook.course import lesson_code, markers
from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition
from etl_workbook.course.judging import CHECK_MODULES
from etl_workbook.course.source import line_of
from etl_workbook.publishing.answers import Answer, other_answers
from etl_workbook.publishing.execution import execute
from etl_workbook.publishing.soundness import describe_failure, require_sound

JUDGE = """
from etl_workbook.course.judging import judge as _judge
_result, _crash = _judge(lesson, globals(), {name!r}, {seed})
display({{"application/json": vars(_result) | {{"crash": _crash}}}}, raw=True)
"""


@dataclass
class Proof:
    entry: Entry
    answers: list[Answer]
    problems: list[str] = field(default_factory=list)
    skipped: str = ""

    @property
    def summary(self) -> str:
        return f"exercises: {len(self.entry.exercises)}, answers tried: {len(self.answers)}"


def prepare(entry: Entry) -> Proof:
    """What is to be proved. A mistake that shows without running anything is raised here."""
    require_sound(entry)
    if not entry.has_solutions:
        return Proof(entry, [], skipped="This copy holds no solutions.")
    others, cells = other_answers(entry), [cell for cell in entry.cells if cell.exercise]
    # The blanks are tried after the whole blank notebook has run, so a later cell that gives an answer away shows.
    answers = [Answer(cell.exercise, "not tried", "", entry.source, cell.line) for cell in cells]
    for cell in cells:
        answers += [answer for answer in others if answer.exercise == cell.exercise]
        answers.append(Answer(cell.exercise, "right", markers.solved(cell), entry.source, cell.line))
    return Proof(entry, answers, _unproved_mistakes(entry, others), lesson_code.obstacle(entry) or "")


def prove(proof: Proof, first_seed: int = 1) -> Proof:
    """Learners' checks all use seed 0. From any other first seed, each answer gets a seed of its own."""
    if proof.skipped:
        return proof
    seeds = itertools.count(first_seed, 1 if first_seed else 0)
    tries = [
        (answer, new_code_cell(answer.code), new_code_cell(JUDGE.format(name=answer.exercise, seed=next(seeds))))
        for answer in proof.answers
    ]
    notebook = learner_edition(proof.entry)
    notebook.cells += [cell for _, code, check in tries for cell in (code, check)]
    notebook, failure = execute(notebook, {"database": ""})
    outputs = {cell.id: cell.get("outputs", []) for cell in notebook.cells}
    for answer, code, check in tries:
        if results := [output.data["application/json"] for output in outputs[check.id] if "data" in output]:
            proof.problems += _surprises(proof.entry, answer, results[-1])
        elif any(output.output_type == "error" for output in outputs[code.id] + outputs[check.id]):
            problem = f"This answer cannot be tried. Fix it.\n{failure.partition(chr(10))[2]}"
            proof.problems.append(str(MistakeInFile(answer.path, answer.line, problem)))
            return proof
    if failure:
        proof.problems.append(describe_failure(proof.entry, notebook, failure))
    proof.problems = list(dict.fromkeys(proof.problems))
    return proof


def _unproved_mistakes(entry: Entry, others: list[Answer]) -> list[str]:
    shown = {(answer.exercise, answer.verdict) for answer in others}
    problems = []
    for module in CHECK_MODULES:
        for name, exercise in lesson_code.exercises_of(entry, module).items():
            for mistake in (mistake for mistake in exercise.mistakes if (name, mistake) not in shown):
                path = entry.folder / f"{module}.py"
                cure = f"Add one to answers.py, headed `# %% {name}: {mistake}`."
                problem = f"No answer shows that the mistake {mistake} is recognised. {cure}"
                problems.append(str(MistakeInFile(path, line_of(path, mistake), problem)))
    return problems


def _places_of_checks(entry: Entry, name: str) -> str:
    paths = [
        entry.folder / f"{module}.py" for module in CHECK_MODULES if name in lesson_code.exercises_of(entry, module)
    ]
    return " or ".join(f"{path.name}, line {line_of(path, name)}" for path in paths)


def _surprises(entry: Entry, answer: Answer, result: dict[str, Any]) -> list[str]:
    got = result["mistake"] or result["verdict"].replace("not yet", "wrong")
    # A blank that holds some starting code is wrong rather than not tried, which serves as well.
    if got == answer.verdict or (answer.verdict == "not tried" and got != "right"):
        return []
    if result["crash"]:
        return [result["crash"]]
    if answer.verdict == "not tried":
        problem = (
            f"{answer.exercise} passes while it is blank. Strengthen its check, or rename what defines it elsewhere."
        )
    elif got == "right":
        problem = f"This wrong answer to {answer.exercise} passes. Add an input to the check on which it fails."
    else:
        problem = f"This answer to {answer.exercise} should be `{answer.verdict}`, and is `{got}`."
        problem += f" Fix it, or its check: {_places_of_checks(entry, answer.exercise)}."
        problem += f"\n{result['summary']}\n{result['details']}".rstrip().replace("\n", "\n    ")
    return [str(MistakeInFile(answer.path, answer.line, problem))]
