"""Describe a position log in a few lines."""

import numpy as np
import pandas as pd

from etl_workbook.iss.log import Log
from etl_workbook.iss.track import distance_km, gaps, period_minutes, unix_seconds

# Over less, times rounded to the second spoil the figure. Over more, the track is no longer straight.
SPEED_STEP_SECONDS = (20, 20 * 60)
SPEED_SAMPLES = 20_000
PLAUSIBLE_KM_PER_SECOND = (6, 8)


def ground_speed(positions: pd.DataFrame) -> float | None:
    """The median speed of the point under the station in km/s, or None if no two positions are suitably apart."""
    shortest, longest = SPEED_STEP_SECONDS
    seconds = unix_seconds(positions["timestamp"])
    start = np.arange(0, len(seconds), len(seconds) // SPEED_SAMPLES + 1)
    end = np.minimum(np.searchsorted(seconds, seconds[start] + shortest), len(seconds) - 1)
    elapsed = seconds[end] - seconds[start]
    useful = (elapsed >= shortest) & (elapsed <= longest)
    if not useful.any():
        return None
    here, there = positions.iloc[start[useful]], positions.iloc[end[useful]]
    flown = distance_km(here["latitude"], here["longitude"], there["latitude"], there["longitude"])
    return float(np.median(flown / elapsed[useful]))


def summarise(log: Log) -> str:
    timestamps = log.positions["timestamp"]
    first, last = timestamps.iloc[0], timestamps.iloc[-1]
    facts = {
        "Positions": f"{len(timestamps):,}",
        "From": f"{first:%Y-%m-%d %H:%M:%S} UTC",
        "To": f"{last:%Y-%m-%d %H:%M:%S} UTC",
        "Span": _duration((last - first).total_seconds()),
        "Time zone": zone_text(log),
        "Gaps": _gaps_text(timestamps),
        "Repeats": _repeats_text(log),
        "Skipped": f"{log.skipped:,}" if log.skipped else "none",
        "Speed": _speed_text(ground_speed(log.positions)),
        "Period": _period_text(period_minutes(log.positions)),
    }
    return "\n".join(f"{name + ':':<11}{fact}" for name, fact in facts.items())


def zone_text(log: Log) -> str:
    if log.assumed_zone is None:
        return "given by the log itself"
    advice = "; pass --tz if that is wrong" if log.assumed_zone == "UTC" else ""
    return f"times with no zone were taken as {log.assumed_zone}{advice}"


def _repeats_text(log: Log) -> str:
    if not log.repeats:
        return "none"
    conflicting = f" ({log.conflicting_repeats:,} with another position)" if log.conflicting_repeats else ""
    return f"{log.repeats:,}{conflicting}; the first row of each time was kept"


def _gaps_text(timestamps: pd.Series) -> str:
    lengths = np.diff(unix_seconds(timestamps)) * gaps(timestamps)
    if not lengths.any():
        return "none"
    start = timestamps.iloc[int(lengths.argmax())]
    return f"{np.count_nonzero(lengths):,}, the longest {_duration(lengths.max())} from {start:%Y-%m-%d %H:%M:%S} UTC"


def _speed_text(speed: float | None) -> str:
    if speed is None:
        return "unknown: the log is too short or sparse. It needs two positions 20 seconds to 20 minutes apart"
    slowest, fastest = PLAUSIBLE_KM_PER_SECOND
    doubt = "" if slowest < speed < fastest else ". The station makes about 7 km/s: check the log's times and columns"
    return f"{speed:.2f} km/s ({speed * 3600:,.0f} km/h) over the ground{doubt}"


def _period_text(minutes: float | None) -> str:
    if minutes is None:
        return "unknown: the log is too short or sparse. It needs two northward crossings of the equator (2 to 3 hours)"
    return f"{minutes:.2f} minutes"


def _duration(seconds: float) -> str:
    parts = zip(pd.Timedelta(seconds=round(seconds)).components, ("d", "h", "min", "s"), strict=False)
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"
