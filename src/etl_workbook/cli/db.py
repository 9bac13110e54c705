import click


@click.group()
def command() -> None:
    """Reach your PostgreSQL from other programs."""


@command.command()
@click.argument("lesson", required=False)
def url(lesson: str | None) -> None:
    """Print the URL of a lesson's database, or of the one that `ingest` fills.

    Starts the server if need be. The URL holds your password.
    """
    from etl_workbook import postgres
    from etl_workbook.course import catalog, workspace

    entry = catalog.current().find(lesson) if lesson else None
    server = postgres.default_url()
    name = workspace.database_name(server, entry, entry.slug) if entry else None
    click.echo(postgres.create_database(server, name) if name else server)
