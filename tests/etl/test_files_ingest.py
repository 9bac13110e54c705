"""`workbook ingest files`: whatever happens to the folder, the table has each file's rows once."""

import gzip
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

from etl_workbook.errors import WorkbookError
from etl_workbook.pipelines.csv_file import ingest_csv
from etl_workbook.pipelines.files import ingest_files


class Folder:
    def __init__(self, path, url, sql):
        self.path, self.url, self.sql, self.said = path, url, sql, []

    def save(self, name, **values):
        lines = "".join(f"{key},{value}\n" for key, value in values.items())
        (self.path / name).write_text(f"id,n\n{lines}", encoding="utf-8")

    def ingest(self, name="", **settings):
        self.said.clear()
        return ingest_files(self.path / name, self.url, "t", say=self.said.append, **settings)

    def rows(self):
        return sorted(self.sql("SELECT id, n, _source_file FROM t"))

    def values(self):
        return dict(self.sql("SELECT id, n FROM t"))


@pytest.fixture
def folder(tmp_path, database_url, sql):
    return Folder(tmp_path, database_url, sql)


def test_five_formats_fill_one_table_and_a_bad_file_is_named(folder, workbook, sql):
    path = folder.path
    (path / "1.csv").write_text("Order ID;Zip;Day;Price\n1;06823;25.03.2026;1,10\n", encoding="utf-8")
    (path / "2.csv.gz").write_bytes(gzip.compress(b"price,order_id,zip,day\n2,2,90210,2026-03-26\n"))
    (path / "3.jsonl").write_bytes(b'{"orderId": 3, "zip": 10115, "day": "2026-03-27", "price": 3.30, "tags": [1]}')
    columns = {"ORDER_ID": [4.0], "zip": [75001], "day": [date(2026, 3, 28)], "price": [4.4]}
    pyarrow.parquet.write_table(pa.table(columns), path / "4.parquet")
    (path / "5.xlsx").write_bytes(b"not a workbook")
    with xlsxwriter.Workbook(path / "6.xlsx", {"default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Order Id", "ZIP", "Day", "Price"])
        sheet.write_row(1, 0, [6, "01067", date(2026, 3, 29), 6.125])
    for other in ("notes.txt", "~$6.xlsx", ".hidden.csv"):
        (path / other).write_bytes(b"x")
    done = workbook("ingest", "files", path, "--table", "t", env={"WORKBOOK_DATABASE_URL": folder.url})
    assert done.returncode == 1 and "5.xlsx was not loaded" in done.stderr
    assert "format: notes.txt." in done.stdout and "5 loaded, 0 skipped, 1 refused" in done.stdout
    assert sql("SELECT order_id, zip, day, price::text, tags FROM t ORDER BY 1") == [
        (1, "06823", date(2026, 3, 25), "1.10", None),
        (2, "90210", date(2026, 3, 26), "2", None),
        (3, "10115", date(2026, 3, 27), "3.30", [1]),
        (4, "75001", date(2026, 3, 28), "4.4", None),
        (6, "01067", date(2026, 3, 29), "6.125", None),
    ]
    assert sql("SELECT source FROM etl.runs WHERE status = 'failed'") == [(str(path / "5.xlsx"),)]
    (path / "5.xlsx").unlink()
    assert folder.ingest() == []
    assert sql("SELECT count(*), sum(price) FROM t") == [(5, Decimal("16.925"))]


def test_a_corrected_file_replaces_its_own_rows_and_no_others(folder):
    folder.save("jan.csv", a=1, b=5)
    folder.save("feb.csv", a=1, c=9)
    folder.ingest()
    for values in ({"a": 2}, {"a": 1, "b": 5}):
        folder.save("jan.csv", **values)
        (run,) = folder.ingest()
        assert run.inserted == len(values)
        assert folder.rows() == sorted(
            [("a", 1, "feb.csv"), ("c", 9, "feb.csv")] + [(*v, "jan.csv") for v in values.items()]
        )


@pytest.mark.parametrize("key", [[], ["id"]])
@pytest.mark.parametrize(
    ("content", "why"),
    [("id,n\nk1,7\n", "29 of the 30 rows.*--allow-shrink"), ("id,n\n", "no rows now"), ("id,n\nk1,2.5\n", "not fit")],
)
def test_a_bad_correction_changes_nothing(folder, key, content, why):
    folder.save("a.csv", **{f"k{n}": 7 for n in range(30)})
    folder.ingest(key=key)
    before = folder.rows()
    (folder.path / "a.csv").write_text(content, encoding="utf-8")
    with pytest.raises(WorkbookError, match=f"a.csv was not loaded.*{why}"):
        folder.ingest(key=key)
    assert folder.rows() == before
    if "shrink" in why:
        assert folder.ingest(key=key, allow_shrink=True)[0].rows_after == 1


def test_copies_new_names_and_removed_files(folder):
    folder.save("a.csv", a=1)
    folder.save("a (1).csv", a=1)
    folder.save("b.csv", b=2)
    folder.ingest()
    assert "a (1).csv is a copy of a.csv" in str(folder.said)
    (folder.path / "a (1).csv").unlink()
    for old, new in [("a.csv", "z.csv"), ("z.csv", "a.csv")]:
        (folder.path / old).rename(folder.path / new)
        folder.ingest()
        assert folder.rows() == [("a", 1, new), ("b", 2, "b.csv")]
    folder.save("a.csv", b=2)
    with pytest.raises(WorkbookError, match="now a copy of b.csv"):
        folder.ingest()
    (folder.path / "a.csv").unlink()
    folder.ingest()
    assert folder.values() == {"a": 1, "b": 2} and "rows were kept: a.csv" in folder.said[0]


