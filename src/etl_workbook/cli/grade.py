import os
from pathlib import Path

import click

POSITIVE = click.FloatRange(0, 1e6, min_open=True)
# More than the cores, because a notebook spends part of its time waiting.
AT_ONCE = min((os.cpu_count() or 1) + 2, 8)


@click.command(context_settings={"show_default": True})
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new or empty folder.")
@click.option("--seed", type=click.IntRange(0, 10**9), help="For the checks' inputs. By default, a fresh one.")
@click.option("-p", "--parameter", "given", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter.")
@click.option(
    "--student-seeds",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file of student and seed: the `seed` parameter that each was set.",
)
@click.option(
    "--folders", type=click.Choice(["students", "groups"]), help="What each folder is, where that is unclear."
)
@click.option("--cell-seconds", type=POSITIVE, default=60, help="How long one of a student's cells may take.")
@click.option("--total-seconds", type=POSITIVE, default=1800, help="How long one submission may take.")
@click.option("--memory-mb", type=click.IntRange(1), default=2000, help="How much memory one submission may use.")
@click.option("--jobs", type=click.IntRange(1, 16), default=AT_ONCE, help="How many submissions run at once.")
def command(
    submissions: Path,
    out: Path,
    seed: int | None,
    given: tuple[tuple[str, str], ...],
    student_seeds: Path | None,
    folders: str | None,
    cell_seconds: float,
    total_seconds: float,
    memory_mb: int,
    jobs: int,
) -> None:
    """Grade a folder of notebooks, or one. This runs the students' code as you."""
    import secrets

    from etl_workbook.course import catalog
    from etl_workbook.files import require_empty
    from etl_workbook.grading.batch import grade_all
    from etl_workbook.grading.marking import Grade, Settings
    from etl_workbook.grading.reports import write_reports

    def say(text: str) -> None:
        click.echo("".join(letter if letter.isprintable() else "?" for letter in text))

    def report(grade: Grade) -> None:
        score = "-" if grade.score is None else f"{grade.score}/{grade.max_score}"
        say(f"{score:>5}  {grade.submission.file}" + f"  ({grade.status})" * (grade.status != "graded"))

    course = catalog.current()
    require_empty(out)
    out.mkdir(parents=True, exist_ok=True)  # so that a folder we cannot write to is found before the work, not after
    seed = secrets.randbelow(10**6) + 1 if seed is None else seed  # never 0, which the notebooks' own checks use
    settings = Settings(seed, cell_seconds, total_seconds, memory_mb, jobs)
    grades = grade_all(course, submissions, settings, dict(given), student_seeds, report, folders)
    write_reports(course, grades, settings, out)
    for note in dict.fromkeys(note for grade in grades for note in grade.notes):
        say(note)
    graded = sum(grade.status == "graded" for grade in grades)
    click.echo(f"{graded} of {len(grades)} graded, with seed {seed}. To read: {out / 'index.html'}")
