from pathlib import Path

import click

from etl_workbook.cli.grade import FILE


@click.command()
@click.argument("lesson")
@click.argument("roster", type=FILE)
@click.option("--out", default="seeds.csv", show_default=True, type=click.Path(dir_okay=False, path_type=Path))
def command(lesson: str, roster: Path, out: Path) -> None:
    """Draw a secret seed for each student, for a lesson whose task depends on one."""
    from etl_workbook.course import catalog
    from etl_workbook.grading.drawing import write_seeds

    write_seeds(catalog.current().find(lesson), roster, out)
    click.echo(f"Tell each student their own seed from {out}. Then grade with --student-seeds {out}.")
