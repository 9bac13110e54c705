"""Small ways to damage SQL."""

import re
from collections.abc import Iterator

from etl_workbook.publishing.mutants.edits import Edit, swaps

STATEMENT = re.compile(
    r"[\s(]*(SELECT\s|WITH\s.*\bAS\s*\(|INSERT\s+INTO|UPDATE\s.*\bSET\b|DELETE\s+FROM|MERGE\s+INTO|TRUNCATE\s"
    r"|(CREATE|DROP|ALTER)\s[A-Z\s]*(TABLE|VIEW|INDEX|SCHEMA|ROLE)|COPY\s.*\b(STDIN|STDOUT)|GRANT\s|REVOKE\s)",
    re.IGNORECASE | re.DOTALL,
)
COMMENT = re.compile(r"('[^']*')|--[^\n]*|/\*.*?\*/", re.DOTALL)
# Text, quoted names, and the places of parameters, in none of which a word is SQL's own.
OPAQUE = re.compile(r"""'[^']*'|"[^"\n]*"|\{\{.*?\}\}|\{[^{}]*\}|%\(\w+\)s|%s|(?<!:):\w+""")
FUNCTIONS = swaps(
    "min = max, sum > max, avg > max, round > floor, floor > round, ceil > round, trunc > round, lower = upper, "
    "lag = lead, row_number > rank, rank = dense_rank, greatest = least, bool_and = bool_or, "
    "first_value = last_value, trim > ltrim, btrim > ltrim"
)
REWRITES = {
    r"\bIS DISTINCT FROM\b": ["<>"],
    r"\bIS NOT DISTINCT FROM\b": ["="],
    r"<>|!=": ["IS DISTINCT FROM", "<", ">"],
    r"<=": ["<"],
    r">=": [">"],
    r"<(?![=>@])": ["<="],
    r"(?<![-<>=@#])>(?![=>])": [">="],
    r"\bIS NULL\b": ["IS NOT NULL"],
    r"\bIS NOT NULL\b": ["IS NULL"],
    r"(?<!IS )\bNOT NULL\b": [""],
    r"(?<!IF )\bNOT (?=IN\b|EXISTS\b|LIKE\b|\()": [""],
    r"\b(LEFT|RIGHT) (OUTER )?JOIN\b": ["JOIN"],
    r"\bFULL (OUTER )?JOIN\b": ["LEFT JOIN"],
    r"\bINNER JOIN\b|(?<!LEFT )(?<!RIGHT )(?<!FULL )(?<!OUTER )(?<!INNER )(?<!CROSS )\bJOIN\b": ["LEFT JOIN"],
    r"\bUNION ALL\b": ["UNION"],
    r"\bUNION\b(?! ALL)": ["UNION ALL"],
    r"\bEXCEPT\b": ["INTERSECT"],
    r"\bDISTINCT ON \([^()]*\)|(?<!IS )(?<!NOT )\bDISTINCT\b(?! ON)": [""],
    r"\bDESC\b|\bNULLS (FIRST|LAST)\b|\bIF (NOT )?EXISTS\b|\bON COMMIT DROP\b|\bCASCADE\b|\bOR REPLACE\b": [""],
    r"\bASC\b": ["DESC"],
    r"\bUNIQUE\b(?! ?\()|\bPRIMARY KEY\b(?! ?\()|\bREFERENCES [\w.]+( ?\([^()]*\))?": [""],
    r"\bPRIMARY KEY(?= ?\()": ["UNIQUE"],
    r"\bILIKE\b": ["LIKE"],
    r"\bROWS(?= BETWEEN)": ["RANGE"],
    r"\bRANGE(?= BETWEEN)": ["ROWS"],
    r"\btimestamptz\b": ["timestamp"],
    r"\bbigint\b": ["integer"],
    r"::(numeric|float8?|real|date)\b(?!\()|\bAT TIME ZONE '_*'": [""],
    r"\bTRUE\b": ["FALSE"],
    r"\bFALSE\b": ["TRUE"],
    r"(?<=\s)\+(?=\s)": ["-"],
    r"(?<=\s)-(?=\s)": ["+"],
    r"(?<=\s)/(?=\s)": ["*"],
    r" \* 1\.0\b": [""],
    r"(?<=\bcount\()[\w.]+(?=\))": ["*"],
}
CLAUSES = r"WHERE|HAVING|ORDER\s+BY|LIMIT|OFFSET|PARTITION\s+BY|ON\s+CONFLICT"
CLAUSE_END = (
    rf"{CLAUSES}|GROUP\s+BY|UNION|EXCEPT|INTERSECT|RETURNING|WINDOW|ROWS|RANGE|DO|THEN|WHEN"
    r"|(?:(?:LEFT|RIGHT|FULL|INNER|CROSS)\s+)?(?:OUTER\s+)?JOIN"
)


def is_sql(text: str) -> bool:
    return bool(STATEMENT.match(_without_comments(text)))