def test_rows_deleted_by_hand_come_back_while_their_file_is_there(folder, sql):
    folder.save("a.csv", a=1)
    folder.save("b.csv", b=2)
    folder.ingest()
    sql("DELETE FROM t WHERE _source_file = 'b.csv'; UPDATE t SET n = 0")
    folder.ingest()
    assert folder.values() == {"a": 0, "b": 2}
    folder.ingest("a.csv", reload=True)
    assert folder.values() == {"a": 1, "b": 2}


def test_a_file_of_the_same_name_in_another_folder_replaces_nothing(folder):
    for month in ("jan", "feb"):
        (folder.path / month).mkdir()
        folder.save(f"{month}/export.csv", **{month: 1})
    folder.ingest("jan")
    with pytest.raises(WorkbookError, match="another file of that name"):
        folder.ingest("feb")
    (folder.path / "jan").rename(folder.path / "moved")
    assert folder.ingest("moved") == []
    assert folder.values() == {"jan": 1}


def test_a_table_that_was_loaded_in_another_way_needs_a_key(folder):
    folder.save("a.csv", a=1)
    ingest_csv(folder.path / "a.csv", folder.url, "t")
    with pytest.raises(WorkbookError, match="which file they came from"):
        folder.ingest()
    folder.ingest(key="ID")
    assert folder.rows() == [("a", 1, "a.csv")]


def test_files_with_no_rows_are_no_fault(folder):
    assert folder.ingest() == []
    folder.save("a.csv")
    folder.save("b.csv", a=1)
    (folder.path / "c.jsonl").write_bytes(b"\n")
    folder.ingest(key="id")
    assert folder.values() == {"a": 1}


def test_by_key_a_record_that_leaves_out_a_field_keeps_its_value(folder):
    folder.save("part-9.csv", a=1, b=2)
    (folder.path / "part-10.jsonl").write_bytes(b'{"ID": "a"}\n{"ID": "b", "n": null}\n')
    folder.ingest(key="id")
    assert folder.values() == {"a": 1, "b": None}
    (folder.path / "part-11.jsonl").write_bytes(b'{"id": "a", "n": 1}\n\n{"id": "a", "n": 2}\n')
    with pytest.raises(WorkbookError, match="part-11.jsonl, lines 1, 3: Two rows share a key"):
        folder.ingest(key="id")


@pytest.mark.parametrize("key", [[], ["id"]])
@pytest.mark.parametrize("nights", [4, pytest.param(200, marks=pytest.mark.opt_in)])
def test_after_any_changes_the_table_is_what_a_first_load_would_give(folder, key, nights):
    random, files = Random(5), {}
    for night in range(nights):
        for name in random.sample(["1.csv", "2.csv", "3.csv", "4.csv"], 2):
            files[name] = {k: int(f"{night}{name[0]}") for k in random.sample("abcdef", random.randint(1, 3))}
            folder.save(name, **files[name])
        folder.ingest(key=key)
        rows = [(k, n, name) for name in sorted(files) for k, n in files[name].items()]
        assert folder.rows() == sorted({row[0]: row for row in rows}.values() if key else rows)
    assert folder.ingest(key=key) == []


def fill(folder, version):
    for name in "abc":
        folder.save(f"{name}.csv", **{f"{name}{n}": version for n in range(2000)})


VERSIONS = "SELECT _source_file, n, count(*) FROM t GROUP BY 1, 2 ORDER BY 1, 2"


@pytest.mark.parametrize("key", [[], ["id"]])
def test_runs_at_once_load_each_file_once(folder, sql, key):
    for version in (1, 2):
        fill(folder, version)
        with ThreadPoolExecutor(3) as pool:
            runs = [run for some in pool.map(lambda _: folder.ingest(key=key), range(3)) for run in some]
        assert len(runs) == 3
        assert sql(VERSIONS) == [(f"{name}.csv", version, 2000) for name in "abc"]


@pytest.mark.parametrize("key", [[], ["id"]])
@pytest.mark.parametrize("kills", [1, pytest.param(30, marks=pytest.mark.opt_in)])
def test_a_killed_run_leaves_each_file_old_or_new(folder, sql, key, kills):
    random, seen = Random(3), Counter()
    command = [sys.executable, "-m", "etl_workbook", "ingest", "files", folder.path, "--table", "t"]
    command += ["--key", *key] if key else []
    environment = os.environ | {"WORKBOOK_DATABASE_URL": folder.url}
    fill(folder, 0)
    began = time.monotonic()
    folder.ingest(key=key)
    span = time.monotonic() - began
    for version in range(1, kills + 1):
        fill(folder, version)
        last = sql("SELECT max(id) FROM etl.runs")
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            while sql("SELECT max(id) FROM etl.runs") == last and process.poll() is None:  # wait out the imports
                time.sleep(0.005)
            time.sleep(random.uniform(0, span))
            process.kill()
        sql("LOCK t")  # until the server has dealt with the last thing that the run sent
        [(loaded,)] = sql(f"SELECT count(*) FROM etl.runs WHERE id > {last[0][0]} AND status = 'succeeded'")
        seen[loaded] += 1
        assert sql(VERSIONS) == [(f"{name}.csv", version - (n >= loaded), 2000) for n, name in enumerate("abc")]
        assert len(folder.ingest(key=key)) == 3 - loaded
        assert sql(VERSIONS) == [(f"{name}.csv", version, 2000) for name in "abc"]
    assert kills == 1 or len(seen) > 1
