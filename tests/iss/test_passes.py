import csv
import io
import re
from datetime import datetime, timedelta

import icalendar
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sgp4.io import fix_checksum
from skyfield.api import load, wgs84

from etl_workbook.cli import main
from etl_workbook.iss.elements import parse_elements
from etl_workbook.iss.passes import Place, compass, find_passes, look_angles
from etl_workbook.iss.sky_chart import sky_chart
from etl_workbook.iss.timetable import pass_table
from etl_workbook.paths import DATA

JANUARY_2014 = """1 25544U 98067A   14020.93268519  .00009878  00000-0  18200-3 0  5082
2 25544  51.6498 109.4756 0003572  55.9686 274.8005 15.49815350868473"""
VIRGINIA = Place(38.0293, -78.4767)


def seconds_from(times, expected):
    return [
        abs((time - pd.Timestamp(text, tz="UTC")).total_seconds()) for time, text in zip(times, expected, strict=True)
    ]


def passes(*options):
    """Run the command for Virginia on two days. An option given again overrides its first value."""
    usual = ["--lat", 38.0293, "--lon", -78.4767, "--tz", "America/New_York", "--from", "2026-02-15", "--days", 2]
    elements = [] if "--url" in options else ["--tle", DATA / "iss.tle"]
    return CliRunner().invoke(main, ["iss", "passes", *map(str, [*usual, *elements, *options])], catch_exceptions=False)


def test_the_table_in_skyfields_documentation():
    found = find_passes(parse_elements(JANUARY_2014), Place(40.8939, -83.8917), "2014-01-23", 1, min_elevation=30)
    times = [at["time"] for each in found for at in (each.rise, each.peak, each.set)]
    expected = ["06:25:37", "06:26:58", "06:28:19", "12:54:56", "12:56:27", "12:57:58"]
    assert max(seconds_from(times, [f"2014-01-23 {time}" for time in expected])) <= 2
    assert [(each.peak["sunlit"], each.visibility) for each in found] == [
        (False, "in shadow"),
        (True, "sky too bright"),
    ]


def test_the_two_visible_passes_of_ten_that_pyephem_finds(elements):
    table = pass_table(find_passes(elements, VIRGINIA, "2026-02-15", 2))
    seen = table[table["visibility"] == "visible"]
    assert len(table) == 10
    assert max(seconds_from(seen["peak_time"], ["2026-02-15 10:49:08", "2026-02-16 10:02:01"])) <= 2
    assert seen["peak_elevation"].tolist() == pytest.approx([39.6, 68.3], abs=0.3)
    assert seen["visible_seconds"].tolist() == pytest.approx([237, 109], abs=10)


# From PyEphem, without refraction: peak time and elevation, seconds seen, and the azimuths of rise and set.
DUNEDIN = [
    ("05:25:24", 49.8, 0, 319, 111),
    ("07:02:20", 41.5, 0, 269, 123),
    ("08:39:43", 30.8, 380, 240, 111),
    ("10:17:00", 64.1, 184, 239, 73),
    ("11:53:38", 24.7, 0, 262, 15),
]
FIJI = [
    ("02:08:07", 26.0, 0, 356, 114),
    ("03:44:53", 13.1, 0, 256, 196),
    ("12:00:42", 22.3, 0, 185, 78),
    ("13:37:19", 14.5, 0, 269, 339),
]


@pytest.mark.parametrize(
    ("place", "expected"), [(Place(-45.87, 170.5), DUNEDIN), (Place(-16.8, 180), FIJI), (Place(-16.8, -180), FIJI)]
)
def test_the_southern_hemisphere_and_the_date_line(elements, place, expected):
    found = find_passes(elements, place, "2026-02-17", 1)
    for each, (time, elevation, seen, rise, setting) in zip(found, expected, strict=True):
        assert seconds_from([each.peak["time"]], [f"2026-02-17 {time}"])[0] <= 2
        assert each.peak["elevation"] == pytest.approx(elevation, abs=0.3)
        assert each.visible_seconds == pytest.approx(seen, abs=10)
        assert (each.rise["azimuth"], each.set["azimuth"]) == pytest.approx((rise, setting), abs=1.5)


def test_a_pass_under_way_is_listed_once_and_whole(elements):
    assert find_passes(elements, VIRGINIA, "2026-02-15 09:48", 1 / 24) == []
    (whole,) = find_passes(elements, VIRGINIA, "2026-02-15 10:48", 2 / 1440)
    assert f"{whole.rise['time']:%H:%M} {whole.set['time']:%H:%M}" == "10:45 10:52"


def test_compass():
    assert [compass(azimuth) for azimuth in (0, 12, 90, 225, 348, 359.9)] == ["N", "NNE", "E", "SW", "NNW", "N"]


def test_a_change_to_summer_time(tmp_path):
    # The same orbit, with its epoch moved to 6 March. New York's clocks go forward on the 8th at 07:00 UTC.
    _, one, two = (DATA / "iss.tle").read_text(encoding="utf-8").splitlines()
    (tmp_path / "march.tle").write_text(f"{fix_checksum(one.replace('26045', '26065'))}\n{two}", encoding="utf-8")
    options = ["--tle", tmp_path / "march.tle", "--all", "--format", "csv"]
    local, utc = (
        [
            datetime.fromisoformat(row["peak_time"])
            for row in csv.DictReader(io.StringIO(passes(*options, *more).stdout))
        ]
        for more in (["--from", "2026-03-07"], ["--tz", "UTC", "--from", "2026-03-07T05:00", "--days", 47 / 24])
    )
    change = datetime.fromisoformat("2026-03-08T07:00Z")
    assert local == utc
    assert {(time > change, time.utcoffset() / timedelta(hours=1)) for time in local} == {(False, -5), (True, -4)}


