#!/usr/bin/env python3
"""Add the International Space Station's position to a CSV file: python iss.py OUTPUT.csv"""

import argparse
import csv
import itertools
import logging
import os
import re
import sqlite3
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import requests

URL = "http://api.open-notify.org/iss-now.json"
PRACTICE = " (practice)"
TAIL_BYTES = 64_000  # over a thousand rows: all that is read to add the latest position, however long the file grows
TIMESTAMP = re.compile(rb"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")

logger = logging.getLogger("iss")


def extract(url: str = URL) -> dict | None:
    """Ask the API once. Return its parsed record with `source` added, or None after logging why there is none."""
    try:
        response = requests.get(url, timeout=10)
        response.raise_for_status()
        mark = PRACTICE if "X-Practice-Api" in response.headers else ""
        return {**response.json(), "source": f"{urlsplit(url).hostname}{mark}"}
    except requests.JSONDecodeError:
        logger.error("Poll failed: the answer is not JSON: %.80r", response.text)
    except (requests.RequestException, TypeError, ValueError) as error:
        logger.error("Poll failed: %s", error)
    return None


def transform(record: dict) -> pd.DataFrame:
    """Turn a record into one row, with its time in UTC. Raise ValueError if it holds no possible position."""
    try:
        position = record.get("iss_position", record)  # Open Notify nests it; wheretheiss.at does not
        latitude, longitude = float(position["latitude"]), float(position["longitude"])
        moment = datetime.fromtimestamp(int(record["timestamp"]), UTC)
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        raise ValueError(f"no time and position in {record!r:.200}") from None
    if not (-90 <= latitude <= 90 and -180 <= longitude <= 180):
        raise ValueError(f"latitude {latitude}, longitude {longitude} is not on Earth")
    row = {"timestamp": f"{moment:%Y-%m-%d %H:%M:%S}", "latitude": latitude, "longitude": longitude}
    return pd.DataFrame([{**row, "source": record.get("source", "unknown")}])


class WrongFile(Exception):
    """Adding to this file would spoil it."""


def load(frame: pd.DataFrame, path: str | Path) -> int:
    """Create the file or append to it, leaving out repeated timestamps. Return how many rows were added."""
    # Trackers take turns. SQLite's lock works on every system, and lets go even if its holder is killed.
    with closing(sqlite3.connect(f"{Path(path).resolve()}.lock", timeout=30)) as lock, open(path, "a+b") as file:
        lock.execute("BEGIN EXCLUSIVE")
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - TAIL_BYTES, 0))
        tail = file.read()
        file.seek(0)
        header = file.readline(1000)
        columns = [name.lower() for name in split(header)] if header else list(frame.columns)
        if sorted(columns) != sorted(frame.columns):
            raise WrongFile(f"its columns are {columns!r:.200}, not {list(frame.columns)} with commas between")

        lines = tail.splitlines(keepends=True)[1:]  # the first is the header, or only part of a row
        source = frame["source"].iloc[0]
        torn = lines.pop() if lines and is_half_written(lines[-1], columns, source) else b""
        rows = (dict(zip(columns, split(line), strict=False)) for line in reversed(lines))
        other = next((row["source"] for row in rows if row.get("source")), source)
        if other != source:
            raise WrongFile(f"it holds positions from {other}, and these are from {source}")
        if torn:
            logger.warning("Removing a half-written last line: %r", torn)
            file.truncate(size - len(torn))

        # The latest time is no repeat. But the practice API's clock goes back when it restarts: then search it all.
        is_latest = frame["timestamp"].min().encode("ascii") > max(TIMESTAMP.findall(tail), default=b"")
        file.seek(0)
        earlier = b"" if is_latest else file.read()
        new = frame[[stamp.encode("ascii") not in earlier for stamp in frame["timestamp"]]].drop_duplicates("timestamp")
        newline = "\r\n" if header.endswith(b"\r\n") else "\n"
        text = new[columns].to_csv(index=False, header=not header, lineterminator=newline)
        if tail and not torn and not tail.endswith(b"\n"):
            text = newline + text  # some editors leave the last row without one
        file.write(text.encode("utf-8"))
    return len(new)


def split(line: bytes) -> list[str]:
    """The values in a line of CSV."""
    return [value.strip() for value in next(csv.reader(line.decode("utf-8-sig", errors="replace").splitlines()), [])]


def is_half_written(line: bytes, columns: list[str], source: str) -> bool:
    """Whether a crash cut the last line short, as opposed to its being a whole row."""
    if line.endswith((b"\n", b"\r")):
        return False
    values = split(line)
    if len(values) < len(columns) or not values[-1]:
        return True
    if columns[-1] == "source":
        return values[-1] != source and source.startswith(values[-1])
    if re.search(r"\.\d{4}|:\d\d:\d\d", values[-1]):  # all four decimals, or a time to the second
        return False
    raise WrongFile(f"its last line may be cut short: {line!r:.200}. Delete that line, or press Enter after it")


def poll(url: str, path: Path) -> str | None:
    """Extract, transform and load one position. Return its source, or None after logging a failure."""
    record = extract(url)
    if record is None:
        return None
    try:
        frame = transform(record)
        added = load(frame, path)
    except (ValueError, OSError, sqlite3.Error) as error:  # a bad answer, a full disk, the file open in Excel
        logger.error("Nothing was added to %s: %s", path, error)
        return None
    logger.info("%s %s UTC at %s, %s from %s", "Added" if added else "Already had", *frame.iloc[0])
    return record["source"]


def main(argv: list[str] | None = None) -> int:
    """Poll as often as the command line says. Return the exit status: 0 if any poll gave a position."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the CSV file to create or add to; messages go to OUTPUT.log too")
    parser.add_argument("--count", type=int, default=1, help="how many polls; 0 means until Ctrl-C (default: 1)")
    parser.add_argument("--interval", type=float, default=5, help="seconds between polls, at least 1 (default: 5)")
    parser.add_argument("--url", default=URL, help="Open Notify's address (the default) or wheretheiss.at's")
    args = parser.parse_args(argv)
    if args.count < 0 or not 0 <= args.interval <= 86400:
        parser.error("--count must be 0 or more, and --interval from 0 to 86400")
    if args.output.is_dir() or not os.access(args.output.parent, os.W_OK):
        parser.error(f"cannot write {args.output}: name a file in a folder that exists and is yours")
    console, log_file = logging.StreamHandler(), logging.FileHandler(f"{args.output}.log", encoding="utf-8")
    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=[console, log_file]
    )

    source = ""
    try:
        for number in range(args.count) if args.count else itertools.count():
            if number:  # only the practice API may be asked more than once a second
                time.sleep(args.interval if source.endswith(PRACTICE) else max(args.interval, 1))
            source = poll(args.url, args.output) or source
    except KeyboardInterrupt:
        logger.info("Stopped by Ctrl-C")
    except WrongFile as error:
        logger.error("Choose another file. %s was left as it is, because %s.", args.output, error)
        return 1
    return 0 if source else 1


if __name__ == "__main__":
    sys.exit(main())
