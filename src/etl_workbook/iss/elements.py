"""Element sets: the two lines of figures from which the station's orbit is computed."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from sgp4 import earth_gravity, io
from skyfield.api import EarthSatellite

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.clock import TIMESCALE

ISS_NUMBER = "25544"
LINE_LENGTH = 69
# Drag and engine burns change the orbit, so an element set soon goes out of date.
MOST_DAYS_FROM_EPOCH = 14
LARGEST_FILE_MB = 50


@dataclass(frozen=True)
class Elements:
    """The station's orbit as it was measured at `epoch`. `origin` says where the figures came from."""

    satellite: EarthSatellite
    origin: str

    @property
    def epoch(self) -> datetime:
        return self.satellite.epoch.utc_datetime()

    def require_near(self, first: datetime, last: datetime) -> None:
        """Refuse a stretch of time about which these elements can say nothing reliable."""
        limit, minute = timedelta(days=MOST_DAYS_FROM_EPOCH), self.epoch.replace(second=0, microsecond=0)
        # In whole minutes, so that the times in the message are themselves accepted.
        earliest, latest = minute - limit + timedelta(minutes=minute < self.epoch), minute + limit
        if first < earliest or last > latest:
            raise WorkbookError(
                f"The dates {first:%Y-%m-%d} to {last:%Y-%m-%d} reach more than {MOST_DAYS_FROM_EPOCH} days from the "
                f"epoch of the elements ({self.epoch:%Y-%m-%d}), so a prediction could be minutes out. Choose dates "
                f"between {earliest:%Y-%m-%d %H:%M} and {latest:%Y-%m-%d %H:%M} UTC, or use elements of those dates."
            )


def read_elements(path: str | Path, near: datetime | None = None) -> Elements:
    """The ISS's elements from a file. See `parse_elements`."""
    if Path(path).stat().st_size > LARGEST_FILE_MB * 1e6:
        raise WorkbookError(f"{path} is over {LARGEST_FILE_MB} MB. Copy the ISS's two lines into a file of their own.")
    # The two lines are ASCII. Other bytes can only be in names, which are not used.
    return parse_elements(Path(path).read_text(encoding="utf-8-sig", errors="replace"), str(path), near)


def parse_elements(text: str, origin: str = "the text given", near: datetime | None = None) -> Elements:
    """The ISS's elements from two-line text, which may hold names and other satellites too.

    Of several sets for the ISS, this takes the one whose epoch is closest to `near`, or else the newest.
    """
    if "No GP data found" in text:
        raise WorkbookError(
            f"There are no elements in {origin}, only CelesTrak's answer 'No GP data found'. "
            f"Ask it for CATNR={ISS_NUMBER}&FORMAT=TLE, or give a saved element set with --tle."
        )
    # Text copied from a web page often has no-break spaces.
    lines = [line.strip() for line in text.replace("\N{NO-BREAK SPACE}", " ").splitlines() if line.strip()]
    found = [pair for pair in pairwise([*lines, ""]) if pair[0].startswith(f"1 {ISS_NUMBER}")]
    if not found:
        raise WorkbookError(
            f"There is no element set for the ISS in {origin}. It should be plain UTF-8 text in the two-line format "
            f"(TLE): a line that starts '1 {ISS_NUMBER}', then one that starts '2 {ISS_NUMBER}'."
        )
    first, second = found[_closest([first for first, _ in found], near)]
    if damage := _damage(first, second):
        raise WorkbookError(f"The element set in {origin} is damaged: {damage}. Download it again, without editing it.")
    return Elements(EarthSatellite(first, second, "ISS", TIMESCALE), origin)


def _closest(first_lines: list[str], near: datetime | None) -> int:
    """The station's history has tens of thousands of sets, so only their epochs are read: a year and a day in it."""
    epochs = []
    for place, line in enumerate(first_lines):
        try:
            year = datetime((int(line[18:20]) - 57) % 100 + 1957, 1, 1, tzinfo=UTC)
            epochs.append(year + timedelta(days=float(line[20:32]) - 1))
        except (ValueError, OverflowError):
            return place  # it may be the one that is wanted, so it is chosen, and then refused
    return epochs.index(min(epochs, key=lambda epoch: abs(epoch - near)) if near else max(epochs))


def _damage(first: str, second: str) -> str | None:
    # Skyfield checks none of this, and would compute a wrong orbit in silence.
    for number, line in enumerate([first, second], start=1):
        if not line.startswith(f"{number} {ISS_NUMBER}"):
            return f"its line {number} is missing"
        if len(line) != LINE_LENGTH:
            return f"its line {number} has {len(line)} characters, not {LINE_LENGTH} (every space counts)"
        if not line.isascii() or line[-1] != str(io.compute_checksum(line)):
            return f"its line {number} does not match the checksum at its end"
    try:
        io.twoline2rv(first, second, earth_gravity.wgs72)
    except (ValueError, ArithmeticError):
        return "a figure is mistyped or out of its column"
    return None
