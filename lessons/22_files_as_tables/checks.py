"""Checks and hints for lesson 22, Files as tables."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.tables import require_sql
from etl_workbook.checks import PracticeOnlyParameters, Trial, difference, exercise

from . import storage
from .helpers import STATIONS

COLUMNS = ["trip_id", "started_at", "station", "duration_s", "distance_m"]


class Parameters(PracticeOnlyParameters):
    trips_per_day: Annotated[int, Field(ge=50, le=2000)]


def trips_at(trial: Trial, times: list[datetime]) -> pd.DataFrame:
    ids, distances = (trial.random.sample(range(1000, 9000), len(times)) for _ in range(2))
    rows = [
        (trip, time, trial.random.choice(STATIONS), trial.random.randint(200, 1700), distance)
        for trip, time, distance in zip(ids, times, distances, strict=True)
    ]
    return with_month(pd.DataFrame(rows, columns=COLUMNS))


def with_month(trips: pd.DataFrame) -> pd.DataFrame:
    return trips.assign(month=trips["started_at"].dt.strftime("%Y-%m"))


def three_months(trial: Trial, each: int = 3) -> tuple[pd.DataFrame, list[str]]:
    first = trial.random.randint(1, 9)
    trips = trips_at(trial, [datetime(2024, first + later, 1 + day) for later in range(3) for day in range(each)])
    return trips, sorted(set(trips["month"]))


def ask_duckdb(trial: Trial, answer: Any) -> tuple[pd.DataFrame, int]:
    """The query's rows, and how many files it read."""
    require_sql(trial, answer)
    rows, files, refusal = trial.inside(storage.run_query)(str(answer))
    if refusal:
        trial.fail("DuckDB refused the query.", refusal)
    return rows, files


@exercise(
    hints=[
        "Start from `busiest`. Which clause keeps only some of the rows, before they are grouped?",
        "Put a `WHERE` on `duration_s` before the `GROUP BY`. `max` gives a group's greatest value.",
    ],
    mistakes={
        "limit_included": "Trips of exactly 1,800 seconds were counted. Only longer ones should be.",
        "every_trip": "Short trips were counted too. Leave them out before you group.",
        "longest_time": "`longest_m` holds a duration. It should be a distance.",
        "filtered_late": "The stations are right, but their short trips were counted too. `HAVING` chooses whole "
        "groups. Leave out the short trips before you group.",
    },
)
def long_trips(trial: Trial, answer: Any) -> None:
    *busy, on_the_limit, quiet = trial.random.sample(STATIONS, 7)
    rides = [(station, trial.random.randint(1900, 5000)) for station in busy]
    rides += [(busy[0], 1801), (busy[0], 1801), (busy[1], 1800), (busy[2], 300), (on_the_limit, 1800), (quiet, 1799)]
    trips = trips_at(trial, [datetime(2024, 5, 1)] * len(rides))[COLUMNS]
    trips[["station", "duration_s"]] = pd.DataFrame(rides)
    trips["distance_m"] = sorted(trips["distance_m"])  # so the slowest trip is not the one that went furthest
    trips.to_parquet(trial.folder / "trips.parquet")

    def summary(over: int, longest: str = "distance_m") -> pd.DataFrame:
        stations = trips[trips["duration_s"] > over].groupby("station", as_index=False)
        return stations.agg(trips=("trip_id", "size"), longest_m=(longest, "max"))

    trial.situation = "The file held trips of 1,799, 1,800 and 1,801 seconds, among others."
    wrong = {"limit_included": summary(1799), "every_trip": summary(0), "longest_time": summary(1800, "duration_s")}
    wrong["filtered_late"] = summary(0)[summary(0)["station"].isin(busy)]
    trial.expect(ask_duckdb(trial, answer)[0], summary(1800), ordered=False, mistakes=wrong)


@exercise(
    hints=[
        "You need two kinds of condition: one that chooses the folders, and one that chooses the trips in them.",
        "`month IN (...)` can name two months. The festival ends at the moment when 7 July begins.",
    ],
    mistakes={
        "not_pruned": "The numbers are right, but the query opened every file. DuckDB skips a folder only when "
        "there is a condition on the column in the folder's name.",
        "last_day_missed": "The trips of 6 July are missing, or most of them. A date with no time means the midnight "
        "at the start of that day.",
        "whole_months": "You counted all of June and July. The festival was only a part of each.",
        "next_day_included": "A trip at the first moment of 7 July was counted. The festival ends just before that. "
        "Note that `BETWEEN` and `<=` include their end.",
        "start_ignored": "A trip from before 28 June was counted. Check the festival's start. If you use `OR`, "
        "remember that `AND` is worked out first, unless there are brackets.",
    },
)
def festival(trial: Trial, answer: Any) -> None:
    start, end, second = datetime(2025, 6, 28), datetime(2025, 7, 7), timedelta(seconds=1)
    during = [start, datetime(2025, 6, 30, 9), datetime(2025, 7, 1), datetime(2025, 7, 6), end - second]
    others = [datetime(2025, 5, 9), datetime(2025, 8, 9), datetime(2024, 6, 29), datetime(2026, 7, 2)]
    trips = trips_at(trial, [*during, start - second, end, *others])
    trips.loc[[1, 2], "distance_m"] = trial.random.randint(500, 900)  # so that a DISTINCT shows
    trips.to_parquet(trial.folder / "lake", partition_cols=["month"], index=False)

    def total(first: int) -> pd.DataFrame:
        return pd.DataFrame({"trips": [first], "metres": [trips["distance_m"][:first].sum()]})

    trial.situation = "The lake held six months, with trips at the festival's first and last second, and just outside."
    rows, files = ask_duckdb(trial, answer)
    last_day_missed = total(3) if difference(rows, total(3)) is None else total(4)
    wrong = {"last_day_missed": last_day_missed, "start_ignored": total(6), "whole_months": total(7)}
    wrong["next_day_included"] = total(5).add([1, trips["distance_m"][6]])
    trial.expect(rows, total(5), mistakes=wrong)
    if files == 6:
        trial.mistake("not_pruned", "Files read: 6.")
    if files > 2:
        trial.fail("The numbers are right, but the query read more than two files.", f"Files read: {files}.")


