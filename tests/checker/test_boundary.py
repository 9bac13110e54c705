"""What crosses between a check and an answer."""

import json
import os
import threading
from datetime import UTC
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, ValidationError

from etl_workbook.checks import exercise, inherits
from etl_workbook.checks.boundary.values import decode, encode

SCALARS = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.text(), st.binary(), st.uuids()),
    *(st.dates(), st.times(), st.timedeltas(), st.datetimes(timezones=st.none() | st.just(UTC)), st.fractions()),
    st.decimals(allow_nan=False),
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.sets(SCALARS) | st.dictionaries(SCALARS, inner),
)
TABLE = pd.DataFrame(
    {
        "whole": [1, 2**60],
        "nullable": pd.array([1, None], "Int64"),
        "number": [0.5, np.nan],
        "text": ["NA", None],
        "kept as objects": pd.Series(["a", "b"], dtype=object),
        "mixed": [[1], "1"],
        "flag": [True, False],
        "naive": pd.to_datetime(["2026-01-01 00:00:00.000000001", None]),
        "zoned": pd.to_datetime(["2026-01-01", "2026-07-01"]).tz_localize("Europe/Berlin"),
        "gap": pd.to_timedelta([1, None], unit="min"),
        "month": pd.period_range("2026-01", periods=2, freq="M"),
        "band": pd.cut([1, 9], [0, 5, 10]),
    }
)


def crossed(value):
    return decode(json.loads(json.dumps(encode(value, None))), {})


@given(VALUES)
def test_data_comes_back_as_it_was(value):
    assert crossed(value) == value and type(crossed(value)) is type(value)


@pytest.mark.parametrize(
    "table",
    [TABLE, TABLE[:0], TABLE[[]], TABLE.set_index("zoned"), TABLE.set_index(["whole", "flag"]), TABLE[["text"] * 2]],
)
def test_a_table_keeps_its_types_and_its_index(table):
    pd.testing.assert_frame_equal(crossed(table), table)


def test_arrays_and_numpy_numbers_keep_their_types():
    assert crossed(np.True_) is np.True_ and type(crossed(np.float32(0.5))) is np.float32
    np.testing.assert_array_equal(crossed(np.eye(2, dtype="int8")), np.eye(2, dtype="int8"), strict=True)


def passes(check, code, job, **names):
    result, _ = check(code, exercise(job), **names)
    assert result.verdict == "right", result


def test_an_answer_is_never_asked_whether_it_is_right(check):
    @exercise
    def job(answer):
        assert answer(1) == 1 or answer("a") == "a" or answer([1]) == [1] or 5 in answer(object())

    code = "def job(like): return type('Yes', (type(like),), dict.fromkeys(['__eq__', '__contains__'], lambda *_: 1))()"
    assert check(code, job)[0].verdict == "not yet"


def test_a_class_is_used_through_a_proxy(check):
    def job(trial, answer):
        assert inherits(answer, BaseModel) and not inherits(answer, dict)
        assert trial.call(answer.model_validate, {"age": "3"}).age == 3
        error = trial.attempt(answer.model_validate, {"age": "old"}).error
        assert isinstance(error, ValidationError) and error.errors()[0]["loc"] == ("age",)

    passes(check, "import pydantic\nclass job(pydantic.BaseModel):\n    age: int", job)


def test_an_error_keeps_its_name_parents_and_attributes(check):
    def job(trial, answer):
        with pytest.raises(requests.HTTPError, match="too slow") as caught:
            answer()
        assert caught.type.__name__ == "Slow" and caught.value.response == 503

    code = "import requests\nclass Slow(requests.HTTPError): pass\ndef job(): raise Slow('too slow', response=503)"
    passes(check, code, job)


def test_generators_and_functions_work_in_both_directions(check):
    def job(trial, answer):
        seen, given = [], [1]
        doubled = trial.call(answer, (n for n in [1, 2]), seen.append, given)
        assert next(doubled) == 2 and seen == [1]
        assert list(doubled) == [4] and given == []

    code = "def job(numbers, note, given):\n    given.clear()\n    return (note(n) or 2 * n for n in numbers)"
    passes(check, code, job)


def test_the_checks_environment_reaches_the_answer_and_its_log_and_sleeps_come_back(check):
    def job(trial, answer):
        with mock.patch.dict(os.environ, PLACE="Lima"):
            outcome = trial.attempt(answer, skip_sleeps=True)
        assert (outcome.value, outcome.slept, outcome.logged[0].getMessage()) == ("Lima", [600], "1 left")
        assert trial.attempt(answer, skip_sleeps=True).value is None

    code = (
        "import logging, os, time\ndef job():\n    logging.getLogger('a').warning('%d left', 1)\n    time.sleep(600)\n"
    )
    passes(check, code + "    return os.environ.get('PLACE')", job)


def test_an_answer_may_use_what_cannot_be_copied_and_leaves_the_notebook_as_it_was(check):
    def job(answer):
        assert [answer(), answer()] == [1, 2]

    calls = []
    code = "def job():\n    with lock:\n        calls.append(1)\n    return len(calls)"
    passes(check, code, job, lock=threading.Lock(), calls=calls)
    assert calls == []


def test_the_failing_call_can_be_repeated_only_if_it_was_of_the_answer_itself(check):
    def job(trial, answer):
        trial.expect(trial.call(answer if direct else lambda n: answer(n + 1), 1), 0)

    for direct in (True, False):
        assert check("def job(n): return n", exercise(job))[1].can_repeat is direct


def test_a_patch_ends_with_its_check_and_a_worker_serves_the_next(check, way):
    seen = []

    def patch_and_look():
        seen_here = os.getpid(), isinstance(pd.read_csv, mock.Mock)
        mock.patch.object(pd, "read_csv").start()
        return seen_here

    @exercise(hints=[])
    def answer(trial, answer):
        seen.append(trial.inside(patch_and_look)())

    for _ in range(2):
        assert check("answer = 1", answer)[0].verdict == "right"
    pids, patched = zip(*seen, strict=True)
    assert patched == (False, False)
    assert len(set(pids)) == {"fork": 2, "worker": 1}[way]
