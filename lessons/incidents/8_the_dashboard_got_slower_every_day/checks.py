"""Checks and hints for incident 8, The dashboard got slower every day. Reading this gives the cause away."""

from collections import Counter
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

import pandas as pd
from pydantic import Field
from sqlalchemy import Engine, text
from sqlalchemy.exc import SQLAlchemyError

from _support.tables import Row, exists, fill, require_sql, rows_of
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise

from .helpers import STATIONS, make_tables, scans

COLUMNS = ["trip_id", "started_at", "station", "duration_s", "distance_m"]
ONE_DAY = "SELECT * FROM trips WHERE started_at >= :day AND started_at < :day + 1"
IN_THE_WAY = "would be violated by some row"
TIMES = [time.min, time(9, 30), time.max]


class Parameters(PracticeOnlyParameters):
    trips_per_day: Annotated[int, Field(ge=500, le=10_000)]


def days_in_a_row(trial: Trial, count: int) -> list[date]:
    """They cross the end of a year."""
    first = date(trial.random.randint(2026, 2029), 12, 29)
    return [first + timedelta(later) for later in range(count)]


def trips_on(trial: Trial, *days: date) -> list[Row]:
    """Each day has one at its first moment, one at its last, and two at one station."""
    rows = []
    for day in days:
        first, second = trial.random.sample(STATIONS, 2)
        for moment, station in zip(TIMES, [first, first, second], strict=True):
            rows.append((trial.random.randrange(10**6), datetime.combine(day, moment), station, 600, 2000))
    return rows


def rows_scanned(steps: list[dict[str, Any]]) -> int:
    return round(sum((step["Actual Rows"] + step.get("Rows Removed by Filter", 0)) for step in steps))


def describe(steps: list[dict[str, Any]]) -> str:
    return f"Rows scanned: {rows_scanned(steps)}, in {', '.join(step['Relation Name'] for step in steps)}."


def expect_trips(trial: Trial, expected: list[Row], mistakes: dict[str, list[Row]]) -> None:
    held = rows_of(trial, "SELECT * FROM trips")
    if sorted(held) != sorted(expected):
        tables = {name: pd.DataFrame(rows, columns=COLUMNS) for name, rows in mistakes.items()}
        got, wanted = (pd.DataFrame(rows, columns=COLUMNS) for rows in (held, expected))
        trial.expect(got, wanted, "The table `trips` does not hold the right rows.", ordered=False, mistakes=tables)


def expect_promise(trial: Trial, rows: list[Row], if_untouched: str | None) -> None:
    """A query for any day of these rows scans only that day. `if_untouched` is for rows in the default partition."""
    indexes = "SELECT 1 FROM pg_index JOIN pg_partition_tree('trips') ON relid = indrelid"
    if not trial.sql(indexes).empty:
        trial.mistake("index_added")
    counts = Counter(row[1].date() for row in rows)
    plans = {day: scans(trial.engine, ONE_DAY, day) for day in sorted(counts)}
    for day, steps in plans.items():
        tables = [step["Relation Name"] for step in steps]
        if rows_scanned(steps) > counts[day] or "trips_other" in tables:
            details = f"{day} has {counts[day]} trips. {describe(steps)}"
            if if_untouched and tables == ["trips_other"]:
                trial.mistake(if_untouched, details)
            trial.fail("The rows are right, but a query for one day scans a table that is not that day's own.", details)


def ask(engine: Engine, query: str, day: date) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    with engine.connect() as connection:
        result = connection.execute(text(query), {"day": day})
        rows = pd.DataFrame(list(map(tuple, result)), columns=list(result.keys()))
    return rows, scans(engine, query, day)


@exercise(
    hints=[
        "The planner compares your condition with each partition's range of `started_at`. What stops it here?",
        "Put the column by itself on one side of each comparison. A day begins at one midnight, and ends just "
        "before the next.",
    ],
    mistakes={
        "not_pruned": "The rows are right, but the query still scans every partition.",
        "half_pruned": "The rows are right, but only some of the other days were skipped. The planner needs both "
        "ends of the range, each compared with the column itself.",
        "next_midnight": "A trip at the first moment of the next day was counted too.",
        "last_moment_missed": "A trip in the day's last second was not counted.",
        "midnight_only": "Only a trip at exactly midnight was counted. Compared with a time, a date means the first "
        "moment of that day.",
    },
)
def fast_dashboard(trial: Trial, answer: Any) -> None:
    require_sql(trial, answer)
    days = days_in_a_row(trial, 6)
    trips = trips_on(trial, *days)
    make_tables(trial.engine, days[:3])
    fill(trial, "trips", trips)

    def report(start: int, count: int) -> pd.DataFrame:
        counts = Counter(row[2] for row in trips[start : start + count])
        return pd.DataFrame(counts.items(), columns=["station", "trips"])

    for place in (4, 1):
        trial.situation = f"The table held six days, with three trips each. `:day` was {days[place]}."
        try:
            rows, steps = trial.inside(ask)(trial.engine, str(answer), days[place])
        except SQLAlchemyError as error:
            trial.fail("The query could not be run.", str(error).partition("\n[SQL")[0].strip())
        counted = {"next_midnight": 4, "last_moment_missed": 2, "midnight_only": 1}
        wrong = {name: report(3 * place, count) for name, count in counted.items()}
        trial.expect(rows, report(3 * place, 3), ordered=False, mistakes=wrong)
    if rows_scanned(steps) == len(trips):
        trial.mistake("not_pruned", describe(steps))
    if rows_scanned(steps) == len(trips) - 3:  # either the day before or the day after was skipped
        trial.mistake("half_pruned", describe(steps))
    if rows_scanned(steps) > 3:
        trial.fail("The rows are right, but the query scans more than that day's trips.", describe(steps))


