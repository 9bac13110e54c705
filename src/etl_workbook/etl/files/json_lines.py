"""A JSON Lines file: one object on each line. Python's `json` reads it, since Arrow's reader rounds numbers."""

import json
import pickle
import re
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from etl_workbook.etl.batch import Rejected, reject
from etl_workbook.etl.columns import JSON, as_json
from etl_workbook.etl.csv import CsvError, CsvOptions, Row
from etl_workbook.etl.csv.layout import MAX_COLUMNS, of_records, open_text, read_lines
from etl_workbook.etl.csv.rows import Block, drop_lines
from etl_workbook.etl.csv.typed import TypedFile
from etl_workbook.etl.csv.types import Stored
from etl_workbook.etl.values import DEEPEST, WrittenFloat, read_float, write_json

BLOCK_CHARACTERS = 2_000_000
NESTED, FRACTIONS = {dict, list}, {float, WrittenFloat}
AROUND_A_RECORD = " \t\ufeff\x1e"  # files joined end to end have a byte-order mark at the start of each


class JsonLinesFile(TypedFile):
    """The names of the columns are not known until the last line, so the blocks wait in a temporary file."""

    def __init__(self, path: Path, options: CsvOptions, **columns: Any) -> None:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        self._kinds: dict[str, set[type]] = {}  # of each field's values
        self._respelt: dict[str, str] = {}
        while not self._parse(path, options):
            pass
        if not self._kinds:  # with no records, there are no names to check
            columns = {}
        stored = {place: _stored_as(kinds) for place, kinds in enumerate(self._kinds.values())}
        super().__init__(of_records(path, options, list(self._kinds)), stored=stored, **columns)

    def _parse(self, path: Path, options: CsvOptions) -> bool:
        """Fill the spool. False if a later line showed that the earlier ones must be read in another way."""
        self._spool.seek(0)
        self._spool.truncate()
        is_settled, together = True, set[str]()
        for records, lines, bad in _records(path, options.encoding):
            if self._respelt:
                records = [{self._respelt.get(name, name): record[name] for name in record} for record in records]
            shapes = dict.fromkeys(map(tuple, records))
            columns, absent = {}, {}
            for name in dict.fromkeys(name for shape in shapes for name in shape):
                values = [record.get(name) for record in records]
                before = self._kinds.get(name, set())
                kinds = self._kinds[name] = before | set(map(type, values)) - {type(None)}
                _check_width(path, len(self._kinds))
                is_settled &= not (before and not before & NESTED and kinds & NESTED)
                columns[name] = as_json(values) if kinds & NESTED else _as_text(values, kinds)
                if not all(name in shape for shape in shapes):
                    absent[name] = np.array([name not in record for record in records])
            if len(set(map(_bare, self._kinds))) < len(self._kinds):
                together.update(bare for shape in shapes for bare, n in Counter(map(_bare, shape)).items() if n > 1)
            pickle.dump((columns, np.array(lines, dtype=np.int64), bad, absent), self._spool, protocol=5)
        # orderId on some lines and order_id on others are one field, unless a line has both.
        firsts = {_bare(name): name for name in reversed(self._kinds) if _bare(name) not in together}
        if twins := {name: first for name in self._kinds if (first := firsts.get(_bare(name), name)) != name}:
            self._respelt, self._kinds = twins, {}
        return is_settled and not twins

    def _blocks(self) -> Iterator[Block]:
        end = self._spool.seek(0, 2)
        self._spool.seek(0)
        while self._spool.tell() < end:
            given, lines, bad, gaps = pickle.load(self._spool)
            columns, absent = [], {}
            for place, (field, name) in enumerate(zip(self._kinds, self._names, strict=True)):
                values = given.get(field, pa.nulls(len(lines), pa.string()))
                is_text = name in self._text or self._existing.get(name, "").startswith(("text", "character"))
                columns.append(values.storage if is_text and values.type == JSON else values)
                if field in gaps or field not in given:
                    absent[place] = gaps.get(field, np.ones(len(lines), dtype=bool))
            yield drop_lines(Block(columns, lines, bad, absent=absent), (), self.layout.options.skip_lines)

    def _reject(self, line: int, cells: list[str]) -> Rejected:
        text, problem = cells
        return reject(text, f"the line is not one JSON object that can be stored (got {problem} on line {line})")


def _records(path: Path, encoding: str) -> Iterator[tuple[list[dict], list[int], list[Row]]]:
    """Blocks of records, with their lines, and the lines that hold no record."""
    decode = json.JSONDecoder(parse_float=_number, parse_constant=_constant, object_pairs_hook=_object).decode
    line, is_first = 0, True
    with open_text(path, encoding) as file:
        while block := read_lines(file, BLOCK_CHARACTERS):
            records, lines, bad = [], [], []
            for text in block.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n"):
                line += 1
                if not (text := text.strip(AROUND_A_RECORD)):
                    continue
                if is_first and (text == "{" or text.startswith("[")):
                    raise CsvError(
                        f"{path}, line {line} is not a whole object. JSON Lines has one {{...}} on each line."
                    )
                is_first = False
                try:
                    if type(record := decode(text)) is not dict:
                        raise ValueError("another kind of value")
                    if "\\ud" in text or "\\uD" in text or text.count("{") + text.count("[") > DEEPEST:
                        write_json(record).encode("utf-8")  # fails for half a character, or too many levels
                except (ValueError, RecursionError) as error:
                    bad.append((line, [text, repr(getattr(error, "msg", str(error)))]))
                    continue
                if record:
                    records.append(record)
                    lines.append(line)
            yield records, lines, bad


def _object(pairs: list[tuple[str, Any]]) -> dict:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError(f"two fields called {Counter(name for name, _ in pairs).most_common(1)[0][0]}")
    return fields


def _number(text: str) -> float:
    number = read_float(text)
    if type(number) is WrittenFloat and abs(Decimal(text).adjusted()) > 307:
        raise ValueError("a number that is too large or too small")
    return number


def _constant(word: str) -> None:
    """Python writes NaN for a missing number."""
    if word != "NaN":
        raise ValueError("an infinite number")


def _as_text(values: list, kinds: set[type]) -> pa.Array:
    if kinds <= {str}:
        return pa.array(values, pa.string())
    if kinds in ({bool}, {int}):
        with suppress(OverflowError):  # Arrow is quicker, but holds only 64 bits
            return pa.array(values, pa.bool_() if bool in kinds else pa.int64()).cast(pa.string())
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def _text(value: object) -> str:
    text = str(value)
    if isinstance(value, float):
        return format(Decimal(text), "f") if "e" in text or "E" in text else text
    return text.lower() if type(value) is bool else text


def _bare(name: str) -> str:
    return re.sub(r"(?<=[^\W\d_])[\s_-]+", "", name.strip()).casefold() if len(name) > 1 else name


def _check_width(path: Path, count: int) -> None:
    if count > MAX_COLUMNS:
        raise CsvError(f"{path} has over {MAX_COLUMNS:,} different fields, which is more than a table can have.")


def _stored_as(kinds: set[type]) -> Stored:
    if kinds <= {str}:
        return "strings"
    return "fractions" if kinds & FRACTIONS else "numbers"
