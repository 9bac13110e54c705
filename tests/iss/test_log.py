from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.csv import CsvOptions
from etl_workbook.iss.log import read_log

HEADER = "timestamp,latitude,longitude\n"
ROWS = "2026-02-17 20:20:22,48.1751,-164.7715\n2026-02-17 20:21:22,46.5012,-159.5001\n"
LOGS = Path(__file__).parent / "logs"
MOMENT = datetime(2026, 2, 17, 20, 20, 22, tzinfo=UTC)
UNIX = int(MOMENT.timestamp())


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **keywords):
        (tmp_path / "log.csv").write_bytes(content.encode("utf-8"))
        return read_log(tmp_path / "log.csv", *arguments, **keywords)

    return read


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}2026-02-17 20:20:22,48.5,-164.25",
        f"{HEADER}2026-02-17T21:20:22+01:00,48.5,195.75\n",
        f"{HEADER}{UNIX}000,48.5° N,164.25 W\n",
        f"{HEADER}{UNIX}.0,+48.5,\u2212164.25\n",
        f"{HEADER}Tue Feb 17 20:20:22 2026,48.5,-164.25\n",
        f'{HEADER}"Tue, 17 Feb 2026 20:20:22 GMT",48.5,-164.25\n',
        f"{HEADER}2/17/2026 8:20:22 PM,48.5,-164.25\n",
        f"{HEADER}2026-02-17 20:20:22.000000001,48.5,-164.25\n",
        ",lng,lattitude,time\n0,-164.25,48.5,2026-02-17 20:20:22\n",
        f"message,timestamp,iss_position.longitude,iss_position.latitude\nsuccess,{UNIX},-164.25,48.5\n",
        "Datum;Uhrzeit;Breite;Länge\n17.02.2026;20:20:22;48,5;-164,25\n",
        "Time (UTC)\tLat (°N)\tissLon\n2026/02/17 20:20:22\t48.5\t-164.25\n",
        f"local_time,unix,lat,long\n2026-02-17 15:20:22,{UNIX},48.5,-164.25\n",
        f"timestamp_utc,unix,lat,lon\nunknown,{UNIX},48.5,-164.25\n",
        f"fetched_at,time,lat,lon\n{UNIX + 9},2026-02-17 20:20:22,48.5,-164.25\n",
        f"solar_lat,solar_lon,latitude,longitude,timestamp,daynum\n1,2,48.5,-164.25,{UNIX},2461089.3\n",
        f"timestamp,iss_position\n{UNIX},\"{{'longitude': '-164.25', 'latitude': '48.5'}}\"\n",
    ],
)
def test_logs_of_many_shapes_give_the_same_position(read, content):
    assert read(content).positions.to_dict("records") == [{"timestamp": MOMENT, "latitude": 48.5, "longitude": -164.25}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ROWS, "looks like data"),
        ("time,x,y\n" + ROWS, "no column named latitude"),
        ("time,my_lat,my_lon\n" + ROWS, "no column named latitude"),
        (f"time,lat,latitude,lon\n{UNIX},1,2,3\n", "more than one column named latitude"),
        (f'time,position\n{UNIX},"(48.5, 10.5)"\n', "does not say which number is which"),
        ("time,lon,lat\n" + ROWS, "line 2: latitude -164.7715 is off the globe"),
        (f"{HEADER}{ROWS}timestamp,longitude,latitude\n{UNIX},10,20\n", "line 4 is a new header"),
        (f"{HEADER}{ROWS}longitude,latitude,timestamp\n10,20,{UNIX}\n", "line 4 is a new header"),
        (f"{HEADER}03/04/2026 10:00:00,1,2\n", "line 2: .*'03/04/2026 10:00:00'.*--dates"),
        (f"{HEADER}20:20:22,1,2\n", "both a date and a time"),
        (f"{HEADER}2026-02-17,1,2\n", "both a date and a time"),
        (f"{HEADER}2026-02-17 20:20:22 EST,1,2\n", "line 2: EST can mean more than one time zone.*--tz"),
        (f"{HEADER}25/04/2026 10:00:00,1,2\n04/26/2026 10:00:00,1,2\n", "line 3: .* another order"),
        (HEADER, "no positions yet"),
    ],
)
def test_it_refuses_rather_than_guess(read, content, message):
    with pytest.raises(WorkbookError, match=message):
        read(content)


def test_the_order_of_day_and_month_can_be_given(read):
    log = read(f"{HEADER}03/04/2026 10:00:00,1,2\n", options=CsvOptions(dates="day-first"))
    assert log.positions["timestamp"][0] == datetime(2026, 4, 3, 10, tzinfo=UTC)


@pytest.mark.parametrize(("written", "month", "day"), [("03.04.2026", 4, 3), ("10/10/2026", 10, 10)])
def test_a_date_with_dots_or_one_reading_needs_no_option(read, written, month, day):
    log = read(f"{HEADER}{written} 10:00:00,1,2\nfailed,,\n")
    assert list(log.positions["timestamp"]) == [datetime(2026, month, day, 10, tzinfo=UTC)]


def test_a_log_with_no_header_is_read_with_the_options_that_its_refusal_names(workbook):
    refused = workbook("iss", "summary", LOGS / "iss-no-header.csv")
    assert refused.returncode == 1 and "--no-header" in refused.stderr and "--columns" in refused.stderr
    cured = workbook("iss", "summary", LOGS / "iss-no-header.csv", "--no-header", "--columns", "time,lat,lon")
    assert cured.stdout.splitlines()[0].split()[-1] == "2"


