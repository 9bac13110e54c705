import numpy as np
import pandas as pd
import pytest

from etl_workbook.iss.log import read_log
from etl_workbook.iss.summary import ground_speed, summarise


@pytest.fixture
def log_at(tmp_path):
    """Write the positions of a circular orbit of 92.85 minutes at these seconds."""

    def write(seconds):
        seconds = np.asarray(seconds, dtype=float)
        angle, tilt = 2 * np.pi * seconds / (92.85 * 60), np.radians(51.64)
        east = np.degrees(np.arctan2(np.cos(tilt) * np.sin(angle), np.cos(angle))) - seconds * 360 / 86164
        columns = {
            "timestamp": (pd.Timestamp("2026-02-17") + pd.to_timedelta(seconds, unit="s")).floor("s"),
            "latitude": np.degrees(np.arcsin(np.sin(tilt) * np.sin(angle))),
            "longitude": (east + 180) % 360 - 180,
        }
        pd.DataFrame(columns).round({"latitude": 4, "longitude": 4}).to_csv(tmp_path / "log.csv", index=False)
        return tmp_path / "log.csv"

    return write


def facts(summary):
    return {name: fact.strip() for name, fact in (line.split(":", 1) for line in summary.splitlines())}


def test_a_day_with_a_gap_and_a_repeat(workbook, log_at):
    path = log_at(np.r_[0, 0:301, 420:1441] * 60)
    found = facts(workbook("iss", "summary", path, "--tz", "Europe/Berlin").stdout)
    assert found.pop("Speed").startswith("6.9")
    assert found == {
        "Positions": "1,322",
        "From": "2026-02-16 23:00:00 UTC",
        "To": "2026-02-17 23:00:00 UTC",
        "Span": "1 d",
        "Time zone": "times with no zone were taken as Europe/Berlin",
        "Gaps": "1, the longest 2 h from 2026-02-17 04:00:00 UTC",
        "Repeats": "1; the first row of each time was kept",
        "Skipped": "none",
        "Period": "92.85 minutes",
    }


@pytest.mark.parametrize("seconds", [[5], [0, 1, 2], range(0, 86400, 3600)])
def test_a_short_or_sparse_log_gets_no_figures(log_at, seconds):
    found = facts(summarise(read_log(log_at(seconds))))
    assert "too short or sparse" in found["Speed"] and "too short or sparse" in found["Period"]


def test_times_rounded_to_the_second_do_not_spoil_the_speed(log_at):
    assert ground_speed(read_log(log_at(np.arange(200) * 1.3)).positions) == pytest.approx(6.9, abs=0.2)


def test_plot_writes_a_picture_and_never_over_the_log(workbook, log_at, tmp_path):
    path = log_at(range(0, 6000, 60))
    before = path.read_bytes()
    assert workbook("iss", "plot", path, "--out", path).returncode == 2
    assert path.read_bytes() == before
    path.write_bytes(before + b"2026-02-17 01:4")
    done = workbook("iss", "plot", path, "--out", tmp_path / "new" / "map.png")
    assert "100 positions" in done.stdout and "line 102" in done.stderr
    assert (tmp_path / "new" / "map.png").read_bytes().startswith(b"\x89PNG")
