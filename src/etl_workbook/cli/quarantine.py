"""`workbook quarantine`: the records that loads refused."""

import click

from etl_workbook.cli._listing import LARGEST, echo_table, json_option, last_option, one_line, table_option


@click.command()
@click.argument("run", type=click.IntRange(1, LARGEST), required=False)
@table_option
@last_option
@json_option
def command(run: int | None, table: str, last: int, as_json: bool) -> None:
    """Show the refused records, newest first.

    RUN is a number from `workbook runs`. A record is kept once, under the first run that met it.
    """
    from etl_workbook import postgres
    from etl_workbook.etl import history
    from etl_workbook.etl.values import write_json

    found = history.quarantined(postgres.default_url(), table, run or 0, min(last + 1, LARGEST))
    records = found[:last]
    if as_json:
        click.echo(write_json(records))
    elif not records:
        which = (f" of {table}" if table else "") + (f" that run {run} was the first to meet" if run else "")
        click.echo(f"The quarantine has no records{which}.")
    else:
        echo_table(
            ["run", "table", "reason", "record"],
            [
                [str(r["run_id"]), r["table_name"], one_line(r["reason"], 80), one_line(write_json(r["original"]), 80)]
                for r in records
            ],
        )
    if len(found) > last:
        click.echo(f"There are more than these {last:,}. To see them, give a larger --last.", err=True)