def test_a_zones_abbreviation_must_agree_with_the_zone_given(read):
    log = read_log(LOGS / "iss-zone-name.csv", "Asia/Kolkata")
    assert log.positions["timestamp"][0] == datetime(2025, 7, 2, 12, 5, 10, tzinfo=UTC)
    with pytest.raises(WorkbookError, match="line 2: IST is not what Europe/Berlin calls that time"):
        read_log(LOGS / "iss-zone-name.csv", "Europe/Berlin")
    log = read(f"{HEADER}2026-10-25 02:30:00 CET,1,2\n2026-10-25 02:30:00 CEST,3,4\n", "Europe/Berlin")
    assert [(row.timestamp.hour, row.latitude) for row in log.positions.itertuples()] == [(0, 3), (1, 1)]


def test_a_zone_applies_only_to_times_that_name_none(read):
    assert read(HEADER + ROWS).assumed_zone == "UTC"
    log = read(f"{HEADER}2026-02-17 21:20:22.25,1,2\n{UNIX + 1},1,2\n2026-02-17 20:20:24Z,1,2\n", "europe/berlin")
    assert list(log.positions["timestamp"]) == [MOMENT + timedelta(seconds=s) for s in (0.25, 1, 2)]
    assert log.assumed_zone == "Europe/Berlin"
    log = read("time_utc,lat,lon\n" + ROWS, "Europe/Berlin")
    assert (log.positions["timestamp"][0], log.assumed_zone) == (MOMENT, None)
    assert read(HEADER + ROWS, "america/new york").assumed_zone == "America/New_York"
    with pytest.raises(WorkbookError, match="no time zone called 'Mars'"):
        read(HEADER + ROWS, "Mars")


@pytest.mark.parametrize(
    ("name", "clock"),
    [
        ("Time (UTC+2)", "22:20"),
        ("Date Time GMT-05:00", "15:20"),
        ("time_utc_minus_8", "12:20"),
        ("time UTC\u22120330", "16:50"),
        ("time utc - 9.5", "10:50"),
    ],
)
def test_an_offset_in_a_columns_name_is_applied(read, name, clock):
    log = read(f"{name},lat,lon\n2026-02-17 {clock}:22,1,2\n")
    assert (log.positions["timestamp"][0], log.assumed_zone) == (MOMENT, None)


def test_a_short_last_value_in_an_ignored_column_loses_no_position(read):
    log = read(f"time,lat,lon,over\n{UNIX},1,2,Atlantic Ocean\n{UNIX + 5},3,4,Chad")
    assert (list(log.positions["latitude"]), log.skipped) == ([1, 3], 0)


@pytest.mark.parametrize(("latitudes", "conflicting"), [((1, 2, 2), 2), ((1, 2, 1), 1)])
def test_repeats_are_compared_with_the_row_that_is_kept(read, latitudes, conflicting):
    log = read(HEADER + "".join(f"{UNIX},{latitude},0\n" for latitude in latitudes))
    assert (log.repeats, log.conflicting_repeats) == (2, conflicting)


def test_the_hour_that_comes_twice_is_told_apart_by_the_order_of_rows(read):
    moments = pd.date_range("2026-10-24 23:00", periods=12, freq="20min", tz="UTC")
    rows = [f"{moment:%Y-%m-%d %H:%M:%S},1,2\n" for moment in moments.tz_convert("Europe/Berlin")]
    assert list(read(HEADER + "".join(rows), "Europe/Berlin").positions["timestamp"]) == list(moments)
    with pytest.raises(WorkbookError, match="line 5: 2026-10-25 02:00:00 came twice"):
        read(HEADER + "".join(rows[:4]), "Europe/Berlin")


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0)])
def test_a_last_line_cut_anywhere_is_not_a_position(read, order, quote):
    lines = (HEADER + ROWS + "2026-02-17 20:22:22,44.5012,-154.5001").splitlines()
    *whole, last = (",".join(quote + line.split(",")[n] + quote for n in order) for line in lines)
    for length in range(1, len(last) + 1):
        log = read("\n".join([*whole, last[:length]]))
        assert (len(log.positions), log.skipped) == ((3, 0) if length == len(last) else (2, 1)), last[:length]


def test_every_row_is_accounted_for(read):
    failed_polls = f"{UNIX + 5},,\n{UNIX + 6},None,None\n{UNIX + 7},999,0\nConnection error\n"
    log = read(f"{HEADER}{ROWS}{HEADER}{ROWS}{failed_polls}{UNIX - 60},1,2\n{UNIX - 60},3,4\n")
    assert list(log.positions["latitude"]) == [1, 48.1751, 46.5012]
    assert (log.skipped, log.repeats, log.conflicting_repeats, log.repeated_headers) == (4, 3, 1, 1)
    assert log.first_skipped.startswith("line 7: ")


@given(
    positions=st.dictionaries(
        st.datetimes(datetime(2002, 1, 1), datetime(2090, 1, 1), timezones=st.just(UTC)),
        st.tuples(st.floats(-90, 90), st.floats(-180, 180)),
        min_size=1,
    ),
    spell=st.sampled_from([str, datetime.isoformat, datetime.timestamp, "{:%d %b %Y %H:%M:%S.%f}".format]),
    order=st.permutations(range(3)),
    separator=st.sampled_from([",", ";", "\t", ", "]),
)
def test_what_is_written_reads_back_equal(tmp_path_factory, positions, spell, order, separator):
    rows = [("time", "lat", "lon"), *((spell(moment), *place) for moment, place in positions.items())]
    path = tmp_path_factory.getbasetemp() / "any_log.csv"
    path.write_text("".join(separator.join(str(row[n]) for n in order) + "\n" for row in rows), encoding="utf-8")
    expected = sorted((moment, *place) for moment, place in positions.items())
    assert list(read_log(path).positions.itertuples(index=False, name=None)) == expected
