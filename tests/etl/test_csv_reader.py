import csv
import io
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etl_workbook.etl.csv import CsvError, CsvOptions
from etl_workbook.etl.csv import rows as csv_rows
from etl_workbook.etl.csv.layout import find_layout
from etl_workbook.etl.csv.reader import CsvFile

CLEAN = 'id,full_name,price\n1,Ana,1.5\n2,"Lee, Bo",20.25\n3,Cy,-3.75\n'
ROWS = {"id": [1, 2, 3], "full_name": ["Ana", "Lee, Bo", "Cy"], "price": [1.5, 20.25, -3.75]}


@pytest.fixture
def read(tmp_path):
    def read(content, options=None, **arguments):
        path = tmp_path / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        file = CsvFile(path, options, **arguments)
        columns, read.rejected = {}, []
        for batch in file.batches():
            read.rejected += batch.rejected
            for name, values in batch.rows.to_pydict().items():
                columns.setdefault(name, []).extend(values)
        read.notes = " ".join(file.notes())
        return columns

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(csv_rows, "BLOCK_CHARACTERS", 200)


def numbers(text):
    return [Decimal(number) for number in text.split()]


def column(values, separator=";"):
    return f"id{separator}v\n" + "".join(f"{n}{separator}{value}\n" for n, value in enumerate(values))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 2).rstrip(),
        CLEAN.replace("\n", "\n\n  \n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("5\n", "5,\n"),
        CLEAN.replace("price", "price,"),
        CLEAN.replace("id,full_name,price", '"ID", Full Name ,Price (€)'),
        CLEAN.replace("\n3", "\nid,full_name,price\n3"),
        "Sales\n" + CLEAN,
        "Sales,,\n,,\n" + CLEAN,
        "Exported,2026-01-01\nBy,Ana\n\n" + CLEAN,
        "# Exported on Monday, by Ana\n" + CLEAN.replace("\n", ",\n"),
        'id, full_name, price\n1, Ana, 1.5\n2, "Lee, Bo", 20.25\n3, Cy, -3.75\n',
        "sep=;\nid;full_name;price\n1;Ana;1,5\n2;Lee, Bo;20,25\n3;Cy;-3,75\n",
        "id\tfull_name\tprice\n1\tAna\t1.5\n2\tLee, Bo\t20.25\n3\tCy\t-3.75\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    assert read(content) == ROWS
    assert read.rejected == []


@pytest.mark.parametrize("place", [0, 150, 299])
@pytest.mark.parametrize(
    "odd", ["06823", "+15550100", "NA", "1e5", "12E3", "10  ", "0x1F", "NaN", "1_000", "1.0e999", "1.0e-999", "9" * 50]
)
def test_one_odd_value_anywhere_keeps_the_column_as_written(read, small_blocks, odd, place):
    values = [str(n) for n in range(300)]
    values[place] = odd
    assert read(column(values))["v"] == values
    assert f"line {place + 2} has {odd!r}" in read.notes


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["9007199254740993", ""], [2**53 + 1, None]),
        (["12345678901234567890", "1"], [Decimal("12345678901234567890"), Decimal(1)]),
        (["0.5", "9007199254740993"], [Decimal("0.5"), Decimal(2**53 + 1)]),
        (["0.5", "0.12345678901234567890123"], [Decimal("0.5"), Decimal("0.12345678901234567890123")]),
        (["0.30000000000000004", "1e-05"], numbers("0.30000000000000004 0.00001")),
        (["1.234,5", "7"], numbers("1234.5 7")),
        (["1,234.5", "2,000"], numbers("1234.5 2000")),
        (["1\u00a0234,5"], numbers("1234.5")),
        (["1,234", "0,5"], numbers("1.234 0.5")),
        (["1.1", "1.10", ".30", "-.5"], numbers("1.1 1.10 0.30 -0.5")),
        (["+50,00", "-3,10", "\u22124", "7,25-", "(1.200,00)"], numbers("50.00 -3.10 -4 -7.25 -1200.00")),
        (["+5", "-3"], [5, -3]),
        (["$12.50", "-$3", "$-4.00", " $ (1,200.10)"], numbers("12.50 -3 -4.00 -1200.10")),
        (["1 234,50 €", "-3,00\u00a0€"], numbers("1234.50 -3.00")),
        (["CHF 1'234.50", "CHF 3.00"], numbers("1234.50 3.00")),
        (["₹1,23,456.00", "₹5"], numbers("123456.00 5")),
        *(
            (values, values)
            for values in [
                ["$5.00", "€5.00"],
                ["$5.00", "5.00"],
                ["US$5.00", "A$5.00"],
                ["+44", "+1"],
                ["+1.5550100", "+49.301234"],
                ["(1)", "(2)"],
                ["123 456", "234 567"],
                ["5%", "7.5%"],
                ["1.2.3", "1.10"],
                ["01.10", "02.20"],
            ]
        ),
        (["03.04.2026", "05.06.2026"], [date(2026, 4, 3), date(2026, 6, 5)]),
        (["03.04.2026", "03.25.2026"], [date(2026, 3, 4), date(2026, 3, 25)]),
        (["10/10/2026"], [date(2026, 10, 10)]),
        (["TRUE", "false"], [True, False]),
        (["03/04/2026", "25/04/2026"], [date(2026, 4, 3), date(2026, 4, 25)]),
        (["3/4/2026 12:05 AM", "4/25/2026 1:00 PM"], [datetime(2026, 3, 4, 0, 5), datetime(2026, 4, 25, 13)]),
        (["4 Mar 2026", "March 5, 2026", "2026/3/6"], [date(2026, 3, day) for day in (4, 5, 6)]),
        (["2026-03-04T10:00:00+07:00", "2026-03-04 03:00:00 UTC"], [datetime(2026, 3, 4, 3, tzinfo=UTC)] * 2),
        (["1001-1-1", "4711-2-10"], ["1001-1-1", "4711-2-10"]),
        (["2026-02-28", "2026-02-30"], ["2026-02-28", "2026-02-30"]),
        (["2026-03-04 10:00:00.123456789"], ["2026-03-04 10:00:00.123456789"]),
        (['5" nail', '"a ""b""\r\nc"'], ['5" nail', 'a "b"\r\nc']),
    ],
)
def test_values_and_their_types(read, values, expected):
    found = read(column(values))["v"]
    assert [(type(value), str(value)) for value in found] == [(type(value), str(value)) for value in expected]


