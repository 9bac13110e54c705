"""`workbook airflow`: Airflow's scheduler and UI, or one `airflow` command in the same home."""

import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path

import click

from etl_workbook import services


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 is any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Change it only inside a container.")
@click.option(
    "--source",
    type=click.Choice(["practice", "live"], case_sensitive=False),
    default="practice",
    help="The practice API (the default) or the real services.",
)
@click.option(
    "--dags",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Serve the DAGs of your own project, in place of the course's.",
)
@click.option("--fail", type=click.Choice(list(services.PATHS)), help="This practice service answers with status 503.")
@click.option("--times", type=click.IntRange(1), help="With --fail, only this many requests fail.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(
    port: int,
    host: str,
    source: str,
    dags: Path | None,
    fail: str | None,
    times: int | None,
    arguments: tuple[str, ...],
) -> None:
    """Run Airflow's scheduler and UI until Ctrl-C.

    With ARGUMENTS, run that `airflow` command instead, as in `workbook airflow dags test daily_etl_pipeline`.
    """
    from etl_workbook import postgres
    from etl_workbook.course import catalog
    from etl_workbook.course.state import files_folder
    from etl_workbook.practice_api import PracticeApi
    from etl_workbook.scheduler.environment import require_airflow, supplied, url_variables
    from etl_workbook.scheduler.server import USER, AirflowServer

    if (times and not fail) or (fail and source == "live"):
        raise click.UsageError("--times needs --fail, and --fail needs the practice API.")
    require_airflow()
    database = nullcontext(postgres.default_url()) if arguments else postgres.short_lived_url()
    with PracticeApi() as api, database as database_url:
        if fail:
            api.fail(503, times=times, service=fail)
        urls = url_variables(services.LIVE.__getitem__ if source == "live" else api.url)
        lessons = [entry for entry in catalog.current().entries if "airflow" in entry.needs]
        folders = {entry.slug: files_folder(entry.course_id) / entry.slug for entry in lessons}
        server = AirflowServer(database_url, supplied(database_url), dag_folders=folders, project=dags, defaults=urls)
        if arguments:
            sys.exit(server.command(*arguments))
        click.echo("Starting Airflow. This can take a minute.")
        with suppress(KeyboardInterrupt), server.running(port, host):
            # Output that is not a terminal is usually someone's log.
            password = server.password if sys.stdout.isatty() else f"in {server.password_file}"
            click.echo(f"Airflow is at {server.url}\nUser: {USER}\nPassword: {password}")
            click.echo(f"Data: {'the live APIs' if source == 'live' else 'the practice API, on this computer'}.")
            for name in server.replaced_defaults():
                click.echo(f"You have set the variable {name}, so the DAGs read that address instead.")
            click.echo("Tables go to the database that `workbook db url` prints.")
            click.echo("A new DAG is paused until you switch it on. Press Ctrl-C to stop.")
            while server.processes.are_running():
                time.sleep(1)
    click.echo("Airflow has stopped.")
