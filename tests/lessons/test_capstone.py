"""The capstone's editions. No solution here fits a seed that is given for credit: these tests are public."""

import csv
import functools
import json
import time
from datetime import UTC, datetime
from random import Random

import pandas as pd
import pytest
import requests
from sqlalchemy import text

from etl_workbook.checks.checker import run_check
from etl_workbook.checks.trial import Trial
from etl_workbook.course import catalog
from etl_workbook.course.editions import solved_edition
from etl_workbook.course.lesson_code import exercises_of, load

ENTRY = catalog.current().find("16")
EXERCISES, bike_hire = exercises_of(ENTRY), load(ENTRY, "bike_hire")
Variant = bike_hire.Variant
NAMES = ['"hire_ref"', '"unlocked_at"', '"startStation"', '"duration"', '"distance"', '"items"', '"matches"']
NEXT_CURSOR = 'params["cursor"] = body["next"]'
LAST_PAGE = 'body["next"] in (None, params.get("cursor"))'
# For one seed of each kind of paging: its names, and what else must change in the published solution.
WORKED = {
    1: (
        ["rentalId", "departed", "from_station", "elapsed", "odometer", "journeys", "trip_count"],
        {
            '{"limit": 40}': '{"rows": 40, "pageNo": 1}',
            LAST_PAGE: 'not body["journeys"] or params["pageNo"] > 20',
            NEXT_CURSOR: 'params["pageNo"] += 1',
            "%d/%m": "%m/%d",
            "Europe/Madrid": "Africa/Nairobi",
            'int(record["elapsed"])': 'record["elapsed"] // 1000',
            '"n/a" else round(kilometres * 1000)': '"" else kilometres',
        },
    ),
    2: (
        ["id", "start", "pickup", "time_out_of_dock", "ridden", "trips", "matches"],
        {
            '{"limit": 40}': '{"pageSize": 50, "skip": 0}',
            LAST_PAGE: 'not body["trips"] or params["skip"] > 1000',
            NEXT_CURSOR: 'params["skip"] += 50',
            'format="%d/%m/%Y %H:%M:%S"': 'unit="ms"',
            "Europe/Madrid": "UTC",
        },
    ),
    3: (
        ["ticket", "unlocked_at", "pickup", "time_out_of_dock", "distance", "items", "matches"],
        {
            '"limit"': '"rows"',
            '"cursor"': '"after"',
            "Europe/Madrid": "Africa/Nairobi",
            'int(record["time_out_of_dock"])': 'round(record["time_out_of_dock"] * 60)',
            "kilometres * 1000": 'float(kilometres.replace(",", ".")) * 1000',
        },
    ),
}


def published(changes=()):
    namespace = {"json": json, "time": time, "pd": pd, "requests": requests, "text": text}
    for cell in solved_edition(ENTRY).cells:
        if "exercise" in cell.metadata:
            exec(functools.reduce(lambda code, change: code.replace(*change), changes, cell.source), namespace)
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


@pytest.mark.parametrize("seed", WORKED)
def test_each_kind_of_paging_can_be_solved_through_its_faults(seed, server_url):
    names, changes = WORKED[seed]
    namespace = published([*zip(NAMES, map(json.dumps, names), strict=True), *changes.items()])
    for name in EXERCISES:
        result = check(name, namespace, server_url, seed)
        assert result.verdict == "right", result


def test_each_value_is_written_as_the_documentation_says():
    moment = datetime(2026, 2, 3, 4, 5, 6, tzinfo=UTC)
    times = [1770091506, 1770091506000, "2026-02-03T04:05:06+00:00", "03/02/2026 04:05:06", "02/03/2026 04:05:06"]
    assert [write(moment) for write in bike_hire.TIMES.values()] == times
    assert [write(5430) for write in bike_hire.DURATIONS.values()] == ["5430", 90.5, 5_430_000, "01:30:30"]
    assert [write(3219) for write in bike_hire.DISTANCES.values()] == [3219, 3.219, "3,219", 2.00019]


def test_the_table_of_formats_reads_every_format_that_a_seed_can_use():
    lines = ENTRY.source.read_text(encoding="utf-8").partition("| Read it with |")[2].partition("\n\n")[0]
    moment = datetime(2026, 2, 3, 4, 5, 6, tzinfo=UTC)
    formats = [(bike_hire.TIMES, moment), (bike_hire.DURATIONS, 86_646), (bike_hire.DISTANCES, 1001)]
    written = [(write(value), value) for ways, value in formats for write in ways.values()]
    for (sent, value), line in zip(written, lines.splitlines()[2:], strict=True):
        assert eval(line.split("`")[-2], {"pd": pd, "value": sent, "zone": "UTC"}) == value


def test_drawn_seeds_are_long_different_and_equally_hard(workbook, tmp_path):
    (tmp_path / "class.csv").write_text("\n".join(["student", *(f"s{n}" for n in range(300))]), encoding="utf-8")
    assert workbook("seeds", "16", "class.csv", cwd=tmp_path).returncode == 0
    drawn = (tmp_path / "seeds.csv").read_text(encoding="utf-8-sig")
    variants = [Variant(int(row["seed"])) for row in csv.DictReader(drawn.splitlines())]
    assert len({variant.seed for variant in variants}) == 300 and min(one.seed for one in variants) >= 10**10
    assert {variant.extra_steps for variant in variants} == {Variant(0).extra_steps}
    assert {variant.paging for variant in variants} == {"cursors", "pages", "offsets"}
    assert "already there" in workbook("seeds", "16", "class.csv", cwd=tmp_path).stderr
    assert (tmp_path / "seeds.csv").read_text(encoding="utf-8-sig") == drawn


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
