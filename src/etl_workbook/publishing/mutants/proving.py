"""Try a lesson's mutants in one kernel, and report what its author has yet to fix or explain."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from nbformat.v4 import new_code_cell

from etl_workbook.course import lesson_code
from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition
from etl_workbook.publishing.execution import execute
from etl_workbook.publishing.mutants import equivalents, planning
from etl_workbook.publishing.mutants.cache import cache_of
from etl_workbook.publishing.mutants.findings import Finding, findings
from etl_workbook.publishing.mutants.planning import Try
from etl_workbook.publishing.soundness import require_sound

BATCH = 30  # answers in one cell. An interrupted run loses at most these
CELL = "from etl_workbook.publishing.mutants.kernel import try_batch as _try_batch\n_try_batch(lesson, {batch!r})"


@dataclass
class Report:
    entry: Entry
    exercises: Sequence[str]
    tries: list[Try] = field(default_factory=list)
    reasons: dict[str, dict[str, str]] = field(default_factory=dict)
    is_sample: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    skipped: str = ""

    @property
    def summary(self) -> str:
        return ", ".join(f"{name}: {count}" for name, count in self.counts.items())


def prepare(entries: Sequence[Entry], exercises: Sequence[str] = (), sample: int = 0, seed: int = 1) -> list[Report]:
    """What is to be tried. A sample is of all the lessons together."""
    reports = []
    for entry in entries:
        require_sound(entry)
        report = Report(entry, [name for name in entry.exercises if name in exercises or not exercises])
        report.skipped = (lesson_code.obstacle(entry) or "") if entry.has_solutions else "This copy holds no solutions."
        if not report.skipped:
            report.reasons, report.tries = equivalents.read(entry), planning.plan(entry, report.exercises)
        reports.append(report)
    if sample:
        chosen = set(planning.sample([one for report in reports for one in report.tries], sample, seed))
        for report in reports:
            sampled = {one.answer.exercise for one in report.tries if one.mutant and one in chosen}
            report.tries = [one for one in report.tries if one in chosen and one.answer.exercise in sampled]
            report.is_sample = True
    return reports


def prove(report: Report) -> Report:
    if report.skipped:
        return report
    started, cache = time.monotonic(), cache_of(report.entry)
    waiting = [one for one in report.tries if not cache.get(one.key)]
    if failure := _run(report, waiting) if waiting else "":
        report.problems.append(f"The run stopped at {failure}")
        return report
    results = {one: seen for one in report.tries if (seen := cache.get(one.key))}
    found = list(findings(report.entry, results))
    unexplained = [one for one in found if one.name not in report.reasons.get(one.exercise, {})]
    kinds, verdicts = (
        Counter(one.kind for one in unexplained),
        [results[one][0].verdict for one in results if one.mutant],
    )
    report.counts.update(
        {
            "mutants": len(verdicts),
            "killed": len(verdicts) - verdicts.count("right"),
            "equivalent": verdicts.count("right") - kinds["survivor"],
            "survived": kinds["survivor"],
            "doubtful diagnoses": kinds["diagnosis"],
            "leaks": kinds["leak"],
            "answers run": sum(one in results for one in waiting),
            "seconds": round(time.monotonic() - started),
        }
    )
    for exercise in report.exercises:
        report.problems += _described(exercise, [one for one in unexplained if one.exercise == exercise])
    report.problems += [] if report.is_sample else _stale(report, found)
    return report


def _run(report: Report, tries: list[Try]) -> str:
    """In a sample, a listed answer is run after the mutants, and only if one of them was told its mistake."""
    notebook, folder = learner_edition(report.entry), str(cache_of(report.entry).folder)
    groups: dict[tuple[bool, str, tuple[str, ...]], list[Try]] = {}
    for one in sorted(tries, key=lambda one: not one.mutant):
        groups.setdefault((report.is_sample and not one.mutant, one.answer.exercise, one.setup), []).append(one)
    for (is_optional, exercise, setup), group in groups.items():
        sampled = [one.key for one in report.tries if is_optional and one.mutant and one.answer.exercise == exercise]
        work = {"exercise": exercise, "setup": setup, "right": group[0].right, "cache": folder, "sampled": sampled}
        codes = [(one.key, one.code, one.answer.verdict if is_optional else "") for one in group]
        for start in range(0, len(codes), BATCH):
            batch = json.dumps(work | {"codes": codes[start : start + BATCH]})
            notebook.cells.append(new_code_cell(CELL.format(batch=batch)))
    return execute(notebook, {"database": ""})[1]


def _described(exercise: str, found: list[Finding]) -> list[str]:
    if not found:
        return []
    advice = (
        f"Fix the check of {exercise}, or give reasons in {equivalents.FILE}, under {equivalents.heading(exercise)}:"
    )
    lines = dict.fromkeys(f"    {equivalents.line_to_paste(one.name)}" for one in found if one.name)
    texts = [one.text + (f"\n    named {one.name.split()[0]}" if one.name else "") for one in found]
    return [*texts, "\n".join([advice, *lines]) + "\n"] if lines else texts


def _stale(report: Report, found: list[Finding]) -> list[str]:
    needed = {(one.exercise, one.name) for one in found}
    problem = "This entry explains nothing now: its line was edited, or the check has improved. Remove it."
    return [
        str(equivalents.mistake_at(report.entry, name, problem))
        for exercise in report.exercises
        for name in report.reasons.get(exercise, {})
        if (exercise, name) not in needed
    ]
