"""Checks and hints for incident 4, The job is green and the table is stale. This gives the cause away."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import pandas as pd
from pydantic import Field
from sqlalchemy.exc import IntegrityError

from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise

from .helpers import DOCKS, TABLES, Hire, insert

HISTORY_LOST = "Older hires have gone from silver. They had left bronze, so there is no other copy of them."
ONE_DATE = (
    "A hire that cannot be true is in `silver.hires`, although the one from 2062 is not. A clock can be wrong by a "
    "small amount, too."
)
THROWN_AWAY = (
    "A hire that cannot be true is in neither table. Somebody did ride that bicycle, and the row is the evidence "
    "that a dock is faulty."
)
SAME_INSTANT = "A hire that was received at the very instant when it started can be true, but was not treated so."
KEY_BROKEN = "Your code tried to add a hire that the table already held, and the key refused it."


class Parameters(PracticeOnlyParameters):
    flat_days: Annotated[int, Field(ge=2, le=6)]


def invent_hire(trial: Trial, number: int, day: int, hours_ahead: float = 0) -> Hire:
    """A hire received on that day of January, and dated so many hours after it was received."""
    received = datetime(2026, 1, day, trial.random.randint(8, 18), tzinfo=UTC)
    hire_id = number * 100 + trial.random.randrange(100)
    return Hire(hire_id, trial.random.choice(DOCKS), received + timedelta(hours=hours_ahead), received)


def far_future(trial: Trial, number: int, day: int) -> Hire:
    hire = invent_hire(trial, number, day)
    return hire._replace(started_at=hire.started_at.replace(year=2062))


def ids_in(trial: Trial, table: str) -> set[int]:
    return set(trial.sql(f"SELECT hire_id FROM silver.{table}")["hire_id"])


def ids(*hires: Hire) -> set[int]:
    return {hire.hire_id for hire in hires}


def expect_silver(trial: Trial, sound: list[Hire], impossible: list[Hire], symptoms: dict[str, Any]) -> None:
    got = trial.sql(
        "SELECT 'hires' AS table, * FROM silver.hires UNION ALL SELECT 'quarantine', * FROM silver.quarantine"
    )
    rows = [("hires", *hire) for hire in sound] + [("quarantine", *hire) for hire in impossible]
    trial.examine(got, pd.DataFrame(rows, columns=got.columns), "Silver does not hold the right rows.", symptoms)


@exercise(
    hints=[
        "What is `max(started_at)` in `silver.hires`? Which hires can be later than that?",
        "Bronze holds only a week, and `ON CONFLICT DO NOTHING` already skips the hires that silver has. So does the "
        "statement need a watermark at all?",
        "You need two statements, one for each table. Each compares a hire's two times with each other.",
    ],
    mistakes={
        "history_lost": HISTORY_LOST,
        "lets_it_in": "A hire from 2062 went into `silver.hires`.",
        "one_date": ONE_DATE,
        "thrown_away": THROWN_AWAY,
        "still_a_watermark": "New hires reach silver, but a true hire was left in bronze when silver already held a "
        "later one.",
        "same_instant": SAME_INSTANT,
        "key_broken": KEY_BROKEN,
        "nothing_added": "There was no error, but neither table has changed.",
        "rules_swapped": "The true hires went into quarantine, and the impossible ones into `silver.hires`.",
    },
)
def promote_all(trial: Trial, answer: Any) -> None:
    old, old_fault = invent_hire(trial, 1, 2, -1), invent_hire(trial, 2, 3, 5)
    passed_over, recent = invent_hire(trial, 3, 19, -30), invent_hire(trial, 4, 20, -1)
    instant, late, new = invent_hire(trial, 5, 21), invent_hire(trial, 6, 22, -24 * 400), invent_hire(trial, 9, 23, -1)
    far, near = far_future(trial, 7, 21), invent_hire(trial, 8, 22, 1 / 3600)
    trial.sql(TABLES)
    insert(trial.engine, "silver.hires", [old, recent])
    insert(trial.engine, "silver.quarantine", [old_fault])
    insert(trial.engine, "bronze.hires", [passed_over, recent, instant, far, late, near, new])
    sound = [old, passed_over, recent, instant, late, new]
    for run in ("first", "second"):
        trial.situation = (
            f"Hires {far.hire_id} and {near.hire_id} cannot be true, and {late.hire_id} arrived a year late. "
            f"{old.hire_id} and {old_fault.hire_id} had left bronze. The old job had missed {passed_over.hire_id}. "
            f"This was the {run} run."
        )
        trial.call(answer, trial.engine, if_raises={IntegrityError: "key_broken"})
        kept, set_aside = ids_in(trial, "hires"), ids_in(trial, "quarantine")
        nowhere = ids(*sound, old_fault, far, near) - kept - set_aside
        symptoms = {
            "history_lost": nowhere & ids(old, old_fault),
            "nothing_added": (kept, set_aside) == (ids(old, recent), ids(old_fault)),
            "rules_swapped": ids(far, near) <= kept and ids(new, late) <= set_aside - kept,
            "lets_it_in": far.hire_id in kept,
            "one_date": near.hire_id in kept,
            "same_instant": ids(*sound) - kept == ids(instant),
            "still_a_watermark": new.hire_id in kept and nowhere & ids(late, passed_over),
            "thrown_away": nowhere & ids(far, near),
        }
        expect_silver(trial, sound, [old_fault, far, near], symptoms)


@exercise(
    hints=[
        "There are two things to put right: hires that never left bronze, and hires in `silver.hires` that should "
        "not be there. Some of the second kind may no longer be in bronze.",
        "`promote_all` does the first. For the second, copy those rows to where they belong, and then delete them. "
        "Quarantine may hold some of them already.",
    ],
    mistakes={
        "history_lost": HISTORY_LOST,
        "still_there": "The hire from 2062 is in `silver.hires` after your repair, where it keeps the test of "
        "freshness quiet.",
        "one_date": ONE_DATE,
        "not_caught_up": "Hires that were waiting in bronze are still not in silver, and bronze will soon delete them.",
        "thrown_away": THROWN_AWAY,
        "key_broken": KEY_BROKEN,
        "same_instant": SAME_INSTANT,
        "only_bronze": "A hire that cannot be true, and that had left bronze, is still in `silver.hires`. Those that "
        "bronze still holds were moved.",
    },
)
def repair_hires(trial: Trial, answer: Any) -> None:
    old, instant, recent = invent_hire(trial, 1, 2, -1), invent_hire(trial, 2, 3), invent_hire(trial, 5, 20, -1)
    old_fault, gone = invent_hire(trial, 3, 4, 5), far_future(trial, 4, 5)
    near, far = invent_hire(trial, 6, 20, 1 / 3600), far_future(trial, 7, 21)
    waiting, faulty = [invent_hire(trial, 8, 22, -100), invent_hire(trial, 9, 23, -1)], invent_hire(trial, 10, 23, 2)
    trial.sql(TABLES)
    insert(trial.engine, "silver.hires", [old, instant, gone, recent, near, far])
    insert(trial.engine, "silver.quarantine", [old_fault])
    insert(trial.engine, "bronze.hires", [recent, near, far, *waiting, faulty])
    sound, impossible = [old, instant, recent, *waiting], [old_fault, gone, near, far, faulty]
    for run in ("first", "second"):
        trial.situation = (
            f"Hires {sorted(ids(*impossible))} cannot be true. {sorted(ids(old, instant, old_fault, gone))} had left "
            f"bronze, and {sorted(ids(*waiting, faulty))} were only there. This was the {run} run."
        )
        trial.call(answer, trial.engine, if_raises={IntegrityError: "key_broken"})
        kept, set_aside = ids_in(trial, "hires"), ids_in(trial, "quarantine")
        nowhere = ids(*sound, *impossible) - kept - set_aside
        symptoms = {
            "history_lost": nowhere & ids(old, old_fault),
            "still_there": far.hire_id in kept,
            "only_bronze": kept & ids(*impossible) == ids(gone),
            "one_date": kept & ids(near, faulty) and gone.hire_id not in kept,
            "not_caught_up": nowhere & ids(*waiting),
            "thrown_away": nowhere & ids(*impossible),
            "same_instant": ids(*sound) - (kept - set_aside) == ids(instant),
        }
        expect_silver(trial, sound, impossible, symptoms)
