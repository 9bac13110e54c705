"""The options that settle what a CSV file leaves open. Their names are the fields of `CsvOptions`."""

from collections.abc import Callable

import click

SEPARATORS = {",": ",", ";": ";", "|": "|", ":": ":", "tab": "\t", "space": " "}

OPTIONS = [
    click.option("--encoding", default="utf-8", show_default=True, help="Such as cp1252 or utf-16."),
    click.option(
        "--separator",
        type=click.Choice(list(SEPARATORS)),
        callback=lambda _context, _option, name: SEPARATORS.get(name),
        help="What stands between values, if it is not found by itself.",
    ),
    click.option("--header-line", type=click.IntRange(min=1), metavar="N", help="The line that names the columns."),
    click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 03/04/2026."),
]


def csv_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command
