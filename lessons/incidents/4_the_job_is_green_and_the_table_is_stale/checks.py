"""Checks and hints for incident 4, The job is green and the table is stale. This gives the cause away."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise

from .helpers import DOCKS, TABLES, Hire, insert

HISTORY_LOST = (
    "Older hires have gone from silver. Bronze holds only the last week, so silver cannot be rebuilt from it. "
    "Add to what is there."
)
ONE_DATE = (
    "A hire that cannot be true is in `silver.hires`, although the one from 2062 is not. A clock can be wrong by a "
    "few hours, too. Compare each row's `started_at` with its own `received_at`, and not with a fixed date or `now()`."
)
THROWN_AWAY = (
    "A hire that cannot be true is in neither table. Somebody did ride that bicycle, and the row is the evidence "
    "against the dock: keep it in `silver.quarantine`."
)


class Parameters(PracticeOnlyParameters):
    flat_days: Annotated[int, Field(ge=2, le=6)]


def invent_hire(trial: Trial, number: int, day: int, hours_ahead: int = 0) -> Hire:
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
    for table, hires in (("hires", sound), ("quarantine", impossible)):
        got = trial.sql(f"SELECT * FROM silver.{table}")
        trial.examine(got, pd.DataFrame(hires), f"`silver.{table}` does not hold the right rows.", symptoms)


@exercise(
    hints=[
        "What is `max(started_at)` in `silver.hires`? Which hires can be later than that?",
        "Bronze holds only a week, and `ON CONFLICT DO NOTHING` already skips the hires that silver has. So does the "
        "statement need a watermark at all?",
        "Run the `INSERT` twice: into `silver.hires` with `WHERE started_at::timestamptz <= received_at`, and into "
        "`silver.quarantine` with `>`.",
    ],
    mistakes={
        "history_lost": HISTORY_LOST,
        "lets_it_in": "A hire from 2062 went into `silver.hires`. It belongs in `silver.quarantine`.",
        "one_date": ONE_DATE,
        "thrown_away": THROWN_AWAY,
        "still_a_watermark": "A true hire was left in bronze, because silver already held a later one. A watermark "
        "never goes back for late rows, or for those that the old job passed over. Let the key decide what is new.",
        "same_instant": "A hire that was received at the very instant when it started is not in `silver.hires`. "
        "It can be true: compare with `<=`.",
    },
)
def promote_all(trial: Trial, answer: Any) -> None:
    old, recent = invent_hire(trial, 1, 2, -1), invent_hire(trial, 2, 20, -1)
    new, late = invent_hire(trial, 3, 21), invent_hire(trial, 4, 22, -100)
    far, near = far_future(trial, 5, 21), invent_hire(trial, 6, 22, trial.random.randint(2, 9))
    passed_over = invent_hire(trial, 7, 19, -30)
    trial.sql(TABLES)
    insert(trial.engine, "silver.hires", [old, recent])
    insert(trial.engine, "bronze.hires", [passed_over, recent, new, far, late, near])
    sound = [old, passed_over, recent, new, late]
    for run in ("first", "second"):
        trial.situation = (
            f"Hires {far.hire_id} and {near.hire_id} cannot be true, {late.hire_id} arrived four days late, and "
            f"{old.hire_id} had left bronze. The old job had passed over {passed_over.hire_id}. This was the {run} run."
        )
        trial.call(answer, trial.engine)
        kept, set_aside = ids_in(trial, "hires"), ids_in(trial, "quarantine")
        symptoms = {
            "history_lost": old.hire_id not in kept,
            "lets_it_in": far.hire_id in kept,
            "one_date": near.hire_id in kept,
            "same_instant": ids(*sound) - kept == ids(new),
            "still_a_watermark": ids(new, late, passed_over) - kept - set_aside,
            "thrown_away": ids(far, near) - set_aside,
        }
        expect_silver(trial, sound, [far, near], symptoms)


@exercise(
    hints=[
        "There are two things to put right: hires that never left bronze, and hires in `silver.hires` that should "
        "not be there. Some of the second kind may no longer be in bronze.",
        "`promote_all` does the first. For the second, copy the rows `WHERE started_at > received_at` from "
        "`silver.hires` to `silver.quarantine`, with `ON CONFLICT DO NOTHING`. Then delete them, in the same "
        "transaction.",
    ],
    mistakes={
        "history_lost": HISTORY_LOST,
        "still_there": "The hire from 2062 is still in `silver.hires`, where it keeps the test of freshness quiet. "
        "Move it out. If you did, the old `promote` may have brought it back from bronze.",
        "one_date": ONE_DATE,
        "not_caught_up": "Hires that were waiting in bronze are still not in silver, and bronze will soon forget them. "
        "Promote them as part of the repair.",
        "thrown_away": THROWN_AWAY,
    },
)
def repair_hires(trial: Trial, answer: Any) -> None:
    old, recent = invent_hire(trial, 1, 2, -1), invent_hire(trial, 3, 20, -1)
    near, far = invent_hire(trial, 2, 5, trial.random.randint(2, 9)), far_future(trial, 4, 21)
    waiting = [invent_hire(trial, 5, 22), invent_hire(trial, 6, 23, -1)]
    trial.sql(TABLES)
    insert(trial.engine, "silver.hires", [old, near, recent, far])
    insert(trial.engine, "bronze.hires", [recent, far, *waiting])
    for run in ("first", "second"):
        trial.situation = (
            f"Hires {near.hire_id} and {far.hire_id} cannot be true. {old.hire_id} and {near.hire_id} had left bronze, "
            f"and two others were waiting there. This was the {run} run."
        )
        trial.call(answer, trial.engine)
        kept, set_aside = ids_in(trial, "hires"), ids_in(trial, "quarantine")
        symptoms = {
            "history_lost": old.hire_id not in kept,
            "still_there": far.hire_id in kept,
            "one_date": near.hire_id in kept,
            "not_caught_up": ids(*waiting) - kept - set_aside,
            "thrown_away": ids(far, near) - set_aside,
        }
        expect_silver(trial, [old, recent, *waiting], [near, far], symptoms)
