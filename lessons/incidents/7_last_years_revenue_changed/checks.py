"""Checks and hints for incident 7, Last year's revenue changed. Reading this gives the cause away."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from _support.queries import expect_rows, make_table, read, run, select
from _support.tables import Row, fill
from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise

from .helpers import PRICES, TRIPS

PLANS = ["cargo", "child", "night", "senior", "tandem", "tourist"]
DAY = timedelta(days=1)


class Parameters(PracticeOnlyParameters):
    pass


class Price(NamedTuple):
    plan: str
    cents: int
    start: date
    end: date | None


def some_days(trial: Trial) -> list[date]:
    """Five days of 2024, in order."""
    return [date(2024, month, trial.random.randint(1, 28)) for month in (1, 3, 5, 7, 9)]


def story(plan: str, days: Sequence[date], end: date | None = None) -> list[Price]:
    """A sound history, with a version from each of these days."""
    ends = [*days[1:], end]
    return [Price(plan, (300, 250, 350, 320)[n], day, ends[n]) for n, day in enumerate(days)]


def expect_prices(trial: Trial, expected: Sequence[Price], mistakes: dict[str, list[Price]]) -> None:
    summary = "Afterwards, `prices` does not hold the right rows."
    expect_rows(trial, read(trial, "TABLE prices"), expected, mistakes, summary)


@exercise(
    hints=[
        "Take a plan that has two versions already. Which rows does the job's `UPDATE` change, and which should it?",
        "On a second call, the open version already begins on `day`. It must not be closed, and its key is taken. "
        "Lesson 08 has a statement for a key that may be there already.",
    ],
    mistakes={
        "past_changed": "A version that had already ended was changed. Earlier days now have more than one price.",
        "other_plans": "Another plan's version was closed too.",
        "overwritten": "The old price was overwritten, so earlier days now have the new one.",
        "same_day": "A second call for the same day raised an error. It should correct that day's price.",
        "not_corrected": "A second call for the same day changed nothing. It should correct that day's price.",
        "nothing_changed": "Your function raised no error, but the table is as it was. Were your changes committed?",
        "half_done": "The new price was refused, but the old version had already been closed. Use one transaction.",
    },
)
def safe_change(trial: Trial, answer: Any) -> None:
    plan, other, new = trial.random.sample(PLANS, 3)
    *days, day = some_days(trial)
    *ended, current = story(plan, days)
    others = story(other, days[:2])
    before = [*ended, current, *others]
    make_table(trial, "prices", PRICES, before)
    shown = trial.situation
    closed, opened = current._replace(end=day), Price(plan, 410, day, None)

    trial.call(answer, trial.engine, plan, 410, day)
    wrong = {
        "past_changed": [*(price._replace(end=day) for price in ended), closed, opened, *others],
        "other_plans": [*ended, closed, opened, others[0], others[1]._replace(end=day)],
        "overwritten": [*ended, current._replace(cents=410), *others],
        "nothing_changed": before,
    }
    expect_prices(trial, [*ended, closed, opened, *others], wrong)

    trial.situation = f"{shown}This was a second call for that plan and day. The first gave the price 410."
    causes = dict.fromkeys(['"prices_check"', '"prices_pkey"'], "same_day")
    trial.call(answer, trial.engine, plan, 140, day, if_raises=causes)
    wrong = {"not_corrected": [*ended, closed, opened, *others]}
    expect_prices(trial, [*ended, closed, opened._replace(cents=140), *others], wrong)

    fill(trial, "prices", before)
    trial.situation = f"{shown}The table refuses a price that is not above 0."
    if not trial.attempt(answer, trial.engine, plan, -5, day).error:
        trial.fail("The table refuses that price, but your function raised no exception.")
    expect_prices(trial, before, {"half_done": [*ended, closed, *others]})

    trial.situation = shown
    trial.call(answer, trial.engine, new, 500, days[1])  # a day on which other plans' versions begin
    expect_prices(trial, [*before, Price(new, 500, days[1], None)], {})


@exercise(
    hints=[
        "The job damaged only one column. When should each version have ended, and which other row knows that date?",
        "Lesson 18 has a window function that reads the next row. Think about each plan's last version, which has no "
        "next row.",
    ],
    mistakes={
        "reopened": "A withdrawn plan is open again. A plan's last version was never damaged, so leave it alone.",
        "day_short": "Each version now ends a day before the next begins, so that day has no price. A period does not "
        "include its end.",
        "ends_too_early": "A version was given an end on or before its own start, so the date came from the wrong "
        "row. Does each version get the start of the next one of its own plan? To pick one version, you need both "
        "`plan` and `valid_from`.",
        "rows_deleted": "Versions were deleted. Each of them was true for a time, and old trips need them.",
        "nothing_changed": "The table is exactly as it was. The check has other plans and dates, so the repair must "
        "work out each date from the table.",
    },
)
def repair_prices(trial: Trial, answer: Any) -> None:
    many, once, never, withdrawn = trial.random.sample(PLANS, 4)
    days = some_days(trial)
    stories = [
        story(many, days[:4]),
        story(once, [days[0], days[2] + DAY]),
        story(never, days[1:2]),
        story(withdrawn, [days[0], days[1] + DAY, days[2]], end=days[4]),
    ]
    expected = [price for own in stories for price in own]
    lasts = [own[-1] for own in stories]
    damaged = [price._replace(end=own[-1].start) for own in stories for price in own[:-1]] + lasts
    make_table(trial, "prices", PRICES, damaged)
    trial.sql("ANALYZE prices")  # or else the rows come through the key's index, already in order
    wrong = {
        "reopened": [*expected[:-1], expected[-1]._replace(end=None)],
        "day_short": [price._replace(end=price.end - DAY) for price in expected if price.end and price not in lasts]
        + lasts,
        "nothing_changed": damaged,
    }
    run(trial, answer, {'"prices_check"': "ends_too_early"})
    if len(trial.sql("TABLE prices")) < len(expected):
        trial.mistake("rows_deleted")
    expect_prices(trial, expected, wrong)
    trial.situation += "The repair was then run a second time."
    run(trial, answer)
    expect_prices(trial, expected, {})


@exercise(
    hints=[
        "Use the report's own join, and count the prices that each trip finds. Which counts are bad?",
        "A trip with no price must stay in the join, and must get a count of 0. `count` of a column leaves out nulls.",
    ],
    mistakes={
        "unpriced_missed": "Trips with no price are missing. The report charges them nothing, which is wrong too. "
        "Does your join keep them? After a `LEFT JOIN`, `count(*)` gives them 1, and not 0.",
        "repeats_missed": "Trips with more than one price are missing.",
        "both_ends": "A trip on a version's end date was counted for that version. The report does not do that.",
    },
)
def badly_priced(trial: Trial, answer: Any) -> None:
    sound, damaged, withdrawn, unknown = trial.random.sample(PLANS, 4)
    days = some_days(trial)
    # The overlapping versions have equal prices, which the report would still charge twice.
    overlapping = [Price(damaged, 300, start, days[3]) for start in days[:3]]
    prices = [*story(sound, days[1:3]), *overlapping, *story(withdrawn, days[:1], end=days[2])]
    taken = [(sound, days[1] - DAY), (sound, days[1]), (sound, days[2] - DAY), (sound, days[2]), (sound, days[4])]
    taken += [(damaged, day) for day in days[:3]] + [(withdrawn, days[2]), (unknown, days[1])]
    trips = dict(enumerate(taken, start=1))
    make_table(trial, "prices", PRICES, prices)
    rows = [(n, datetime(day.year, day.month, day.day, 18, tzinfo=UTC), plan) for n, (plan, day) in trips.items()]
    make_table(trial, "trips", TRIPS, rows)
    got = select(trial, answer, ["trip_id"])

    def found(is_bad: Callable[[int], bool], extra: timedelta = 0 * DAY) -> list[Row]:
        def charges(plan: str, day: date) -> int:
            return sum(one.plan == plan and one.start <= day < (one.end or days[4] + DAY) + extra for one in prices)

        return [(n,) for n, trip in trips.items() if is_bad(charges(*trip))]

    wrong = {
        "unpriced_missed": found(lambda count: count > 1),
        "repeats_missed": found(lambda count: count == 0),
        "both_ends": found(lambda count: count != 1, extra=DAY),
    }
    expect_rows(trial, got, found(lambda count: count != 1), wrong)
