import click


@click.command()
@click.argument("lesson")
def command(lesson: str) -> None:
    """Start a lesson afresh, keeping a backup of your work."""
    from etl_workbook.course import catalog, reset

    for line in reset.reset(catalog.current().find(lesson), catalog.learners_folder()):
        click.echo(line)
