from pathlib import Path

import click


@click.command()
@click.argument("target", type=click.Path(path_type=Path))
@click.argument("lessons", nargs=-1)
def command(target: Path, lessons: tuple[str, ...]) -> None:
    """Make a copy for students, with no solutions.

    TARGET is a new folder, or a name that ends in .zip.
    """
    from etl_workbook.course import catalog
    from etl_workbook.publishing.handout import hand_out

    entries = catalog.current().select(lessons)
    hand_out(target, entries)
    for name in dict.fromkeys(name for entry in entries for name in entry.listing.files):
        click.echo(f"{name} is included, because course.toml says that a lesson uses it.")
    count = f"{len(entries)} notebook{'s' * (len(entries) != 1)}"
    click.echo(f"The hand-out is in {target}, with {count}. Its README tells students how to start.")
