"""What `workbook runs` and `workbook quarantine` share: their options, and a table for the terminal."""

from collections.abc import Sequence

import click

LARGEST = 2**63 - 1  # that PostgreSQL takes
table_option = click.option("--table", default="", metavar="NAME", help="Only this table: NAME or SCHEMA.NAME.")
last_option = click.option(
    "--last", type=click.IntRange(1, LARGEST), default=20, show_default=True, help="How many to show."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print a JSON array, with every field in full.")


def echo_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Numbers are set to the right."""
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = [str.rjust if int in map(type, column) else str.ljust for column in zip(*rows, strict=True)]
    for line in lines:
        cells = (align(cell, width) for align, cell, width in zip(aligns, line, widths, strict=True))
        click.echo("  ".join(cells).rstrip())


def one_line(text: str, longest: int | None = None) -> str:
    """A source's text may hold line breaks, and codes that a terminal would obey."""
    line = "".join(letter if letter.isprintable() else "?" for letter in " ".join(text.split()))
    return line if longest is None or len(line) <= longest else line[: longest - 3] + "..."


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else one_line("" if value is None else str(value))
