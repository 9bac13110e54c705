"""`workbook ingest csv` and `workbook ingest files`: load saved files."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from etl_workbook.cli._csv_options import csv_options
from etl_workbook.quick_start import only_for_loading_files

if TYPE_CHECKING:
    from etl_workbook.etl.csv import CsvOptions


def _pairs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    pairs = tuple(text.rpartition("=")[::2] for text in given)
    if not all(theirs and ours for theirs, ours in pairs):
        raise click.BadParameter("write the name in the file, then =, then the name in the table: qty=quantity.")
    return pairs


def _repeatable(*names: str, metavar: str, help: str, **settings: Any) -> Callable[..., Any]:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help} Can be repeated.", **settings)


OPTIONS = [
    click.option("--table", required=True, metavar="[SCHEMA.]NAME", help="Created if it does not exist."),
    _repeatable("--key", metavar="COLUMN", help="Update the rows that match on this."),
    click.option("--keep-last", is_flag=True, help="Of rows that share a key and differ, keep the last."),
    _repeatable("--text", metavar="COLUMN", help="Keep this column as written."),
    _repeatable("--null", metavar="VALUE", help="A value that means missing, such as NA."),
    _repeatable("--rename", metavar="THEIRS=OURS", callback=_pairs, help="Load a file's column under another name."),
    _repeatable("--new-column", "new_columns", metavar="COLUMN", help="Add this, though it looks like a renamed one."),
    click.option("--allow-shrink", is_flag=True, help="Let over 10% of the replaced rows go, or a column be emptied."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, which settles 1.234 and 1,234."),
    click.option("--skip-doubtful", is_flag=True, help="Leave out each row that looks like a total, header or note."),
]


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def _take_options(settings: dict[str, Any]) -> "CsvOptions":
    from etl_workbook.etl.csv import CsvOptions

    return CsvOptions(
        **{field.name: settings.pop(field.name) for field in fields(CsvOptions) if field.name in settings}
    )


@click.command("csv")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_shared_options
@click.option("--append", is_flag=True, help="Add every row, even if this file was loaded before.")
@click.option("--replace", is_flag=True, help="Swap the table's rows for the file's.")
@csv_options
def csv(file: Path, table: str, **settings: Any) -> None:
    """Load a CSV file of your own into a table."""
    only_for_loading_files()
    from etl_workbook import postgres
    from etl_workbook.pipelines.csv_file import ingest_csv

    options = _take_options(settings)
    run, notes = ingest_csv(file, postgres.default_url(), table, options=options, **settings)
    for note in notes:
        click.echo(note, err=True)
    click.echo(run)


@click.command("files")
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@_shared_options
@click.option("--reload", is_flag=True, help="Read files again, even if they have not changed.")
@_repeatable("--sheet", "sheets", metavar="NAME", help="The sheet to read, where an Excel file has several.")
@click.option("--merged", type=click.Choice(["each-row", "first-row"]), help="Where a value merged over rows goes.")
@csv_options
def files(folder: Path, table: str, **settings: Any) -> None:
    """Keep a table in step with a folder of CSV, JSON Lines, Parquet and Excel files.

    FOLDER can also be one file. A new file adds its rows, and a changed file replaces its own.
    """
    only_for_loading_files()
    from etl_workbook import postgres
    from etl_workbook.pipelines.files import ingest_files

    options = _take_options(settings)
    ingest_files(folder, postgres.default_url(), table, options=options, say=click.echo, **settings)
