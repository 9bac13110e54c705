from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--empty", is_flag=True, help="Start a course of your own, with none of these lessons.")
def command(folder: Path, empty: bool) -> None:
    """Lay out a fresh copy of the course in FOLDER."""
    from etl_workbook.publishing.fresh_copy import lay_out, lay_out_empty

    if empty:
        lay_out_empty(folder)
        click.echo(f"Your course is in {folder}. Go there and run `workbook add 01_name`.")
    else:
        lay_out(folder)
        click.echo(f"The workbook is in {folder}. Go there, and run `workbook lab`, or `workbook add` for a lesson.")
