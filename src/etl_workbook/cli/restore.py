import click


@click.command()
@click.argument("backup", required=False)
def command(backup: str | None) -> None:
    """List what `reset` and `update` set aside, or bring one back.

    BACKUP is a name from the list. A lesson, or the word update, means the latest such backup.
    """
    from etl_workbook.course import backups, catalog

    course, root = catalog.current(), catalog.learners_folder()
    if backup:
        from etl_workbook.course.reset import restore

        for line in restore(course, root, backup):
            click.echo(line)
        return
    listed = backups.listed(course, root)
    for one in listed:
        click.echo(f"{one.folder.name:30}{one.made:%Y-%m-%d %H:%M}  {one.description}")
    click.echo("To bring one back, run `workbook restore NAME`." if listed else "Nothing has been set aside.")
