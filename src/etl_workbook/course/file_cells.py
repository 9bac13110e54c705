"""The `%%writefile` cell, changed so that it makes the file's folder, and never loses the learner's edits."""

import hashlib
from pathlib import Path

from IPython.core import magic_arguments
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics.osm import OSMagics

from etl_workbook.course import markers, showing
from etl_workbook.course.catalog import Entry
from etl_workbook.course.workspace import keep_beside
from etl_workbook.files import read_json, write_json

# For each file, a fingerprint of each text that a cell has written there.
RECORD = ".written.json"


def register(shell: InteractiveShell) -> None:
    shell.register_magic_function(_write, "cell", "writefile")


def _write(line: str, cell: str) -> None:
    """Write the cell to a file, and make the file's folder if it is missing."""
    usual = OSMagics().writefile
    name = magic_arguments.parse_argstring(usual, line).filename
    Path(name.strip("\"'")).expanduser().parent.mkdir(parents=True, exist_ok=True)
    usual(line, cell)


def protect_edits(shell: InteractiveShell, entry: Entry, folder: Path) -> None:
    cells = [cell for cell in entry.cells if cell.text.startswith("%%writefile")]
    given = {_fingerprint(markers.blanked(cell).partition("\n")[2]) for cell in cells}
    blanks = {_fingerprint(markers.blanked(cell).partition("\n")[2]) for cell in cells if cell.exercise}

    def writefile(line: str, cell: str) -> None:
        """Write the cell to a file. A file that you have edited elsewhere is kept."""
        arguments = magic_arguments.parse_argstring(OSMagics.writefile, line)
        path = Path(arguments.filename.strip("\"'")).expanduser().resolve()
        name = str(path.relative_to(folder) if path.is_relative_to(folder) else path)
        record = read_json(folder / RECORD)
        written, new = record.get(name, []), _fingerprint(cell)
        old = _fingerprint(path.read_text(encoding="utf-8", errors="replace")) if path.is_file() else new
        if old != new and old not in given and not arguments.append:
            is_edited = old not in written
            if new in blanks or (is_edited and (new in written or not written)):
                cure = "To use this cell instead, delete or rename the file, then run the cell again."
                showing.show_note("hint", f"Your `{name}` is kept.", f"It holds work that is not in this cell. {cure}")
                return
            if is_edited:  # and so is the cell, which is the later wish
                copy = keep_beside(path)
                showing.show_note("hint", f"You had edited `{name}`.", f"That version is kept as `{copy.name}`.")
        _write(line, cell)
        write_json(folder / RECORD, record | {name: sorted({*written, new})})

    shell.register_magic_function(writefile, "cell")


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:16]
