"""`workbook iss`: position logs and passes."""

import click

from etl_workbook.cli._iss_logs import plot, summary
from etl_workbook.cli._iss_passes import passes


@click.group("iss", commands=[summary, plot, passes])
def command() -> None:
    """Describe and draw a log of the ISS's position, or find when to look up."""
