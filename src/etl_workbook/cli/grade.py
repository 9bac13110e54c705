import contextlib
import os
import sys
from pathlib import Path

import click

POSITIVE = click.FloatRange(0, 1e6, min_open=True)
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
# More than the cores, because a notebook spends part of its time waiting.
AT_ONCE = min((os.cpu_count() or 1) + 2, 8)

parameter_option = click.option(
    "-p", "--parameter", "given", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter."
)
seeds_option = click.option(
    "--student-seeds", type=FILE, help="A CSV file of student and seed: the `seed` parameter that each was set."
)


@click.command(context_settings={"show_default": True})
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder. Name it again to resume or to regrade.",
)
@click.option("--assignment", type=FILE, help="A TOML file of lessons, points, due date and overrides.")
@click.option("--roster", type=FILE, help="The class list, as your platform exports it.")
@click.option("--student", "only", multiple=True, metavar="NAME", help="Mark only this student, again.")
@click.option(
    "--folders", type=click.Choice(["students", "groups"]), help="What each folder is, where that is unclear."
)
@click.option("--seed", type=click.IntRange(0, 10**9), help="For the checks' inputs. By default, a fresh one.")
@parameter_option
@seeds_option
@click.option("--cell-seconds", type=POSITIVE, default=60, help="How long one of a student's cells may take.")
@click.option("--total-seconds", type=POSITIVE, default=1800, help="How long one submission may take.")
@click.option("--memory-mb", type=click.IntRange(1), default=2000, help="How much memory one submission may use.")
@click.option("--jobs", type=click.IntRange(1, 16), default=AT_ONCE, help="How many submissions run at once.")
@click.option(
    "--isolation",
    type=click.Choice(["full", "user", "none"]),
    default="full",
    envvar="WORKBOOK_ISOLATION",
    help="The least that you accept, where the system has no better. See docs/isolation.md.",
)
@click.option("--gradescope", type=FILE, hidden=True)  # the autograder's submission_metadata.json
def command(
    submissions: Path,
    out: Path,
    assignment: Path | None,
    roster: Path | None,
    only: tuple[str, ...],
    folders: str | None,
    seed: int | None,
    given: tuple[tuple[str, str], ...],
    student_seeds: Path | None,
    cell_seconds: float,
    total_seconds: float,
    memory_mb: int,
    jobs: int,
    isolation: str,
    gradescope: Path | None,
) -> None:
    """Grade a folder or zip of notebooks, or one."""
    from etl_workbook.course import catalog
    from etl_workbook.grading.marking import Settings
    from etl_workbook.grading.round_trip import Options, grade_class

    options = Options(
        seed=seed,
        parameters=dict(given),
        assignment=assignment,
        roster=roster,
        student_seeds=student_seeds,
        folders=folders,
        gradescope=gradescope,
    )
    limits = Settings(0, cell_seconds, total_seconds, memory_mb, jobs, isolation)
    outcome = grade_class(catalog.current(), submissions, out, options, limits, only, _say)

    grades = [mark.grade for mark in outcome.marks if mark.grade.submission.file]
    for grade in grades:
        for note in [grade.status] * (grade.status != "graded") + grade.notes:
            _say(f"{grade.submission.student}: {note}")
    for heading, names in [("Handed in nothing", outcome.missing), ("Not matched to the roster", outcome.unmatched)]:
        if names:
            _say(f"{heading}: {'; '.join(names)}")
    for note in outcome.notes:
        _say(note)
    graded = sum(grade.status == "graded" for grade in grades)
    _say(f"{graded} of {len(grades)} graded, with seed {outcome.seed}. To read: {out / 'index.html'}")


def _say(text: str) -> None:
    """Neither a name that the console cannot show, nor a console that has gone, may stop the grading."""
    encoding = sys.stdout.encoding or "utf-8"
    printable = "".join(letter if letter.isprintable() else "?" for letter in text)
    with contextlib.suppress(OSError):
        click.echo(printable.encode(encoding, "replace").decode(encoding))
