"""Checks and hints for lesson 02, Transform with pandas."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from _support.made_up import LANDS, country, university
from etl_workbook.checks import Causes, LessonParameters, Trial, difference, exercise, show, unused_arguments

REGIONS = ["Africa", "Americas", "Asia", "Europe", "Oceania"]
Wrong = list[tuple[str, pd.DataFrame]]  # what each mistake gives. One mistake can take several forms
NOT_RENAMED = (
    "A column still has its old name. `rename` needs `columns=` and the old name spelt exactly, "
    "and it returns a new table, which is the one to return."
)
HEAD_ONLY = "Only the first five rows came back. `head()` is for looking at a table: return the whole of it."


class Parameters(LessonParameters):
    services = ["countries", "universities"]

    large_millions: Annotated[int, Field(ge=1, le=200)]


def table_from(trial: Trial, answer: Any, *arguments: Any, if_raises: Causes | None = None) -> pd.DataFrame:
    if unused_arguments(answer):
        trial.fail("Work on the data that your function is given, and not on the notebook's own.")
    got = trial.call(answer, *arguments, if_raises=if_raises)
    if not isinstance(got, pd.DataFrame):
        trial.fail("Your function should `return` a DataFrame.", f"Came back: {show(got)}")
    return got


def expect_table(trial: Trial, got: pd.DataFrame, expected: pd.DataFrame, wrong: Wrong) -> None:
    wrong = [*wrong, ("head_only", expected.head())]
    fitting = {name: table for name, table in wrong if difference(got, table, ordered=False) is None}
    trial.expect(got, expected, ordered=False, mistakes=fitting)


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
        "no_such_column": "The table had no column of the name in the `KeyError` below. Print `list(table.columns)` "
        "just before that line. A nested field has a column only once the records are flattened.",
        "one_bracket": 'Picking several columns takes a list, so two pairs of brackets: `table[["a", "b"]]`.',
        "whole_name": "`official_name` holds whole dictionaries. Flatten the records, and pick the one inner field.",
        "row_dropped": "A country whose area is missing was dropped. Every record should have a row.",
    },
)
def area_table(trial: Trial, answer: Any) -> None:
    names = trial.random.sample(LANDS, 8)
    areas = [*trial.random.sample(range(100, 9000), 5), 0.44, -1, None]
    records = [country(name) | {"area": area} for name, area in zip(names, areas, strict=True)]
    one_pair = {"('name.official', 'area')": "one_bracket", "('official_name', 'area_km2')": "one_bracket"}
    got = table_from(trial, answer, records, if_raises={**one_pair, KeyError: "no_such_column"})
    if "population" in got and "region" in got:
        trial.mistake("every_column", columns_of(got))
    if len(got.columns) == 2 and ("name.official" in got or "area" in got):
        trial.mistake("not_renamed", columns_of(got))
    expected = pd.DataFrame({"official_name": [f"Republic of {name}" for name in names], "area_km2": areas})
    wrong = [
        ("common_name", expected.assign(official_name=names)),
        ("whole_name", expected.assign(official_name=pd.Series([record["name"] for record in records]))),
        ("row_dropped", expected.dropna()),
    ]
    expect_table(trial, got, expected, wrong)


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
        "other_columns": "The table has more than the two columns. Pick yours with a list.",
        "still_lists": "`neighbour` still holds whole lists. `explode` returns a new table, with a row for each item.",
        "head_only": HEAD_ONLY,
    },
)
def neighbours(trial: Trial, answer: Any) -> None:
    names = trial.random.sample(LANDS, 7)
    places = [[2, 3, 4], [], [0, 3], [0, 2], [0], [6], [5]]
    borders = [[names[place][:3].upper() for place in own] for own in places]
    table = pd.DataFrame(
        {
            "code": [*(name[:2].upper() for name in names[:-1]), None],
            "country": names,
            "region": ["Asia", "Oceania", "Asia", None, "Asia", "Europe", "Europe"],
            "population": trial.random.sample(range(100, 9000), 7),
            "capital": [[f"{name} City"] if name != names[4] else [] for name in names],
            "borders": [list(own) for own in borders],
        }
    )
    codes = dict(zip(names, table["code"], strict=True))
    got = table_from(trial, answer, table)
    if set(got.columns) == {"country", "borders"}:
        trial.mistake("not_renamed", columns_of(got))
    if {"country"} < set(got.columns) and len(got.columns) > 2:
        trial.mistake("other_columns", columns_of(got))
    lists = pd.DataFrame({"country": names, "neighbour": borders})
    pairs = [(name, code) for name, own in zip(names, borders, strict=True) for code in own]
    with_island = pd.DataFrame([*pairs, (names[1], None)], columns=["country", "neighbour"])
    expected, firsts = with_island.dropna(), with_island.drop_duplicates("country")
    wrong = [
        ("island_kept", with_island),
        ("first_only", firsts),
        ("first_only", firsts.dropna()),
        ("still_lists", lists),
        ("dropped_too_much", expected[~expected["country"].isin([names[3], names[6]])]),
        ("codes_for_names", expected.assign(country=expected["country"].map(codes))),
        ("codes_for_names", expected.assign(country=expected["country"].map(codes)).dropna()),
    ]
    expect_table(trial, got, expected, wrong)


@exercise(
    hints=[
        "The lesson fixed the missing values in one call of `read_csv`, and the types in another. You need "
        "both in one call.",
        "Pass `dtype=` with an entry for `phone` and one for `interviews`, and also `keep_default_na` and `na_values`.",
    ],
    mistakes={
        "text_lost": "Something that was written in the file was read as a missing value. Only an empty cell is one. "
        "Is `read_csv`'s own list of such spellings still on? Giving the column a type does not switch it off. Does "
        "your `na_values` hold more than the empty text?",
        "empty_is_text": 'An empty cell came back as the text `""`, and not as a missing value. `na_values` says what '
        "counts as missing.",
        "phone_as_number": "The phone numbers were read as numbers, and lost their first `0` or `+`. It is too late "
        "to fix that afterwards: tell `read_csv` that the column is text.",
        "gap_filled": "An empty `interviews` cell became 0. Nobody knows that number, so it should stay missing.",
        "rows_dropped": "The rows with an empty cell were dropped. Keep every row.",
        "not_nullable": '`interviews` does not have the dtype `"Int64"`. State it, with a capital I.',
        "small_i": '`int` and `"int64"` cannot hold a missing value. The nullable type is `"Int64"`, with a capital I.',
        "head_only": HEAD_ONLY,
    },
)
def read_contacts(trial: Trial, answer: Any) -> None:
    local, abroad = (f"{start}{trial.random.randrange(10**7, 10**8)}" for start in "0+")
    codes, some = ["PE", "KE", None, "FJ", "IS", "LA"], trial.random.randint(1, 30)
    files: list[tuple[list[Any], list[Any], list[Any]]] = [
        (codes, [abroad, local, "0800123", None, "+354555", "021555"], [some, None, 0, 4, 1, 2]),
        (codes[:5], ["n/a", "null", " 021 555-01", "None", "nan"], [some, 1, 2, 3, 4]),
        (["NA", "NA"], [local, local], [some, some]),
    ]
    for code, phone, interviews in files:
        expected = pd.DataFrame({"code": code, "phone": phone, "interviews": pd.array(interviews, dtype="Int64")})
        path = trial.folder / "her_contacts.csv"
        expected.to_csv(path, index=False)
        trial.situation = f"The file held:\n{path.read_text(encoding='utf-8')}"
        small_i = dict.fromkeys(
            ["has NA values", "cannot convert NA to integer", pd.errors.IntCastingNaNError], "small_i"
        )
        got = table_from(trial, answer, str(path), if_raises=small_i)
        if set(got.columns) == set(expected.columns) and len(got) == len(expected):
            details, texts = f"Came back: {show(got)}", ["code", "phone"]
            if {"800123", "800123.0"} & {str(number) for number in got["phone"]}:
                trial.mistake("phone_as_number", details)
            if "" in [*got["code"].dropna(), *got["phone"].dropna(), *got["interviews"].dropna()]:
                trial.mistake("empty_is_text", details)
            if got[texts].isna().sum().sum() > expected[texts].isna().sum().sum():
                trial.mistake("text_lost", details)
            if got["interviews"].dtype != "Int64":
                trial.mistake("not_nullable", f"Its dtype is {got['interviews'].dtype}.")
        wrong = [("gap_filled", expected.fillna({"interviews": 0})), ("rows_dropped", expected.dropna())]
        expect_table(trial, got, expected, wrong)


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
        "with no quotes around it.",
        "all_of_left": "Your list has all of `left`'s values, even those that `right` has too. If you used `in` on a "
        "Series, note that it looks at the index, not the values. Look in a set of them instead.",
        "returns_none": "Your function returned `None`. Does it have a `return`? Note that a list's `.sort()` gives "
        "`None`, while `sorted` gives a list.",
        "matched": "Those are the values that do have a match. The exercise asks for the others.",
        "not_sorted": "Those are the right values, in another order. Return what `sorted` makes of them.",
    },
)
def unmatched(trial: Trial, answer: Any) -> None:
    for key, values in (("town", trial.random.sample(LANDS, 10)), ("port", [30, 9, 100, 21, 1000, 8, 77, 50, 2, 64])):
        absent, shared, spare = sorted(values[:7]), sorted(values[7:9]), values[9]
        column = [shared[0], *absent[3:], shared[1], *absent[:3], absent[0], shared[0]]
        left = pd.DataFrame({key: column, "visits": range(len(column)), "note": None})
        right = pd.DataFrame({key: [spare, *shared, shared[0]], "visits": [50, 90, 70, 60]})
        fixed = dict.fromkeys(["'key'", "'country'", "'code'"], "fixed_key")
        got = trial.call(answer, left.copy(), right.copy(), key, if_raises=fixed)
        if got is None:
            trial.mistake("returns_none")
        if not isinstance(got, list):
            trial.fail("Your function should `return` a list, as `sorted` gives.", f"Came back: {show(got)}")
        wrong = {
            "repeats": [absent[0], *absent],
            "wrong_side": [spare] if len(got) == 1 else sorted([spare, *absent]),
            "all_of_left": sorted(absent + shared),
            "matched": shared,
            "not_sorted": got if difference(got, absent, ordered=False) is None else absent,
        }
        trial.expect(got, absent, mistakes=wrong)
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
        "empty_counted": "A country with no university was counted as having one. A left join gives it a row, so "
        "count a column that is missing in that row.",
        "gap_left": "A region with no university has a missing count. Here that means none, so make it 0.",
        "region_lost": "The region with no university has no row. Keep it, with a count of 0.",
        "people_averaged": "Those are the averages of each region's countries. Add them up instead.",
        "head_only": HEAD_ONLY,
    },
)
def region_report(trial: Trial, answer: Any) -> None:
    names, regions = trial.random.sample(LANDS, 10), trial.random.sample(REGIONS, 5)
    regions.insert(2, "Antarctic")
    homes = [regions[place] for place in (0, 0, 0, 1, 1, 2, 3, 4, 4, 5)]
    sizes = [trial.random.randint(5, 7), 2, 1, 3, 0, 0, 1, 4, 1, 2]
    people = trial.random.sample(range(1000, 90_000), 10)
    people[8] = people[7]
    places = [country(*facts) for facts in zip(names, homes, people, strict=True)]
    spellings = [names[0], f"{names[1]}, Republic of", *names[2:]]
    listed = [
        university(f"{LANDS[number % 2]} College", spelling)
        for spelling, size in zip(spellings, sizes, strict=True)
        for number in range(size)
    ]
    got = table_from(trial, answer, places, listed)
    if "region" in got.index.names and "region" not in got:
        trial.mistake("region_in_index", columns_of(got))

    lands = pd.DataFrame({"region": homes, "population": people, "universities": sizes})
    count, at_least_one = lands["universities"], lands["universities"].clip(lower=1)
    misspelt = lands.assign(universities=count.where(lands.index != 1, 0))
    repeated = lands.assign(population=lands["population"] * at_least_one)
    expected = totals(lands)
    wrong = [
        ("joined_on_names", totals(misspelt)),
        ("joined_on_names", totals(misspelt[misspelt["universities"] > 0])),
        ("people_repeated", totals(repeated)),
        ("people_repeated", totals(repeated[count > 0])),
        ("people_repeated", totals(repeated.assign(universities=at_least_one))),
        ("inner_join", totals(lands[count > 0])),
        ("counts_countries", totals(lands.assign(universities=1))),
        ("counts_countries", totals(lands.assign(universities=count.clip(upper=1)))),
        ("counts_names", totals(lands.assign(universities=count.clip(upper=2)))),
        ("counts_names", expected.assign(universities=expected["universities"].clip(upper=2))),
        ("empty_counted", totals(lands.assign(universities=at_least_one))),
        ("gap_left", expected.assign(universities=expected["universities"].where(expected["universities"] > 0))),
        ("region_lost", expected[expected["universities"] > 0]),
        ("people_averaged", expected.assign(population=lands.groupby("region")["population"].mean().to_numpy())),
    ]
    expect_table(trial, got, expected, wrong)


def totals(lands: pd.DataFrame) -> pd.DataFrame:
    return lands.groupby("region").sum().reset_index()
