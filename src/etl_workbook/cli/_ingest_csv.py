from pathlib import Path
from typing import Any

import click

from etl_workbook.cli._csv_options import csv_options


@click.command("csv")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--table", required=True, metavar="[SCHEMA.]NAME", help="Created if it does not exist.")
@click.option("--key", multiple=True, metavar="COLUMN", help="Update the rows that match on this. Can be repeated.")
@click.option("--keep-last", is_flag=True, help="Of rows that share a key and differ, keep the last.")
@click.option("--append", is_flag=True, help="Add every row, even if this file was loaded before.")
@click.option("--replace", is_flag=True, help="Swap the table's rows for the file's.")
@click.option("--text", multiple=True, metavar="COLUMN", help="Keep this column as written. Can be repeated.")
@click.option("--null", multiple=True, metavar="VALUE", help="A value that means missing, such as NA. Can be repeated.")
@click.option("--allow-shrink", is_flag=True, help="Let a column that is empty in the file blank the table's values.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, which settles 1.234 and 1,234.")
@click.option("--skip-doubtful", is_flag=True, help="Leave out every row that looks like a total, a header or a note.")
@csv_options
def command(file: Path, table: str, **settings: Any) -> None:
    """Load a CSV file of your own into a table."""
    from dataclasses import fields

    from etl_workbook import postgres
    from etl_workbook.etl.csv import CsvOptions
    from etl_workbook.pipelines.csv_file import ingest_csv

    options = CsvOptions(**{field.name: settings.pop(field.name) for field in fields(CsvOptions)})
    run, notes = ingest_csv(file, postgres.default_url(), table, options=options, **settings)
    for note in notes:
        click.echo(note, err=True)
    click.echo(run)
