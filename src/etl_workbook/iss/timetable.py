"""Passes written out: as a DataFrame, a table to read, CSV and a calendar file."""

import csv
from datetime import UTC, datetime
from io import StringIO
from typing import TYPE_CHECKING

from etl_workbook.iss.elements import Elements
from etl_workbook.iss.passes import Pass, Place, Sight, compass, highest_latitude

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = [
    *("rise_time", "rise_direction", "peak_time", "peak_direction", "peak_elevation", "set_time", "set_direction"),
    *("visible_from", "visible_until", "visible_seconds", "visibility"),
]


def pass_table(passes: list[Pass]) -> "pd.DataFrame":
    """One row for each pass, with times on the place's clock."""
    import pandas as pd  # slow to import, and the command does without it

    return pd.DataFrame([_row(each) for each in passes], columns=COLUMNS)


def as_csv(passes: list[Pass]) -> str:
    """`pass_table` with its times in ISO 8601, each with its offset from UTC."""
    text = StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in map(_row, passes):
        writer.writerow({name: v.isoformat() if isinstance(v, datetime) else v for name, v in row.items()})
    return text.getvalue()


def as_text(passes: list[Pass]) -> str:
    lines = [f"{'Date':<16}{'Zone':<7}{'Rises':<14}{'Peaks':<14}{'Elevation':<11}{'Sets':<14}Can be seen"]
    for each in passes:
        events = each.events()
        rise, peak, setting = (f"{at.time:%H:%M:%S} {compass(at.azimuth):<5}" for at in events)
        day = f"{events[0].time:%a %Y-%m-%d  %Z}"
        lines.append(f"{day:<22} {rise}{peak}{events[1].elevation:8.0f}°  {setting}{when_seen(each)}")
    return "\n".join(lines) + "\n"


def as_calendar(passes: list[Pass], place: Place, origin: str) -> bytes:
    """An iCalendar file with an event for the visible part of each pass, or for the whole of one that has none."""
    import icalendar  # slow to import, and the other formats do without it

    calendar = icalendar.Calendar(prodid="-//ETL Workbook//ISS passes//EN", version="2.0")
    for each in passes:
        first, highest, last = each.best_part()
        event = icalendar.Event()
        # Passes are over an hour apart, so the hour names one, and importing a newer prediction replaces the old.
        hour = each.events()[1].time.astimezone(UTC)
        event.add("uid", f"iss-{hour:%Y%m%dT%H}_{place.latitude:.4f}_{place.longitude:.4f}@etl-workbook")
        event.add("dtstamp", datetime.now(UTC))
        event.add("dtstart", first.time.astimezone(UTC))
        event.add("dtend", last.time.astimezone(UTC))
        title = "Spot the ISS" if each.visible_seconds else f"ISS pass, {each.visibility}"
        event.add("summary", f"{title}: look {compass(first.azimuth)}, up to {highest.elevation:.0f}° high")
        event.add("description", f"From {_where(first)} to {_where(last)}. Elements from {origin}.")
        event.add("location", str(place))
        calendar.add_component(event)
    return calendar.to_ical()


def heading(elements: Elements, place: Place, start: datetime, days: float, min_elevation: float) -> str:
    """What was asked, and which elements answered it."""
    return (
        f"ISS passes above {min_elevation:g}° at {place}, "
        f"for {days:g} {'day' if days == 1 else 'days'} from {start:%Y-%m-%d %H:%M %Z}.\n"
        f"Elements of {elements.epoch:%Y-%m-%d %H:%M} UTC, from {elements.origin}.\n"
    )


def why_none(elements: Elements, place: Place, unseen: int, min_elevation: float) -> str:
    """What to say in place of an empty list. `unseen` counts the passes that cannot be seen."""
    if unseen:
        return (
            f"No visible pass in that time: {unseen} in all, with the sky too bright or the station in the "
            "Earth's shadow. --all lists them.\n"
        )
    limit = highest_latitude(elements, min_elevation)
    if abs(place.latitude) > limit + 0.5:  # the limit is rough, and "never" must be sure
        return (
            f"No pass: the station never rises above {min_elevation:g}° here. "
            f"It does so only within about {limit:.0f}° of the equator.\n"
        )
    return f"No pass above {min_elevation:g}° in that time. Try more --days or a lower --min-elevation.\n"


def when_seen(one: Pass) -> str:
    """The visible part of a pass in a few words, or the reason why it has none."""
    if not one.visible_seconds:
        return f"no: {one.visibility}"
    first, _, last = one.best_part()
    minutes, seconds = divmod(one.visible_seconds, 60)
    return f"{first.time:%H:%M:%S} to {last.time:%H:%M:%S} ({minutes} min {seconds:02} s)"


def _where(at: Sight) -> str:
    return f"{abs(at.elevation):.0f}° above {compass(at.azimuth)} at {at.time:%H:%M:%S %Z}"


def _row(one: Pass) -> dict[str, object]:
    events = dict(zip(["rise", "peak", "set"], one.events(), strict=True))
    row: dict[str, object] = {"peak_elevation": round(events["peak"].elevation, 1)}
    for event, at in events.items():
        row |= {f"{event}_time": at.time, f"{event}_direction": compass(at.azimuth)}
    if one.visible_seconds:
        first, _, last = one.best_part()
        row |= {"visible_from": first.time, "visible_until": last.time}
    return row | {"visible_seconds": one.visible_seconds, "visibility": one.visibility}
