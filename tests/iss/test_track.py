import numpy as np
import pandas as pd
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.orbit import misses_km, predicted_track
from etl_workbook.iss.track import distance_km, gaps, period_minutes

# The element set's 15.486 turns a day take 92.987 minutes each; the Earth's bulge brings the equator 0.06 sooner.
PERIOD = pytest.approx(92.93, abs=0.02)


def test_known_distances():
    found = distance_km([0, 0, 90, 51.5074], [0, 179.5, 0, -0.1278], [0, 0, -90, 48.8566], [1, -179.5, 0, 2.3522])
    assert found == pytest.approx([111.2, 111.2, 20015.1, 343.6], abs=0.1)


def test_columns_are_paired_by_position(six_days):
    before, after = six_days[:100], six_days[1:101]
    steps = distance_km(before["latitude"], before["longitude"], after["latitude"], after["longitude"])
    assert steps == pytest.approx(np.full(100, 414), abs=5)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([], []),
        ([0, 0], []),
        ([60, 61, 120, 60, 180, 60, 60], [4]),
        ([1, 2, 1, 1, 3, 1, 45, 1], [6]),
        ([0, 60, 0, 60, 0, 600, 0, 60], [5]),
        ([3600, 3600, 3600, 86400], [3]),
        ([200, 70, 20, 25, 9, 50, 12, 110], []),  # by hand
        ([200, 70, 20, 40000, 9, 50, 12, 110], [3]),
    ],
)
def test_gaps(steps, expected):
    found = gaps(pd.Series(pd.to_datetime(np.cumsum([0, *steps]), unit="s", utc=True)))
    assert len(found) == len(steps)
    assert np.flatnonzero(found).tolist() == expected


@given(every=st.integers(1, 30), holes=st.lists(st.tuples(st.integers(0, 8000), st.integers(1, 1000)), max_size=5))
def test_the_period_survives_gaps_and_slow_polling(six_days, every, holes):
    lost = [row for start, length in holes for row in range(start, start + length)]
    assert period_minutes(six_days.drop(lost, errors="ignore")[::every]) == PERIOD


def test_the_period_from_an_hour_each_evening(six_days):
    assert period_minutes(six_days[six_days["timestamp"].dt.hour == 20]) == PERIOD


def test_the_period_ignores_rows_of_zeros(six_days):
    log = six_days[:1440].copy()
    log.loc[[100, 444, 900], ["latitude", "longitude"]] = 0
    assert period_minutes(log) == PERIOD


def test_the_period_with_times_cut_to_whole_seconds(elements):
    log = predicted_track(elements, pd.date_range("2026-02-15", periods=11_000, freq="1300ms", tz="UTC"))
    assert period_minutes(log.assign(timestamp=log["timestamp"].dt.floor("s"))) == PERIOD


@pytest.mark.parametrize("rows", [slice(0), slice(1), slice(90), slice(None, None, 60), slice(None, None, 100)])
def test_no_period_from_a_log_too_short_or_too_sparse(six_days, rows):
    assert period_minutes(six_days[rows]) is None


def test_misses_show_the_kind_of_latitude_and_a_wrong_clock(elements, api):
    api.clock.step = 300
    answers = pd.json_normalize([requests.get(api.url("iss"), timeout=10).json() for _ in range(19)])
    log = answers[["iss_position.latitude", "iss_position.longitude"]].astype(float)
    log.columns = ["latitude", "longitude"]
    log["timestamp"] = pd.to_datetime(answers["timestamp"], unit="s", utc=True)
    assert misses_km(elements, log, geocentric=True).max() < 0.5
    assert misses_km(elements, log).max() == pytest.approx(20, abs=1)
    assert misses_km(elements, log.assign(timestamp=log["timestamp"] + pd.Timedelta(hours=2))).min() > 8000


@pytest.mark.parametrize(("time", "cause"), [("2026-02-15", "zone"), ("2026-03-15T00:00Z", "14 days")])
def test_times_that_cannot_be_predicted(elements, time, cause):
    with pytest.raises(WorkbookError, match=cause):
        predicted_track(elements, [pd.Timestamp(time)])
