"""Read the cells of a lesson.py or answers.py. They are in the percent format, where `# %%` starts a cell."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from etl_workbook.course.authoring import MistakeInFile

HEADER = re.compile(r"# ?%%(?:\s+(.*))?")
OPTION = re.compile(r"""(\w+)\s*=\s*(\[.*?\]|"[^"]*"|'[^']*'|\S+)""")
MARKDOWN = re.compile(r"\[(markdown|md)\]")
# A line for IPython is kept behind a `#`, so that the file is valid Python.
HIDDEN_MAGIC = re.compile(r"^(\s*)# (?=%%?[a-z]|![a-z.])")


@dataclass(frozen=True)
class Block:
    """What stands between one `# %%` and the next."""

    header: str
    line: int  # of the header
    lines: list[str]


@dataclass(frozen=True)
class SourceCell:
    kind: str  # "code" or "markdown"
    text: str
    line: int = 0  # where the text starts in its file
    exercise: str = ""
    tags: list[str] = field(default_factory=list)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise MistakeInFile(path, 0, "This file is missing. `workbook add` makes a lesson to copy it from.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise MistakeInFile(path, line, "This is not UTF-8 text. Save the file as UTF-8.") from None


def read_blocks(path: Path, text: str | None = None) -> list[Block]:
    blocks: list[Block] = []
    for number, line in enumerate(re.split(r"\r?\n", text or read_text(path)), start=1):
        if header := HEADER.fullmatch(line.rstrip()):
            blocks.append(Block(header[1] or "", number, []))
        elif blocks:
            blocks[-1].lines.append(line)
        elif line.strip() and not line.startswith("#"):
            raise MistakeInFile(path, number, "This line is in no cell. Put a line `# %%` above it.")
    return blocks


def read_cells(path: Path, text: str | None = None) -> list[SourceCell]:
    return [_cell(path, block) for block in read_blocks(path, text)]


def code_of(lines: list[str]) -> str:
    """The cell as a notebook holds it."""
    written = [line for line in lines if line.strip()]
    # The whole of a cell in another language, such as `# %%sql`, is behind `#`.
    if written and written[0].startswith("# %%") and all(line.startswith("#") for line in written):
        return _uncommented(lines)
    return "\n".join(HIDDEN_MAGIC.sub(r"\1", line) for line in lines).lstrip("\n").rstrip()


def write_cells(cells: list[SourceCell]) -> str:
    """Text that `read_cells` reads as these cells."""
    parts = []
    for cell in cells:
        header = "# %%" + " [markdown]" * (cell.kind == "markdown")
        header += f' exercise="{cell.exercise}"' if cell.exercise else ""
        header += f" tags={json.dumps(cell.tags)}" if cell.tags else ""
        prose = "\n".join(f"# {line}" if line else "#" for line in cell.text.split("\n"))
        parts.append(f"{header}\n{prose if cell.kind == 'markdown' else cell.text}\n")
    return "\n".join(parts)


def _cell(path: Path, block: Block) -> SourceCell:
    exercise, tags = "", []
    for name, value in OPTION.findall(block.header):
        if name == "exercise":
            exercise = value.strip("\"'")
        elif name == "tags":
            tags = re.findall(r"[\w-]+", value)
        else:
            raise MistakeInFile(path, block.line, f'A cell has no `{name}`. Write exercise="name" or tags=["name"].')
    start = block.line + 1 + next((place for place, line in enumerate(block.lines) if line), 0)
    if not MARKDOWN.search(block.header):
        return SourceCell("code", code_of(block.lines), start, exercise, tags)
    if exercise:
        raise MistakeInFile(path, block.line, "Only a code cell can be an exercise. Remove `[markdown]`.")
    for number, line in enumerate(block.lines, start=block.line + 1):
        if line.strip() and not line.startswith("#"):
            raise MistakeInFile(path, number, "Start each line of prose with `# `, or put `# %%` above code.")
    return SourceCell("markdown", _uncommented(block.lines), start, tags=tags)


def _uncommented(lines: list[str]) -> str:
    return "\n".join(re.sub(r"^# ?", "", line) for line in lines).lstrip("\n").rstrip()


def line_of(path: Path, words: str) -> int:
    """The first line that holds these words, comments apart."""
    lines = enumerate(read_text(path).split("\n"), start=1)
    return next((number for number, line in lines if words in line and not line.lstrip().startswith("#")), 1)
