import csv
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from uuid import uuid4

import psycopg2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook import postgres
from etl_workbook.cli._ingest_files import csv as command
from etl_workbook.errors import WorkbookError
from etl_workbook.etl.csv import CsvOptions
from etl_workbook.etl.csv.reader import CsvFile
from etl_workbook.pipelines.csv_file import ingest_csv


@pytest.fixture(scope="module")
def url(server_url):
    with postgres.scratch_database(server_url) as url:
        yield url


def query(url, sql):
    with closing(psycopg2.connect(url)) as connection, connection, connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else None


class Target:
    def __init__(self, url, folder):
        self.url, self.folder, self.name = url, folder, f"t{uuid4().hex}"

    def ingest(self, content, file="file.csv", **arguments):
        (self.folder / file).write_text(content, encoding="utf-8")
        return ingest_csv(self.folder / file, self.url, self.name, **arguments)[0]

    def rows(self):
        return query(self.url, f"SELECT * FROM {self.name} ORDER BY 1, 2")


@pytest.fixture
def table(url, tmp_path):
    return Target(url, tmp_path)


def test_with_a_key_it_upserts_and_never_deletes(table):
    table.ingest("Item ID,name\n1,a\n2,b\n3,c\n", key=["Item ID"])
    run = table.ingest("name,item_id\nB,2\nc,3\nd,4\nd,4\n", key=["Item ID"])
    assert (run.inserted, run.updated, run.unchanged, run.duplicates, run.deleted) == (1, 1, 1, 1, 0)
    assert table.rows() == [(1, "a"), (2, "B"), (3, "c"), (4, "d")]


@pytest.mark.parametrize("key", ["7", "A7", "2026-03-01", "2026-03-01 10:00:00", "2026-03-01 10:00:00+02:00", "true"])
def test_rows_that_share_a_key_and_differ_are_shown_with_their_lines(table, key):
    with pytest.raises(WorkbookError, match=r"(?s)lines 2, 5: .*Ana.*Bo.*--keep-last"):
        table.ingest(f"id,part,name\n{key},1,Ana\n{key},2,Cy\n\n{key},1,Bo\n", key=["id", "part"])


def test_the_command_does_without_the_slow_imports(table, workbook, tmp_path):
    (tmp_path / "a.csv").write_text("id,price\n1,2.50\n", encoding="utf-8")
    environment = {"WORKBOOK_DATABASE_URL": table.url, "PYTHONPROFILEIMPORTTIME": 1}
    done = workbook("ingest", "csv", tmp_path / "a.csv", "--table", table.name, "--key", "id", env=environment)
    assert table.rows() == [(1, Decimal("2.50"))] and "pyarrow.lib" in done.stderr
    assert not [name for name in ("pandas.core", "pydantic", "requests") if name in done.stderr]


def test_prices_are_exact_and_keep_their_digits(table):
    table.ingest("item,price,cost\na,0.10,$1.10\nb,0.2,$2\n")
    assert query(table.url, f"SELECT price::text, cost::text FROM {table.name}") == [("0.10", "1.10"), ("0.2", "2")]
    assert query(table.url, f"SELECT sum(price) = 0.3 FROM {table.name}") == [(True,)]


@pytest.mark.parametrize("kind", ["double precision", "real", "numeric(8, 2)"])
def test_a_table_with_other_number_types_goes_on_loading(table, kind):
    query(table.url, f"CREATE TABLE {table.name} (id bigint, price {kind}, cost text)")
    table.ingest("id,price,cost\n1,1.50,$2.00\n2,3,$4.00\n")
    assert table.rows() == [(1, 1.5, "$2.00"), (2, 3, "$4.00")]


def test_a_column_kept_as_text_has_no_marks_for_missing(table):
    table.ingest("code,n\nNA,NA\nZA,5\n", null=["NA"], text=["code"])
    assert table.rows() == [("NA", None), ("ZA", 5)]


