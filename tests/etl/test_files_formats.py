"""JSON Lines, Parquet and Excel files as people save them: each is read right, or refused with a cure that works."""

import gzip
import json
import zipfile
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.csv import CsvOptions
from etl_workbook.etl.files import excel, excel_grid, json_lines
from etl_workbook.etl.files.formats import tables_in

HEADER = ["Item", "Units", "Price"]
SALES = [["tea", 12, 3.25], ["rice", 7, 11.5], ["salt", 31, 0.75]]
READ = [("tea", 12, Decimal("3.25")), ("rice", 7, Decimal("11.5")), ("salt", 31, Decimal("0.75"))]


class Read:
    def __init__(self, path, null=(), text=(), existing=None, **options):
        self.records, self.rejected, self.notes = [], [], ""
        for reader in tables_in(path, CsvOptions(**options), null=null, text=text, existing=existing or {}):
            for batch in reader.batches():
                self.records += batch.rows.to_pylist()
                self.rejected += batch.rejected
            self.notes += "\n".join(reader.notes())
        self.rows = [tuple(record.values()) for record in self.records]
        self.values = [record.get("v") for record in self.records]


def exactly(values):
    """So that 1.10 is not 1.1, and 1 is neither "1" nor True."""
    return list(map(repr, values))


@pytest.fixture
def jsonl(tmp_path):
    def save(text):
        (tmp_path / "a.jsonl").write_bytes(text.encode("utf-8"))
        return tmp_path / "a.jsonl"

    return save


@pytest.fixture
def xlsx(tmp_path):
    """A cell is a value, or a tuple of a value, a number format and a formula's result."""

    def save(rows, *, at=(0, 0), merge=(), others=(), hide=False, **options):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yy", **options}) as book:
            for number, table in enumerate([rows, *others]):
                sheet = book.add_worksheet()
                for cells in [] if number else merge:
                    sheet.merge_range(cells, "")
                if number and hide:
                    sheet.hide()
                for row, cells in enumerate(table, at[0]):
                    for column, cell in enumerate(cells, at[1]):
                        value, code, *result = cell if isinstance(cell, tuple) else (cell, None)
                        sheet.write(row, column, value, code and book.add_format({"num_format": code}), *result)
        return tmp_path / "a.xlsx"

    return save


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["123456789012345678901234567890", "1"], [Decimal(123456789012345678901234567890), Decimal(1)]),
        (
            ["1.10", "0.12345678901234567890123", "2"],
            [Decimal("1.10"), Decimal("0.12345678901234567890123"), Decimal(2)],
        ),
        (["1.234", "1e-7", "1E3"], [Decimal("1.234"), Decimal("0.0000001"), Decimal(1000)]),
        (['"00123"', '"456"'], ["00123", "456"]),
        (['"123"', '"true"', '""', "null"], ["123", "true", "", None]),
        (["9223372036854775808", "-1"], [Decimal(2**63), Decimal(-1)]),
        (["null", "[]", "null"], [None, "[]", None]),
        (["NaN", "2.5"], [None, Decimal("2.5")]),
        (["true", "false"], [True, False]),
        (["1", '"n/a"', "true"], ["1", "n/a", "true"]),
        (["1", '"007"'], ["1", "007"]),
        (['"2026-03-01"'], [date(2026, 3, 1)]),
        (['"2026-03-01T10:00:00+02:00"'], [datetime(2026, 3, 1, 8, tzinfo=UTC)]),
        (['"a\\nb\u2028c\\ud83d\\ude00"'], ["a\nb\u2028c😀"]),
        (['"x"', "5", '{"a": [1.10, 99999999999999999999]}'], ['"x"', "5", '{"a": [1.10, 99999999999999999999]}']),
    ],
)
@pytest.mark.parametrize("block", [1, 1000])
def test_json_values_read_back_as_written(jsonl, monkeypatch, block, written, expected):
    monkeypatch.setattr(json_lines, "BLOCK_CHARACTERS", block)
    values = Read(jsonl("".join(f'{{"v": {value}}}\n' for value in written))).values
    assert values == expected
    assert isinstance(expected[0], datetime) or exactly(values) == exactly(expected)


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"a":1,"b":"x"}\r\n\r\n \r\n{"a":2,"b":"y"}',
        '{"a":1,"b":"x"}\n\ufeff{"b":"y","a":2}\n\n',
        '{"a":1,"b":"x"}\r{"a":2,"b":"y"}\r',
    ],
)
def test_marks_line_ends_and_blank_lines_change_nothing(jsonl, text):
    assert Read(jsonl(text)).records == [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]


