"""`workbook iss passes`: when and where to look."""

from datetime import datetime
from pathlib import Path

import click

from etl_workbook.services import LIVE

FILE = click.Path(dir_okay=False, path_type=Path)
FORMATS = ["table", "csv", "ics"]
CHART_SUFFIXES = [".pdf", ".png", ".svg"]


def _iso_date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter(f"write {text!r} as YYYY-MM-DD, the one order that cannot be misread.") from None


@click.command("passes")
@click.option("--lat", type=float, required=True, help="Degrees north; south is negative.")
@click.option("--lon", type=float, required=True, help="Degrees east; west is negative.")
@click.option("--tz", metavar="ZONE", help="The place's time zone, such as Europe/Paris.  [default: this computer's]")
@click.option(
    "--from",
    "start",
    type=_iso_date,
    metavar="YYYY-MM-DD",
    help="The first day, in that zone. A time may follow: 2026-02-15T18:00.  [default: now]",
)
@click.option("--days", type=float, default=7, show_default=True, help="How many days to cover.")
@click.option("--tle", type=click.Path(exists=True, dir_okay=False), help="Take the elements from this file.")
@click.option("--url", metavar="URL", help="Download the elements from here.  [default: CelesTrak]")
@click.option("--min-elevation", type=float, default=10, show_default=True, help="Degrees above the horizon.")
@click.option("--all", "unseen_too", is_flag=True, help="Also list passes that cannot be seen.")
@click.option("--format", "form", type=click.Choice(FORMATS, False), help="[default: as --out ends, or table]")
@click.option("--out", type=FILE, help="Write to this file, not to the screen.")
@click.option("--chart", type=FILE, help="Also save a sky chart to print: .pdf, .png or .svg.")
def passes(
    lat: float,
    lon: float,
    tz: str | None,
    start: datetime | None,
    days: float,
    tle: str | None,
    url: str | None,
    min_elevation: float,
    unseen_too: bool,
    form: str | None,
    out: Path | None,
    chart: Path | None,
) -> None:
    """Say when and where the ISS can be seen from a place.

    It can be seen while it is above --min-elevation and sunlit, and the Sun is over 6 degrees below the horizon.
    """
    from dateutil.tz import tzlocal

    from etl_workbook.iss import timetable
    from etl_workbook.iss.elements import read_elements
    from etl_workbook.iss.passes import Place, find_passes

    _prepare_files(tle, url, out, chart)
    place = Place(lat, lon, tzlocal() if tz is None else tz)
    first = place.local(start or datetime.now().astimezone())
    if tle:
        elements = read_elements(tle, near=first)
    else:
        from etl_workbook.iss.celestrak import fetch_elements

        elements = fetch_elements(LIVE["celestrak"] if url is None else url)
    found = find_passes(elements, place, first, days, min_elevation)
    chosen = [each for each in found if unseen_too or each.visible_seconds]
    notes = timetable.heading(elements, place, first, days, min_elevation)
    if tz is None:
        notes += "Times are on this computer's clock; --tz names another zone.\n"
    if not chosen:
        notes += timetable.why_none(elements, place, len(found), min_elevation)

    if chart and chosen:
        from etl_workbook.iss.sky_chart import save_sky_chart

        save_sky_chart(chosen, place, chart, elements.origin)
    elif chart:
        notes += f"There is nothing to draw, so {chart} was not written.\n"

    form = form or (out.suffix.lower().lstrip(".") if out else "table")
    if form == "ics":
        content = timetable.as_calendar(chosen, place, elements.origin)
    elif form == "csv":
        content = timetable.as_csv(chosen).encode("utf-8")
    else:
        content = (f"{notes}\n{timetable.as_text(chosen)}" if chosen else notes).encode("utf-8")
    if out:
        out.write_bytes(content)
    else:
        # A calendar goes out as bytes, so that Windows does not change its line endings.
        click.echo(content if form == "ics" else content.decode("utf-8"), nl=False)
    if out or form != "table":
        click.echo(notes, err=True, nl=False)


def _prepare_files(tle: str | None, url: str | None, out: Path | None, chart: Path | None) -> None:
    if tle and url:
        raise click.UsageError("--tle and --url both say where the elements come from. Give only one.")
    if chart and chart.suffix.lower() not in CHART_SUFFIXES:
        raise click.UsageError(f"The name after --chart must end in one of {', '.join(CHART_SUFFIXES)}.")
    files = [Path(file).resolve() for file in (tle, out, chart) if file]
    if len(set(files)) < len(files):
        raise click.UsageError("--tle, --out and --chart must name different files, or one would be overwritten.")
    for file in (out, chart):
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
