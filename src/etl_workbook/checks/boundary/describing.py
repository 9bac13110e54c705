"""What a check is told of a live object, which stays in the answer's process."""

import dis
import inspect
import re
import traceback
from typing import Any

# The file names that kernels give to cells.
CELL = re.compile(r"ipykernel_\d+|<ipython-input|<cell")
LONGEST_TEXT = 20_000
Frame = tuple[str, int, str, str]  # file, line number, function, and the line itself


def full_name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def describe(thing: Any) -> dict[str, Any]:
    kind = thing if isinstance(thing, type) else type(thing)
    facts: dict[str, Any] = {
        "ancestors": [full_name(ancestor) for ancestor in kind.__mro__],
        "text": _safely(repr, thing),
        "is_function": inspect.isroutine(thing) or (callable(thing) and hasattr(thing, "__wrapped__")),
        "arguments": argument_names(thing),
        "unused": unused_arguments(thing),
    }
    if isinstance(thing, BaseException):
        facts |= {"message": _safely(str, thing), "frames": cell_frames(thing)}
    return facts


def _safely(spell: Any, thing: Any) -> str:
    try:
        return spell(thing)[:LONGEST_TEXT]
    except Exception:  # a learner's own __repr__ may be at fault
        return object.__repr__(thing)


def argument_names(function: Any) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount] if inspect.isfunction(function) else ()


def unused_arguments(function: Any) -> list[str]:
    names = argument_names(function)
    if not names:
        return []
    operands = [step.argval for step in dis.get_instructions(function) if step.opcode in dis.haslocal + dis.hasfree]
    used = {name for operand in operands for name in (operand if isinstance(operand, tuple) else [operand])}
    return [name for name in names if name not in used]


def cell_frames(error: BaseException) -> list[Frame]:
    """The last few of the learner's lines that led to the error."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if CELL.search(frame.filename)]
    return [(frame.filename, frame.lineno or 0, frame.name, frame.line or "") for frame in frames[-4:]]