def edits(text: str) -> Iterator[Edit]:
    # Of the same length as the text, so that a place in one is that place in the other.
    sql = OPAQUE.sub(lambda found: f"'{'_' * (len(found[0]) - 2)}'", _without_comments(text))
    for pattern, replacements in REWRITES.items():
        for found in _find(pattern, sql):
            yield from (Edit(*found.span(), new) for new in replacements)
    for found in _find(r"\b\w+(?=\()", sql):
        yield from (Edit(*found.span(), new) for new in FUNCTIONS.get(found[0].lower(), []))
    for found in _find(r"(?<![\w.$])\d+(?![\w.])", sql):
        yield Edit(*found.span(), str(int(found[0]) + 1))
    yield from _clauses(sql)
    yield from _conditions(sql)
    yield from _list_items(sql)
    yield from _guarded_upserts(sql)
    for found in _find(r"\b(coalesce|nullif|round|abs|lower|upper|trim)\(", sql):
        first = text[found.end() : _end(sql, found.end(), ",")]
        yield Edit(found.start(), _end(sql, found.end()) + 1, first if re.fullmatch(r"[\w.]+", first) else f"({first})")


def _clauses(sql: str) -> Iterator[Edit]:
    for found in _find(rf"\b({CLAUSES})\b", sql):
        stop = "RETURNING" if found[0].upper().endswith("CONFLICT") else CLAUSE_END
        if not re.search(r"FILTER\s*\(\s*$", sql[: found.start()], re.IGNORECASE):
            yield Edit(found.start(), _end(sql, found.end(), rf"\b({stop})\b"))
    for found in _find(r"\b(FILTER|CHECK)\s*\(", sql):
        yield Edit(found.start(), _end(sql, found.end()) + 1, "CHECK (true)" if found[1].upper() == "CHECK" else "")
    for found in _find(r"\bDO\s+UPDATE\b", sql):
        yield Edit(found.start(), _end(sql, found.end(), r"\bRETURNING\b"), "DO NOTHING")
    if len(statements := list(re.finditer(r"[^;\s][^;]*;?", sql))) > 1:
        yield from (Edit(*statement.span()) for statement in statements)


def _conditions(sql: str) -> Iterator[Edit]:
    for found in _find(r"\b(WHERE|HAVING|WHEN|ON(?!\s+(CONFLICT|COMMIT)))\s+", sql):
        end = _end(sql, found.end(), rf"\b({CLAUSE_END})\b")
        for start, stop in _dropping_one(sql, found.end(), end, r"\b(AND|OR)\b"):
            if "BETWEEN" not in sql[found.end() : end].upper():
                yield Edit(start, stop)
    for found in _find(r"(\bBETWEEN\b.*?)?\b(AND|OR)\b(?! REPLACE)", sql):
        if not found[1]:
            yield Edit(*found.span(), "OR" if found[2].upper() == "AND" else "AND")


def _list_items(sql: str) -> Iterator[Edit]:
    lists = r"\b((ORDER|GROUP|PARTITION)\s+BY\s+|SET\s+|(USING|KEY|UNIQUE|CONFLICT|DISTINCT\s+ON|IN)\s*\((?!\s*SELECT))"
    for found in _find(lists, sql):
        end = _end(sql, found.end(), rf"\b({CLAUSE_END}|FROM)\b")
        yield from (Edit(start, stop) for start, stop in _dropping_one(sql, found.end(), end, ","))


def _guarded_upserts(sql: str) -> Iterator[Edit]:
    """Update a row only where it differs, by a test that NULL never passes."""
    for found in _find(r"\bINTO\s+([\w.]+)(?:\s+AS\s+(\w+))?[^;]*?\bDO\s+UPDATE\s+SET\b", sql):
        end = _end(sql, found.end(), r"\bRETURNING\b")
        columns = [column[1] for column in _find(r"=\s*EXCLUDED\.(\w+)", sql[found.end() : end])]
        if columns and "WHERE" not in sql[found.end() : end].upper():
            tests = " OR ".join(f"{found[2] or found[1]}.{column} <> EXCLUDED.{column}" for column in columns)
            yield Edit(end, end, f" WHERE {tests}")


def _dropping_one(sql: str, start: int, end: int, separator: str) -> Iterator[tuple[int, int]]:
    """What to cut so that a list loses one item, with the separator beside it."""
    cuts = [found for found in _outside_brackets(sql, start, separator) if found.start() < end and found[0] not in ");"]
    if cuts:
        yield start, cuts[0].end()
        yield from zip([cut.start() for cut in cuts], [*(cut.start() for cut in cuts[1:]), end], strict=True)


def _end(sql: str, start: int, stop: str = ";") -> int:
    """Where the part that begins here ends: at `stop`, or with its statement or brackets."""
    found = next(_outside_brackets(sql, start, stop), None)
    end = found.start() if found else len(sql)
    return end if found and found[0] == ")" else len(sql[:end].rstrip())


def _outside_brackets(sql: str, start: int, pattern: str) -> Iterator[re.Match[str]]:
    depth = 0
    for found in re.compile(rf"[();]|{pattern}", re.IGNORECASE).finditer(sql, start):
        depth += (found[0] == "(") - (found[0] == ")")
        if depth < 0 or (depth == 0 and found[0] not in "()"):
            yield found
        if depth < 0:
            return


def _find(pattern: str, sql: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, sql, re.IGNORECASE)


def _without_comments(text: str) -> str:
    return COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text)