def test_append_adds_a_file_that_is_loaded_already(table):
    table.ingest("a,b\n1,x\n")
    assert table.ingest("a,b\n1,x\n", append=True).inserted == 1
    assert table.rows() == [(1, "x"), (1, "x")]


def test_a_total_is_left_out_of_a_table_that_it_would_not_fit(table):
    table.ingest("id,n\n1,5\n")
    table.ingest("id,n\n2,120\n3,45\n4,71\nTotal,236\n", file="second.csv")
    assert table.rows() == [(1, 5), (2, 120), (3, 45), (4, 71)]


@pytest.mark.parametrize(
    ("file", "cure", "select", "expected"),
    [
        ("two-total-rows.csv", "", "count(*), sum(clicks)", "3 60"),
        ("total-first.csv", "", "count(*), sum(views)", "3 600"),
        ("padded-preamble.csv", "--skip-lines 11", "count(*), sum(betrag), min(buchungstag)", "3 883.51 2026-12-02"),
        ("commas-inside-tsv.tsv", "", 'max(freq_unit_sex_age_geo_time_period), max("2022")', "A,NR,T,TOTAL,BE 210 p"),
        ("versions.csv", "", "string_agg(version::text, ' ')", "1.1 1.10 1.9 1.40"),
        ("bare-quotes.tsv", "--quotes none", "count(*), max(text) FILTER (WHERE id = 5)", '6 The shelf is 36"'),
        ("three-header-rows.csv", "--skip-lines 2-3", "count(*), sum(q1), count(startdate + '1 day')", "3 104 3"),
        ("quoted-decimal-commas.csv", "", "sum(amount)", "728.54"),
        ("mixed-marks.csv", "", "string_agg(betrag::text, ' ')", "-12.5 1200 -3.99"),
        ("same-either-way.csv", "", "buchungstag + 0, betrag", "2026-10-10 -17.22"),
        ("no-leading-zero.csv", "", "max(trip_distance), min(trip_distance)", "2.40 0.30"),
        ("signed-amounts.csv", "", "sum(amount), max(balance)", "-287.49 5307.28"),
        ("repeated-name.csv", "", "sum(original), max(original_2)", "11.00 EUR"),
    ],
)
def test_an_export_loads_or_is_refused_with_a_cure_that_works(table, monkeypatch, file, cure, select, expected):
    monkeypatch.setenv("WORKBOOK_DATABASE_URL", table.url)
    arguments = [str(Path(__file__).parent / "exports" / file), "--table", table.name]
    if cure:
        with pytest.raises(WorkbookError, match=f"(?s)line .*Pass {cure} "):
            command.main(arguments, standalone_mode=False)
    command.main(arguments + cure.split(), standalone_mode=False)
    assert " ".join(map(str, *query(table.url, f"SELECT {select} FROM {table.name}"))) == expected


def test_empty_keys_ragged_rows_and_nul_are_quarantined(table):
    good = "".join(f"{n},x\n" for n in range(100))
    run = table.ingest(f"id,name\n{good},keyless\n200,x,extra\n201,a\0b\n", key=["id"])
    assert (run.extracted, run.inserted, run.quarantined) == (103, 100, 3)
    kept = str(query(table.url, f"SELECT original FROM etl.quarantine WHERE table_name = 'public.{table.name}'"))
    assert all(word in kept for word in ("keyless", "extra", "201"))


def test_without_a_key_a_file_is_appended_once(table):
    content = "a,b\n1,x\n1,x\n"
    table.ingest(content)
    assert table.ingest(content).status == "skipped"
    assert table.ingest(content, file="copy.csv").status == "skipped"
    table.ingest("b,a\ny,2\n", file="next.csv")
    assert table.rows() == [(1, "x"), (1, "x"), (2, "y")]


