"""Checks and hints for incident 3, Namibia is missing. Reading this gives the cause away."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise, show

from .helpers import COLUMNS, TABLE, write_week

BLANK_FILLED = (
    "A blank has been given a value. Some students really did not say, so you cannot tell from a missing value "
    "what used to be there. Only the file knows."
)


class Parameters(PracticeOnlyParameters):
    weeks: Annotated[int, Field(ge=2, le=20)]


def applications(trial: Trial) -> pd.DataFrame:
    """Nine applications. The checks rely on their order."""
    words = trial.random.sample(["N/A", "n/a", "null", "NULL", "nan"], 3)
    answers = [
        ("NA", "Loan"),
        (None, None),
        ("BW", "None"),
        ("ZA", words[0]),
        ("ZM", "Family"),
        ("NA", words[1]),
        ("MZ", None),
        (None, "Loan, then family "),
        ("NA", words[2]),
    ]
    numbers = sorted(trial.random.sample(range(200, 999), len(answers)))
    rows = [(f"{number:05}", *answer) for number, answer in zip(numbers, answers, strict=True)]
    return pd.DataFrame(rows, columns=COLUMNS)


def damage(table: pd.DataFrame) -> pd.DataFrame:
    """The table as the old job would have loaded it."""
    return table.mask(table.isin(["NA", "None", "N/A", "n/a", "null", "NULL", "nan"]))


@exercise(
    hints=[
        "Run `read_week(paths[0])`, and compare it with the text of the file. Which values did not survive?",
        '`dtype="str"` decides the type of a column. It does not stop `read_csv` from taking certain words for '
        '"missing". Lesson 02 switched that off.',
        'Keep the `dtype`, and add `keep_default_na=False, na_values=[""]`.',
    ],
    mistakes={
        "still_missing": "Some values that the file holds still come back as missing. Compare the table with the "
        "file, line by line.",
        "blank_filled": BLANK_FILLED,
        "only_namibia": "Namibia is back, but other values in the file still come back as missing. Fix the cause, "
        "for every value and every column.",
        "blank_is_text": "A blank came back as the empty text `''`, which is a value like any other. It should be "
        "a missing value.",
        "zeros_lost": "The application numbers have become numbers, and lost their zeros. Keep reading them as text.",
    },
)
def read_faithfully(trial: Trial, answer: Any) -> None:
    sent = applications(trial)
    path = write_week(trial.folder / "week_31.csv", sent)
    trial.situation = f"The file held:\n{path.read_text(encoding='utf-8').strip()}"
    got = trial.call(answer, path)
    if not isinstance(got, pd.DataFrame):
        trial.fail("Your function should `return` a DataFrame.", f"Came back: {show(got)}")
    symptoms = {}
    if set(got.columns) == set(COLUMNS) and len(got) == len(sent):
        found = got.sort_values("application")[COLUMNS].reset_index(drop=True)
        filled, lost = found.notna() & sent.isna(), found.isna() & sent.notna()
        blanks = set(found.to_numpy()[filled.to_numpy()])
        symptoms = {
            "blank_is_text": blanks == {""},
            "blank_filled": bool(blanks),
            "still_missing": lost["code"].any(),
            "only_namibia": lost["funding"].any(),
            "zeros_lost": pd.api.types.is_numeric_dtype(got["application"]),
        }
    trial.examine(got, sent, "The table does not say what the file says.", symptoms)


@exercise(
    hints=[
        "Neither side has the whole truth. The files have the lost values, and the table has the staff's work. "
        "Which column matches a row of one to a row of the other?",
        "Read each file as in exercise 1, stack them, and rename their `code` and `funding`. Then merge them on to "
        'the table, with `on="application", how="left"` so that applications by post stay.',
        'Fill each gap with `table["code"] = table["code"].fillna(table["sent_code"])`, and the same for `funding`. '
        "Keep the four original columns, and write them back with `index=False`.",
    ],
    mistakes={
        "decisions_lost": "The staff's decisions have gone. They are in no file, so the table cannot be rebuilt from "
        "the files alone.",
        "post_lost": "The applications that came by post have gone. They are in no file, and they must stay.",
        "rows_twice": "Applications are now in the table twice. The repaired rows should take the place of "
        "the old ones.",
        "wrong_partner": "An application was given another one's value. How does your code decide which line of a "
        "file belongs to which row of the table? They are not in the same order.",
        "blank_is_text": "A blank has become the empty text `''`. Where the files give no value, it should "
        "stay missing.",
        "row_numbers_repeat": "pandas tried to pair rows by their index, and the stacked files repeat their "
        "row numbers. "
        "Those do not say which application a row is.",
        "extra_columns": "The table has gained columns. It should have only its original four, and no row numbers.",
        "correction_lost": "A value that the staff had corrected was overwritten from the file. Only missing values "
        "should change.",
        "blank_filled": BLANK_FILLED,
        "unchanged": "The table is just as it was. Do the lost values survive the way that you read the files? And "
        "does your result reach the database?",
        "gaps_left": "Some values that the files hold are still missing. Look at which files and columns they are in.",
    },
)
def repair_applications(trial: Trial, answer: Any) -> None:
    sent = applications(trial)
    weeks = [sent[:2], sent[2:3], sent[3:4], sent[4:5], sent[5:7], sent[7:]]
    paths = [write_week(trial.folder / f"week_{31 + number}.csv", rows) for number, rows in enumerate(weeks)]
    by_post = pd.DataFrame([("00117", "MZ", "Loan"), ("00118", None, None)], columns=COLUMNS)
    # The applications by post come first, so that no row is in the same position in the table and in the files.
    expected = pd.concat([by_post, sent]).set_index("application")
    expected["decision"] = ["offer", None, None, None, "offer", "decline", "offer", None, "offer", None, None]
    corrected = sent["application"][4]
    expected.loc[corrected, ["code", "funding"]] = ["ZW", "Employer"]
    damaged = damage(expected)
    trial.sql(TABLE)
    damaged.to_sql("applications", trial.engine, if_exists="append")
    trial.situation = f"The staff have corrected {corrected}, and 00117 and 00118 came by post."

    trial.call(answer, trial.engine, paths, if_raises={"duplicate labels": "row_numbers_repeat"})
    got = trial.sql("SELECT * FROM applications")
    symptoms = symptoms_of(got, expected, damaged, corrected)
    trial.examine(got, expected.reset_index(), "The table `applications` is not as it should be.", symptoms)


def symptoms_of(got: pd.DataFrame, expected: pd.DataFrame, damaged: pd.DataFrame, corrected: str) -> dict[str, Any]:
    columns = {"application", *expected.columns}
    if set(got.columns) != columns:
        return {"decisions_lost": set(got.columns) == set(COLUMNS), "extra_columns": set(got.columns) > columns}
    table = got.set_index("application")
    if table.index.has_duplicates:
        return {"rows_twice": True}
    if corrected not in table.index:
        return {}
    if set(table.index) != set(expected.index):
        return {
            "decisions_lost": table["decision"].isna().all(),
            "post_lost": set(expected.index) - set(table.index) == {"00117", "00118"},
        }
    table = table.loc[expected.index, expected.columns]
    values, right = table.fillna("(missing)"), expected.fillna("(missing)")
    invented = table.notna() & damaged.isna() & (values != right)
    guesses = set(table.to_numpy()[invented.to_numpy()])
    return {
        "decisions_lost": table["decision"].isna().all(),
        "unchanged": (values == damaged.fillna("(missing)")).all(axis=None),
        "correction_lost": values.loc[corrected, "code"] == "ZM" or values.loc[corrected, "funding"] == "Family",
        "blank_is_text": guesses == {""},
        "wrong_partner": guesses & {"BW", "ZA", "ZM", "MZ", "Loan", "Family"},
        "blank_filled": (invented & expected.isna()).any(axis=None),
        "gaps_left": (table.isna() & expected.notna()).any(axis=None),
    }
