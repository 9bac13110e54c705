"""What calamine does not tell about a sheet: its number formats and formulas. An .xlsx file is a zip of XML files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from etl_workbook.etl.files.excel_cells import adds_digits

Place = tuple[int, int]  # a cell's row and column, from 0
BUILT_IN_FORMATS = dict.fromkeys(["2", "4", "7", "8", "10", "39", "40", "43", "44"], "0.00")
TOTAL_OF_A_RANGE = re.compile(r"(?:SUM\(|AVERAGE\(|SUBTOTAL\(\d+, ?)\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)")
TOTAL_OF_A_TABLE = re.compile(r"SUBTOTAL\(\d+, ?\w*\[[^\]@#]+\]\)")


@dataclass
class Marks:
    formats: dict[int, dict[int, str]] = field(default_factory=dict)  # by column and row, if they add digits
    totals: set[int] = field(default_factory=set)  # rows in which a formula adds up its own column
    not_calculated: list[Place] = field(default_factory=list)  # formulas that were saved with no result


def read_marks(path: Path, sheet: str) -> Marks:
    marks = Marks()
    with ZipFile(path) as package:
        book, parts = _workbook(package)
        entry = next(entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet)
        part = parts[next(value for name, value in entry.items() if name.endswith("}id"))]
        formats = _formats(package, parts.get("styles"))
        if not formats and not _has_formulas(package, part):
            return marks
        results: dict[Place, str | None] = {}
        for (row, column), cell in _cells(package, part):
            if number_format := formats.get(cell.get("s", "0")):
                marks.formats.setdefault(column, {})[row] = number_format
            if len(cell) and cell[0].tag.endswith("}f"):
                result = cell.findtext("{*}v")
                results[row, column] = result if result or cell.get("t") == "str" else None
                if _is_total(cell[0].text or "", column):
                    marks.totals.add(row)
    # A program that writes formulas cannot calculate them. It leaves no result, or 0 and a request to calculate.
    asks = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
    no_result = (None, "0", "") if asks and set(results.values()) <= {None, "0", ""} else (None,)
    marks.not_calculated = [place for place, result in results.items() if result in no_result]
    return marks


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def _column(name: str) -> int:
    number = 0
    for letter in name.rstrip("0123456789"):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _is_total(formula: str, column: int) -> bool:
    if match := TOTAL_OF_A_RANGE.fullmatch(formula):
        return _column(match[1]) == column
    return TOTAL_OF_A_TABLE.fullmatch(formula) is not None


def _workbook(package: ZipFile) -> tuple[ElementTree.Element, dict[str, str]]:
    """The list of sheets, and the names of the zip's files by their id and by their kind."""
    parts = {}
    for link in ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels")):
        target = link.attrib["Target"]
        name = target[1:] if target.startswith("/") else f"xl/{target}"
        parts[link.attrib["Id"]] = parts[link.attrib["Type"].rpartition("/")[2]] = name
    return ElementTree.fromstring(package.read("xl/workbook.xml")), parts


def _formats(package: ZipFile, part: str | None) -> dict[str, str]:
    """The number formats that add digits, by the number of their style."""
    if part not in package.namelist():
        return {}
    styles = ElementTree.fromstring(package.read(str(part)))
    own = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
    used = [(BUILT_IN_FORMATS | own).get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*")]
    return {str(number): code for number, code in enumerate(used) if adds_digits(code)}


def _has_formulas(package: ZipFile, part: str) -> bool:
    """A quick look, which spares a plain export the slow one."""
    with package.open(part) as file:
        text = b""
        while more := file.read(2**20):
            text = text[-3:] + more
            if b"</f>" in text or b":f>" in text:
                return True
    return False


def _cells(package: ZipFile, part: str) -> Iterator[tuple[Place, ElementTree.Element]]:
    """A row or cell that does not say where it is follows the one before."""
    row = -1
    with package.open(part) as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag.endswith("}row"):
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
                    yield (row, column), cell
                element.clear()
