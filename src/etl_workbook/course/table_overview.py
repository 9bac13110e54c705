"""A database's tables, columns, keys and row counts at a glance."""

import html

import psycopg2
from IPython.display import display
from psycopg2 import sql
from psycopg2.extensions import cursor as Cursor

from etl_workbook import postgres
from etl_workbook.course import showing

TABLES = """
    SELECT c.oid, n.nspname, c.relname, c.relkind
    FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm') AND NOT c.relispartition
      AND n.nspname <> 'information_schema' AND NOT starts_with(n.nspname, 'pg_')
    ORDER BY n.nspname, c.relname
"""
COLUMNS = """
    SELECT attname, format_type(atttypid, atttypmod), attnotnull, ARRAY(
        SELECT CASE contype WHEN 'p' THEN 'primary key' WHEN 'f' THEN '→ ' || confrelid::regclass
               ELSE CASE WHEN cardinality(conkey) = 1 THEN 'unique' ELSE 'part of a unique key' END END
        FROM pg_constraint WHERE conrelid = attrelid AND attnum = ANY(conkey) AND contype IN ('p', 'f', 'u')
        ORDER BY contype <> 'p', 1
    )
    FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
SHORT_TYPES = {"timestamp with time zone": "timestamptz", "timestamp without time zone": "timestamp"}
CARD = "border: 1px solid #8886; border-radius: 6px; padding: 8px 12px; max-width: 100%; overflow-x: auto"


def table_names(database_url: str) -> set[str]:
    with postgres.connect(database_url) as cursor:
        cursor.execute(TABLES)
        return {f"{schema}.{name}" for _, schema, name, _ in cursor.fetchall()}


def show_tables(database_url: str, wanted: tuple[str, ...]) -> None:
    cards, lines = [], []
    with postgres.connect(database_url) as cursor:
        cursor.execute(TABLES)
        for oid, schema, name, kind in cursor.fetchall():
            if wanted and not {schema, name, f"{schema}.{name}"} & set(wanted):
                continue
            title = name if schema == "public" else f"{schema}.{name}"
            size = "view" if kind == "v" else _count_rows(cursor, schema, name)
            columns = _columns(cursor, oid)
            cards.append(_card(title, size, columns))
            lines += [f"{title} ({size})", *("  " + "  ".join(column).rstrip() for column in columns)]
    if not cards:
        print(f"There is no table or schema called {' or '.join(wanted)}." if wanted else "There are no tables yet.")
        return
    layout = "display: flex; flex-wrap: wrap; gap: 8px; align-items: flex-start"
    page = f'<div class="{showing.NOT_MATHS}" style="{layout}">{"".join(cards)}</div>'
    display({"text/html": page, "text/plain": "\n".join(lines)}, raw=True)


def _count_rows(cursor: Cursor, schema: str, name: str) -> str:
    count = sql.SQL("SET LOCAL lock_timeout = '1s'; SELECT count(*) FROM {}").format(sql.Identifier(schema, name))
    try:
        cursor.execute(count)
    except psycopg2.Error as error:
        return "locked by an open transaction" if error.pgcode == "55P03" else "cannot be read"
    return showing.count(cursor.fetchall()[0][0], "row")


def _columns(cursor: Cursor, table: int) -> list[tuple[str, str, str]]:
    cursor.execute(COLUMNS, [table])
    return [
        (name, SHORT_TYPES.get(kind, kind), ", ".join(keys + ["not null"] * (required and "primary key" not in keys)))
        for name, kind, required, keys in cursor.fetchall()
    ]


def _card(title: str, size: str, columns: list[tuple[str, str, str]]) -> str:
    grid = "display: grid; grid-template-columns: repeat(3, auto); gap: 0 14px; margin-top: 4px; white-space: nowrap"
    cells = "".join(
        f'<span>{name}</span><span style="opacity: 0.75">{kind}</span><em>{rules}</em>'
        for name, kind, rules in (map(html.escape, column) for column in columns)
    )
    return f'<div style="{CARD}"><strong>{html.escape(title)}</strong> · {size}<div style="{grid}">{cells}</div></div>'