@pytest.mark.parametrize(
    "line",
    [
        '{"v": 2',
        "[2]",
        "2",
        '{"v":2}{"v":3}',
        '{"v":2,"v":3}',
        '{"v":Infinity}',
        '{"v":1e999}',
        '{"v":"\\ud83d"}',
        "# x",
    ]
    + [pytest.param('{"v":' + "[" * depth + "]" * depth + "}", id=f"{depth} deep") for depth in (300, 100_000)],
)
def test_a_bad_line_is_set_aside_with_its_number(jsonl, line):
    read = Read(jsonl(f'{{"v":1}}\n\n{line}\n{{"v":4}}\n'))
    assert read.values == [1, 4]
    assert [(json.loads(bad.original), "on line 3" in bad.reason) for bad in read.rejected] == [(line, True)]


@pytest.mark.parametrize("text", ['[{"v": 1}]', '{\n  "v": 1\n}'])
def test_a_json_document_is_refused(jsonl, text):
    with pytest.raises(WorkbookError, match="line 1 is not a whole object"):
        Read(jsonl(text))


def test_a_field_that_is_late_or_spelt_in_two_ways(jsonl, monkeypatch):
    monkeypatch.setattr(json_lines, "BLOCK_CHARACTERS", 1)
    read = Read(jsonl('{"order_id":1,"up":1,"UP":2}\n{"orderId":2,"late":"x"}\n'))
    assert read.rows == [(1, 1, 2, None), (2, None, None, "x")]


def test_json_takes_the_tables_types(jsonl):
    file = jsonl('{"a":"12","b":1.50,"c":3.0,"d":{"x":1},"e":""}\n')
    existing = {"a": "bigint", "b": "text", "c": "bigint", "d": "text", "e": "date"}
    assert Read(file, existing=existing).rows == [(12, "1.50", 3, '{"x": 1}', None)]
    with pytest.raises(WorkbookError, match="line 1: '1.50' does not fit"):
        Read(file, existing={"b": "bigint"})


@pytest.mark.parametrize("name", ["a.csv.gz", "a.JSONL.GZ"])
def test_a_compressed_file_is_read_unless_it_is_cut_short(tmp_path, name):
    lines = ["v", "5", "7"] if "csv" in name else ['{"v":5}', '{"v":7}']
    packed = gzip.compress("\n".join(lines).encode("utf-8-sig"))
    (tmp_path / name).write_bytes(packed)
    assert Read(tmp_path / name).values == [5, 7]
    (tmp_path / name).write_bytes(packed[:-6])
    with pytest.raises(WorkbookError, match="not a whole gzip file"):
        Read(tmp_path / name)


@pytest.mark.parametrize(
    ("values", "existing", "expected"),
    [
        (pa.array([2**63 - 1, None]), None, [2**63 - 1, None]),
        (pa.array([2**64 - 1], pa.uint64()), None, [Decimal(2**64 - 1)]),
        (pa.array([Decimal("1.10")]), None, [Decimal("1.10")]),
        (pa.array([10.0, float("nan")]), None, [Decimal(10), None]),
        (pa.array([0.1, 1e-9], pa.float32()), None, [Decimal("0.1"), Decimal("0.000000001")]),
        (pa.array([10.0, None]), "bigint", [10, None]),
        (pa.array([float("inf")]), "double precision", [float("inf")]),
        (pa.array([float("inf"), 1.5]), None, ["inf", "1.5"]),
        (pa.array(["007", "12"]).dictionary_encode(), None, ["007", "12"]),
        (pa.array(["12"]), "bigint", [12]),
        (pa.array([12]), "text", ["12"]),
        (pa.array([date(2026, 3, 1)]), "text", ["2026-03-01"]),
        (pa.array(["2026-03-01"]), None, [date(2026, 3, 1)]),
        (pa.array([b"\xff"]), None, [b"\xff"]),
        (pa.array([{"a": [1]}]), None, ['{"a": [1]}']),
        (pa.array([[1, 2]]), "bigint[]", [[1, 2]]),
        (pa.nulls(1), None, [None]),
    ],
)
def test_parquet_values_fit_a_new_column_or_the_tables(tmp_path, values, existing, expected):
    pyarrow.parquet.write_table(pa.table({"V": values}), tmp_path / "a.parquet")
    assert exactly(Read(tmp_path / "a.parquet", existing=existing and {"v": existing}).values) == exactly(expected)


def test_the_index_of_a_dataframe_is_a_column_only_if_it_is_data(tmp_path):
    frame = pd.DataFrame({"k": list("abcd"), "v": [1, 2, 3, 4]}).iloc[[0, 1, 3]]
    for saved in (frame, frame.set_index("k")):
        saved.to_parquet(tmp_path / "a.parquet")
        assert Read(tmp_path / "a.parquet").records == frame.to_dict("records")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n"])
