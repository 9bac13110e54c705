"""The checker itself, on answers that it must not let through."""

import sys
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from etl_workbook.checks import Case, cases, exercise
from etl_workbook.checks.blanks import is_blank
from etl_workbook.checks.comparing import difference


@exercise(hints=[], mistakes={"same": "You returned the input."}, seconds=1)
def doubled(trial, answer):
    trial.expect(trial.call(answer, [1, 2]), [2, 4], mistakes={"same": [1, 2]})


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ("...", "not tried", "Replace"),
        ("return [2 * n for n in numbers]", "right", ""),
        ("return numbers", "not yet", "You returned the input."),
        ("return 0", "not yet", "Expected:  [2, 4]\nCame back: 0"),
        ("return ['2', '4']", "not yet", "Given: numbers = [1, 2]"),
        ("return [2, 5]", "not yet", "never uses its argument `numbers`"),
        ("print([2, 4])", "not yet", "Printing a result"),
        ("return numbers[5]", "not yet", "In doubled(), line 2"),
        ("raise SystemExit", "not yet", "SystemExit"),
        ("while True: pass", "not yet", "did not finish"),
    ],
)
def test_verdicts(check, body, verdict, words):
    threads, stdout = threading.active_count(), sys.stdout
    result, _ = check(f"def doubled(numbers):\n    {body}", doubled)
    assert result.verdict == verdict
    assert words in result.summary + result.details
    assert "etl_workbook" not in result.details
    assert threading.active_count() <= threads and sys.stdout is stdout


@exercise
def halved(answer):
    assert answer(8) == 4
    assert answer(3) == 1.5, "An odd number has a half too."


TABLE = cases(
    lambda random: [
        (2 * (n := random.randint(100, 900)), n),
        Case(3, gives=1.5, mistakes={"floor": 1, "whole": 1}),
        Case(-3, gives=-1.5, mistakes={"floor": -2, "whole": -1}),
        ("x", TypeError),
    ],
    mistakes={"floor": "Rounded down.", "whole": "Cut off."},
).named("halved")


@pytest.mark.parametrize(
    ("form", "body", "verdict", "words"),
    [
        (halved, "return n / 2", "right", ""),
        (halved, "return n * 2", "not yet", "Given: n = 8\nExpected:  4\nCame back: 16"),
        (halved, "return n // 2", "not yet", "An odd number has a half too."),
        (halved, "return n / 0", "not yet", "ZeroDivisionError"),
        (TABLE, "return n / 2", "right", ""),
        (TABLE, "return n // 2", "not yet", "Rounded down."),
        (TABLE, "return int(n / 2)", "not yet", "Cut off."),
        (TABLE, "return n * 0 + 1", "not yet", "The result is not the expected one.Given: n = 3"),
        (TABLE, "return n / 2 if n != 'x' else 0", "not yet", "should raise a `TypeError`"),
    ],
)
def test_the_short_forms_name_a_mistake_only_when_every_row_fits(check, form, body, verdict, words):
    result, _ = check(f"def halved(n):\n    {body}", form)
    assert result.verdict == verdict
    assert words in result.summary + result.details
    assert "answer(" not in result.details


def test_the_failing_input_is_kept_as_it_was_before_the_call(check):
    _, trial = check("def doubled(numbers):\n    numbers.clear()", doubled)
    assert trial.given == ([1, 2],)


def test_a_file_that_an_answer_writes_stays_out_of_the_learners_folder(check, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check("def doubled(numbers):\n    open('iss.csv', 'w').close()", doubled)
    assert not list(tmp_path.iterdir())


def test_a_colon_in_a_learners_sql_means_only_what_it_means_in_sql(check):
    @exercise
    def query(trial, answer):
        trial.expect(trial.run_sql(answer).iloc[0].tolist(), [5, " :a 10:30"])

    assert check("query = \"SELECT '5'::int, ' :a 10:30' -- note :this\"", query)[0].verdict == "right"


def test_blank_classes_and_files(tmp_path):
    class Empty(BaseModel):
        """Nothing yet."""

    class Started(BaseModel):
        name: str

    assert is_blank(Empty) and not is_blank(Started)
    script = tmp_path / "job.py"
    for text, blank in [
        ('"""Doc."""\nimport os\ndef main():\n    ...\n...', True),
        ("print(1)", False),
        ("def (", False),
    ]:
        script.write_text(text, encoding="utf-8")
        assert is_blank(script) == blank


VALUES = st.one_of(st.none(), st.integers(), st.text(max_size=3), st.lists(st.text(max_size=2), max_size=2))


@given(rows=st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=6), shuffler=st.randoms())
def test_tables_agree_exactly_when_their_rows_do(rows, shuffler):
    table = pd.DataFrame(rows, columns=["a", "b"], dtype=object)
    shuffled = table.iloc[shuffler.sample(range(len(rows)), len(rows))][["b", "a"]]
    assert difference(shuffled, table, ordered=False) is None
    assert "Expected, but not there (1)" in difference(shuffled.iloc[1:], table, ordered=False)
    assert "There, but not expected (1)" in difference(pd.concat([shuffled, table.iloc[:1]]), table, ordered=False)


@pytest.mark.parametrize(
    ("got", "expected", "same"),
    [
        (np.int64(5), 5, True),
        (0.1 + 0.2, 0.3, True),
        (2.9999999999999996, 3, True),
        (pd.NA, None, True),
        ("5", 5, False),
        ("NA", None, False),
        (9007199254740992.0, 9007199254740993, False),
        (pd.Timestamp("2026-01-01"), pd.Timestamp("2026-01-01", tz="UTC"), False),
    ],
)
def test_values_compare_by_meaning(got, expected, same):
    assert (difference(got, expected) is None) == same
