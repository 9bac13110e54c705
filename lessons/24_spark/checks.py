"""Checks and hints for lesson 24, Spark."""

import contextlib
import re
from collections.abc import Iterator
from random import Random
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, field_validator

from etl_workbook.checks import Case, Causes, PracticeOnlyParameters, Trial, cases, difference, exercise

from . import spark_frames, spark_processes
from .helpers import DISTRICTS, plan_of

SECONDS = 30  # the first job in a new Java process is slow
SPARK_TYPES = {"i": "bigint", "M": "timestamp_ntz", "O": "string"}


class Parameters(PracticeOnlyParameters):
    master: str
    trip_count: Annotated[int, Field(ge=50_000, le=20_000_000)]

    @field_validator("master")
    @classmethod
    def _on_this_computer(cls, value: str) -> str:
        if not re.fullmatch(r"standalone|local\[([1-9]\d?|\*)\]", value):
            raise ValueError('it should be "standalone", or "local[2]" with any number of cores')
        return value


def invent_trips(trial: Trial, count: int, **columns: Any) -> pd.DataFrame:
    usual = {
        "trip_id": trial.random.sample(range(1, 100_000), count),
        "started_at": pd.Timestamp("2024-05-01").as_unit("us"),
        "station": "Mill Lane",
        "duration_s": 700,
        "distance_m": trial.random.sample(range(500, 9000), count),
        "rider_id": 7,
    }
    return pd.DataFrame(usual | columns)


@contextlib.contextmanager
def in_spark(trial: Trial, *tables: pd.DataFrame) -> Iterator[list[Any]]:
    """The tables as Spark DataFrames. Ending an answer's process would not end its jobs, so they are cancelled."""
    schemas = {}
    for number, table in enumerate(tables):
        table.to_parquet(path := trial.folder / f"{number}.parquet", index=False)
        schemas[path] = ", ".join(f"{name} {SPARK_TYPES[kind.kind]}" for name, kind in table.dtypes.items())
    driver = trial.in_notebook(spark_processes.running_driver)
    try:
        yield trial.inside(spark_frames.read_tables)(driver, schemas)
    finally:
        trial.in_notebook(spark_processes.cancel_jobs)


def rows_of(trial: Trial, result: Any, causes: Causes | None = None, with_partition: bool = False) -> pd.DataFrame:
    if not trial.inside(spark_frames.is_frame)(result):
        trial.fail("Return a Spark DataFrame, with no `show`, `collect` or `toPandas` at the end.")
    try:
        columns, rows = trial.inside(spark_frames.collect)(result, with_partition)
    except Exception as error:
        message = str(error).partition("\n")[0]
        trial.name_cause(error, causes, message)
        trial.fail("Your function returned a plan, but Spark failed when it ran the plan.", message)
    return pd.DataFrame(rows, columns=columns)


@exercise(
    hints=[
        "There are three steps: add the column `speed`, keep some of the rows, and keep two of the columns.",
        "Use `withColumn` with `F.try_divide`, then `filter`, then `select`. Each returns a new DataFrame.",
    ],
    mistakes={
        "divides_by_zero": "Your plan failed when the check ran it, at a trip with a duration of 0.",
        "limit_included": "A trip whose speed is exactly the limit is in your result. Keep only those above it.",
        "runs_action": "The rows are right, but your function made Spark run a job. Take out any `show`, `count` "
        "or `collect`.",
    },
    seconds=SECONDS,
)
def too_fast(trial: Trial, answer: Any) -> None:
    limit = trial.random.randint(11, 19)
    distances = [100 * limit, 100 * limit + 1, 100 * limit - 1, 90 * limit, 800, 0, 2 * limit]
    trips = invent_trips(trial, 7, duration_s=[100, 100, 100, 40, 0, 0, 1], distance_m=distances)
    speeds = trips.assign(speed=trips["distance_m"] / trips["duration_s"])[["trip_id", "speed"]]
    trial.situation = "One trip was exactly at the limit, one just above, and two had a duration of 0."
    with in_spark(trial, trips) as [frame]:
        jobs = trial.inside(spark_frames.jobs_so_far)(frame)
        result = trial.call(answer, frame, limit)
        has_run = trial.inside(spark_frames.jobs_so_far)(frame) > jobs
        got = rows_of(trial, result, {"DIVIDE_BY_ZERO": "divides_by_zero"})
    trial.expect(got, speeds.iloc[[1, 3, 6]], ordered=False, mistakes={"limit_included": speeds.iloc[[0, 1, 3, 6]]})
    if has_run:
        trial.mistake("runs_action")