def files_in(lake: Path) -> dict[str, bytes]:
    return {path.relative_to(lake).as_posix(): path.read_bytes() for path in lake.rglob("*") if path.is_file()}


@exercise(
    hints=[
        "There are three steps: make the month's folder, write the rows under another name, and rename that file.",
        "The temporary name must not end in `.parquet`. Use the same one each time, so that the next run replaces "
        "what a crash has left.",
        "`mkdir` needs both of the options that the lesson used, and `to_parquet` needs `index=False`.",
    ],
    mistakes={
        "written_in_place": "After a crash, `trips.parquet` was half written, and the good file had gone. Write "
        "under another name first.",
        "temporary_visible": "After a crash, the half-written temporary file matched `*/*.parquet`, so readers "
        "would open it. Give its name another ending.",
        "removed_first": "After a crash, the month's old file had gone. Leave it there until the new one is whole.",
        "index_saved": "The file has an extra column, which holds the DataFrame's index. Tell `to_parquet` to leave "
        "that out.",
        "folder_exists": "Something that your function makes was there already. A month can be saved more than once.",
        "copied": "The new bytes were copied into the old `trips.parquet`, and a crash could stop that halfway. Rename "
        "the new file instead.",
    },
)
def save_month(trial: Trial, answer: Any) -> None:
    trips, (first, second, _) = three_months(trial, each=8)
    lake = Path("archive", "lake")
    wanted: dict[str, pd.DataFrame] = {}

    def save(month: str, places: list[int], situation: str) -> None:
        trial.situation = situation
        rows = trips[trips["month"] == month][COLUMNS].iloc[places]  # its index has gaps, as after any filter
        wanted[f"month={month}/trips.parquet"] = rows.copy()
        trial.call(answer, rows, lake, month, if_raises={FileExistsError: "folder_exists"})
        trial.expect(sorted(files_in(lake)), sorted(wanted), "The lake does not hold the right files.")
        for name, expected in wanted.items():
            mistakes = {"index_saved": expected.assign(__index_level_0__=expected.index)}
            got = trial.inside(storage.read_file)(lake / name)
            trial.expect(got, expected, f"`{name}` does not hold the right rows.", ordered=False, mistakes=mistakes)

    save(first, [0, 1, 3, 4, 5, 6, 7], "The lake did not exist yet.")
    save(second, [0, 2, 3], "The lake held another month.")
    save(first, [0, 2, 5], "The month had been saved before, with other rows.")

    trial.situation = "The month had been saved before. This time, the job crashed halfway through `to_parquet`."
    before = files_in(lake)
    if not trial.inside(storage.crash_while_writing)(answer, trips[COLUMNS][:2], lake, first):
        trial.fail("The check could not try a crash. Write the file with `to_parquet` and a path.")
    seen = {name: content for name, content in files_in(lake).items() if name.endswith(".parquet")}
    if before.keys() - seen.keys():
        trial.mistake("removed_first")
    if any(seen[name] != before[name] for name in before):
        trial.mistake("written_in_place")
    if any(name.count("/") == 1 for name in seen.keys() - before.keys()):
        trial.mistake("temporary_visible")
    file = lake / f"month={first}" / "trips.parquet"
    old = file.stat()
    save(first, [1, 4, 5], "The job was run again, after a crash.")
    if old.st_ino and file.stat().st_ino == old.st_ino:  # a rename puts another file there, with another number
        trial.mistake("copied")


