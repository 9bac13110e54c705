"""Where a load's rows are copied to: the table itself when that is safe, and otherwise the temporary table `stage`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.batch import Batch
from etl_workbook.etl.columns import NUMBERS, has_values, postgres_type
from etl_workbook.etl.database import MOST_COLUMNS, quote
from etl_workbook.etl.fitting import RAW_NUMERIC, for_copy, sent_as
from etl_workbook.etl.numeric import NUMERIC
from etl_workbook.etl.table import Table, add_columns

# A column that is added once records turn out uneven. It has a digit for each of the others: 1 if the record gave it.
GIVEN = "etl: fields given"


class Inbox:
    def __init__(self, table: Table, key: Sequence[str], only_adds: bool) -> None:
        self.table, self.database, self.key = table, table.database, key
        # Filling the table directly, and building a new one's key afterwards, is much quicker than staging.
        takes_copy = not table.defaults and all(sent_as(kind) == kind for kind in table.columns.values())
        self.staged = not (table.is_new or (only_adds and takes_copy))
        stage = self.database.scratch_schema, self.database.scratch_name("stage")
        self.schema, self.name = stage if self.staged else (table.schema, table.name)
        self.sql = quote(self.schema, self.name)
        self.columns: dict[str, str] = {}  # every column that the data has shown, and its type
        self.filled: set[str] = set()  # those that held a value
        self.uneven: set[str] = set()  # those that some record left out
        self._typed: set[str] = set(table.columns)  # those whose type is more than a guess
        self._has_raw_numeric = False

    def open(self) -> None:
        if self.staged:
            self.database.create_scratch("stage", "()")
        elif self.table.is_new:
            self.table.create()

    def fit_numerics(self, rows: pa.Table) -> dict[str, pa.ChunkedArray]:
        """The slowest part of `send`, which can be done while the batch before is still being stored."""
        names = [name for name in rows.column_names if self.columns.get(name) == "numeric"]
        return {name: for_copy(name, rows[name], "numeric") for name in names if rows[name].type == NUMERIC}

    def send(self, batch: Batch, numerics: dict[str, pa.ChunkedArray]) -> None:
        rows, earlier = batch.rows, list(self.columns)
        self._make_room(rows)
        self.filled.update(name for name in rows.column_names if rows[name].null_count < rows.num_rows)
        fitted = {name: column for name, column in numerics.items() if self.columns[name] == "numeric"}
        fitted |= {
            name: for_copy(name, rows[name], self.columns[name]) for name in rows.column_names if name not in fitted
        }
        if self.staged or self.key:  # otherwise an absent field has no value to keep
            fitted |= self._given(batch, earlier)
        self.database.copy(pa.table(fitted), self.schema, self.name)

    def close(self) -> None:
        """Give each column its true type."""
        changes = [
            f"ALTER {quote(name)} TYPE {kind} USING {quote(name)}::{kind}"
            for name, kind in self.columns.items()
            if sent_as(kind) != kind
        ]
        if changes:
            self.database.execute(f"ALTER TABLE {self.sql} {', '.join(changes)}")
        if self._has_raw_numeric:
            self.database.execute(f"DROP DOMAIN {self.database.scratch(RAW_NUMERIC)}")

    def gave(self, name: str, row: str = "s") -> str:
        """SQL for whether the record behind a row gave this field, even as None."""
        if name not in self.uneven:
            return "true"
        return f"substr({row}.{quote(GIVEN)}, {self.place(name)}, 1) = '1'"

    def place(self, name: str) -> int:
        return list(self.columns).index(name) + 1

    def _given(self, batch: Batch, earlier: list[str]) -> dict[str, pa.Array]:
        shown = set(batch.rows.column_names)
        uneven = set(batch.absent) | (shown ^ set(earlier) if earlier else set())
        if uneven and not self.uneven:  # the rows so far gave all the columns so far
            self.database.execute(f"ALTER TABLE {self.sql} ADD {quote(GIVEN)} text DEFAULT '{'1' * len(earlier)}'")
        self.uneven |= uneven
        if not self.uneven:
            return {}
        digits = np.full((batch.rows.num_rows, len(self.columns)), b"0")
        for place, name in enumerate(self.columns):
            if name in shown:
                digits[~batch.absent[name] if name in batch.absent else slice(None), place] = b"1"
        return {GIVEN: pa.array(digits.view(f"S{len(self.columns)}").ravel(), pa.binary())}

    def _make_room(self, rows: pa.Table) -> None:
        if (count := len({*self.table.columns, *self.columns, *rows.column_names})) > MOST_COLUMNS:
            raise WorkbookError(
                f"{self.table.full_name} would have {count:,} columns, and PostgreSQL allows {MOST_COLUMNS:,}. "
                "Load fewer columns, or put the rest into one column as a dict."
            )
        new = {}
        for name, column in zip(rows.column_names, rows.columns, strict=True):
            kind = self.table.columns.get(name) or postgres_type(name, column.type)
            if name not in self.columns:
                self.columns[name] = kind
                if self.staged or name not in self.table.columns:
                    new[name] = self._sent_as(kind)
            elif kind != self.columns[name] and has_values(column):
                self._widen(name, kind)
            if has_values(column):
                self._typed.add(name)
        add_columns(self.database, self.sql, new, self.key)

    def _widen(self, name: str, kind: str) -> None:
        """A column that this load made gets the type that it would have had if the rows had all come at once."""
        old, column = self.columns[name], quote(name)
        are_numbers = old in NUMBERS and kind in NUMBERS
        if name in self._typed and kind != "jsonb" and not (are_numbers and NUMBERS.index(kind) > NUMBERS.index(old)):
            return
        too_long_for_a_float = f"SELECT bool_or({column} NOT BETWEEN {-(2**53)} AND {2**53}) FROM {self.sql}"
        if (old, kind) == ("bigint", "double precision") and self.database.value(too_long_for_a_float):
            kind = "numeric"
        wider = self._sent_as(kind)
        value = f"to_jsonb({column})" if kind == "jsonb" else f"{column}::text::{wider}"
        self.database.execute(f"ALTER TABLE {self.sql} ALTER {column} TYPE {wider} USING {value}")
        self.columns[name] = kind

    def _sent_as(self, kind: str) -> str:
        if sent_as(kind) != RAW_NUMERIC:
            return sent_as(kind)
        if not self._has_raw_numeric:
            self.database.execute(f"CREATE DOMAIN {self.database.scratch(RAW_NUMERIC)} AS numeric")
            self._has_raw_numeric = True
        return self.database.scratch(RAW_NUMERIC)
