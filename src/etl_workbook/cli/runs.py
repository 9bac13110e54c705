"""`workbook runs`: the ledger."""

import click

from etl_workbook.cli._listing import echo_table, json_option, last_option, one_line, table_option

COUNTS = ("extracted", "inserted", "updated", "unchanged", "duplicates", "quarantined", "deleted")


@click.command()
@table_option
@last_option
@json_option
def command(table: str, last: int, as_json: bool) -> None:
    """Show the latest loads, newest first.

    They are those of the database that `workbook db url` prints.
    """
    from etl_workbook import postgres
    from etl_workbook.etl import history
    from etl_workbook.etl.values import write_json

    runs = history.runs(postgres.default_url(), table, last)
    if as_json:
        click.echo(write_json(runs))
    elif not runs:
        click.echo(f"The ledger has no runs{f' of {table}' if table else ''}.")
    else:
        echo_table(
            ["run", "started (UTC)", "table", "status", *COUNTS],
            [
                [str(run["id"]), run["started_at"][:19].replace("T", " "), run["table_name"], run["status"]]
                + [run[count] for count in COUNTS]
                for run in runs
            ],
        )
        for run in runs:
            if run["error"]:
                click.echo(f"\nRun {run['id']} failed: {one_line(run['error'])}")
