import json
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pytest
import requests
from matplotlib.path import Path
from skyfield.api import EarthSatellite, load, wgs84
from skyfield.framelib import itrs

from etl_workbook.paths import DATA


def get(api, service, **params):
    return requests.get(api.url(service), params=params, timeout=10)


def test_each_position_moves_the_clock_by_one_step(api):
    start = datetime(2026, 2, 15, tzinfo=UTC).timestamp()
    stamps = [get(api, "iss").json()["timestamp"] for _ in range(2)]
    api.clock.step = 60
    api.clock.advance(100)
    stamps += [get(api, "wheretheiss").json()["timestamp"] for _ in range(2)]
    assert [stamp - start for stamp in stamps] == [0, 5, 110, 170]


def test_positions_agree_with_skyfield_on_the_served_elements(api):
    _name, *lines = get(api, "celestrak", CATNR=25544, FORMAT="TLE").text.splitlines()
    station, timescale = EarthSatellite(*lines), load.timescale()
    api.clock.step = 0
    for _ in range(12):
        api.clock.advance(7000)
        at = station.at(timescale.from_datetime(datetime.fromtimestamp(api.clock.now, UTC)))
        place, (geocentric, longitude, _) = wgs84.geographic_position_of(at), at.frame_latlon(itrs)
        position = get(api, "iss").json()["iss_position"]
        assert position["latitude"] == f"{float(position['latitude']):.4f}"
        assert float(position["latitude"]) == pytest.approx(geocentric.degrees, abs=0.001)
        assert float(position["longitude"]) % 360 == pytest.approx(longitude.degrees, abs=0.002)
        report = get(api, "wheretheiss").json()
        assert report["latitude"] == pytest.approx(place.latitude.degrees, abs=0.001)
        assert report["longitude"] == pytest.approx(place.longitude.degrees, abs=0.002)
        assert report["altitude"] == pytest.approx(place.elevation.km, abs=0.01)
        assert report["velocity"] == pytest.approx(np.linalg.norm(at.velocity.km_per_s) * 3600, abs=0.1)


def test_the_station_leaves_the_shadow_during_a_pass_that_pyephem_predicts(api):
    # Over Virginia this pass is seen for its last 109 seconds only, and peaks at 10:02:01.
    api.clock.set(datetime(2026, 2, 16, 10, 2, 1, tzinfo=UTC).timestamp())
    api.clock.step = 180
    assert [get(api, "wheretheiss").json()["visibility"] for _ in range(2)] == ["eclipsed", "daylight"]


def test_served_positions_come_in_turn_and_the_last_repeats(api):
    api.serve("iss", [{"timestamp": 1}, {"timestamp": 2}])
    assert [get(api, "iss").json()["timestamp"] for _ in range(3)] == [1, 2, 2]


def test_celestrak_without_a_match_or_a_format(api):
    assert get(api, "celestrak", CATNR=1, FORMAT="TLE").text == "No GP data found"
    assert get(api, "celestrak", CATNR=25544).status_code == 400


def test_land_fills_without_streaks():
    rings = json.loads((DATA / "land.json").read_bytes())
    assert all(ring[0] == ring[-1] for ring in rings)
    assert max(abs(a[0] - b[0]) for ring in rings for a, b in pairwise(ring)) <= 90
    siberia, chukotka, antarctica, atlantic, pacific = (100, 66), (-177, 67), (0, -88), (0, 67), (-140, -16.5)
    places = [siberia, chukotka, antarctica, atlantic, pacific]
    assert [any(Path(ring).contains_point(place) for ring in rings) for place in places] == [True] * 3 + [False] * 2


@pytest.mark.parametrize("unix", [0, 3_000_000_000])
def test_a_clock_far_from_the_elements_gives_an_error_not_a_position(api, unix):
    api.clock.set(unix)
    answer = get(api, "wheretheiss")
    assert answer.status_code == 503 and "too far" in answer.json()["error"]
