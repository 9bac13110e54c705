"""The learner's notebook as it was last saved. A kernel sees only the cells that it has run."""

import os
from dataclasses import dataclass
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from etl_workbook.files import read_json


@dataclass(frozen=True)
class SavedCell:
    id: str
    code: str
    exercise: str


def own_file(shell: InteractiveShell) -> Path | None:
    """The notebook that this kernel belongs to, where JupyterLab or VS Code says which that is."""
    path = Path(shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", ""))
    return path if path.is_file() else None


def cells_in(path: Path) -> list[SavedCell]:
    """A cell of prose has no code."""
    return [
        SavedCell(
            cell.get("id", ""),
            "".join(cell["source"]) if cell["cell_type"] == "code" else "",
            cell["metadata"].get("exercise", ""),
        )
        for cell in read_json(path).get("cells", [])
    ]
