"""What explains a wrong column of `clean_trip`. A mistake must account for every value in the column."""

from datetime import UTC, date, datetime
from numbers import Real
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd

from .bike_hire import Variant

# What a number is multiplied by when it is left in another unit, or converted the wrong way.
FACTORS = [factor**power for factor in (60, 1000, 3600, 60_000, 1609.344, 1.609344) for power in (1, -1, -2)]


def is_same(got: Any, expected: Any) -> bool:
    """Exact, because 1000.9999999999999 is not a whole number, and `nan` is not `None`."""
    if got is None or expected is None:
        return got is expected
    return pd.api.types.is_scalar(got) and not pd.isna(got) and bool(got == expected)


def mistake_in(column: str, got: list[Any], expected: list[Any], variant: Variant) -> str | None:
    pairs = list(zip(got, expected, strict=True))
    if column == "trip_id":
        symptoms = {"id_as_number": all(is_same(one, int(right)) for one, right in pairs)}
    elif column == "station":
        symptoms = {
            "spaces_kept": all(isinstance(one, str) and one.strip() == right for one, right in pairs),
            "inner_spaces_lost": all(is_same(one, right.replace(" ", "")) for one, right in pairs),
        }
    elif column == "started_at":
        symptoms = time_symptoms(pairs, ZoneInfo(variant.zone))
    else:
        symptoms = number_symptoms(pairs)
    return next(filter(symptoms.get, symptoms), None)


def time_symptoms(pairs: list[tuple[Any, Any]], zone: ZoneInfo) -> dict[str, bool]:
    if not all(isinstance(one, datetime) and not pd.isna(one) for one, _ in pairs):
        return {"still_text": all(isinstance(one, str) for one, _ in pairs)}
    if any(one.tzinfo is None for one, _ in pairs):
        return {"no_zone": True}
    wrong = [(one, right.astimezone(zone)) for one, right in pairs if one != right]
    errors = {(one - right.astimezone(UTC)).total_seconds() for one, right in wrong}

    def is_swapped(one: date, right: date) -> bool:
        return (one.year, one.day, one.month) == (right.year, right.month, right.day)

    return {
        "taken_for_utc": all(one == right.astimezone(zone).replace(tzinfo=UTC) for one, right in pairs),
        "fixed_offset": len(wrong) < len(pairs) and errors in ({3600}, {-3600}),
        "wrong_zone": all(error % 900 == 0 and abs(error) < 86_400 for error in errors),
        "day_and_month": all(is_swapped(one.astimezone(zone), right) for one, right in wrong),
        "wrong_unit": all(one.year == 1970 for one, _ in pairs),
    }


def number_symptoms(pairs: list[tuple[Any, Any]]) -> dict[str, bool]:
    wrong = [(one, right) for one, right in pairs if not is_same(one, right)]
    measured = [(one, right) for one, right in pairs if right is not None]
    if all(right is None for _, right in wrong):
        is_number = all(isinstance(one, Real) and not pd.isna(one) for one, _ in wrong)
        return {"unknown_as_number" if is_number else "unknown_not_none": True}
    if not all(isinstance(one, Real) and not pd.isna(one) for one, _ in measured):
        return {
            "still_text": all(isinstance(one, str) for one, _ in measured),
            "zero_as_unknown": wrong == [(None, 0)],
        }
    return {
        "days_lost": wrong == [(0, 86_400)],
        "not_rounded": all(abs(one - right) < 0.5 for one, right in measured),
        "cut_off": all(right - one in (0, 1) for one, right in measured),
        "rounded_too_soon": any(
            all(one % unit == 0 and abs(one - right) < unit for one, right in measured) for unit in (60, 1000)
        ),
        "wrong_unit": any(all(abs(one - right * factor) < 1 for one, right in measured) for factor in FACTORS),
    }