def test_a_file_that_is_not_what_its_name_says_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WorkbookError, match=f"{name} cannot be read"):
        Read(tmp_path / name)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([(6823, "00000"), (90210, "00000")], ["06823", "90210"]),
        ([(12345678, "000\\-00\\-0000"), (7, '"INV-"0000')], ["012-34-5678", "INV-0007"]),
        (["007", 12], ["007", "12"]),
        (["12345678901234567890", "1"], [Decimal(12345678901234567890), Decimal(1)]),
        ([123456789012345, 1234567890123451], [123456789012345, 1234567890123451]),
        ([1.234, 5.678], [Decimal("1.234"), Decimal("5.678")]),
        ([(10, "0.00"), (1200, '#,##0.00 "€"')], [Decimal("10.00"), Decimal("1200.00")]),
        ([(1.2345, "0.00"), (1200.5, "#,##0")], [Decimal("1.2345"), Decimal("1200.5")]),
        ([(0.05, "0%"), 1e-7], [Decimal("0.05"), Decimal("0.0000001")]),
        ([("=1.1*3", None, 3.3000000000000003), 0.123456789012345], [Decimal("3.3"), Decimal("0.123456789012345")]),
        ([date(2026, 3, 4), (46085, "mmm-yy")], [date(2026, 3, 4)] * 2),
        ([datetime(2026, 3, 4, 5, 6, 7), date(2026, 3, 5)], [datetime(2026, 3, 4, 5, 6, 7), datetime(2026, 3, 5)]),
        ([(time(9, 30), "hh:mm"), (1.5, "[h]:mm")], ["09:30:00", "36:00:00"]),
        ([True, False], [True, False]),
        (["a\nb", ' "c", d'], ["a\nb", ' "c", d']),
    ],
)
def test_excel_values_read_back_as_written(xlsx, cells, expected):
    read = Read(xlsx([["id", "v"], *zip([41, 58], cells, strict=True)]))
    assert exactly(read.values) == exactly(expected)


def test_dates_counted_from_1904(xlsx):
    assert Read(xlsx([["id", "v"], [5, date(2026, 3, 4)]], date_1904=True)).values == [date(2026, 3, 4)]


@pytest.mark.parametrize("at", [(0, 0), (3, 2)])
@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([["Sales in March"], [], HEADER, *SALES], "The header is on line"),
        ([["Report"], ["Made on", date(2026, 3, 4)], [], HEADER, *SALES], "The header is on line"),
        ([HEADER, *SALES, ["Total", 50, 15.5]], "a row of totals"),
        ([HEADER, SALES[0], [], *SALES[1:], [], ["Source: the shop."]], "a heading or a note"),
        ([HEADER, SALES[0], HEADER, *SALES[1:]], "Repeats of the header"),
    ],
)
def test_titles_totals_and_notes_are_left_out_and_said(xlsx, monkeypatch, at, rows, said):
    monkeypatch.setattr(excel, "ROWS_IN_A_BLOCK", 2)
    monkeypatch.setattr(excel_grid, "ROWS_AT_ONCE", 2)
    read = Read(xlsx(rows, at=at))
    assert (read.rows, list(read.records[0])) == (READ, ["item", "units", "price"])
    assert said in read.notes


@pytest.mark.parametrize("total", [("=SUM(B2:B3)", None, 30), "=SUM(B2:B3)", ("=SUBTOTAL(109,Sales[v])", None, 30)])
def test_a_formula_shows_a_total_that_could_pass_for_data(xlsx, total):
    file = xlsx([["name", "v"], ["a", 10], ["b", 20], ["c", total]])
    assert Read(file).values == [10, 20]
    assert len(Read(file, keep_lines="4").values) == 3


def test_a_running_sum_is_data(xlsx):
    rows = [[name, n, (f"=SUM(B2:B{row})", None, total)] for name, n, row, total in [("a", 4, 2, 4), ("b", 9, 3, 13)]]
    assert Read(xlsx([["name", "n", "v"], *rows])).values == [4, 13]


@pytest.mark.parametrize(
    ("cell", "refusal", "cure", "expected"),
    [
        (("=1/0", None, "#DIV/0!"), "B3 holds the error #DIV/0!.*--null", {"null": ["#DIV/0!"]}, [5, None, 8]),
        ("1.500", "B3 has the text 1.500 among numbers.*--decimal", {"decimal": ","}, [5, 1500, 8]),
        ("(7.25)", "B3 has the text", {"decimal": "."}, [5, Decimal("-7.25"), 8]),
        ("=2+2", "B3 has a formula that was never calculated.*--skip-lines 3", {"skip_lines": "3"}, [5, 8]),
        (("=2+2", None, ""), "B3 has a formula that was never calculated", {"keep_lines": "3"}, [5, None, 8]),
        (4111111111111110, "B3 holds 4111111111111110, which Excel may", {"keep_lines": "3"}, [5, 4111111111111110, 8]),
    ],
)
def test_a_cell_that_lost_its_value_is_refused(xlsx, cell, refusal, cure, expected):
    file = xlsx([["name", "v"], ["a", 5], ["b", cell], ["c", 8]])
    with pytest.raises(WorkbookError, match=refusal):
        Read(file)
    assert Read(file, **cure).values == expected