def test_a_changed_file_under_a_loaded_name_must_say_what_it_means(table):
    table.ingest("a,b\n1,x\n")
    with pytest.raises(WorkbookError, match="--key.*--append.*--replace"):
        table.ingest("a,b\n2,y\n")
    table.ingest("a,b\n2,y\n", append=True)
    assert table.rows() == [(1, "x"), (2, "y")]
    table.ingest("a,b\n3,z\n", replace=True, allow_shrink=True)
    assert table.rows() == [(3, "z")]
    assert table.ingest("a,b\n1,x\n", append=True).inserted == 1


def test_replace_refuses_to_lose_over_a_tenth_of_the_rows(table):
    def rows(count):
        return "id,name\n" + "".join(f"k{n},x\n" for n in range(count))

    table.ingest(rows(100))
    with pytest.raises(WorkbookError, match="11 of the 100 rows.*--allow-shrink"):
        table.ingest(rows(89) + "k1,x\n" * 20, replace=True, key=["id"])
    assert len(table.rows()) == 100
    assert table.ingest(rows(90), replace=True).rows_after == 90
    assert table.ingest(rows(1), replace=True, allow_shrink=True).rows_after == 1


@pytest.mark.parametrize("header", ["OrderID,UnitPrice,cafe", "order-id,Unit Price,CAFÉ", "orderId,unit__price,Café"])
def test_another_spelling_of_a_name_is_the_same_column(table, header):
    table.ingest("Order ID,unit_price,café\n1,5,a\n", key=["Order ID"])
    table.ingest(f"{header}\n2,6,b\n", key=["Order ID"])
    assert table.rows() == [(1, 5, "a"), (2, 6, "b")]


@pytest.mark.parametrize(
    ("old", "new"), [("colour", "color"), ("quantity", "qty"), ("amount", "amount_eur"), ("sale_date", "date_of_sale")]
)
def test_a_name_like_one_that_the_file_lacks_must_be_explained(table, old, new):
    table.ingest(f"id,{old}\n1,a\n", key=["id"])
    with pytest.raises(WorkbookError, match=f"--rename {new}={old}.*--new-column {new}"):
        table.ingest(f"id,{new}\n2,b\n", key=["id"])
    table.ingest(f"id,{new}\n2,b\n", key=["id"], options=CsvOptions(rename=((new, old),)))
    table.ingest(f"id,{new}\n3,c\n", key=["id"], options=CsvOptions(new_columns=(new,)))
    assert table.rows() == [(1, "a", None), (2, "b", None), (3, None, "c")]


@pytest.mark.parametrize(("old", "new"), [("sales_2025", "sales_2026"), ("q1_1", "q11"), ("town", "city")])
def test_an_unlike_name_is_a_new_column_and_is_pointed_out(table, tmp_path, old, new):
    table.ingest(f"id,{old}\n1,a\n")
    (tmp_path / "next.csv").write_text(f"id,{new}\n2,b\n", encoding="utf-8")
    _, notes = ingest_csv(tmp_path / "next.csv", table.url, table.name)
    assert f"lacks {old}, and adds {new}" in notes[-1]
    assert table.rows() == [(1, "a", None), (2, None, "b")]


def test_a_second_file_takes_the_tables_types(table):
    table.ingest("id,code,price,n\n1,A7,1.5,5\n")
    table.ingest("id,code,price,n\n2.0,1.50,2,\n", file="second.csv")
    assert table.rows() == [(1, "A7", 1.5, 5), (2, "1.50", 2.0, None)]
    with pytest.raises(WorkbookError, match="line 3: '007' does not fit the table's column n, which is bigint"):
        table.ingest("id,code,price,n\n3,a,1,1\n4,b,1,007\n", file="third.csv")
    assert len(table.rows()) == 2


def test_a_file_with_none_of_the_tables_columns_is_refused(table):
    table.ingest("name,city\nAna,Rome\n")
    with pytest.raises(WorkbookError, match="none of the table's columns"):
        table.ingest("Bo,Oslo\nCy,Bern\n", file="second.csv")
    assert table.rows() == [("Ana", "Rome")]