def shuffles(random: Random) -> list[Case]:
    zero, one, other_one, two = ((3 * random.randint(1, 9) + remainder) for remainder in (0, 31, 1, 2))
    a, b, c, d, e, f, g = zip([one, zero, other_one, two, one, zero, zero], "abcdefg", strict=True)
    many = [(6 * number + 4, "x") for number in range(7)]
    tables: list[tuple[Any, int, Any]] = [
        ([[a, b, c], [], [d, e, f, g]], 3, [[b, f, g], [a, c, e], [d]]),
        ([[row] for row in many] + [many], 6, [[], [], [], [], many * 2, []]),
        ([[a, a], [b]], 1, [[a, a, b]]),
        ([], 2, [[], []]),
    ]
    return [
        Case(
            partitions,
            count,
            gives=right,
            mistakes={
                "one_list": [[row for partition in partitions for row in partition]] * count,
                "keys_lost": [[value for _, value in partition] for partition in right],
                "empty_left_out": [partition for partition in right if partition],
            },
        )
        for partitions, count, right in tables
    ]


shuffle = cases(
    shuffles,
    hints=[
        "Start with `count` empty lists. Then use one loop over the partitions, and another inside it over the rows.",
        "`[[] for _ in range(count)]` makes the lists. Append each row to the one that its key chooses.",
    ],
    mistakes={
        "one_list": "Every partition has every row. `[[]] * count` is the same list, `count` times. Make a new list "
        "for each partition.",
        "keys_lost": "The values are in the right partitions, but without their keys. Keep each whole pair.",
        "empty_left_out": "A partition that gets no rows is missing. Return `count` lists, even if some are empty.",
    },
)


def partial_results(random: Random) -> list[Case]:
    busy, quiet, *others = random.sample(list(DISTRICTS), 7)
    minutes = random.randint(3, 9) * 4 + 1
    return [
        Case(
            [{busy: (minutes, 3)}, {}, {quiet: (9, 2), busy: (50, 1)}],
            gives={busy: (minutes + 50) / 4, quiet: 4.5},
            mistakes={
                "average_of_averages": {busy: (minutes / 3 + 50) / 2, quiet: 4.5},
                "last_wins": {busy: 50, quiet: 4.5},
            },
        ),
        Case([dict.fromkeys([busy, quiet, *others], (minutes, 2))], gives=dict.fromkeys(DISTRICTS, minutes / 2)),
        Case(
            [{busy: (10, 1)}] * 6 + [{busy: (60, 2)}],
            gives={busy: 15},
            mistakes={"average_of_averages": {busy: 90 / 7}, "last_wins": {busy: 30}},
        ),
        Case([], gives={}),
    ]


combine = cases(
    partial_results,
    hints=[
        "For each station, add up the sums and add up the counts. Divide only at the end.",
        "Keep two dictionaries. `sums.get(station, 0)` gives 0 for a station that you have not met yet.",
    ],
    mistakes={
        "average_of_averages": "That is the average of the tasks' averages, in which a task with one trip counts "
        "as much as a task with many.",
        "last_wins": "Each station has only the last task's result. Add to what you have, and do not replace it.",
    },
)


@exercise(
    hints=[
        "Join first, and then group the result as `station_report` does. Which kind of join keeps every trip?",
        "Put `F.broadcast` around the small table, and name the sum with `alias`.",
    ],
    mistakes={
        "trips_dropped": "The trips of a station that is not in `stations` have gone. An inner join drops a row "
        "that has no partner.",
        "not_broadcast": "The rows are right, but your plan shuffles the trips to join them. Ask Spark to broadcast "
        "the small table.",
        "stations_kept": "A district with no trips has a row. Your join keeps every station, but it should keep "
        "every trip. A left join keeps the rows of the table that comes first.",
    },
    seconds=SECONDS,
)
def by_district(trial: Trial, answer: Any) -> None:
    first, second, third, unused, new = trial.random.sample(list(DISTRICTS), 5)
    stations = pd.DataFrame({"station": [first, second, third, unused], "district": ["East", "East", "West", "South"]})
    a, b, c, d = trial.random.sample(range(500, 9000), 4)
    trips = invent_trips(trial, 5, station=[first, first, second, third, new], distance_m=[a, a, b, c, d])
    expected = pd.DataFrame({"district": ["East", "West", None], "metres": [2 * a + b, c, d]})
    no_trips = pd.DataFrame({"district": ["South"], "metres": [float("nan")]})
    trial.situation = "One station was missing from `stations`, and one district had no trips."
    with in_spark(trial, trips, stations) as frames:
        result = trial.call(answer, *frames)
        got = rows_of(trial, result)
        if any(
            difference(got, pd.concat([rows, no_trips]), ordered=False) is None for rows in (expected, expected[:2])
        ):
            trial.mistake("stations_kept", difference(got, expected, ordered=False) or "")
        trial.expect(got, expected, ordered=False, mistakes={"trips_dropped": expected[:2]})
        plan = trial.inside(plan_of)(result)
    if "SortMergeJoin" in plan or "ShuffledHashJoin" in plan:
        trial.mistake("not_broadcast", plan)
    if "BroadcastHashJoin" not in plan:
        trial.fail("The rows are right, but your plan has no broadcast join on `station`.", plan)


