import click


@click.command()
def command() -> None:
    """Stop your private PostgreSQL. Its tables are kept."""
    from etl_workbook import postgres

    stopped = postgres.learner_server().stop()
    click.echo("PostgreSQL has stopped. Your tables are kept." if stopped else "PostgreSQL was not running.")
