"""Invented trips for lesson 24, Spark's start, and its plans in a short form."""

import contextlib
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import spark_processes

DISTRICTS = {
    "Castle Gate": "Centre",
    "Fish Market": "Harbour",
    "King's Wharf": "Harbour",
    "Mill Lane": "North",
    "Old Bridge": "Centre",
    "Parc Émile": "North",
    "University": "North",
}
FILES = 4


def write_files(count: int) -> None:
    """The folder `trips`, and `stations.parquet`. Rider 0 stands for every guest."""
    dice = np.random.RandomState(24)
    durations = 120 + dice.gamma(2, 400, count).astype(np.int64)
    seconds = np.sort(dice.randint(0, 365 * 86_400, count, dtype=np.int64))
    columns = {
        "trip_id": np.arange(1, count + 1, dtype=np.int64),
        "started_at": pd.Timestamp("2025-01-01") + pd.to_timedelta(seconds, unit="s"),
        "station": dice.choice(list(DISTRICTS), count, p=[0.14, 0.1, 0.12, 0.08, 0.2, 0.06, 0.3]),
        "duration_s": durations,
        "distance_m": (durations * dice.uniform(2.5, 4.5, count)).astype(np.int64),
        "rider_id": dice.randint(1, 5000, count, dtype=np.int64) * (dice.random_sample(count) > 0.6),
    }
    trips = pd.DataFrame(columns).astype({"started_at": "datetime64[us]"})
    Path("trips").mkdir(exist_ok=True)
    for number in range(FILES):
        part = trips[count * number // FILES : count * (number + 1) // FILES]
        part.to_parquet(f"trips/part-{number}.parquet", index=False)
    pd.DataFrame(DISTRICTS.items(), columns=["station", "district"]).to_parquet("stations.parquet", index=False)


def start_spark(master: str) -> Any:
    return spark_processes.start(master, Path.cwd())


def plan_of(frame: Any) -> str:
    """What `explain` prints, without the paths and the numbers that differ from run to run."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        frame.explain()
    details = r"#\d+L?|(, ENSURE_REQUIREMENTS|, REPARTITION_BY| Batched:| HashedRelation|, \[plan_id).*"
    lines = re.sub(details, "", printed.getvalue()).strip().splitlines()[1:]
    if lines[0].startswith("AdaptiveSparkPlan"):
        lines = [line[3:] for line in lines[1:]]
    return "\n".join(lines)