def stages(random: Random) -> list[Case]:
    long = random.randint(7, 20) * 10
    tables = [  # the tasks and cores, and then the right time and that of each mistake
        ([10, long, 10, 10], 2, long, (long + 30) / 2, long + 10, long, long + 10),
        ([10, 10, long], 2, long + 10, (long + 20) / 2, long + 10, long, long + 10),
        ([3, 1, 4, 1, 5, 9, 2], 3, 12, 25 / 3, 13, 9, 15),
        ([2, long, 3], 100, long, (long + 5) / 100, long, long, long),
        ([4, 5], 1, 9, 9, 9, 5, 9),
        ([], 4, 0, 0, 0, 0, 0),
    ]
    names = ["shared_evenly", "in_turn", "longest_task", "in_rounds"]
    return [
        Case(tasks, cores, gives=right, mistakes=dict(zip(names, wrong, strict=True)))
        for tasks, cores, right, *wrong in tables
    ]


stage_seconds = cases(
    stages,
    hints=[
        "Keep a list with one number for each core: the time at which it will be free. They all start at 0.",
        "Add each task to the smallest number in that list. Which number says when the stage ends?",
    ],
    mistakes={
        "shared_evenly": "You divided the total time by the cores. That would be right only if tasks could be split.",
        "in_turn": "You gave the tasks to the cores in turn. Each should go to the core that is free first.",
        "longest_task": "That is the longest task. With fewer cores than tasks, some must also wait for a core.",
        "in_rounds": "You ran the tasks in rounds, and each round waited for its slowest task. A core takes the next "
        "task as soon as it is free.",
    },
)


@exercise(
    hints=[
        "Repartition by `rider_id` and a salt, as the lesson did. Only the salt needs to change.",
        "With `F.when`, make a salt that differs from trip to trip for rider 0, and is one fixed number otherwise.",
    ],
    mistakes={
        "guests_together": "All of rider 0's trips are still in one partition. They need a salt that differs from "
        "trip to trip.",
        "riders_split": "The guests are spread out, but so are other riders' trips. Their salt must not vary.",
        "salt_swapped": "The guests are all in one partition, and the other riders are spread out. It should be the "
        "other way round: look at the condition of your salt.",
    },
    seconds=SECONDS,
)
def spread(trial: Trial, answer: Any) -> None:
    count, riders = trial.random.randint(5, 6), [0] * 400 + list(range(1, 101)) * 2 + [1, 2] * 10
    trips = invent_trips(trial, len(riders), rider_id=trial.random.sample(riders, len(riders)))
    trial.situation = "There were 400 trips by guests, and 220 by 100 other riders."
    with in_spark(trial, trips) as [frame]:
        got = rows_of(trial, trial.call(answer, frame, count), with_partition=True)
    trial.expect(
        got.drop(columns="partition"),
        trips,
        "The rows or the columns have changed. Only their partitions should.",
        ordered=False,
    )
    trial.expect(got["partition"].nunique(), count, "The trips are not in `count` partitions.")
    is_guest = got["rider_id"] == 0
    guests = got[is_guest]["partition"].value_counts()
    split = (got[~is_guest].groupby("rider_id")["partition"].nunique() > 1).sum()
    details = f"Most guests' trips in one partition: {guests.max()}. Other riders in several partitions: {split}."
    if len(guests) == 1 and not split:
        trial.mistake("guests_together", details)
    if len(guests) == 1:
        trial.mistake("salt_swapped", details)
    if guests.max() > 200:
        trial.fail("One partition has more than half of the guests' trips.", details)
    if split:
        trial.mistake("riders_split", details)