@exercise(
    hints=[
        "Look at where the rows of 22 February are stored, and where those of 23 March are. Whose task was it to "
        "prepare a place for them?",
        "The job can make the day's partition itself, with a name like those of February. On a second run it is "
        "there already: `CREATE TABLE IF NOT EXISTS`.",
        "PostgreSQL refuses a new partition while rows that belong in it are in the default one. So the order of "
        "your three statements matters.",
    ],
    mistakes={
        "no_partition": "The day's trips are stored together with those of other days, as before.",
        "made_twice": "Your job tried to make a table that was there already.",
        "rows_in_the_way": "The old job had loaded this day before. Its rows were in the way of the table that your "
        "job tried to make.",
        "other_name": "That day has a partition already, under another name than the one that your job chose. Look "
        "at how those of February are named.",
        "rerun_repeats": "The day had been loaded before, and its earlier rows are still there beside the new ones.",
        "index_added": "`trips` now has an index. It would help this query, but the exercise asks for none.",
    },
)
def safe_job(trial: Trial, answer: Any) -> None:
    before, prepared, new, following, stray, after = days_in_a_row(trial, 6)
    held = trips_on(trial, before, prepared, stray, after)
    make_tables(trial.engine, [before, prepared])
    fill(trial, "trips", held)
    loaded: set[date] = set()
    twice = {"already exists": "made_twice"}
    for day, situation, causes in [
        (new, "a new day", {}),
        (following, "the day after that, which was new too", {}),
        (new, "a day that it had loaded before", twice),
        (prepared, "a day like those of February, loaded before", {**twice, "would overlap partition": "other_name"}),
        (stray, "a day like those of March, loaded before by the old job", {IN_THE_WAY: "rows_in_the_way"}),
    ]:
        trial.situation = f"Your job was run for {situation}."
        fill(trial, "incoming", delivered := trips_on(trial, day))
        trial.call(answer, trial.engine, day, if_raises=causes)
        repeated, held = held + delivered, [row for row in held if row[1].date() != day] + delivered
        expect_trips(trial, held, {"rerun_repeats": repeated})
        loaded.add(day)
        expect_promise(trial, [row for row in held if row[1].date() in loaded], "no_partition" if day == new else None)


@exercise(
    hints=[
        "Which table holds the rows that are in the wrong place? A partition for them cannot be made while they "
        "are there.",
        "There are four steps: copy those rows aside, empty that table, make what is missing, and insert the rows "
        "into `trips` again.",
        "`SELECT DISTINCT started_at::date` on your copy lists the days. Loop over them in Python.",
    ],
    mistakes={
        "rows_in_the_way": "PostgreSQL will not make a partition while rows that belong in it are in another one.",
        "rows_lost": "The trips that were in the wrong place have gone. They cannot be sent again.",
        "rows_repeated": "The trips that were already in the right place are now there twice. Insert only the rows "
        "that you removed.",
        "half_done": "A statement failed, and trips were lost, because an earlier step had been committed. Use one "
        "transaction for all the steps.",
        "not_moved": "Some days are still stored where they were. Did your repair find them all, and was it committed?",
        "index_added": "`trips` now has an index. It would help this query, but the exercise asks for none.",
    },
)
def repair_trips(trial: Trial, answer: Any) -> None:
    first, second, *later = days_in_a_row(trial, 6)
    placed = trips_on(trial, first, second)
    strays = trips_on(trial, first - timedelta(40), *later[:2], later[3], later[3] + timedelta(365))
    trips = [*placed, *strays, strays[4]]
    make_tables(trial.engine, [first, second])
    fill(trial, "trips", trips)
    for run in ("once", "twice"):
        trial.situation = f"The table held seven days, with gaps, and one trip twice. The repair was run {run}."
        trial.call(answer, trial.engine, if_raises={IN_THE_WAY: "rows_in_the_way"})
        expect_trips(trial, trips, {"rows_lost": placed, "rows_repeated": trips + placed})
        expect_promise(trial, trips, "not_moved")

    left = rows_of(trial, "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema()")
    trial.sql(f"DROP TABLE {', '.join(table for (table,) in left)} CASCADE")
    make_tables(trial.engine, [first, second])
    fill(trial, "trips", trips)
    trial.sql(f"ALTER TABLE trips ADD CONSTRAINT test_failure CHECK (trip_id <> {strays[4][0]}) NOT VALID")
    trial.situation = "This time, the check made `trips` refuse one trip when it was inserted again."
    trial.attempt(answer, trial.engine)
    if not exists(trial, "trips") or len(rows_of(trial, "TABLE trips")) < len(trips):
        trial.mistake("half_done")
