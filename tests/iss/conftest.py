import pandas as pd
import pytest

from etl_workbook.iss.elements import read_elements
from etl_workbook.iss.orbit import predicted_track
from etl_workbook.paths import DATA


@pytest.fixture(scope="session")
def elements():
    """The bundled set, measured on 14 February 2026."""
    return read_elements(DATA / "iss.tle")


@pytest.fixture(scope="session")
def six_days(elements):
    """A position every minute."""
    return predicted_track(elements, pd.date_range("2026-02-15", periods=6 * 1440, freq="min", tz="UTC"))
