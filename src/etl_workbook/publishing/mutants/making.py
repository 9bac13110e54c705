"""Make the mutants of an answer, each with a name that lasts while its own line does."""

import ast
import hashlib
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from etl_workbook.publishing.mutants import python, sql
from etl_workbook.publishing.mutants.edits import Edit

SQL_CELL = re.compile(r"%%(sql\b|writefile .*\.sql\s).*")
MAGIC = re.compile(r"^([ \t]*)(%%?[a-z]|![a-z.]).*", re.MULTILINE)
LONGEST_QUOTE = 44


@dataclass(frozen=True)
class Mutant:
    name: str
    code: str
    line: int  # of the answer's code, from 0
    before: str  # that line, and any others that changed
    after: str


def mutants_of(code: str, given: Collection[int] = ()) -> list[Mutant]:
    """All differ from the answer and from each other. The lines numbered in `given` are left alone."""
    is_sql, mutants = bool(SQL_CELL.match(code)), []
    meaning = squeezed if is_sql else _python_meaning
    if not meaning(code):  # a file in some other language
        return []
    seen = {meaning(code), ""}
    for edit in sorted(_sql_edits(code) if is_sql else python.edits(_without_magics(code))):
        mutant = _mutant(code, edit)
        if mutant.line not in given and (meant := meaning(mutant.code)) not in seen:
            seen.add(meant)
            mutants.append(mutant)
    return mutants


def short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:5]


def squeezed(text: str) -> str:
    return " ".join(text.split())


def _mutant(code: str, edit: Edit) -> Mutant:
    start = code.rfind("\n", 0, edit.start) + 1
    end = (code + "\n").index("\n", edit.end)
    line = code[start:].partition("\n")[0].strip()
    twins_above = [above.strip() for above in code[:start].split("\n")].count(line)
    old, left = code[edit.start : edit.end], code[start : edit.start]
    mark = short_hash(line, twins_above, left.lstrip(), squeezed(old), squeezed(edit.new))
    name = f"{mark} {_quote(old)} -> {_quote(edit.new)}"
    after = left + edit.new + code[edit.end : end]
    return Mutant(name, edit.applied_to(code), code.count("\n", 0, start), squeezed(code[start:end]), squeezed(after))


def _quote(text: str) -> str:
    text = squeezed(text).strip(", ").replace('"', "'") or "nothing"
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}..."


def _sql_edits(code: str) -> Iterator[Edit]:
    header, _, query = code.partition("\n")
    return sql.edits(" " * len(header) + "\n" + query)


def _python_meaning(code: str) -> str:
    """The same for codes that differ only in layout, and empty for one that does not compile."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(_without_magics(code), "mutant", "exec")
            return squeezed(ast.dump(ast.parse(_without_magics(code))))
    except SyntaxError:
        return ""


def _without_magics(code: str) -> str:
    """Of the same length, with a constant in place of each line that is meant for IPython."""
    return MAGIC.sub(lambda magic: f"{magic[1]}0".ljust(len(magic[0])), code)
