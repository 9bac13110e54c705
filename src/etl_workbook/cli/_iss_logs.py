from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from etl_workbook.cli._csv_options import csv_options

if TYPE_CHECKING:
    from etl_workbook.iss.log import Log

log_file = click.argument("file", type=click.Path(path_type=Path))
zone_option = click.option("--tz", metavar="ZONE", help="The zone of times that name none, if not UTC: Europe/Berlin.")


@click.command()
@log_file
@zone_option
@csv_options
def summary(file: Path, tz: str | None, **options: Any) -> None:
    """Describe a position log: its span, gaps, repeats, speed and period."""
    from etl_workbook.iss.summary import summarise

    click.echo(summarise(read_and_warn(file, tz, options)))


@click.command()
@log_file
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .png, .svg or .pdf.")
@zone_option
@csv_options
def plot(file: Path, out: Path, tz: str | None, **options: Any) -> None:
    """Draw a position log: the ground track on a map, and latitude over time."""
    # This also keeps a slip of the fingers from writing a picture over the log.
    if out.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("the name must end in .png, .svg or .pdf.", param_hint="--out")

    from etl_workbook.iss.plots import plot_log
    from etl_workbook.iss.summary import zone_text

    log = read_and_warn(file, tz, options)
    out.parent.mkdir(parents=True, exist_ok=True)
    plot_log(log.positions).savefig(out)
    click.echo(f"Drew {len(log.positions):,} positions in {out}.")
    click.echo(f"Time zone: {zone_text(log)}")


def read_and_warn(file: Path, tz: str | None, options: dict[str, Any]) -> "Log":
    from etl_workbook.etl.csv import CsvOptions
    from etl_workbook.iss.log import read_log

    log = read_log(file, tz, CsvOptions(**options))
    if log.skipped:
        click.echo(f"Warning: rows skipped: {log.skipped:,}. The first is {log.first_skipped}.", err=True)
    return log