def test_a_type_chosen_late_is_checked_against_the_start(read, small_blocks):
    values = ["9007199254740993", *["1"] * 200, "0.5"]
    assert read(column(values))["v"] == [Decimal(value) for value in values]


@pytest.mark.parametrize(
    ("value", "option", "expected"),
    [
        ("03/04/2026", {"dates": "day-first"}, date(2026, 4, 3)),
        ("03-04-2026", {"dates": "month-first"}, date(2026, 3, 4)),
        ("1.234", {"decimal": "."}, Decimal("1.234")),
        ("1.234", {"decimal": ","}, 1234),
        ("1,234", {"decimal": "."}, 1234),
        ("101,102,103", {"decimal": ","}, "101,102,103"),
    ],
)
def test_an_ambiguous_value_is_named_with_the_option_that_settles_it(read, value, option, expected):
    with pytest.raises(CsvError, match=f"line 3: '{value}' in column v .* --{next(iter(option))}"):
        read(column(["", value]))
    assert read(column(["", value]), CsvOptions(**option))["v"] == [None, expected]
    assert read(column(["", value]), text=["V"])["v"] == [None, value]


@pytest.mark.parametrize("existing", [None, {"v": "integer"}])
@pytest.mark.parametrize(("value", "mark"), [("1\u00a0500", None), ("1,500", "."), ("1.500", ",")])
def test_whole_numbers_stay_whole_with_marks_between_thousands(read, value, mark, existing):
    values = read(column(["3", value]), CsvOptions(decimal=mark), existing=existing)["v"]
    assert [(number, type(number)) for number in values] == [(3, int), (1500, int)]


@pytest.mark.parametrize("kind", ["integer", "numeric"])
def test_the_tables_type_does_not_settle_a_mark(read, kind):
    with pytest.raises(CsvError, match="'1.500' in column v .*--decimal"):
        read(column(["3", "1.500"]), existing={"v": kind})


