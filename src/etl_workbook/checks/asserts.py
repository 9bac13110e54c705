"""Turn a check's plain `assert` into feedback."""

import ast
import linecache
import traceback

from etl_workbook.checks.comparing import show


def expected_by(error: AssertionError) -> str:
    """The line "Expected: 4" for `assert answer(2) == 4`. The check's code is never shown: it may hold a solution."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    for node in ast.walk(ast.parse("".join(linecache.getlines(frame.filename)))):
        if isinstance(node, ast.Assert) and node.lineno <= (frame.lineno or 0) <= (node.end_lineno or 0):
            match node.test:
                case ast.Compare(left=ast.Call() | ast.Name(), ops=[ast.Eq() | ast.Is()], comparators=[value]):
                    try:
                        return f"Expected:  {show(ast.literal_eval(value))}"
                    except ValueError:
                        break
    return ""
