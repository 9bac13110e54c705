"""Where the workbook's own files are, and where a learner's state lives."""

import os
import sys
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
# The bundled course. A wheel carries it inside the package, and a checkout or a hand-out has it beside src/.
CONTENT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
DATA = CONTENT / "data"
SOLUTIONS = CONTENT / "solutions"


def home() -> Path:
    """The folder that holds the private server, the lessons' files and progress."""
    chosen = os.environ.get("WORKBOOK_HOME") or platformdirs.user_data_dir("etl-workbook", appauthor=False)
    return Path(chosen).expanduser().resolve()


def search_path() -> str:
    """A PATH on which `python` and `workbook` are this environment's, however it was started."""
    return os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
