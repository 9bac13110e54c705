from pathlib import Path

import click

from etl_workbook.cli.grade import FILE, parameter_option, seeds_option


@click.command()
@click.argument("assignment", type=FILE)
@click.option("--out", default="autograder.zip", show_default=True, type=click.Path(dir_okay=False, path_type=Path))
@parameter_option
@seeds_option
def command(assignment: Path, out: Path, given: tuple[tuple[str, str], ...], student_seeds: Path | None) -> None:
    """Write a Gradescope autograder for an assignment file."""
    from etl_workbook.course import catalog
    from etl_workbook.grading.gradescope import write_autograder

    write_autograder(catalog.current(), out, assignment, dict(given), student_seeds)
    click.echo(
        f"Upload {out} to Gradescope, under Configure Autograder. It holds your solutions: keep it from students."
    )
