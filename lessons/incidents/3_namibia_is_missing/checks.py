"""Checks and hints for incident 3, Namibia is missing. Reading this gives the cause away."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from etl_workbook.checks import PracticeOnlyParameters, Trial, exercise

from .helpers import COLUMNS, TABLE, write_week

BLANK_FILLED = (
    "A blank has been given a value. Some students really did not say, so you cannot tell from a missing value "
    "what used to be there. Only the file knows."
)


class Parameters(PracticeOnlyParameters):
    weeks: Annotated[int, Field(ge=2, le=20)]


def applications(trial: Trial) -> pd.DataFrame:
    """Six applications. The tests of symptoms below rely on their order."""
    answers = [
        ("NA", "Loan"),
        (None, None),
        ("BW", "None"),
        ("ZA", trial.random.choice(["N/A", "n/a", "null"])),
        ("ZM", "Family"),
        ("NA", "Scholarship"),
    ]
    numbers = sorted(trial.random.sample(range(200, 999), len(answers)))
    rows = [(f"{number:05}", *answer) for number, answer in zip(numbers, answers, strict=True)]
    return pd.DataFrame(rows, columns=COLUMNS)


@exercise(
    hints=[
        "Run `read_week(paths[0])`, and compare it with the text of the file. Which values did not survive?",
        '`dtype="str"` decides the type of a column. It does not stop `read_csv` from taking certain words for '
        '"missing". Lesson 02 switched that off.',
        'Keep the `dtype`, and add `keep_default_na=False, na_values=[""]`.',
    ],
    mistakes={
        "still_missing": 'The code `NA` is still read as a missing value. `dtype="str"` does not prevent that.',
        "blank_filled": BLANK_FILLED,
        "only_namibia": "Namibia is back, but other words in the file still become missing values. Cure the cause, "
        "for every word and every column.",
        "blank_is_text": "A blank came back as the empty text `''`, which is a value like any other. Name it as the "
        "one thing that does mean missing, with `na_values`.",
        "zeros_lost": "The application numbers have become numbers, and lost their zeros. Keep reading them as text.",
    },
)
def read_faithfully(trial: Trial, answer: Any) -> None:
    sent = applications(trial)
    path = write_week(trial.folder / "week_31.csv", sent)
    trial.situation = f"The file held:\n{path.read_text(encoding='utf-8').strip()}"
    got = trial.call(answer, path)
    if not isinstance(got, pd.DataFrame) or list(got.columns) != COLUMNS or len(got) != len(sent):
        trial.expect(got, sent)
    codes, funding = list(got["code"].fillna("?")), list(got["funding"].fillna("?"))
    symptoms = {
        "still_missing": codes[0] == "?",
        "blank_is_text": "" in (codes[1], funding[1]),
        "blank_filled": (codes[1], funding[1]) != ("?", "?"),
        "only_namibia": "?" in funding[2:],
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
        "the files alone. Start from the table, and fill its gaps.",
        "post_lost": "An application that came by post has gone. It is in no file, so an inner join drops it: "
        'use `how="left"`.',
        "by_position": "Rows were paired by their position, and the table's rows are not in the order of the files. "
        'Match them first, with `merge` and `on="application"`.',
        "extra_columns": "The table has gained columns. Select the four original ones before you write it back, and "
        "give `to_sql` the argument `index=False`.",
        "correction_lost": "A value that the staff had corrected was overwritten from the file. Fill only the gaps.",
        "blank_filled": BLANK_FILLED,
        "gaps_left": "Some values that the files hold are still missing. Read every file, in the mended way, and "
        "fill both `code` and `funding`.",
    },
)
def repair_applications(trial: Trial, answer: Any) -> None:
    sent = applications(trial)
    paths = [write_week(trial.folder / "week_31.csv", sent[:3]), write_week(trial.folder / "week_32.csv", sent[3:])]
    expected = sent.assign(decision=pd.Series([None, None, "offer", "decline", "offer", None], dtype="str"))
    expected.loc[4, "code"] = "ZW"
    expected.loc[6] = ["00117", "MZ", "Loan", "offer"]
    damaged = expected.copy()
    damaged.loc[[0, 5], "code"] = None
    damaged.loc[[2, 3], "funding"] = None
    trial.sql(TABLE)
    # The application by post comes first, so that no row is in the same position in the table and in the files.
    damaged.sort_values("application").to_sql("applications", trial.engine, if_exists="append", index=False)
    blank, corrected, by_post = expected["application"][[1, 4, 6]]
    trial.situation = f"{blank} has real blanks, the staff have corrected {corrected}, and {by_post} came by post."

    # That error comes of `fillna` from the stacked files, whose row numbers repeat.
    trial.call(answer, trial.engine, paths, if_raises={"duplicate labels": "by_position"})
    got = trial.sql("SELECT * FROM applications")
    rows = {row.get("application"): row for row in got.to_dict("records")}
    symptoms = {
        "decisions_lost": not any(row.get("decision") for row in rows.values()),
        "post_lost": corrected in rows and by_post not in rows,
        "correction_lost": rows.get(corrected, {}).get("code") == "ZM",
        "by_position": rows.get(blank, {}).get("code") in ("BW", "ZA", "ZM"),
        "blank_filled": any(rows.get(blank, {}).get(column) for column in ("code", "funding")),
        "gaps_left": len(got) == len(expected) and got.isna().sum().sum() > expected.isna().sum().sum(),
    }
    if set(got.columns) != set(expected.columns):
        symptoms = {"decisions_lost": "decision" not in got.columns, "extra_columns": set(got) > set(expected)}
    trial.examine(got, expected, "The table `applications` is not as it should be.", symptoms)
