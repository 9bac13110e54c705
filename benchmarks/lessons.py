"""Time each solved notebook on the smallest and the largest input that its parameters allow.

Usage: python benchmarks/lessons.py [LESSON...]    (default: all)
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import print_table

from etl_workbook import paths
from etl_workbook.course import catalog
from etl_workbook.iss.elements import read_elements
from etl_workbook.iss.orbit import predicted_track
from etl_workbook.publishing.execution import run_one, server_for_run

# Each parameter's small and large value. Lesson 06's are the rows of the log that it is given.
SIZES = {
    "lesson_00": {"top": (10, 30)},
    "lesson_01": {"country": ("Iceland", "United States")},
    "lesson_02": {"large_millions": (200, 1)},
    "lesson_03": {"quantity": (20, 1000)},
    "lesson_04": {"polls": (1, 300)},
    "lesson_05": {"country": ("Iceland", "United States")},
    "lesson_06": {"log_file": (10, 400_000)},
    "lesson_07": {"schools": (1000, 50_000), "page_size": (250, 2000)},
    "lesson_08": {"schools": (500, 5000)},
    "lesson_09": {"lookback_minutes": (0, 525_600)},
    "lesson_10": {"rows": (100, 200_000)},
    "lesson_11": {"days": (1, 90)},
    "lesson_12": {"days": (1, 14)},
    "lesson_13": {"day_count": (2, 5)},
    "lesson_14": {"today": ("2026-01-08", "2027-12-31")},
    "lesson_15": {"schools": (1500, 10_000)},
    "lesson_17": {"country": ("Ireland", "Nigeria")},
    "lesson_22": {"trips_per_day": (50, 2000)},
    "lesson_24": {"trip_count": (200_000, 20_000_000)},
    "incident_1": {"schools": (300, 5000)},
    "incident_2": {"schools": (2500, 20_000)},
    "incident_3": {"weeks": (2, 20)},
    "incident_4": {"flat_days": (2, 6)},
    "incident_5": {"hours": (10, 24)},
    "incident_6": {"daily": (5, 40)},
    "incident_8": {"trips_per_day": (500, 10_000)},
}


def write_log(folder: Path, rows: int) -> str:
    """A position every five seconds, as the tracker logs them. 400,000 are over three weeks."""
    times = pd.Series(pd.date_range("2026-02-01", periods=rows, freq="5s", tz="UTC"))
    path = folder / f"{rows}.csv"
    predicted_track(read_elements(paths.DATA / "iss.tle"), times).to_csv(path, index=False, float_format="%.4f")
    return str(path)


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, server_for_run():
        for entry in catalog.current().select(tuple(sys.argv[1:])):
            if entry.slug not in SIZES:  # its input has one size
                continue
            sizes, runs = SIZES[entry.slug], []
            for which in (0, 1):
                given = {name: values[which] for name, values in sizes.items()}
                if "log_file" in given:
                    given["log_file"] = write_log(Path(folder), given["log_file"])
                runs.append(run := run_one(entry, {"strict": True} | given))
                assert run.status == "passed", f"{entry.label} with {given}: {run.reason}"
            slowest = max(run.notebook.cells, key=lambda cell: cell.metadata.seconds)
            described = ", ".join(f"`{name}` {small} to {large}" for name, (small, large) in sizes.items())
            cell = f"{slowest.metadata.seconds:.1f} s: `{slowest.source.splitlines()[-1].strip()[:50]}`"
            rows.append([entry.label, described, *(run.seconds for run in runs), cell])
    print_table(["notebook", "input", "small, seconds", "large, seconds", "slowest cell on the large"], rows)


if __name__ == "__main__":
    main()