def test_a_header_alone_makes_no_table_and_says_so(url, tmp_path):
    (tmp_path / "file.csv").write_text("a,b\n", encoding="utf-8")
    assert ingest_csv(tmp_path / "file.csv", url, "alone")[1] == [
        "The file has no rows, so no table or column was made."
    ]
    assert query(url, "SELECT to_regclass('alone')") == [(None,)]


def test_the_command_loads_a_file_with_no_header(workbook, url, tmp_path):
    (tmp_path / "towns.csv").write_text("Ana,Rome\nBo,Oslo\n", encoding="utf-8")
    arguments = ["ingest", "csv", tmp_path / "towns.csv", "--table", "towns", "--no-header", "--key", "column_1"]
    assert "2 inserted" in workbook(*arguments, env={"WORKBOOK_DATABASE_URL": url}).stdout
    assert query(url, "SELECT column_1, column_2 FROM towns ORDER BY 1") == [("Ana", "Rome"), ("Bo", "Oslo")]


def test_a_table_made_by_hand_keeps_its_names_and_types(table):
    query(table.url, f'CREATE TABLE {table.name} ("Item ID" integer PRIMARY KEY, price numeric(6, 2), at timestamp)')
    table.ingest("item id;Price;At\n1;19,90;25.03.2026 10:00\n", key=["item_id"])
    assert table.rows() == [(1, Decimal("19.90"), datetime(2026, 3, 25, 10))]


def test_a_file_that_is_still_being_written_is_refused(table, monkeypatch):
    batches = CsvFile.batches

    def batches_of_a_growing_file(file):
        yield from batches(file)
        file.layout.path.write_text("a,b\n1,x\n2,y\n", encoding="utf-8")

    monkeypatch.setattr(CsvFile, "batches", batches_of_a_growing_file)
    with pytest.raises(WorkbookError, match="changed while"):
        table.ingest("a,b\n1,x\n")
    assert query(table.url, f"SELECT to_regclass('{table.name}')") == [(None,)]


def test_the_command(workbook, url, tmp_path):
    path = tmp_path / "sales.csv"
    path.write_bytes("Sales\r\nID;Town;When\r\n1;Köln;03/04/2026 10:00\r\n".encode("cp1252"))
    arguments = ["ingest", "csv", path, "--table", "raw.sales", "--key", "ID", "--encoding", "cp1252"]
    environment = {"WORKBOOK_DATABASE_URL": url, "TZ": "Asia/Jakarta"}
    refused = workbook(*arguments, env=environment)
    assert refused.returncode == 1 and "--dates" in refused.stderr and "Traceback" not in refused.stderr
    assert "1 inserted" in workbook(*arguments, "--dates", "day-first", env=environment).stdout
    assert query(url, "SELECT * FROM raw.sales") == [(1, "Köln", datetime(2026, 4, 3, 10, tzinfo=UTC))]


COLUMNS = [
    st.integers(-(2**63), 2**63 - 1),
    st.integers(-(10**30), 10**30),
    st.floats(-1e300, 1e300).filter(lambda number: number == 0 or abs(number) > 1e-300),
    st.decimals(-(10**12), 10**12, places=20).map(lambda number: format(number, "f")),
    st.booleans(),
    st.dates(),
    st.datetimes(timezones=st.just(UTC)),
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8).map(lambda text: f" x{text}"),
]


@given(st.lists(st.tuples(*(st.none() | values for values in COLUMNS)), min_size=1, max_size=6))
def test_what_is_written_reads_back_equal(url, tmp_path_factory, rows):
    table = Target(url, tmp_path_factory.getbasetemp())
    rows = [(n, *row) for n, row in enumerate(rows)]
    with (table.folder / "any.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list("nabcdefgh"), *rows])
    # Among so few rows with so many gaps, one may look like a total.
    ingest_csv(table.folder / "any.csv", url, table.name, key=["n"], options=CsvOptions(keep_lines="1-"))

    def exact(row):
        return [None if value is None else Decimal(str(value)) for value in row[:5]] + list(row[5:])

    assert list(map(exact, table.rows())) == list(map(exact, rows))
