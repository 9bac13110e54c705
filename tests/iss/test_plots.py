import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.plots import plot_log, track_line


def log_of(longitudes, latitudes=0.0):
    times = pd.date_range("2026-02-15", periods=len(longitudes), freq="min", tz="UTC")
    return pd.DataFrame({"timestamp": times, "latitude": latitudes, "longitude": longitudes})


def test_the_line_reaches_both_edges_at_the_date_line():
    longitude, latitude = track_line(log_of([179, -177], [10, 14]))
    np.testing.assert_array_equal(longitude, [179, 180, np.nan, -180, -177])
    np.testing.assert_array_equal(latitude, [10, 11, np.nan, 11, 14])


@given(st.lists(st.floats(-180, 180), min_size=1, max_size=20))
def test_every_position_is_drawn_and_no_stroke_crosses_the_map(longitudes):
    drawn, _ = track_line(log_of(longitudes))
    assert set(longitudes) <= set(drawn)
    assert not (np.abs(np.diff(drawn)) > 180).any()


def test_neither_panel_draws_across_a_gap():
    log = log_of(np.arange(170, 190) % 360 - 360 * (np.arange(170, 190) >= 180)).drop(range(8, 13))
    world, timeline = plot_log(log).axes
    np.testing.assert_array_equal(world.lines[0].get_xdata()[6:11], [176, 177, np.nan, -177, -176])
    assert np.flatnonzero(np.isnan(timeline.lines[0].get_ydata())).tolist() == [8]


def test_hourly_positions_are_dots_and_not_joined(six_days):
    log = six_days[::20]
    world = plot_log(log).axes[0]
    assert np.isnan(np.diff(world.lines[0].get_xdata())).all()
    assert len(world.collections[-1].get_offsets()) == len(log)


def test_one_position(six_days):
    figure = plot_log(six_days[:1])
    figure.savefig(io.BytesIO())
    assert figure.axes[0].get_title() == "ISS ground track: 1 position, 2026-02-15 00:00 UTC"
    assert (
        figure.axes[0].collections[-1].get_offsets().tolist() == six_days[["longitude", "latitude"]][:1].values.tolist()
    )


def test_no_position(six_days):
    with pytest.raises(WorkbookError, match="no positions"):
        plot_log(six_days[:0])


def test_a_long_log_is_a_density_that_counts_every_position(six_days):
    world, timeline, *_ = plot_log(six_days).axes
    cells = [np.arange(-90, 91, 2), np.arange(-180, 181, 2)]
    expected, *_ = np.histogram2d(six_days["latitude"], six_days["longitude"], cells)
    np.testing.assert_array_equal(world.images[0].get_array().filled(0), expected)
    assert timeline.images[0].get_array().sum() == len(six_days)
    assert not world.lines
