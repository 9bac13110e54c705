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


def readable_path(path: Path) -> Path:
    """On Windows, PostgreSQL and ADBC fail on a path with a letter such as Ł or é. Its short form has none."""
    if sys.platform == "win32" and not str(path).isascii():
        import ctypes

        short = ctypes.create_unicode_buffer(32_768)
        if ctypes.windll.kernel32.GetShortPathNameW(str(path), short, len(short)):
            return Path(short.value)
    return path
