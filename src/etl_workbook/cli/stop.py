import click


@click.command()
def command() -> None:
    """Stop your Airflow and your private PostgreSQL. Tables are kept."""
    from etl_workbook import postgres
    from etl_workbook.scheduler.airflow_processes import AirflowProcesses

    if AirflowProcesses().stop():  # first, because it records its runs in PostgreSQL
        click.echo("Airflow has stopped.")
    stopped = postgres.learner_server().stop()
    click.echo("PostgreSQL has stopped. Your tables are kept." if stopped else "PostgreSQL was not running.")