def test_the_rest_of_the_file_can_settle_a_column(read):
    assert read("a;b\n1,234;0,5\n")["a"] == numbers("1.234")
    assert read("a,b\n1.234,x\n")["a"] == numbers("1.234")
    assert read("a,b\n03/04/2026,04/25/2026\n")["a"] == [date(2026, 3, 4)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,x\n2,José\n".encode("cp1252"), "near .*Jos.*--encoding"),
        (CLEAN.encode("utf-16"), "--encoding.*utf-16"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16"),
        ("\n", "is empty"),
        ("1,Ana\n2,Bo\n", "line 1: '1' looks like data.*--header-line"),
        ('a,b\n1,"open\n2,x\n3,y\n', "line 2: a quote"),
        ('a,b\n1,x\n2,"Big" Joe\n', "line 3: a quote"),
        ("a,b\nx,y,z\nx,y,z\nx,y,z\n", "line 1 has 2 names, but most rows have 3"),
        (CLEAN + "West Total,,7\n", "line 5: 'West Total, 7' looks like a row of totals"),
        (CLEAN + "Total,,18\n,,\nSource: the shop,,\n", "line 7: 'Source: the shop' looks like"),
        (CLEAN + ",,18\n", "line 5: '18' looks like a row of totals\nPass --skip-lines 5 "),
        (CLEAN + "price,full_name,id\n9.5,Di,4\n", "line 5 is the header again, in another order"),
        ("name,\nAna,\nBo,call back\nCy,\n", "may be line 1 or line 3.*--header-line"),
        ("name\nLee, Bo\nKim, Jo\n", "may be line 1 or line 2.*--separator"),
        ("Preis\n1,5\n2,5\n", "may be line 1 or line 2.*--separator"),
        ('a,b\n1,"1,2"\n2,"1,10"\n', "'1,2' in column b .*--decimal"),
        ('a,b\n1.234,"1.000,50"\n', "'1.234' in column a .*--decimal"),
        (CLEAN.replace("\n", "\n,,EUR\n", 1), "line 2: 'EUR' looks like a second header or a row of units"),
    ],
)
def test_a_file_that_cannot_be_read_safely_is_refused(read, content, message):
    with pytest.raises(CsvError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "1,Ana\n2,Bo\n",
        "\ufeffParis,France\nLyon,France\n",
        "Ana,1990\nBo,1985\n",
        "Ana,ana@example.com\nBo,bo@example.com\n",
        "A-1001,Ana\nA-1002,Bo\n",
        "Ana,$5.00\nBo,$17.50\n",
        "Ana,4 Mar 2026\nBo,5 Apr 2026\n",
    ],
)
def test_a_first_line_of_data_is_not_taken_for_names(read, content):
    with pytest.raises(CsvError, match="line 1: .* looks like data.*--no-header"):
        read(content)
    columns = read(content, CsvOptions(no_header=True))
    assert list(columns) == ["column_1", "column_2"]
    assert list(map(str, columns["column_1"])) == [line.split(",")[0] for line in content.strip("\ufeff").splitlines()]


def test_a_header_that_nothing_confirms_is_pointed_out(read):
    read("Ana,Rome\nBo,Oslo\n")
    assert "ana (text), rome (text)" in read.notes and "--no-header" in read.notes
    read(CLEAN)
    assert "--no-header" not in read.notes


@pytest.mark.parametrize(
    "content",
    [
        "Staff,\nname,city\nAna,Rome\nBo,Oslo\n",
        "Staff\n\nname,city\nAna,Rome\nBo,Oslo\n",
        "\ufeffname,city\nAna,Rome\n\ufeffname,city\nBo,Oslo\n",
        ",city,team\r\r\nAna,Rome,x\r\r\nBo,Oslo,y\r\r\n",
    ],
)
def test_a_table_of_nothing_but_text_keeps_every_row(read, content):
    assert read(content)["city"] == ["Rome", "Oslo"]


@pytest.mark.parametrize("last", ["Total Recall,x,1990", "Cy,Total,30", "Cy,x,30", ",,31"])
def test_a_last_row_that_only_resembles_totals_is_data(read, last):
    assert len(read(f"a,b,n\nAna,x,10\nBo,x,20\n{last}\n")["n"]) == 3


