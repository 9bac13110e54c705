"""Time zones by name, as people type them."""

from zoneinfo import ZoneInfo, available_timezones

from etl_workbook.errors import WorkbookError


def find_zone(name: str) -> ZoneInfo:
    spelling = {zone.lower(): zone for zone in available_timezones()}.get(name.strip().lower().replace(" ", "_"))
    if not spelling:
        raise WorkbookError(f"There is no time zone called {name!r}. Name one such as America/New_York or UTC.")
    return ZoneInfo(spelling)
