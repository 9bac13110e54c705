"""No mutant survives unexplained, and none is told a mistake that it does not have."""

import random

import pytest

from etl_workbook.course import catalog
from etl_workbook.publishing.mutants import equivalents, proving

ENTRIES = catalog.current().entries
SEED, LESSONS_SAMPLED, MUTANTS_SAMPLED = 1, 2, 12


def require_proved(report):
    assert not report.problems, "\n".join([report.summary, *report.problems])


@pytest.mark.opt_in
@pytest.mark.parametrize(
    "entry", [pytest.param(entry, id=entry.slug, marks=pytest.mark.xdist_group(entry.slug)) for entry in ENTRIES]
)
def test_every_mutant(entry):
    [report] = proving.prepare([entry])
    if report.skipped:
        pytest.skip(report.skipped)
    require_proved(proving.prove(report))


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.slug)
def test_each_equivalent_has_a_reason(entry):
    assert set(equivalents.read(entry)) <= set(entry.exercises)


def test_a_sample_of_mutants():
    # Most of a sample's time goes on starting lessons, so it keeps to a few, which need no other program.
    quick = [entry for entry in ENTRIES if not entry.needs]
    chosen = random.Random(SEED).sample(quick, min(LESSONS_SAMPLED, len(quick)))
    exercises = [name for entry in chosen for name in entry.exercises if name.isidentifier()]  # files are slow to run
    reports = [proving.prove(report) for report in proving.prepare(chosen, exercises, MUTANTS_SAMPLED, SEED)]
    for report in reports:
        require_proved(report)
    assert sum(report.counts["mutants"] for report in reports) == MUTANTS_SAMPLED