def test_a_total_with_no_label_is_found_across_blocks(read, small_blocks):
    with pytest.raises(CsvError, match="line 302: '30' looks like a row of totals"):
        read(column(["0,1"] * 300) + ";30\n")


def test_a_key_that_a_spreadsheet_rounded_is_refused(read):
    content = column(["17", "1,23457E+15", "1,23457E+15"])
    with pytest.raises(CsvError, match=r"line 3: the key '1,23457E\+15' was rounded.*--text v"):
        read(content, key=["v"])
    assert len(read(content, key=["v"], text=["v"])["v"]) == 3


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(read, encoding):
    assert read("a,b\n1,José\n".encode(encoding), CsvOptions(encoding=encoding))["b"] == ["José"]


def test_only_an_empty_cell_is_missing_unless_told(read):
    assert read("code,name\nNA,Namibia\n,Nowhere\n")["code"] == ["NA", None]
    assert read(column(["1", "NA"]), null=["NA"])["v"] == [1, None]


def test_ragged_rows_are_set_aside_with_their_lines(read, small_blocks):
    content = "a,b\n" + '1,"two\nlines"\n' * 100 + "short\n" + "2,x\n" * 100 + "3,x,long\n"
    assert len(read(content)["a"]) == 200
    assert [record.original for record in read.rejected] == ['["short"]', '["3", "x", "long"]']
    assert [record.reason[-9:] for record in read.rejected] == ["line 202)", "line 303)"]


def test_an_unquoted_separator_does_not_shift_values_into_an_empty_last_column(read):
    assert read("id,name,note\n1,Ana,\n2,Lee, Bo,\n3,Cy,\n")["name"] == ["Ana", "Cy"]
    assert len(read.rejected) == 1


def test_what_became_of_a_currency_sign_is_said(read):
    assert read(column(["$5.00", "€7.25"]))["v"] == ["$5.00", "€7.25"]
    assert "Column v is text, because line 2 has '$5.00'" in read.notes
    read(column(["$5.00", "$7.25"]))
    assert "The amounts in v are in $." in read.notes


def test_a_second_currency_is_found_across_blocks(read, small_blocks):
    values = ["$5.00"] * 100 + ["£5.00"] * 100
    assert read(column(values))["v"] == values


def test_column_names(read):
    header = ",Share (%),Share ($),xmin,Größe," + "Why " * 30
    names = ["column_1", "Share (%)", "Share ($)", "xmin_", "größe", ("why_" * 30)[:63]]
    assert list(read(header + "\n1,2,3,4,5,6\n")) == names
    assert list(read("a,a,a_2,a\n1,2,3,4\n")) == ["a", "a_3", "a_2", "a_4"]
    assert list(read(f"{'q' * 70}a,{'q' * 70}b\n1,2\n")) == ["q" * 63, "q" * 61 + "_2"]


def test_keys_that_would_merge_as_numbers_stay_text(read):
    assert read(column(["1.1", "1.10"]), key=["v"])["v"] == ["1.1", "1.10"]


def test_a_column_that_starts_empty_has_one_type_throughout(tmp_path, small_blocks):
    (tmp_path / "file.csv").write_text(column([""] * 200 + ["1"]), encoding="utf-8")
    assert {str(batch.rows["v"].type) for batch in CsvFile(tmp_path / "file.csv").batches()} == {"int64"}


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(*[st.text(alphabet='ab1 ,;\t"\r\né\0\ufeff', max_size=5)] * 2), max_size=12),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.sampled_from([1, 20, 1000]),
)
def test_any_text_reads_back_wherever_the_blocks_end(tmp_path_factory, rows, separator, quoting, block):
    rows = [[first, f"row{n}", last] for n, (first, last) in enumerate(rows)]
    content = io.StringIO()
    csv.writer(content, delimiter=separator, quoting=quoting).writerows([["first", "n", "last"], *rows])
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content.getvalue().encode("utf-8"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csv_rows, "BLOCK_CHARACTERS", block)
        blocks = list(csv_rows.read_blocks(find_layout(path, CsvOptions(separator=separator, keep_lines="1-"))))
    found = [[cell.as_py() or "" for cell in row] for block in blocks for row in zip(*block.columns, strict=True)]
    assert found == rows