def test_the_table_has_visible_passes_in_local_time(workbook, api):
    options = ["--lat", 38.0293, "--lon", -78.4767, "--tz", "america/new york", "--from", "2026-02-15", "--days", 2]
    done = workbook("iss", "passes", *options, "--url", api.url("celestrak"), env={"PYTHONUTF8": 1})
    assert "practice API" in done.stdout
    assert re.findall(r"EST +\S+ (\w+) +(\S+) (\w+) +(\d+)°", done.stdout) == [
        ("WSW", "05:49:08", "NW", "40"),
        ("WSW", "05:02:01", "NW", "68"),
    ]


def test_the_command_does_without_pandas(workbook):
    options = ["--lat", 38, "--lon", -78, "--tle", DATA / "iss.tle", "--from", "2026-02-15", "--format", "csv"]
    done = workbook("iss", "passes", *options, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert "visible" in done.stdout and "skyfield" in done.stderr and "pandas" not in done.stderr


def test_look_angles_are_skyfields(elements):
    times = pd.date_range("2026-02-15 10:00:00.25", periods=30, freq="7min", tz="UTC")
    view = look_angles(elements, VIRGINIA, times)
    observer = wgs84.latlon(VIRGINIA.latitude, VIRGINIA.longitude)
    up, around, away = (elements.satellite - observer).at(load.timescale().from_datetimes(times)).altaz()
    assert view["time"].tolist() == times.tolist()
    expected = np.array([up.degrees, around.degrees, away.km]).T
    assert view[["elevation", "azimuth", "distance_km"]].to_numpy() == pytest.approx(expected, abs=0.01)


def test_a_calendar_reads_back(tmp_path):
    passes("--out", tmp_path / "iss.ics")
    events = icalendar.Calendar.from_ical((tmp_path / "iss.ics").read_bytes()).events
    rows = list(csv.DictReader(io.StringIO(passes("--format", "csv").stdout)))
    assert len({event.uid for event in events}) == 2
    assert [(event.start, event.end) for event in events] == [
        (datetime.fromisoformat(row["visible_from"]), datetime.fromisoformat(row["visible_until"])) for row in rows
    ]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--lat", 78.2, "--all"], "never rises above 10°"),
        (["--lat", -90], "never rises"),
        (["--lat", -33.9, "--lon", 151.2, "--days", 1], "No visible pass"),
        (["--min-elevation", 85], "No pass above 85°"),
    ],
)
def test_no_pass_is_said_plainly(tmp_path, options, said):
    assert said in passes(*options).stdout
    done = passes(*options, "--format", "csv", "--chart", tmp_path / "sky.png")
    assert (done.exit_code, len(done.stdout.splitlines())) == (0, 1)
    assert said in done.stderr
    assert not (tmp_path / "sky.png").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--from", "2026-02-28"], "more than 14 days"),
        (["--from", "2026-01-31"], "more than 14 days"),
        (["--from", "0001-01-01"], "year"),
        (["--from", "9999-12-31"], "year"),
        (["--from", "03/04/2026"], "YYYY-MM-DD"),
        (["--days", "0"], "above 0"),
        (["--days", "1e99"], "14 days"),
        (["--lat", "151"], "swapped"),
        (["--lon", "nan"], "not on Earth"),
        (["--min-elevation", "90"], "under 90"),
        (["--tz", "Paris"], "no time zone"),
        (["--chart", "sky.doc"], ".pdf"),
        (["--url", "nonsense"], "http://"),
    ],
)
def test_bad_options_name_the_cause(options, cause):
    done = passes(*options)
    assert done.exit_code != 0
    assert cause in done.stderr


def test_the_dates_that_a_refusal_offers_are_accepted():
    first, last = re.search(r"between (.*) and (.*) UTC", passes("--from", "2026-01-01").stderr).groups()
    days = (pd.Timestamp(last) - pd.Timestamp(first)) / pd.Timedelta(days=1)
    assert passes("--tz", "UTC", "--from", first, "--days", days - 1e-9).exit_code == 0


def test_files_go_into_a_folder_that_is_not_there_yet(tmp_path):
    passes("--days", 1, "--out", tmp_path / "club" / "iss.csv", "--chart", tmp_path / "print" / "sky.svg")
    assert {file.name for file in tmp_path.glob("*/*")} == {"iss.csv", "sky.svg"}


def test_the_element_file_is_not_overwritten(tmp_path):
    (tmp_path / "iss.tle").write_text(JANUARY_2014, encoding="utf-8")
    assert passes("--tle", tmp_path / "iss.tle", "--from", "2014-01-23", "--out", tmp_path / "iss.tle").exit_code == 2
    assert (tmp_path / "iss.tle").read_text(encoding="utf-8") == JANUARY_2014


def test_the_chart_has_east_on_the_left_and_marks_what_is_seen(elements):
    (one,) = find_passes(elements, VIRGINIA, "2026-02-15 10:00", 1 / 24)
    (ax,) = sky_chart([one], VIRGINIA).axes
    _, seen, peak = ax.lines
    centre, north, east = ax.transData.transform([(0, 0), (0, 90), (np.pi / 2, 90)])
    assert north[1] > centre[1] and east[0] < centre[0]
    assert np.isfinite(seen.get_ydata()).sum() == pytest.approx(237, abs=10)
    assert peak.get_ydata() == pytest.approx([90 - 39.6], abs=0.3)


def test_a_pdf_has_six_passes_a_page(tmp_path):
    passes("--all", "--days", 1.1, "--from", "2026-02-15T04:00", "--chart", tmp_path / "sky.pdf")
    assert b"/Count 2" in (tmp_path / "sky.pdf").read_bytes()
