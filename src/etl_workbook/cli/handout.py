from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("lessons", nargs=-1)
def command(folder: Path, lessons: tuple[str, ...]) -> None:
    """Make FOLDER a copy for students, with no solutions."""
    from etl_workbook.course import catalog
    from etl_workbook.course.handout import hand_out

    entries = catalog.select(lessons)
    for model in hand_out(folder, entries):
        click.echo(f"{model} is included, because a lesson runs it.")
    count = f"{len(entries)} notebook{'s' * (len(entries) != 1)}"
    click.echo(f"The hand-out is in {folder}, with {count}. Its README tells students how to start.")
