from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Lay out a fresh copy of the notebooks, data and docs in FOLDER."""
    from etl_workbook.course.fresh_copy import lay_out

    lay_out(folder)
    click.echo(f"The workbook is in {folder}. Go there and run `workbook lab`.")
