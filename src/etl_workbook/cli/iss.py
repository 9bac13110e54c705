"""`workbook iss`: position logs and passes."""

import click


@click.group("iss")
def command() -> None:
    """Describe and draw a log of the ISS's position, or find when to look up."""
