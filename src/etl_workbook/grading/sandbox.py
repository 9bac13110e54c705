"""Give each submission a room, with its kernel and its marker in it, by the best means that this system has."""

import asyncio
import contextlib
import os
import shlex
import shutil
import site
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from multiprocessing import Pipe
from pathlib import Path

import matplotlib.font_manager  # importing it makes the list of fonts
import psutil

from etl_workbook import paths, processes
from etl_workbook.checks.boundary.pipes import Connection
from etl_workbook.checks.boundary.starting import forks
from etl_workbook.course.catalog import Course
from etl_workbook.errors import WorkbookError
from etl_workbook.grading import database, inside, marker
from etl_workbook.grading.isolation import bubblewrap, other_user
from etl_workbook.grading.isolation.nursery import Start, nursery
from etl_workbook.grading.isolation.room import DISK_MB, Room

INHERITED = {"PATH", "PYTHONPATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "CONDA_PREFIX", "JAVA_HOME"}
INHERITED_ON_WINDOWS = {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE"}
GIVE_AWAY = ["lessons", "solutions", "tests", ".git"]  # the folders of a course that hold checks or answers
NO_ISOLATION = """Submissions cannot be kept apart from your files here: {reason}.
On Linux, install bubblewrap (`sudo apt install bubblewrap`). Elsewhere, grade in WSL 2, or in Docker with \
`--network none`. docs/isolation.md has the steps.
{option}"""
ACCEPT_NETWORK = (
    "`--isolation user` protects your files and the marks, and accepts that students' code has the network."
)
ACCEPT_ALL = "`--isolation none` accepts that students' code can read and change your files, and so the marks."
Rooms = Callable[[], contextlib.AbstractContextManager[Room]]


@dataclass
class Sandbox:
    room: Room
    marker: Connection
    heads: list[psutil.Process]

    def excess(self, memory_mb: int) -> str:
        """What the submission has too much of, if anything. It completes "The cell ..."."""
        members = set(self.heads).union(*map(processes.descendants, self.heads))
        if processes.hold_more_than(members, memory_mb, "pss"):
            return f"used more than {memory_mb} MB of memory"
        room = self.room
        if room.user and not room.holder and other_user.megabytes_stored(room.user, room.folder) > DISK_MB:
            return f"stored more than {DISK_MB} MB"
        return ""


@dataclass
class Sandboxes:
    rooms: Rooms
    start: Start
    environment: dict[str, str]
    template: database.Template
    turn: contextlib.AbstractAsyncContextManager[object] = field(default_factory=contextlib.nullcontext)

    @contextlib.contextmanager
    def new(self) -> Iterator[Sandbox]:
        with self.rooms() as room, contextlib.ExitStack() as stack:
            ours, markers = Pipe()
            asking, answering = Pipe()
            giving, taking = Pipe()  # for the connection to each check's own process
            stack.enter_context(ours)
            heads = [psutil.Process(room.holder)] if room.holder else []
            with markers, asking, answering, giving, taking:
                # Sent now, so that it is the first thing that the kernel reads.
                asking.send((room, self.environment, self.template.programs, forks()))
                kernel = self.start(inside.main, [answering, taking])
                for family in map(processes.Family, [kernel, self.start(marker.main, [markers, asking, giving])]):
                    stack.enter_context(processes.ended_with_us(family))
                    heads.append(family.head)
            ours.send((room, self.environment, self.template))
            yield Sandbox(room, ours, heads)


@contextlib.contextmanager
def sandboxes(course: Course, isolation: str, private: list[Path]) -> Iterator[Sandboxes]:
    """`isolation` is the least that is accepted: full, user or none. `private` is the class's work and its marks."""
    private = [*private, *(root / name for root in {course.root, paths.CONTENT} for name in GIVE_AWAY)]
    with tempfile.TemporaryDirectory(prefix="workbook-grade-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        shared = folder / "shared"
        shared.mkdir()
        environment = _environment(shared, f"http://127.0.0.1:{_closed_port()}")
        copies = _share(course, shared)
        with nursery(environment, warm_up, folder) as start:
            template = database.make_template(shared)
            for path in [folder, shared, *shared.rglob("*")]:
                path.chmod(0o755)
            view = bubblewrap.view(_programs(course, template), private, copies, shared)
            boxes = Sandboxes(lambda: bubblewrap.room(view), start, environment, template)
            if reason := _why_no_bubblewrap(view):
                changes_user = _changes_user(isolation, reason, private)
                boxes.rooms = lambda: _plain_room(folder, shared, changes_user)
                boxes.turn = asyncio.Lock() if changes_user else boxes.turn  # they would share ports and /tmp
            yield boxes


def warm_up() -> None:
    """By importing this module, the nursery has the marker's code too."""
    inside.warm_up()


def _why_no_bubblewrap(view: list[str]) -> str:
    if not forks():
        return "this is not Linux"
    try:
        with bubblewrap.room(view):
            return ""
    except bubblewrap.Unusable as error:
        return str(error)


def _changes_user(isolation: str, reason: str, private: list[Path]) -> bool:
    is_root = sys.platform == "linux" and forks() and os.geteuid() == 0
    if isolation == "none":
        return False
    if not is_root or (isolation == "full" and other_user.has_network()):
        raise WorkbookError(NO_ISOLATION.format(reason=reason, option=ACCEPT_NETWORK if is_root else ACCEPT_ALL))
    if closed := [path for path in (Path(sys.executable), paths.PACKAGE) if not other_user.is_open_to_others(path)]:
        raise WorkbookError(
            f"Students' code runs as another user here, who cannot read {closed[0].resolve()}. "
            f"Install Python and the workbook in a folder such as /opt. {ACCEPT_ALL}"
        )
    if exposed := [str(path) for path in private if path.exists() and other_user.is_open_to_others(path)]:
        raise WorkbookError(
            f"Students' code runs as another user here, who could read your files. Run: chmod o= {shlex.join(exposed)}"
        )
    return True


@contextlib.contextmanager
def _plain_room(parent: Path, shared: Path, changes_user: bool) -> Iterator[Room]:
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as name:
        owner = other_user.owner_of(Path(name)) if changes_user else contextlib.nullcontext(0)
        with owner as user:
            yield Room(Path(name), shared, _closed_port(), user=user)


def _closed_port() -> int:
    """It is not kept bound, because macOS would then leave a connection to it waiting."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _share(course: Course, shared: Path) -> dict[Path, Path]:
    """Copy the files that every learner has. Gives the copy of each folder."""
    # Without its list of fonts, matplotlib would spend seconds making one.
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copy(fonts, shared)
    folders = {entry.folder / "data": shared / "data" / entry.slug for entry in course.entries}
    return {folder: shutil.copytree(folder, copy) for folder, copy in folders.items() if folder.is_dir()}


def _programs(course: Course, template: database.Template) -> list[Path]:
    needed = [shutil.which(need) for entry in course.entries for need in entry.needs]
    homes = [folder for program in needed if program for folder in Path(program).resolve().parents[:2]]
    # A wheel's PostgreSQL keeps its libraries beside its package.
    postgres = template.programs.parents[2 if template.programs.parent.name.startswith("pginstall") else 0]
    libraries = [Path(path) for path in sys.path[1:] if os.path.isabs(path)]
    java = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    return bubblewrap.programs([*homes, postgres, *libraries, *java, course.root / "data"])


def _environment(shared: Path, dead_end: str) -> dict[str, str]:
    return {
        **{name: value for name, value in os.environ.items() if name in INHERITED | INHERITED_ON_WINDOWS},
        **dict.fromkeys(["HOME", "USERPROFILE", "MPLCONFIGDIR"], str(shared)),
        **dict.fromkeys(["USER", "USERNAME"], "student"),
        "PATH": paths.search_path(),
        "PYTHONUSERBASE": site.getuserbase(),
        # A live address or a `%pip install` that was left in a cell fails at once.
        **dict.fromkeys(["http_proxy", "https_proxy"], dead_end),
        "no_proxy": "127.0.0.1,localhost",
        "PIP_NO_INDEX": "1",
        "MPLBACKEND": "agg",
        "PYTHONHASHSEED": "0",  # the order of a set is the same when a mark is replayed
        "PYTHONUTF8": "1",
        "OMP_NUM_THREADS": "1",
    }
