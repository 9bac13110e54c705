"""Checks and hints for lesson 02, Transform with pandas."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.made_up import LANDS, country, university
from etl_workbook.checks import LessonParameters, Trial, difference, exercise, show

REGIONS = ["Africa", "Americas", "Antarctic", "Asia", "Europe", "Oceania"]
NOT_RENAMED = (
    "A column still has its old name. `rename` needs `columns=` and the old name spelt exactly, "
    "and it returns a new table, which is the one to return."
)
HEAD_ONLY = "Only the first five rows came back. `head()` is for looking at a table: return the whole of it."


class Parameters(LessonParameters):
    services = ["countries", "universities"]

    large_millions: Annotated[int, Field(ge=1, le=200)]


def require_table(trial: Trial, got: Any) -> None:
    if not isinstance(got, pd.DataFrame):
        trial.fail("Your function should `return` a DataFrame.", f"Came back: {show(got)}")


def require_every_row(trial: Trial, got: Any, expected: pd.DataFrame) -> None:
    if difference(got, expected.head(), ordered=False) is None:
        trial.mistake("head_only", f"Came back: {show(got)}")


def columns_of(table: pd.DataFrame) -> str:
    return f"Came back with the columns: {list(table.columns)}"


@exercise(
    hints=[
        "Flatten `records` first. What is the column called that comes from `official`, inside `name`?",
        'Pick `[["name.official", "area"]]` from the flat table, and return what `.rename(columns={...})` gives.',
    ],
    mistakes={
        "not_renamed": NOT_RENAMED,
        "every_column": "The other columns are still there. `rename` removes nothing: pick your two with a list.",
        "common_name": "Those are the common names, which the lesson used. The official ones are in `name.official`.",
        "head_only": HEAD_ONLY,
        "no_such_column": "Your function asked for something that is not there. `name.official` is a column only "
        'after `pd.json_normalize`, and picking several columns takes two pairs of brackets: `table[["a", "b"]]`.',
    },
)
def area_table(trial: Trial, answer: Any) -> None:
    names, areas = trial.random.sample(LANDS, 6), trial.random.sample(range(100, 9000), 6)
    records = [country(name, area=area) for name, area in zip(names, areas, strict=True)]
    got = trial.call(answer, records, if_raises={KeyError: "no_such_column"})
    require_table(trial, got)
    if "name.official" in got or "area" in got:
        trial.mistake("not_renamed", columns_of(got))
    if "population" in got:
        trial.mistake("every_column", columns_of(got))
    expected = pd.DataFrame({"official_name": [f"Republic of {name}" for name in names], "area_km2": areas})
    require_every_row(trial, got, expected)
    trial.expect(got, expected, ordered=False, mistakes={"common_name": expected.assign(official_name=names)})


@exercise(
    hints=[
        "You need every item of each list. Which of the lesson's two ways loses nothing?",
        "Pick the two columns first. Then explode `borders`, drop the rows with a missing value, and rename.",
    ],
    mistakes={
        "not_renamed": NOT_RENAMED,
        "first_only": "Each country has only its first neighbour. `.str[0]` loses the rest: use `explode`.",
        "island_kept": "The island still has a row. `explode` gives an empty list one row, with a missing value, "
        "which `dropna()` removes.",
        "dropped_too_much": "A country was lost because another of its columns has a missing value. `dropna()` "
        "looks at every column, so pick your two before you call it.",
        "codes_for_names": "`country` holds the two-letter codes. It should hold the names, as it does in `table`.",
        "head_only": HEAD_ONLY,
    },
)
def neighbours(trial: Trial, answer: Any) -> None:
    names = trial.random.sample(LANDS, 4)
    first, _, third, fourth = (name[:3].upper() for name in names)
    table = pd.DataFrame(
        {
            "code": [name[:2].upper() for name in names],
            "country": names,
            "region": ["Asia", "Oceania", "Asia", None],
            "population": trial.random.sample(range(100, 9000), 4),
            "capital": [[f"{name} City"] for name in names],
            "borders": [[third, fourth], [], [first, fourth], [first, third]],
        }
    )
    got = trial.call(answer, table)
    require_table(trial, got)
    if "borders" in got and "neighbour" not in got:
        trial.mistake("not_renamed", columns_of(got))
    rows = pd.DataFrame(
        {
            "country": [names[n] for n in (0, 0, 2, 2, 3, 3, 1)],
            "neighbour": [third, fourth, first, fourth, first, third, None],
        }
    )
    found = list(got.get("neighbour", []))
    if third in found and fourth not in found:
        trial.mistake("first_only", f"Came back: {show(got)}")
    expected = rows[:6]
    require_every_row(trial, got, expected)
    wrong = {
        "island_kept": rows,
        "dropped_too_much": rows[:4],
        "codes_for_names": expected.assign(country=expected["country"].str[:2].str.upper()),
    }
    trial.expect(got, expected, ordered=False, mistakes=wrong)


@exercise(
    hints=[
        "The lesson mended Namibia in one call of `read_csv`, and the types in another. You need both in one call.",
        "Pass `dtype=` with an entry for `phone` and one for `interviews`, and also `keep_default_na` and `na_values`.",
    ],
    mistakes={
        "namibia_lost": "Namibia's code, `NA`, was read as missing. Giving the column a type does not prevent that: "
        "pass `keep_default_na=False`.",
        "empty_is_text": 'An empty cell came back as the text `""`. With the default list off, nothing counts as '
        'missing until you pass `na_values=[""]`.',
        "phone_as_number": "The phone numbers were read as numbers, and lost their first `0` or `+`. It is too late "
        'to mend that afterwards: give `read_csv` the type `"str"` for that column.',
        "not_nullable": '`interviews` does not have the dtype `"Int64"`. Left to guess, pandas makes floats of whole '
        "numbers that have a gap.",
        "small_i": '`int` and `"int64"` cannot hold a missing value. The nullable type is `"Int64"`, with a capital I.',
        "head_only": HEAD_ONLY,
    },
)
def read_contacts(trial: Trial, answer: Any) -> None:
    local, abroad = (f"{start}{trial.random.randrange(10**7, 10**8)}" for start in "0+")
    expected = pd.DataFrame(
        {
            "code": ["PE", "NA", None, "FJ", "IS", "LA"],
            "phone": [abroad, local, "0800123", None, "+354555", "021555"],
            "interviews": pd.array([trial.random.randint(1, 30), None, 0, 4, 1, 2], dtype="Int64"),
        }
    )
    path = trial.folder / "her_contacts.csv"
    expected.to_csv(path, index=False)
    trial.situation = f"The file held:\n{path.read_text(encoding='utf-8')}"
    got = trial.call(
        answer, str(path), if_raises=dict.fromkeys(["has NA values", pd.errors.IntCastingNaNError], "small_i")
    )
    require_table(trial, got)
    require_every_row(trial, got, expected)
    if set(got.columns) == set(expected.columns) and len(got) == len(expected):
        details = f"Came back: {show(got)}"
        if got["code"].isna().sum() == 2:
            trial.mistake("namibia_lost", details)
        if got.isin([""]).to_numpy().any():
            trial.mistake("empty_is_text", details)
        if any(str(phone).startswith("800123") for phone in got["phone"]):
            trial.mistake("phone_as_number", details)
        if got["interviews"].dtype != "Int64":
            trial.mistake("not_nullable", f"Its dtype is {got['interviews'].dtype}.")
    trial.expect(got, expected, ordered=False)


@exercise(
    hints=[
        'One way is the lesson\'s: a left join with `indicator=True`, and then the `"left_only"` rows. Another needs '
        "no join, only the two columns, `left[key]` and `right[key]`.",
        "`set(column)` holds each value once. One set minus another leaves what is in the first alone, and "
        "`sorted` makes a list of it.",
    ],
    mistakes={
        "repeats": "A value is listed once for each of its rows. Pass the values through `set` to keep one of each.",
        "wrong_side": "Your list has values that are only in `right`. The question is which of `left`'s would be lost.",
        "fixed_key": "Your function looked for a column that these tables do not have. Use the `key` argument, "
        "with no quotes round it.",
        "in_a_series": "A value that both tables have is in your list. `in` on a Series looks at its index, not its "
        "values: if you used it, look in `set(right[key])` instead.",
        "not_sorted": "Those are the right values, in another order. Return what `sorted` makes of them.",
    },
)
def unmatched(trial: Trial, answer: Any) -> None:
    for key in ("town", "port"):
        *absent, shared, spare = trial.random.sample(LANDS, 6)
        absent.sort()
        left = pd.DataFrame({key: [shared, *reversed(absent), absent[0]], "visits": range(6)})
        right = pd.DataFrame({key: [spare, shared], "size": [5, 9]})
        got = trial.call(answer, left, right, key, if_raises={KeyError: "fixed_key"})
        if not isinstance(got, list):
            trial.fail("Your function should `return` a list, as `sorted` gives.", f"Came back: {show(got)}")
        if spare in got:
            trial.mistake("wrong_side", f"Came back: {show(got)}")
        if shared in got and absent[0] in got:
            trial.mistake("in_a_series", f"Came back: {show(got)}")
        if got != absent and difference(got, absent, ordered=False) is None:
            trial.mistake("not_sorted", f"Came back: {show(got)}")
        trial.expect(got, absent, mistakes={"repeats": [absent[0], *absent]})
    trial.expect(trial.call(answer, right[1:], left, key), [])


@exercise(
    hints=[
        "Work in a cell of your own first, one step at a time. Make a table of each list. The code is called `cca2` "
        "in one and `alpha_two_code` in the other.",
        "Build a table with one row for each **country**, holding its region, its population and its number of "
        "universities. The lesson's `report` is one.",
        'Group that table by `"region"`, with `as_index=False`. `agg` can make two columns at once: give it two '
        'entries, each with `"sum"`.',
    ],
    mistakes={
        "joined_on_names": "Some universities were lost, because the two APIs spell their country differently. Join "
        "on the two-letter code.",
        "people_repeated": "A country's people were counted once for each of its universities. Count the "
        "universities first, so that the join has one row for each country.",
        "inner_join": "Countries with no university were lost, and their people with them. Start from the countries, "
        'and join with `how="left"`.',
        "region_in_index": "The regions are the table's index, not a column. Pass `as_index=False` to `groupby`.",
        "counts_countries": 'Those are numbers of countries. `"count"` counts rows: to add up each country\'s '
        'universities, use `"sum"`.',
        "counts_names": 'Universities that share a name were counted as one. Use `"count"`, not `"nunique"`.',
        "notebook_tables": "Those are the real world's figures. Make your tables from the two arguments, inside the "
        "function: the notebook's `countries`, `counts` and `report` hold the lesson's data.",
        "head_only": HEAD_ONLY,
    },
)
def region_report(trial: Trial, answer: Any) -> None:
    names, people = trial.random.sample(LANDS, 5), trial.random.sample(range(1000, 90_000), 5)
    regions = [*trial.random.sample(["Africa", "Asia", "Europe"], 2), "Antarctic"]
    homes, sizes = [0, 0, 1, 1, 2], [trial.random.randint(2, 4), 2, 3, 0, 0]
    places = [country(name, regions[home], size) for name, home, size in zip(names, homes, people, strict=True)]
    spellings = [names[0], f"{names[1]}, Republic of", *names[2:]]
    listed = [
        university(f"{LANDS[number % 2]} College", spelling)
        for spelling, size in zip(spellings, sizes, strict=True)
        for number in range(size)
    ]
    got = trial.call(answer, places, listed)
    require_table(trial, got)
    if "region" in got.index.names and "region" not in got:
        trial.mistake("region_in_index", columns_of(got))
    totals = [people[0] + people[1], people[2] + people[3], people[4]]
    expected = pd.DataFrame({"region": regions, "population": totals, "universities": [sizes[0] + 2, 3, 0]})
    if set(got.columns) == set(expected.columns):
        details = f"Expected {show(expected)}\nCame back: {show(got)}"
        if got["population"].sum() > 1_000_000_000:
            trial.mistake("notebook_tables", details)
        first, second = (got[got["region"] == region] for region in regions[:2])
        counted = (first["universities"].sum(), second["universities"].sum())
        if counted == (sizes[0], sizes[2]):
            trial.mistake("joined_on_names", details)
        if counted in [(2, 2), (2, 1)]:
            trial.mistake("counts_countries", details)
        if first["population"].sum() == people[0] * sizes[0] + people[1] * sizes[1]:
            trial.mistake("people_repeated", details)
    wrong = {
        "inner_join": expected.assign(population=[totals[0], people[2], 0])[:2],
        "counts_names": expected.assign(universities=[4, 2, 0]),
    }
    trial.expect(got, expected, ordered=False, mistakes=wrong)

    places = [country(name, region, 1000) for name, region in zip(LANDS, REGIONS, strict=False)]
    listed = [university("Central College", place["name"]["common"]) for place in places]
    got = trial.call(answer, places, listed)
    expected = pd.DataFrame({"region": REGIONS, "population": 1000, "universities": 1})
    require_every_row(trial, got, expected)
    trial.expect(got, expected, ordered=False)
