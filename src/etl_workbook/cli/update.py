from pathlib import Path

import click


@click.command()
@click.argument("source", required=False, type=click.Path(exists=True, path_type=Path))
def command(source: Path | None) -> None:
    """Bring in new lessons and corrections, keeping your work.

    Run it in your own folder. SOURCE is a newer copy, hand-out or zip. Without one, a clone takes its remote,
    and a copy takes the installed workbook.
    """
    from etl_workbook.course import catalog
    from etl_workbook.course.update import update

    for line in update(catalog.learners_folder(fall_back=False), source):
        click.echo(line)