def test_a_date_that_excel_cannot_hold_is_refused(xlsx):
    with pytest.raises(WorkbookError, match="B3 has a date before 1900"):
        Read(xlsx([["name", "v"], ["a", date(1950, 1, 2)], ["b", date(1850, 1, 2)]]))


def test_numbers_do_not_settle_what_the_text_beside_them_means(xlsx):
    file = xlsx([["n", "v"], [1.5, "1.234"], [2.25, "5.678"]])
    with pytest.raises(WorkbookError, match="line 2: '1.234'.*--decimal"):
        Read(file)
    assert Read(file, decimal=",").rows == [(Decimal("1.5"), 1234), (Decimal("2.25"), 5678)]


def test_a_label_merged_over_rows_belongs_to_each(xlsx):
    rows = [["Sales"], ["Region", *HEADER], ["North", *SALES[0]], [None, *SALES[1]], [None, *SALES[2]]]
    read = Read(xlsx(rows, merge=["A1:D1", "A3:A4"]))
    assert read.rows == [("North", *READ[0]), ("North", *READ[1]), (None, *READ[2])]


def test_a_number_merged_over_rows_needs_a_choice(xlsx):
    file = xlsx([["item", "v"], ["a", 25], ["b"], ["c", 7]], merge=["B2:B3"])
    with pytest.raises(WorkbookError, match="25 in cell B2.*--merged"):
        Read(file)
    assert Read(file, merged="each-row").values == [25, 25, 7]
    assert Read(file, merged="first-row").values == [25, None, 7]


def test_a_header_of_two_rows_is_refused_even_over_text(xlsx):
    file = xlsx([["Town", "Name"], [None, "First", "Last"], ["Oslo", "Bo", "Lie"]], merge=["A1:A2", "B1:C1"])
    with pytest.raises(WorkbookError, match="--header-line"):
        Read(file)
    assert Read(file, header_line=2).records == [{"town": "Oslo", "first": "Bo", "last": "Lie"}]


def test_of_several_sheets_none_is_chosen_on_a_guess(xlsx):
    file = xlsx([HEADER, SALES[0]], others=[[HEADER, *SALES[1:]], []])
    with pytest.raises(WorkbookError, match="several sheets.*'Sheet1', 'Sheet2'.*--sheet"):
        Read(file)
    with pytest.raises(WorkbookError, match="no cells in Sheet9"):
        Read(file, sheets=("Sheet9",))
    assert Read(file, sheets=("Sheet2",)).rows == READ[1:]
    assert Read(file, sheets=("Sheet1", "Sheet2")).rows == READ


def test_empty_and_hidden_sheets_are_passed_over(xlsx):
    assert Read(xlsx([], others=[[HEADER, *SALES]])).rows == READ
    read = Read(xlsx([HEADER, *SALES], others=[[["old"], [1]]], hide=True))
    assert read.rows == READ and "not read: Sheet2" in read.notes


def test_a_sheet_that_is_cut_short_is_refused(xlsx, tmp_path):
    with zipfile.ZipFile(xlsx([HEADER, *SALES])) as whole, zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name).partition(b'<row r="4"')[0])
    with pytest.raises(WorkbookError, match="cannot be read"):
        Read(tmp_path / "cut.xlsx")


ROWS = st.tuples(
    st.from_regex(r"0\d{4}", fullmatch=True),
    st.dates(date(1901, 1, 1), date(2100, 1, 1)),
    st.integers(-(10**14), 10**14),
    st.decimals(-(10**9), 10**9, places=2),
)


@settings(max_examples=8)
@given(rows=st.lists(ROWS, min_size=1, max_size=8))
def test_a_random_table_reads_the_same_in_every_format(tmp_path_factory, rows):
    folder, names = tmp_path_factory.mktemp("formats"), ["code", "day", "count", "price"]
    lines = ['{{"code":{},"day":"{}","count":{},"price":{}}}'.format(json.dumps(row[0]), *row[1:]) for row in rows]
    (folder / "a.jsonl").write_text("\n".join(lines), encoding="utf-8")
    pyarrow.parquet.write_table(pa.table(list(zip(*rows, strict=True)), names=names), folder / "a.parquet")
    with xlsxwriter.Workbook(folder / "a.xlsx", {"default_date_format": "mm/dd/yy"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([names, *rows]):
            sheet.write_row(number, 0, row)
    for file in folder.iterdir():
        assert Read(file).rows == rows, file.name
