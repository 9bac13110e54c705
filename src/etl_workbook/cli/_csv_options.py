"""The options that settle what a CSV file leaves open. Their names are the fields of `CsvOptions`."""

from collections.abc import Callable

import click

SEPARATORS = {",": ",", ";": ";", "|": "|", ":": ":", "tab": "\t", "space": " "}


def lines_option(name: str, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        name, multiple=True, metavar="LINES", callback=lambda _context, _option, given: ",".join(given), help=help
    )


OPTIONS = [
    click.option("--encoding", default="utf-8", show_default=True, help="Such as cp1252 or utf-16."),
    click.option(
        "--separator",
        type=click.Choice(list(SEPARATORS)),
        callback=lambda _context, _option, name: SEPARATORS.get(name),
        help="What stands between values, if it is not found by itself.",
    ),
    click.option("--header-line", type=click.IntRange(min=1), metavar="N", help="The line that names the columns."),
    click.option("--no-header", is_flag=True, help="The first line is data."),
    click.option("--columns", default="", metavar="A,B,C", help="Names for the columns, from the left."),
    lines_option("--skip-lines", "Leave out the rows on these lines, such as 2,7-9 or 40- (to the end)."),
    lines_option("--keep-lines", "The rows on these lines are data, whatever they look like."),
    click.option(
        "--quotes",
        type=click.Choice(["doubled", "backslash", "none"]),
        default="doubled",
        help='A quote inside a value is "" (the default) or \\", or quotes are just characters.',
    ),
    click.option("--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 03/04/2026."),
]


def csv_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command