@exercise(
    hints=[
        "One of the three methods both removes rows and adds rows.",
        "`correct` used it on a transaction. The table has the same method, which takes the same filter.",
    ],
    mistakes={
        "appended": "The month's old rows are still there, beside the new ones. `append` removes nothing, and "
        "`overwrite` removes only the rows that match its filter.",
        "no_filter": "The other months have gone. Say which rows are to be replaced.",
        "two_commits": "The rows are right, but you made more than one commit. Between two commits, a reader would "
        "find the month missing or doubled.",
    },
)
def replace_month(trial: Trial, answer: Any) -> None:
    trips, (_, second, third) = three_months(trial)
    held = trips[trips["month"] != third].drop(index=5)
    table = trial.inside(storage.make_table)(held)
    for month, situation in [(second, "that month and another"), (third, "two other months")]:
        trial.situation = f"The table held {situation}."
        rows = trips[trips["month"] == month][1:].assign(distance_m=trial.random.randint(100, 900))
        commits = trial.inside(storage.commits)(table)
        trial.call(answer, table, trial.inside(storage.as_arrow)(rows), month)
        wrong = {"appended": pd.concat([held, rows]), "no_filter": rows}
        held = pd.concat([held[held["month"] != month], rows])
        got = trial.inside(storage.read_table)(table)
        trial.expect(got, held, "The table does not hold the right rows.", ordered=False, mistakes=wrong)
        if trial.inside(storage.commits)(table) > commits + 1:
            trial.mistake("two_commits")


@exercise(
    hints=[
        "Scan the table twice: once with the `snapshot_id`, and once without.",
        "Make a `set` of each scan's `trip_id` column. `a - b` gives what is in the set `a` and not in `b`.",
    ],
    mistakes={
        "gained": "Those are the trips that the table has gained. Subtract the other way round.",
        "both_ways": "Your list also has the trips that the table has gained. Only lost ones belong in it.",
        "not_sorted": "The ids are right, but they are not in order.",
        "all_old_ids": "Those are all the snapshot's ids, even the ones that are still in the table. If you use `in` "
        "on a pandas column, it looks at the index and not at the values: make a `set` first.",
    },
)
def lost_trips(trial: Trial, answer: Any) -> None:
    trips = three_months(trial, each=4)[0].assign(month="2024-01")
    # In this order, neither the files nor a set of the ids is sorted by chance.
    trips["trip_id"] = [trial.random.randint(1, 9) * 64 + 1001 * (12 - place) for place in range(12)]
    earliest, then, now = trips[:2], pd.concat([trips[1:10], trips[2:3]]), trips[7:].assign(distance_m=50)
    table = trial.inside(storage.make_table)(earliest)
    middle, _, latest = (trial.inside(storage.overwrite)(table, rows) for rows in (then, trips[:8], now))
    commits, ids = trial.inside(storage.commits)(table), list(trips["trip_id"])

    trial.situation = "Since that snapshot, the table had lost six trips, gained two, and had three corrected."
    got, lost = trial.call(answer, table, middle), sorted(ids[1:7])
    wrong = {"gained": sorted(ids[10:]), "both_ways": sorted(lost + ids[10:]), "all_old_ids": sorted(ids[1:10])}
    if isinstance(got, list) and difference(got, lost, ordered=False) is None:
        wrong["not_sorted"] = got
    trial.expect(got, lost, mistakes=wrong)
    if trial.inside(storage.commits)(table) != commits:
        trial.fail("The list is right, but your function changed the table. It should only read it.")
    trial.situation = "The snapshot was the current one."
    trial.expect(trial.call(answer, table, latest), [])


@exercise(
    hints=[
        "Both changes go inside `with table.update_schema() as change:`, as in the lesson.",
        "Give each change an `if` of its own, which looks at the table's present column names.",
    ],
    mistakes={
        "values_lost": "`ride_s` is null for the old trips. A column that you add gets a new number, so it is not "
        "the old column, whatever its name.",
        "not_committed": "The table's columns did not change. Changes are committed at the end of a `with` block.",
        "not_repeatable": "Your function tried a change that had been made already. Look at the names first.",
        "column_not_added": "The table has `ride_s`, but `bike_type` was not added. Decide about each change "
        "separately, since either or both may be needed.",
    },
)
def upgrade(trial: Trial, answer: Any) -> None:
    old = three_months(trial, each=1)[0].assign(month="2024-01")
    renamed, kinds = old.rename(columns={"duration_s": "ride_s"}), ["electric", "cargo", "plain"]
    starts = {
        "Neither change had been made.": old,
        "Only the rename had been made.": renamed,
        "Only `bike_type` had been added.": old.assign(bike_type=kinds),
        "Both changes had been made.": renamed.assign(bike_type=kinds),
    }
    repeated = {"name already exists": "not_repeatable", "field with name duration_s": "not_repeatable"}
    for trial.situation, rows in starts.items():
        table = trial.inside(storage.make_table)(rows)
        trial.call(answer, table, if_raises=None if rows is old else repeated)
        expected = renamed.assign(bike_type=kinds if "bike_type" in rows else None)
        wrong = {"values_lost": expected.assign(ride_s=None), "not_committed": old} if rows is old else {}
        if "bike_type" not in rows:
            wrong["column_not_added"] = renamed
        got = trial.inside(storage.read_table)(table)
        trial.expect(got, expected, "The table is not as it should be.", ordered=False, mistakes=wrong)
        kind, snapshots = trial.inside(storage.type_and_snapshots)(table, "bike_type")
        trial.expect(kind, "string", "`bike_type` has the wrong type.")
        if snapshots > 1:
            trial.fail("The columns are right, but your function wrote the rows again. Change only the schema.")
