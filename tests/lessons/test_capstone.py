"""Every edition of the capstone can be solved from its documentation, and the published solution fits only its own."""

import json
import re
import time
from random import Random

import pandas as pd
import pytest
import requests
from sqlalchemy import text

from etl_workbook.checks.checker import run_check
from etl_workbook.checks.trial import Trial
from etl_workbook.course import catalog
from etl_workbook.course.editions import solved_edition
from etl_workbook.course.lesson_code import exercises_of
from etl_workbook.practice_api import bike_hire
from etl_workbook.practice_api.bike_hire import Variant

EXERCISES = exercises_of(catalog.current().find("16"))


def published():
    namespace = {"json": json, "time": time, "pd": pd, "requests": requests, "text": text}
    for cell in solved_edition(catalog.current().find("16")).cells:
        if "exercise" in cell.metadata:
            exec(cell.source, namespace)
    return namespace


class Reader:
    """Solves any edition, knowing only the text of its documentation."""

    def __init__(self, page):
        names, meanings = zip(*re.findall(r"^\| `(\w+)` \| (.*) \|$", page, re.M), strict=True)
        self.position, self.size, self.id, self.start, self.station, self.duration, self.distance = names
        self.paging, _, _, self.time, _, self.duration_unit, self.distance_unit = meanings
        self.listed, self.total = re.search(r"answer's `(\w+)`. Its `(\w+)`", page).groups()

    def extract_trips(self, url, seconds):
        first = re.search(r"The first is (\d)", self.paging)
        trips, params, passed = {}, {self.size: 1000}, 0
        for number in range(1, 20):
            response = requests.get(url, params=params, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if "message" in body:
                raise ValueError(body)
            trips |= {record[self.id]: record for record in body[self.listed]}
            passed += len(body[self.listed])
            if len(trips) == body[self.total]:
                return list(trips.values())
            params[self.position] = body.get("next", int(first[1]) + number if first else passed)
        raise ValueError("Not complete.")

    def clean_trip(self, record):
        return {
            "trip_id": record[self.id],
            "started_at": self.moment(record[self.start]),
            "station": (record[self.station] or "").strip(),
            "duration_s": self.seconds(record[self.duration]),
            "distance_m": self.metres(record[self.distance]),
        }

    def moment(self, value):
        if "Unix" in self.time:
            return pd.to_datetime(int(value), unit="ms" if "milli" in self.time else "s", utc=True)
        if "ISO" in self.time:
            return pd.to_datetime(value, utc=True)
        layout = "%d/%m/%Y %H:%M:%S" if "DD/MM" in self.time else "%m/%d/%Y %H:%M:%S"
        return pd.to_datetime(value, format=layout).tz_localize(self.time.split("`")[-2])

    def seconds(self, value):
        if "HH:MM:SS" in self.duration_unit:
            return round(pd.Timedelta(value).total_seconds())
        unit = re.search(r"in (\w+)", self.duration_unit)[1]
        return round(float(value) * {"seconds": 1, "minutes": 60, "milliseconds": 0.001}[unit])

    def metres(self, value):
        if value == json.loads(self.distance_unit.split("`")[1]):
            return None
        unit = re.search(r"in (\w+)", self.distance_unit)[1]
        return round(float(str(value).replace(",", ".")) * {"metres": 1, "kilometres": 1000, "miles": 1609.344}[unit])

    def split_trips(self, records):
        rows, rejects = [], []
        for record in records:
            try:
                row = self.clean_trip(record)
                if not (row["station"] and row["started_at"].year >= 2020 and 0 < row["duration_s"] <= 86_400):
                    raise ValueError(f"It breaks a rule: {row}")
                rows.append(row)
            except ValueError as error:
                rejects.append({"record": record, "reason": str(error)})
        return rows, rejects


def solver(seed):
    """The published load and retries, which name no field, on top of this edition's extract and transform."""
    reader, namespace = Reader(Variant(seed).documentation()), published()
    namespace.update({name: getattr(reader, name) for name in ("extract_trips", "clean_trip", "split_trips")})
    return namespace


def check(name, namespace, server_url, variant):
    with Trial(EXERCISES[name], server_url, seed=100 + variant, variant=variant) as trial:
        return run_check(trial.exercise.check, trial, namespace, trial.folder)


def test_a_class_gets_different_editions_and_every_choice_occurs():
    variants = [Variant(seed) for seed in range(200)]
    assert len({variant.documentation().partition("\n")[2] for variant in variants}) == 200
    for choice, ways in {
        "time": bike_hire.TIMES,
        "duration": bike_hire.DURATIONS,
        "distance": bike_hire.DISTANCES,
    }.items():
        assert {getattr(variant, choice) for variant in variants[:24]} == set(ways)
    assert {kind for variant in variants[:24] for kind in variant.dirt} == set(bike_hire.DIRT)
    assert [variant.paging for variant in variants[1:4]] == ["pages", "offsets", "cursors"]


@pytest.mark.parametrize("name", ["extract_trips", "clean_trip", "split_trips"])
def test_the_documentation_is_enough_to_solve_each_edition(name, server_url):
    namespace = published()
    for seed in range(24):
        namespace[name] = getattr(Reader(Variant(seed).documentation()), name)
        result = check(name, namespace, server_url, seed)
        assert result.verdict == "right", (seed, result)


@pytest.mark.parametrize("seed", [1, 2, 3, *(pytest.param(seed, marks=pytest.mark.opt_in) for seed in range(4, 13))])
def test_each_paging_style_can_be_loaded_through_its_faults(seed, server_url):
    for name in ("load_trips", "run_pipeline"):
        result = check(name, solver(seed), server_url, seed)
        assert result.verdict == "right", result


def test_counting_places_instead_of_different_trips_is_refused(server_url):
    variant = Variant(41)

    def extract_trips(url, seconds):
        trips, total = {}, requests.get(url, timeout=seconds).json()[variant.total]
        for offset in range(0, total, variant.largest_page):
            params = {variant.position: offset, variant.size: variant.largest_page}
            page = requests.get(url, params=params, timeout=seconds).json()[variant.listed]
            trips |= {record[variant.fields["trip_id"]]: record for record in page}
        assert len(trips) == total
        return list(trips.values())

    assert check("extract_trips", {"extract_trips": extract_trips}, server_url, 41).verdict == "not yet"


def test_the_published_solution_earns_nothing_on_another_seed_and_is_told_why(server_url):
    results = [check(name, published(), server_url, 5) for name in EXERCISES]
    assert {result.verdict for result in results} == {"not yet"}
    assert "fits seed 0 only" in results[0].summary


def test_the_published_solution_fits_hardly_any_edition(server_url):
    namespace = published()
    trip = bike_hire.make_trips(Random(0), 1)[0]
    # Every exercise but the first stands on clean_trip, which needs these names.
    assert [seed for seed in range(500) if Variant(seed).record(trip).keys() == Variant(0).record(trip).keys()] == [0]
    assert {check("extract_trips", namespace, server_url, seed).verdict for seed in range(1, 30)} == {"not yet"}
