"""Position logs of a million rows: appending to one, and `iss summary` and `iss plot` against pandas.read_csv."""

import runpy
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from timing import medians, print_table, process, process_medians

from etl_workbook import paths

ROWS = 1_000_000
START = pd.Timestamp("2026-01-01")
READ_CSV = "import sys, pandas; pandas.read_csv(sys.argv[1], parse_dates=['timestamp'])"


def positions(minutes: np.ndarray) -> pd.DataFrame:
    """A circular orbit of 92.85 minutes, in the tracker's own columns."""
    angle, tilt = 2 * np.pi * minutes / 92.85, np.radians(51.64)
    east = np.degrees(np.arctan2(np.cos(tilt) * np.sin(angle), np.cos(angle))) - minutes * 360 / 1436.07
    columns = {
        "timestamp": (START + pd.to_timedelta(minutes, unit="min")).strftime("%Y-%m-%d %H:%M:%S"),
        "latitude": np.degrees(np.arcsin(np.sin(tilt) * np.sin(angle))).round(4),
        "longitude": ((east + 180) % 360 - 180).round(4),
        "source": "127.0.0.1",
    }
    return pd.DataFrame(columns)


def compare_commands(logs: dict[int, Path], picture: Path) -> None:
    workbook = [sys.executable, "-m", "etl_workbook", "iss"]
    commands = {
        "pandas.read_csv": ([sys.executable, "-c", READ_CSV], ""),
        "iss summary": ([*workbook, "summary"], "at most 2"),
        "iss plot": ([*workbook, "plot", "--out", picture], "at most 3"),
    }
    small, large = (
        process_medians({name: partial(process, [*command, logs[rows]]) for name, (command, _) in commands.items()})
        for rows in (ROWS // 10, ROWS)
    )
    assert f"{ROWS:,}" in large["iss summary"].output and "92.85 minutes" in large["iss summary"].output
    baseline = large["pandas.read_csv"].seconds
    print_table(
        [f"whole process, {ROWS:,} rows", "s", "MB", "x read_csv", "target", "x its time on a tenth of the rows"],
        [
            [name, run.seconds, round(run.megabytes), run.seconds / baseline, target, run.seconds / small[name].seconds]
            for (name, run), (_, target) in zip(large.items(), commands.values(), strict=True)
        ],
    )


def compare_appends(logs: dict[int, Path]) -> None:
    load = runpy.run_path(str(paths.SOLUTIONS / "scripts" / "iss.py"))["load"]
    minutes = count(ROWS)
    new = {}

    def poll(_name: str) -> None:
        new["row"] = positions(np.array([next(minutes)]))

    def append(rows: int) -> None:
        assert load(new["row"], logs[rows]) == 1

    def rewrite() -> None:
        pd.concat([pd.read_csv(logs[ROWS]), new["row"]]).to_csv(logs[ROWS], index=False)

    # Timed apart: a rewrite leaves the disk busy, and an append that waits for the disk would pay for it.
    taken = medians({f"load, {rows:,} rows": partial(append, rows) for rows in (10, ROWS)}, repeat=21, before=poll)
    slow = medians({"rewrite": rewrite}, before=poll)["rewrite"]
    print_table(
        ["adding one position", "ms", "x faster than rewriting (target 100)"],
        [
            [f"read, concatenate and rewrite, {ROWS:,} rows", slow * 1000, ""],
            *([name, seconds * 1000, round(slow / seconds)] for name, seconds in taken.items()),
        ],
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        track = positions(np.arange(ROWS))
        logs = {rows: Path(folder, f"{rows}.csv") for rows in (10, ROWS // 10, ROWS)}
        for rows, path in logs.items():
            track.head(rows).to_csv(path, index=False)
        compare_commands(logs, Path(folder, "map.png"))
        compare_appends(logs)


if __name__ == "__main__":
    main()
