"""Tell an answer that was never started from one that is wrong."""

import ast
import dis
import inspect
from pathlib import Path
from typing import Any

RETURNS_NONE = {"LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}


def is_blank(answer: Any) -> bool:
    if isinstance(answer, Path):
        return _is_blank_file(answer)
    if inspect.isfunction(answer):
        steps = [step for step in dis.get_instructions(answer) if step.opname not in ("RESUME", "NOP")]
        return all(step.opname in RETURNS_NONE and step.argval is None for step in steps)
    if inspect.isclass(answer):
        # Pydantic and abc add private names of their own to every class.
        own = {name: value for name, value in vars(answer).items() if not name.startswith("_") or name == "__init__"}
        inherited_config = getattr(answer.__base__, "model_config", {})
        return not inspect.get_annotations(answer) and own in ({}, {"model_config": inherited_config})
    return answer is ...


def _is_blank_file(path: Path) -> bool:
    if not path.is_file():
        return True
    if path.suffix == ".sql":
        return all(line.strip()[:2] in (b"", b"--") for line in path.read_bytes().splitlines())
    try:
        return _only_scaffolding(ast.parse(path.read_bytes()).body)
    except (SyntaxError, ValueError):
        return False


def _only_scaffolding(statements: list[ast.stmt]) -> bool:
    """Imports, docstrings, `...`, and functions that hold nothing else."""
    return all(
        isinstance(statement, ast.Import | ast.ImportFrom | ast.Pass)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        or (isinstance(statement, ast.FunctionDef) and _only_scaffolding(statement.body))
        for statement in statements
    )
